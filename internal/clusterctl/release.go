// Package clusterctl makes the files with which clusterctl installs Slipway as an infrastructure provider.
package clusterctl

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/yaml"
)

// Provider is the provider's label, and the name of its folder in a local repository.
const Provider = "infrastructure-slipway"

//go:embed templates
var templates embed.FS

// earlierSeries lists each MAJOR.MINOR that has been published, from which clusterctl can then upgrade.
var earlierSeries = []string{"0.0"}

// Release is one version of the provider.
type Release struct {
	// Chart is the folder of the Helm chart, from which the components are made.
	Chart   string
	Version string
	// Image, if set, is the default of the variable SLIPWAY_IMAGE.
	Image string
}

// Write writes the release into a local repository, as dir/infrastructure-slipway/vVERSION.
func (r Release) Write(dir string) error {
	parsed, err := version.ParseSemantic(r.Version)
	if err != nil {
		return err
	}
	metadata, err := yaml.Marshal(metadataOf(parsed))
	if err != nil {
		return err
	}
	components, err := r.components()
	if err != nil {
		return err
	}
	flavors, err := fs.Sub(templates, "templates")
	if err != nil {
		return err
	}

	dir = filepath.Join(dir, Provider, "v"+parsed.String())
	if err := os.CopyFS(dir, flavors); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "metadata.yaml"), metadata, 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "infrastructure-components.yaml"), components, 0o644)
}

func metadataOf(current *version.Version) clusterctlv1.Metadata {
	var metadata clusterctlv1.Metadata
	metadata.SetGroupVersionKind(clusterctlv1.GroupVersion.WithKind("Metadata"))

	all := []*version.Version{current}
	for _, series := range earlierSeries {
		all = append(all, version.MustParseMajorMinor(series))
	}
	for _, each := range all {
		series := clusterctlv1.ReleaseSeries{
			Major:    int32(each.Major()),
			Minor:    int32(each.Minor()),
			Contract: clusterv1.GroupVersion.Version,
		}
		if !slices.Contains(metadata.ReleaseSeries, series) {
			metadata.ReleaseSeries = append(metadata.ReleaseSeries, series)
		}
	}
	return metadata
}
