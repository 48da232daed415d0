package addon_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestIgnoredFieldsAreSetOnceAndLeftToOthers(t *testing.T) {
	f, spoke := oneSpoke(t)
	define := func(value string) *fleetv1.AddOn {
		settings := fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, "+
			"data: {value: %q, ours: %[1]q}}\n", value)
		return f.Define("app", settings+configMap("sentinel", "1")+server("", "args: [a"+value+", b"+value+"]"))
	}
	define("1").Ignore = []fleetv1.IgnoredFields{
		{Target: fleetv1.Target{Name: "settings"}, Paths: []string{"/data/value"}},
		{Target: fleetv1.Target{Kind: "Deployment"}, Paths: []string{"/spec/template/spec/containers/0/args/0"}},
	}
	spoke.Enable("app")
	f.Ready()
	require.Equal(t, "1", spoke.Value(t, "settings"))
	spoke.Writes()

	// Events of one kind come in order, so once the sentinel is repaired the edit before it has been seen.
	spoke.Cluster.Edit(t, f.Text("ConfigMap $ID/settings"), `{"data":{"value":"theirs"}}`)
	spoke.Cluster.Remove(t, f.Text("ConfigMap $ID/sentinel"))
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, "1", spoke.Value(t, "sentinel")) })
	require.Len(t, spoke.WritesAbout("configmaps"), 1)

	// The arguments have a single owner, and only the first is ignored.
	spoke.Put(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: $ID, name: server},
		spec: {template: {spec: {containers: [{name: main, args: [theirs, theirs]}]}}}}`)
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, "[theirs b1]", serverField(t, f, spoke, "args")) })

	define("2")
	f.Ready()
	require.Equal(t, "[theirs b2]", serverField(t, f, spoke, "args"))
	data := spoke.Cluster.Field(t, f.Text("ConfigMap $ID/settings"), "data")
	require.Equal(t, map[string]any{"value": "theirs", "ours": "2"}, data)

	spoke.Cluster.Remove(t, f.Text("ConfigMap $ID/settings"))
	spoke.AwaitValue("2")

	define("2").Ignore = nil
	f.Ready()
	require.Equal(t, "[a2 b2]", serverField(t, f, spoke, "args"))
}

func workload(kind, selector, label string) string {
	return strings.NewReplacer(
		"Deployment", kind,
		"matchLabels: {app: app}", "matchLabels: {app: "+selector+"}",
		"labels: {app: app}", "labels: {app: "+label+"}",
	).Replace(deployment("app", ""))
}

func TestRecreateReplacesOnlyAValidObjectAndAsksAboutData(t *testing.T) {
	f, spoke := oneSpoke(t)
	f.Spec.DeletionPolicy = ""
	claim := func(mode string) string {
		return "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, " +
			"spec: {accessModes: [" + mode + "], resources: {requests: {storage: 1Gi} } } }\n"
	}
	define := func(selector, label, ofSet, mode string) *fleetv1.AddOn {
		return f.DefineChart("app", "{}",
			workload("Deployment", selector, label), workload("StatefulSet", ofSet, ofSet), claim(mode))
	}
	uids := func() []types.UID {
		return spoke.UIDs("Deployment $ID/app", "StatefulSet $ID/app", "PersistentVolumeClaim $ID/data")
	}
	spoke.Enable("app")
	define("a", "a", "a", "ReadWriteOnce")
	f.Ready()
	first := uids()

	define("b", "b", "a", "ReadWriteOnce")
	f.Expect(lifecycle.StateStalled, "field is immutable", "list it under the add-on's recreate")

	define("b", "typo", "a", "ReadWriteOnce").Recreate = []fleetv1.Target{{}}
	f.Expect(lifecycle.StateStalled, "no object was changed", "does not match template")
	define("b", "b", "a", "ReadWriteMany")
	f.Expect(lifecycle.StateStalled, "no object was changed", "PersistentVolumeClaim $ID/data")

	define("b", "b", "b", "ReadWriteOnce")
	preview := previewChart(t, f, spoke)
	f.Apply()
	pending := spoke.AwaitPending("app")
	require.Equal(t, []string{f.Text("StatefulSet $ID/app")}, pending.Objects)
	require.Equal(t, pending.ID, preview.Request.ID())
	require.Equal(t, first, uids())

	spoke.Approve(pending.ID)
	f.Ready()
	second := uids()
	require.NotEqual(t, first[0], second[0])
	require.NotEqual(t, first[1], second[1])
	require.Equal(t, first[2], second[2])
}

func TestARollbackRecreatesWhatWasRecreatedAndLeavesWhatWasTakenOver(t *testing.T) {
	f, spoke := spokeWithNode(t)
	withNoPods := strings.Replace(workload("Deployment", "a", "a"), "spec:\n", "spec:\n  replicas: 0\n", 1)
	f.Define("app", withNoPods).Rollout = &fleetv1.Rollout{OnFailure: fleetv1.Rollback}
	spoke.Enable("app").TakeOver = true
	f.Ready()
	installAs(t, f, spoke, "kubectl", true, configMap("theirs", "1"))

	failing := strings.Replace(workload("Deployment", "b", "b"), "spec:\n", "spec:\n  progressDeadlineSeconds: 1\n", 1)
	f.Define("app", failing+configMap("theirs", "1")).Recreate = []fleetv1.Target{{Kind: "Deployment"}}
	f.Expect(lifecycle.StateStalled, "deadline", "rolled back")
	selector := spoke.Cluster.Field(t, f.Text("Deployment $ID/app"), "spec", "selector", "matchLabels")
	require.Equal(t, map[string]any{"app": "a"}, selector)
	require.Empty(t, spoke.Cluster.Object(t, f.Text("ConfigMap $ID/theirs")).GetLabels())
}
