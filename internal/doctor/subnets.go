package doctor

import (
	"cmp"
	"net/netip"
	"slices"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
)

const defaultMachineCIDR = "10.0.0.0/16"

// checkSubnets holds a cluster's subnets against those of its region. What the service does not say of a subnet counts
// in its favour.
func checkSubnets(spec rosav1.ROSAControlPlaneSpec, inRegion []redhat.Subnet) error {
	var subnets []redhat.Subnet
	for _, id := range spec.Subnets {
		i := slices.IndexFunc(inRegion, func(subnet redhat.Subnet) bool { return subnet.ID == id })
		if i < 0 {
			return failuref("the AWS account has no subnet %s in %s; correct spec.subnets", id, spec.Region)
		}
		subnets = append(subnets, inRegion[i])
	}
	for _, subnet := range subnets {
		if err := checkSubnet(spec, subnet, subnets[0]); err != nil {
			return err
		}
	}

	for _, zone := range spec.AvailabilityZones {
		mayBePrivate := func(subnet redhat.Subnet) bool { return subnet.Zone == zone && !subnet.Public }
		if !slices.ContainsFunc(subnets, mayBePrivate) {
			return failuref("the zone %s has no private subnet; add one to spec.subnets", zone)
		}
	}
	mayBePublic := func(subnet redhat.Subnet) bool { return !subnet.Private }
	hasPublic := slices.ContainsFunc(subnets, mayBePublic) && len(subnets) > len(spec.AvailabilityZones)
	if spec.EndpointAccess != "Private" && !hasPublic {
		return failuref("a public cluster needs a public subnet too; add one to spec.subnets, " +
			"or set endpointAccess: Private")
	}
	return nil
}

func checkSubnet(spec rosav1.ROSAControlPlaneSpec, subnet, first redhat.Subnet) error {
	machineCIDR := defaultMachineCIDR
	if spec.Network != nil {
		machineCIDR = cmp.Or(spec.Network.MachineCIDR, machineCIDR)
	}
	machines, _ := netip.ParsePrefix(machineCIDR)
	addresses, _ := netip.ParsePrefix(subnet.CIDR)

	switch {
	case subnet.VPC != first.VPC:
		return failuref("%s is in %s and %s is in %s; give the subnets of one VPC",
			first.ID, first.VPC, subnet.ID, subnet.VPC)
	case subnet.Public && spec.EndpointAccess == "Private":
		return failuref("%s is public, and the cluster is private; take it out of spec.subnets", subnet.ID)
	case addresses.IsValid() && machines.IsValid() && !machines.Contains(addresses.Addr()):
		return failuref("%s has the range %s, outside the machine CIDR %s; "+
			"set spec.network.machineCIDR to that of the VPC", subnet.ID, subnet.CIDR, machineCIDR)
	}
	return nil
}
