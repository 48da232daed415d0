package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

const monitoringCRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]ss.monitoring.coreos.com}
spec:
  group: monitoring.coreos.com
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]ss}
  versions:
  - {name: v1, served: true, storage: true,
     schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`

const fleetWithoutCluster = `
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {namespace: default, name: watched}
spec:
  addOns: [{name: watched, manifests: "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"}]
  spokes: [{name: nowhere, clusterRef: {name: nowhere}, addOns: [{name: watched}]}]`

var (
	queryField = regexp.MustCompile(`"expr": ?("(?:[^"\\]|\\.)*")`)
	// notAName matches the parts of a query in which a word is neither a metric nor a label.
	notAName  = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|\b(sum|by|rate|absent)\b`)
	labelList = regexp.MustCompile(`by \([^)]*\)|\{[^}]*\}`)
	word      = regexp.MustCompile(`[a-zA-Z_]\w*`)
)

// checkMonitoring requires that the manager serves each metric that the chart's alerts and dashboard name, with each
// label that they use.
func (m management) checkMonitoring(t *testing.T, r *release, manager *replica) {
	t.Helper()
	const dashboard = "ConfigMap slipway-system/slipway-dashboard"
	m.hub.Lacks(t, dashboard)
	for _, kind := range []string{"PodMonitor", "PrometheusRule"} {
		m.hub.Put(t, fmt.Sprintf(monitoringCRD, kind, strings.ToLower(kind)))
	}
	const values = "\nmonitoring: {podMonitor: true, prometheusRule: true, dashboard: true, labels: {release: mine}}"
	testenv.Eventually(t, func(t testenv.T) { require.NoError(t, r.helm.Apply(allDomains+values)) })
	m.hub.Put(t, fleetWithoutCluster)

	m.hub.Has(t, "PodMonitor.v1.monitoring.coreos.com slipway-system/slipway-manager")
	rule := m.hub.Object(t, "PrometheusRule.v1.monitoring.coreos.com slipway-system/slipway-manager")
	require.Equal(t, "mine", rule.GetLabels()["release"])
	alerts, err := json.Marshal(rule)
	require.NoError(t, err)
	panels := fmt.Sprint(m.hub.Field(t, dashboard, "data", "slipway.json"))
	require.True(t, json.Valid([]byte(panels)))

	testenv.Eventually(t, func(t testenv.T) {
		served := testenv.Page(t, manager.metrics+"/metrics")
		require.Contains(t, served, `slipway_spokes{state="Waiting"} 1`)
		for _, text := range []string{string(alerts), panels} {
			fields := queryField.FindAllStringSubmatch(text, -1)
			require.NotEmpty(t, fields)
			for _, field := range fields {
				var query string
				require.NoError(t, json.Unmarshal([]byte(field[1]), &query))
				requireServed(t, served, query)
			}
		}
	})
}

func requireServed(t testenv.T, served, query string) {
	names := func(text string) []string { return word.FindAllString(notAName.ReplaceAllString(text, " "), -1) }
	metrics := names(labelList.ReplaceAllString(query, " "))
	require.NotEmpty(t, metrics, query)
	for _, metric := range metrics {
		series := regexp.MustCompile(`(?m)^` + metric + `[ {].*`).FindString(served)
		require.NotEmpty(t, series, "%s is not served", metric)
		for _, label := range names(strings.Join(labelList.FindAllString(query, -1), " ")) {
			if label != "namespace" { // Prometheus adds it.
				require.Regexp(t, `[{,]`+label+`="`, series, query)
			}
		}
	}
}
