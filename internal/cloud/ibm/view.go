package ibm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// View is IBM Cloud as one reconcile sees it.
type View struct {
	*cloud.View
	// Account is the account that the API key belongs to.
	Account string
	client  *Client
}

// Refusal returns the error with which an attempt would fail unsent, so that the caller need not prepare it.
func (v *View) Refusal(attempt string) error { return v.client.transport.Refusal(v.View, attempt) }

// cacheScope is what a write makes stale: everything in the same parent, or else everything of the same kind.
func cacheScope(kind Kind, place Place) string { return cmp.Or(place.Parent, string(kind)) }

// Reread has the next read in a place call the service.
func (v *View) Reread(kind Kind, place Place) { v.Expire(cacheScope(kind, place)) }

// List returns the resources of a kind in a place. A place that no longer exists has none.
// Of workspaces, it returns only those that are active or being provisioned.
func (v *View) List(ctx context.Context, kind Kind, place Place) ([]Resource, error) {
	return v.observeList(ctx, kind, place, "", drivers[kind].list)
}

// ListInEveryState is List for a caller that takes absence to mean something. It may cost more calls.
func (v *View) ListInEveryState(ctx context.Context, kind Kind, place Place) ([]Resource, error) {
	listed, err := v.List(ctx, kind, place)
	if err != nil || drivers[kind].listRest == nil {
		return listed, err
	}
	rest, err := v.observeList(ctx, kind, place, "rest", drivers[kind].listRest)

	// A resource whose state has just changed may be in several replies.
	all := slices.Clone(listed)
	for _, resource := range rest {
		if !slices.ContainsFunc(all, func(other Resource) bool { return other.ID == resource.ID }) {
			all = append(all, resource)
		}
	}
	return all, err
}

func (v *View) observeList(
	ctx context.Context, kind Kind, place Place, name string, list listFunc,
) ([]Resource, error) {
	key := fmt.Sprint(cacheScope(kind, place), "/", name, kind, place)
	return cloud.Observe(ctx, v.View, key, drivers[kind].idleInterval, func(ctx context.Context) ([]Resource, error) {
		all, err := list(v, ctx, place)
		if err != nil {
			if place.Parent != "" && v.isGone(ctx, place, err) {
				return nil, nil
			}
			return nil, fmt.Errorf("listing each %s: %w", kind, unwrapSDK(err))
		}

		for i := range all {
			all[i].setKindAndPlace(kind, place)
		}
		isAbsent := func(listed Resource) bool { return listed.ID == "" || listed.Phase == removed }
		return slices.DeleteFunc(all, isAbsent), nil
	})
}

// Get returns one resource, or nil if its service says that there is none.
func (v *View) Get(ctx context.Context, ref Ref) (*Resource, error) {
	driver := drivers[ref.Kind]
	if driver.getFromList {
		all, err := v.List(ctx, ref.Kind, ref.Place)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(all, func(listed Resource) bool { return listed.ID == ref.ID }); i >= 0 {
			return &all[i], nil
		}
	}

	// A list may lag, so only a read by id proves that a resource does not exist.
	key := fmt.Sprint(cacheScope(ref.Kind, ref.Place), "/", ref)
	return cloud.Observe(ctx, v.View, key, driver.idleInterval, func(ctx context.Context) (*Resource, error) {
		resource, err := driver.get(v, ctx, ref)
		switch {
		case err != nil && v.isGone(ctx, ref.Place, err), resource.Phase == removed:
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("reading %s %s: %w", ref.Kind, ref.ID, unwrapSDK(err))
		}
		resource.ID = ref.ID
		resource.setKindAndPlace(ref.Kind, ref.Place)
		return &resource, nil
	})
}

// setKindAndPlace completes a resource that was read. A workspace keeps the zone that it reports.
func (r *Resource) setKindAndPlace(kind Kind, place Place) {
	place.Zone = cmp.Or(r.Zone, place.Zone)
	r.Kind = kind
	r.Place = place
}

// isGone reports whether an error means that the resource, or the workspace that it was in, no longer exists.
func (v *View) isGone(ctx context.Context, place Place, err error) bool {
	failure := cloud.FailureOf(err)
	if failure.NotFound {
		return true
	}
	inWorkspace := place.Zone != "" && place.Parent != ""
	if !inWorkspace || !failure.Refused() || failure.Status == http.StatusUnauthorized {
		return false
	}
	// PowerVS refuses calls into a deleted workspace, and not always with a 404.
	workspace, err := v.getInstance(ctx, Ref{ID: place.Parent})
	return cloud.IsNotFound(err) || workspace.Phase == removed
}

// Delete starts the deletion of a resource, which may be gone already.
func (v *View) Delete(ctx context.Context, ref Ref) error {
	err := v.write(ctx, ref.Kind, ref.Place, func(ctx context.Context) error {
		return drivers[ref.Kind].remove(v, ctx, ref)
	})
	return cloud.IgnoreNotFound(err)
}

func (v *View) write(ctx context.Context, kind Kind, place Place, send func(context.Context) error) error {
	return unwrapSDK(v.Write(ctx, cacheScope(kind, place), send))
}

// CreateRequest is what the Create methods of all kinds take. Each returns the id of the new resource.
type CreateRequest struct {
	Place
	Name string
	// OwnerTags are sent along if the service takes tags in a create request.
	OwnerTags OwnerTags
}

// create is write for a request that returns an id.
func (v *View) create(
	ctx context.Context, kind Kind, request CreateRequest, send func(context.Context) (*string, error),
) (string, error) {
	var id *string
	err := v.write(ctx, kind, request.Place, func(ctx context.Context) error {
		var err error
		id, err = send(ctx)
		return err
	})
	return text(id), err
}
