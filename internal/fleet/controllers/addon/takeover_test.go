package addon_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// putRecord stores a revision of the Helm release $ID-app, whose chart is that of DefineChart with no values.
func putRecord(t *testing.T, f *testenv.Fleet, spoke *testenv.Spoke, number int, status, manifest string) {
	t.Helper()
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	require.NoError(t, json.NewEncoder(writer).Encode(map[string]any{
		"name":      f.ID + "-app",
		"namespace": f.ID,
		"version":   number,
		"info":      map[string]string{"status": status},
		"chart":     map[string]any{"metadata": map[string]string{"name": "test", "version": "1.0.0"}},
		"manifest":  manifest,
	}))
	require.NoError(t, writer.Close())

	spoke.Put(fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {namespace: $ID, name: sh.helm.release.v1.$ID-app.v%d, labels: {owner: helm, name: $ID-app, version: "%[1]d"}}
stringData: {release: %s}`, number, base64.StdEncoding.EncodeToString(compressed.Bytes())))
}

func secretWith(name, keys string) string {
	return "---\n{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}, stringData: {" + keys + "} }\n"
}

func TestAHelmReleaseIsTakenOverAsAnUpgrade(t *testing.T) {
	const (
		record = "Secret $ID/sh.helm.release.v1.$ID-app.v4"
		backup = "Secret $ID/slipway.helm-release.$ID-app.v4"
		kept   = "---\n{apiVersion: v1, kind: ConfigMap, " +
			"metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}\n"
		seed = "{apiVersion: v1, kind: ConfigMap, metadata: {name: seed, annotations: {helm.sh/hook: pre-install} } }"
	)
	for name, serverSide := range map[string]bool{"Helm 3": false, "Helm 4": true} {
		t.Run(name, func(t *testing.T) {
			f, spoke := oneSpoke(t)
			f.Spec.DeletionPolicy = ""
			installed := secretWith("login", "password: opensesame") + secretWith("gone", "a: b") + kept +
				server("", "env: [{name: SUM, value: '4-opensesame'}, {name: OLD, value: a}]")
			installAs(t, f, spoke, "helm", serverSide, installed)
			uids := spoke.UIDs("Secret $ID/login", "Deployment $ID/server")
			env := serverField(t, f, spoke, "env")
			generation := spoke.Cluster.Object(t, f.Text("Deployment $ID/server")).GetGeneration()

			define := func(values, env string) {
				template := "{{ $password := randAlphaNum 16 }}\n" + secretWith("login", "password: {{ $password }}") +
					server("", "env: [{name: SUM, value: '{{ .Release.Revision }}-{{ $password }}'}"+env+"]")
				f.DefineChart("app", values, template, seed).TakeOver = true
			}
			spoke.Enable("app")
			define("{}", ", {name: OLD, value: a}")
			putRecord(t, f, spoke, 4, "pending-upgrade", installed)
			f.Expect(lifecycle.StateStalled, "the Helm release $ID/$ID-app is pending-upgrade")

			// The Secret that the chart no longer has may hold a password.
			putRecord(t, f, spoke, 4, "deployed", installed)
			preview := previewChart(t, f, spoke)
			f.Hub.Edit(t, spoke.Object(), annotate(objectmeta.ReconcileRequest, "1"))
			pending := spoke.AwaitPending("app")
			require.Equal(t, []string{f.Text("Secret $ID/gone")}, pending.Objects)
			require.Equal(t, pending.ID, preview.Request.ID())
			require.Empty(t, spoke.Writes())

			spoke.Approve(pending.ID)
			f.Ready()
			require.Len(t, requirePredicted(t, spoke, preview.Steps), 2, "the record, and the Secret")
			require.Equal(t, uids, spoke.UIDs("Secret $ID/login", "Deployment $ID/server"))
			taken := spoke.Cluster.Object(t, f.Text("Deployment $ID/server"))
			require.NotContains(t, taken.GetAnnotations(), "meta.helm.sh/release-name")
			require.NotContains(t, taken.GetAnnotations(), clustercache.AdoptedAnnotation)
			require.Equal(t, env, serverField(t, f, spoke, "env"))
			require.LessOrEqual(t, taken.GetGeneration(), generation+1, "only its annotations have changed")
			spoke.Has(backup, "ConfigMap $ID/kept")
			spoke.Lacks(record, "Secret $ID/gone", "ConfigMap $ID/seed")

			define(`{"again":true}`, "")
			f.Ready()
			require.Equal(t, "[map[name:SUM value:5-opensesame]]", serverField(t, f, spoke, "env"))

			f.Delete()
			spoke.Lacks(backup, "Secret $ID/login", "Deployment $ID/server")
		})
	}
}

func TestManifestsTakeOverNoObjectOfALiveHelmRelease(t *testing.T) {
	f, spoke := oneSpoke(t)
	installAs(t, f, spoke, "helm", false, secretWith("login", "a: a, old: a"))
	installAs(t, f, spoke, "kubectl-client-side-apply", false, secretWith("applied", "a: a, old: a"))
	putRecord(t, f, spoke, 1, "deployed", "")
	f.Define("app", secretWith("login", "a: a")+secretWith("applied", "a: a"))

	spoke.Enable("app").Adopt = true
	f.Ready()
	spoke.Enable("app").TakeOver = true
	f.Expect(lifecycle.StateStalled, "Secret $ID/login belongs to the Helm release $ID/$ID-app")

	spoke.Cluster.Remove(t, f.Text("Secret $ID/sh.helm.release.v1.$ID-app.v1"))
	f.Hub.Edit(t, spoke.Object(), annotate(objectmeta.ReconcileRequest, "1"))
	f.Ready()
	for _, name := range []string{"Secret $ID/login", "Secret $ID/applied"} {
		require.Equal(t, map[string]any{"a": "YQ=="}, spoke.Cluster.Field(t, f.Text(name), "data"))
	}

	f.Delete()
	spoke.Lacks("Secret $ID/login", "Secret $ID/applied")
}

func TestATakeOverWaitsForFluxAndDoesNotFightArgoCD(t *testing.T) {
	f, spoke := oneSpoke(t)
	crd := strings.NewReplacer("$ID.example.com", "kustomize.toolkit.fluxcd.io",
		"Widget", "Kustomization", "widgets", "kustomizations").Replace(widgetCRD)
	spoke.Put(crd)
	installAs(t, f, spoke, "kustomize-controller", true, `
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels: {kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: $ID}
data: {value: "1"}`)
	const kustomization = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, " +
		"metadata: {namespace: $ID, name: apps}, spec: {suspend: %t}}"
	testenv.Eventually(t, func(t testenv.T) { spoke.Cluster.Put(t, f.Text(fmt.Sprintf(kustomization, false))) })

	f.Define("app", configMap("settings", "1")).TakeOver = true
	spoke.Enable("app")
	f.Expect(lifecycle.StateStalled, "is still reconciled by the Flux Kustomization $ID/apps; suspend")
	require.Empty(t, spoke.Writes())

	spoke.Put(fmt.Sprintf(kustomization, true))
	f.Hub.Edit(t, spoke.Object(), annotate(objectmeta.ReconcileRequest, "1"))
	f.Ready()
	settings := f.Text("ConfigMap $ID/settings")
	require.NotContains(t, spoke.Cluster.Object(t, settings).GetLabels(), "kustomize.toolkit.fluxcd.io/name")

	// An Argo CD on another cluster shows only when it writes.
	spoke.Cluster.Edit(t, settings,
		`{"metadata":{"annotations":{"argocd.argoproj.io/tracking-id":"shop:/ConfigMap:a/b"}},`+
			`"data":{"value":"theirs"}}`)
	f.Expect(lifecycle.StateStalled, "has been applied again by the Argo CD application shop")
	require.Equal(t, "theirs", spoke.Value(t, "settings"))

	f.Hub.Edit(t, spoke.Object(), annotate(objectmeta.ReconcileRequest, "2"))
	f.Ready()
	require.Equal(t, "1", spoke.Value(t, "settings"))
	require.Empty(t, spoke.Cluster.Object(t, settings).GetAnnotations())
}
