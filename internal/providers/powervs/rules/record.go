package rules

import (
	"slices"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
)

// Record lists what an object has in IBM Cloud, which is all that deleting the object needs. Its JSON form is stored.
type Record struct {
	cloud.RecordHeader
	// Account is the IBM Cloud account that the entries are in.
	Account string `json:"account,omitempty"`
	// Secret holds an API key of that account. It is empty if the hub's own key is used.
	Secret string `json:"secret,omitempty"`
	// Complete is true once the entries are known to be all that the object has.
	Complete bool `json:"complete,omitempty"`
	// ParentOrphans is true if a parent of the object had the orphan policy when it was last seen.
	ParentOrphans bool `json:"letGo,omitempty"`
	// NamelessSince is since when a DHCP server with no network, and so with no name, has held up the search by name.
	NamelessSince time.Time `json:"namelessSince,omitzero"`
	Entries       []*Entry  `json:"entries,omitempty"`
}

// First returns the first entry of a kind, or nil.
func (r *Record) First(kind ibm.Kind) *Entry {
	return r.find(func(entry *Entry) bool { return entry.Kind == kind })
}

// EntryFor returns the entry of a desired resource, or nil.
func (r *Record) EntryFor(want Desired) *Entry {
	return r.find(func(entry *Entry) bool {
		return entry.Kind == want.Kind && entry.Place == want.Place && entry.Name == want.Name
	})
}

// ManagedEntry returns the entry of a resource, or nil if the resource is unmanaged or not recorded.
func (r *Record) ManagedEntry(resource *ibm.Resource) *Entry {
	return r.find(func(entry *Entry) bool {
		return entry.Kind == resource.Kind && entry.ID == resource.ID && !entry.Unmanaged
	})
}

// Owns reports whether a resource is deleted with the object.
func (r *Record) Owns(resource *ibm.Resource) bool { return r.ManagedEntry(resource) != nil }

// MarkInUse notes that all the resources exist and may now hold data, so that no edit replaces them any more.
func (r *Record) MarkInUse() {
	r.Complete = true
	for _, entry := range r.Entries {
		entry.SpecHash = ""
	}
}

func (r *Record) find(matches func(*Entry) bool) *Entry {
	if i := slices.IndexFunc(r.Entries, matches); i >= 0 {
		return r.Entries[i]
	}
	return nil
}

// Entry records one cloud resource. With no ID, it records the intent to create one.
type Entry struct {
	ibm.Ref
	Name string `json:"name"`
	// TaggedVia is set for a kind that takes no tags. It is the id of the resource whose owner tags count instead.
	TaggedVia string `json:"of,omitempty"`
	// Unmanaged is true of a resource that is used, but never changed or deleted.
	Unmanaged bool `json:"brought,omitempty"`
	// RequestedAt is when the create request was sent.
	RequestedAt time.Time `json:"asked,omitzero"`
	// Until is the time by which the resource will be visible, if the request was carried out.
	Until time.Time `json:"until,omitzero"`
	// Job is the id of the import job that creates an image.
	Job string `json:"job,omitempty"`
	// Imported is true once that job has ended.
	Imported bool `json:"imported,omitempty"`
	// SpecHash is a hash of the spec that the resource was created from. It is cleared once the resource is in use.
	SpecHash string `json:"request,omitempty"`
	// Seen is true once the resource has been read back, and has its owner tags.
	Seen bool `json:"seen,omitempty"`
	// Reclaimed is true of a resource that another object created, until it has this object's owner tags.
	Reclaimed bool `json:"reclaimed,omitempty"`
	// FormerOwner is a hash of the owner tags that were replaced at RetaggedAt. They may still show for a while.
	FormerOwner string    `json:"formerOwner,omitempty"`
	RetaggedAt  time.Time `json:"retaggedAt,omitzero"`
	// BlockedSince is since when the deletion has been held up by something that may or may not pass.
	BlockedSince time.Time `json:"blockedSince,omitzero"`
	// Adding holds the additions that were sent, such as security rules, with the time by which each will be visible.
	Adding map[string]time.Time `json:"adding,omitempty"`
	// DeletedAt is when IBM Cloud accepted the delete request.
	DeletedAt time.Time `json:"deleted,omitzero"`
}

func (e *Entry) String() string { return string(e.Kind) + " " + e.Name }

// ExpectBy sets the time by which the result of the create request will be visible.
func (e *Entry) ExpectBy(deadline time.Time) { e.Until = deadline.Truncate(time.Second) }

// MarkBlocked notes that the deletion is held up, unless that is known.
func (e *Entry) MarkBlocked(now time.Time) {
	if e.BlockedSince.IsZero() {
		e.BlockedSince = now.Truncate(time.Second)
	}
}

// isBlockedFor reports whether the deletion has been held up for at least some time.
func (e *Entry) isBlockedFor(duration time.Duration, now time.Time) bool {
	return !e.BlockedSince.IsZero() && now.Sub(e.BlockedSince) >= duration
}

// MarkSeen notes that the resource exists and has the right owner tags.
func (e *Entry) MarkSeen() {
	e.Seen = true
	e.Reclaimed = false
	e.RequestedAt = time.Time{}
	e.Until = time.Time{}
}
