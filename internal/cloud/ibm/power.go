package ibm

import (
	"context"
	"fmt"
	"net/url"

	"github.com/IBM-Cloud/power-go-client/power/client/datacenters"
	volumes "github.com/IBM-Cloud/power-go-client/power/client/p_cloud_volumes"
	"github.com/IBM-Cloud/power-go-client/power/client/workspaces"
	"github.com/IBM-Cloud/power-go-client/power/models"
	"github.com/go-openapi/runtime"
	openapi "github.com/go-openapi/runtime/client"
	"github.com/go-openapi/strfmt"
	"k8s.io/utils/ptr"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// power returns the arguments for the PowerVS SDK's generated clients, for calls in a zone or a workspace. The SDK's
// sessions are not used: each changes http.DefaultTransport, and their wrappers lose the status of a failure.
func (v *View) power(place Place) (runtime.ClientTransport, strfmt.Registry) {
	base, _ := url.Parse(inRegion(v.client.endpoints.Power, RegionOf(place.Zone)))
	base = orEmpty(base)
	transport := openapi.NewWithClient(base.Host, base.Path, []string{base.Scheme}, v.client.http)
	transport.Debug = false // Debug output would include the VMs' user data.
	if place.Parent != "" {
		crn := fmt.Sprintf("crn:v1:bluemix:public:power-iaas:%s:a/%s:%s::", place.Zone, v.Account, place.Parent)
		transport.DefaultAuthentication = openapi.APIKeyAuth("CRN", "header", crn)
	}
	return transport, strfmt.Default
}

// Datacenter is what a zone offers.
type Datacenter struct {
	// EdgeRouter says whether its workspaces can join a transit gateway.
	EdgeRouter bool
	// Systems are the system types that VMs can have.
	Systems []string
}

// Datacenter describes a zone.
func (v *View) Datacenter(ctx context.Context, zone string) (Datacenter, error) {
	key := "zone/" + zone
	return cloud.Observe(ctx, v.View, key, cloud.DetailInterval, func(ctx context.Context) (Datacenter, error) {
		params := &datacenters.V1DatacentersGetParams{Context: ctx, DatacenterRegion: zone}
		found, err := datacenters.New(v.power(Place{Zone: zone})).V1DatacentersGet(params)
		if err != nil {
			return Datacenter{}, fmt.Errorf("asking about the zone %s: %w", zone, unwrapSDK(err))
		}
		details := orEmpty(found.Payload.CapabilitiesDetails)
		return Datacenter{
			EdgeRouter: found.Payload.Capabilities["power-edge-router"],
			Systems:    orEmpty(details.SupportedSystems).General,
		}, nil
	})
}

// EdgeRouterState returns the state of a workspace's Power Edge Router, or "" if it has none and gets none.
func (v *View) EdgeRouterState(ctx context.Context, workspace Ref) (string, error) {
	key := workspace.ID + "/router"
	return cloud.Observe(ctx, v.View, key, cloud.DetailInterval, func(ctx context.Context) (string, error) {
		params := &workspaces.V1WorkspacesGetParams{Context: ctx, WorkspaceID: workspace.ID}
		found, err := workspaces.New(v.power(Place{Zone: workspace.Zone})).V1WorkspacesGet(params, nil)
		if err != nil {
			return "", fmt.Errorf("asking about the workspace's Power Edge Router: %w", unwrapSDK(err))
		}

		state := text(orEmpty(orEmpty(found.Payload.Details).PowerEdgeRouter).State)
		if state == "" && found.Payload.Capabilities["power-edge-router"] {
			return "inactive", nil
		}
		return state, nil
	})
}

func (v *View) listVolumes(ctx context.Context, place Place) ([]Resource, error) {
	params := &volumes.PcloudCloudinstancesVolumesGetallParams{Context: ctx, CloudInstanceID: place.Parent}
	found, err := volumes.New(v.power(place)).PcloudCloudinstancesVolumesGetall(params, nil)
	return readPointers(orEmpty(orEmpty(found).Payload).Volumes, func(from *models.VolumeReference) Resource {
		volume := newResource(from.VolumeID, from.Name, nil, from.State, nil)
		volume.Bootable = ptr.Deref(from.Bootable, false)
		return volume
	}), err
}
