package addon

import (
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/patch"
)

// checkUpdateRules checks the fields that say how an add-on treats existing objects: takeOver, ignore and recreate.
func checkUpdateRules(definition fleetv1.AddOn, delivery fleetv1.Delivery, path *field.Path) FieldErrors {
	var errs FieldErrors
	if delivery == fleetv1.DeliveryKlusterlet && definition.TakeOver {
		errs.add(path.Child("takeOver"), needsDirect)
	}
	if delivery == fleetv1.DeliveryKlusterlet && len(definition.Ignore) > 0 {
		errs.add(path.Child("ignore"), needsDirect)
	}

	for i, ignored := range definition.Ignore {
		itemPath := path.Child("ignore").Index(i)
		if _, err := patch.Target(ignored.Target).Matcher(); err != nil {
			errs.add(itemPath.Child("target"), err.Error())
		}
		for j, text := range ignored.Paths {
			if err := checkIgnoredPath(text); err != nil {
				errs.add(itemPath.Child("paths").Index(j), err.Error())
			}
		}
	}

	for i, target := range definition.Recreate {
		if _, err := patch.Target(target).Matcher(); err != nil {
			errs.add(path.Child("recreate").Index(i), err.Error())
		}
	}
	return errs
}

// checkIgnoredPath refuses the fields by which Slipway knows an object and its owner.
func checkIgnoredPath(text string) error {
	pointer, err := patch.ParsePointer(text)
	if err != nil {
		return err
	}

	switch {
	case pointer[0] == "apiVersion", pointer[0] == "kind":
		return errors.New("cannot be ignored, since it identifies the object")
	case slices.Contains(pointer, "*"), slices.Contains(pointer, "-"):
		return errors.New("must name each list item by its index, counted from 0")
	case pointer[0] != "metadata":
		return nil
	case len(pointer) != 3, pointer[1] != "labels" && pointer[1] != "annotations":
		return errors.New("must name one label or annotation, with ~1 for a slash in its key, " +
			"as in /metadata/annotations/example.com~1owner")
	case strings.HasPrefix(pointer[2], "slipway.dev/"):
		return errors.New("cannot be ignored, since Slipway sets it")
	}
	return nil
}
