package addon

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	"open-cluster-management.io/api/feature"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// AuthOf returns how a fleet's agents authenticate to the hub.
func AuthOf(settings fleetv1.FleetSettings) fleetv1.RegistrationAuth {
	return ptr.Deref(settings.RegistrationAuth, fleetv1.RegistrationAuth{})
}

// UsesIRSA reports whether a fleet's agents log in with IAM roles.
func UsesIRSA(settings fleetv1.FleetSettings) bool {
	return AuthOf(settings).Driver == fleetv1.DriverAWSIRSA
}

func checkRegistrationAuth(settings fleetv1.FleetSettings, hub fleetv1.HubCluster) FieldErrors {
	var errs FieldErrors
	path := field.NewPath("spec", "registrationAuth")
	if UsesIRSA(settings) && DeliveryOf(hub) == fleetv1.DeliveryDirect {
		errs.add(path.Child("driver"), needsKlusterlet)
	}

	patterns := AuthOf(settings).AutoApprovedARNPatterns
	path = path.Child("autoApprovedARNPatterns")
	for i, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			errs.add(path.Index(i), err.Error())
		}
	}

	// Slipway never turns this gate on by itself: it also admits every cluster that states no ARN.
	gate := operatorv1.FeatureGate{
		Feature: string(feature.ManagedClusterAutoApproval),
		Mode:    operatorv1.FeatureGateModeTypeEnable,
	}
	given := ptr.Deref(hub.ClusterManager, fleetv1.ClusterManager{}).FeatureGates
	if len(patterns) > 0 && !slices.Contains(Gates(given, feature.DefaultHubRegistrationFeatureGates), gate) {
		errs.add(path, "has no effect without the feature gate ManagedClusterAutoApproval; spokes need neither")
	}
	return errs
}

// CheckClusterARN checks that a spoke has an ARN exactly if its fleet's driver needs one.
func CheckClusterARN(spoke fleetv1.SpokeCluster, settings fleetv1.FleetSettings, path *field.Path) FieldErrors {
	var errs FieldErrors
	switch {
	case UsesIRSA(settings) && spoke.ClusterARN == "":
		errs.add(path.Child("clusterARN"), "is required with the driver awsirsa")
	case !UsesIRSA(settings) && spoke.ClusterARN != "":
		errs.add(path.Child("clusterARN"), "needs registrationAuth.driver: awsirsa")
	}
	return errs
}
