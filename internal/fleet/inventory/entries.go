package inventory

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/fleet/patch"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

// HookHash is the Hash of a hook, and of the copy of a Helm release's record. Neither is watched or repaired.
const HookHash = "hook"

// Entry is an object that an add-on has applied, is about to apply, or only needs.
type Entry struct {
	render.ID
	Version string `json:"version"`
	// Hash is the hash of the desired content. It is empty for a namespace or CRD that the add-on only needs.
	// If Slipway created such an object, it is deleted with the last add-on that needs it.
	Hash string    `json:"hash,omitempty"`
	UID  types.UID `json:"uid,omitempty"`
	// FieldsHash is a hash of the set of fields that Slipway owned after it applied the content. Editing or removing
	// a field takes it out of that set, so the hash reveals drift without comparing values.
	FieldsHash string `json:"fields,omitempty"`
	Adopted    bool   `json:"adopted,omitempty"`
	// ByAgent is true if the cluster's agent applies the object.
	ByAgent bool `json:"byAgent,omitempty"`
	// Expires is true of a Job that has finished and will delete itself. It must not be created again.
	Expires bool `json:"expires,omitempty"`
	// Generated is true of a Secret whose content an earlier release of the chart generated.
	Generated bool `json:"generated,omitempty"`
	// AddedAfter is set on an object that a rollout has created. It is a hash of the last good revision.
	AddedAfter string `json:"addedAfter,omitempty"`
	// TakenOverAfter is the same for an object that a rollout has taken over. A rollback leaves it on the cluster.
	TakenOverAfter string `json:"takenOverAfter,omitempty"`
	// Additions holds a hash of each list item that the cluster's platform has added, with spaces between.
	Additions string `json:"additions,omitempty"`
	// Ignored are the fields that Slipway has given up, and that a snapshot therefore has to be told of.
	Ignored []patch.Pointer `json:"ignored,omitempty"`
	// HandOver names the add-on that wants the object now. The entry stays, with no hash, until that add-on lists it.
	HandOver string `json:"handOver,omitempty"`
}

// IsHook reports whether a hook created the object.
func (e Entry) IsHook() bool { return e.Hash == HookHash }

// IsApplied reports whether the object's content comes from the revision: it is not a hook, and not only needed.
func (e Entry) IsApplied() bool { return e.Hash != "" && !e.IsHook() }

// GroupVersionKind is the kind in which the object was applied.
func (e Entry) GroupVersionKind() schema.GroupVersionKind {
	return e.GroupKind().WithVersion(e.Version)
}

// HandedOverTo returns the entry of an object that is left alone until the receiving add-on lists it.
func (e Entry) HandedOverTo(receiver string) Entry {
	e.HandOver = receiver
	e.Hash = ""
	e.FieldsHash = ""
	e.ByAgent = false
	return e
}

// Stub returns an object with nothing but the entry's identity.
func (e Entry) Stub() *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(e.GroupVersionKind())
	object.SetNamespace(e.Namespace)
	object.SetName(e.Name)
	return object
}

// Entries are the objects of an inventory. They are stored as a sorted list.
type Entries map[render.ID]Entry

// Has reports whether an object is listed.
func (e Entries) Has(id render.ID) bool {
	_, listed := e[id]
	return listed
}

// Sorted returns the entries by group, kind, namespace and name.
func (e Entries) Sorted() []Entry {
	return slices.SortedFunc(maps.Values(e), func(a, b Entry) int {
		return cmp.Or(
			cmp.Compare(a.Group, b.Group),
			cmp.Compare(a.Kind, b.Kind),
			cmp.Compare(a.Namespace, b.Namespace),
			cmp.Compare(a.Name, b.Name),
		)
	})
}

// IDs returns the ids in the order of Sorted.
func (e Entries) IDs() []render.ID {
	var ids []render.ID
	for _, entry := range e.Sorted() {
		ids = append(ids, entry.ID)
	}
	return ids
}

// Only returns the entries of those of the given objects that are listed.
func (e Entries) Only(ids []render.ID) Entries {
	chosen := Entries{}
	for _, id := range ids {
		if entry, listed := e[id]; listed {
			chosen[id] = entry
		}
	}
	return chosen
}

// Hashes returns the Hash of each entry.
func (e Entries) Hashes() map[render.ID]string {
	hashes := make(map[render.ID]string, len(e))
	for id, entry := range e {
		hashes[id] = entry.Hash
	}
	return hashes
}

// MarshalJSON writes the entries as a sorted list.
func (e Entries) MarshalJSON() ([]byte, error) { return json.Marshal(e.Sorted()) }

// UnmarshalJSON adds the entries of a list. The map must not be nil.
func (e Entries) UnmarshalJSON(content []byte) error {
	var list []Entry
	err := json.Unmarshal(content, &list)
	for _, entry := range list {
		e[entry.ID] = entry
	}
	return err
}
