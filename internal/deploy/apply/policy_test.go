package apply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func TestWhichRemovalsAreRefused(t *testing.T) {
	const protected = "spec: {deleteProtection: Enabled}"
	orphan := Policy{Orphan: true}
	tests := map[string]struct {
		policy         Policy
		object, fields string
		withNamespace  bool
		refusal        string
	}{
		"a protected cluster": {object: "ROSAControlPlane a/prod", fields: protected, refusal: "is protected"},
		"a protected cluster, with force": {
			policy: Policy{Force: true}, object: "ROSAControlPlane a/prod", fields: protected, refusal: "is protected",
		},
		"orphaning a protected cluster": {policy: orphan, object: "ROSAControlPlane a/prod", fields: protected},
		"orphaning a hosted control plane": {
			policy: orphan, object: "HostedControlPlane a/dev", refusal: "runs on the hub",
		},
		"orphaning a hosted cluster": {policy: orphan, object: "HostedCluster a/dev"},
		"orphaning a hosted cluster whose Namespace is deleted": {
			policy: orphan, object: "HostedCluster a/dev", withNamespace: true, refusal: "leave the Namespace out",
		},
		"down --orphan": {policy: Policy{Orphan: true, DeletesHub: true}, object: "HostedControlPlane a/dev"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			objects := []*removalItem{newItem(t, test.object, test.fields)}
			if test.withNamespace {
				objects = append(objects, newItem(t, "Namespace a", ""))
			}
			err := test.policy.check(objects)
			if test.refusal == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, test.refusal)
			}
		})
	}
}

func TestTheAnnotationsOfADeletion(t *testing.T) {
	tests := map[string]struct {
		policy         Policy
		object, fields string
		want           map[string]string
	}{
		"a Secret gets none": {policy: Policy{Force: true, Orphan: true}, object: "Secret a/key"},
		"a fleet's uninstalls are approved": {
			object: "FleetConfig a/fleet",
			want: map[string]string{
				objectmeta.ApproveDeletion: objectmeta.ApproveAll,
				objectmeta.OneTime:         objectmeta.ApproveDeletion,
			},
		},
		"a flag holds only for this deletion": {
			policy: Policy{Force: true},
			object: "Cluster a/prod",
			want:   map[string]string{objectmeta.ForceDelete: "true", objectmeta.OneTime: objectmeta.ForceDelete},
		},
		"the user's own policy outlasts a cancelled deletion": {
			policy: Policy{Orphan: true},
			object: "Cluster a/prod",
			fields: annotated(objectmeta.DeletionPolicy, objectmeta.Orphan),
			want:   map[string]string{objectmeta.DeletionPolicy: objectmeta.Orphan},
		},
		"a hosted cluster cannot outlive the hub": {
			policy: Policy{Orphan: true, DeletesHub: true},
			object: "HostedCluster a/dev",
			want:   map[string]string{objectmeta.DeletionPolicy: objectmeta.Delete},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, test.want, test.policy.annotationsFor(newItem(t, test.object, test.fields)))
		})
	}
}

func TestTheUserIsToldWhatADeletionMeans(t *testing.T) {
	const spokes = "spec: {spokes: [{name: one}]}"
	orphan := Policy{Orphan: true}
	tests := []struct {
		policy               Policy
		object, fields, want string
	}{
		{Policy{}, "Secret a/key", "", ""},
		{orphan, "Namespace a", "", "with everything in it"},
		{Policy{}, "FleetConfig a/fleet", spokes, "its add-ons are removed from one"},
		{orphan, "FleetConfig a/fleet", spokes, "its add-ons stay on one"},
		{
			Policy{}, "FleetConfig a/fleet", "spec: {deletionPolicy: Orphan, spokes: [{name: one}]}",
			"its add-ons are removed from one, unless their deletionPolicy is Orphan",
		},
		{orphan, "HostedCluster a/dev", "", "its Cluster and control plane stay"},
		{Policy{Orphan: true, DeletesHub: true}, "HostedCluster a/dev", "", "the cluster and all its data are erased"},
		{Policy{}, "NodePool a/pool", "", "its workers are deleted, with all their data"},
		{Policy{}, "ROSAControlPlane a/prod", "", "the cluster with all its data is deleted from AWS"},
		{orphan, "ROSAMachinePool a/pool", "", "the pool stays in AWS, and keeps costing money"},
		{
			Policy{}, "IBMPowerVSImage a/image", "spec: {deletePolicy: retain}",
			"the image stays in IBM Cloud, and keeps costing money",
		},
		{Policy{}, "IBMPowerVSCluster a/prod", annotated(clusterv1.ManagedByAnnotation, "other"), ""},
	}
	for _, test := range tests {
		got := test.policy.consequence(newItem(t, test.object, test.fields))
		assert.Equal(t, test.want, got, "%s with %+v", test.object, test.policy)
	}
}
