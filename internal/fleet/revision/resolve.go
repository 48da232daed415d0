package revision

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Resolver turns the definitions of one Hub into revisions. It writes nothing.
type Resolver struct {
	*Library
	Namespace string
	// Fetch returns the latest result of fetching a URL, an OCI reference or a path in Git.
	Fetch func(source.Request) source.Result
	// Uploads are the bundles that are about to be stored.
	Uploads map[bundle.Digest]*bundle.Bundle
}

// Found is the revision that a definition currently resolves to.
type Found struct {
	fleetv1.AddOnRevision
	// Parsed is set if the bundle may still have to be stored.
	Parsed *bundle.Bundle
	Values Values
	// Origin is the commit from which Parsed was read, if any.
	Origin source.Origin
	// Outage is set if the source could not be fetched again, and says why. The revision is then the last one fetched.
	Outage error
	// Refresh is the time until the source is fetched again.
	Refresh time.Duration
}

// Resolve returns a variant's current revision. The previous revision is the last one stored for the same version and
// variant, or zero.
func (r Resolver) Resolve(ctx context.Context, variant addon.Variant, previous fleetv1.AddOnRevision) (Found, error) {
	definition := variant.AddOn
	found, err := r.readSource(ctx, definition, previous)
	if err != nil {
		return found, err
	}
	found.Name = definition.Name
	found.Version = addon.Version(definition)
	found.Variant = variant.Key
	found.Stated = definition.Version != ""

	immutable := found.Stated && previous.Stated && !definition.Overwrite
	if immutable && previous.Bundle != found.Bundle && !r.sameSource(ctx, previous, found) {
		return found, lifecycle.Stalled("VersionIsFixed",
			"the content of version %s has changed; give it a new version, or set overwrite: true", definition.Version).
			CheckAfter(found.Refresh)
	}

	found.Values, err = r.definedValues(ctx, r.Namespace, definition)
	found.Template = templateName(variant, bundle.Digest(found.Bundle), found.Values)
	return found, err
}

// sameSource reports whether two revisions differ only in fields that a cluster had assigned. See bundle.SameSource.
func (r Resolver) sameSource(ctx context.Context, previous fleetv1.AddOnRevision, found Found) bool {
	earlier, err := bundle.Get(ctx, r.live, r.Namespace, bundle.Digest(previous.Bundle))
	if err != nil {
		return false
	}
	later, err := r.ContentOf(ctx, found)
	return err == nil && bundle.SameSource(earlier, later.Bundle)
}

// ContentOf returns the content of a resolved revision, whether or not it is stored yet.
func (r Resolver) ContentOf(ctx context.Context, found Found) (Content, error) {
	if found.Parsed != nil {
		return newContent(found.Parsed, found.Values, found.AddOnRevision)
	}
	stored, err := bundle.Get(ctx, r.live, r.Namespace, bundle.Digest(found.Bundle))
	if err != nil {
		return Content{}, err
	}
	return newContent(stored, found.Values, found.AddOnRevision)
}

// readSource finds a definition's bundle. It reuses the previous bundle if the source cannot have changed.
func (r Resolver) readSource(
	ctx context.Context, definition fleetv1.AddOn, previous fleetv1.AddOnRevision,
) (Found, error) {
	readConfigMap := func(name string) (map[string]string, error) { return r.configMap(ctx, name) }
	manifests, err := addon.FindManifests(definition, readConfigMap)
	if errors.As(err, new(*addon.SourceError)) {
		return Found{}, lifecycle.Stalled("NoSource", "%v", err)
	}
	if err != nil {
		return Found{}, err
	}

	kind, location := manifests.Classify()
	request := addon.RequestFor(definition, location)
	var found Found
	identity := request.Digest + location + request.ChartVersion
	if kind == source.Git {
		identity += "\n" + request.Git.Ref + "\n" + request.Git.Path
	}
	found.Source = fmt.Sprintf("%.8x", sha256.Sum256([]byte(identity)))
	if found.Source == previous.Source && r.isStored(ctx, previous) {
		found.Bundle = previous.Bundle
	}

	switch {
	case kind == source.URL, kind == source.OCI, kind == source.Git:
		return r.fetch(ctx, definition, request, found)
	case found.Bundle != "":
		return found, nil
	case kind == source.Stored:
		return r.findUpload(ctx, bundle.Digest(location), found)
	}

	inline := document.File{Name: manifests.Origin(), Content: []byte(location)}
	found.Parsed, err = bundle.Parse([]document.File{inline}, document.AllowUnknown)
	if err != nil {
		return found, lifecycle.Stalled("InvalidManifests", "%v", err)
	}
	found.Bundle = string(found.Parsed.Digest)
	return found, nil
}

func (r Resolver) isStored(ctx context.Context, revision fleetv1.AddOnRevision) bool {
	return bundle.Check(ctx, r.cache, r.Namespace, bundle.Digest(revision.Bundle)) == nil
}

// findUpload completes found with a bundle that the command line has uploaded, or is about to upload.
func (r Resolver) findUpload(ctx context.Context, digest bundle.Digest, found Found) (Found, error) {
	found.Bundle = string(digest)
	found.Parsed = r.Uploads[digest]
	if found.Parsed != nil {
		return found, nil
	}

	err := bundle.Check(ctx, r.live, r.Namespace, digest)
	if errors.Is(err, bundle.ErrMissing) {
		return found, lifecycle.Stalled("NoBundle",
			"its bundle is not on the hub; run `slipway up` with the files again, which uploads it")
	}
	return found, err
}

// configMap reads past the cache, so that a reconcile that was requested after an edit sees that edit.
func (r Resolver) configMap(ctx context.Context, name string) (map[string]string, error) {
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		return nil, nil
	}
	var configMap corev1.ConfigMap
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, &configMap); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return addon.ConfigMapData(&configMap), nil
}

// fetch completes found with a bundle from a remote source. On entry, found.Bundle is the bundle that the same
// source gave before, if any.
func (r Resolver) fetch(
	ctx context.Context, definition fleetv1.AddOn, request source.Request, found Found,
) (Found, error) {
	versionStated := definition.Version != "" || request.ChartVersion != ""
	// A branch is meant to move, so it is followed, and a change under a stated version is reported.
	immutable := request.Pinned() || (versionStated && !definition.Overwrite && !request.Git.Wanted)
	if found.Bundle != "" && immutable {
		return found, nil
	}

	return withResult(found, request, r.fetchWithCredentials(ctx, definition, request))
}

// withResult completes found with what a fetch has brought, or says why there is nothing to go on with.
func withResult(found Found, request source.Request, result source.Result) (Found, error) {
	found.Refresh = result.Next
	switch {
	case result.Bundle != nil:
		found.Bundle = string(result.Bundle.Digest)
		found.Parsed = result.Bundle
		found.Origin = result.Origin
		return found, nil
	case result.Err == nil && (found.Bundle == "" || result.Requested):
		return found, lifecycle.Waiting("Fetching", "fetching %s", source.Redact(request.Location))
	case result.Err != nil && result.Origin.Commit != "":
		// The commit is broken. The stored revision stays in use, and nothing may call that ready.
		return found, lifecycle.Stalled("BadSource", "%v", result.Err).CheckAfter(result.Next)
	case found.Bundle != "":
		found.Outage = result.Err
		return found, nil
	case errors.As(result.Err, new(*lifecycle.Error)):
		return found, result.Err
	case errors.As(result.Err, new(*source.RefusedError)):
		return found, lifecycle.Stalled("BadSource", "%v", result.Err).CheckAfter(result.Next)
	}
	return found, lifecycle.Retrying("SourceUnavailable", "%v", result.Err).CheckAfter(result.Next)
}

// fetchWithCredentials reports credentials that cannot be read like any other failure to fetch.
func (r Resolver) fetchWithCredentials(
	ctx context.Context, definition fleetv1.AddOn, request source.Request,
) source.Result {
	request, err := WithSecrets(ctx, r.cache, r.Namespace, request, definition.SecretRef, definition.Decryption)
	if err != nil {
		return source.Result{Err: err}
	}
	return r.Fetch(request)
}
