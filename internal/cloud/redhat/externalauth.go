package redhat

import (
	"context"
	"slices"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"k8s.io/utils/ptr"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
)

// ExternalAuth is an OIDC provider in which the references to a ConfigMap and to Secrets are replaced by their
// content. A hash of its JSON is stored, so the JSON names and the order of the fields must not change.
type ExternalAuth struct {
	rosav1.ExternalAuthProvider
	// IssuerCA is the CA bundle that the issuer's certificate is checked against.
	IssuerCA string `json:"Authority"`
	// ClientSecrets has one entry for each OIDC client. The API never returns them.
	ClientSecrets []string `json:"Secrets"`
}

// ExternalAuths returns a cluster's providers.
func (v *View) ExternalAuths(ctx context.Context, clusterID string) ([]ExternalAuth, error) {
	list := func(ctx context.Context) ([]ExternalAuth, error) {
		all, err := allPages(func(page int) ([]*cmv1.ExternalAuth, int, error) {
			response, err := v.externalAuths(clusterID).List().Page(page).Size(pageSize).SendContext(ctx)
			return response.Items().Slice(), response.Total(), err
		})
		return convertAll(all, readExternalAuth), err
	}
	return cloud.Observe(ctx, v.View, clusterID+"/externalauths", cloud.DetailInterval, list)
}

// SetExternalAuth replaces all settings of the provider live, or adds a provider if live has no name.
func (v *View) SetExternalAuth(ctx context.Context, clusterID string, wanted, live ExternalAuth) error {
	providers := v.externalAuths(clusterID)
	if live.Name != "" {
		return sendChange(ctx, v, clusterID, wanted.build(live), providers.ExternalAuth(live.Name).Update())
	}
	return sendChange(ctx, v, clusterID, wanted.build(live), providers.Add())
}

// DeleteExternalAuth deletes a provider.
func (v *View) DeleteExternalAuth(ctx context.Context, clusterID, name string) error {
	return sendDelete(ctx, v, clusterID, v.externalAuths(clusterID).ExternalAuth(name).Delete())
}

func (v *View) externalAuths(clusterID string) *cmv1.ExternalAuthsClient {
	return v.cluster(clusterID).ExternalAuthConfig().ExternalAuths()
}

func readExternalAuth(from *cmv1.ExternalAuth) ExternalAuth {
	provider := rosav1.ExternalAuthProvider{
		Name:                 from.ID(),
		Issuer:               rosav1.TokenIssuer{IssuerURL: from.Issuer().URL(), Audiences: from.Issuer().Audiences()},
		OIDCClients:          convertAll(from.Clients(), readOIDCClient),
		ClaimValidationRules: convertAll(from.Claim().ValidationRules(), readValidationRule),
	}

	mappings := from.Claim().Mappings()
	if username := mappings.UserName(); username.Claim() != "" {
		provider.ClaimMappings.Username = &rosav1.UsernameMapping{
			Claim:        username.Claim(),
			Prefix:       username.Prefix(),
			PrefixPolicy: username.PrefixPolicy(),
		}
	}
	if groups := mappings.Groups(); groups.Claim() != "" {
		provider.ClaimMappings.Groups = &rosav1.GroupsMapping{Claim: groups.Claim(), Prefix: groups.Prefix()}
	}
	return ExternalAuth{ExternalAuthProvider: provider, IssuerCA: from.Issuer().CA()}
}

func readOIDCClient(from *cmv1.ExternalAuthClientConfig) rosav1.OIDCClient {
	return rosav1.OIDCClient{
		ComponentName:      from.Component().Name(),
		ComponentNamespace: from.Component().Namespace(),
		ClientID:           from.ID(),
		ExtraScopes:        from.ExtraScopes(),
	}
}

func readValidationRule(from *cmv1.TokenClaimValidationRule) rosav1.ClaimValidationRule {
	return rosav1.ClaimValidationRule{
		Type:          "RequiredClaim",
		RequiredClaim: rosav1.RequiredClaim{Claim: from.Claim(), RequiredValue: from.RequiredValue()},
	}
}

// build sends an empty field only to clear the value that live has, since the API may refuse it otherwise.
func (a ExternalAuth) build(live ExternalAuth) *cmv1.ExternalAuthBuilder {
	issuer := cmv1.NewTokenIssuer().URL(a.Issuer.IssuerURL).Audiences(a.Issuer.Audiences...)
	if a.IssuerCA != "" || live.IssuerCA != "" {
		issuer.CA(a.IssuerCA)
	}
	provider := cmv1.NewExternalAuth().ID(a.Name).Issuer(issuer)
	if len(a.OIDCClients)+len(live.OIDCClients) > 0 {
		provider.Clients(a.buildClients(live)...)
	}

	claim := cmv1.NewExternalAuthClaim()
	var noMappings rosav1.ClaimMappings
	if a.ClaimMappings != noMappings || live.ClaimMappings != noMappings {
		provider.Claim(claim.Mappings(buildMappings(a.ClaimMappings, live.ClaimMappings)))
	}
	if len(a.ClaimValidationRules)+len(live.ClaimValidationRules) > 0 {
		provider.Claim(claim.ValidationRules(convertAll(a.ClaimValidationRules, newValidationRule)...))
	}
	return provider
}

func (a ExternalAuth) buildClients(live ExternalAuth) []*cmv1.ExternalAuthClientConfigBuilder {
	hasScopes := func(oidc rosav1.OIDCClient) bool { return len(oidc.ExtraScopes) > 0 }
	var clients []*cmv1.ExternalAuthClientConfigBuilder
	for i, oidc := range a.OIDCClients {
		client := cmv1.NewExternalAuthClientConfig().
			ID(oidc.ClientID).
			Secret(a.ClientSecrets[i]).
			Component(cmv1.NewClientComponent().Name(oidc.ComponentName).Namespace(oidc.ComponentNamespace))
		if hasScopes(oidc) || slices.ContainsFunc(live.OIDCClients, hasScopes) {
			client.ExtraScopes(oidc.ExtraScopes...)
		}
		clients = append(clients, client)
	}
	return clients
}

func buildMappings(want, live rosav1.ClaimMappings) *cmv1.TokenClaimMappingsBuilder {
	mappings := cmv1.NewTokenClaimMappings()
	if want.Username != nil {
		before := ptr.Deref(live.Username, rosav1.UsernameMapping{})
		username := cmv1.NewUsernameClaim().Claim(want.Username.Claim).PrefixPolicy(want.Username.PrefixPolicy)
		if want.Username.Prefix != "" || before.Prefix != "" {
			username.Prefix(want.Username.Prefix)
		}
		mappings.UserName(username)
	}
	if want.Groups != nil {
		mappings.Groups(cmv1.NewGroupsClaim().Claim(want.Groups.Claim).Prefix(want.Groups.Prefix))
	}
	return mappings
}

func newValidationRule(rule rosav1.ClaimValidationRule) *cmv1.TokenClaimValidationRuleBuilder {
	required := rule.RequiredClaim
	return cmv1.NewTokenClaimValidationRule().Claim(required.Claim).RequiredValue(required.RequiredValue)
}
