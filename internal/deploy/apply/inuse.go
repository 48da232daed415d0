package apply

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/ingress"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
)

// spokeNeeds reports whether ref is a spoke's Hub, one of its kubeconfig Secrets, the Namespace of one of those, or
// the Namespace that holds its ManagedClusterAddOns.
func spokeNeeds(spoke *fleetv1.Spoke, ref manifest.Ref) bool {
	hub := addon.HubOf(spoke)
	needed := sets.New(namespaceRef(spoke.Name), manifest.RefAt(manifest.KindHub, hub), namespaceRef(hub.Namespace))
	for _, spokeAccess := range addon.Accesses(spoke) {
		location, _ := addon.LocateKubeconfig(spoke.Namespace, spokeAccess)
		needed.Insert(manifest.RefAt(manifest.KindSecret, location.Secret), namespaceRef(location.Secret.Namespace))
	}
	return needed.Has(ref)
}

// checkUnused returns a *lifecycle.Error if a Secret, Hub or Namespace is still needed. The check comes before the
// delete request, which cannot be taken back.
func (h Hub) checkUnused(ctx context.Context, ref manifest.Ref) error {
	if ref.Kind != manifest.KindSecret && ref.Kind != manifest.KindHub && ref.Kind != manifest.KindNamespace {
		return nil
	}

	var spokes fleetv1.SpokeList
	// A hub without the Fleet feature may not serve Spokes.
	if err := h.List(ctx, &spokes); err != nil && h.Gates.Has(features.Fleet) {
		return err
	}
	if err := checkUnusedBySpokes(ref, spokes.Items); err != nil {
		return err
	}
	if err := h.checkImports(ctx, ref); err != nil {
		return err
	}
	return h.checkCloudCredentials(ctx, ref)
}

// checkUnusedBySpokes waits for terminating spokes that need an object, and stalls on those that stay.
func checkUnusedBySpokes(ref manifest.Ref, spokes []fleetv1.Spoke) error {
	var outcomes []lifecycle.Outcome
	for i := range spokes {
		spoke := &spokes[i]
		if !spokeNeeds(spoke, ref) {
			continue
		}
		cause := lifecycle.Waiting(reasonInUse, "waiting for spoke %s to leave", spoke.Name)
		if spoke.DeletionTimestamp.IsZero() {
			cause = lifecycle.Stalled(reasonInUse,
				"it is kept, since spoke %s still uses it; drop that first", spoke.Name)
		}
		outcomes = append(outcomes, cause.Outcome)
	}
	return lifecycle.Worst(outcomes)
}

// checkCloudCredentials keeps a Secret that a provider needs in order to delete its cloud resources.
func (h Hub) checkCloudCredentials(ctx context.Context, ref manifest.Ref) error {
	if ref.Kind != manifest.KindSecret {
		return nil
	}
	providers := []struct {
		enabled bool
		userOf  func(context.Context, client.Reader, client.ObjectKey) (string, error)
	}{
		{h.Gates.Has(features.PowerVS), tracker.UserOf},
		{h.Gates.Has(features.Hosted), ingress.UserOf},
		{h.Gates.ROSA, access.UserOf},
	}

	secret := client.ObjectKey{Namespace: ref.Namespace, Name: ref.Name}
	for _, provider := range providers {
		if !provider.enabled {
			continue
		}
		user, err := provider.userOf(ctx, h, secret)
		if err != nil {
			return err
		}
		if user != "" {
			return lifecycle.Stalled(reasonInUse,
				"it is kept, since %s needs it to delete what it has in the cloud; delete that first", user)
		}
	}
	return nil
}

// checkImports keeps the kubeconfig Secret of an imported cluster, and its Namespace. The Secret is the only record
// of the hub's ServiceAccount in that cluster.
func (h Hub) checkImports(ctx context.Context, ref manifest.Ref) error {
	imports, err := h.listMetadata(ctx, manifest.Kinds[manifest.KindSecret], client.HasLabels{objectmeta.Imported})
	if err != nil {
		return err
	}
	for i := range imports {
		secret := &imports[i]
		if ref == manifest.RefTo(manifest.KindSecret, secret) || ref == namespaceRef(secret.Namespace) {
			return lifecycle.Stalled(reasonInUse,
				"it is kept, since the account in an imported cluster would be left behind; "+
					"run `slipway import %s -n %s --remove` first",
				strings.TrimSuffix(secret.Name, "-kubeconfig"), secret.Namespace)
		}
	}
	return nil
}

const reasonInUse = "InUse"
