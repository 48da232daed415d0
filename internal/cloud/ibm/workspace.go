package ibm

import (
	"context"
	"slices"

	"github.com/IBM/platform-services-go-sdk/resourcecontrollerv2"
	"github.com/IBM/platform-services-go-sdk/resourcemanagerv2"
)

// The catalogue's ids of the PowerVS service and of its only plan.
const (
	powerService = "abd259f0-9990-11e8-acc8-b9f54a8f1661"
	powerPlan    = "f165dd34-3a40-423b-9d95-e90a23f724dd"
)

func readResourceGroup(from *resourcemanagerv2.ResourceGroup) Resource {
	return newResource(from.ID, from.Name, nil, from.State, nil)
}

func (v *View) listResourceGroups(ctx context.Context, _ Place) ([]Resource, error) {
	options := &resourcemanagerv2.ListResourceGroupsOptions{AccountID: &v.Account}
	found, _, err := v.client.manager.ListResourceGroupsWithContext(ctx, options)
	return readAll(orEmpty(found).Resources, readResourceGroup), err
}

func (v *View) getResourceGroup(ctx context.Context, ref Ref) (Resource, error) {
	options := &resourcemanagerv2.GetResourceGroupOptions{ID: &ref.ID}
	found, _, err := v.client.manager.GetResourceGroupWithContext(ctx, options)
	return readResourceGroup(orEmpty(found)), err
}

func readInstance(from *resourcecontrollerv2.ResourceInstance) Resource {
	instance := newResource(from.GUID, from.Name, from.CRN, from.State, from.CreatedAt)
	instance.Zone = text(from.RegionID)
	if instance.State == "inactive" {
		instance.Phase = Pending // An instance passes through this state while it is created or deleted.
	}
	if instance.Phase == Failed {
		instance.Fault = text(orEmpty(from.LastOperation).Description)
	}
	return instance
}

// listInstances lists a service's instances in a state. With the state "", they are the active and provisioning ones.
func (v *View) listInstances(ctx context.Context, service, state string) ([]Resource, error) {
	options := &resourcecontrollerv2.ListResourceInstancesOptions{ResourceID: &service, State: orNil(state)}
	pager, err := v.client.controller.NewResourceInstancesPager(options)
	if err != nil {
		return nil, err
	}
	all, err := pager.GetAllWithContext(ctx)
	return readAll(all, readInstance), err
}

// listWorkspaces lists the workspaces of all zones if the place has no zone.
func (v *View) listWorkspaces(ctx context.Context, place Place) ([]Resource, error) {
	return v.listWorkspacesIn(ctx, place, "")
}

// listUnusableWorkspaces lists those that the service leaves out unless it is asked for their state.
func (v *View) listUnusableWorkspaces(ctx context.Context, place Place) ([]Resource, error) {
	return v.listWorkspacesIn(ctx, place, "pre_provisioning", "inactive", "failed")
}

func (v *View) listWorkspacesIn(ctx context.Context, place Place, states ...string) ([]Resource, error) {
	var all []Resource
	for _, state := range states {
		inState, err := v.listInstances(ctx, powerService, state)
		if err != nil {
			return nil, err
		}
		all = append(all, inState...)
	}
	inOtherZone := func(workspace Resource) bool { return place.Zone != "" && workspace.Zone != place.Zone }
	return slices.DeleteFunc(all, inOtherZone), nil
}

func (v *View) getInstance(ctx context.Context, ref Ref) (Resource, error) {
	options := &resourcecontrollerv2.GetResourceInstanceOptions{ID: &ref.ID}
	found, _, err := v.client.controller.GetResourceInstanceWithContext(ctx, options)
	return readInstance(orEmpty(found)), err
}

// MayHoldResources is false of a workspace that is being deleted or has never been usable. Its contents cannot be read.
func MayHoldResources(workspace *Resource) bool {
	unusable := []string{"failed", "provisioning", "pre_provisioning"}
	return workspace.Phase != Deleting && !slices.Contains(unusable, workspace.State)
}

// CreateWorkspace creates a workspace in the request's zone.
func (v *View) CreateWorkspace(ctx context.Context, request CreateRequest, resourceGroup string) (string, error) {
	options := &resourcecontrollerv2.CreateResourceInstanceOptions{
		Name:           &request.Name,
		Target:         &request.Zone,
		ResourceGroup:  &resourceGroup,
		ResourcePlanID: new(powerPlan),
		Tags:           request.OwnerTags.tags(),
	}
	return v.create(ctx, Workspace, request, func(ctx context.Context) (*string, error) {
		created, _, err := v.client.controller.CreateResourceInstanceWithContext(ctx, options)
		return orEmpty(created).GUID, err
	})
}

func (v *View) removeInstance(ctx context.Context, ref Ref) error {
	options := &resourcecontrollerv2.DeleteResourceInstanceOptions{ID: &ref.ID}
	_, err := v.client.controller.DeleteResourceInstanceWithContext(ctx, options)
	return err
}
