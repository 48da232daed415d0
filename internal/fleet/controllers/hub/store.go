package hub

import (
	"context"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/klusterlet"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// store writes a revision: its ClusterManagementAddOn, bundle, AddOnTemplate and values.
func (r *reconciler) store(
	ctx context.Context, hub *fleetv1.Hub, definition fleetv1.AddOn, found revision.Found,
) error {
	// Register first: creating the ClusterManagementAddOn claims the add-on's name.
	if err := r.register(ctx, hub, definition, found.AddOnRevision); err != nil {
		return err
	}
	if found.Parsed != nil {
		if err := bundle.Put(ctx, r.client, hub.Namespace, found.Parsed); err != nil {
			return err
		}
	}

	template := &addonv1alpha1.AddOnTemplate{ObjectMeta: metav1.ObjectMeta{Name: found.Template}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, template, func() error {
		return r.mutateTemplate(template, hub, definition, found)
	})
	if err != nil {
		return err
	}
	return revision.StoreDefined(ctx, r.client, hub.Namespace, template, found.Values)
}

func (r *reconciler) mutateTemplate(
	template *addonv1alpha1.AddOnTemplate, hub *fleetv1.Hub, definition fleetv1.AddOn, found revision.Found,
) error {
	if err := r.checkOwner(hub, "AddOnTemplate", template); err != nil {
		return err
	}

	lifecycle.CopyMetadata(template, definition.Labels, nil)
	template.Labels = lifecycle.Merge(template.Labels, objectmeta.OwnerFor(r.HubID, hub).Labels())
	template.Annotations = lifecycle.Merge(template.Annotations, map[string]string{
		addon.BundleAnnotation:  found.Bundle,
		addon.VersionAnnotation: found.Version,
		addon.SourceAnnotation:  found.Source,
		addon.StatedAnnotation:  strconv.FormatBool(found.Stated),
	})
	// Later commits that leave the content as it is write nothing.
	if !lifecycle.Exists(template) || !isCurrent(hub, template.Name) {
		objectmeta.Author{By: found.Origin.Author, Commit: found.Origin.Commit}.WriteTo(template)
	}
	if found.Variant != "" {
		template.Annotations[addon.VariantAnnotation] = found.Variant
	}
	if digest := found.Values.Digest(); digest != "" {
		template.Annotations[addon.ValuesAnnotation] = digest
	}

	template.Spec.AddonName = definition.Name
	template.Spec.Registration = addon.RegistrationOf(definition).Spec()
	isDefaultHub := client.ObjectKeyFromObject(hub) == addon.DefaultHub
	mayUseAgents := hub.Status.Delivery == fleetv1.DeliveryKlusterlet || isDefaultHub
	if mayUseAgents && len(template.Spec.AgentSpec.ManifestConfigs) == 0 {
		template.Spec.AgentSpec.ManifestConfigs = klusterlet.MergedKinds()
	}
	return nil
}

func isCurrent(hub *fleetv1.Hub, template string) bool {
	return slices.ContainsFunc(hub.Status.AddOns, func(revision fleetv1.AddOnRevision) bool {
		return revision.Template == template
	})
}

// register writes the add-on's ClusterManagementAddOn. If several versions are defined, it follows the last one.
func (r *reconciler) register(
	ctx context.Context, hub *fleetv1.Hub, definition fleetv1.AddOn, stored fleetv1.AddOnRevision,
) error {
	definitions, _ := addon.DefinedIn(hub.Spec.FleetSettings)
	last, _ := definitions.Find(definition.Name, "")

	registered := &addonv1alpha1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: definition.Name}}
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, registered, func() error {
		if err := r.checkOwner(hub, "ClusterManagementAddOn", registered); err != nil {
			return err
		}
		isDefault := addon.Version(last) == stored.Version && stored.Variant == ""
		if lifecycle.Exists(registered) && !isDefault {
			return nil
		}

		lifecycle.CopyMetadata(registered, definition.Labels, nil)
		registered.Labels = lifecycle.Merge(registered.Labels, objectmeta.OwnerFor(r.HubID, hub).Labels())
		metav1.SetMetaDataAnnotation(
			&registered.ObjectMeta,
			addonv1alpha1.AddonLifecycleAnnotationKey,
			addonv1alpha1.AddonLifecycleAddonManagerAnnotationValue,
		)

		registered.Spec.AddOnMeta.DisplayName = definition.Name
		registered.Spec.InstallStrategy = installStrategy(hub, last)
		//nolint:staticcheck // The field that replaces SupportedConfigs is not in v1alpha1.
		registered.Spec.SupportedConfigs = []addonv1alpha1.ConfigMeta{{
			ConfigGroupResource: addon.Templates,
			DefaultConfig:       &addonv1alpha1.ConfigReferent{Name: stored.Template},
		}}
		return nil
	})
	return err
}
