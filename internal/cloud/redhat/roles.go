package redhat

import (
	"context"
	"net/http"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
)

// RoleCatalog is what Red Hat wants of the IAM roles.
type RoleCatalog struct {
	// Policies holds, by id, the ARN of an AWS managed policy, or a document with placeholders such as %{partition}.
	Policies  map[string]string
	Operators []Operator
	// RedHatAccount is the AWS account from which Red Hat assumes the roles.
	RedHatAccount string
}

// Operator is an operator of a hosted cluster that needs a role.
type Operator struct {
	// Request is the name in the id of its policy.
	Request string
	// Namespace and Name are those of its credentials.
	Namespace, Name string
	ServiceAccounts []string
}

// redHatAccounts is by the API's host. Any other is production.
var redHatAccounts = map[string]string{
	"api.stage.openshift.com":       "644306948063",
	"api.integration.openshift.com": "896164604406",
	"api.openshiftusgov.com":        "448648337690",
}

const productionAccount = "710019948333"

// RoleCatalog reads the policies, and the operators that a ROSAControlPlane has a role for.
func (v *View) RoleCatalog(ctx context.Context) (RoleCatalog, error) {
	// The catalog is the same in every reconcile, so a busy one need not poll it.
	idle := v.client.cache.View(cloud.Idle)
	return cloud.Observe(v.Context(ctx), idle, "catalog/", cloud.RareInterval, v.readCatalog)
}

func (v *View) readCatalog(ctx context.Context) (RoleCatalog, error) {
	inquiries := v.client.api.AWSInquiries()
	policies, err := allPages(func(page int) ([]*cmv1.AWSSTSPolicy, int, error) {
		response, err := inquiries.STSPolicies().List().Page(page).Size(pageSize).SendContext(ctx)
		return response.Items().Slice(), response.Total(), err
	})
	if err != nil {
		return RoleCatalog{}, err
	}
	requests, err := allPages(func(page int) ([]*cmv1.STSCredentialRequest, int, error) {
		response, err := inquiries.STSCredentialRequests().List().
			Parameter("is_hypershift", true).Page(page).Size(pageSize).SendContext(ctx)
		return response.Items().Slice(), response.Total(), err
	})

	catalog := RoleCatalog{Policies: map[string]string{}, RedHatAccount: productionAccount}
	if account, known := redHatAccounts[v.client.base.Host]; known {
		catalog.RedHatAccount = account
	}
	for _, policy := range policies {
		catalog.Policies[policy.ID()] = policy.ARN()
		if policy.ARN() == "" {
			catalog.Policies[policy.ID()] = policy.Details()
		}
	}
	for _, request := range requests {
		from := request.Operator()
		operator := Operator{request.Name(), from.Namespace(), from.Name(), from.ServiceAccounts()}
		if OperatorField(&rosav1.OperatorRoles{}, operator.Namespace, operator.Name) != nil {
			catalog.Operators = append(catalog.Operators, operator)
		}
	}
	return catalog, err
}

// OperatorField returns the field of an operator's role, or nil if there is none.
func OperatorField(roles *rosav1.OperatorRoles, namespace, name string) *string {
	for _, role := range operatorRoles(roles) {
		if role.namespace == namespace && role.name == name {
			return role.arn
		}
	}
	return nil
}

// KnownOperators returns the namespace and the name of each operator, with no request to the API.
func KnownOperators() []Operator {
	return convertAll(operatorRoles(&rosav1.OperatorRoles{}), func(role operatorRole) Operator {
		return Operator{Namespace: role.namespace, Name: role.name}
	})
}

// OIDCConfig is an issuer of tokens for a cluster's operators.
type OIDCConfig struct {
	ID, IssuerURL string
	CreatedAt     time.Time
	// Unused is true of a configuration that Red Hat hosts, and that no cluster has had.
	Unused bool
}

func readOIDCConfig(from *cmv1.OidcConfig) OIDCConfig {
	return OIDCConfig{
		ID:        from.ID(),
		IssuerURL: from.IssuerUrl(),
		CreatedAt: from.CreationTimestamp(),
		Unused:    from.Managed() && !from.LastUsedTimestamp().After(from.CreationTimestamp()),
	}
}

// OIDCConfig returns a configuration, or nil if the organization has none with that id.
func (v *View) OIDCConfig(ctx context.Context, id string) (*OIDCConfig, error) {
	read := func(ctx context.Context) (*OIDCConfig, error) {
		response, err := v.client.api.OidcConfigs().OidcConfig(id).Get().SendContext(ctx)
		if err != nil {
			return nil, cloud.IgnoreNotFound(err)
		}
		return new(readOIDCConfig(response.Body())), nil
	}
	return cloud.Observe(ctx, v.View, "oidc:"+id+"/", cloud.RareInterval, read)
}

// OIDCConfigs lists the organization's configurations. It is not cached.
func (v *View) OIDCConfigs(ctx context.Context) ([]OIDCConfig, error) {
	all, err := allPages(func(page int) ([]*cmv1.OidcConfig, int, error) {
		response, err := v.client.api.OidcConfigs().List().Page(page).Size(pageSize).SendContext(v.Context(ctx))
		return response.Items().Slice(), response.Total(), err
	})
	return convertAll(all, readOIDCConfig), err
}

// CreateOIDCConfig creates a configuration that Red Hat hosts. It has no name, so only the reply says which it is.
func (v *View) CreateOIDCConfig(ctx context.Context, attempt string) (OIDCConfig, error) {
	body, err := cmv1.NewOidcConfig().Managed(true).Build()
	if err != nil {
		return OIDCConfig{}, err
	}
	response, err := v.client.api.OidcConfigs().Add().Body(body).SendContext(cloud.WithAttempt(v.Context(ctx), attempt))
	return readOIDCConfig(response.Body()), err
}

// DeleteOIDCConfig deletes a configuration. It is no error if that has been deleted already.
func (v *View) DeleteOIDCConfig(ctx context.Context, id string) error {
	return sendDelete(ctx, v, "oidc:"+id, v.client.api.OidcConfigs().OidcConfig(id).Delete())
}

// Thumbprint returns the fingerprint that IAM wants for the certificate of a configuration's issuer.
func (v *View) Thumbprint(ctx context.Context, id string) (string, error) {
	body, err := cmv1.NewOidcThumbprintInput().OidcConfigId(id).Build()
	if err != nil {
		return "", err
	}
	ctx = cloud.WithMethod(v.Context(ctx), http.MethodGet)
	response, err := v.client.api.AWSInquiries().OidcThumbprint().Post().Body(body).SendContext(ctx)
	return response.Body().Thumbprint(), err
}

// The attributes by which clusters use something in AWS.
const (
	ByInstallerRole = "aws.sts.role_arn"
	ByOperatorRole  = "aws.sts.operator_iam_roles.role_arn"
	ByIssuer        = "aws.sts.oidc_endpoint_url"
	ByAWSAccount    = "aws.account_id"
)

// ClustersUsing returns the clusters that the credentials can see, and that have a value for an attribute.
// It is not cached, since a deletion rests on it.
func (v *View) ClustersUsing(ctx context.Context, attribute, value string) ([]*Cluster, error) {
	search, err := searchEquals(attribute, value)
	if err != nil {
		return nil, err
	}
	response, err := v.client.api.Clusters().List().Search(search).Size(pageSize).SendContext(v.Context(ctx))
	return convertAll(response.Items().Slice(), readCluster), err
}
