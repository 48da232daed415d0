package rollout_test

import (
	"archive/tar"
	"compress/gzip"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// serveChart serves a repository with two versions of a chart, whose Service is invalid for a port of 0.
func serveChart(t *testing.T) string {
	t.Helper()
	const templates = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {value: "{{ .Chart.Version }} {{ .Values.text }} {{ .Values.port }}"}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None, ports: [{port: {{ .Values.port }} }]}}
`
	mux := http.NewServeMux()
	mux.HandleFunc("/index.yaml", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "entries: {app: [{version: 1.0.0, urls: [1.0.0.tgz]}, {version: 2.0.0, urls: [2.0.0.tgz]}]}")
	})
	for _, version := range []string{"1.0.0", "2.0.0"} {
		mux.HandleFunc("/"+version+".tgz", func(w http.ResponseWriter, _ *http.Request) {
			zipped := gzip.NewWriter(w)
			archive := tar.NewWriter(zipped)
			for name, content := range map[string]string{
				"app/Chart.yaml":         "{apiVersion: v2, name: app, version: " + version + "}",
				"app/templates/all.yaml": templates,
			} {
				assert.NoError(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600}))
				fmt.Fprint(archive, content)
			}
			assert.NoError(t, archive.Close())
			assert.NoError(t, zipped.Close())
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/app"
}

func TestARolloutSpansChartVersionsAndRestoresTheirValues(t *testing.T) {
	t.Parallel()
	s := &staged{Fleet: testenv.NewFleet(t), t: t}
	s.canary = s.join("canary", "canary")
	s.a = s.join("prod-a", "prod")
	s.b = s.join("prod-b", "prod")
	values := func(text string) *runtime.RawExtension { return &runtime.RawExtension{Raw: []byte(text)} }

	app := s.Define("app", "")
	app.Helm = &fleetv1.Helm{Chart: serveChart(t), Version: "2.0.0", Values: values(`{"text":"one","port":80}`)}
	prod := &fleetv1.HelmOverride{Version: "1.0.0", Values: values(`{"port":81}`)}
	app.Overrides = []fleetv1.Override{{ClusterSelector: testenv.Selector("ring", "prod"), Helm: prod}}
	app.Rollout = &fleetv1.Rollout{
		OnFailure: fleetv1.Rollback,
		Stages:    []fleetv1.Stage{{ClusterSelector: testenv.Selector("ring", "canary")}, {MaxConcurrent: 1}},
	}
	requireSettings := func(want ...any) {
		t.Helper()
		var got []any
		for _, spoke := range []*testenv.Spoke{s.canary, s.a, s.b} {
			got = append(got, spoke.Cluster.Field(t, "ConfigMap "+spoke.Name+"/settings", "data", "value"))
		}
		require.Equal(t, want, got)
	}
	s.Ready()

	app.Helm.Values = values(`{"text":"two","port":80}`)
	s.Ready()
	requireSettings("2.0.0 two 80", "1.0.0 two 81", "1.0.0 two 81")

	t.Log("A change of only an override is rolled out too, and a failure takes every cluster back.")
	prod.Values = values(`{"port":82}`)
	s.Ready()
	requireSettings("2.0.0 two 80", "1.0.0 two 82", "1.0.0 two 82")

	app.Helm.Values = values(`{"text":"three","port":80}`)
	prod.Version = "2.0.0"
	prod.Values = values(`{"port":0}`)
	s.Expect(lifecycle.StateStalled, "failed on $ID-prod-a", "rolled back $ID-canary, $ID-prod-a;")
	requireSettings("2.0.0 two 80", "1.0.0 two 82", "1.0.0 two 82")

	s.Hub.Await(t, s.b.Object(), lifecycle.StateReady)
	var untouched fleetv1.Spoke
	require.NoError(t, s.Hub.Get(t.Context(), client.ObjectKey{Namespace: s.ID, Name: s.b.Name}, &untouched))
	require.Equal(t, fleetv1.AddOnAvailable, untouched.Status.AddOns[0].State)
	require.Equal(t, "1.0.0", untouched.Status.AddOns[0].Version)

	t.Log("The fleet still shows the failure when the failed cluster is gone.")
	s.a.Drop()
	s.Apply()
	s.Hub.AwaitGone(t, s.a.Object())
	s.Expect(lifecycle.StateStalled, "failed on $ID-prod-a", "slipway retry")

	prod.Values = values(`{"port":83}`)
	s.Ready()
	require.Equal(t, "2.0.0 three 83", s.b.Cluster.Field(t, "ConfigMap "+s.b.Name+"/settings", "data", "value"))
	s.awaitCollection()
}
