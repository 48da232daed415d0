package addon_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const settingsTemplate = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  value: {{ .Values.value }}
`

func TestWhatAChartGeneratesSurvivesRepairsAndRestarts(t *testing.T) {
	f := testenv.NewFleet(t)
	spoke := f.Join("spoke", testenv.SharedCluster(t, "first"))
	const secret = `
apiVersion: v1
kind: Secret
metadata: {name: generated}
stringData:
  password: {{ randAlphaNum 20 }}
  other: {{ randAlphaNum 20 }}
  key: {{ genPrivateKey "ecdsa" | quote }}
  cluster: {{ .Capabilities.KubeVersion.Version }}
    {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}
    {{ (lookup "v1" "Namespace" "" "default").metadata.name }}
`
	// As in many charts, the checksum is random while the Secret is missing, and comes from the Secret afterwards.
	const checksum = `
apiVersion: v1
kind: ConfigMap
metadata: {name: checksum}
data:
  value: {{ dig "data" "password" (randAlpha 8) (lookup "v1" "Secret" "$ID" "generated") | quote }}
`
	name := f.Text("Secret $ID/generated")
	f.DefineChart("app", `{"value":"one"}`, settingsTemplate, secret, checksum)
	spoke.Enable("app")
	f.Ready()
	first, _ := spoke.Cluster.Field(t, name, "data").(map[string]any)
	require.NotEqual(t, first["password"], first["other"])
	require.Equal(t, base64.StdEncoding.EncodeToString([]byte(f.Hub.Version+" true default")), first["cluster"])

	sum := spoke.Value(t, "checksum")
	spoke.Cluster.Remove(t, f.Text("ConfigMap $ID/settings"))
	spoke.AwaitValue("one")
	f.Ready()
	require.Equal(t, sum, spoke.Value(t, "checksum"))

	f.Hub.StopManager()
	spoke.Cluster.Remove(t, name)
	f.Hub.StartManager(t)
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, first, spoke.Cluster.Field(t, name, "data")) })

	f.DefineChart("app", `{"value":"two"}`, settingsTemplate, secret)
	f.Ready()
	require.Equal(t, "two", spoke.Value(t, "settings"))
	require.Equal(t, first["password"], spoke.Cluster.Field(t, name, "data", "password"))
	f.Delete()
}

func TestARepairKeepsTheObjectsThatAChartMakesOnlyOnce(t *testing.T) {
	f, spoke := oneSpoke(t)
	unlessFound := func(name, value string) string {
		condition := `{{ if not (lookup "v1" "ConfigMap" "$ID" "` + name + `") }}`
		return condition + "\n" + configMap(name, value) + "{{ end }}"
	}
	f.DefineChart("app", `{"value":"one"}`, settingsTemplate,
		unlessFound("fixed", "1"),
		unlessFound("drawn", "{{ randAlpha 9 }}"),
		`{{ if lookup "v1" "ConfigMap" "$ID" "fixed" }}`+"\n"+configMap("later", "1")+"{{ end }}")
	spoke.Enable("app")
	f.Ready()
	spoke.Cluster.Remove(t, f.Text("ConfigMap $ID/settings"))
	spoke.AwaitValue("one")
	f.Hub.Edit(t, spoke.AddOn("app"), annotate(objectmeta.ReconcileRequest, "again"))
	f.Ready()
	spoke.Has("ConfigMap $ID/fixed", "ConfigMap $ID/drawn")
	spoke.Lacks("ConfigMap $ID/later")
	require.NotContains(t, fmt.Sprint(spoke.Writes()), "DELETE")
}

func TestAPasswordAddedByAnUpgradeDiffersFromOneThatIsLookedUp(t *testing.T) {
	f, spoke := oneSpoke(t)
	account := func(name string) string {
		lookup := "lookup `v1` `ConfigMap` `$ID` `" + name + "`"
		return configMap(name, "{{ with "+lookup+" }}{{ .data.value }}{{ else }}{{ randAlpha 12 }}{{ end }}")
	}
	f.DefineChart("app", "{}", account("admin"))
	spoke.Enable("app")
	f.Ready()
	first := spoke.Value(t, "admin")
	f.DefineChart("app", "{}", account("admin"), account("user"))
	f.Ready()
	require.Equal(t, first, spoke.Value(t, "admin"))
	require.NotEqual(t, first, spoke.Value(t, "user"))
}

func TestHooksThatHadNoNodeRunWhenOneJoins(t *testing.T) {
	t.Parallel()
	f := testenv.NewFleet(t)
	spoke := f.Join("spoke", testenv.SharedCluster(t, "late-node"))
	spoke.Enable("app")
	for _, value := range []string{"one", "two"} {
		f.DefineChart("app", `{"value":"`+value+`"}`, settingsTemplate, hookJob("prepare", `helm.sh/hook: pre-install`))
		f.Ready()
	}
	spoke.Lacks("Job $ID/prepare")
	spoke.Put("{apiVersion: v1, kind: Node, metadata: {name: node}}")
	f.Expect(lifecycle.StateWaiting, "waiting for the pre-install hook Job $ID/prepare to finish")
	spoke.Cluster.FinishPods(t, f.ID, corev1.PodSucceeded)
	f.Ready()
}

func TestAVariableCannotChangeTheStructureOfAChart(t *testing.T) {
	f, spoke := oneSpoke(t)
	f.DefineChart("app", `{"value":"{{VALUE}}"}`, settingsTemplate)
	set := func(value string) {
		spoke.Enable("app").Variables = fleetv1.Variables{{Name: "VALUE", Value: fleetv1.StringValue(value)}}
	}
	set("https://example.com/a?b=c&d")
	f.Ready()
	require.Equal(t, "https://example.com/a?b=c&d", spoke.Value(t, "settings"))
	for value, says := range map[string]string{
		"a\n  extra: b":       "would change the structure",
		"a\n  value: b":       "would change the structure",
		"a #b":                "would change the structure",
		"{{ .Release.Name }}": "may run as a template",
	} {
		set(value)
		f.Expect(lifecycle.StateStalled, "variable VALUE", says)
	}
	require.Equal(t, "https://example.com/a?b=c&d", spoke.Value(t, "settings"))
}

func hookJob(name, annotations string) string {
	return fmt.Sprintf(`
apiVersion: batch/v1
kind: Job
metadata:
  name: %s
  annotations: { %s }
spec:
  backoffLimit: 0
  template:
    spec: {restartPolicy: Never, containers: [{name: main, image: registry.invalid/hook:1}]}
`, name, annotations)
}

func TestAChartsHooksRunInOrderAndOnce(t *testing.T) {
	f, spoke := spokeWithNode(t)
	define := func(value string) {
		f.DefineChart("app", `{"value":"`+value+`"}`, settingsTemplate,
			hookJob("a-second",
				`helm.sh/hook: pre-install, helm.sh/hook-weight: "10", helm.sh/hook-delete-policy: hook-succeeded`),
			hookJob("migrate", `helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-weight: "9"`),
			hookJob("announce", `helm.sh/hook: post-install`)+"  ttlSecondsAfterFinished: 0\n",
			hookJob("check", `helm.sh/hook: test`),
			hookJob("sweep", `helm.sh/hook: post-delete`),
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: early, annotations: {helm.sh/hook: pre-install}}}`)
	}
	finish := func(hook string, phase corev1.PodPhase) {
		f.Expect(lifecycle.StateWaiting, "waiting for the "+hook+" to finish")
		spoke.Cluster.FinishPods(t, f.ID, phase)
	}
	define("one")
	spoke.Enable("app")
	finish("pre-install hook Job $ID/migrate", corev1.PodSucceeded)
	spoke.Has("ConfigMap $ID/early")
	spoke.Lacks("ConfigMap $ID/settings")
	finish("pre-install hook Job $ID/a-second", corev1.PodSucceeded)
	finish("post-install hook Job $ID/announce", corev1.PodSucceeded)
	f.Ready()
	spoke.Lacks("Job $ID/a-second", "Job $ID/check", "Job $ID/sweep")
	testenv.Eventually(t, func(t testenv.T) { spoke.Cluster.Lacks(t, f.Text("Job $ID/announce")) })
	spoke.Has("Job $ID/migrate")

	spoke.Writes()
	spoke.Cluster.Remove(t, f.Text("ConfigMap $ID/settings"))
	spoke.AwaitValue("one")
	f.Ready()
	require.Empty(t, spoke.WritesAbout("jobs"))

	define("two")
	finish("pre-upgrade hook Job $ID/migrate", corev1.PodFailed)
	f.Expect(lifecycle.StateStalled, "the pre-upgrade hook Job $ID/migrate has failed", "slipway retry")
	require.Equal(t, "one", spoke.Value(t, "settings"))
	f.Hub.Edit(t, f.Name(), annotate(objectmeta.ReconcileRequest, "again"))
	finish("pre-upgrade hook Job $ID/migrate", corev1.PodSucceeded)
	f.Ready()
	require.Equal(t, "two", spoke.Value(t, "settings"))
	spoke.Has("ConfigMap $ID/early")

	spoke.Disable("app")
	f.Expect(lifecycle.StateWaiting, "post-delete hook Job $ID/sweep")
	spoke.Lacks("ConfigMap $ID/settings")
	spoke.Cluster.FinishPods(t, f.ID, corev1.PodSucceeded)
	f.Ready()
	spoke.Lacks("Namespace $ID")
}
