package rules

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"text/template"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

//go:embed network.yaml.tmpl
var networkTemplateText string

var networkTemplate = template.Must(template.New("network").Parse(networkTemplateText))

// layoutTag holds a hash of the fields that a stack was created from.
const layoutTag = "slipway_layout"

// ZoneCount returns how many zones, and so how many NAT gateways, a network has.
func ZoneCount(spec infrav1.ROSANetworkSpec) int {
	return max(int(spec.AvailabilityZoneCount), len(spec.AvailabilityZones))
}

// NetworkTemplate returns the CloudFormation template of a network.
func NetworkTemplate(spec infrav1.ROSANetworkSpec) (string, error) {
	type zone struct {
		Index, Number   int
		Name            string
		Public, Private netip.Prefix
	}
	block, err := netip.ParsePrefix(spec.CIDRBlock)
	if err != nil || block != block.Masked() {
		return "", lifecycle.Stalled("Invalid", "spec.cidrBlock has to start at the first address of its range")
	}
	subnet := func(index int) netip.Prefix {
		address := block.Addr().As4()
		address[2] += byte(index)
		return netip.PrefixFrom(netip.AddrFrom4(address), 24)
	}

	var zones []zone
	for i := range ZoneCount(spec) {
		each := zone{Index: i, Number: i + 1, Public: subnet(2 * i), Private: subnet(2*i + 1)}
		if len(spec.AvailabilityZones) > 0 {
			each.Name = spec.AvailabilityZones[i]
		}
		zones = append(zones, each)
	}
	var text strings.Builder
	err = networkTemplate.Execute(&text, struct {
		infrav1.ROSANetworkSpec
		Zones []zone
	}{spec, zones})
	return text.String(), err
}

// StackTags returns all the tags of a network's stack.
func StackTags(spec infrav1.ROSANetworkSpec, owner objectmeta.Owner) map[string]string {
	tags := map[string]string{}
	for key, value := range spec.StackTags {
		tags[key] = string(value)
	}
	maps.Copy(tags, OwnerTags(owner))
	tags[layoutTag] = objectmeta.Hash([]string{
		spec.CIDRBlock, fmt.Sprint(spec.AvailabilityZoneCount), strings.Join(spec.AvailabilityZones, ","),
	})
	return tags
}

// StackAction is the next step for a network's stack.
type StackAction int

// The steps.
const (
	KeepStack StackAction = iota
	// ReplaceStack deletes a stack that has never worked, so that it can be created again.
	ReplaceStack
	RetagStack
)

// NextForStack decides about the object's own stack. A failure is tried again only if retry is true, or if the spec
// has changed.
func NextForStack(stack *amazon.Stack, tags map[string]string, retry bool) (StackAction, error) {
	sameLayout := stack.Tags[layoutTag] == tags[layoutTag]
	stall := func(reason, format string, args ...any) (StackAction, error) {
		return KeepStack, lifecycle.Stalled(reason, format, args...).CheckAfter(stalledRecheck)
	}
	switch stack.Phase {
	case amazon.StackChanging:
		return KeepStack, lifecycle.Waiting("Changing", "the stack %s is in the state %s", stack.Name, stack.State)
	case amazon.StackNotCreated:
		if retry || !sameLayout {
			return ReplaceStack, nil
		}
		return stall("CreateFailed", "CloudFormation could not create the stack %s: %s; remove the cause, "+
			"and run `slipway up` again", stack.Name, stack.Failure)
	case amazon.StackNotDeleted, amazon.StackBroken:
		return stall("Broken", "the stack %s is in the state %s: %s; repair or delete it in CloudFormation",
			stack.Name, stack.State, stack.Failure)
	}

	switch {
	case !sameLayout:
		return stall("Differs", "the stack %s has another cidrBlock or other zones, which cannot change", stack.Name)
	case maps.Equal(stack.Tags, tags):
		return KeepStack, nil
	case stack.Phase == amazon.StackNotUpdated && !retry:
		return stall("UpdateFailed", "CloudFormation could not change the tags of the stack %s: %s",
			stack.Name, stack.Failure)
	}
	return RetagStack, nil
}

// SubnetsOf reads a stack's outputs, in the order of its zones.
func SubnetsOf(stack *amazon.Stack) []infrav1.ZoneSubnets {
	var subnets []infrav1.ZoneSubnets
	for n := 1; stack.Outputs[fmt.Sprint("Zone", n)] != ""; n++ {
		subnets = append(subnets, infrav1.ZoneSubnets{
			AvailabilityZone: stack.Outputs[fmt.Sprint("Zone", n)],
			PublicSubnet:     stack.Outputs[fmt.Sprint("PublicSubnet", n)],
			PrivateSubnet:    stack.Outputs[fmt.Sprint("PrivateSubnet", n)],
		})
	}
	return subnets
}

// VPCOf returns the id of a stack's VPC while that exists, or "".
func VPCOf(stack *amazon.Stack) string {
	for _, resource := range stack.Resources {
		if resource.Resource == "AWS::EC2::VPC" && resource.Status != "DELETE_COMPLETE" {
			return resource.PhysicalID
		}
	}
	return ""
}

// CheckNoInterfaces waits while anything but the stack's own NAT gateways is in its VPC. CloudFormation would delete
// those first, and so cut a running cluster off before it fails on the subnets.
func CheckNoInterfaces(stack *amazon.Stack, interfaces []amazon.Interface) error {
	var users []string
	for _, each := range interfaces {
		isOwn := false
		for _, resource := range stack.Resources {
			isGateway := resource.Resource == "AWS::EC2::NatGateway" && resource.PhysicalID != ""
			isOwn = isOwn || isGateway && strings.HasSuffix(each.Description, resource.PhysicalID)
		}
		if !isOwn {
			users = append(users, cmp.Or(each.Instance, each.Description, each.ID))
		}
	}
	if len(users) == 0 {
		return nil
	}
	return lifecycle.Waiting(ReasonInUse, "waiting until nothing is left in the VPC %s: %s",
		VPCOf(stack), lifecycle.FirstFew(users))
}

// IsLeftByUninstall reports whether a security group is one that Red Hat's uninstall may leave in a VPC.
func IsLeftByUninstall(group amazon.SecurityGroup) bool {
	const clusterIDLength = 32
	cluster, found := strings.CutSuffix(group.Name, "-vpce-private-router")
	return found && len(cluster) == clusterIDLength
}

// WithNetwork fills in a cluster's subnets, zones and machine CIDR from a network that is ready.
func WithNetwork(spec *rosav1.ROSAControlPlaneSpec, network *infrav1.ROSANetwork) error {
	if network.Spec.Region != spec.Region {
		return lifecycle.Stalled("Invalid", "ROSANetwork %s is in the region %s, and the cluster in %s",
			network.Name, network.Spec.Region, spec.Region)
	}
	for _, zone := range network.Status.Subnets {
		spec.AvailabilityZones = append(spec.AvailabilityZones, zone.AvailabilityZone)
		spec.Subnets = append(spec.Subnets, zone.PrivateSubnet)
		if spec.EndpointAccess != "Private" {
			spec.Subnets = append(spec.Subnets, zone.PublicSubnet)
		}
	}
	spec.Network = cmp.Or(spec.Network, &rosav1.Network{})
	spec.Network.MachineCIDR = cmp.Or(spec.Network.MachineCIDR, network.Spec.CIDRBlock)
	return nil
}

// WithRoles fills in a cluster's roles from a ROSARoleConfig that is ready.
func WithRoles(spec *rosav1.ROSAControlPlaneSpec, config *infrav1.ROSARoleConfig) {
	roles := config.Status.AccountRolesRef
	spec.InstallerRoleARN = roles.InstallerRoleARN
	spec.SupportRoleARN = roles.SupportRoleARN
	spec.WorkerRoleARN = roles.WorkerRoleARN
	spec.RolesRef = rosav1.OperatorRoles(config.Status.OperatorRolesRef)
	spec.OIDCID = config.Status.OIDCID
	spec.TrustPolicyExternalID = cmp.Or(spec.TrustPolicyExternalID, config.Spec.AccountRoleConfig.TrustPolicyExternalID)
}

// UsesNetwork reports whether a control plane refers to a network, or names one of its subnets.
func UsesNetwork(controlPlane *rosav1.ROSAControlPlane, network *infrav1.ROSANetwork) bool {
	if reference := controlPlane.Spec.ROSANetworkRef; reference != nil {
		return controlPlane.Namespace == network.Namespace && reference.Name == network.Name
	}
	return slices.ContainsFunc(network.Status.Subnets, func(zone infrav1.ZoneSubnets) bool {
		return slices.Contains(controlPlane.Spec.Subnets, zone.PrivateSubnet)
	})
}
