package testenv

import (
	"context"
	"fmt"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

// GitSync is a repository whose folder hub holds a Fleet, and the GitSync that follows it.
type GitSync struct {
	*gitserver.Repository
	// Name is in the form that API takes.
	Name  string
	fleet *Fleet
}

// InGit returns a new repository for the fleet. The hub does not follow it yet.
func (f *Fleet) InGit() *GitSync {
	g := &GitSync{Repository: gitserver.New(f.t), Name: f.Text("GitSync $ID/sync"), fleet: f}
	f.Hub.Put(f.t, gitserver.Secret(f.ID, "git", g.Login()))
	f.t.Cleanup(func() {
		if f.Hub.Find(f.t, g.Name) != nil {
			f.Hub.Remove(f.t, g.Name)
		}
	})
	return g
}

// Follow applies the GitSync, with further fields of its spec.
func (g *GitSync) Follow(fields string) {
	g.fleet.Hub.Put(g.fleet.t, g.fleet.Text(fmt.Sprintf(`{apiVersion: slipway.dev/v1alpha1, kind: GitSync,
  metadata: {namespace: $ID, name: sync}, spec: {url: %q, path: hub, secretRef: {name: git}, %s}}`, g.URL, fields)))
}

// Push commits the fleet's spec as hub/fleet.yaml, with the rest of the work tree. It returns the commit.
func (g *GitSync) Push() string {
	spec, err := yaml.Marshal(map[string]any{"spec": g.fleet.Spec})
	require.NoError(g.fleet.t, err)
	const head = "apiVersion: fleetconfig.open-cluster-management.io/v1alpha1\n" +
		"kind: FleetConfig\nmetadata: {name: fleet}\n"
	return g.Commit("hub/fleet.yaml", head+string(spec))
}

// Await waits until the GitSync is in a state, with a message that names a commit and holds the phrases.
func (g *GitSync) Await(commit string, state lifecycle.State, phrases ...string) {
	g.fleet.t.Helper()
	g.fleet.Hub.Await(g.fleet.t, g.Name, state, append(g.fleet.texts(phrases), commit[:8])...)
}

// Status returns the GitSync's status.
func (g *GitSync) Status(t T) gitopsv1.GitSyncStatus {
	var sync gitopsv1.GitSync
	require.NoError(t,
		g.fleet.Hub.Get(context.Background(), client.ObjectKey{Namespace: g.fleet.ID, Name: "sync"}, &sync))
	return sync.Status
}

// Approve waits until a commit needs an approval, gives it, and returns what it was for.
func (g *GitSync) Approve(commit string) *gitopsv1.PendingCommit {
	g.Await(commit, lifecycle.StateStalled, "slipway approve sync")
	pending := g.Status(g.fleet.t).Pending
	annotation := fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, objectmeta.ApproveDeletion, pending.ID)
	g.fleet.Hub.Edit(g.fleet.t, g.Name, annotation)
	return pending
}

// History returns the history of add-on $ID-name.
func (f *Fleet) History(t T, name string) *fleetv1.AddOnHistory {
	record := &fleetv1.AddOnHistory{}
	require.NoError(t,
		f.Hub.Get(context.Background(), client.ObjectKey{Namespace: f.ID, Name: f.ID + "-" + name}, record))
	return record
}

// AwaitRevision waits until the last revision of add-on $ID-name has a number and an outcome, and returns it.
func (f *Fleet) AwaitRevision(name string, number int32, outcome fleetv1.RevisionOutcome) (last fleetv1.HistoryEntry) {
	f.t.Helper()
	Eventually(f.t, func(t T) {
		revisions := f.History(t, name).Status.Revisions
		require.NotEmpty(t, revisions)
		last = revisions[len(revisions)-1]
		require.Equal(t, fmt.Sprint(number, outcome), fmt.Sprint(last.Number, last.Outcome), "%+v", revisions)
	})
	return last
}

// RollBack holds add-on $ID-name at a revision, as `slipway rollback` does.
func (f *Fleet) RollBack(name string, rollback fleetv1.ManualRollback) {
	Eventually(f.t, func(t T) {
		var hub fleetv1.Hub
		require.NoError(t, f.Hub.Get(context.Background(), client.ObjectKey{Namespace: f.ID, Name: "fleet"}, &hub))
		record := f.History(t, name)
		rollback.From = history.DefinitionOf(&hub, record.Name)
		record.Spec.Rollbacks = append(record.Spec.Rollbacks, rollback)
		require.NoError(t, f.Hub.Update(context.Background(), record))
	})
}
