package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// maxInlineBytes is how many bytes of manifests one object keeps inline. The rest is uploaded as bundles, because the
// object has to fit in etcd.
const maxInlineBytes = 256 << 10

// sourceResolver validates the manifests and charts of add-ons, and packs the local ones into bundles.
type sourceResolver struct {
	reader    *source.Reader
	objects   []Object
	uploads   []Upload
	generated []generatedObject
	files     map[FieldRef]document.File
}

// resolve validates the add-on sources of a FleetConfig or a Hub. In the object, it replaces local paths and large
// inline manifests with references to bundles.
func (s *sourceResolver) resolve(object Object) document.Problems {
	var problems document.Problems
	definitions, listField := definitionsOf(object)
	inlineBytes := 0
	for i, definition := range definitions {
		path := fmt.Sprintf("spec.%s[%d]", listField, i)
		if addon.GitOf(definition) != nil {
			problems = append(problems, checkGitSource(object, path, definition)...)
			continue
		}
		if definition.Helm != nil {
			fields := specList(object.Unstructured, listField)[i]
			problems = append(problems, s.resolveChart(object, path+".helm.chart", definition, fields)...)
			continue
		}

		parsed, found := s.parse(object, path+".manifests", definition)
		problems = append(problems, found...)
		kind, _ := source.Classify(definition.Manifests)
		size := len(definition.Manifests)
		tooLarge := parsed != nil && size > 0 && inlineBytes+size > maxInlineBytes
		if kind != source.Path && !tooLarge {
			inlineBytes += size
			continue
		}

		reference := ""
		if parsed != nil {
			reference = s.upload(object, parsed)
		}
		specList(object.Unstructured, listField)[i]["manifests"] = reference
	}
	return problems
}

// upload adds a bundle to the uploads, and returns the reference that replaces its source in the object.
func (s *sourceResolver) upload(object Object, packed *bundle.Bundle) string {
	namespace := object.GetNamespace()
	if object.Kind.Kind == KindSpoke {
		namespace = addon.HubOf(As[fleetv1.Spoke](object.Unstructured)).Namespace // The Hub stores all revisions.
	}

	isSame := func(other Upload) bool { return other.Namespace == namespace && other.Bundle.Digest == packed.Digest }
	if !slices.ContainsFunc(s.uploads, isSame) {
		s.uploads = append(s.uploads, Upload{Namespace: namespace, Bundle: packed})
	}
	return source.Reference(packed.Digest)
}

// resolveChart validates an add-on's chart. fields is the same add-on in the unstructured object, where the path of
// a local chart is replaced.
func (s *sourceResolver) resolveChart(
	object Object, field string, definition fleetv1.AddOn, fields map[string]any,
) document.Problems {
	if definition.Helm.Chart == "" {
		return nil // The schema reports this.
	}
	kind, location := source.Classify(definition.Helm.Chart)
	if kind == source.Path {
		// Until the chart is packed, the schema gets a placeholder, so that it does not report the path as well.
		_ = unstructured.SetNestedField(fields, source.Reference(""), "helm", "chart")
	}
	noConfigMaps := func(string) (map[string]string, error) { return nil, nil }
	if _, err := addon.FindManifests(definition, noConfigMaps); err != nil {
		return problemAt(object, field, err)
	}

	switch kind {
	case source.Stored:
		return nil
	case source.Path:
		path := relativeTo(object.Document, location)
		s.files[FieldRef{object.Ref(), field}] = document.File{Name: path}
		packed, err := s.reader.ReadChart(context.Background(), path, definition.Helm.Version)
		if err != nil {
			return problemAt(object, field, err)
		}
		_ = unstructured.SetNestedField(fields, s.upload(object, packed), "helm", "chart")
		return problemAt(object, field, chart.CheckSyntax(packed))
	default:
		return problemAt(object, field, addon.RequestFor(definition, location).Check())
	}
}

// problemAt turns an error into a problem of one field. It returns nil for a nil error.
func problemAt(object Object, field string, err error) document.Problems {
	if err == nil {
		return nil
	}
	return document.Problems{object.Problem(field, err.Error())}
}

// parse reads an add-on's manifests into a bundle. It returns no bundle for a source that only the hub can read.
func (s *sourceResolver) parse(
	object Object, field string, definition fleetv1.AddOn,
) (*bundle.Bundle, document.Problems) {
	manifests, err := addon.FindManifests(definition, func(name string) (map[string]string, error) {
		if configMap, inFiles := s.configMap(object, name); inFiles {
			return addon.ConfigMapData(As[corev1.ConfigMap](configMap.Unstructured)), nil
		}
		return nil, nil
	})
	if manifests.ConfigMap != "" {
		// Report problems where the text is.
		object, _ = s.configMap(object, manifests.ConfigMap)
		field = "data." + manifests.Key
	}
	if failed, ok := errors.AsType[*addon.SourceError](err); ok && failed.Missing {
		return nil, nil // The add-on's ConfigMap may be on the hub already.
	}
	if err != nil {
		return nil, problemAt(object, field, err)
	}

	files, err := s.manifestFiles(object, field, manifests.Text)
	if err != nil || files == nil {
		return nil, problemAt(object, field, err)
	}
	parsed, err := bundle.Parse(files, document.RefuseUnknown)
	return parsed, attributeToAddOn(object, field, definition, err)
}

// manifestFiles returns the files for the text of a manifests field. It only checks a remote location, and returns
// no files for it.
func (s *sourceResolver) manifestFiles(object Object, field, text string) ([]document.File, error) {
	kind, location := source.Classify(text)
	trimmed := strings.TrimSpace(location)
	switch {
	case kind == source.Stored:
		return nil, nil
	case kind == source.URL, kind == source.OCI:
		return nil, source.Request{Location: location}.Check()
	case kind == source.Path:
		return s.readLocal(object.Document, location)
	case trimmed != "" && !strings.ContainsAny(trimmed, " \n{"):
		return nil, errors.New("is neither manifests nor a location; " +
			"a path starts with ./, ../ or /, and a URL with https://, http:// or oci://")
	}
	return []document.File{object.Embedded(field, location)}, nil
}

// attributeToAddOn turns the error of parsing a bundle into problems that name the add-on.
func attributeToAddOn(object Object, field string, definition fleetv1.AddOn, err error) document.Problems {
	problems, listed := errors.AsType[document.Problems](err)
	if err != nil && !listed {
		problems = document.Problems{{Message: err.Error()}}
	}
	for i := range problems {
		if problems[i].File == "" {
			problems[i] = object.Problem(field, problems[i].Message)
		} else {
			problems[i].Within = "add-on " + cmp.Or(definition.Name, field)
		}
	}
	return problems
}

// configMap finds a ConfigMap of the input in the namespace of another object.
func (s *sourceResolver) configMap(beside Object, name string) (Object, bool) {
	for _, object := range s.objects {
		if object.Ref() == (Ref{KindConfigMap, beside.GetNamespace(), name}) {
			return object, true
		}
	}
	return Object{}, false
}

func (s *sourceResolver) readLocal(from document.Document, path string) ([]document.File, error) {
	path = relativeTo(from, path)
	files, err := s.reader.ReadPath(path)
	isReferrer := func(file document.File) bool { return absolute(file.Name) == absolute(from.File) }
	switch {
	case err != nil:
		return nil, errors.New(fileProblem(path, err).String())
	case len(files) == 0:
		return nil, fmt.Errorf("%s has no .yaml, .yml or .json files", path)
	case slices.ContainsFunc(files, isReferrer):
		return nil, fmt.Errorf("%s includes the file that refers to it; give the add-on a folder of its own", path)
	}
	return files, nil
}

// relativeTo resolves a path from the folder of a document's file. For standard input, that is the working folder.
func relativeTo(from document.Document, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(from.File), path)
}

// sourceFiles returns the absolute paths that documents name as the manifests or the values files of add-ons.
func sourceFiles(documents []document.Document) map[string]bool {
	paths := map[string]bool{}
	for _, doc := range documents {
		for _, each := range layersOf(doc.Unstructured) {
			for _, location := range each.localPaths() {
				path := absolute(relativeTo(doc, location))
				if path != absolute(doc.File) {
					paths[path] = true
				}
			}
		}
	}
	return paths
}

// specList returns the items of a list in an object's spec. They are not copies: changing them changes the object.
func specList(object *unstructured.Unstructured, field string) (items []map[string]any) {
	value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", field)
	list, _ := value.([]any)
	for _, item := range list {
		mapping, _ := item.(map[string]any)
		items = append(items, mapping)
	}
	return items
}
