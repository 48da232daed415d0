package layout

import (
	"slices"
	"strings"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

// Resource is a cloud resource that a cluster uses or builds.
type Resource struct {
	Named
	Kind ibm.Kind
	// adoptionKey is KIND/NAME, as the user writes it in the adopt-resources annotation.
	adoptionKey string
}

// Resources lists the resources of a cluster that builds its infrastructure.
func Resources(cluster *powervsv1.IBMPowerVSCluster) []Resource {
	if !lookup.CreatesInfra(cluster) || cluster.Spec.VPC == nil {
		return nil
	}
	var all []Resource
	add := func(kind ibm.Kind, keyPrefix string, name Named) {
		all = append(all, Resource{Named: name, Kind: kind, adoptionKey: keyPrefix + "/" + name.Name})
	}

	add(ibm.Workspace, "workspace", Workspace(cluster))
	// The user knows a DHCP server by its own name, not by its network's.
	all = append(all, Resource{
		Named:       DHCPNetwork(cluster),
		Kind:        ibm.DHCPServer,
		adoptionKey: "dhcpServer/" + DHCPServer(cluster).Name,
	})
	add(ibm.VPC, "vpc", VPC(cluster))
	for _, subnet := range Subnets(cluster) {
		add(ibm.Subnet, "subnet", subnet.Named)
	}
	for _, group := range cluster.Spec.VPCSecurityGroups {
		add(ibm.SecurityGroup, "securityGroup", SecurityGroup(group))
	}
	for _, balancer := range LoadBalancers(cluster, 0) {
		add(ibm.LoadBalancer, "loadBalancer", balancer.Named)
	}
	add(ibm.Gateway, "transitGateway", Gateway(cluster))
	if cluster.Spec.Ignition != nil {
		add(ibm.Storage, "cosInstance", Storage(cluster))
	}
	return all
}

// Billed counts the resources that cost money even while they are idle.
type Billed struct{ LoadBalancers, Gateways, StorageInstances int }

// BilledResources counts those that a cluster may build. One that is given by its id exists already.
func BilledResources(cluster *powervsv1.IBMPowerVSCluster) Billed {
	counts := map[ibm.Kind]int{}
	for _, resource := range Resources(cluster) {
		if resource.ID == "" {
			counts[resource.Kind]++
		}
	}
	return Billed{
		LoadBalancers:    counts[ibm.LoadBalancer],
		Gateways:         counts[ibm.Gateway],
		StorageInstances: counts[ibm.Storage],
	}
}

// IsListedForAdoption reports whether the adopt-resources annotation lists a resource.
func IsListedForAdoption(cluster *powervsv1.IBMPowerVSCluster, kind ibm.Kind, name string) bool {
	listed := adoptionList(cluster)
	return slices.ContainsFunc(Resources(cluster), func(resource Resource) bool {
		return resource.Kind == kind && resource.Name == name && slices.Contains(listed, resource.adoptionKey)
	})
}

func adoptionList(cluster *powervsv1.IBMPowerVSCluster) []string {
	var keys []string
	for key := range strings.SplitSeq(cluster.Annotations[powervsv1.AdoptResourcesAnnotation], ",") {
		key = strings.TrimSpace(key)
		if key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}
