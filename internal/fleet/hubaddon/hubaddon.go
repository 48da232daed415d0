// Package hubaddon knows where Open Cluster Management publishes its hub add-ons, and renders what it finds there.
package hubaddon

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chartloader "helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "sigs.k8s.io/cluster-api/util/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

// Files maps each path below an add-on's folder to its content.
type Files map[string]string

// Release is the release of a hub add-on that Slipway installs.
type Release struct {
	URL, Commit, Folder string
	// Version is the tag of its images.
	Version          string
	defaultNamespace string
	render           func(files Files, namespace, version string) (Files, error)
}

var releases = map[string]Release{
	addon.ArgoCD: {
		URL:              "https://github.com/open-cluster-management-io/argocd-pull-integration",
		Commit:           "90b72c9f8fa2035e53249b615ddf74f191224e85", // v0.28.1
		Folder:           "charts/argocd-pull-integration",
		Version:          "0.28.1",
		defaultNamespace: "argocd",
		render:           renderChart,
	},
	addon.PolicyFramework: {
		URL:              "https://github.com/open-cluster-management-io/clusteradm",
		Commit:           "90bdc31fc2cdbbb6ce3829c46f26283b427e404f", // v1.3.1
		Folder:           "pkg/cmd/install/hubaddon/scenario/addon/policy",
		Version:          "v0.18.0",
		defaultNamespace: "open-cluster-management",
		render:           renderTemplates,
	},
}

// ReleaseOf returns the release that a fleet's entry stands for.
func ReleaseOf(wanted fleetv1.HubAddOn) Release {
	release := releases[wanted.Name]
	if wanted.Source != nil {
		release.URL = wanted.Source.URL
		release.Commit = cmp.Or(wanted.Source.Commit, release.Commit)
	}
	return release
}

// Namespace returns where an add-on's controllers run.
func Namespace(wanted fleetv1.HubAddOn) string {
	return cmp.Or(wanted.InstallNamespace, releases[wanted.Name].defaultNamespace)
}

// VersionOfAgent returns the version of the hub add-on that provides one of a spoke's add-ons.
func VersionOfAgent(name string) string {
	for hubAddOn, agents := range addon.AgentsOfHubAddOn {
		if slices.Contains(agents, name) {
			return releases[hubAddOn].Version
		}
	}
	return ""
}

// Read takes the release's folder from its commit.
func (r Release) Read(commit fs.FS) (Files, error) {
	files := Files{}
	err := fs.WalkDir(commit, r.Folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(commit, path)
		files[strings.TrimPrefix(path, r.Folder+"/")] = string(content)
		return err
	})
	return files, err
}

// Render returns an add-on's objects.
func Render(wanted fleetv1.HubAddOn, files Files) ([]unstructured.Unstructured, error) {
	release := releases[wanted.Name]
	rendered, err := release.render(files, Namespace(wanted), release.Version)
	if err != nil {
		return nil, err
	}
	var objects []unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(rendered)) {
		if !strings.HasSuffix(name, ".yaml") {
			continue
		}
		inFile, err := utilyaml.ToUnstructured([]byte(rendered[name]))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		objects = append(objects, inFile...)
	}
	return objects, nil
}

// renderChart sets the image's tag, which is `latest` in the chart's own values.
func renderChart(files Files, namespace, version string) (Files, error) {
	var buffered []*archive.BufferedFile
	for name, content := range files {
		buffered = append(buffered, &archive.BufferedFile{Name: name, Data: []byte(content)})
	}
	chart, err := chartloader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	release := common.ReleaseOptions{Name: chart.Name(), Namespace: namespace}
	values, err := chartutil.ToRenderValues(chart, map[string]any{"tag": version}, release, nil)
	if err != nil {
		return nil, err
	}
	return engine.Render(chart, values)
}

// renderTemplates fills in clusteradm's Go templates.
func renderTemplates(files Files, namespace, version string) (Files, error) {
	var values struct {
		Namespace     string
		BundleVersion struct{ PolicyAddon string }
	}
	values.Namespace = namespace
	values.BundleVersion.PolicyAddon = version

	rendered := Files{}
	for name, content := range files {
		parsed, err := template.New(name).Parse(content)
		if err != nil {
			return nil, err
		}
		var text strings.Builder
		if err := parsed.Execute(&text, values); err != nil {
			return nil, err
		}
		rendered[name] = text.String()
	}
	return rendered, nil
}
