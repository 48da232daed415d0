package addon

import (
	"fmt"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/window"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// FieldError is a field that breaks a rule which is too costly for a schema to check. The command line and the
// controllers apply the same rules.
type FieldError struct{ Field, Message string }

// FieldErrors lists the invalid fields of one object.
type FieldErrors []FieldError

// Stall returns an error that stalls the object as Invalid, or nil if the list is empty.
func (f FieldErrors) Stall() error {
	if len(f) == 0 {
		return nil
	}
	var lines []string
	for _, err := range f {
		lines = append(lines, err.Field+": "+err.Message)
	}
	return lifecycle.Stalled(ReasonInvalid, "%s", strings.Join(lines, "; "))
}

func (f *FieldErrors) add(path *field.Path, message string) {
	*f = append(*f, FieldError{path.String(), message})
}

func (f *FieldErrors) addList(errs field.ErrorList) {
	for _, err := range errs {
		*f = append(*f, FieldError{err.Field, err.ErrorBody()})
	}
}

func (f *FieldErrors) checkSelector(selector *metav1.LabelSelector, path *field.Path) {
	f.addList(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path))
}

func (f *FieldErrors) checkWindows(windows fleetv1.Windows, parent *field.Path) {
	for i, each := range windows {
		if name, err := window.Check(each); err != nil {
			f.add(parent.Child("windows").Index(i).Child(name), err.Error())
		}
	}
}

// checkAccount refuses an account under Klusterlet delivery, where the agent applies objects with its own rights.
func (f *FieldErrors) checkAccount(account fleetv1.ServiceAccountName, delivery fleetv1.Delivery, parent *field.Path) {
	if account != "" && delivery != fleetv1.DeliveryDirect {
		f.add(parent.Child("serviceAccountName"), "needs Direct delivery")
	}
}

func (f *FieldErrors) checkNotifications(notifications []fleetv1.Notification, path *field.Path) {
	for i, each := range notifications {
		isSame := func(other fleetv1.Notification) bool {
			return other.Type == each.Type && other.SecretRef == each.SecretRef
		}
		if slices.ContainsFunc(notifications[:i], isSame) {
			f.add(path.Index(i), "has the type and the Secret of an earlier receiver; list all its events there")
		}
	}
}

// CheckFleet checks a whole FleetConfig.
func CheckFleet(spec fleetv1alpha1.FleetConfigSpec, defaults Definitions) FieldErrors {
	delivery := DeliveryOf(spec.Hub)
	errs := checkFleetSettings(spec.FleetSettings, spec.Hub, defaults)
	errs = append(errs, CheckHubSettings(spec.Hub, field.NewPath("spec", "hub"))...)
	errs.checkSelector(spec.SpokeSelector, field.NewPath("spec", "spokeSelector"))

	own, _ := DefinedIn(spec.FleetSettings)
	definitions := slices.Concat(defaults, own)
	for i, spoke := range spec.Spokes {
		path := field.NewPath("spec", "spokes").Index(i)
		errs = append(errs, CheckSpoke(spoke.SpokeCluster, path)...)
		errs = append(errs, CheckSpokeSettings(fleetv1.SpokeSpec{SpokeCluster: spoke.SpokeCluster}, delivery, path)...)
		errs = append(errs, CheckValues(spoke.Name, spoke.SpokeCluster, path)...)
		errs = append(errs, definitions.CheckEntries(spoke.AddOns, spec.HubAddOns, path)...)
		errs = append(errs, CheckClusterARN(spoke.SpokeCluster, spec.FleetSettings, path)...)
	}
	return errs
}

// CheckHub checks a Hub.
func CheckHub(spec fleetv1.HubSpec, defaults Definitions) FieldErrors {
	errs := checkFleetSettings(spec.FleetSettings, spec.HubCluster, defaults)
	return append(errs, CheckHubSettings(spec.HubCluster, field.NewPath("spec"))...)
}

func checkFleetSettings(settings fleetv1.FleetSettings, hub fleetv1.HubCluster, defaults Definitions) FieldErrors {
	own, _ := DefinedIn(settings)
	return slices.Concat(
		checkDefinitions(settings, DeliveryOf(hub), defaults),
		checkRegistrationAuth(settings, hub),
		HubAddOns(settings.HubAddOns).check(slices.Concat(defaults, own), DeliveryOf(hub)),
	)
}

func checkDefinitions(settings fleetv1.FleetSettings, delivery fleetv1.Delivery, defaults Definitions) FieldErrors {
	definitions, fieldName := DefinedIn(settings)
	listPath := field.NewPath("spec", fieldName)

	type addOnVersion struct{ name, version string }
	seen := map[addOnVersion]bool{}
	var errs FieldErrors
	errs.checkAccount(settings.ServiceAccountName, delivery, field.NewPath("spec"))
	errs.checkNotifications(settings.Notifications, field.NewPath("spec", "notifications"))
	for i, definition := range definitions {
		path := listPath.Index(i)
		errs.checkAccount(definition.ServiceAccountName, delivery, path)
		key := addOnVersion{definition.Name, Version(definition)}
		if seen[key] {
			errs.add(path, fmt.Sprintf("version %s of add-on %q is defined twice", key.version, key.name))
		}
		seen[key] = true

		errs.addList(metavalidation.ValidateLabels(definition.Labels, path.Child("labels")))
		errs = append(errs, checkLayers(definition, delivery, path)...)
		errs = append(errs, checkUpdateRules(definition, delivery, path)...)
	}
	return append(errs, definitions.CheckSelectorsAndDependencies(defaults, listPath)...)
}

// CheckSelectorsAndDependencies checks the fields that decide which clusters get the add-ons, and in which order.
func (d Definitions) CheckSelectorsAndDependencies(defaults Definitions, path *field.Path) FieldErrors {
	errs := d.checkDependencies(defaults, path)
	for i, definition := range d {
		errs.checkSelector(definition.ClusterSelector, path.Index(i).Child("clusterSelector"))
		for j, override := range definition.Overrides {
			overridePath := path.Index(i).Child("overrides").Index(j)
			errs.checkSelector(override.ClusterSelector, overridePath.Child("clusterSelector"))
		}
		if definition.Rollout == nil {
			continue
		}
		stages := path.Index(i).Child("rollout", "stages")
		for j, stage := range definition.Rollout.Stages {
			errs.checkSelector(stage.ClusterSelector, stages.Index(j).Child("clusterSelector"))
			errs.checkWindows(stage.Windows, stages.Index(j))
		}
	}
	return errs
}

// CheckSpoke runs the checks of a spoke that do not need its Hub.
func CheckSpoke(spoke fleetv1.SpokeCluster, path *field.Path) FieldErrors {
	var errs FieldErrors
	errs.addList(metavalidation.ValidateLabels(spoke.Labels, path.Child("labels")))
	errs = append(errs, checkVariables(spoke.Variables, path)...)
	errs.checkWindows(spoke.Windows, path)
	errs = append(errs, checkRegistries(spoke.Registries, path)...)

	seen := map[string]bool{}
	for i, entry := range spoke.AddOns {
		entryPath := path.Child("addOns").Index(i)
		name := Name(entry)
		if seen[name] && name != "" {
			errs.add(entryPath, fmt.Sprintf("add-on %q is enabled twice", name))
		}
		seen[name] = true

		errs = append(errs, EntryLayer(entry).check(entryPath)...)
		errs.addList(metavalidation.ValidateLabels(entry.Labels, entryPath.Child("labels")))
		errs.addList(apivalidation.ValidateAnnotations(entry.Annotations, entryPath.Child("annotations")))
	}
	return errs
}

// CheckEntries checks that a spoke enables only add-ons that are defined, and whose dependencies it can get.
func (d Definitions) CheckEntries(entries []fleetv1.SpokeAddOn, ofHub HubAddOns, path *field.Path) FieldErrors {
	var errs FieldErrors
	for i, entry := range entries {
		if ofHub.Provide(Name(entry)) {
			errs = append(errs, checkHubAddOnEntry(entry, path.Child("addOns").Index(i))...)
			continue
		}
		if problem := d.entryProblem(entry, entries); problem != "" {
			errs.add(path.Child("addOns").Index(i), problem)
		}
		if definition, found := d.Find(Name(entry), entry.Version); found {
			errs = append(errs, EntryLayer(entry).checkFits(definition, path.Child("addOns").Index(i))...)
		}
	}
	return errs
}

// entryProblem says what is wrong with one of a spoke's entries, or returns "".
func (d Definitions) entryProblem(entry fleetv1.SpokeAddOn, entries []fleetv1.SpokeAddOn) string {
	name := Name(entry)
	definition, found := d.Find(name, entry.Version)
	if !found && name != "" {
		return d.Explain(name, entry.Version)
	}

	if last, _ := d.Find(name, ""); HasPlacement(last) {
		return fmt.Sprintf("add-on %q has a placementRef, which alone decides where it goes", last.Name)
	}

	needsNoEntry := func(other fleetv1.AddOn) bool { return HasPlacement(other) || other.ClusterSelector != nil }
	if missing := d.MissingDependency(definition, entries, needsNoEntry); missing != "" {
		return "add-on " + definition.Name + " " + ExplainMissingDependency(missing)
	}
	return ""
}
