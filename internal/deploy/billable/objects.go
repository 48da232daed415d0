package billable

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	rosarules "github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// itemsOf returns everything billable that an object stands for.
func (all objects) itemsOf(ref manifest.Ref) Items {
	object := all[ref]
	if object == nil {
		return nil
	}
	switch ref.Kind {
	case manifest.KindROSAControlPlane:
		return ofROSACluster(all.rosaSpec(ref))
	case manifest.KindROSANetwork:
		return Items{exactly(rosarules.ZoneCount(typed[infrav1.ROSANetwork](object).Spec), NATGateway)}
	case manifest.KindMachinePool:
		return all.ofMachinePool(object)
	case manifest.KindHostedCluster:
		return ofHostedCluster(typed[hostedv1.HostedCluster](object).Spec)
	case manifest.KindNodePool:
		return ofNodePool(typed[hostedv1.NodePool](object).Spec)
	case manifest.KindPowerVSCluster:
		return ofPowerVSCluster(typed[powervsv1.IBMPowerVSCluster](object))
	case manifest.KindPowerVSMachine:
		return Items{exactly(1, PowerVSVM)}
	}
	return ofMachineTemplateUser(object)
}

// typed converts an object, or returns an empty one for nil. The conversion cannot fail, as the files are validated.
func typed[T any](object *unstructured.Unstructured) *T {
	converted := new(T)
	if object != nil {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, converted)
	}
	return converted
}

// specField reads Cluster API's objects, which come in several versions.
func specField(object *unstructured.Unstructured, path string) string {
	if object == nil {
		return ""
	}
	value, _, _ := unstructured.NestedString(object.Object, strings.Split("spec."+path, ".")...)
	return value
}

func replicas(object *unstructured.Unstructured) int {
	count, isSet, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	if !isSet {
		return 1
	}
	return int(count)
}

// rosaSpec returns the spec of a ROSAControlPlane, with as many zones as its ROSANetwork has.
func (all objects) rosaSpec(ref manifest.Ref) rosav1.ROSAControlPlaneSpec {
	spec := typed[rosav1.ROSAControlPlane](all[ref]).Spec
	if spec.ROSANetworkRef != nil {
		name := spec.ROSANetworkRef.Name
		network := all[manifest.Ref{Kind: manifest.KindROSANetwork, Namespace: ref.Namespace, Name: name}]
		spec.AvailabilityZones = make([]string, rosarules.ZoneCount(typed[infrav1.ROSANetwork](network).Spec))
	}
	return spec
}

func ofROSACluster(spec rosav1.ROSAControlPlaneSpec) Items {
	workers := exactly(rosarules.DefaultWorkers(spec), EC2Instance)
	scaling := spec.DefaultMachinePoolSpec.Autoscaling
	if scaling != nil {
		workers.Max = int(scaling.MaxReplicas)
	}
	// The service puts a load balancer in front of the cluster's router.
	return Items{exactly(1, ROSACluster), workers, exactly(1, LoadBalancer)}
}

func (all objects) ofMachinePool(object *unstructured.Unstructured) Items {
	if specField(object, "template.spec.infrastructureRef.kind") != manifest.KindROSAMachinePool {
		return nil
	}
	sibling := func(kind, name string) manifest.Ref {
		return manifest.Ref{Kind: kind, Namespace: object.GetNamespace(), Name: name}
	}
	poolRef := sibling(manifest.KindROSAMachinePool, specField(object, "template.spec.infrastructureRef.name"))
	pool := typed[infrav1.ROSAMachinePool](all[poolRef]).Spec

	workers := exactly(replicas(object), EC2Instance)
	if pool.Autoscaling != nil {
		workers.Count = int(pool.Autoscaling.MinReplicas)
		workers.Max = int(pool.Autoscaling.MaxReplicas)
	}

	// A pool with the name of a default pool takes over that pool's workers, which the control plane has counted.
	cluster := all[sibling(manifest.KindCluster, specField(object, "clusterName"))]
	spec := all.rosaSpec(sibling(manifest.KindROSAControlPlane, specField(cluster, "controlPlaneRef.name")))
	takenOver := rosarules.DefaultWorkersIn(spec, pool.NodePoolName)
	workers.Count = max(0, workers.Count-takenOver)
	workers.Max = max(0, workers.Max-takenOver)
	return Items{workers}
}

func ofHostedCluster(spec hostedv1.HostedClusterSpec) Items {
	platform := spec.Platform.PowerVS
	if platform == nil {
		return nil
	}
	items := Items{exactly(1, HostedCluster)}
	if platform.CreateInfra != nil {
		items = append(items, exactly(1, TransitGateway))
	}
	if spec.Ingress != nil {
		items = append(items, exactly(1, LoadBalancer))
	}
	return items
}

func ofNodePool(spec hostedv1.NodePoolSpec) Items {
	switch {
	case spec.Platform.PowerVS == nil:
		return nil
	case spec.AutoScaling != nil:
		return Items{{Kind: PowerVSVM, Count: int(spec.AutoScaling.Min), Max: int(spec.AutoScaling.Max)}}
	}
	return Items{exactly(int(ptr.Deref(spec.Replicas, 1)), PowerVSVM)}
}

func ofPowerVSCluster(cluster *powervsv1.IBMPowerVSCluster) Items {
	billed := layout.BilledResources(cluster)
	return Items{
		exactly(billed.LoadBalancers, LoadBalancer),
		exactly(billed.Gateways, TransitGateway),
		exactly(billed.StorageInstances, StorageInstance),
	}
}

// ofMachineTemplateUser covers a MachineDeployment, and another provider's control plane in both contract versions.
func ofMachineTemplateUser(object *unstructured.Unstructured) Items {
	for _, parent := range []string{"template.spec", "machineTemplate", "machineTemplate.spec"} {
		if specField(object, parent+".infrastructureRef.kind") == manifest.KindPowerVSTemplate {
			return Items{exactly(replicas(object), PowerVSVM)}
		}
	}
	return nil
}
