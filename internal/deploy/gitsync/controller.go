// Package gitsync is the controller of GitSyncs. For each commit it does what `up --prune` does, with the same code.
package gitsync

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	defaultInterval = time.Minute
	maxRetryDelay   = 30 * time.Second
	// workers is in effect one for each GitSync, so that a slow server holds up no other.
	workers = 128
	// reconcileTimeout ends a reconcile in which the hub or a cluster has stopped answering.
	reconcileTimeout = 10 * time.Minute
)

// Options configure the controller.
type Options struct {
	HubID   string
	Gates   features.Gates
	Tenancy tenancy.Policy
	Route   remote.Route
	// NoKlusterlet, if set, is why this hub has no Klusterlet delivery.
	NoKlusterlet string
	NoLoopback   bool
	// WebhookAddress is where webhooks are served. If it is empty, a loopback port is opened when one is needed.
	WebhookAddress string
}

type reconciler struct {
	Options
	client client.Client
	// direct reads past the cache, which lacks the managed fields.
	direct   client.Client
	config   *rest.Config
	webhooks *webhookServer
	// states holds a *state for each GitSync, by its namespace and name.
	states sync.Map
}

// state is what is kept in memory between the reconciles of one GitSync. All of it can be worked out again.
type state struct {
	uid types.UID
	// inputs is a hash of everything whose change makes the next poll due.
	inputs   [sha256.Size]byte
	nextPoll time.Time
	failures int
	// problem is why the last poll has not led to an applied commit.
	problem error

	// commit is kept while it is not applied, so that it is not fetched again at each interval.
	commit *git.Commit
	// descends holds whether that commit descends from the applied one, once that is known.
	descends *bool
	// approved is a commit that is written as soon as the status has recorded it.
	approved *plannedCommit
	// written is a commit whose deletions are under way.
	written *plannedCommit
	// writeFailed is true if the last attempt to write a commit has failed.
	writeFailed bool
	// triedInterrupted is true if the last poll has tried to finish an earlier commit than the latest.
	triedInterrupted bool
}

func (s *state) hasWritten(hash string) bool { return s.written != nil && s.written.hash == hash }

// plannedCommit is a commit with what it changes.
type plannedCommit struct {
	diff.Prepared
	hash    string
	spec    gitopsv1.AppliedSpec
	objects []gitopsv1.ObjectReference
}

// Setup adds the controller to mgr.
func Setup(ctx context.Context, mgr ctrl.Manager, options Options) error {
	config := rest.CopyConfig(mgr.GetConfig())
	config.QPS = -1
	direct, err := client.New(config, client.Options{Scheme: mgr.GetScheme(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return err
	}
	r := &reconciler{Options: options, client: mgr.GetClient(), direct: direct, config: config}
	r.webhooks, err = newWebhookServer(ctx, direct, options.WebhookAddress)
	if err != nil {
		return err
	}

	loop := &lifecycle.Loop[*gitopsv1.GitSync]{
		Object: &gitopsv1.GitSync{},
		List:   &gitopsv1.GitSyncList{},
		Status: func(sync *gitopsv1.GitSync) *apimeta.Status { return &sync.Status.Status },
		Sync:   r.sync,
	}
	forgetDeleted := predicate.Funcs{
		CreateFunc: func(event.CreateEvent) bool { return false },
		UpdateFunc: func(event.UpdateEvent) bool { return false },
		DeleteFunc: func(e event.DeleteEvent) bool {
			r.states.Delete(client.ObjectKeyFromObject(e.Object))
			return false
		},
	}
	return loop.Builder(mgr, "gitsync", workers).
		Watches(&gitopsv1.GitSync{}, &handler.EnqueueRequestForObject{}, builder.WithPredicates(forgetDeleted)).
		Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.usersOfSecret)).
		Watches(&fleetv1alpha1.FleetConfig{}, handler.EnqueueRequestsFromMapFunc(ownerOfFleet)).
		Complete(loop)
}

func ownerOfFleet(_ context.Context, fleet client.Object) []ctrl.Request {
	if key, isFromGit := objectmeta.GitSyncOf(fleet); isFromGit {
		return []ctrl.Request{{NamespacedName: key}}
	}
	return nil
}

func (r *reconciler) usersOfSecret(ctx context.Context, secret client.Object) []ctrl.Request {
	var users []ctrl.Request
	var syncs gitopsv1.GitSyncList
	for i, request := range lifecycle.Requests(ctx, r.client, &syncs, client.InNamespace(secret.GetNamespace())) {
		spec := syncs.Items[i].Spec
		isLogin := spec.SecretRef != nil && spec.SecretRef.Name == secret.GetName()
		if isLogin || (spec.Decryption != nil && spec.Decryption.SecretRef.Name == secret.GetName()) {
			users = append(users, request)
		}
	}
	return users
}

// sync applies the latest commit if that is due, and then reports the health of its objects.
func (r *reconciler) sync(ctx context.Context, sync *gitopsv1.GitSync) (lifecycle.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, reconcileTimeout)
	defer cancel()
	if err := r.webhooks.publish(sync); err != nil {
		return lifecycle.Outcome{}, err
	}

	s := r.stateOf(sync)
	err := r.syncCommit(ctx, sync, s)
	lifecycle.SetOutcome(sync, &sync.Status.Conditions, gitopsv1.ConditionSynced, err)
	outcome := lifecycle.Ready("commit " + git.Short(sync.Status.Commit) + " is applied and healthy")
	if err == nil {
		err = r.checkHealth(ctx, sync)
	}

	untilPoll := max(time.Until(s.nextPoll), time.Millisecond)
	if known, ok := errors.AsType[*lifecycle.Error](err); ok {
		outcome = known.Outcome
		outcome.After = min(untilPoll, cmp.Or(outcome.After, untilPoll))
		return outcome, &lifecycle.Error{Outcome: outcome}
	}
	outcome.After = untilPoll
	return outcome, err
}

func (r *reconciler) stateOf(sync *gitopsv1.GitSync) *state {
	stored, _ := r.states.Load(client.ObjectKeyFromObject(sync))
	s, known := stored.(*state)
	if !known || s.uid != sync.UID {
		s = &state{uid: sync.UID}
		r.states.Store(client.ObjectKeyFromObject(sync), s)
	}
	return s
}

// syncCommit returns nil if the latest commit that is known has been applied, deletions included.
func (r *reconciler) syncCommit(ctx context.Context, sync *gitopsv1.GitSync, s *state) error {
	if err := r.writeApproved(ctx, sync, s); err != nil {
		s.schedule(sync, err)
		return s.problem
	}

	request, err := r.requestOf(ctx, sync)
	if err != nil {
		s.inputs = [sha256.Size]byte{}
		s.schedule(sync, err)
		return s.problem
	}
	inputs := sha256.Sum256(fmt.Appendf(nil, "%#v %d %q %q %q", request, sync.Generation,
		sync.Annotations[objectmeta.ReconcileRequest], sync.Annotations[pushedAnnotation], awaitedApproval(sync)))
	if inputs != s.inputs || !time.Now().Before(s.nextPoll) {
		s.inputs = inputs
		err := r.poll(ctx, sync, s, request)
		if s.approved != nil && s.writeFailed {
			err = s.problem // The failure stands, with its back-off, until a write has succeeded.
		}
		s.schedule(sync, err)
	}
	if s.approved != nil {
		next := applying(s.approved.hash, "writing its objects")
		if s.writeFailed && s.problem != nil {
			next.Outcome, _ = lifecycle.OutcomeOf(s.problem)
		}
		return next.CheckAfter(time.Millisecond)
	}

	// A later commit that is broken does not stop the deletions of the one before.
	return lifecycle.WorstError(s.problem, r.finishDeletions(ctx, sync, s))
}

// awaitedApproval returns the ID of the pending commit once that has been approved, and otherwise "".
func awaitedApproval(sync *gitopsv1.GitSync) string {
	if pending := sync.Status.Pending; pending != nil && isApproved(sync, pending.ID) {
		return pending.ID
	}
	return ""
}

func applying(hash, step string) *lifecycle.Error {
	return lifecycle.Waiting(gitopsv1.ReasonApplying, "commit %s: %s", git.Short(hash), step)
}

// schedule records the result of a poll, and sets the time of the next. A failure that may pass is retried sooner.
func (s *state) schedule(sync *gitopsv1.GitSync, result error) {
	const maxDoublings = 10
	delay := cmp.Or(addon.ParseDuration(sync.Spec.Interval), defaultInterval)
	s.problem = nil
	if result != nil {
		outcome, _ := lifecycle.OutcomeOf(result)
		s.problem = &lifecycle.Error{Outcome: outcome}
	}
	if result == nil || lifecycle.IsStalled(result) {
		s.failures = 0
	} else {
		delay = min(delay, maxRetryDelay, time.Second<<min(s.failures, maxDoublings))
		s.failures++
	}
	s.nextPoll = time.Now().Add(delay)
}

// requestOf reads a GitSync's Secrets. After a reconcile request, it reads them past the cache.
func (r *reconciler) requestOf(ctx context.Context, sync *gitopsv1.GitSync) (source.Request, error) {
	var secrets client.Reader = r.client
	if lifecycle.Assess(sync, sync.Status.Status) == lifecycle.NotObserved {
		secrets = r.direct
	}
	request := addon.RequestFor(fleetv1.AddOn{Git: &sync.Spec.GitSource}, sync.Spec.URL)
	request.NoLoopback = r.NoLoopback
	return revision.WithSecrets(ctx, secrets, sync.Namespace, request, sync.Spec.SecretRef, sync.Spec.Decryption)
}
