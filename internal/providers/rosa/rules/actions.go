package rules

import (
	"slices"
	"strings"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
)

// The actions that an AWS identity has to be allowed, in order to create, repair and delete.

func actions(service, names string) []string {
	var all []string
	for name := range strings.FieldsSeq(names) {
		all = append(all, service+":"+name)
	}
	return all
}

var (
	roleActions = actions("iam", `GetRole CreateRole TagRole ListAttachedRolePolicies AttachRolePolicy
		UpdateAssumeRolePolicy`)
	roleDeletionActions = actions("iam", "DetachRolePolicy ListRolePolicies DeleteRolePolicy DeleteRole")
	boundaryActions     = actions("iam", "PutRolePermissionsBoundary")

	// NetworkActions include those that CloudFormation takes with the identity's rights.
	NetworkActions = slices.Concat(
		actions("cloudformation", `CreateStack UpdateStack DeleteStack DescribeStacks DescribeStackResources
			DescribeStackEvents`),
		actions("ec2", `CreateVpc ModifyVpcAttribute DeleteVpc DescribeVpcs CreateSubnet DeleteSubnet DescribeSubnets
			CreateInternetGateway AttachInternetGateway DetachInternetGateway DeleteInternetGateway
			DescribeInternetGateways AllocateAddress ReleaseAddress DescribeAddresses CreateNatGateway DeleteNatGateway
			DescribeNatGateways CreateRouteTable AssociateRouteTable DisassociateRouteTable DeleteRouteTable
			DescribeRouteTables CreateRoute DeleteRoute CreateVpcEndpoint DeleteVpcEndpoints DescribeVpcEndpoints
			CreateTags DeleteTags DescribeAvailabilityZones DescribeNetworkInterfaces DescribeSecurityGroups
			DeleteSecurityGroup`),
	)
)

// RoleConfigActions returns those of a ROSARoleConfig.
func RoleConfigActions(spec infrav1.ROSARoleConfigSpec) []string {
	all := slices.Concat(roleActions, roleDeletionActions, actions("iam", `CreateServiceLinkedRole
		GetOpenIDConnectProvider CreateOpenIDConnectProvider TagOpenIDConnectProvider DeleteOpenIDConnectProvider`))
	if spec.AccountRoleConfig.PermissionsBoundaryARN != "" || spec.OperatorRoleConfig.PermissionsBoundaryARN != "" {
		all = append(all, boundaryActions...)
	}
	return all
}

// OCMRoleActions returns those of a ROSAOCMRoleConfig.
func OCMRoleActions(spec infrav1.ROSAOCMRoleConfigSpec) []string {
	all := slices.Concat(roleActions, actions("iam", "GetPolicy CreatePolicy TagPolicy"))
	if spec.PermissionsBoundaryARN != "" {
		all = append(all, boundaryActions...)
	}
	if spec.DeletesRole() {
		all = slices.Concat(all, roleDeletionActions, actions("iam", "DeletePolicy"))
	}
	return all
}
