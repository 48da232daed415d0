package cluster

import (
	"context"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

const (
	// The first two mean the same, in v1beta3 and in v1beta2.
	conditionWorkspaceReady       = "WorkspaceReady"
	conditionServiceInstanceReady = "ServiceInstanceReady"
	conditionNetworkReady         = "NetworkReady"
)

// findUnmanagedInfra is for a cluster that builds nothing: it checks that the workspace and the network in the spec
// exist. If the spec leaves them out, each machine has to name its own.
func (c *clusterReconcile) findUnmanagedInfra(ctx context.Context) error {
	spec := c.object.Spec
	status := &c.object.Status
	reference := lookup.WorkspaceOf(spec.Workspace)
	if reference == (powervsv1.Reference{}) {
		return nil
	}

	workspace, err := lookup.ReadyWorkspace(ctx, c.tracker.Cloud, spec.Zone, reference)
	if err != nil {
		return err
	}
	if err := rules.CheckZone(workspace, spec.Zone); err != nil {
		return err
	}
	c.workspace = workspace.Inside()
	status.ServiceInstance = c.statusOf(workspace)

	if spec.Network == (powervsv1.Reference{}) {
		status.Network = powervsv1.Part{}
		return nil
	}
	network, err := lookup.Find(ctx, c.tracker.Cloud, ibm.Network, workspace.Inside(), spec.Network)
	c.setStatus(&status.Network, network)
	return err
}

// checkPrerequisites checks the zone, and finds the resource group. Once the cluster is built, it costs no call.
func (c *clusterReconcile) checkPrerequisites(ctx context.Context) error {
	c.resourceGroupID = c.object.Status.ResourceGroup.ID
	if c.tracker.ReadOnly() || c.tracker.Complete && c.resourceGroupID != "" {
		return nil
	}

	if err := lookup.CheckEdgeRouter(ctx, c.tracker.Cloud, c.object.Spec.Zone); err != nil {
		return err
	}
	group, err := lookup.Find(ctx, c.tracker.Cloud, ibm.ResourceGroup, ibm.Place{}, c.object.Spec.ResourceGroup)
	if err != nil {
		return err
	}
	c.resourceGroupID = group.ID
	c.object.Status.ResourceGroup = c.statusOf(group)
	return nil
}

// ensureWorkspaceAndNetwork returns the workspace once that is ready, even if its network is not.
func (c *clusterReconcile) ensureWorkspaceAndNetwork(ctx context.Context) (*ibm.Resource, error) {
	workspace, err := c.ensureWorkspace(ctx)
	_ = c.setCondition(conditionServiceInstanceReady, err)
	if err := c.setCondition(conditionWorkspaceReady, err); err != nil {
		return nil, err
	}
	c.workspace = workspace.Inside()
	c.object.Status.ServiceInstance = c.statusOf(workspace)

	return workspace, c.setCondition(conditionNetworkReady, c.ensureNetwork(ctx, workspace))
}

func (c *clusterReconcile) ensureWorkspace(ctx context.Context) (*ibm.Resource, error) {
	workspace, err := c.findOrCreateWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	return workspace, rules.CheckZone(workspace, c.object.Spec.Zone)
}

func (c *clusterReconcile) findOrCreateWorkspace(ctx context.Context) (*ibm.Resource, error) {
	zone := c.object.Spec.Zone
	if reference := lookup.WorkspaceOf(c.object.Spec.Workspace); reference.Regex != "" {
		return lookup.ReadyWorkspace(ctx, c.tracker.Cloud, zone, reference)
	}

	want := c.desired(ibm.Workspace, ibm.Place{Zone: zone}, layout.Workspace(c.object))
	create := func(ctx context.Context, request ibm.CreateRequest) (string, error) {
		return c.tracker.Cloud.CreateWorkspace(ctx, request, c.resourceGroupID)
	}
	return c.tracker.Ensure(ctx, want, c.ifMayBuild(create))
}

// ensureNetwork uses the existing network that the spec names, or else a DHCP server, which comes with a network.
func (c *clusterReconcile) ensureNetwork(ctx context.Context, workspace *ibm.Resource) error {
	status := &c.object.Status
	network, err := c.findUnmanagedNetwork(ctx, workspace.Inside())
	if err != nil {
		return err
	}
	if network != nil {
		status.Network = c.statusOf(network)
		return nil
	}

	want := c.desired(ibm.DHCPServer, workspace.Inside(), layout.DHCPNetwork(c.object))
	spec := layout.DHCPServer(c.object)
	create := func(ctx context.Context, request ibm.CreateRequest) (string, error) {
		return c.tracker.Cloud.CreateDHCPServer(ctx, request, spec)
	}
	server, err := c.tracker.Ensure(ctx, want, c.ifRouterIsReady(workspace, create))
	if server != nil {
		status.DHCPServer = c.statusOf(server)
		status.Network = powervsv1.Part{ID: server.Network, ControllerCreated: c.tracker.Owns(server)}
	}
	return err
}

// findUnmanagedNetwork returns nil if the cluster's network is, or is to be, that of a DHCP server.
func (c *clusterReconcile) findUnmanagedNetwork(ctx context.Context, place ibm.Place) (*ibm.Resource, error) {
	reference := c.object.Spec.Network
	if !rules.NetworkMayPreexist(&c.tracker.Record, reference) {
		return nil, nil
	}

	network, err := lookup.Find(ctx, c.tracker.Cloud, ibm.Network, place, reference)
	switch {
	case rules.MayCreateNetwork(&c.tracker.Record, err) && layout.IsValidDHCPServerName(reference.Name):
		return nil, nil
	case err != nil:
		return nil, err
	case network.Name == ibm.DHCPNetworkName(reference.Name):
		return nil, nil
	}
	return network, nil
}
