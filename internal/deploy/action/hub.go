// Package action holds what a person can do to a running hub: approve, retry and roll back. The command line and the
// web page share it. Each action is first worked out, so that it can be shown, and then sent.
package action

import (
	"context"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

// Poll returns the steps that are being waited for.
type Poll = func(context.Context) ([]status.Step, error)

// Hub is a connection to a running hub.
type Hub struct {
	diff.Options
	// User returns who acts, for the record. It may be empty.
	User     func(context.Context) string
	Overview func(context.Context) (status.Overview, error)
	// Await returns nil once all steps are ready.
	Await func(context.Context, Poll) error
}

// Filter keeps the clusters and fleets that a subject is about.
func Filter(all status.Overview, subject apply.Subject) status.Overview {
	if subject.GitSync != nil {
		return all.DependingOn([]manifest.Ref{subject.GitSync.Ref()})
	}
	if subject.Cluster != nil {
		all = all.Named(subject.Cluster.Namespace, subject.Cluster.Name)
	}
	if subject.AddOn != "" {
		all = all.WithAddOn(subject.AddOn)
	}
	return all
}
