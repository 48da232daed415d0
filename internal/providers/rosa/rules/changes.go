package rules

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
)

// ClusterChange returns the edit that makes a cluster match the spec, and the fields that are managed from now on.
func ClusterChange(
	want rosav1.ROSAControlPlaneSpec,
	live *redhat.Cluster,
	managed record.ManagedFields,
) (redhat.ClusterChange, record.ManagedFields) {
	managed = slices.Clone(managed)
	have := live.Spec
	var change redhat.ClusterChange

	// A channel implies its group.
	switch {
	case want.Channel != "" && !hasOutgrown(have.Version, want.Channel):
		change.Channel = ifChanged(want.Channel, have.Channel)
	case want.Channel == "" && want.ChannelGroup != "":
		change.ChannelGroup = ifChanged(want.ChannelGroup, have.ChannelGroup)
	}

	if want.AutoNode != nil && want.AutoNode.Mode == rosav1.Enabled {
		change.EnableAutoNode = have.AutoNode.Mode != rosav1.Enabled
		change.AutoNodeRoleARN = ifChanged(want.AutoNode.RoleARN, have.AutoNode.RoleARN)
	}

	if managed.Track("auditLogRoleARN", want.AuditLogRoleARN != "") {
		change.AuditLogRoleARN = ifChanged(want.AuditLogRoleARN, have.AuditLogRoleARN)
	}
	change.Registries = registryChange(want.ClusterRegistryConfig, have.ClusterRegistryConfig, &managed)

	certificates := want.ClusterRegistryConfig.AdditionalTrustedCAs
	if managed.Track("additionalTrustedCAs", certificates != nil) {
		if trustedCAsDiffer(certificates, live) {
			change.Registries.TrustedCAs = &certificates
		}
		if len(certificates) > 0 {
			change.TrustedCAsHash = ifChanged(redhat.TrustedCAsHash(certificates), live.TrustedCAsHash)
		}
	}
	return change, managed
}

// trustedCAsDiffer goes by the stored hash where the API hides a certificate. Without a hash, as in an adopted cluster,
// it takes equal registries to have equal certificates: sending them again might replace every node.
func trustedCAsDiffer(want map[string]string, live *redhat.Cluster) bool {
	isAsSent := live.TrustedCAsHash == "" || live.TrustedCAsHash == redhat.TrustedCAsHash(want)
	return !maps.EqualFunc(want, live.Spec.ClusterRegistryConfig.AdditionalTrustedCAs, func(want, have string) bool {
		return have == want || have == redhat.Redacted && isAsSent
	})
}

// CheckAutoNode refuses a spec that wants AutoNode off in a cluster that has it on.
func CheckAutoNode(want *rosav1.AutoNode, live *redhat.Cluster) error {
	if want == nil || want.Mode == rosav1.Enabled || live.Spec.AutoNode.Mode != rosav1.Enabled {
		return nil
	}
	return lifecycle.Stalled("Differs", "AutoNode is on, and cannot be turned off; set autoNode.mode to Enabled")
}

func registryChange(want, have rosav1.RegistryConfig, managed *record.ManagedFields) redhat.RegistryChange {
	var change redhat.RegistryChange
	if managed.Track("allowedRegistriesForImport", want.AllowedRegistriesForImport != nil) {
		change.ForImport = ifChanged(want.AllowedRegistriesForImport, have.AllowedRegistriesForImport)
	}

	wantSources := want.RegistrySources
	haveSources := have.RegistrySources
	if managed.Track("allowedRegistries", wantSources.AllowedRegistries != nil) {
		change.Allowed = ifChanged(wantSources.AllowedRegistries, haveSources.AllowedRegistries)
	}
	if managed.Track("blockedRegistries", wantSources.BlockedRegistries != nil) {
		change.Blocked = ifChanged(wantSources.BlockedRegistries, haveSources.BlockedRegistries)
	}
	if managed.Track("insecureRegistries", wantSources.InsecureRegistries != nil) {
		change.Insecure = ifChanged(wantSources.InsecureRegistries, haveSources.InsecureRegistries)
	}
	return change
}

// DeleteProtectionChanged reports whether a cluster's delete protection has to be set to the spec's value.
// Removing the field from the spec never lifts a protection.
func DeleteProtectionChanged(want rosav1.Switch, live *redhat.Cluster) bool {
	return want != "" && want != live.Spec.DeleteProtection && live.State != redhat.StateUninstalling
}

// LogDestination is one type of log forwarder. A cluster has at most one forwarder of each type.
type LogDestination struct {
	// Field is the name of the spec's field.
	Field string
	// Want is the zero value if the spec does not set that field.
	Want     redhat.LogForwarder
	isOfType func(redhat.LogForwarder) bool
}

// LogDestinations returns what a spec asks for, for each type of forwarder.
func LogDestinations(spec rosav1.ROSAControlPlaneSpec) []LogDestination {
	return []LogDestination{
		{
			Field:    "cloudWatchlogForwarder",
			Want:     redhat.LogForwarder{CloudWatch: spec.CloudWatchLogForwarder},
			isOfType: func(forwarder redhat.LogForwarder) bool { return forwarder.CloudWatch != nil },
		},
		{
			Field:    "s3LogForwarder",
			Want:     redhat.LogForwarder{S3: spec.S3LogForwarder},
			isOfType: func(forwarder redhat.LogForwarder) bool { return forwarder.S3 != nil },
		},
	}
}

// IsSet reports whether the spec asks for a forwarder of this type.
func (d LogDestination) IsSet() bool { return d.isOfType(d.Want) }

// Compare returns the id of the live forwarder of this type, if there is one, and whether it differs from the spec.
func (d LogDestination) Compare(live map[string]redhat.LogForwarder) (id string, changed bool) {
	for liveID, forwarder := range live {
		if d.isOfType(forwarder) {
			id = liveID
		}
	}
	return id, !equality.Semantic.DeepEqual(d.Want, live[id])
}

// PoolChange returns the edit that makes a pool match the spec, and the fields that are managed from now on.
// replicas is the MachinePool's size. If live is nil, the edit holds the settings to create the pool with.
func PoolChange(
	want infrav1.ROSAMachinePoolSpec,
	replicas int32,
	live *redhat.Pool,
	managed record.ManagedFields,
) (redhat.PoolChange, record.ManagedFields) {
	managed = slices.Clone(managed)
	isNew := live == nil
	if isNew {
		live = &redhat.Pool{DrainGrace: -1} // So that a grace period of zero is sent too.
	}

	change := optionalPoolChange(want, live, &managed)
	autoRepair := ptr.Deref(want.AutoRepair, true)
	if isNew || autoRepair != live.AutoRepair {
		change.AutoRepair = &autoRepair
	}

	sameSize := ptr.Equal(want.Autoscaling, live.Spec.Autoscaling) &&
		(want.Autoscaling != nil || live.Replicas == replicas)
	if sameSize && change == (redhat.PoolChange{}) {
		return change, managed
	}

	// Like most of Red Hat's own clients, send the size with every change.
	change.Autoscaling = want.Autoscaling
	if want.Autoscaling == nil {
		change.Replicas = &replicas
	}
	return change, managed
}

// optionalPoolChange compares the fields that are left alone until the spec sets them.
func optionalPoolChange(
	want infrav1.ROSAMachinePoolSpec,
	live *redhat.Pool,
	managed *record.ManagedFields,
) redhat.PoolChange {
	var change redhat.PoolChange

	var rolling infrav1.RollingUpdate
	if want.UpdateConfig != nil && want.UpdateConfig.RollingUpdate != nil {
		rolling = *want.UpdateConfig.RollingUpdate
	}
	if managed.Track("updateConfig", rolling.MaxSurge != nil) {
		maxSurge := intstr.ValueOrDefault(rolling.MaxSurge, intstr.FromInt32(1))
		maxUnavailable := intstr.ValueOrDefault(rolling.MaxUnavailable, intstr.FromInt32(0))
		change.MaxSurge = ifChanged(maxSurge.String(), live.MaxSurge)
		change.MaxUnavailable = ifChanged(maxUnavailable.String(), live.MaxUnavailable)
	}

	if managed.Track("labels", want.Labels != nil) {
		change.Labels = ifChanged(want.Labels, live.Spec.Labels)
	}
	if managed.Track("taints", want.Taints != nil) {
		change.Taints = ifChanged(want.Taints, live.Spec.Taints)
	}
	if managed.Track("tuningConfigs", want.TuningConfigs != nil) {
		change.TuningConfigs = ifChanged(want.TuningConfigs, live.Spec.TuningConfigs)
	}
	if managed.Track("nodeDrainGracePeriod", want.NodeDrainGracePeriod != nil) {
		grace := ptr.Deref(want.NodeDrainGracePeriod, metav1.Duration{})
		change.DrainGrace = ifChanged(grace.Duration, live.DrainGrace)
	}
	return change
}

// ifChanged returns want if it differs from have, and nil otherwise. An empty list or map equals a nil one.
func ifChanged[T any](want, have T) *T {
	if equality.Semantic.DeepEqual(want, have) {
		return nil
	}
	return &want
}
