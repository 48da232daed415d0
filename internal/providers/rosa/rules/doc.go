// Package rules holds the decisions of the ROSA controllers as pure functions: they call no API and read no clock.
// A controller reads the current state, calls a rule, and acts on the result.
//
// A rule that refuses or has to wait returns a lifecycle error, which becomes the object's status.
//
//   - cluster.go: create, adopt or refuse a cluster; replace a failed install; delete a cluster.
//   - pool.go: the same for a machine pool, and when a pool is ready.
//   - changes.go: what an edit of the spec sends to the Red Hat API.
//   - immutable.go: which edits are refused.
//   - upgrade.go: the steps of an upgrade.
//   - channel.go: the channel that an upgrade needs.
//   - auth.go: OIDC providers and break-glass credentials.
package rules

import "strings"

// Action is what a controller has to do next with a cluster or a pool.
type Action string

const (
	// Keep means that the resource belongs to the object, and stays.
	Keep Action = "Keep"
	// Create means that there is no such resource.
	Create Action = "Create"
	// Adopt means that the resource exists, and does not belong to the object yet.
	Adopt Action = "Adopt"
	// Replace means that the resource is deleted, so that a later reconcile creates it again.
	Replace Action = "Replace"
	// ResetRecord means that the record is out of date, and that a later reconcile has to start from the spec.
	ResetRecord Action = "ResetRecord"
)

// withDetail appends a detail from the Red Hat API to a message, if there is one.
func withDetail(message, detail string) string {
	return strings.TrimSuffix(message+": "+detail, ": ")
}
