package cluster

import (
	"context"

	"k8s.io/utils/ptr"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
)

const conditionGatewayReady = "TransitGatewayReady"

// ensureGateway builds the transit gateway at once, and connects the workspace and the VPC as soon as each is not nil.
func (c *clusterReconcile) ensureGateway(ctx context.Context, workspace, vpc *ibm.Resource) error {
	spec := c.object.Spec
	status := &c.object.Status.TransitGateway

	crossesRegions := ibm.VPCRegionOf(spec.Zone) != spec.VPC.Region
	global := ptr.Deref(spec.TransitGateway.GlobalRouting, crossesRegions)
	create := func(ctx context.Context, request ibm.CreateRequest) (string, error) {
		return c.tracker.Cloud.CreateGateway(ctx, request, c.resourceGroupID, spec.VPC.Region, global)
	}
	want := c.desired(ibm.Gateway, ibm.Place{}, layout.Gateway(c.object))
	gateway, err := c.tracker.Ensure(ctx, want, c.ifMayBuild(create))
	c.setStatus(&status.Part, gateway)
	if err != nil {
		return c.setCondition(conditionGatewayReady, err)
	}

	toWorkspace, workspaceErr := c.ensureConnection(ctx, gateway, workspace, "-pvs-con")
	c.setStatus(&status.PowerVSConnection, toWorkspace)
	toVPC, vpcErr := c.ensureConnection(ctx, gateway, vpc, "-vpc-con")
	c.setStatus(&status.VPCConnection, toVPC)
	return c.setCondition(conditionGatewayReady, workspaceErr, vpcErr)
}

// ensureConnection connects a network, which is a workspace or a VPC, to the gateway.
func (c *clusterReconcile) ensureConnection(
	ctx context.Context, gateway, network *ibm.Resource, nameSuffix string,
) (*ibm.Resource, error) {
	if network == nil {
		return nil, lifecycle.Waiting("Provisioning", "%s is waiting for the networks that it joins", gateway)
	}

	namePrefix := gateway.Name
	taggedVia := gateway.ID
	if !c.tracker.Owns(gateway) {
		// An unmanaged gateway may serve many clusters, and the names of its connections have to differ.
		namePrefix = "c-" + ibm.NameFor(c.object.Namespace+"-"+c.object.Name, 53)
		taggedVia = network.ID
	}

	want := c.desired(ibm.Connection, gateway.Inside(), layout.Named{Name: namePrefix + nameSuffix, Given: true})
	want.TaggedVia = taggedVia
	want.Matches = func(connection ibm.Resource) bool { return connection.Network == network.CRN }
	create := func(ctx context.Context, request ibm.CreateRequest) (string, error) {
		return c.tracker.Cloud.CreateConnection(ctx, request, network)
	}
	if network.Kind == ibm.Workspace {
		return c.tracker.Ensure(ctx, want, c.ifRouterIsReady(network, create))
	}
	return c.tracker.Ensure(ctx, want, c.ifMayBuild(create))
}
