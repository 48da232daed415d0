package ibm

import (
	"context"
	"slices"
	"strings"

	networks "github.com/IBM-Cloud/power-go-client/power/client/p_cloud_networks"
	dhcp "github.com/IBM-Cloud/power-go-client/power/client/p_cloud_service_d_h_c_p"
	"github.com/IBM-Cloud/power-go-client/power/models"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
)

func (v *View) listNetworks(ctx context.Context, place Place) ([]Resource, error) {
	params := &networks.PcloudNetworksGetallParams{Context: ctx, CloudInstanceID: place.Parent}
	found, err := networks.New(v.power(place)).PcloudNetworksGetall(params, nil)
	return readPointers(orEmpty(orEmpty(found).Payload).Networks, func(from *models.NetworkReference) Resource {
		return newResource(from.NetworkID, from.Name, new(string(from.Crn)), stateless, nil)
	}), err
}

// networksByName returns the ids of a workspace's networks. All its VMs share the cached result.
func (v *View) networksByName(ctx context.Context, place Place) (map[string]string, error) {
	read := func(ctx context.Context) (map[string]string, error) {
		all, err := v.listNetworks(ctx, place)
		ids := map[string]string{}
		for _, network := range all {
			ids[network.Name] = network.ID
		}
		return ids, err
	}
	return cloud.Observe(ctx, v.View, place.Parent+"/network ids", cloud.IdleInterval, read)
}

func (v *View) getNetwork(ctx context.Context, ref Ref) (Resource, error) {
	params := &networks.PcloudNetworksGetParams{Context: ctx, CloudInstanceID: ref.Parent, NetworkID: ref.ID}
	found, err := networks.New(v.power(ref.Place)).PcloudNetworksGet(params, nil)
	from := orEmpty(orEmpty(found).Payload)
	return newResource(from.NetworkID, from.Name, new(string(from.Crn)), stateless, nil), err
}

// readDHCPServer names a server after its network, since a server has neither a name nor a CRN of its own.
// A new server may have no network yet, and is then not ready.
func readDHCPServer(id, state *string, network *models.DHCPServerNetwork) Resource {
	server := newResource(id, orEmpty(network).Name, nil, state, nil)
	server.Network = text(orEmpty(network).ID)
	if server.Network == "" && server.Phase == Ready {
		server.Phase = Pending
	}
	return server
}

func (v *View) listDHCPServers(ctx context.Context, place Place) ([]Resource, error) {
	params := &dhcp.PcloudDhcpGetallParams{Context: ctx, CloudInstanceID: place.Parent}
	found, err := dhcp.New(v.power(place)).PcloudDhcpGetall(params, nil)
	return readPointers(orEmpty(found).Payload, func(from *models.DHCPServer) Resource {
		return readDHCPServer(from.ID, from.Status, from.Network)
	}), err
}

func (v *View) getDHCPServer(ctx context.Context, ref Ref) (Resource, error) {
	params := &dhcp.PcloudDhcpGetParams{Context: ctx, CloudInstanceID: ref.Parent, DhcpID: ref.ID}
	found, err := dhcp.New(v.power(ref.Place)).PcloudDhcpGet(params, nil)
	if err != nil {
		// No status is documented for a server that does not exist, so the list decides.
		all, listErr := v.listDHCPServers(ctx, ref.Place)
		isListed := slices.ContainsFunc(all, func(server Resource) bool { return server.ID == ref.ID })
		if listErr == nil && !isListed {
			return Resource{Phase: removed}, nil
		}
		return Resource{}, err
	}

	server := readDHCPServer(found.Payload.ID, found.Payload.Status, found.Payload.Network)
	server.Leases = map[string]string{}
	for _, lease := range found.Payload.Leases {
		mac := strings.ToLower(text(orEmpty(lease).InstanceMacAddress))
		server.Leases[mac] = text(orEmpty(lease).InstanceIP)
	}
	return server, nil
}

// CRNOf returns the CRN that holds a resource's tags, or "" if there is none. For a DHCP server that is its network's.
func (v *View) CRNOf(ctx context.Context, resource *Resource) (string, error) {
	if resource.Kind != DHCPServer || resource.Network == "" {
		return resource.CRN, nil
	}
	network, err := v.Get(ctx, Ref{Kind: Network, Place: resource.Place, ID: resource.Network})
	return orEmpty(network).CRN, err
}

// CreateDHCPServer creates a server and its network. The request has the network's name, and the spec the server's.
func (v *View) CreateDHCPServer(ctx context.Context, request CreateRequest, spec powervsv1.DHCPServer) (string, error) {
	body := &models.DHCPServerCreate{
		Name:        &spec.Name,
		Cidr:        orNil(spec.CIDR),
		DNSServer:   orNil(spec.DNSServer),
		SnatEnabled: spec.SNAT,
	}
	return v.create(ctx, DHCPServer, request, func(ctx context.Context) (*string, error) {
		params := &dhcp.PcloudDhcpPostParams{Context: ctx, CloudInstanceID: request.Parent, Body: body}
		created, err := dhcp.New(v.power(request.Place)).PcloudDhcpPost(params, nil)
		return orEmpty(orEmpty(created).Payload).ID, err
	})
}

func (v *View) removeDHCPServer(ctx context.Context, ref Ref) error {
	params := &dhcp.PcloudDhcpDeleteParams{Context: ctx, CloudInstanceID: ref.Parent, DhcpID: ref.ID}
	_, err := dhcp.New(v.power(ref.Place)).PcloudDhcpDelete(params, nil)
	return err
}
