package cluster

import (
	"context"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/vms"
)

// finalize deletes what the record lists, whatever the spec says by now.
func (r *reconciler) finalize(ctx context.Context, object *powervsv1.IBMPowerVSCluster) error {
	if controllerutil.ContainsFinalizer(object, lookup.HostedClusterFinalizer) {
		return lifecycle.Waiting("InUse", "waiting until HostedCluster %s has deleted its machines",
			object.Annotations[lookup.HostedClusterAnnotation]).CheckAfter(2 * time.Second)
	}
	c, err := r.begin(ctx, object)
	if err != nil {
		return err
	}
	orphaned, err := c.tracker.Orphaned(ctx, c.cluster)
	if err != nil {
		return err
	}
	images, err := c.listImages(ctx)
	if err != nil {
		return err
	}
	if orphaned {
		return c.orphanImages(ctx, images)
	}

	hasResources, err := c.beginDeletion(ctx)
	if err != nil {
		return err
	}
	if hasResources {
		return c.deleteInfra(ctx, images)
	}

	if err := c.deleteImages(ctx, images); err != nil {
		return err
	}
	c.warnOfKeptResources()
	return nil
}

// beginDeletion reports whether the cluster may have anything to delete in the cloud.
func (c *clusterReconcile) beginDeletion(ctx context.Context) (bool, error) {
	if c.tracker.IsEmpty() && !lookup.CreatesInfra(c.object) {
		return false, nil
	}
	return c.tracker.BeginDeletion(ctx, func() error { return c.discover(ctx) }, lookup.SecretOf(c.object))
}

// discover records the cluster's resources that the record lacks. The tracker is read-only, so nothing is built.
func (c *clusterReconcile) discover(ctx context.Context) error {
	if !lookup.CreatesInfra(c.object) || len(layout.Check(c.object)) > 0 {
		return nil
	}
	return c.build(ctx)
}

// deleteInfra deletes the images, waits for those and for the machines' VMs, and then deletes the cluster's resources.
func (c *clusterReconcile) deleteInfra(ctx context.Context, images []*powervsv1.IBMPowerVSImage) error {
	// This comes first, so that a foreign VM stalls the deletion while the images still exist.
	machineVMs, err := vms.BlockingDeletion(ctx, c.Hub, c.tracker)
	if err != nil {
		return c.tracker.Classify(err)
	}
	if err := c.deleteImages(ctx, images); err != nil {
		return err
	}
	if len(machineVMs) > 0 {
		names := lifecycle.FirstFew(machineVMs)
		return c.tracker.Classify(lifecycle.Waiting("Deleting", "waiting for its machines to be deleted: %s", names))
	}

	c.warnOfKeptResources()
	if err := rules.CheckImagesDeleted(&c.tracker.Record, images); err != nil {
		return err
	}
	if err := c.tracker.ReleaseAdoptedByOthers(ctx); err != nil {
		return c.tracker.Classify(err)
	}
	return c.tearDown(ctx, c.tracker.Entries)
}

// warnOfKeptResources names the resources that stay although the user may expect them to be deleted with the cluster.
func (c *clusterReconcile) warnOfKeptResources() {
	// In a managed workspace, orphaned VMs would have stalled the deletion.
	orphanedVMs := meta.FindStatusCondition(c.object.Status.Conditions, conditionOrphanedVMs)
	if orphanedVMs != nil && !c.object.Status.ServiceInstance.ControllerCreated {
		c.warn(lifecycle.EventLeftBehind, orphanedVMs.Message)
	}

	if !objectmeta.Adopts(c.object) && !objectmeta.Adopts(c.cluster) {
		return
	}
	var unmanaged []string
	for _, entry := range c.tracker.Entries {
		if entry.Unmanaged {
			unmanaged = append(unmanaged, entry.String())
		}
	}
	if len(unmanaged) > 0 {
		c.warn(lifecycle.EventKept, "what was not adopted stays in IBM Cloud: "+strings.Join(unmanaged, ", "))
	}
}
