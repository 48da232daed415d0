package addon_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const hook = `---
apiVersion: batch/v1
kind: Job
metadata:
  name: drain
  annotations: {addon.open-cluster-management.io/addon-pre-delete: ""}
spec:
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: registry.invalid/drain:1}]}
`

func TestAHookRunsAtRemovalOnlyAndAgainIfItFails(t *testing.T) {
	f, spoke := spokeWithNode(t)
	f.Define("app", configMap("settings", "1")+hook)
	spoke.Enable("app")
	f.Ready()
	spoke.Lacks("Job $ID/drain")

	spoke.Disable("app")
	f.Expect(lifecycle.StateWaiting, "waiting for the pre-delete hook Job $ID/drain")
	spoke.Cluster.FinishPods(t, f.ID, corev1.PodFailed)
	f.Expect(lifecycle.StateRetrying, "Job $ID/drain has failed", objectmeta.ForceDelete)
	spoke.Has("ConfigMap $ID/settings")

	spoke.Cluster.FinishPods(t, f.ID, corev1.PodSucceeded)
	f.Ready()
	spoke.Lacks("Namespace $ID")
}

func TestForceGivesUpOnAHookAndRemovesTheRest(t *testing.T) {
	f, spoke := spokeWithNode(t)
	f.Define("app", configMap("settings", "1")+hook)
	spoke.Enable("app")
	f.Ready()
	f.Hub.Edit(t, f.Name(), annotate(objectmeta.ForceDelete, "true"))
	f.Delete()
	spoke.Lacks("ConfigMap $ID/settings", "Job $ID/drain")
}

func TestAHookIsSkippedWithNoNodes(t *testing.T) {
	f, spoke := oneSpoke(t)
	f.Define("app", configMap("settings", "1")+hook)
	spoke.Enable("app")
	f.Ready()
	spoke.Disable("app")
	f.Ready()
	f.Hub.AwaitEvent(t, f.ID, "was not run: the cluster has no nodes")
	spoke.Lacks("Namespace $ID")
}

func TestAClusterThatMayScaleFromZeroIsWaitedFor(t *testing.T) {
	f, spoke := oneSpoke(t)
	spoke.Entry().NoNodes = false
	f.DefineChart("app", "{}", hookJob("migrate", "helm.sh/hook: pre-install"), deployment("app", ""))
	spoke.Enable("app")
	f.Expect(lifecycle.StateWaiting, "waiting for the pre-install hook Job $ID/migrate", "noNodes: true")
	spoke.Lacks("Deployment $ID/app")

	spoke.Cluster.FinishPods(t, f.ID, corev1.PodSucceeded)
	f.Expect(lifecycle.StateWaiting, "Deployment $ID/app", "noNodes: true")

	spoke.Entry().NoNodes = true
	f.Ready()
}
