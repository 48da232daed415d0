// Package seeds finds what manifests expect to exist in the clouds, so that a simulation can create it first.
package seeds

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

// For returns the cloud resources that objects refer to, and that Slipway does not create.
func For(objects []*unstructured.Unstructured) simulator.Seeds {
	seeds := simulator.Seeds{
		ROSA: rosa.Prerequisites{Subnets: map[string]string{}},
		IBM:  powerVSSeeds(objects),
	}
	for _, object := range objects {
		addROSASeeds(&seeds.ROSA, object)
	}
	linksOCMRole := func(object *unstructured.Unstructured) bool {
		return object.GetKind() == manifest.KindROSAOCMRoleConfig
	}
	if slices.ContainsFunc(objects, linksOCMRole) {
		seeds.ROSA.LinkedAccounts = nil
	}
	return seeds
}
