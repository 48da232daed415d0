// Package helmrecord reads the Secrets in which Helm 3 and Helm 4 record each revision of a release.
package helmrecord

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"

	helmcommon "helm.sh/helm/v4/pkg/release/common"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// Selector matches the Secrets of all releases.
const Selector = "owner=helm"

// maxBytes leaves room for a chart of the largest size, in base64, and for its output.
const maxBytes = 3 * document.MaxBytes

// Record is one revision of a release.
type Record struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Number    int    `json:"version"`
	Info      struct {
		Status helmcommon.Status `json:"status"`
	} `json:"info"`
	Chart struct {
		Metadata struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"metadata"`
	} `json:"chart"`
	// Values are those that the user gave, without the chart's defaults.
	Values map[string]any `json:"config"`
	// Manifest holds the objects, except for hooks and the CRDs of the crds folder.
	Manifest string `json:"manifest"`
}

// Decode reads a record. Its errors do not quote the content.
func Decode(secret *corev1.Secret) (Record, error) {
	unreadable := fmt.Errorf("the Secret %s/%s is not a record of a Helm release", secret.Namespace, secret.Name)

	compressed := base64.NewDecoder(base64.StdEncoding, bytes.NewReader(secret.Data["release"]))
	reader, err := gzip.NewReader(compressed)
	if err != nil {
		return Record{}, unreadable
	}
	content, err := io.ReadAll(io.LimitReader(reader, maxBytes))
	if err != nil {
		return Record{}, unreadable
	}

	var record Record
	if err := utiljson.Unmarshal(content, &record); err != nil || record.Name == "" {
		return Record{}, unreadable
	}
	return record, nil
}

// Release identifies the release. Flux may keep a release's records in another namespace than this one.
func (r Record) Release() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// IsDeployed is true of a revision that has succeeded, and that no later one has replaced.
func (r Record) IsDeployed() bool { return r.Info.Status == helmcommon.StatusDeployed }

// IsUninstalled is true of the last record that `helm uninstall --keep-history` leaves.
func (r Record) IsUninstalled() bool { return r.Info.Status == helmcommon.StatusUninstalled }

// IsBusy is true while Helm is working on the revision, and after it was interrupted.
func (r Record) IsBusy() bool {
	return r.Info.Status.IsPending() || r.Info.Status == helmcommon.StatusUninstalling
}

// Objects returns the objects of the revision's manifest. One that is in the release's namespace may name none.
func (r Record) Objects() []*unstructured.Unstructured {
	documents := releaseutil.SplitManifests(r.Manifest)

	var objects []*unstructured.Unstructured
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		object := &unstructured.Unstructured{}
		// Helm has parsed the same text, and has created nothing for what it could not.
		if err := utilyaml.Unmarshal([]byte(documents[name]), &object.Object); err == nil {
			objects = appendObject(objects, object)
		}
	}
	return objects
}

func appendObject(
	objects []*unstructured.Unstructured, object *unstructured.Unstructured,
) []*unstructured.Unstructured {
	if document.IsList(object) {
		items, _ := object.Object["items"].([]any)
		for _, item := range items {
			fields, _ := item.(map[string]any)
			objects = appendObject(objects, &unstructured.Unstructured{Object: fields})
		}
		return objects
	}

	if object.GetName() == "" {
		return objects
	}
	return append(objects, object)
}

// History holds the records of one release.
type History []Record

// Sorted returns the records from the first revision to the last.
func (h History) Sorted() History {
	return slices.SortedFunc(slices.Values(h), func(a, b Record) int { return a.Number - b.Number })
}

// Current returns the revisions whose objects may be on the cluster: the deployed one, and those that failed after it.
func (h History) Current() History {
	sorted := h.Sorted()
	for i, record := range slices.Backward(sorted) {
		if record.IsUninstalled() {
			return sorted[i+1:]
		}
		if record.IsDeployed() {
			return sorted[i:]
		}
	}
	return sorted
}

// Last returns the last revision, or the zero Record.
func (h History) Last() Record {
	if len(h) == 0 {
		return Record{}
	}
	return h.Sorted()[len(h)-1]
}
