package clustercache

import (
	"time"

	"k8s.io/utils/lru"

	"github.com/slipway-fleet/slipway/internal/fleet/release"
)

const (
	// renderingTTL is long enough that the reconciles of one install do not each render the chart again.
	renderingTTL = 30 * time.Second
	// maxRenderings is for all clusters together. One with large CRDs takes megabytes.
	maxRenderings = 32
)

// Renderings caches the rendering of each chart that is being installed or upgraded on one cluster, by add-on.
type Renderings struct {
	// all is shared with the other clusters.
	all *lru.Cache
}

type renderingKey struct {
	cluster *Renderings
	addOn   string
}

type cachedRendering struct {
	rendering      release.Rendering
	clusterVersion string
	expiry         *time.Timer
}

func newRenderingCache() *lru.Cache {
	return lru.NewWithEvictionFunc(maxRenderings, func(_ lru.Key, value any) {
		if cached, ok := value.(cachedRendering); ok {
			cached.expiry.Stop()
		}
	})
}

// Get returns an add-on's rendering, if it is recent and was made for this release key and Kubernetes version.
func (r *Renderings) Get(addOn, key, clusterVersion string) (release.Rendering, bool) {
	value, _ := r.all.Get(renderingKey{r, addOn})
	cached, found := value.(cachedRendering)
	if !found || cached.rendering.Release.Key != key || cached.clusterVersion != clusterVersion {
		return release.Rendering{}, false
	}
	return cached.rendering, true
}

// Put caches an add-on's rendering.
func (r *Renderings) Put(addOn, clusterVersion string, rendering release.Rendering) {
	r.Delete(addOn)
	r.all.Add(renderingKey{r, addOn}, cachedRendering{
		rendering:      rendering,
		clusterVersion: clusterVersion,
		expiry:         time.AfterFunc(renderingTTL, func() { r.Delete(addOn) }),
	})
}

// Delete drops an add-on's rendering.
func (r *Renderings) Delete(addOn string) { r.all.Remove(renderingKey{r, addOn}) }
