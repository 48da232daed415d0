package fleetconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// The hub and the offline check both refuse a field that has no effect, by name and in the same words.
func TestFieldsThatCannotTakeEffectAreRefused(t *testing.T) {
	t.Parallel()
	f := testenv.NewFleet(t)
	const spoke = "spokes: [{name: a, clusterRef: {name: a}, %s}]"
	tests := []struct{ spec, field, reason string }{
		{"addOns: [{name: a}], addOnConfigs: [{name: b}]", "spec.addOnConfigs", "give only one"},
		{"addOns: [{name: a, clusterRoleBinding: admin}]", "clusterRoleBinding", "without hubRegistration"},
		{"addOnConfigs: [{name: a, placementRef: {name: a}}]", "placementRef", "needs Klusterlet delivery"},
		{"addOns: [{name: a, hubRegistration: true}]", "hubRegistration", "needs Klusterlet delivery"},
		{"hub: {apiServer: 'https://hub'}", "apiServer", "needs Klusterlet delivery"},
		{"hub: {clusterManager: {useBootstrapToken: true}}", "hub.clusterManager.useBootstrapToken", "short-lived"},
		{"hub: {clusterManager: {}, ca: bm90IFBFTQ==}", "hub.ca", "BEGIN CERTIFICATE"},
		{"hub: {clusterManager: {}}, registrationAuth: {driver: awsirsa}", "hubClusterARN", "go together"},
		{fmt.Sprintf(spoke, "klusterlet: {annotations: {a: b}}"), "klusterlet", "needs Klusterlet delivery"},
		{"hub: {kubeconfig: {secretReference: {name: remote}}}", "hub.kubeconfig.secretReference", "remote hub"},
		{"hubAddOns: [{name: flux}]", "hubAddOns[0].name", "governance-policy-framework"},
		{"hubAddOns: [{name: argocd, installNamespace: cd}]", "installNamespace", "must be argocd"},
		{"spokes: [{name: a}]", "spokes[0]", "exactly one of clusterRef and kubeconfig"},
		{fmt.Sprintf(spoke, "klusterlet: {mode: Hosted}"), "klusterlet.mode", "go together"},
		{
			fmt.Sprintf(spoke, "klusterlet: {managedClusterKubeconfig: {inCluster: true}}"),
			"managedClusterKubeconfig.inCluster",
			"own credentials",
		},
		{
			fmt.Sprintf(spoke, "klusterlet: {forceInternalEndpointLookupManaged: true}"),
			"forceInternalEndpointLookupManaged",
			"unless mode is Hosted",
		},
		{fmt.Sprintf(spoke, "addOns: [{name: a, configName: a}]"), "spokes[0].addOns[0]", "give exactly one"},
		{"addOns: [{name: a, digest: latest}]", "addOns[0].digest", "should match"},
	}
	for _, test := range tests {
		text := f.Text(`
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {namespace: $ID, name: refused}
spec: {` + test.spec + "}")
		_, offlineErr := manifest.Read(manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text)})
		for _, phrase := range []string{test.field, test.reason} {
			require.ErrorContains(t, f.Hub.TryPut(text), phrase, test.spec)
			require.ErrorContains(t, offlineErr, phrase, test.spec)
		}
	}
}

func TestKlusterletFieldsWithDefaultValuesAreAccepted(t *testing.T) {
	t.Parallel()
	f := testenv.NewFleet(t)
	f.Hub.Put(t, f.Text(`
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {namespace: $ID, name: fleet}
spec:
  hub: {kubeconfig: {inCluster: true, context: ""}, createNamespace: true, force: false}
  registrationAuth: {driver: csr}
  addOnConfigs:
  - name: $ID
    manifests: "{apiVersion: v1, kind: Namespace, metadata: {name: a}}"
    clusterRoleBinding: ""
    hubRegistration: false
    overwrite: false
  spokes:
  - name: $ID-hub
    kubeconfig: {inCluster: true}
    createNamespace: true
    syncLabels: false
    klusterlet: {mode: Default, purgeOperator: true, singleton: false}`))
	f.Hub.Await(t, f.Name(), "Ready")
}
