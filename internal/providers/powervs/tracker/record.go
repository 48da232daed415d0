package tracker

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// Annotation holds an object's record. The status would not survive a move or a restore.
const Annotation = "slipway.dev/powervs"

// Version is the version of the records that this release writes.
const Version = 1

// RecordOf reads an object's record, whichever hub wrote it.
func RecordOf(obj metav1.Object) (rules.Record, error) {
	record, err := cloud.ReadRecord[rules.Record](obj, Annotation, Version)
	if err != nil {
		return rules.Record{}, err
	}
	for _, entry := range record.Entries {
		if entry == nil || entry.Kind == "" {
			return rules.Record{}, cloud.UnreadableRecord(Annotation, errors.New("an entry has no kind"))
		}
	}
	return record, nil
}

// IsEmpty reports whether the record is known to list nothing.
func (t *Tracker) IsEmpty() bool { return t.readErr == nil && len(t.Entries) == 0 }

// Save stores the record, if it has changed.
func (t *Tracker) Save(ctx context.Context) error {
	if t.readErr != nil {
		return t.readErr
	}
	_, stored := t.object.GetAnnotations()[Annotation]
	if !stored && len(t.Entries) == 0 && t.NamelessSince.IsZero() {
		return nil
	}
	content, err := json.Marshal(t.Record)
	if err != nil {
		return err
	}
	return lifecycle.Record(ctx, t.factory.Hub, t.object, Annotation, string(content))
}

// addEntry stores a new entry, and protects the credentials: from now on, losing them could leak a resource.
func (t *Tracker) addEntry(ctx context.Context, entry *rules.Entry) error {
	// Protect them beforehand too. If that cannot be done, the record would be written and reverted over and over.
	if err := t.protectCredentials(ctx); err != nil {
		return err
	}

	t.Entries = append(t.Entries, entry)
	if err := t.Save(ctx); err != nil {
		return t.revertEntry(ctx, entry, err)
	}
	if err := t.protectCredentials(ctx); err != nil {
		return t.revertEntry(ctx, entry, err)
	}
	return nil
}

// revertEntry undoes addEntry, and returns the cause unless that fails too.
func (t *Tracker) revertEntry(ctx context.Context, entry *rules.Entry, cause error) error {
	if err := t.dropEntry(ctx, entry); err != nil {
		return err
	}
	return cause
}

// dropEntry removes an entry from the record, and expires what is cached about its place.
func (t *Tracker) dropEntry(ctx context.Context, entry *rules.Entry) error {
	// Clone, since callers may be ranging over the entries.
	t.Entries = slices.DeleteFunc(slices.Clone(t.Entries), func(other *rules.Entry) bool { return other == entry })
	t.Cloud.Reread(entry.Kind, entry.Place)
	return t.Save(ctx)
}
