package template

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// origin is one layer of a chart's values, and where it is written.
type origin struct {
	values map[string]any
	secret bool
	// place returns the file and line of the value at a path.
	place func(path []string) string
}

// originsOf returns the layers of an add-on's values, starting with the chart's defaults.
func originsOf(addOn diff.DesiredAddOn, set manifest.Set) ([]origin, error) {
	defaults, err := chartDefaults(addOn, set)
	if err != nil {
		return nil, err
	}

	origins := []origin{inFile(defaults)}
	for _, layer := range addOn.Layers {
		object := find(set, layer.Object)
		settings := layer.Chart()
		for i, text := range settings.ValuesFiles {
			at := manifest.FieldRef{Object: layer.Object, Field: fmt.Sprintf("%s.helm.valuesFiles[%d]", layer.Field, i)}
			file, isLocal := set.Files[at]
			if !isLocal {
				file = object.Embedded(at.Field, text)
			}
			origins = append(origins, inFile(file))
		}
		for _, from := range settings.ValuesFrom {
			origins = append(origins, inObject(set, layer.Object.Namespace, from))
		}
		if settings.Values != nil {
			origins = append(origins, inField(object, layer.Field+".helm.values", settings.Values.Raw))
		}
	}
	return origins, nil
}

const (
	defaultsFile = "values.yaml"
	defaultsName = "the chart's " + defaultsFile
)

func chartDefaults(addOn diff.DesiredAddOn, set manifest.Set) (document.File, error) {
	content, err := defaultsOf(addOn.Content)
	defaults := document.File{Name: defaultsName, Content: content}
	definition := addOn.Layers[0]
	local, isLocal := set.Files[manifest.FieldRef{Object: definition.Object, Field: definition.Field + ".helm.chart"}]
	if isLocal {
		defaults.Name = filepath.Join(local.Name, defaultsFile)
	}
	return defaults, err
}

func defaultsOf(content revision.Content) ([]byte, error) {
	files, err := content.Bundle.ChartFiles()
	for _, file := range files {
		if file.Name == defaultsFile {
			return file.Content, err
		}
	}
	return nil, err
}

// find returns an object that the desired state was worked out from, and that therefore exists.
func find(set manifest.Set, ref manifest.Ref) manifest.Object {
	return set.Objects[slices.Index(set.Refs(), ref)]
}

func inFile(file document.File) origin {
	values, _ := helmvalues.Parse(file.Content) // The file has been checked.
	documents, _ := document.ParseAll(file.Content)
	place := func(path []string) string {
		for _, root := range slices.Backward(documents) {
			if line, found := document.LineOf(root, path); found {
				return fmt.Sprintf("%s:%d", file.Name, file.Offset+line)
			}
		}
		return file.Name
	}
	return origin{values: values, place: place}
}

func inField(object manifest.Object, field string, content []byte) origin {
	values, _ := helmvalues.Parse(content) // The schema allows only a mapping.
	place := func(path []string) string {
		at := object.Problem(field+"."+strings.Join(path, "."), "")
		return fmt.Sprintf("%s:%d", at.File, at.Line)
	}
	return origin{values: values, place: place}
}

func inObject(set manifest.Set, namespace string, from fleetv1.ValuesSource) origin {
	holder, key := addon.SourceOfValues(from)
	object := find(set, manifest.Ref{Kind: holder.Kind, Namespace: namespace, Name: holder.Name})

	var found origin
	if holder.Kind == manifest.KindSecret {
		text := manifest.As[corev1.Secret](object.Unstructured).Data[key]
		found = inFile(object.Embedded("stringData."+key, string(text)))
		found.secret = true
	} else {
		text := addon.ConfigMapData(manifest.As[corev1.ConfigMap](object.Unstructured))[key]
		found = inFile(object.Embedded("data."+key, text))
	}

	place := found.place
	found.place = func(path []string) string { return fmt.Sprintf("%s, %s %s", place(path), holder.Kind, holder.Name) }
	return found
}

// lastToSet returns the strongest origin that has a value at a path, and that path as it is written there.
func lastToSet(origins []origin, path []string) (origin, []string) {
	for _, each := range slices.Backward(origins) {
		if written, found := findPath(each.values, path); found {
			return each, written
		}
	}
	return origins[0], path
}

// findPath looks for a path of the merged values in one layer, in whose keys variables are not yet replaced.
func findPath(value any, path []string) ([]string, bool) {
	if len(path) == 0 {
		return nil, true
	}

	mapping, _ := value.(map[string]any)
	for key, child := range mapping {
		if !mayBecome(key, path[0]) {
			continue
		}
		if rest, found := findPath(child, path[1:]); found {
			return append([]string{key}, rest...), true
		}
	}
	return nil, false
}

// mayBecome reports whether replacing the variables in a key can give another.
func mayBecome(written, replaced string) bool {
	if !strings.Contains(written, "{{") {
		return written == replaced
	}
	parts := variables.Split(written)
	return strings.HasPrefix(replaced, parts[0]) && strings.HasSuffix(replaced, parts[len(parts)-1])
}
