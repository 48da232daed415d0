package chart

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	helm "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// finish adds the objects in a chart's rendered templates, and returns all objects, each as JSON.
func (o *output) finish(templates map[string]string) ([][]byte, error) {
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		if strings.HasSuffix(path.Base(name), "NOTES.txt") {
			continue
		}
		if err := o.addFile(name, templates[name]); err != nil {
			return nil, err
		}
	}

	contents := make([][]byte, len(o.objects))
	for i, object := range o.objects {
		contents[i] = object.content
	}
	return contents, nil
}

// output collects a chart's objects, within the limits on size and number.
type output struct {
	objects []encodedObject
	size    int
	// apis are those that the CRDs among the objects define.
	apis []string
}

// encodedObject holds an object as JSON, which takes a fraction of the memory of nested maps.
type encodedObject struct {
	kind, name string
	content    []byte
}

func (o *output) addCRDs(crds []helm.CRD) error {
	for _, crd := range crds {
		if err := o.addFile(crd.Filename, string(crd.File.Data)); err != nil {
			return err
		}
	}
	// As in Helm, several subcharts may contain the same CRD.
	o.removeDuplicates()
	return nil
}

func (o *output) removeDuplicates() {
	slices.SortStableFunc(o.objects, func(a, b encodedObject) int { return strings.Compare(a.name, b.name) })
	o.objects = slices.CompactFunc(o.objects, func(a, b encodedObject) bool {
		return a.name == b.name && a.kind == b.kind
	})
}

// addFile parses YAML as leniently as Helm does, because users cannot fix a chart that somebody else wrote.
func (o *output) addFile(name, text string) error {
	o.size += len(text)
	if o.size > document.MaxBytes {
		return fmt.Errorf("its output %w", document.ErrTooLarge)
	}

	documents := releaseutil.SplitManifests(text)
	for i := range len(documents) {
		// Helm ends each document with a line break, which becomes part of a block scalar that stands last.
		content := documents[fmt.Sprint("manifest-", i)] + "\n"
		var fields map[string]any
		if err := utilyaml.Unmarshal([]byte(content), &fields); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if len(fields) == 0 {
			continue
		}
		if sops.IsEncrypted(fields) {
			return fmt.Errorf("%s %w", name, errEncrypted)
		}
		if err := o.addObject(&unstructured.Unstructured{Object: fields}); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (o *output) addObject(object *unstructured.Unstructured) error {
	if document.IsList(object) {
		return o.addItems(object)
	}

	hook, err := HookOf(object)
	if err != nil {
		return err
	}
	if IsHook(object) && len(hook.Events) == 0 {
		return nil // It is a test, or for Helm 2.
	}
	if err := checkIdentity(object); err != nil {
		return err
	}
	if len(o.objects) >= document.MaxObjects {
		return fmt.Errorf("there are more objects than the limit of %d", document.MaxObjects)
	}

	bundle.DropServerFields(object)
	if annotation(object, "helm.sh/resource-policy") == "keep" {
		_ = unstructured.SetNestedField(object.Object, "",
			"metadata", "annotations", addonv1alpha1.DeletionOrphanAnnotationKey)
	}
	content, err := json.Marshal(object.Object)
	if err != nil {
		return err
	}
	name := object.GetName()
	repeated := slices.ContainsFunc(o.objects, func(other encodedObject) bool {
		return other.name == name && bytes.Equal(other.content, content)
	})
	if !repeated {
		o.objects = append(o.objects, encodedObject{object.GetKind(), name, content})
		o.apis = append(o.apis, APIsOf(object)...)
	}
	return nil
}

func (o *output) addItems(list *unstructured.Unstructured) error {
	items, isList := list.Object["items"].([]any)
	if !isList && list.Object["items"] != nil {
		return fmt.Errorf("the items of a %s must be a list", list.GetKind())
	}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		if err := o.addObject(&unstructured.Unstructured{Object: fields}); err != nil {
			return err
		}
	}
	return nil
}

func checkIdentity(object *unstructured.Unstructured) error {
	name, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "name")
	if problem := document.NotAString(name); problem != "" {
		return fmt.Errorf("%s: metadata.name %s", object.GetKind(), problem)
	}
	if object.GetAPIVersion() == "" || object.GetKind() == "" || object.GetName() == "" {
		return errors.New("an object lacks apiVersion, kind or metadata.name; generateName is not supported")
	}
	return nil
}
