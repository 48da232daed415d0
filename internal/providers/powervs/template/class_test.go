package template_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/cluster-api/controllers/clustercache"
	"sigs.k8s.io/cluster-api/core/reconcilers/clusterclass"
	topology "sigs.k8s.io/cluster-api/core/reconcilers/topology/cluster"
	"sigs.k8s.io/cluster-api/feature"
	"sigs.k8s.io/cluster-api/util/index"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// otherProvidersCRD is for a control plane provider, which a ClusterClass needs. No controller runs for it.
const otherProvidersCRD = `---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
  metadata: {name: %[2]ss.controlplane.cluster.x-k8s.io, labels: {cluster.x-k8s.io/v1beta2: v1}},
  spec: {group: controlplane.cluster.x-k8s.io, scope: Namespaced, names: {kind: %[1]s, plural: %[2]ss},
    versions: [{name: v1, served: true, storage: true,
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
`

// startTopologyControllers adds to the hub what a management cluster has with the feature gate ClusterTopology.
func startTopologyControllers(t *testing.T, hub *testenv.Hub) {
	t.Helper()
	find := exec.CommandContext(t.Context(), "go", "list", "-m", "-f={{.Dir}}", "sigs.k8s.io/cluster-api")
	module, err := find.Output()
	require.NoError(t, err)
	bases := filepath.Join(strings.TrimSpace(string(module)), "core", "config", "crd", "bases")
	for _, name := range []string{"cluster.x-k8s.io_clusterclasses", "runtime.cluster.x-k8s.io_extensionconfigs"} {
		crd, err := os.ReadFile(filepath.Join(bases, name+".yaml"))
		require.NoError(t, err)
		hub.Put(t, string(crd))
	}
	for _, kind := range []string{"OtherControlPlane", "OtherControlPlaneTemplate"} {
		hub.Put(t, fmt.Sprintf(otherProvidersCRD, kind, strings.ToLower(kind)))
	}
	testenv.Eventually(t, func(t testenv.T) {
		require.NoError(t, hub.List(context.Background(), &clusterv1.ClusterClassList{}))
	})

	require.NoError(t, feature.MutableGates.SetFromMap(map[string]bool{string(feature.ClusterTopology): true}))
	kinds := runtime.NewScheme()
	for _, add := range []func(*runtime.Scheme) error{
		clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, clusterv1.AddToScheme, runtimev1.AddToScheme,
	} {
		require.NoError(t, add(kinds))
	}
	mgr, err := ctrl.NewManager(hub.Config, ctrl.Options{
		Scheme:     kinds,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	require.NoError(t, err)
	ctx := t.Context()
	require.NoError(t, index.AddDefaultIndexes(ctx, mgr))
	clusters, err := clustercache.SetupWithManager(ctx, mgr, clustercache.Options{
		SecretClient:  mgr.GetClient(),
		Client:        clustercache.ClientOptions{UserAgent: "topology"},
		ClusterFilter: func(*clusterv1.Cluster) bool { return false },
	}, controller.Options{})
	require.NoError(t, err)
	classes := &clusterclass.Reconciler{Client: mgr.GetClient()}
	require.NoError(t, classes.SetupWithManager(ctx, mgr, controller.Options{}))
	topologies := &topology.Reconciler{Client: mgr.GetClient(), APIReader: mgr.GetAPIReader(), ClusterCache: clusters}
	require.NoError(t, topologies.SetupWithManager(ctx, mgr, controller.Options{}))

	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, mgr.Start(ctx)) })
	t.Cleanup(running.Wait)
}

const class = `
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: IBMPowerVSClusterTemplate
metadata: {namespace: $ID, name: power}
spec:
  template:
    metadata: {annotations: {powervs.cluster.x-k8s.io/create-infra: "true"}}
    spec: {credentialsSecretRef: {name: key}, ` + testenv.Built + `}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta3
kind: IBMPowerVSMachineTemplate
metadata: {namespace: $ID, name: worker}
spec: {template: {spec: {imageRef: {name: i}}}}
---
{apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, metadata: {namespace: $ID, name: worker},
  spec: {template: {spec: {preKubeadmCommands: [hostname]}}}}
---
{apiVersion: controlplane.cluster.x-k8s.io/v1, kind: OtherControlPlaneTemplate, metadata: {namespace: $ID, name: other},
  spec: {template: {spec: {}}}}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {namespace: $ID, name: power}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: IBMPowerVSClusterTemplate, name: power}
    naming: {template: "{{ .cluster.name }}"}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1, kind: OtherControlPlaneTemplate, name: other}
  workers:
    machineDeployments:
    - class: worker
      bootstrap:
        templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: worker}
      infrastructure:
        templateRef:
          {apiVersion: infrastructure.cluster.x-k8s.io/v1beta3, kind: IBMPowerVSMachineTemplate, name: worker}
`

const clusterOfClass = `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: $ID, name: c},
  spec: {topology: {classRef: {name: power}, version: v1.36.0,
    workers: {machineDeployments: [{class: worker, name: md, replicas: 0}]}}}}`

func TestAClusterClassBuildsAndDeletesTheInfrastructure(t *testing.T) {
	p := testenv.NewPowerVS(t)
	startTopologyControllers(t, p.Hub)
	p.Seed(ibm.Prerequisite{Kind: "resource_group", Name: "group"})
	for _, manifests := range []string{class, clusterOfClass} {
		testenv.Eventually(t, func(t testenv.T) { require.NoError(t, p.Hub.TryPut(p.Text(manifests))) })
	}

	p.Await(p.Infra, lifecycle.StateReady)
	require.Contains(t, p.Inventory(), "vpc c-vpc")
	testenv.Eventually(t, func(t testenv.T) {
		require.NotNil(t, p.Hub.Field(t, p.Cluster, "spec", "controlPlaneEndpoint", "host"))
		var deployments clusterv1.MachineDeploymentList
		require.NoError(t, p.Hub.List(context.Background(), &deployments, client.InNamespace(p.ID)))
		require.Len(t, deployments.Items, 1)
		copied := "IBMPowerVSMachineTemplate $ID/" + deployments.Items[0].Spec.Template.Spec.InfrastructureRef.Name
		require.Equal(t, lifecycle.StateReady, p.Hub.Outcome(t, p.Text(copied)).State)
	})

	p.Hub.Remove(t, p.Cluster)
	p.Hub.AwaitGone(t, p.Infra)
	require.Empty(t, p.Inventory())
}

func TestAStoredObjectIsTheSameInBothVersions(t *testing.T) {
	p := testenv.NewPowerVS(t)
	p.Put(testenv.PowerVSCluster("serviceInstanceID: space, network: {name: net}"))
	p.Await(p.Infra, lifecycle.StateReady)
	stored := p.Hub.Object(t, p.Infra)

	newer := p.Text("IBMPowerVSCluster.v1beta3.infrastructure.cluster.x-k8s.io $ID/c")
	p.Hub.Edit(t, newer, `{"metadata":{"labels":{"edited":"as-v1beta3"}}}`)
	for _, name := range []string{newer, p.Infra} {
		object := p.Hub.Object(t, name)
		require.Equal(t, stored.Object["spec"], object.Object["spec"])
		require.Equal(t, stored.Object["status"], object.Object["status"])
	}
}
