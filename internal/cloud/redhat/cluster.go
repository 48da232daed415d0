package redhat

import (
	"cmp"
	"context"
	"maps"
	"strings"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// The cluster properties that name the cluster's owner.
const (
	hubProperty       = "slipway_hub_id"
	namespaceProperty = "slipway_owner_namespace"
	nameProperty      = "slipway_owner_name"
)

// trustedCAsProperty holds TrustedCAsHash of the certificates that were last sent, which the API does not show.
const trustedCAsProperty = "slipway_trusted_cas"

// The cluster states that Slipway acts on. In any other state it waits.
const (
	StateReady        = "ready"
	StateUpdating     = "updating"
	StateError        = "error"
	StateUninstalling = "uninstalling"
)

// Cluster is a cluster as the Red Hat API reports it.
type Cluster struct {
	ID    string
	Owner objectmeta.Owner
	// Spec holds those settings that the API reports back.
	Spec  rosav1.ROSAControlPlaneSpec
	State string
	// Progress says more about the state.
	Progress string
	// InstallError says why the install has failed, if it has.
	InstallError string

	APIURL            string
	ConsoleURL        string
	OIDCEndpointURL   string
	AvailableUpgrades []string
	AvailableChannels []string
	// TrustedCAsHash is that of the certificates that Slipway last sent, if it has sent any.
	TrustedCAsHash string

	properties map[string]string
}

// Serving reports whether the cluster is installed, and can be used and changed.
func (c *Cluster) Serving() bool { return c.State == StateReady || c.State == StateUpdating }

func (v *View) cluster(id string) *cmv1.ClusterClient { return v.client.api.Clusters().Cluster(id) }

// Cluster returns the cluster with an id, or nil if there is none.
func (v *View) Cluster(ctx context.Context, id string) (*Cluster, error) {
	get := func(ctx context.Context) (*Cluster, error) {
		response, err := v.cluster(id).Get().SendContext(ctx)
		if err != nil {
			return nil, cloud.IgnoreNotFound(err)
		}
		return readCluster(response.Body()), nil
	}
	return cloud.Observe(ctx, v.View, id+"/", cloud.IdleInterval, get)
}

// FindCluster returns the organization's cluster with a name, or nil if there is none.
func (v *View) FindCluster(ctx context.Context, name string) (*Cluster, error) {
	find := func(ctx context.Context) (*Cluster, error) {
		search, err := searchEquals("name", name)
		if err != nil {
			return nil, err
		}
		response, err := v.client.api.Clusters().List().Search(search).Size(1).SendContext(ctx)
		if err != nil || response.Items().Len() == 0 {
			return nil, err
		}
		return readCluster(response.Items().Get(0)), nil
	}
	return cloud.Observe(ctx, v.View, "name:"+name+"/", cloud.IdleInterval, find)
}

// DeleteCluster starts an uninstall. With bestEffort, Red Hat skips the AWS resources that it cannot remove.
func (v *View) DeleteCluster(ctx context.Context, cluster *Cluster, bestEffort bool) error {
	defer v.Forget("name:" + cluster.Spec.RosaClusterName)
	request := v.cluster(cluster.ID).Delete()
	if bestEffort {
		request.BestEffort(true)
	}
	return sendDelete(ctx, v, cluster.ID, request)
}

func readCluster(from *cmv1.Cluster) *Cluster {
	properties := from.Properties()
	status := from.Status()
	return &Cluster{
		ID: from.ID(),
		Owner: objectmeta.Owner{
			HubID:     properties[hubProperty],
			Namespace: properties[namespaceProperty],
			Name:      properties[nameProperty],
		},
		Spec:              readClusterSpec(from),
		State:             string(cmp.Or(from.State(), status.State())),
		Progress:          status.Description(),
		InstallError:      strings.Trim(status.ProvisionErrorCode()+": "+status.ProvisionErrorMessage(), ": "),
		APIURL:            from.API().URL(),
		ConsoleURL:        from.Console().URL(),
		OIDCEndpointURL:   from.AWS().STS().OIDCEndpointURL(),
		AvailableUpgrades: from.Version().AvailableUpgrades(),
		AvailableChannels: from.Version().AvailableChannels(),
		TrustedCAsHash:    properties[trustedCAsProperty],
		properties:        properties,
	}
}

func readClusterSpec(from *cmv1.Cluster) rosav1.ROSAControlPlaneSpec {
	aws := from.AWS()
	sts := aws.STS()
	spec := rosav1.ROSAControlPlaneSpec{
		RosaClusterName:             from.Name(),
		DomainPrefix:                from.DomainPrefix(),
		Region:                      from.Region().ID(),
		Version:                     rawVersion(from.Version()),
		ChannelGroup:                from.Version().ChannelGroup(),
		Channel:                     from.Channel(),
		Subnets:                     aws.SubnetIDs(),
		AvailabilityZones:           from.Nodes().AvailabilityZones(),
		OIDCID:                      sts.OidcConfig().ID(),
		InstallerRoleARN:            sts.RoleARN(),
		SupportRoleARN:              sts.SupportRoleARN(),
		WorkerRoleARN:               sts.InstanceIAMRoles().WorkerRoleARN(),
		RolesRef:                    readOperatorRoles(sts),
		BillingAccount:              aws.BillingAccountID(),
		EtcdEncryptionKMSARN:        aws.EtcdEncryption().KMSKeyARN(),
		AdditionalTags:              readTags(aws.Tags()),
		AuditLogRoleARN:             aws.AuditLog().RoleArn(),
		FIPS:                        toSwitch(from.FIPS()),
		EndpointAccess:              "Public",
		EnableExternalAuthProviders: from.ExternalAuthConfig().Enabled(),
		ClusterRegistryConfig:       readRegistries(from.RegistryConfig()),
		DeleteProtection:            toSwitch(from.DeleteProtection().Enabled()),
		Network: &rosav1.Network{
			MachineCIDR: from.Network().MachineCIDR(),
			PodCIDR:     from.Network().PodCIDR(),
			ServiceCIDR: from.Network().ServiceCIDR(),
		},
		AutoNode: &rosav1.AutoNode{
			Mode:    toSwitch(from.AutoNode().Mode() == "enabled"),
			RoleARN: aws.AutoNode().RoleArn(),
		},
	}
	if from.API().Listening() == cmv1.ListeningMethodInternal {
		spec.EndpointAccess = "Private"
	}
	return spec
}

func readOperatorRoles(sts *cmv1.STS) rosav1.OperatorRoles {
	var roles rosav1.OperatorRoles
	for _, known := range operatorRoles(&roles) {
		for _, role := range sts.OperatorIAMRoles() {
			if role.Namespace() == known.namespace && role.Name() == known.name {
				*known.arn = role.RoleARN()
			}
		}
	}
	return roles
}

func readTags(plain map[string]string) infrav1.Tags {
	tags := infrav1.Tags{}
	for key, value := range plain {
		tags[key] = infrav1.TagValue(value)
	}
	return tags
}

func toSwitch(enabled bool) rosav1.Switch {
	if enabled {
		return rosav1.Enabled
	}
	return rosav1.Disabled
}

// withOwner returns a copy of a cluster's properties that names owner.
func withOwner(properties map[string]string, owner objectmeta.Owner) map[string]string {
	owned := map[string]string{}
	maps.Copy(owned, properties)
	owned[hubProperty] = owner.HubID
	owned[namespaceProperty] = owner.Namespace
	owned[nameProperty] = owner.Name
	return owned
}
