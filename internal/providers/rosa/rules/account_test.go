package rules_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

func TestOnlyAllOwnerTagsProveOwnership(t *testing.T) {
	owner := objectmeta.Owner{HubID: "hub", Namespace: "a", Name: "c"}
	require.NoError(t, rules.CheckOwner(owner, "it", rules.OwnerTags(owner), "prefix"))
	for says, other := range map[string]objectmeta.Owner{
		"not created by Slipway": {},
		"belongs to the hub old": {HubID: "old", Namespace: "a", Name: "c"},
		"belongs to b/c":         {HubID: "hub", Namespace: "b", Name: "c"},
		"belongs to a/d":         {HubID: "hub", Namespace: "a", Name: "d"},
	} {
		require.False(t, rules.Owns(owner, rules.OwnerTags(other)))
		require.ErrorContains(t, rules.CheckOwner(owner, "it", rules.OwnerTags(other), "prefix"), says)
	}
}

func TestCompareRole(t *testing.T) {
	want := amazon.Role{Trust: `{"Action": ["a"], "Principal": ["x", "y"]}`, Policies: []string{"p"}}
	for name, test := range map[string]struct {
		live    amazon.Role
		changes rules.RoleChanges
	}{
		"reformatted, with more": {
			live: amazon.Role{
				Trust: `{"Principal":["y","x"],"Action":"a"}`, Policies: []string{"q", "p"}, Boundary: "b",
			},
		},
		"another principal": {
			amazon.Role{Trust: `{"Principal":["x","y","z"],"Action":"a"}`, Policies: []string{"p"}},
			rules.RoleChanges{Trust: true},
		},
		"no policy": {amazon.Role{Trust: want.Trust}, rules.RoleChanges{Attach: []string{"p"}}},
	} {
		require.Equal(t, test.changes, rules.CompareRole(want, &test.live), name)
	}
}

func TestADocumentWithAnUnknownPlaceholderIsNeverSent(t *testing.T) {
	documents := func(trust string) *rules.Documents {
		d := &rules.Documents{Organization: "org"}
		d.Caller.Partition = "aws-us-gov"
		d.Policies = map[string]string{"sts_ocm_trust_policy": trust, "sts_ocm_permission_policy": "{}"}
		return d
	}
	spec := infrav1.ROSAOCMRoleConfigSpec{Profile: "Standard"}
	role, _, err := documents("arn:aws:iam:: %{ocm_organization_id}").OCMRole(spec, "role")
	require.NoError(t, err)
	require.Equal(t, "arn:aws-us-gov:iam:: org", role.Trust)
	_, _, err = documents("%{new}").OCMRole(spec, "role")
	require.ErrorContains(t, err, "no policy sts_ocm_trust_policy")
}

func TestUnclaimedOIDCConfigs(t *testing.T) {
	sent := time.Now()
	all := []redhat.OIDCConfig{
		{ID: "lost", CreatedAt: sent.Add(time.Second), Unused: true},
		{ID: "claimed", CreatedAt: sent, Unused: true},
		{ID: "used", CreatedAt: sent},
		{ID: "older", CreatedAt: sent.Add(-time.Hour), Unused: true},
		{ID: "newer", CreatedAt: sent.Add(time.Hour), Unused: true},
	}
	require.Equal(t, []string{"lost"}, rules.UnclaimedOIDCConfigs(all, sent, []string{"claimed"}))
}

func TestSubnetsAreInsideTheirVPCAndApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	subnetBlock := regexp.MustCompile(`[0-9.]+/24`)
	for range 200 {
		address := netip.AddrFrom4([4]byte{10, byte(random.IntN(256)), byte(random.IntN(256)), 0})
		vpc := netip.PrefixFrom(address, 16+random.IntN(6))
		spec := infrav1.ROSANetworkSpec{CIDRBlock: vpc.String(), AvailabilityZoneCount: 1 + random.Int32N(4)}
		_, err := rules.NetworkTemplate(spec)
		require.Equal(t, vpc != vpc.Masked(), lifecycle.IsStalled(err), vpc)

		spec.CIDRBlock = vpc.Masked().String()
		template, err := rules.NetworkTemplate(spec)
		require.NoError(t, err)
		blocks := map[string]bool{}
		for _, block := range subnetBlock.FindAllString(template, -1) {
			require.True(t, vpc.Contains(netip.MustParsePrefix(block).Addr()), "%s in %s", block, vpc)
			blocks[block] = true
		}
		require.Len(t, blocks, 2*rules.ZoneCount(spec))
		for zone := range rules.ZoneCount(spec) {
			require.Equal(t, 1, strings.Count(template, fmt.Sprintf("NatGatewayId: {Ref: NATGateway%d}", zone+1)))
		}
	}
}

func TestAPrivateClusterGetsNoPublicSubnet(t *testing.T) {
	network := &infrav1.ROSANetwork{Spec: infrav1.ROSANetworkSpec{Region: "eu", CIDRBlock: "10.8.0.0/16"}}
	network.Status.Subnets = []infrav1.ZoneSubnets{
		{AvailabilityZone: "b", PublicSubnet: "public-b", PrivateSubnet: "private-b"},
		{AvailabilityZone: "a", PublicSubnet: "public-a", PrivateSubnet: "private-a"},
	}
	for access, subnets := range map[string][]string{
		"Private": {"private-b", "private-a"},
		"Public":  {"private-b", "public-b", "private-a", "public-a"},
	} {
		spec := rosav1.ROSAControlPlaneSpec{Region: "eu", EndpointAccess: access}
		require.NoError(t, rules.WithNetwork(&spec, network))
		require.Equal(t, subnets, spec.Subnets)
		require.Equal(t, "10.8.0.0/16", spec.Network.MachineCIDR)
	}
	require.ErrorContains(t, rules.WithNetwork(&rosav1.ROSAControlPlaneSpec{Region: "us"}, network), "in the region eu")
}

func TestOnlyTheStacksOwnGatewaysMayBeLeftInItsVPC(t *testing.T) {
	stack := &amazon.Stack{Resources: []infrav1.StackResource{
		{Resource: "AWS::EC2::NatGateway", PhysicalID: "nat-1"},
		{Resource: "AWS::EC2::NatGateway"},
	}}
	for description, isOwn := range map[string]bool{
		"Interface for NAT Gateway nat-1": true,
		"Interface for NAT Gateway nat-2": false,
		"ELB net/router":                  false,
		"":                                false,
	} {
		err := rules.CheckNoInterfaces(stack, []amazon.Interface{{ID: "eni", Description: description}})
		require.Equal(t, isOwn, err == nil, description)
	}
}
