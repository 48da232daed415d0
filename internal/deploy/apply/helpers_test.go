package apply

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// terminating is the metadata of an object that is being deleted.
const terminating = "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"

// refOf parses "Kind name" or "Kind namespace/name".
func refOf(name string) manifest.Ref {
	kind, rest, _ := strings.Cut(name, " ")
	if namespace, name, ok := strings.Cut(rest, "/"); ok {
		return manifest.Ref{Kind: kind, Namespace: namespace, Name: name}
	}
	return manifest.Ref{Kind: kind, Name: rest}
}

func refsOf(names ...string) []manifest.Ref {
	refs := []manifest.Ref{}
	for _, name := range names {
		refs = append(refs, refOf(name))
	}
	return refs
}

// newObject returns an object with the given name, and with fields written in YAML.
func newObject(t *testing.T, name, fields string) *unstructured.Unstructured {
	t.Helper()
	ref := refOf(name)
	object := &unstructured.Unstructured{}
	require.NoError(t, yaml.Unmarshal([]byte("{"+fields+"}"), &object.Object))
	object.SetGroupVersionKind(manifest.Kinds[ref.Kind].GroupVersionKind)
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)
	object.SetUID(types.UID(name))
	return object
}

func newFileObject(t *testing.T, name, fields string) manifest.Object {
	t.Helper()
	return manifest.Object{
		Document: document.Document{Unstructured: newObject(t, name, fields)},
		Kind:     manifest.Kinds[refOf(name).Kind],
	}
}

func newItem(t *testing.T, name, fields string) *removalItem {
	t.Helper()
	live := newObject(t, name, fields)
	return &removalItem{Ref: refOf(name), uid: live.GetUID(), live: live}
}

// annotated returns the metadata of an object with one annotation.
func annotated(key, value string) string {
	return fmt.Sprintf("metadata: {annotations: {%q: %q}}", key, value)
}
