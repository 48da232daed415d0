package manifest

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/kube/features"
)

const discoveryTimeout = 30 * time.Second

// AddForeign adds to Kinds the kinds that a management cluster serves for other Cluster API providers.
// Call it before reading any input.
func AddForeign(served []Kind, gates features.Gates) {
	for _, kind := range served {
		if _, known := Kinds[kind.Kind]; !known || !gates.Allows(kind.Kind) {
			kind.Stage = Providers
			kind.Foreign = true
			Kinds[kind.Kind] = kind
		}
	}
}

// Serves reports whether a hub with the given feature gates accepts a kind.
func Serves(gates features.Gates, kind string) bool { return Kinds[kind].Foreign || gates.Allows(kind) }

// DiscoverProviders returns the kinds that the hub serves in Cluster API's groups, for any provider.
func DiscoverProviders(config *rest.Config) ([]Kind, error) {
	config = rest.CopyConfig(config)
	config.Timeout = discoveryTimeout
	discoverer, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	lists, err := discoverer.ServerPreferredResources()
	if err != nil && !discovery.IsGroupDiscoveryFailedError(err) {
		return nil, err
	}

	var kinds []Kind
	for _, list := range lists {
		version, _ := schema.ParseGroupVersion(list.GroupVersion)
		for _, served := range list.APIResources {
			if strings.HasSuffix(version.Group, "cluster.x-k8s.io") && slices.Contains(served.Verbs, "list") {
				kinds = append(kinds, Kind{
					GroupVersionKind: version.WithKind(served.Kind),
					ClusterScoped:    !served.Namespaced,
				})
			}
		}
	}
	return kinds, nil
}
