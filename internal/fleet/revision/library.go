package revision

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	revisionCacheSize = 256
	sourceCacheSize   = 4096
	// heavyBytes is the size above which a bundle counts as Heavy.
	heavyBytes = 64 << 10
	// storeRecheck is how long to wait for a missing object that a controller is about to store again.
	storeRecheck = 2 * time.Second
	readTimeout  = time.Minute
)

// Content is the content of a revision. It never changes.
type Content struct {
	Bundle *bundle.Bundle
	Values Values
	Chart  bool
	// Heavy is true if the rendered objects may take megabytes of memory.
	Heavy bool
	summary
}

// summary is the small part of a revision's content that every reconcile of a Spoke needs.
type summary struct {
	// placeholders holds the name of every {{NAME}}, whether or not it is declared.
	placeholders sets.Set[string]
	// version is the version to show.
	version string
	// ChartVersion is the version in a chart's Chart.yaml.
	ChartVersion string
	// Hub is the Hub that has stored the revision. It is zero for one that is not stored yet.
	Hub client.ObjectKey
	// decrypted is true if the bundle has a Secret that was encrypted with SOPS.
	decrypted bool
}

func newContent(b *bundle.Bundle, values Values, stored fleetv1.AddOnRevision) (Content, error) {
	text, err := b.Text()
	if err != nil {
		return Content{}, err
	}

	content := Content{Bundle: b, Values: values, Chart: bundle.IsChart(text)}
	content.Heavy = content.Chart || len(text) > heavyBytes
	content.summary = summary{placeholders: values.placeholders(), version: stored.Version}
	content.decrypted = bundle.HasDecrypted(text)

	// Variables are replaced only in a chart's values, never in its templates.
	if !content.Chart {
		maps.Copy(content.placeholders, variables.Mentioned(text))
		return content, nil
	}
	content.ChartVersion = chartVersionOf(b)
	if !stored.Stated || stored.Variant != "" {
		content.version = cmp.Or(content.ChartVersion, stored.Version)
	}
	return content, nil
}

// Version returns the version to show.
func (c Content) Version() string { return c.version }

func chartVersionOf(b *bundle.Bundle) string {
	files, _ := b.ChartFiles() // Rendering reports a chart that cannot be read.
	var metadata struct {
		Version string `json:"version"`
	}
	for _, file := range files {
		if file.Name == "Chart.yaml" {
			_ = yaml.Unmarshal(file.Content, &metadata)
		}
	}
	return metadata.Version
}

// with returns the content with a cluster's own values merged in.
func (c Content) with(own Values) Content {
	c.Values = c.Values.OverriddenBy(own)
	if len(own.Files)+len(own.Patches) > 0 {
		c.placeholders = own.placeholders().Union(c.placeholders)
	}
	return c
}

// Uses reports whether the content has a placeholder for a variable.
func (c Content) Uses(variable string) bool { return c.placeholders.Has(variable) }

// HasValues reports whether every placeholder that needs a value has one.
func (c Content) HasValues(literals []string) bool {
	return len(variables.Missing(c.placeholders, sets.KeySet(c.Values.Variables), literals)) == 0
}

// Library reads revisions and values from a hub, and caches them.
type Library struct {
	Snapshots history.Snapshots

	cache client.Reader
	live  client.Reader

	// revisions caches Content, by template name.
	revisions *lru.Cache
	reading   singleflight.Group
	// sources caches the Secrets and ConfigMaps that variables refer to.
	sources *lru.Cache
	// summaries has more room than revisions, because every reconcile of a Spoke needs those of all revisions.
	summaries *lru.Cache
	// unstored holds the revisions that a plan is about to store, by template name.
	unstored map[string]Content
}

// NewLibrary returns an empty Library. Of ConfigMaps, the cache needs to hold only the metadata.
func NewLibrary(cache, live client.Reader) *Library {
	return &Library{
		Snapshots: history.NewSnapshots(),
		cache:     cache,
		live:      live,
		revisions: lru.New(revisionCacheSize),
		sources:   lru.New(sourceCacheSize),
		summaries: lru.New(sourceCacheSize),
		unstored:  map[string]Content{},
	}
}

// Add registers a revision that is not on the hub yet. It must not run concurrently with other methods.
func (l *Library) Add(template string, content Content) { l.unstored[template] = content }

// Placeholders returns the names of a revision's {{NAME}} placeholders.
func (l *Library) Placeholders(ctx context.Context, template string) (sets.Set[string], error) {
	known, err := l.summaryOf(ctx, template)
	return known.placeholders, err
}

// Version returns the version to show for a revision: the one that its definition states, or else its chart's. A chart
// version that an override or an entry has chosen wins over both.
func (l *Library) Version(ctx context.Context, template string) (string, error) {
	known, err := l.summaryOf(ctx, template)
	return known.version, err
}

// HubOf names the Hub that has stored a revision.
func (l *Library) HubOf(ctx context.Context, template string) (client.ObjectKey, error) {
	known, err := l.summaryOf(ctx, template)
	return known.Hub, err
}

// Forget drops what is cached of a template that has been deleted. Another Hub may store one of the same name.
func (l *Library) Forget(template string) {
	l.revisions.Remove(template)
	l.summaries.Remove(template)
}

func (l *Library) summaryOf(ctx context.Context, template string) (summary, error) {
	cached, _ := l.summaries.Get(template)
	if known, ok := cached.(summary); ok {
		return known, nil
	}

	content, err := l.Get(ctx, template)
	if err != nil {
		return summary{}, err
	}
	l.summaries.Add(template, content.summary)
	return content.summary, nil
}

// Get returns the content of the revision with a template name.
func (l *Library) Get(ctx context.Context, template string) (Content, error) {
	if content, ok := l.unstored[template]; ok {
		return content, nil
	}
	cached, _ := l.revisions.Get(template)
	if content, ok := cached.(Content); ok {
		return content, nil
	}

	// All clusters ask for a new revision at once. The read must not end with whichever has asked first.
	read := l.reading.DoChan(template, func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		content, err := l.readRevision(ctx, template)
		if err == nil {
			l.revisions.Add(template, content)
		}
		return content, err
	})
	select {
	case <-ctx.Done():
		return Content{}, ctx.Err()
	case result := <-read:
		if result.Err != nil {
			return Content{}, copyOf(result.Err)
		}
		content, _ := result.Val.(Content)
		return content, nil
	}
}

// copyOf gives each caller an outcome of its own, since callers change when it is checked again.
func copyOf(err error) error {
	if outcome, ok := errors.AsType[*lifecycle.Error](err); ok {
		return &lifecycle.Error{Outcome: outcome.Outcome}
	}
	return err
}

// readRevision reads an AddOnTemplate from the API server, with the bundle and the values that it refers to.
func (l *Library) readRevision(ctx context.Context, name string) (Content, error) {
	var template addonv1alpha1.AddOnTemplate
	err := l.live.Get(ctx, client.ObjectKey{Name: name}, &template)
	if apierrors.IsNotFound(err) {
		return Content{}, lifecycle.Waiting("NoTemplate", "waiting for AddOnTemplate %q", name).CheckAfter(storeRecheck)
	}
	if err != nil {
		return Content{}, err
	}

	namespace := objectmeta.OwnerOf(&template).Namespace
	digest := bundle.Digest(template.Annotations[addon.BundleAnnotation])
	stored, err := bundle.Get(ctx, l.live, namespace, digest)
	if errors.Is(err, bundle.ErrMissing) {
		return Content{}, lifecycle.Waiting("NoBundle", "waiting for the Hub to store bundle %s again", digest).
			CheckAfter(storeRecheck)
	}
	if err != nil {
		return Content{}, err
	}

	valuesDigest := template.Annotations[addon.ValuesAnnotation]
	values, err := loadValues(ctx, l.live, revisionSecretKey(namespace, name), valuesDigest)
	if err != nil {
		return Content{}, err
	}
	content, err := newContent(stored, values, addon.RevisionOf(&template))
	content.Hub = objectmeta.OwnerOf(&template).Key()
	return content, err
}

// Assigned returns the content of a ManagedClusterAddOn's assigned revision, with the cluster's own values merged in.
func (l *Library) Assigned(ctx context.Context, addOn *addonv1alpha1.ManagedClusterAddOn) (Content, error) {
	return l.At(ctx, addOn, addon.AssignmentOf(addOn))
}

// At is like Assigned, for any assignment that the ManagedClusterAddOn stores, such as its last good one.
func (l *Library) At(
	ctx context.Context, addOn *addonv1alpha1.ManagedClusterAddOn, assignment addon.Assignment,
) (Content, error) {
	content, err := l.Get(ctx, assignment.Template)
	if err != nil {
		return content, err
	}
	own, err := loadValues(ctx, l.cache, clusterSecretKey(addOn), assignment.Values)
	return content.with(own), err
}
