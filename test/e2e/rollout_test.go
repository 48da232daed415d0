package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const webTemplate = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {{ toJson .Values.nodes }}
      containers: [{name: web, image: registry.invalid/web:1}]
`

// fleetWithCanary has places for the chart's values and the rollout's timeout.
const fleetWithCanary = `
addOns:
- name: web
  helm: {chart: ./web, values: {%s}}
  clusterSelector: {}
  installNamespace: web
  rollout:
    stages: [{clusterSelector: {matchLabels: {ring: canary}}}]
    timeout: %s
    onFailure: Rollback
spokes:
- {name: canary, clusterRef: {name: canary}, labels: {ring: canary}}
- {name: prod, clusterRef: {name: prod}}
`

func TestBadRevisionsAreRolledBackInASimulation(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	require.NoError(t, os.MkdirAll(filepath.Join(u.Dir, "web", "templates"), 0o700))
	u.Write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
	u.Write("web/templates/web.yaml", webTemplate)
	writeRevision := func(values, timeout string) string {
		return u.Write("fleet.yaml", fleet("fleet", fmt.Sprintf(fleetWithCanary, values, timeout)))
	}

	const web = "Deployment web/web"
	file := writeRevision("replicas: 1", "10m")
	require.Contains(t, u.Expect(1, "diff", "-f", file).Out, "create  Deployment web/web")
	require.NoDirExists(t, u.Home)
	require.Regexp(t, `web +add-on .* Available`, u.Run("up", "--simulate", "-f", file))
	require.Contains(t, u.Run("diff", "-f", file), "No differences.")

	canary := u.Connect("canary")
	prod := u.Connect("prod")
	goodSpec := canary.Field(t, web, "spec")
	prodGeneration := prod.Object(t, web).GetGeneration()
	requireRolledBack := func(cause string) {
		failed := u.Expect(1, "up", "-f", file)
		require.Regexp(t, "slipway: .*failed on canary: .*"+cause+".*rolled back canary", failed.Stderr)
		testenv.Eventually(t, func(t testenv.T) { require.Equal(t, goodSpec, canary.Field(t, web, "spec")) })
		require.Equal(t, prodGeneration, prod.Object(t, web).GetGeneration())

		var overview status.Overview
		require.NoError(t, json.Unmarshal([]byte(u.Expect(1, "status", "-o", "json").Out), &overview))
		require.EqualValues(t, "RolledBack", overview.Fleets[0].Rollouts[0].Phase)
		require.Regexp(t, `prod .* Ready\n  web +add-on +1.0.0 +web +Available`, failed.Out)
		require.Equal(t, 1, strings.Count(failed.Out, cause))
	}

	writeRevision("replicas: -1", "10m")
	rejected := u.Expect(2, "diff", "-f", file)
	require.Contains(t, rejected.Out, "canary, prod: add-on web: the cluster rejects Deployment web/web")
	requireRolledBack("the cluster rejects Deployment web/web: spec.replicas")

	writeRevision("replicas: 1, nodes: {nowhere: at-all}", "5s")
	requireRolledBack("not healthy after 5s: Deployment web/web")

	// Only `retry` applies a failed revision again.
	tried := canary.Object(t, web).GetGeneration()
	require.Greater(t, tried, prodGeneration)
	u.Expect(1, "up", "-f", file)
	require.Equal(t, tried, canary.Object(t, web).GetGeneration())
	u.Expect(1, "retry", "web")
	require.Greater(t, canary.Object(t, web).GetGeneration(), tried)

	t.Log("The rollout does not get past a paused canary.")
	u.Run("pause", "canary")
	writeRevision("replicas: 3", "10m")
	require.Contains(t, u.Expect(1, "up", "-f", file).Stderr, "paused")
	testenv.Eventually(t, func(t testenv.T) {
		require.Regexp(t, `stage 1 has not passed: .*canary \(paused\).*optional: true`, u.Try("", "status").Out)
	})
	require.Equal(t, prodGeneration, prod.Object(t, web).GetGeneration())
	u.Run("resume", "canary")
	u.Run("up", "-f", file)

	t.Log("A paused cluster is skipped, and keeps manual edits.")
	require.Equal(t, "Paused cluster prod.\n", u.Run("pause", "prod"))
	prod.Edit(t, web, `{"spec":{"replicas":0}}`)
	writeRevision("replicas: 2", "10m")
	plan := u.Expect(1, "diff", "-f", file).Out
	require.Regexp(t, `(?s)on canary \(in stages\).*\+ spec.replicas: 2.*on prod \(paused`, plan)
	u.Run("up", "-f", file, "--no-wait")
	testenv.Eventually(t, func(t testenv.T) {
		require.Contains(t, u.Try("", "status").Out, "Complete, 1 of 2 clusters updated: skipped")
	})
	require.Regexp(t, `prod .* Paused\n  web .* Paused`, u.Expect(1, "status", "prod").Out)
	require.EqualValues(t, 0, prod.Field(t, web, "spec", "replicas"))
	u.Run("resume", "prod")
	u.Run("up", "-f", file)
	require.EqualValues(t, 2, prod.Field(t, web, "spec", "replicas"))

	t.Log("A paused add-on is not removed.")
	u.Run("pause", "web")
	withoutSelector := strings.Replace(read(t, file), "    clusterSelector: {}\n", "", 1)
	require.Contains(t, u.Expect(1, "up", "-f", u.Write("none.yaml", withoutSelector)).Stderr, "paused")
	prod.Has(t, web)
	u.Run("resume", "web")
	u.Run("up", "-f", "none.yaml", "--yes")
	prod.Lacks(t, web)

	u.Run("validate", "-f", examplePath("rollout.yaml"))
}
