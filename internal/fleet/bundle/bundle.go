// Package bundle turns an add-on's manifests into a bundle: parsed once, named by its digest, and stored on the hub.
package bundle

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// Digest names a bundle by its content, as sha256:<hex>.
type Digest string

// Hex is the digest without its algorithm.
func (d Digest) Hex() string { return strings.TrimPrefix(string(d), "sha256:") }

// Bundle is a list of objects, or of a chart's files. It is stored as gzipped JSON with sorted keys, one line for each
// item. The digest is computed from those lines, so it does not depend on how the source was formatted.
type Bundle struct {
	Digest     Digest
	compressed []byte
}

// Parse makes a bundle from files. If any file has a problem, it returns no bundle, and document.Problems as the error.
func Parse(files []document.File, unknown document.Unknown) (*Bundle, error) {
	var reader document.Reader
	for _, file := range files {
		reader.Read(file)
	}
	problems := slices.Concat(reader.Problems, check(reader.Documents, unknown))
	if len(problems) == 0 && len(reader.Documents) == 0 {
		problems = document.Problems{{Message: "there are no objects in it"}}
	}
	if len(problems) > 0 {
		return nil, problems
	}

	objects := make([]map[string]any, len(reader.Documents))
	for i, doc := range reader.Documents {
		dropAssignedFields(doc.Unstructured)
		DropServerFields(doc.Unstructured)
		objects[i] = doc.Object
		if doc.Decrypted != "" {
			objects[i][sops.DecryptedField] = doc.Decrypted
		}
	}
	return pack(objects)
}

func pack[Line any](lines []Line) (*Bundle, error) {
	var compressed bytes.Buffer
	hash := sha256.New()
	zipper := gzip.NewWriter(&compressed)
	encoder := json.NewEncoder(io.MultiWriter(hash, zipper))
	encoder.SetEscapeHTML(false)

	for _, line := range lines {
		if err := encoder.Encode(line); err != nil {
			return nil, err
		}
	}
	if err := zipper.Close(); err != nil {
		return nil, err
	}
	return &Bundle{Digest: Digest(fmt.Sprintf("sha256:%x", hash.Sum(nil))), compressed: compressed.Bytes()}, nil
}

// serverMetadata lists the metadata fields that are valid only on the cluster that an object was read from.
var serverMetadata = []string{
	"uid",
	"resourceVersion",
	"generation",
	"creationTimestamp",
	"deletionTimestamp",
	"deletionGracePeriodSeconds",
	"managedFields",
	"selfLink",
	// No other cluster has an owner with the same UID, so its garbage collector would delete the object.
	"ownerReferences",
}

// DropServerFields lets the output of `kubectl get -o yaml` be applied to another cluster.
func DropServerFields(object *unstructured.Unstructured) {
	for _, field := range serverMetadata {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
	if _, builtIn := goType(object.GroupVersionKind()); builtIn {
		delete(object.Object, "status")
	}
}

// ErrDamaged means that stored content does not match its digest.
var ErrDamaged = errors.New("its content does not match its digest")

// Objects returns a fresh copy of the bundle's objects, in the order of the source.
func (b *Bundle) Objects() ([]*unstructured.Unstructured, error) {
	lines, err := b.Text()
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for line := range bytes.Lines(lines) {
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(line); err != nil {
			return nil, err
		}
		delete(object.Object, sops.DecryptedField)
		objects = append(objects, object)
	}
	return objects, nil
}

// HasDecrypted reports whether a bundle's Text has a Secret that was encrypted with SOPS.
func HasDecrypted(text []byte) bool {
	return bytes.Contains(text, []byte(`"`+sops.DecryptedField+`":`))
}

// Text returns the objects as they are stored.
func (b *Bundle) Text() ([]byte, error) {
	unzipper, err := gzip.NewReader(bytes.NewReader(b.compressed))
	if err != nil {
		return nil, ErrDamaged
	}
	// JSON can be a few times longer than the YAML that it came from.
	lines, err := io.ReadAll(io.LimitReader(unzipper, 8*document.MaxBytes))
	if err != nil || fmt.Sprintf("%x", sha256.Sum256(lines)) != b.Digest.Hex() {
		return nil, ErrDamaged
	}
	return lines, nil
}
