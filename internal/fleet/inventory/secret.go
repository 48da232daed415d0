package inventory

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// An inventory is stored as gzipped JSON. It is a Secret because hooks may hold secret values.
const (
	// Label is on every inventory Secret. Its value is the format's version.
	Label = "slipway.dev/inventory"
	// WriterAnnotation holds the UID of the ManagedClusterAddOn that wrote the Secret last.
	WriterAnnotation = "slipway.dev/writer"

	secretType    = "slipway.dev/inventory"
	formatVersion = "v1"
	dataKey       = "inventory.json.gz"
)

// SecretID identifies the Secret with an add-on's inventory, on a cluster that allows it in kube-system.
func SecretID(owner objectmeta.Owner) render.ID {
	return render.ID{
		Kind:      render.SecretKind.Kind,
		Namespace: metav1.NamespaceSystem,
		Name:      "slipway-" + owner.Name + "-" + spokeHash(owner),
	}
}

// FallbackNamespace holds a spoke's inventories on any other cluster, such as one of GKE Autopilot.
func FallbackNamespace(owner objectmeta.Owner) string {
	return "slipway-inventories-" + spokeHash(owner)
}

func spokeHash(owner objectmeta.Owner) string {
	return fmt.Sprintf("%.5x", sha256.Sum256([]byte(owner.HubID+"/"+owner.Namespace)))
}

// ToSecret returns the inventory as it is stored.
func (i *Inventory) ToSecret(owner objectmeta.Owner, writer types.UID) (*unstructured.Unstructured, error) {
	compressed, err := compress(i)
	if err != nil {
		return nil, err
	}

	secret := Entry{ID: SecretID(owner), Version: "v1"}.Stub()
	secret.Object["type"] = secretType
	secret.Object["data"] = map[string]any{dataKey: base64.StdEncoding.EncodeToString(compressed)}
	secret.SetLabels(lifecycle.Merge(owner.Labels(), map[string]string{Label: formatVersion}))
	secret.SetAnnotations(map[string]string{WriterAnnotation: string(writer)})
	return secret, nil
}

// FromSecret reads a stored inventory.
func FromSecret(secret *unstructured.Unstructured) (*Inventory, error) {
	if format := secret.GetLabels()[Label]; format != formatVersion {
		return nil, fmt.Errorf("it has the format %q of a later Slipway", format)
	}
	encoded, _, _ := unstructured.NestedString(secret.Object, "data", dataKey)
	content, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err != nil {
		return nil, err
	}

	stored := New()
	stored.Writer = types.UID(secret.GetAnnotations()[WriterAnnotation])
	if err := json.NewDecoder(io.LimitReader(content, document.MaxBytes)).Decode(stored); err != nil {
		return nil, err
	}
	return stored, nil
}

// gzipWriters are reused because each takes a megabyte, a thousand times the size of most inventories.
var gzipWriters = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// compress returns a value as gzipped JSON.
func compress(value any) ([]byte, error) {
	var compressed bytes.Buffer
	writer, _ := gzipWriters.Get().(*gzip.Writer)
	defer gzipWriters.Put(writer)
	writer.Reset(&compressed)

	if err := json.NewEncoder(writer).Encode(value); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return compressed.Bytes(), nil
}
