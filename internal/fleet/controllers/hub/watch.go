package hub

import (
	"context"
	"slices"
	"strings"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// mayFreeTemplate accepts the ManagedClusterAddOn events after which a template may be unused, and the creations by
// OCM's add-on manager, which follow a new Placement decision.
var mayFreeTemplate = predicate.Funcs{
	CreateFunc: func(e event.CreateEvent) bool { return objectmeta.OwnerOf(e.Object).HubID == "" },
	UpdateFunc: lifecycle.IntentChanged.Update,
}

// dropsRevision accepts the updates of an AddOnHistory that has reached its limit, and so may free a template.
var dropsRevision = predicate.Funcs{
	CreateFunc: func(event.CreateEvent) bool { return false },
	UpdateFunc: func(e event.UpdateEvent) bool {
		record, ok := e.ObjectNew.(*fleetv1.AddOnHistory)
		return ok && len(record.Status.Revisions) >= history.Limit
	},
}

// isRevision filters out the templates that were rendered for a single cluster.
var isRevision = predicate.NewPredicateFuncs(func(template client.Object) bool {
	return template.GetLabels()[objectmeta.HubID] == "" || template.GetAnnotations()[addon.BundleAnnotation] != ""
})

func (r *reconciler) hubsUsingConfigMap(ctx context.Context, configMap client.Object) []ctrl.Request {
	name := configMap.GetName()
	mayBeSource := name == addon.SharedConfigMap || strings.HasPrefix(name, addon.ConfigMapPrefix)
	return r.hubsUsing(ctx, "ConfigMap", configMap, mayBeSource)
}

func (r *reconciler) hubsUsingSecret(ctx context.Context, secret client.Object) []ctrl.Request {
	return r.hubsUsing(ctx, "Secret", secret, bundle.DigestOf(secret) != "" || revision.HoldsValues(secret))
}

// hubsUsing returns the Hubs in obj's namespace that refer to obj or, if all is set, every Hub in that namespace.
func (r *reconciler) hubsUsing(ctx context.Context, kind string, obj client.Object, all bool) []ctrl.Request {
	var requests []ctrl.Request
	var hubs fleetv1.HubList
	for i, request := range lifecycle.Requests(ctx, r.client, &hubs, client.InNamespace(obj.GetNamespace())) {
		definitions, _ := addon.DefinedIn(hubs.Items[i].Spec.FleetSettings)
		mayHaveMirrorLogin := kind == "Secret" && len(hubs.Items[i].Spec.HubAddOns) > 0
		isSource := slices.Contains(definitions.Sources(), addon.Source{Kind: kind, Name: obj.GetName()})
		if all || mayHaveMirrorLogin || isSource {
			requests = append(requests, request)
		}
	}
	return requests
}
