package manifest

import (
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// checkGitSource checks the source of the add-on at a path, without fetching it.
func checkGitSource(object Object, path string, definition fleetv1.AddOn) document.Problems {
	field := path + ".git"
	if definition.Helm != nil {
		field = path + ".helm.git"
	}
	location := addon.SourceText(definition)
	if location == "" {
		return nil // The schema reports this.
	}
	if _, err := addon.FindManifests(definition, nil); err != nil {
		return problemAt(object, field, err)
	}
	return problemAt(object, field, addon.RequestFor(definition, location).Check())
}

// checkGitSync checks the address and the path of a GitSync, and ignores other kinds.
func checkGitSync(object Object) document.Problems {
	if object.Kind.Kind != KindGitSync {
		return nil
	}
	given := As[gitopsv1.GitSync](object.Unstructured).Spec.GitSource
	if given.URL == "" {
		return nil // The schema reports this.
	}
	return problemAt(object, "spec", addon.RequestFor(fleetv1.AddOn{Git: &given}, given.URL).Check())
}
