package tracker

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// BeginDeletion logs in and completes the record, and reports whether there may be anything to delete.
//
// The record may lack resources that have the object's owner tags, as in a new home with an old hub id. To find those,
// BeginDeletion runs discover, the object's usual steps, with a read-only tracker.
// The given Secrets are tried before the recorded one.
func (t *Tracker) BeginDeletion(ctx context.Context, discover func() error, secrets ...string) (bool, error) {
	if t.readErr != nil {
		return false, t.readErr
	}
	if rules.NothingToDelete(&t.Record) {
		return false, nil
	}

	err := t.connectWithAny(ctx, rules.SecretsForDeletion(&t.Record, secrets))
	if t.Cloud == nil && rules.MayDeleteWithoutLogin(&t.Record, err) {
		if err != nil {
			t.warn(lifecycle.EventLeftBehind,
				"it created nothing, and could not look for resources that an earlier hub created for it: %v", err)
		}
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if t.Complete {
		return true, nil
	}

	t.readOnly = true
	err = t.Classify(discover())
	t.readOnly = false
	if rules.IsTransient(err) {
		return false, err
	}
	t.Complete = true
	return true, t.Save(ctx)
}

// connectWithAny logs in with the first of the Secrets that works, or else returns the last error.
func (t *Tracker) connectWithAny(ctx context.Context, secrets []string) error {
	var err error
	for _, secret := range secrets {
		err = t.Connect(ctx, secret)
		if err == nil {
			break
		}
	}
	return err
}

// BeforeDelete runs just before a delete request is sent. It may return a rules.KeepError to keep the resource.
type BeforeDelete func(context.Context, *ibm.Resource) error

// Remove deletes an entry's resource. It returns nil once the entry has been dropped, because the resource is gone or
// is not the object's to delete. before may be nil.
func (t *Tracker) Remove(ctx context.Context, entry *rules.Entry, before BeforeDelete) error {
	mayDelete, err := rules.MayDelete(entry)
	if err != nil {
		return err
	}
	if !mayDelete {
		return t.dropEntry(ctx, entry)
	}

	live, err := t.observe(ctx, entry)
	if err != nil {
		return err
	}
	if live == nil {
		return t.dropEntry(ctx, entry)
	}
	if rules.DeletionInProgress(entry, live, time.Now()) {
		entry.Seen = true
		return t.awaitDeletion(ctx, entry)
	}

	err = t.prepareDeletion(ctx, live, before)
	if reason, keep := errors.AsType[rules.KeepError](err); keep {
		return t.Keep(ctx, entry, reason)
	}
	if err != nil {
		return err
	}

	if err := t.Cloud.Delete(ctx, entry.Ref); err != nil {
		return fmt.Errorf("deleting %s: %w", entry, err)
	}
	entry.DeletedAt = time.Now().Truncate(time.Second)
	return t.awaitDeletion(ctx, entry)
}

// Keep drops an entry, leaves its resource in IBM Cloud, and says so.
func (t *Tracker) Keep(ctx context.Context, entry *rules.Entry, reason rules.KeepError) error {
	t.warn(lifecycle.EventKept, "%s stays in IBM Cloud: %s", entry, reason)
	return t.dropEntry(ctx, entry)
}

func (t *Tracker) prepareDeletion(ctx context.Context, live *ibm.Resource, before BeforeDelete) error {
	if err := t.recheckOwner(ctx, live); err != nil {
		return err
	}
	if before == nil {
		return nil
	}
	return before(ctx, live)
}

// awaitDeletion saves the record. It always returns an error.
func (t *Tracker) awaitDeletion(ctx context.Context, entry *rules.Entry) error {
	if err := t.Save(ctx); err != nil {
		return err
	}
	return rules.WaitingForDeletion(entry)
}

// ReleaseAdoptedByOthers drops each entry that takes no tags if another owner has adopted the resource whose tags count
// for it, such as the VM of a load balancer member.
func (t *Tracker) ReleaseAdoptedByOthers(ctx context.Context) error {
	for _, entry := range t.Entries {
		holder := rules.TagHolder(&t.Record, entry)
		if holder == nil {
			continue
		}
		adopted, err := t.isAdoptedByOther(ctx, holder)
		if err != nil {
			return err
		}
		if !adopted {
			continue
		}
		if err := t.dropEntry(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tracker) isAdoptedByOther(ctx context.Context, entry *rules.Entry) (bool, error) {
	live, err := t.Cloud.Get(ctx, entry.Ref)
	if err != nil || live == nil {
		return false, err
	}
	err = t.recheckOwner(ctx, live)
	if errors.As(err, new(rules.KeepError)) {
		return true, nil
	}
	return false, err
}

func (t *Tracker) warn(reason, format string, args ...any) {
	t.factory.Events.Eventf(t.object, nil, corev1.EventTypeWarning, reason, "Delete", format, args...)
}
