package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// FieldRef names a field of an object, as in spec.addOns[0].helm.valuesFiles[1].
type FieldRef struct {
	Object Ref
	Field  string
}

// layer is a definition, an override or a spoke's entry.
type layer struct {
	path  string
	addOn string
	// fields is not a copy: changing it changes the object.
	fields       map[string]any
	isDefinition bool
}

// layersOf returns the layers of a FleetConfig, a Hub or a Spoke, which need not be valid.
func layersOf(object *unstructured.Unstructured) []layer {
	spec, _ := object.Object["spec"].(map[string]any)
	var layers []layer
	for _, list := range []string{"addOns", "addOnConfigs"} {
		for _, each := range layersIn(spec, "spec", list) {
			each.isDefinition = object.GetKind() != KindSpoke
			layers = append(layers, each)
			for _, override := range layersIn(each.fields, each.path, "overrides") {
				override.addOn = each.addOn
				layers = append(layers, override)
			}
		}
	}
	for _, spoke := range layersIn(spec, "spec", "spokes") {
		layers = append(layers, layersIn(spoke.fields, spoke.path, "addOns")...)
	}
	return layers
}

func layersIn(parent map[string]any, path, list string) []layer {
	var layers []layer
	items, _ := parent[list].([]any)
	for i, item := range items {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		layers = append(layers, layer{path: fmt.Sprintf("%s.%s[%d]", path, list, i), addOn: name, fields: fields})
	}
	return layers
}

func (l layer) manifests() string {
	text, _ := l.fields["manifests"].(string)
	return text
}

// valuesFiles returns the list itself, and not a copy.
func (l layer) valuesFiles() []any {
	helm, _ := l.fields["helm"].(map[string]any)
	files, _ := helm["valuesFiles"].([]any)
	return files
}

// localPaths returns the paths of the manifests and the values files that the layer names.
func (l layer) localPaths() []string {
	var paths []string
	if kind, location := source.Classify(l.manifests()); kind == source.Path {
		paths = append(paths, location)
	}
	for _, item := range l.valuesFiles() {
		if path, isPath := valuesPath(item); isPath {
			paths = append(paths, path)
		}
	}
	return paths
}

// valuesPath tells an item of valuesFiles that is a path from one that is a file's text, as the CRDs do.
func valuesPath(item any) (string, bool) {
	text, _ := item.(string)
	return text, text != "" && !strings.HasPrefix(text, "{") && !strings.Contains(text, "\n")
}

// resolveLayers replaces the paths of values files with their values, and does for the manifests of overrides and
// entries what resolve does for those of definitions.
func (s *sourceResolver) resolveLayers(object Object) document.Problems {
	if kind := object.Kind.Kind; kind != KindFleetConfig && kind != KindHub && kind != KindSpoke {
		return nil
	}

	var problems document.Problems
	for _, each := range layersOf(object.Unstructured) {
		problems = append(problems, s.resolveValuesFiles(object, each)...)
		if !each.isDefinition && each.manifests() != "" {
			problems = append(problems, s.resolveManifests(object, each)...)
		}
	}
	return problems
}

func (s *sourceResolver) resolveManifests(object Object, l layer) document.Problems {
	parsed, problems := s.parse(object, l.path+".manifests", fleetv1.AddOn{Name: l.addOn, Manifests: l.manifests()})
	if kind, _ := source.Classify(l.manifests()); kind != source.Path {
		return problems
	}

	l.fields["manifests"] = ""
	if parsed != nil {
		l.fields["manifests"] = s.upload(object, parsed)
	}
	return problems
}

func (s *sourceResolver) resolveValuesFiles(object Object, l layer) document.Problems {
	var problems document.Problems
	items := l.valuesFiles()
	read := make([]valuesFile, len(items))
	for i, item := range items {
		path, isPath := valuesPath(item)
		if !isPath {
			read[i].values = path
			continue
		}

		field := fmt.Sprintf("%s.helm.valuesFiles[%d]", l.path, i)
		file, values, err := s.readValuesFile(relativeTo(object.Document, path))
		problems = append(problems, problemAt(object, field, err)...)
		s.files[FieldRef{object.Ref(), field}] = file
		read[i] = values

		// If the file cannot be read, the schema must not report its path as well.
		items[i] = cmp.Or(values.values, "{}")
	}
	s.moveEncrypted(object, l, read)
	return problems
}

// readValuesFile returns a file, and its values as JSON. Comments so take no room on the hub, and change no revision.
func (s *sourceResolver) readValuesFile(path string) (document.File, valuesFile, error) {
	var files document.Collector
	if err := s.reader.AddFile(&files, path); err != nil {
		return document.File{}, valuesFile{}, errors.New(fileProblem(path, err).String())
	}
	file := files.Files[0]
	plain, encryptedID, err := s.reader.Decrypter.Values(file.Content)
	if err != nil {
		return file, valuesFile{}, fmt.Errorf("%s: %w", path, err)
	}

	values, err := helmvalues.ToJSON(plain)
	if err == nil {
		return file, valuesFile{values: string(values), encryptedID: encryptedID}, nil
	}
	if _, syntaxErr := document.ParseAll(file.Content); syntaxErr != nil {
		err = syntaxErr
	}
	return file, valuesFile{}, fmt.Errorf("%s: %s", path, document.ExplainSyntax(file.Content, err))
}
