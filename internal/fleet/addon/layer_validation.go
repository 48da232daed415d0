package addon

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/fleet/patch"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
)

// checkLayers checks a definition's own settings, and its overrides.
func checkLayers(definition fleetv1.AddOn, delivery fleetv1.Delivery, path *field.Path) FieldErrors {
	var errs FieldErrors
	for i, layer := range LayersOf(definition) {
		layerPath := path
		if i > 0 {
			layerPath = path.Child("overrides").Index(i - 1)
		}
		errs = slices.Concat(errs, layer.check(layerPath), layer.checkFits(definition, layerPath))
		if delivery == fleetv1.DeliveryKlusterlet {
			errs = append(errs, layer.checkNoSecrets(layerPath)...)
		}
	}
	return errs
}

// check runs the checks of a layer that do not need its definition.
func (l Layer) check(path *field.Path) FieldErrors {
	errs := checkVariables(l.Variables, path)
	for i, text := range l.Chart().ValuesFiles {
		if _, err := helmvalues.Parse([]byte(text)); err != nil {
			errs.add(path.Child("helm", "valuesFiles").Index(i), err.Error())
		}
	}
	for i, given := range l.Patches {
		if _, err := patch.Parse(given); err != nil {
			errs.add(path.Child("patches").Index(i).Child("patch"), err.Error())
		}
		if err := checkTarget(given.Target); err != nil {
			errs.add(path.Child("patches").Index(i).Child("target"), err.Error())
		}
	}
	return errs
}

// checkTarget leaves a target with variables to be checked when it is rendered.
func checkTarget(given *fleetv1.Target) error {
	if given == nil {
		return nil
	}
	target := patch.Target(*given)
	if len(variables.Mentioned([]byte(target.String()))) > 0 {
		return nil
	}
	_, err := target.Matcher()
	return err
}

// checkFits refuses the settings of a layer that cannot take effect for a definition.
func (l Layer) checkFits(definition fleetv1.AddOn, path *field.Path) FieldErrors {
	var errs FieldErrors
	sourcePath := path.Child("manifests")
	if definition.Helm != nil {
		sourcePath = path.Child("helm", "version")
	}

	switch {
	case l.Helm != nil && definition.Helm == nil:
		errs.add(path.Child("helm"), fmt.Sprintf("has no effect, since add-on %s is not a chart", definition.Name))
	case l.Manifests != "" && definition.Helm != nil:
		errs.add(path.Child("manifests"), fmt.Sprintf("cannot replace the chart of add-on %s", definition.Name))
	case !l.changesSourceOf(definition):
	case definition.Digest != "":
		errs.add(sourcePath, "cannot match the add-on's digest; define another version of the add-on for it")
	case definition.Helm != nil:
		if err := checkChartVersion(definition, l.Helm.Version); err != nil {
			errs.add(sourcePath, err.Error())
		}
	}
	return errs
}

func checkChartVersion(definition fleetv1.AddOn, version string) error {
	if definition.Helm.Git != nil {
		return errors.New("cannot choose a version of a chart in Git; define another version of the add-on for it")
	}
	kind, location := source.Classify(definition.Helm.Chart)
	if kind != source.URL && kind != source.OCI {
		return errors.New("cannot choose a version of a local chart; define another version of the add-on for it")
	}
	request := RequestFor(definition, location)
	request.ChartVersion = version
	return request.Check()
}

func (l Layer) checkNoSecrets(path *field.Path) FieldErrors {
	errs := checkNoSecrets(l.Variables, path)
	for i, from := range l.Chart().ValuesFrom {
		if from.SecretKeyRef != nil {
			errs.add(path.Child("helm", "valuesFrom").Index(i).Child("secretKeyRef"), SecretNeedsDirect)
		}
	}
	return errs
}

// checkLabelKeys checks the labels that variables read.
func checkLabelKeys(declared fleetv1.Variables, parent *field.Path) FieldErrors {
	var errs FieldErrors
	for i, variable := range declared {
		if key := LabelOf(variable); key != "" {
			path := parent.Child("variables").Index(i).Child("valueFrom", "clusterLabel")
			errs.addList(metavalidation.ValidateLabelName(key, path))
		}
	}
	return errs
}

// imagePrefix matches a host, with or without a port, and any number of path elements.
var imagePrefix = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*|\[[0-9a-fA-F:]+\])(:\d+)?(/[a-z0-9][a-z0-9._-]*)*/?$`)

func checkRegistries(mirrors []fleetv1.RegistryMirror, parent *field.Path) FieldErrors {
	const message = "must be the start of an image's name, such as registry.example.com/team, " +
		"with no scheme, tag or wildcard"
	var errs FieldErrors
	for i, mirror := range mirrors {
		path := parent.Child("registries").Index(i)
		if !imagePrefix.MatchString(mirror.Source) {
			errs.add(path.Child("source"), message)
		}
		if !imagePrefix.MatchString(mirror.Mirror) {
			errs.add(path.Child("mirror"), message)
		}
	}
	return errs
}
