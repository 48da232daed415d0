package ibm

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

const (
	// cisService is the catalogue's id of Cloud Internet Services.
	cisService = "75874a60-cb12-11e7-948e-37ac098eb1b9"
	// minTTL is the shortest TTL, in seconds, that the service accepts.
	minTTL = 120

	zonesPath   = "/v1/{0}/zones"
	recordsPath = zonesPath + "/{1}/dns_records"
	recordPath  = recordsPath + "/{2}"
)

// ZoneRef identifies a DNS zone. Its JSON form is stored.
type ZoneRef struct {
	CRN string `json:"crn"`
	ID  string `json:"id"`
}

// Zone is a DNS zone.
type Zone struct{ ID, Name, Status string }

// Record is a DNS record. Its name has no dot at the end.
type Record struct {
	ID      string `json:"id,omitempty"`
	Name    string `json:"name"`
	Type    string `json:"type"`
	Content string `json:"content"`
	TTL     int    `json:"ttl"`
}

// CISInstances returns the instances of Cloud Internet Services that the API key can see.
func (v *View) CISInstances(ctx context.Context) ([]Resource, error) {
	return cloud.Observe(ctx, v.View, "cis/", cloud.IdleInterval, func(ctx context.Context) ([]Resource, error) {
		all, err := v.listInstances(ctx, cisService, "")
		return all, unwrapSDK(err)
	})
}

func (v *View) cisRequest(method, path string, ids ...string) restRequest {
	return restRequest{method: method, baseURL: v.client.endpoints.CIS, path: path, ids: ids}
}

// listCIS reads all the pages of a list. It goes by the total count, since pages may be smaller than requested.
func listCIS[T any](ctx context.Context, v *View, query url.Values, path string, ids ...string) ([]T, error) {
	request := v.cisRequest(http.MethodGet, path, ids...)
	request.query = query
	request.query.Set("per_page", "50")

	var all []T
	for number := 1; ; number++ {
		request.query.Set("page", strconv.Itoa(number))
		var page struct {
			Result []T
			Info   struct {
				Total int `json:"total_count"`
			} `json:"result_info"`
		}
		err := v.send(ctx, request, &page)
		all = append(all, page.Result...)
		if err != nil || len(page.Result) == 0 || len(all) >= page.Info.Total {
			return all, err
		}
	}
}

// Zones returns an instance's zones.
func (v *View) Zones(ctx context.Context, crn string) ([]Zone, error) {
	return cloud.Observe(ctx, v.View, "cis/"+crn, cloud.IdleInterval, func(ctx context.Context) ([]Zone, error) {
		return listCIS[Zone](ctx, v, url.Values{}, zonesPath, crn)
	})
}

// Records returns a zone's records with a name.
func (v *View) Records(ctx context.Context, zone ZoneRef, name string) ([]Record, error) {
	key := zone.ID + "/" + name
	return cloud.Observe(ctx, v.View, key, cloud.IdleInterval, func(ctx context.Context) ([]Record, error) {
		all, err := listCIS[Record](ctx, v, url.Values{"name": {name}}, recordsPath, zone.CRN, zone.ID)
		if err != nil {
			return nil, fmt.Errorf("reading the record %s: %w", name, err)
		}
		// Callers change and delete these records, so do not rely on the service's filter.
		return slices.DeleteFunc(all, func(record Record) bool { return !strings.EqualFold(record.Name, name) }), nil
	})
}

// PutRecord creates a record, or replaces it if it has an id.
func (v *View) PutRecord(ctx context.Context, zone ZoneRef, record Record) error {
	request := v.cisRequest(http.MethodPost, recordsPath, zone.CRN, zone.ID)
	if record.ID != "" {
		request = v.cisRequest(http.MethodPut, recordPath, zone.CRN, zone.ID, record.ID)
	}
	record.ID = ""
	record.TTL = minTTL
	request.body = record
	return v.writeRecord(ctx, zone, request, "writing "+record.Name)
}

// DeleteRecord deletes a record, which may be gone already.
func (v *View) DeleteRecord(ctx context.Context, zone ZoneRef, record Record) error {
	request := v.cisRequest(http.MethodDelete, recordPath, zone.CRN, zone.ID, record.ID)
	return cloud.IgnoreNotFound(v.writeRecord(ctx, zone, request, "deleting "+record.Name))
}

func (v *View) writeRecord(ctx context.Context, zone ZoneRef, request restRequest, action string) error {
	return v.Write(ctx, zone.ID, func(ctx context.Context) error {
		if err := v.send(ctx, request, nil); err != nil {
			return fmt.Errorf("%s: %w", action, err)
		}
		return nil
	})
}
