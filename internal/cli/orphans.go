package cli

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// orphanedClusters returns the hosted clusters whose data exists, but which have no object on the hub.
func orphanedClusters(ctx context.Context, s *session) ([]controlplane.Stored, error) {
	if s.home != nil {
		return controlplane.Orphans(ctx, s.client, func(context.Context) ([]controlplane.Stored, error) {
			return local.StoredIn(s.home.ClustersDir())
		})
	}
	if !s.hub.Gates.Has(features.Hosted) {
		return nil, nil
	}
	orphans, err := controlplane.Orphans(ctx, s.client, func(ctx context.Context) ([]controlplane.Stored, error) {
		return workloads.StoredIn(ctx, s.client)
	})
	// A user who may not list namespaces still gets a status.
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return orphans, err
}

// orphanProblems says for each orphaned cluster where its data is, and what to do.
func orphanProblems(ctx context.Context, s *session) ([]string, error) {
	orphans, err := orphanedClusters(ctx, s)
	if err != nil {
		return nil, fmt.Errorf("looking for hosted clusters that the hub does not list: %w", err)
	}
	var problems []string
	for _, orphan := range orphans {
		problems = append(problems, describeOrphan(orphan, s.home != nil))
	}
	return problems, nil
}

func describeOrphan(orphan controlplane.Stored, embedded bool) string {
	switch {
	case !embedded:
		return fmt.Sprintf("the hosted cluster %s is not on the hub, and goes on running in the namespace %s; "+
			`to get it back, apply its HostedCluster with the annotation %s: "true"; `+
			"deleting that namespace erases its data",
			orphan.Cluster, orphan.Location, objectmeta.Adopt)
	case orphan.Cluster.Name == "":
		return fmt.Sprintf("%s holds data of a hosted cluster that is not on the hub, "+
			"and no readable plane.json to name it; "+
			"move that folder out of the home to keep it; `down` erases it", orphan.Location)
	}
	return fmt.Sprintf("the hosted cluster %s is not on the hub, so it is stopped, and its data is kept in %s; "+
		"to get it back, apply its HostedCluster with `up -f`; `down`, or removing that folder, erases its data",
		orphan.Cluster, orphan.Location)
}

// printOrphans warns of orphaned clusters before a command changes anything. If the hub cannot answer, that is only
// printed: the command goes on, and its next request finds the cause.
func printOrphans(ctx context.Context, s *session, display *progress.Display) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	problems, err := orphanProblems(ctx, s)
	if err != nil {
		problems = []string{err.Error()}
	}
	for _, problem := range problems {
		display.Say("hub: %s", status.Printable(problem))
	}
}
