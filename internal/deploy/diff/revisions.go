package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// refusedReasons are the reasons for which an add-on fails until the user edits the files.
var refusedReasons = []string{"VersionIsFixed", "InvalidManifests", "TooLarge"}

// fetchTimeout limits how long `up` fetches a source. It leaves a slower source to the hub, where any deletions that
// follow from that source then wait for approval.
const fetchTimeout = 30 * time.Second

// resolveHub does what the hub controller would: it resolves each add-on to a revision, and lists the revisions in
// the status of the projected Hub.
func (f *fleetDiff) resolveHub(ctx context.Context, hub *fleetv1.Hub) error {
	at := client.ObjectKeyFromObject(hub)
	affected := f.affectedHubs.Has(at)
	hub.Status.Delivery = addon.DeliveryOf(hub.Spec.HubCluster)
	isUnaffected := !affected && f.depth != everything && !f.hasNewEntries(at)
	if hub.DeletionTimestamp != nil || isUnaffected || f.storedOnly {
		return nil
	}
	if affected {
		f.checkDelivery(hub)
	}
	hub.Status.ObservedGeneration = hub.Generation
	if err := f.resolveAddOns(ctx, hub, affected); err != nil {
		return err
	}

	placeholders, err := f.loader.Placeholders(ctx, hub)
	if err != nil {
		return err
	}
	if affected {
		for _, unused := range desired.UnusedVariables(hub, placeholders) {
			f.refuse(at, unused.Field, unused.Message)
		}
	}
	return nil
}

func (f *fleetDiff) checkDelivery(hub *fleetv1.Hub) {
	at := client.ObjectKeyFromObject(hub)
	if f.NoKlusterlet != "" && hub.Status.Delivery == fleetv1.DeliveryKlusterlet {
		f.refuse(at, "spec", f.NoKlusterlet)
	}
	for _, refused := range f.Hub.Tenancy.CheckHub(hub) {
		f.refuse(at, refused.Field, refused.Message)
	}
}

func (f *fleetDiff) resolveAddOns(ctx context.Context, hub *fleetv1.Hub, affected bool) error {
	at := client.ObjectKeyFromObject(hub)
	definitions, listField := addon.DefinedIn(hub.Spec.FleetSettings)
	entries := f.entriesWithSource(at)
	stored := hub.Status.AddOns
	hub.Status.AddOns = nil

	for i, definition := range definitions {
		for _, variant := range definitions.Variants(definition, entries) {
			previous, _ := variant.Revision(stored)
			resolved, err := f.resolveAddOn(ctx, hub.Namespace, variant, previous)

			cause, expected := errors.AsType[*lifecycle.Error](err)
			switch {
			case expected && affected && slices.Contains(refusedReasons, cause.Reason):
				f.refuse(at, fmt.Sprintf("spec.%s[%d]", listField, i), "add-on "+definition.Name+": "+cause.Message)
			case expected:
				f.report(Problem{AddOn: definition.Name, Message: err.Error()})
			case err != nil:
				return err
			}

			if resolved.Template != "" {
				hub.Status.AddOns = append(hub.Status.AddOns, resolved)
			}
		}
	}
	return nil
}

// report records a problem of a Hub. The variants of an add-on may all have the same one.
func (f *fleetDiff) report(problem Problem) {
	if !slices.ContainsFunc(f.problems, func(other Problem) bool { return other.String() == problem.String() }) {
		f.problems = append(f.problems, problem)
	}
}

// entriesWithSource returns the entries that ask a Hub for a chart version or for manifests.
func (f *fleetDiff) entriesWithSource(hub desired.Key) []fleetv1.SpokeAddOn {
	var entries []fleetv1.SpokeAddOn
	for _, spoke := range f.Spokes {
		if len(f.Hub.Tenancy.CheckSpoke(spoke)) == 0 {
			entries = append(entries, f.Hub.Tenancy.EntriesFor(hub, spoke)...)
		}
	}
	return entries
}

// hasNewEntries reports whether the files have a Spoke that may need a revision which its Hub has not stored.
func (f *fleetDiff) hasNewEntries(hub desired.Key) bool {
	for at, spoke := range f.Spokes {
		inFiles := f.scope.has(manifest.KindSpoke, at)
		if inFiles && len(f.Hub.Tenancy.CheckSpoke(spoke)) == 0 && addon.HubOf(spoke) == hub &&
			len(addon.EntriesWithSource(spoke.Spec.SpokeCluster)) > 0 {
			return true
		}
	}
	return false
}

// resolveAddOn returns the revision of an add-on. If only its values cannot be read, it returns both the revision and
// the error, because the revision's variables can still be checked.
func (f *fleetDiff) resolveAddOn(
	ctx context.Context, namespace string, variant addon.Variant, previous fleetv1.AddOnRevision,
) (fleetv1.AddOnRevision, error) {
	// Try without the network first, since the hub may have the content already.
	resolver := revision.Resolver{Library: f.loader.Library, Namespace: namespace, Uploads: f.Uploads}
	isRemote := false
	resolver.Fetch = func(source.Request) source.Result {
		isRemote = true
		return source.Result{}
	}
	found, cause := resolver.Resolve(ctx, variant, previous)
	mayFetch := f.depth != offline && f.includes(variant.Name)
	if isRemote && mayFetch && (f.Refresh || found.Bundle == "") {
		resolver.Fetch = func(request source.Request) source.Result { return f.fetch(ctx, request) }
		found, cause = resolver.Resolve(ctx, variant, previous)
	}
	if found.Template == "" {
		return fleetv1.AddOnRevision{}, cause
	}

	content, err := resolver.ContentOf(ctx, found)
	if err != nil {
		return fleetv1.AddOnRevision{}, err
	}
	f.loader.Library.Add(found.Template, content)
	if cause != nil {
		f.unusable[found.Template] = cause
	}
	return found.AddOnRevision, cause
}

func (f *fleetDiff) fetch(ctx context.Context, request source.Request) source.Result {
	if f.depth == removals {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		request.NoLoopback = f.NoLoopback
	}
	request.ListedAfter = f.began
	fetched, err := source.Fetch(ctx, request)
	return source.Result{Bundle: fetched, Err: err}
}
