package rules

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// resendDeleteAfter is when a delete request that was accepted, but has had no visible effect, is sent again.
	resendDeleteAfter = 5 * time.Minute
	// bootVolumeLag is how long the boot volume of a deleted VM may stay.
	bootVolumeLag = 5 * time.Minute
	// dhcpDeletionTimeout is how long a DHCP server may refuse its deletion for VMs that are gone.
	dhcpDeletionTimeout = 10 * time.Minute
)

// KeepError is the reason why a managed resource is left in IBM Cloud instead of being deleted.
type KeepError string

func (k KeepError) Error() string { return string(k) }

// Parent describes an object whose deletion policy its children follow.
type Parent struct {
	Exists      bool
	Terminating bool
	// Orphans is true if the parent has the orphan policy.
	Orphans bool
}

// AnyOrphans reports whether one of the parents has the orphan policy.
func AnyOrphans(parents []Parent) bool {
	return slices.ContainsFunc(parents, func(parent Parent) bool { return parent.Orphans })
}

// OrphanedByParent reports whether a parent's policy has an object leave its resources in the cloud. The policy counts
// only if the parent is deleted too: a machine that is merely replaced does not leave its VM behind. For a parent that
// is already gone, the record has the policy.
func OrphanedByParent(record *Record, parents []Parent, namespaceTerminating bool) bool {
	return slices.ContainsFunc(parents, func(parent Parent) bool {
		if !parent.Exists && record.ParentOrphans {
			return true
		}
		return parent.Orphans && (parent.Terminating || namespaceTerminating)
	})
}

// NothingToDelete reports whether a record proves that its object manages no resource.
func NothingToDelete(record *Record) bool {
	return record.Complete && !slices.ContainsFunc(record.Entries, func(entry *Entry) bool { return !entry.Unmanaged })
}

// SecretsForDeletion returns the credentials to try in turn: those that the spec names, then the recorded ones.
func SecretsForDeletion(record *Record, fromSpec []string) []string {
	secrets := slices.Clone(fromSpec)
	if len(record.Entries) > 0 {
		secrets = append(secrets, record.Secret)
	}
	return slices.Compact(secrets)
}

// MayDeleteWithoutLogin reports whether an object that could not log in may be removed all the same. If it never sent a
// create request, credentials that do not work must not keep it for ever.
func MayDeleteWithoutLogin(record *Record, loginErr error) bool {
	return len(record.Entries) == 0 && !IsTransient(loginErr)
}

// IsTransient reports whether an error is a failure to find something out. Waiting and Stalled are findings.
func IsTransient(err error) bool {
	if outcome, ok := errors.AsType[*lifecycle.Error](err); ok {
		return outcome.State == lifecycle.StateRetrying
	}
	return err != nil
}

// MayDelete reports whether an entry's resource is for this object, and this release, to delete.
func MayDelete(entry *Entry) (bool, error) {
	if entry.Unmanaged {
		return false, nil
	}
	if !entry.Kind.Known() {
		return false, lifecycle.Stalled("UnknownKind",
			"%s was made by a later release of Slipway, which has to delete it too", entry)
	}
	return true, nil
}

// AwaitsDeleteRequest reports whether an entry, which may be nil, is of a managed resource with a known id, for which
// no delete request has been accepted yet.
func AwaitsDeleteRequest(entry *Entry) bool {
	return entry != nil && !entry.Unmanaged && entry.ID != "" && entry.DeletedAt.IsZero()
}

// DeletionInProgress reports whether to wait for an earlier delete request instead of sending one.
func DeletionInProgress(entry *Entry, live *ibm.Resource, now time.Time) bool {
	return live.Phase == ibm.Deleting || now.Sub(entry.DeletedAt) < resendDeleteAfter
}

// WaitingForDeletion returns the outcome of waiting until a resource is gone.
func WaitingForDeletion(resource fmt.Stringer) error {
	return lifecycle.Waiting("Deleting", "waiting for %s to be deleted", resource)
}

// CheckStillOwned returns a KeepError if a resource now has another owner's tags.
func (c Claimant) CheckStillOwned(owner ibm.OwnerTags) error {
	if c.IsOtherOwner(owner) {
		return KeepError("it now belongs to " + owner.String())
	}
	return nil
}

// TagHolder returns the managed entry whose owner tags decide whether an entry without tags may be deleted.
// It returns nil if there is none, or if the deletion is not in question.
func TagHolder(record *Record, entry *Entry) *Entry {
	if entry.TaggedVia == "" || entry.Unmanaged || !entry.DeletedAt.IsZero() {
		return nil
	}
	return record.find(func(other *Entry) bool { return other.ID == entry.TaggedVia && !other.Unmanaged })
}

// usedBy gives the order of deletion: for each kind, the kinds that have to be deleted first.
var usedBy = map[ibm.Kind][]ibm.Kind{
	ibm.Gateway:       {ibm.Connection},
	ibm.SecurityGroup: {ibm.LoadBalancer},
	ibm.Storage:       {ibm.StorageKey},
	ibm.Subnet:        {ibm.LoadBalancer},
	ibm.VPC:           {ibm.Connection, ibm.LoadBalancer, ibm.SecurityGroup, ibm.Subnet},
	ibm.Workspace:     {ibm.Connection, ibm.DHCPServer},
}

// HasDependents reports whether an entry has to wait for others that are to be deleted, and are still in the record.
func HasDependents(record *Record, entry *Entry, toDelete []*Entry, now time.Time) bool {
	return slices.ContainsFunc(record.Entries, func(other *Entry) bool {
		return slices.Contains(toDelete, other) &&
			slices.Contains(usedBy[entry.Kind], other.Kind) &&
			!isStuckDHCPServer(other, now)
	})
}

// isStuckDHCPServer is true of a server that may never accept its deletion. It is deleted with its workspace.
func isStuckDHCPServer(entry *Entry, now time.Time) bool {
	return entry.Kind == ibm.DHCPServer && entry.DeletedAt.IsZero() && entry.isBlockedFor(dhcpDeletionTimeout, now)
}

// AfterDHCPRefusal decides about a DHCP server whose deletion was refused because of attached VMs. It returns the
// refusal while that may pass, or while the server may still go with its workspace.
func AfterDHCPRefusal(server *Entry, refusal error, withWorkspace, forced bool, now time.Time) error {
	switch {
	case !isStuckDHCPServer(server, now), withWorkspace:
		return refusal
	case forced:
		return KeepError(refusal.Error())
	}
	return lifecycle.Stalled("Refused", "%v; remove what is attached to its network, or leave it with --force", refusal)
}

// WithoutDHCPServer returns a workspace's VMs, except for the cluster's DHCP server, which may be listed as one.
func WithoutDHCPServer(record *Record, vms []ibm.Resource) []ibm.Resource {
	server := record.First(ibm.DHCPServer)
	isServer := func(vm ibm.Resource) bool { return server != nil && !server.Unmanaged && vm.ID == server.ID }
	return slices.DeleteFunc(slices.Clone(vms), isServer)
}

// CheckWorkspaceEmpty is given the resources of one kind in a workspace that is to be deleted. Any that is not being
// deleted keeps the workspace: a workspace costs nothing, and deleting it would destroy the data in it.
// A bootable volume may be that of a VM that has just been deleted, and is waited for at first.
func CheckWorkspaceEmpty(workspace *Entry, contents []ibm.Resource, now time.Time) error {
	var waiting error
	for i := range contents {
		content := &contents[i]
		mayLinger := content.Bootable && !workspace.isBlockedFor(bootVolumeLag, now)
		if content.Phase != ibm.Deleting && !mayLinger {
			return KeepError("it holds " + content.String())
		}
		if waiting == nil {
			waiting = WaitingForDeletion(content)
		}
	}
	return waiting
}
