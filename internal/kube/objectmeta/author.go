package objectmeta

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The annotations that say where an object's content came from. Whoever writes the object states them.
const (
	changedBy = "slipway.dev/changed-by"
	commit    = "slipway.dev/commit"
)

// ApplyManager is the field manager with which `up` and GitSyncs apply the user's objects. It differs from those of
// the controllers, so that an apply leaves their fields alone.
const ApplyManager = "slipway-cli"

// Author is who has made a change, and in which commit. Either may be unknown.
type Author struct{ By, Commit string }

// AuthorOf reads the author from an object's annotations.
func AuthorOf(obj metav1.Object) Author {
	return Author{By: obj.GetAnnotations()[changedBy], Commit: obj.GetAnnotations()[commit]}
}

// WriteTo records the author in an object's annotations.
func (a Author) WriteTo(obj metav1.Object) {
	if AuthorOf(obj) == a {
		return
	}
	annotations := obj.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	for key, value := range map[string]string{changedBy: a.By, commit: a.Commit} {
		annotations[key] = value
		if value == "" {
			delete(annotations, key)
		}
	}
	obj.SetAnnotations(annotations)
}

// LastEdit returns who has last written an object's spec, and when. For a tool that states no author, it names the
// tool. The object needs its managed fields.
func LastEdit(obj metav1.Object) (Author, time.Time) {
	var manager string
	var at time.Time
	for _, entry := range obj.GetManagedFields() {
		if entry.Time == nil || entry.FieldsV1 == nil || !strings.Contains(entry.FieldsV1.GetRawString(), `"f:spec"`) {
			continue
		}
		// Times have whole seconds. An apply takes the fields that it changes, so another writer wins a tie.
		if entry.Time.After(at) || (entry.Time.Time.Equal(at) && manager == ApplyManager) {
			manager = entry.Manager
			at = entry.Time.Time
		}
	}
	if manager == ApplyManager {
		return AuthorOf(obj), at
	}
	return Author{By: manager}, at
}
