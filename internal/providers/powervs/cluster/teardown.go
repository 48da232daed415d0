package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// tearDown deletes, in parallel, those of the entries that none of the others uses. It returns nil once all are gone.
func (c *clusterReconcile) tearDown(ctx context.Context, entries []*rules.Entry) error {
	var errs []error
	// An entry is recorded after those that it uses. Going backward, one that is gone frees them in the same reconcile.
	for _, entry := range slices.Backward(entries) {
		if rules.HasDependents(&c.tracker.Record, entry, entries, time.Now()) {
			errs = append(errs,
				lifecycle.Waiting("Deleting", "%s is waiting for the resources that use it to be deleted", entry))
			continue
		}
		errs = append(errs, c.remove(ctx, entry, entries))
	}
	return c.tracker.WorstError(errs...)
}

// remove deletes the resource of one of the entries that are to be deleted.
func (c *clusterReconcile) remove(ctx context.Context, entry *rules.Entry, toDelete []*rules.Entry) error {
	result := c.tracker.Remove(ctx, entry, c.beforeDelete)
	failure := cloud.FailureOf(result)
	if entry.Kind != ibm.DHCPServer || !failure.Busy || failure.Status != http.StatusBadRequest {
		return result
	}

	entry.MarkBlocked(time.Now())
	if err := c.tracker.Save(ctx); err != nil {
		return err
	}
	workspace := c.tracker.First(ibm.Workspace)
	withWorkspace := slices.Contains(toDelete, workspace) && !workspace.Unmanaged
	forced := objectmeta.Forced(c.object) || objectmeta.Forced(c.cluster)

	result = rules.AfterDHCPRefusal(entry, result, withWorkspace, forced, time.Now())
	if reason, keep := errors.AsType[rules.KeepError](result); keep {
		return c.tracker.Keep(ctx, entry, reason)
	}
	return result
}

func (c *clusterReconcile) beforeDelete(ctx context.Context, resource *ibm.Resource) error {
	switch {
	case resource.Kind == ibm.Workspace && ibm.MayHoldResources(resource):
		return c.checkWorkspaceEmpty(ctx, resource)
	case resource.Kind == ibm.Storage && resource.Phase == ibm.Ready:
		return c.emptyStorage(ctx, resource)
	case resource.Kind == ibm.SecurityGroup:
		return c.removeRulesNamingGroups(ctx, resource)
	}
	return nil
}

// checkWorkspaceEmpty returns an error while a workspace holds VMs, images or volumes.
func (c *clusterReconcile) checkWorkspaceEmpty(ctx context.Context, workspace *ibm.Resource) error {
	// This expires the cached lists of all kinds in the workspace.
	c.tracker.Cloud.Reread(ibm.Image, workspace.Inside())

	entry := c.tracker.ManagedEntry(workspace)
	for _, kind := range []ibm.Kind{ibm.VM, ibm.Image, ibm.Volume} {
		contents, err := c.tracker.Cloud.List(ctx, kind, workspace.Inside())
		if err != nil {
			return err
		}
		if kind == ibm.Volume && len(contents) > 0 {
			entry.MarkBlocked(time.Now())
			if err := c.tracker.Save(ctx); err != nil {
				return err
			}
		}

		contents = rules.WithoutDHCPServer(&c.tracker.Record, contents)
		if err := rules.CheckWorkspaceEmpty(entry, contents, time.Now()); err != nil {
			return err
		}
	}
	return nil
}

// removeRulesNamingGroups breaks cycles: two security groups that name each other could never be deleted.
func (c *clusterReconcile) removeRulesNamingGroups(ctx context.Context, group *ibm.Resource) error {
	for id, rule := range group.Rules {
		if rule.Group == "" {
			continue
		}
		if err := c.tracker.Cloud.RemoveRule(ctx, group.Ref, id); err != nil {
			return fmt.Errorf("removing a rule of %s: %w", group, err)
		}
	}
	return nil
}
