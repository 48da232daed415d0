package addon

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// DefaultRegistry has Open Cluster Management's images.
const DefaultRegistry = "quay.io/open-cluster-management"

// DeliveryOf returns the delivery that a hub asks for.
func DeliveryOf(hub fleetv1.HubCluster) fleetv1.Delivery {
	if hub.ClusterManager != nil {
		return cmp.Or(hub.Delivery, fleetv1.DeliveryKlusterlet)
	}
	return cmp.Or(hub.Delivery, fleetv1.DeliveryDirect)
}

// klusterletDefaults holds the default values of Klusterlet delivery's settings, by field name. It omits those that are
// empty or false.
var klusterletDefaults = map[string][]string{
	"bundleVersion":           {"default"},
	"createNamespace":         {"true"},
	"featureGates":            {"AddonManagement=true", "AddonManagement=true,ClusterClaim=true"},
	"mode":                    {"Default"},
	"purgeKlusterletOperator": {"true"},
	"purgeOperator":           {"true"},
	"qosClass":                {"Default"},
	"registry":                {DefaultRegistry},
}

// RefuseKlusterletSettings returns an error for each setting of Klusterlet delivery that differs from its default.
func RefuseKlusterletSettings[Settings any](settings *Settings, path *field.Path, message string) FieldErrors {
	if settings == nil {
		return nil
	}
	fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(settings)
	return refuseNonDefaults(fields, path, message)
}

func refuseNonDefaults(fields map[string]any, path *field.Path, message string) FieldErrors {
	var errs FieldErrors
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if nested, ok := fields[name].(map[string]any); ok {
			errs = append(errs, refuseNonDefaults(nested, path.Child(name), message)...)
		} else if !slices.Contains(klusterletDefaults[name], fmt.Sprint(fields[name])) {
			errs.add(path.Child(name), message)
		}
	}
	return errs
}

const (
	needsKlusterlet = "needs Klusterlet delivery"
	needsDirect     = "needs Direct delivery"
)

// CheckHubSettings checks a hub's settings against its delivery.
func CheckHubSettings(hub fleetv1.HubCluster, path *field.Path) FieldErrors {
	if DeliveryOf(hub) == fleetv1.DeliveryDirect {
		return RefuseKlusterletSettings(&hub.HubKlusterletSettings, path, needsKlusterlet)
	}
	if hub.ClusterManager == nil {
		return nil
	}
	return checkGates(hub.ClusterManager.FeatureGates, path.Child("clusterManager"),
		feature.DefaultHubRegistrationFeatureGates,
		feature.DefaultHubWorkFeatureGates,
		feature.DefaultHubAddonManagerFeatureGates,
	)
}

// CheckSpokeSettings checks a spoke's settings against its hub's delivery.
func CheckSpokeSettings(spoke fleetv1.SpokeSpec, delivery fleetv1.Delivery, path *field.Path) FieldErrors {
	if delivery == fleetv1.DeliveryDirect {
		return slices.Concat(
			RefuseKlusterletSettings(&spoke.SpokeKlusterletSettings, path, needsKlusterlet),
			RefuseKlusterletSettings(spoke.CleanupConfig, path.Child("cleanupConfig"), needsKlusterlet),
		)
	}

	klusterlet := cmp.Or(spoke.Klusterlet, &fleetv1.Klusterlet{})
	klusterletPath := path.Child("klusterlet")
	errs := checkGates(klusterlet.FeatureGates, klusterletPath,
		feature.DefaultSpokeRegistrationFeatureGates, feature.DefaultSpokeWorkFeatureGates)
	errs.addList(apivalidation.ValidateAnnotations(AgentAnnotations(klusterlet), klusterletPath.Child("annotations")))

	errs = append(errs, checkNoSecrets(spoke.Variables, path)...)
	for i, entry := range spoke.AddOns {
		entryPath := path.Child("addOns").Index(i)
		errs = append(errs, EntryLayer(entry).checkNoSecrets(entryPath)...)
		if entry.TakeOver {
			errs.add(entryPath.Child("takeOver"), needsDirect)
		}
	}
	if spoke.ProxyCA != "" && spoke.ProxyURL == "" {
		errs.add(path.Child("proxyCa"), "has no effect without proxyUrl")
	}
	return errs
}

// AgentAnnotations returns a klusterlet's annotations as its ManagedCluster gets them.
func AgentAnnotations(agent *fleetv1.Klusterlet) map[string]string {
	const prefix = operatorv1.ClusterAnnotationsKeyPrefix + "/"
	annotations := map[string]string{}
	for key, value := range cmp.Or(agent, &fleetv1.Klusterlet{}).Annotations {
		annotations[prefix+strings.TrimPrefix(key, prefix)] = value
	}
	return annotations
}
