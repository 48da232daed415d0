package addon_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/unstructuredmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// server returns the Deployment "server" with more fields in its spec and in its container.
func server(spec, container string) string {
	return strings.Replace(deployment("server", spec), "name: main,", "name: main, "+container+",", 1)
}

// serverField returns a field of that Deployment's container, as text.
func serverField(t testenv.T, f *testenv.Fleet, spoke *testenv.Spoke, field string) string {
	pod := spoke.Cluster.Field(t, f.Text("Deployment $ID/server"), "spec", "template", "spec", "containers")
	containers, _ := pod.([]any)
	container, _ := containers[0].(map[string]any)
	return fmt.Sprint(container[field])
}

// widgetCRDWith returns widgetCRD with a schema for some fields of the spec.
func widgetCRDWith(properties string) string {
	schema := "properties: {spec: {type: object, properties: {" + properties + "} } }"
	return strings.Replace(widgetCRD, "x-kubernetes-preserve-unknown-fields: true", schema, 1)
}

func widgetWith(spec string) string {
	return strings.Replace(widget, "metadata:", "spec: "+spec+", metadata:", 1)
}

// installAs creates objects in the namespace $ID as another tool would. Those of Helm get the release $ID-app.
func installAs(t *testing.T, f *testenv.Fleet, spoke *testenv.Spoke, manager string, serverSide bool, text string) {
	t.Helper()
	spoke.Put("{apiVersion: v1, kind: Namespace, metadata: {name: $ID}}")
	var reader document.Reader
	reader.Read(document.File{Content: []byte(f.Text(text))})
	require.Empty(t, reader.Problems)
	for _, doc := range reader.Documents {
		doc.SetNamespace(f.ID)
		if doc.GetAnnotations()["helm.sh/hook"] == "" && manager == "helm" {
			unstructuredmeta.AddAnnotations(doc.Unstructured, map[string]string{
				"meta.helm.sh/release-name":      f.ID + "-app",
				"meta.helm.sh/release-namespace": f.ID,
			})
		}
		owner := client.FieldOwner(manager)
		if serverSide {
			applied := client.ApplyConfigurationFromUnstructured(doc.Unstructured)
			require.NoError(t, spoke.Cluster.Apply(t.Context(), applied, owner))
		} else {
			require.NoError(t, spoke.Cluster.Create(t.Context(), doc.Unstructured, owner))
		}
	}
}

func TestAChartInstallsWithWhatOnlyServerSideApplyRefuses(t *testing.T) {
	f, spoke := oneSpoke(t)
	spoke.Enable("app")
	for template, says := range map[string]string{
		"{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {pin: 1234} }": "stringData.pin must be a",
		server("", "ports: [{name: a, containerPort: 9}, {name: b, containerPort: 9}]"):  "the port 9/TCP twice",
	} {
		f.DefineChart("app", "{}", configMap("settings", "1"), template)
		f.Expect(lifecycle.StateStalled, says)
		require.Empty(t, spoke.Writes())
	}

	crd := widgetCRDWith("tags: {type: array, items: {type: string} }, size: {type: integer, nullable: true}, " +
		"limits: {type: object, properties: {cpu: {type: string} } }")
	const twice = "env: [{name: LEVEL, value: low}, {name: LEVEL, value: high}], " +
		"ports: [{name: web, containerPort: 9, protocol: null}]"
	for i, step := range []struct{ spec, want string }{
		{"{tags: null, size: null, limits: {cpu: null} }", "map[limits:map[] size:<nil>]"},
		{"{tags: [a], limits: {cpu: b} }", "map[limits:map[cpu:b] tags:[a]]"},
		{"{tags: null, limits: {cpu: null} }", "map[limits:map[]]"},
	} {
		f.DefineChart("app", "{}", crd, widgetWith(step.spec), server(fmt.Sprint("minReadySeconds: ", i), twice),
			configMap("settings", "1"), configMap("settings", "1"))
		f.Ready()
		require.Equal(t, step.want, fmt.Sprint(spoke.Cluster.Field(t, f.Text(ownWidget), "spec")))
	}
	require.Equal(t, "[map[name:LEVEL value:high]]", serverField(t, f, spoke, "env"))
}

func TestAnAdoptedReleaseIsUpgradedAndLosesTheFieldsThatItsChartHasDropped(t *testing.T) {
	hook := func(name, event, value string) string {
		return fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, immutable: true, data: {value: %q}, "+
			"metadata: {name: %s, annotations: {helm.sh/hook: %s} } }\n", value, name, event)
	}
	login := func(keys string) string {
		return "---\n{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {" + keys + "} }\n"
	}
	const record = "---\n{apiVersion: v1, kind: Secret, metadata: " +
		"{name: record, labels: {owner: helm, name: $ID-app, version: '6'} } }\n"
	const oldContainer = "env: [{name: A, value: a}, {name: OLD, value: a}], livenessProbe: {httpGet: {port: 9} }"
	for name, tool := range map[string]struct {
		manager    string
		serverSide bool
	}{
		"Helm 3": {manager: "helm"},
		"Helm 4": {manager: "helm", serverSide: true},
	} {
		t.Run(name, func(t *testing.T) {
			f, spoke := oneSpoke(t)
			installAs(t, f, spoke, tool.manager, tool.serverSide, record+login("user: a, old: b")+
				server("", oldContainer)+deployment("same", "")+hook("migrate", "pre-upgrade", "old"))
			spoke.Cluster.Edit(t, f.Text("Secret $ID/login"), annotate("theirs", "stays"))
			uids := spoke.UIDs("Secret $ID/login", "Deployment $ID/server")
			template := spoke.Cluster.Field(t, f.Text("Deployment $ID/same"), "spec", "template")
			define := func(values, container string) {
				f.DefineChart("app", values, login("user: a"), server("", container), deployment("same", ""),
					hook("seed", "pre-install", "1"), hook("migrate", "pre-upgrade", "{{ .Release.Revision }}"))
			}

			spoke.Enable("app").Adopt = true
			define("{}", "env: [{name: A, value: b}], livenessProbe: {tcpSocket: {port: 9} }")
			steps := previewChart(t, f, spoke).Steps
			f.Ready()
			require.Equal(t, uids, spoke.UIDs("Secret $ID/login", "Deployment $ID/server"))
			require.Equal(t, "[map[name:A value:b]]", serverField(t, f, spoke, "env"))
			require.NotContains(t, serverField(t, f, spoke, "livenessProbe"), "httpGet")
			require.Equal(t, template, spoke.Cluster.Field(t, f.Text("Deployment $ID/same"), "spec", "template"))
			adopted := spoke.Cluster.Object(t, f.Text("Secret $ID/login"))
			require.Equal(t, map[string]any{"user": "YQ=="}, adopted.Object["data"])
			require.Equal(t, "stays", adopted.GetAnnotations()["theirs"])
			require.Equal(t, f.ID+"-app", adopted.GetAnnotations()["meta.helm.sh/release-name"])
			require.Equal(t, "7", spoke.Value(t, "migrate"))
			spoke.Lacks("ConfigMap $ID/seed")
			require.Equal(t, []string{"migrate pre-upgrade"}, requirePredicted(t, spoke, steps))

			define(`{"again":true}`, "env: []")
			f.Ready()
			require.Equal(t, "8", spoke.Value(t, "migrate"))
			require.Equal(t, "<nil>", serverField(t, f, spoke, "env"))
		})
	}
}

func TestAdoptingAPartOfAnObjectLeavesTheRest(t *testing.T) {
	f, spoke := oneSpoke(t)
	secret := secretWith
	installAs(t, f, spoke, "helm", true, secret("by-manifest", "ours: a, theirs: a")+secret("by-chart", "theirs: a"))
	installAs(t, f, spoke, "kubectl-client-side-apply", false, secret("from-kubectl", "theirs: a"))
	f.Define("app", secret("by-manifest", "ours: b")+secret("from-kubectl", "ours: b"))
	f.DefineChart("other-release", "{}", secret("by-chart", "ours: b"))
	spoke.Enable("app").Adopt = true
	spoke.Enable("other-release").Adopt = true
	f.Ready()

	for _, name := range []string{"by-manifest", "by-chart", "from-kubectl"} {
		data := spoke.Cluster.Field(t, f.Text("Secret $ID/"+name), "data")
		require.Equal(t, map[string]any{"ours": "Yg==", "theirs": "YQ=="}, data, name)
	}
}

func TestAnInstallHookNeverReplacesAnAdoptedPassword(t *testing.T) {
	f, spoke := oneSpoke(t)
	const login = "{apiVersion: v1, kind: Secret, stringData: {password: %s}, " +
		"metadata: {name: login, annotations: {helm.sh/hook: pre-install} } }"
	installAs(t, f, spoke, "argocd-controller", true, fmt.Sprintf(login, "old"))
	f.DefineChart("app", "{}", fmt.Sprintf(login, "new"), configMap("settings", "1"))
	spoke.Enable("app").Adopt = true
	f.Expect(lifecycle.StateStalled, "the pre-install hook Secret $ID/login cannot run")
	require.Empty(t, spoke.Writes())
}

func TestALeftoverHookIsReplacedOnlyWithAdoptAndAFailedHookShowsItsLog(t *testing.T) {
	f, spoke := spokeWithNode(t)
	job := hookJob("notify", "helm.sh/hook: post-install")
	installAs(t, f, spoke, "helm", false, strings.Replace(job, "backoffLimit: 0", "completions: 0", 1))
	leftover := spoke.UIDs("Job $ID/notify")
	f.DefineChart("app", "{}",
		"{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {token: opensesame} }",
		strings.Replace(job, "name: main,", "name: main, envFrom: [{secretRef: {name: login} }],", 1))
	spoke.Enable("app")
	f.Expect(lifecycle.StateStalled, "the post-install hook Job $ID/notify cannot run", "adopt: true")
	require.Empty(t, spoke.Writes())

	spoke.SetPodLog("connecting with opensesame\nno such channel\n")
	spoke.Enable("app").Adopt = true
	f.Apply()
	spoke.Cluster.FinishPods(t, f.ID, corev1.PodFailed)
	f.Expect(lifecycle.StateStalled, "has failed", "its log ends: connecting with", "| no such channel)")
	require.NotContains(t, f.Hub.Outcome(t, f.Name()).Message, "opensesame")
	require.NotEqual(t, leftover, spoke.UIDs("Job $ID/notify"))
}

func TestAJobRunsAgainIfItChangesOrHasARandomName(t *testing.T) {
	f, spoke := oneSpoke(t)
	define := func(image string) {
		f.DefineChart("app", "{}", configMap("password", "{{ randAlpha 12 }}"),
			hookJob("run-{{ randNumeric 9 }}", ""), hookJob("once", ""),
			strings.Replace(hookJob("changed", ""), "hook:1", image, 1))
	}
	jobs := func() map[string]string {
		var list unstructured.UnstructuredList
		list.SetAPIVersion("batch/v1")
		list.SetKind("JobList")
		require.NoError(t, spoke.Cluster.List(t.Context(), &list, client.InNamespace(f.ID)))
		require.Len(t, list.Items, 3)
		uids := map[string]string{}
		for _, job := range list.Items {
			uids[strings.TrimRight(job.GetName(), "-0123456789")] = string(job.GetUID())
		}
		return uids
	}
	spoke.Enable("app")
	define("hook:1")
	f.Ready()
	password := spoke.Value(t, "password")
	first := jobs()

	define("hook:2")
	f.Ready()
	second := jobs()
	require.NotEqual(t, first["run"], second["run"])
	require.NotEqual(t, first["changed"], second["changed"])
	require.Equal(t, first["once"], second["once"])
	require.Equal(t, password, spoke.Value(t, "password"))

	define("hook:3, ports: [{containerPort: 0}]")
	f.Expect(lifecycle.StateStalled, "no object was changed", "Job $ID/changed")
	require.Equal(t, second, jobs())
}

func TestAChartGetsTheObjectsOfAnAPIThatAppearsLater(t *testing.T) {
	f, spoke := oneSpoke(t)
	f.DefineChart("app", "{}", configMap("settings", "{{ .Release.Revision }}"),
		`{{ if .Capabilities.APIVersions.Has "$ID.example.com/v1/Widget" }}`+"\n"+widget+"{{ end }}")
	f.DefineChart("either", "{}", `{{ if .Capabilities.APIVersions.Has "$ID.example.com/v1/Widget" }}`+"\n"+
		configMap("with", "1")+"{{ else }}\n"+configMap("without", "1")+"{{ end }}")
	spoke.Enable("app")
	spoke.Enable("either")
	f.Ready()

	f.Define("definitions", widgetCRD)
	spoke.Enable("definitions")
	f.Apply()
	testenv.Eventually(t, func(t testenv.T) { spoke.Cluster.Has(t, f.Text(ownWidget)) })
	f.Ready()
	require.Equal(t, "1", spoke.Value(t, "settings"))

	// A chart that would drop an object for the API stays as it is, and is still repaired.
	spoke.Cluster.Remove(t, f.Text("ConfigMap $ID/without"))
	testenv.Eventually(t, func(t testenv.T) { spoke.Cluster.Has(t, f.Text("ConfigMap $ID/without")) })
	f.Ready()
	spoke.Lacks("ConfigMap $ID/with")
}
