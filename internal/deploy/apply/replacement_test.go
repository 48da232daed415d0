package apply_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
)

func TestWhichEditsReplaceMachinesOrData(t *testing.T) {
	// field is the field that the message names, or empty if the edit replaces no machines.
	tests := map[string]struct{ kind, before, after, field string }{
		"more memory": {
			"NodePool", "replicas: 2, platform: {powervs: {memoryGiB: 32}}",
			"replicas: 2, platform: {powervs: {memoryGiB: 64}}", "memoryGiB",
		},
		"a node label":  {"NodePool", "replicas: 2", "replicas: 2, nodeLabels: {a: b}", "nodeLabels"},
		"an empty list": {"NodePool", "replicas: 2", "replicas: 2, taints: []", ""},
		"more machines": {"NodePool", "replicas: 2", "replicas: 3", ""},
		"an empty pool": {"NodePool", "replicas: 0", "replicas: 1, nodeLabels: {a: b}", ""},
		"a delete policy": {
			"NodePool", "replicas: 2", "replicas: 2, platform: {powervs: {imageDeletePolicy: retain}}", "",
		},
		"a snapshot to restore": {
			"HostedCluster", "controlPlane: {snapshots: {restore: a}}", "controlPlane: {snapshots: {restore: b}}",
			"the snapshot b replaces its data",
		},
		"a snapshot that was restored": {
			"HostedCluster", "controlPlane: {snapshots: {restore: a}}",
			"controlPlane: {snapshots: {restore: a, keep: 3}}", "",
		},
		"the end of a restore": {
			"HostedCluster", "controlPlane: {snapshots: {restore: a}}", "controlPlane: {}", "",
		},
		"a control plane's snapshot": {"HostedControlPlane", "", "workloads: {snapshots: {restore: a}}", "snapshot a"},
		"a new template": {
			"MachineDeployment", "replicas: 1, template: {spec: {infrastructureRef: {name: a}}}",
			"replicas: 1, template: {spec: {infrastructureRef: {name: b}}}", "infrastructureRef",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			read := func(spec string) *unstructured.Unstructured {
				object := &unstructured.Unstructured{}
				text := "{apiVersion: v1, kind: " + test.kind + ", spec: {" + spec + "}}"
				require.NoError(t, yaml.Unmarshal([]byte(text), object))
				return object
			}
			edit := apply.Change{Ref: manifest.Ref{Kind: test.kind}, Before: read(test.before), After: read(test.after)}
			require.Equal(t, test.field == "", edit.Replaces() == "")
			require.Contains(t, edit.Replaces(), test.field)
		})
	}
}
