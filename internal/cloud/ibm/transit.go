package ibm

import (
	"context"
	"net/http"
	"net/url"

	"github.com/go-openapi/strfmt"
)

// transitAPIVersion is a date: the service behaves as it did on that day.
const transitAPIVersion = "2026-08-04"

const (
	gatewaysPath    = "/transit_gateways"
	gatewayPath     = gatewaysPath + "/{0}"
	connectionsPath = gatewayPath + "/connections"
	connectionPath  = connectionsPath + "/{1}"
)

// networkTypes are the service's names for the kinds that a connection can lead to.
var networkTypes = map[Kind]string{VPC: "vpc", Workspace: "power_virtual_server"}

// transitItem is a gateway or a connection.
type transitItem struct {
	ID, Name, CRN, Status, Location string
	Created                         *strfmt.DateTime `json:"created_at"`
	Network                         string           `json:"network_id"`
}

func readTransitItem(from *transitItem) Resource {
	item := newResource(&from.ID, &from.Name, &from.CRN, &from.Status, from.Created)
	item.Network = from.Network
	item.Location = from.Location
	return item
}

func (v *View) transitRequest(method, path string, ids ...string) restRequest {
	return restRequest{
		method:  method,
		baseURL: v.client.endpoints.Transit,
		path:    path,
		ids:     ids,
		query:   url.Values{"version": {transitAPIVersion}},
	}
}

func (v *View) listTransitItems(ctx context.Context, path string, ids ...string) ([]Resource, error) {
	request := v.transitRequest(http.MethodGet, path, ids...)
	var all []Resource
	for {
		var page struct {
			Gateways    []transitItem `json:"transit_gateways"`
			Connections []transitItem
			Next        struct{ Start string }
		}
		if err := v.send(ctx, request, &page); err != nil {
			return nil, err
		}
		all = append(all, readAll(page.Gateways, readTransitItem)...)
		all = append(all, readAll(page.Connections, readTransitItem)...)
		if page.Next.Start == "" || page.Next.Start == request.query.Get("start") {
			return all, nil
		}
		request.query.Set("start", page.Next.Start)
	}
}

func (v *View) getTransitItem(ctx context.Context, path string, ids ...string) (Resource, error) {
	var found transitItem
	err := v.send(ctx, v.transitRequest(http.MethodGet, path, ids...), &found)
	return readTransitItem(&found), err
}

// postTransitItem returns the id of the new item.
func (v *View) postTransitItem(ctx context.Context, body any, path string, ids ...string) (*string, error) {
	request := v.transitRequest(http.MethodPost, path, ids...)
	request.body = body
	var created transitItem
	err := v.send(ctx, request, &created)
	return &created.ID, err
}

func (v *View) listGateways(ctx context.Context, _ Place) ([]Resource, error) {
	return v.listTransitItems(ctx, gatewaysPath)
}

func (v *View) getGateway(ctx context.Context, ref Ref) (Resource, error) {
	return v.getTransitItem(ctx, gatewayPath, ref.ID)
}

// CreateGateway creates a transit gateway in a VPC region.
func (v *View) CreateGateway(
	ctx context.Context, request CreateRequest, resourceGroup, region string, global bool,
) (string, error) {
	body := struct {
		Name          string            `json:"name"`
		Location      string            `json:"location"`
		Global        bool              `json:"global"`
		ResourceGroup map[string]string `json:"resource_group"`
	}{
		Name:          request.Name,
		Location:      region,
		Global:        global,
		ResourceGroup: map[string]string{"id": resourceGroup},
	}
	return v.create(ctx, Gateway, request, func(ctx context.Context) (*string, error) {
		return v.postTransitItem(ctx, body, gatewaysPath)
	})
}

func (v *View) removeGateway(ctx context.Context, ref Ref) error {
	return v.send(ctx, v.transitRequest(http.MethodDelete, gatewayPath, ref.ID), nil)
}

func (v *View) listConnections(ctx context.Context, place Place) ([]Resource, error) {
	return v.listTransitItems(ctx, connectionsPath, place.Parent)
}

func (v *View) getConnection(ctx context.Context, ref Ref) (Resource, error) {
	return v.getTransitItem(ctx, connectionPath, ref.Parent, ref.ID)
}

// CreateConnection connects a VPC or a workspace to a gateway.
func (v *View) CreateConnection(ctx context.Context, request CreateRequest, network *Resource) (string, error) {
	body := map[string]string{
		"name":         request.Name,
		"network_id":   network.CRN,
		"network_type": networkTypes[network.Kind],
	}
	return v.create(ctx, Connection, request, func(ctx context.Context) (*string, error) {
		return v.postTransitItem(ctx, body, connectionsPath, request.Parent)
	})
}

func (v *View) removeConnection(ctx context.Context, ref Ref) error {
	return v.send(ctx, v.transitRequest(http.MethodDelete, connectionPath, ref.Parent, ref.ID), nil)
}
