package apply

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// machineFields are the fields of a pool whose change replaces every one of its machines.
var machineFields = map[string][]string{
	manifest.KindNodePool: {
		"spec.nodeLabels", "spec.taints",
		"spec.platform.powervs.systemType", "spec.platform.powervs.processorType", "spec.platform.powervs.processors",
		"spec.platform.powervs.memoryGiB", "spec.platform.powervs.sshKey",
		"spec.platform.powervs.image", "spec.platform.powervs.imageImport", "spec.platform.powervs.storageType",
	},
	manifest.KindMachineDeployment: {
		"spec.template.spec.infrastructureRef", "spec.template.spec.bootstrap", "spec.template.spec.version",
		"spec.template.spec.failureDomain", "spec.rollout.after", "spec.rolloutAfter",
	},
}

// restoreFields are the fields that name a snapshot to restore.
var restoreFields = map[string]string{
	manifest.KindHostedCluster:      "spec.controlPlane.snapshots.restore",
	manifest.KindHostedControlPlane: "spec.workloads.snapshots.restore",
}

// Replaces says which machines or data a change replaces and why, or returns "" if it replaces none.
func (c Change) Replaces() string {
	if c.Before == nil {
		return ""
	}
	return cmp.Or(c.replacedMachines(), c.replacedData())
}

func (c Change) replacedData() string {
	field, canRestore := restoreFields[c.Kind]
	before, _, _ := unstructured.NestedString(c.Before.Object, strings.Split(field, ".")...)
	after, _, _ := unstructured.NestedString(c.After.Object, strings.Split(field, ".")...)
	if !canRestore || after == "" || after == before {
		return ""
	}
	return "the snapshot " + after + " replaces its data, and all that was written since is lost"
}

func (c Change) replacedMachines() string {
	wanted, _, _ := unstructured.NestedInt64(c.Before.Object, "spec", "replicas")
	running, _, _ := unstructured.NestedInt64(c.Before.Object, "status", "replicas")
	machines := int(max(wanted, running))
	for _, field := range machineFields[c.Kind] {
		before, _, _ := unstructured.NestedFieldNoCopy(c.Before.Object, strings.Split(field, ".")...)
		after, _, _ := unstructured.NestedFieldNoCopy(c.After.Object, strings.Split(field, ".")...)
		if machines > 0 && !equality.Semantic.DeepEqual(orNil(before), orNil(after)) {
			return fmt.Sprintf("a change of %s replaces its %s, with all their data", field,
				lifecycle.Count(machines, "machine"))
		}
	}
	return ""
}

// orNil returns nil for an empty list or mapping, so that it compares equal to a field that is not set.
func orNil(value any) any {
	list, isList := value.([]any)
	mapping, isMapping := value.(map[string]any)
	if isList && len(list) == 0 || isMapping && len(mapping) == 0 {
		return nil
	}
	return value
}
