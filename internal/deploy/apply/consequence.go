package apply

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	aws = "AWS"
	ibm = "IBM Cloud"
)

// cloudResources describes, for each kind that stands for something in a cloud, what that is and where.
var cloudResources = map[string]struct{ what, where string }{
	manifest.KindROSAControlPlane:  {"the cluster with all its data", aws},
	manifest.KindROSAMachinePool:   {"the pool", aws},
	manifest.KindROSANetwork:       {"the VPC with its NAT gateways", aws},
	manifest.KindROSARoleConfig:    {"the set of roles with its OIDC provider", aws},
	manifest.KindROSAOCMRoleConfig: {"the OCM role, if Slipway has created it,", aws},
	manifest.KindPowerVSCluster:    {"whatever Slipway has built for it", ibm},
	manifest.KindPowerVSImage:      {"the image", ibm},
	manifest.KindPowerVSMachine:    {"the VM with all its data", ibm},
}

// consequence says what deleting an object means beyond the hub, or returns "" if it means nothing more.
// The text is part of a plan's ID, so rewording it invalidates the IDs that users have saved.
func (p Policy) consequence(object *removalItem) string {
	_, managedExternally := object.live.GetAnnotations()[clusterv1.ManagedByAnnotation]
	_, inCloud := cloudResources[object.Kind]
	switch {
	case object.Kind == manifest.KindNamespace:
		return "with everything in it"
	case object.Kind == manifest.KindGitSync && p.orphans(object):
		return "the objects from its repository stay"
	case object.Kind == manifest.KindGitSync:
		return "with the objects from its repository"
	case runsOnHub(object):
		return p.hostedConsequence(object)
	case managedExternally, manifest.Kinds[object.Kind].Foreign:
		return ""
	case inCloud:
		return p.cloudConsequence(object)
	}
	return p.fleetConsequence(object)
}

func (p Policy) hostedConsequence(object *removalItem) string {
	switch {
	case object.Kind == manifest.KindNodePool && p.orphans(object):
		return "its workers stay"
	case object.Kind == manifest.KindNodePool:
		return "its workers are deleted, with all their data"
	case p.orphans(object):
		return "its Cluster and control plane stay"
	}
	return "the cluster and all its data are erased"
}

func (p Policy) cloudConsequence(object *removalItem) string {
	resource := cloudResources[object.Kind]
	deletePolicy, _, _ := unstructured.NestedString(object.live.Object, "spec", "deletePolicy")
	rolePolicy, _, _ := unstructured.NestedString(object.live.Object, "spec", "deletionPolicy")
	isFree := object.Kind == manifest.KindROSARoleConfig || object.Kind == manifest.KindROSAOCMRoleConfig
	switch {
	case isFree && (p.orphans(object) || rolePolicy == "Retain"):
		return resource.what + " stays in " + resource.where
	case object.controlPlane != nil && !p.orphans(object.controlPlane):
		return "the pool goes with its cluster"
	case p.orphans(object) || deletePolicy == "retain":
		return resource.what + " stays in " + resource.where + ", and keeps costing money"
	}
	return resource.what + " is deleted from " + resource.where
}

func (p Policy) fleetConsequence(object *removalItem) string {
	var hub fleetv1.HubCluster
	switch object.Kind {
	case manifest.KindFleetConfig:
		hub = manifest.As[fleetv1alpha1.FleetConfig](object.live).Spec.Hub
	case manifest.KindHub:
		hub = manifest.As[fleetv1.Hub](object.live).Spec.HubCluster
	}

	var parts []string
	clusters := append(spokeNames(object.live), object.selectedSpokes...)
	switch {
	case len(clusters) == 0:
	case p.orphans(object):
		return "its add-ons stay on " + lifecycle.FirstFew(clusters)
	case hasOrphanPolicy(object.live):
		parts = append(parts,
			"its add-ons are removed from "+lifecycle.FirstFew(clusters)+", unless their deletionPolicy is Orphan")
	default:
		parts = append(parts, "its add-ons are removed from "+lifecycle.FirstFew(clusters))
	}
	if addon.DeliveryOf(hub) == fleetv1.DeliveryKlusterlet && !p.orphans(object) {
		parts = append(parts,
			"the agents and the cluster manager that Slipway installed go, unless something else uses them")
	}
	return strings.Join(parts, "; ")
}

// hasOrphanPolicy reports whether a FleetConfig, or any of its add-ons, has deletionPolicy: Orphan.
func hasOrphanPolicy(object *unstructured.Unstructured) bool {
	if object.GetKind() != manifest.KindFleetConfig {
		return false
	}
	settings := manifest.As[fleetv1alpha1.FleetConfig](object).Spec.FleetSettings
	definitions, _ := addon.DefinedIn(settings)
	orphans := func(definition fleetv1.AddOn) bool { return definition.DeletionPolicy == fleetv1.DeletionOrphan }
	return settings.DeletionPolicy == fleetv1.DeletionOrphan || slices.ContainsFunc(definitions, orphans)
}
