package ui

import (
	"fmt"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

// snapshot is the hub at one moment, with what several pages need of it. It never changes.
type snapshot struct {
	status.Overview
	// lost, if set, is why the hub cannot be read. The overview is then empty.
	lost error
	hub  action.Hub

	// clusters and addOns have those with problems first.
	clusters  []status.Cluster
	addOns    []status.AddOnSummary
	totals    status.Totals
	problems  []status.Problem
	remarks   []string
	approvals []approvalItem
}

func newSnapshot(overview status.Overview, hub action.Hub) *snapshot {
	return &snapshot{
		Overview:  overview,
		hub:       hub,
		clusters:  overview.ProblemsFirst(),
		addOns:    status.ProblemsFirst(overview.ByAddOn()),
		totals:    overview.Totals(),
		problems:  overview.Problems(),
		remarks:   overview.Remarks(),
		approvals: approvalItems(action.FindPending(overview, apply.Subject{})),
	}
}

func findCluster(all status.Overview, name status.ClusterName) (status.Cluster, error) {
	for _, cluster := range all.Clusters {
		if cluster.ID() == name {
			return cluster, nil
		}
	}
	return status.Cluster{}, notFound(fmt.Sprintf("There is no cluster named %s.", name.Label()))
}
