package seeds

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

type powerVSClusters []*powervsv1.IBMPowerVSCluster

func powerVSSeeds(objects []*unstructured.Unstructured) prerequisites {
	var seeds prerequisites
	var clusters powerVSClusters
	for _, object := range objects {
		if object.GetKind() == manifest.KindPowerVSCluster {
			cluster := manifest.As[powervsv1.IBMPowerVSCluster](object)
			clusters = append(clusters, cluster)
			seeds = append(seeds, clusterWorkspaceSeeds(cluster)...)
			seeds = append(seeds, vpcSeeds(cluster, apiPortOf(cluster, objects))...)
		}
	}

	for _, object := range objects {
		namespace := object.GetNamespace()
		switch object.GetKind() {
		case manifest.KindPowerVSMachine:
			spec := manifest.As[powervsv1.IBMPowerVSMachine](object).Spec
			seeds = append(seeds, clusters.machineSeeds(namespace, spec)...)
		case manifest.KindPowerVSTemplate:
			spec := manifest.As[powervsv1.IBMPowerVSMachineTemplate](object).Spec.Template.Spec
			seeds = append(seeds, clusters.machineSeeds(namespace, spec)...)
		case manifest.KindHostedCluster:
			seeds = append(seeds, hostedSeeds(manifest.As[hostedv1.HostedCluster](object), objects)...)
		case manifest.KindPowerVSImage:
			spec := manifest.As[powervsv1.IBMPowerVSImage](object).Spec
			seeds = append(seeds, clusters.workspaceSeeds(namespace, spec.Workspace)...)
			seeds = append(seeds, bucketObject(spec.Region, spec.Bucket, spec.Object))
		}
	}
	return seeds
}

// apiPortOf returns the port of a cluster's API server: that of its endpoint, else that of its Cluster, else 6443.
func apiPortOf(cluster *powervsv1.IBMPowerVSCluster, objects []*unstructured.Unstructured) int64 {
	var ofCluster int64
	for _, object := range objects {
		name, _, _ := unstructured.NestedString(object.Object, "spec", "infrastructureRef", "name")
		refers := object.GetNamespace() == cluster.Namespace && name == cluster.Name
		if object.GetKind() == manifest.KindCluster && refers {
			ofCluster, _, _ = unstructured.NestedInt64(object.Object, "spec", "clusterNetwork", "apiServerPort")
		}
	}
	return cmp.Or(int64(cluster.Spec.ControlPlaneEndpoint.Port), ofCluster, 6443)
}

// workspaceOf returns a cluster's workspace, and whether Slipway creates that.
func workspaceOf(cluster *powervsv1.IBMPowerVSCluster) (powervsv1.Reference, bool) {
	reference := lookup.WorkspaceOf(cluster.Spec.Workspace)
	mustExist := reference.ID != "" || reference.Regex != ""
	created := lookup.CreatesInfra(cluster) && !lookup.IsExternal(cluster) && !mustExist
	if created {
		reference.Name = cmp.Or(reference.Name, lookup.DefaultWorkspace(cluster))
	}
	return reference, created
}

// clusterWorkspaceSeeds returns a cluster's workspace with its network, unless Slipway creates the workspace. For a
// cluster that creates its infrastructure, a resource with only a name counts as one to create.
func clusterWorkspaceSeeds(cluster *powervsv1.IBMPowerVSCluster) prerequisites {
	workspace, created := workspaceOf(cluster)
	if created {
		return nil
	}
	network := cluster.Spec.Network
	if lookup.CreatesInfra(cluster) {
		network.Name = ""
	}
	inWorkspace := slices.Concat(
		byReference("network", network, ""),
		byID("dhcp_server", layout.DHCPServer(cluster).ID, ""),
	)
	return byReference("workspace", workspace, cluster.Spec.Zone, inWorkspace...)
}

// vpcSeeds returns a cluster's resource group, and the VPC resources that it refers to by ID.
func vpcSeeds(cluster *powervsv1.IBMPowerVSCluster, apiPort int64) prerequisites {
	spec := cluster.Spec
	if spec.VPC == nil {
		return nil
	}

	var loadBalancers prerequisites
	for _, balancer := range layout.LoadBalancers(cluster, apiPort) {
		for _, seed := range byID("load_balancer", balancer.ID, spec.VPC.Region) {
			for _, listener := range balancer.Listeners {
				seed.Ports = append(seed.Ports, listener.Port)
			}
			loadBalancers = append(loadBalancers, seed)
		}
	}

	var inVPC prerequisites
	for _, subnet := range spec.VPCSubnets {
		inVPC = append(inVPC, byID("subnet", subnet.ID, "")...)
	}
	for _, group := range spec.VPCSecurityGroups {
		inVPC = append(inVPC, byID("security_group", group.ID, "")...)
	}
	vpc := byID("vpc", spec.VPC.ID, spec.VPC.Region, inVPC...)
	for i := range vpc {
		vpc[i].Ports = []int64{apiPort}
	}

	return slices.Concat(
		loadBalancers,
		byReference("resource_group", spec.ResourceGroup, ""),
		vpc,
		byID("transit_gateway", spec.TransitGateway.ID, spec.VPC.Region),
	)
}

func (all powerVSClusters) machineSeeds(namespace string, spec powervsv1.IBMPowerVSMachineSpec) prerequisites {
	createsNetwork := func(cluster *powervsv1.IBMPowerVSCluster) bool {
		return lookup.CreatesInfra(cluster) && spec.Network.ID == "" && spec.Network.Name == cluster.Spec.Network.Name
	}
	inWorkspace := byReference("image", spec.Image, "")
	if !slices.ContainsFunc(all, createsNetwork) {
		inWorkspace = append(inWorkspace, byReference("network", spec.Network, "")...)
	}
	workspaces := all.workspaceSeeds(namespace, spec.Workspace, inWorkspace...)
	return slices.Concat(workspaces, sshKey(spec.SSHKey), systemType(spec.SystemType))
}

// workspaceSeeds returns the workspace that a machine or an image names, with children in it. If the object names
// none, it returns the existing workspaces of the clusters in the object's namespace.
func (all powerVSClusters) workspaceSeeds(
	namespace string, own powervsv1.Workspace, children ...ibm.Prerequisite,
) prerequisites {
	var seeds prerequisites
	var zone string
	reference := lookup.WorkspaceOf(own)
	for _, cluster := range all {
		if cluster.Namespace != namespace {
			continue
		}
		ofCluster, created := workspaceOf(cluster)
		switch {
		case created && ofCluster == reference:
			return nil
		case !created && reference == (powervsv1.Reference{}):
			seeds = append(seeds, byReference("workspace", ofCluster, cluster.Spec.Zone, children...)...)
		default:
			zone = cmp.Or(zone, cluster.Spec.Zone)
		}
	}
	return append(seeds, byReference("workspace", reference, zone, children...)...)
}
