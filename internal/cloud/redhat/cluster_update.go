package redhat

import (
	"context"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// ClusterChange is an edit of a cluster. Nil fields are not sent.
type ClusterChange struct {
	ChannelGroup    *string
	Channel         *string
	AuditLogRoleARN *string
	// EnableAutoNode has no opposite: the API cannot turn AutoNode off.
	EnableAutoNode  bool
	AutoNodeRoleARN *string
	Registries      RegistryChange
	// TrustedCAsHash goes in the same request as the certificates, so that neither can arrive without the other.
	TrustedCAsHash *string
}

// UpdateCluster sends an edit, unless it is empty.
func (v *View) UpdateCluster(ctx context.Context, cluster *Cluster, change ClusterChange) error {
	if change == (ClusterChange{}) {
		return nil
	}

	patch := cmv1.NewCluster()
	aws := cmv1.NewAWS()
	if change.ChannelGroup != nil {
		patch.Version(cmv1.NewVersion().ChannelGroup(*change.ChannelGroup))
	}
	if change.Channel != nil {
		patch.Channel(*change.Channel)
	}
	if change.EnableAutoNode {
		patch.AutoNode(cmv1.NewClusterAutoNode().Mode("enabled"))
	}
	if change.AutoNodeRoleARN != nil {
		aws.AutoNode(cmv1.NewAwsAutoNode().RoleArn(*change.AutoNodeRoleARN))
		patch.AWS(aws)
	}
	if change.AuditLogRoleARN != nil {
		aws.AuditLog(cmv1.NewAuditLog().RoleArn(*change.AuditLogRoleARN))
		patch.AWS(aws)
	}
	if change.Registries != (RegistryChange{}) {
		patch.RegistryConfig(change.Registries.build())
	}
	if change.TrustedCAsHash != nil {
		properties := withOwner(cluster.properties, cluster.Owner)
		properties[trustedCAsProperty] = *change.TrustedCAsHash
		patch.Properties(properties)
	}
	return v.patchCluster(ctx, cluster.ID, patch)
}

// SetOwner writes owner into a cluster's properties. The other properties are sent back unchanged, since the API
// does not let the creator property change.
func (v *View) SetOwner(ctx context.Context, cluster *Cluster, owner objectmeta.Owner) error {
	defer v.Forget("name:" + cluster.Spec.RosaClusterName)
	return v.patchCluster(ctx, cluster.ID, cmv1.NewCluster().Properties(withOwner(cluster.properties, owner)))
}

// SetDeleteProtection turns a cluster's delete protection on or off.
func (v *View) SetDeleteProtection(ctx context.Context, id string, enabled bool) error {
	body := cmv1.NewDeleteProtection().Enabled(enabled)
	return sendChange(ctx, v, id, body, v.cluster(id).DeleteProtection().Update())
}

func (v *View) patchCluster(ctx context.Context, id string, patch *cmv1.ClusterBuilder) error {
	return sendChange(ctx, v, id, patch, v.cluster(id).Update())
}
