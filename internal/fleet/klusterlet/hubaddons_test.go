package klusterlet_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

// These stand in for the published sources, and have their layout and their template variables.
const (
	policyFolder = "pkg/cmd/install/hubaddon/scenario/addon/policy/"
	argoFolder   = "charts/argocd-pull-integration/"

	registered = `apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata: {name: %s}
spec: {}
`
	controller = `apiVersion: apps/v1
kind: Deployment
metadata: {namespace: "%s", name: controller}
spec:
  selector: {matchLabels: {app: hub-add-on}}
  template:
    metadata: {labels: {app: hub-add-on}}
    spec: {containers: [{name: main, image: "registry.invalid/controller:%s"}]}
`
	controllerRole = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: policy-controller}
rules: [{apiGroups: [policy.open-cluster-management.io], resources: [policies], verbs: ["*"]}]
`
	policyCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: policies.policy.open-cluster-management.io}
spec:
  group: policy.open-cluster-management.io
  scope: Namespaced
  names: {kind: Policy, plural: policies}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`
)

// grant binds one of the chart's roles to the user "manager".
func (s scene) grant(t *testing.T, role string) {
	t.Helper()
	rules, err := os.ReadFile(filepath.Join(testenv.Root(), "charts/slipway/files/rights", role+".yaml"))
	require.NoError(t, err)
	s.Hub.Put(t, string(rules))
	s.Hub.Put(t, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding,
  metadata: {name: manager-%[1]s}, subjects: [{kind: User, name: manager}],
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slipway-%[1]s}}`, role))
}

// useChartRoles restarts the manager with no more rights than the chart gives it by default.
func (s scene) useChartRoles(t *testing.T) {
	t.Helper()
	for _, role := range []string{"common", "fleet", "klusterlet"} {
		s.grant(t, role)
	}
	s.Hub.Put(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
  metadata: {name: slipway-namespace-lister}, rules: [{apiGroups: ["*"], resources: ["*"], verbs: [list]}]}`)

	s.Hub.StopManager()
	s.Hub.StartManagerAs(t, "manager", features.Gates{Without: features.Hosted | features.PowerVS})
	t.Cleanup(func() {
		s.Hub.StopManager()
		s.Hub.StartManager(t)
	})
}

// report simulates the health check of Open Cluster Management's add-on manager.
func (s scene) report(t *testing.T, name string, status metav1.ConditionStatus, message string) {
	t.Helper()
	testenv.Eventually(t, func(t testenv.T) {
		var addOn addonv1alpha1.ManagedClusterAddOn
		key := client.ObjectKey{Namespace: s.spoke.Name, Name: name}
		require.NoError(t, s.Hub.Get(context.Background(), key, &addOn))
		addOn.Status.Conditions = []metav1.Condition{
			{Type: "Available", Status: status, Reason: "Played", Message: message, LastTransitionTime: metav1.Now()},
		}
		require.NoError(t, s.Hub.Status().Update(context.Background(), &addOn))
	})
}

// diff compares the test's spec with the hub.
func (s scene) diff(t *testing.T) diff.Report {
	t.Helper()
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": "fleetconfig.open-cluster-management.io/v1alpha1",
		"kind":       "FleetConfig",
		"metadata":   map[string]string{"namespace": s.ID, "name": "fleet"},
		"spec":       s.Spec,
	})
	require.NoError(t, err)
	set, err := manifest.Read(manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(string(text))})
	require.NoError(t, err)
	options := diff.Options{Hub: apply.Hub{Client: s.Hub}, HubID: testenv.HubID, HubAccess: s.Hub.Config}
	report, err := diff.Make(t.Context(), set, options)
	require.NoError(t, err)
	require.Empty(t, report.Problems)
	return report
}

func TestHubAddOnsAreInstalledUpgradedAndRemoved(t *testing.T) {
	s := joined(t)
	s.useChartRoles(t)
	repository := gitserver.New(t)
	s.Hub.Put(t, gitserver.Secret(s.ID, "mirror", repository.Login()))
	mirror := &fleetv1.HubAddOnSource{URL: repository.URL, SecretRef: &fleetv1.LocalReference{Name: "mirror"}}
	mirror.Commit = repository.Commit(
		policyFolder+"a.yaml", fmt.Sprintf(controller, "{{ .Namespace }}", "{{ .BundleVersion.PolicyAddon }}"),
		policyFolder+"b.yaml", fmt.Sprintf(registered, "config-policy-controller"),
		policyFolder+"c.yaml", fmt.Sprintf(registered, "governance-policy-framework"),
		policyFolder+"d.yaml", controllerRole,
		policyFolder+"e.yaml", policyCRD,
		argoFolder+"Chart.yaml", "apiVersion: v2\nname: argo\nversion: 1.0.0",
		argoFolder+"values.yaml", "tag: latest",
		argoFolder+"templates/a.yaml", fmt.Sprintf(controller, "argocd", "{{ .Values.tag }}"),
		argoFolder+"templates/b.yaml", fmt.Sprintf(registered, "argocd"),
	)

	s.Spec.DeletionPolicy = fleetv1.DeletionConfirm
	s.Spec.HubAddOns = []fleetv1.HubAddOn{
		{Name: "argocd", Source: mirror},
		{Name: "governance-policy-framework", InstallNamespace: "policies", CreateNamespace: true, Source: mirror},
	}
	s.Expect(stalled, "hub add-on argocd: the namespace argocd does not exist")
	s.Spec.HubAddOns[0].CreateNamespace = true
	s.Expect(stalled, "hub add-on argocd", "set allowHubAddOns")
	s.grant(t, "hubaddons")
	s.Expect(waiting, "hub add-on argocd: waiting for Deployment argocd/controller")
	for namespace, tag := range map[string]string{"argocd": "0.28.1", "policies": "v0.18.0"} {
		s.Hub.FinishPods(t, namespace, corev1.PodRunning)
		spec := s.Hub.Field(t, "Deployment "+namespace+"/controller", "spec")
		require.Contains(t, fmt.Sprint(spec), "controller:"+tag)
	}
	s.Ready()

	s.enableAndDisable(t)

	t.Log("A restart while the source is down writes nothing.")
	repository.Down.Store(true)
	s.Hub.StopManager()
	s.Hub.Traffic.Writes()
	s.Hub.StartManagerAs(t, "manager", features.Gates{Without: features.Hosted | features.PowerVS})
	s.Ready()
	require.Empty(t, s.Hub.Traffic.Writes())
	repository.Down.Store(false)

	t.Log("An upgrade happens in place, and prunes what the new commit lacks.")
	before := s.Hub.Object(t, "Deployment policies/controller").GetUID()
	repository.Git("rm", policyFolder+"d.yaml")
	s.Hub.Has(t, "ClusterRole policy-controller")
	mirror.Commit = repository.Commit()
	s.Ready()
	s.Hub.Lacks(t, "ClusterRole policy-controller")
	require.Equal(t, before, s.Hub.Object(t, "Deployment policies/controller").GetUID())

	t.Log("A removal keeps the CRDs, and a namespace with other people's objects.")
	s.Hub.Put(t, "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: argocd, name: theirs}}")
	s.spoke.Entry().AddOns = []fleetv1.SpokeAddOn{{Name: "argocd"}}
	s.Apply()
	s.report(t, "argocd", metav1.ConditionTrue, "")
	s.Ready()
	s.end(t)
	s.Hub.Lacks(t, "Namespace policies", "Deployment argocd/controller",
		"ClusterManagementAddOn argocd", "ClusterManagementAddOn config-policy-controller")
	s.Hub.Has(t, "ConfigMap argocd/theirs", "CustomResourceDefinition policies.policy.open-cluster-management.io")
}

// enableAndDisable ends with the spoke as it began.
func (s scene) enableAndDisable(t *testing.T) {
	t.Helper()
	const name = "config-policy-controller"
	enabled := "ManagedClusterAddOn " + s.spoke.Name + "/" + name
	s.spoke.Entry().AddOns = []fleetv1.SpokeAddOn{{Name: name, Version: "v1"}}
	s.Expect(stalled, "version: has no effect on a hub add-on")
	s.spoke.Entry().AddOns = []fleetv1.SpokeAddOn{{Name: name, InstallNamespace: "agents"}}
	require.Contains(t, s.diff(t).Text(false), "create  ManagedClusterAddOn "+name)
	s.Expect(waiting, "waiting for its controller on the hub")
	require.Equal(t, "agents", s.Hub.Field(t, enabled, "spec", "installNamespace"))
	s.report(t, name, metav1.ConditionFalse, "its pod does not start")
	s.Expect(waiting, "its pod does not start")
	s.report(t, name, metav1.ConditionTrue, "")
	s.Ready()
	require.Empty(t, s.diff(t).AddOns)

	t.Log("Dropping it waits for the approval that diff has named, and so does the hub's part.")
	hubAddOns := s.Spec.HubAddOns
	s.Spec.HubAddOns = hubAddOns[:1]
	s.spoke.Entry().AddOns = nil
	s.Apply()
	deletions := s.diff(t).Deletions
	require.Len(t, deletions, 1)
	s.Expect(stalled, "slipway approve "+name, deletions[0].ID)
	s.Hub.Await(t, s.Text("Hub $ID/fleet"), waiting, "waiting for "+name+" to be removed")
	require.Nil(t, s.Hub.Object(t, enabled).GetDeletionTimestamp())
	s.Hub.Has(t, "Deployment policies/controller")

	s.Spec.HubAddOns = hubAddOns
	s.Apply()
	s.Hub.Await(t, s.Text("Hub $ID/fleet"), lifecycle.StateReady)
	s.spoke.Approve(deletions[0].ID)
	s.Hub.AwaitGone(t, enabled)
	s.Ready()
}
