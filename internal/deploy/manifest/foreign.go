package manifest

import "github.com/slipway-fleet/slipway/internal/kube/features"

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
