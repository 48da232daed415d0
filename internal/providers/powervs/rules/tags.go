package rules

import (
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// tagLag is how long the tagging service may take to know a new resource, or to show a change.
const tagLag = 3 * time.Minute

// MarkRetagged notes that another owner's tags have been replaced.
func (e *Entry) MarkRetagged(former ibm.OwnerTags, now time.Time) {
	e.FormerOwner = objectmeta.Hash(former)
	e.RetaggedAt = now.Truncate(time.Second)
}

// IsNewToTagging reports whether the tagging service may not know a resource, or its new tags, yet.
// entry is nil for a resource that is not recorded.
func IsNewToTagging(entry *Entry, live *ibm.Resource, now time.Time) bool {
	if now.Sub(live.Created) < tagLag {
		return true
	}
	return entry != nil && (!IsDue(entry, now) || now.Sub(entry.RetaggedAt) < tagLag)
}

// AwaitRetagging returns an error while an entry's resource shows tags that have been replaced a moment ago. They would
// be taken for another owner's, and the resource would be left behind. entry may be nil.
func AwaitRetagging(entry *Entry, shown ibm.OwnerTags, now time.Time) error {
	if entry == nil || now.Sub(entry.RetaggedAt) >= tagLag {
		return nil
	}
	if shown.IsMixed() || objectmeta.Hash(shown) == entry.FormerOwner {
		return lifecycle.Retrying("Tagging", "waiting for %s to show its new owner tags", entry)
	}
	return nil
}

// WasTaggedAtCreation reports whether the request that created an entry's VM had the owner tags.
func WasTaggedAtCreation(entry *Entry) bool {
	return entry.Kind == ibm.VM && !entry.RequestedAt.IsZero()
}
