package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

type (
	controlPlaneSpec = rosav1.ROSAControlPlaneSpec
	poolSpec         = infrav1.ROSAMachinePoolSpec
)

func TestClusterChange(t *testing.T) {
	blocking := func(registries ...string) rosav1.RegistryConfig {
		return rosav1.RegistryConfig{RegistrySources: rosav1.RegistrySources{BlockedRegistries: registries}}
	}
	have := controlPlaneSpec{
		Version:               "4.18.1",
		ChannelGroup:          "stable",
		AuditLogRoleARN:       "audit",
		AutoNode:              &rosav1.AutoNode{Mode: rosav1.Enabled, RoleARN: "karpenter"},
		ClusterRegistryConfig: blocking("a"),
	}
	for name, test := range map[string]struct {
		spec        controlPlaneSpec
		managed     record.ManagedFields
		want        redhat.ClusterChange
		wantManaged record.ManagedFields
	}{
		"fields that the spec has never set are left alone": {},
		"fields that match become managed": {
			spec:        have,
			wantManaged: record.ManagedFields{"auditLogRoleARN", "blockedRegistries"},
		},
		"an edit sends only what changed": {
			spec:        controlPlaneSpec{AuditLogRoleARN: "audit", ClusterRegistryConfig: blocking("b")},
			want:        redhat.ClusterChange{Registries: redhat.RegistryChange{Blocked: &[]string{"b"}}},
			wantManaged: record.ManagedFields{"auditLogRoleARN", "blockedRegistries"},
		},
		"managed fields that were removed are cleared": {
			managed: record.ManagedFields{"auditLogRoleARN", "blockedRegistries"},
			want: redhat.ClusterChange{
				AuditLogRoleARN: new(""),
				Registries:      redhat.RegistryChange{Blocked: new([]string)},
			},
			wantManaged: record.ManagedFields{"auditLogRoleARN", "blockedRegistries"},
		},
		"a channel that the cluster has outgrown is not set again": {spec: controlPlaneSpec{Channel: "stable-4.17"}},
		"AutoNode is never turned off": {
			spec: controlPlaneSpec{AutoNode: &rosav1.AutoNode{Mode: rosav1.Disabled, RoleARN: "other"}},
		},
		"a new channel group": {
			spec: controlPlaneSpec{ChannelGroup: "fast"},
			want: redhat.ClusterChange{ChannelGroup: new("fast")},
		},
		"a channel is sent without its group": {
			spec: controlPlaneSpec{ChannelGroup: "fast", Channel: "fast-4.18"},
			want: redhat.ClusterChange{Channel: new("fast-4.18")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, managed := rules.ClusterChange(test.spec, &redhat.Cluster{Spec: have}, test.managed)
			require.Equal(t, test.want, got)
			require.Equal(t, test.wantManaged, managed)
		})
	}
}

func TestTrustedCAs(t *testing.T) {
	type certificates = map[string]string
	wanted := certificates{"a": "pem"}
	hash := redhat.TrustedCAsHash(wanted)
	hidden := certificates{"a": redhat.Redacted}
	for name, test := range map[string]struct {
		spec, live           certificates
		liveHash             string
		wantSent, wantHashed bool
	}{
		"as sent":                  {spec: wanted, live: hidden, liveHash: hash},
		"a new certificate":        {spec: wanted, live: hidden, liveHash: "old", wantSent: true, wantHashed: true},
		"adopted":                  {spec: wanted, live: hidden, wantHashed: true},
		"removed outside":          {spec: wanted, liveHash: hash, wantSent: true},
		"another registry":         {spec: wanted, live: certificates{"b": "pem"}, liveHash: hash, wantSent: true},
		"shown, and different":     {spec: wanted, live: certificates{"a": "other"}, liveHash: hash, wantSent: true},
		"removed from the spec":    {live: hidden, liveHash: hash, wantSent: true},
		"removed, and now cleared": {liveHash: hash},
	} {
		live := liveCluster(us)
		live.Spec.ClusterRegistryConfig.AdditionalTrustedCAs = test.live
		live.TrustedCAsHash = test.liveHash
		spec := controlPlaneSpec{ClusterRegistryConfig: rosav1.RegistryConfig{AdditionalTrustedCAs: test.spec}}

		got, _ := rules.ClusterChange(spec, live, record.ManagedFields{"additionalTrustedCAs"})
		require.Equal(t, test.wantSent, got.Registries.TrustedCAs != nil, name)
		require.Equal(t, test.wantHashed, got.TrustedCAsHash != nil, name)
	}
}

func TestPoolChange(t *testing.T) {
	scaling := &infrav1.Autoscaling{MinReplicas: 1, MaxReplicas: 3}
	autoscaled := livePool("p", us, func(p *redhat.Pool) { p.Spec.Autoscaling = scaling })
	labelled := livePool("p", us, func(p *redhat.Pool) { p.Spec.Labels = map[string]string{"tier": "web"} })
	for name, test := range map[string]struct {
		spec    poolSpec
		live    *redhat.Pool
		managed record.ManagedFields
		want    redhat.PoolChange
	}{
		"a new pool": {want: redhat.PoolChange{Replicas: new(int32(2)), AutoRepair: new(true)}},
		"a new pool with a grace period of zero": {
			spec: poolSpec{NodeDrainGracePeriod: &metav1.Duration{}, Autoscaling: scaling},
			want: redhat.PoolChange{DrainGrace: new(time.Duration), Autoscaling: scaling, AutoRepair: new(true)},
		},
		"no change":        {live: livePool("p", us)},
		"unmanaged labels": {live: labelled},
		"labels that were removed": {
			live:    labelled,
			managed: record.ManagedFields{"labels"},
			want:    redhat.PoolChange{Labels: new(map[string]string), Replicas: new(int32(2))},
		},
		"empty labels equal none": {spec: poolSpec{Labels: map[string]string{}}, live: livePool("p", us)},
		"a rolling update that was removed returns to the defaults": {
			live:    livePool("p", us, func(p *redhat.Pool) { p.MaxSurge = "10%" }),
			managed: record.ManagedFields{"updateConfig"},
			want:    redhat.PoolChange{MaxSurge: new("1"), Replicas: new(int32(2))},
		},
		"scaled": {
			live: livePool("p", us, func(p *redhat.Pool) { p.Replicas = 5 }),
			want: redhat.PoolChange{Replicas: new(int32(2))},
		},
		"autoscaling turned on": {
			spec: poolSpec{Autoscaling: scaling},
			live: livePool("p", us),
			want: redhat.PoolChange{Autoscaling: scaling},
		},
		"autoscaling stays on":   {spec: poolSpec{Autoscaling: scaling}, live: autoscaled},
		"autoscaling turned off": {live: autoscaled, want: redhat.PoolChange{Replicas: new(int32(2))}},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := rules.PoolChange(test.spec, 2, test.live, test.managed)
			require.Equal(t, test.want, got)
		})
	}
}

func TestALogDestinationIsComparedOnlyWithItsOwnType(t *testing.T) {
	bucket := func(name string) *rosav1.S3Forwarder { return &rosav1.S3Forwarder{S3ConfigBucketName: name} }
	cloudWatch := redhat.LogForwarder{CloudWatch: &rosav1.CloudWatchForwarder{}}
	onlyCloudWatch := map[string]redhat.LogForwarder{"1": cloudWatch}
	both := map[string]redhat.LogForwarder{"1": cloudWatch, "2": {S3: bucket("a")}}
	for name, test := range map[string]struct {
		spec        *rosav1.S3Forwarder
		live        map[string]redhat.LogForwarder
		wantID      string
		wantChanged bool
	}{
		"none":      {live: onlyCloudWatch},
		"added":     {spec: bucket("a"), live: onlyCloudWatch, wantChanged: true},
		"unchanged": {spec: bucket("a"), live: both, wantID: "2"},
		"edited":    {spec: bucket("b"), live: both, wantID: "2", wantChanged: true},
		"removed":   {live: both, wantID: "2", wantChanged: true},
	} {
		t.Run(name, func(t *testing.T) {
			s3 := rules.LogDestinations(controlPlaneSpec{S3LogForwarder: test.spec})[1]
			require.Equal(t, test.spec != nil, s3.IsSet())
			id, changed := s3.Compare(test.live)
			require.Equal(t, test.wantID, id)
			require.Equal(t, test.wantChanged, changed)
		})
	}
}

func TestCheckImmutableClusterFields(t *testing.T) {
	live := liveCluster(us, func(c *redhat.Cluster) {
		c.Spec.Subnets = []string{"a", "b"}
		c.Spec.AdditionalTags = infrav1.Tags{"team": "web", "red-hat-managed": "true"}
		c.Spec.Network.PodCIDR = "10.128.0.0/14"
	})
	for name, test := range map[string]struct {
		spec    controlPlaneSpec
		wantErr string
	}{
		"unset in the spec":        {},
		"not reported by the API":  {spec: controlPlaneSpec{BillingAccount: "1"}},
		"subnets in another order": {spec: controlPlaneSpec{Subnets: []string{"b", "a"}}},
		"fewer tags":               {spec: controlPlaneSpec{AdditionalTags: infrav1.Tags{"team": "web"}}},
		"a missing tag":            {controlPlaneSpec{AdditionalTags: infrav1.Tags{"a": "b"}}, "the tag a is not set"},
		"missing encryption":       {controlPlaneSpec{EtcdEncryptionKMSARN: "key"}, "etcdEncryptionKMSARN is not set"},
		"external authentication":  {controlPlaneSpec{EnableExternalAuthProviders: true}, "Providers is false"},
		"two differences": {
			spec:    controlPlaneSpec{Region: "us-east-1", Network: &rosav1.Network{PodCIDR: "10.4.0.0/14"}},
			wantErr: "Stalled/Differs: in the cluster, region is eu-west-1 and network.podCIDR is 10.128.0.0/14,",
		},
	} {
		t.Run(name, func(t *testing.T) {
			requireError(t, test.wantErr, rules.CheckImmutableClusterFields(test.spec, live))
		})
	}
}

func TestCheckImmutablePoolFields(t *testing.T) {
	for name, test := range map[string]struct {
		spec    poolSpec
		wantErr string
	}{
		"the same":                {spec: poolSpec{InstanceType: "m5.xlarge", ImageType: "Default"}},
		"another instance type":   {poolSpec{InstanceType: "m6i.xlarge"}, "instanceType is m5.xlarge"},
		"another image type":      {poolSpec{ImageType: "Windows"}, "imageType is Default"},
		"missing security groups": {poolSpec{AdditionalSecurityGroups: []string{"sg"}}, "Groups is not set"},
	} {
		t.Run(name, func(t *testing.T) {
			test.spec.NodePoolName = "p"
			live := livePool("p", us)
			requireError(t, test.wantErr, rules.CheckImmutablePoolFields(test.spec, live))
			require.Equal(t, test.wantErr == "", rules.PoolStatusID(test.spec, live) == "p")
		})
	}
}
