package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

// finalize deletes in an order in which each step still has what it needs: load balancers, DNS records, the parts
// with the machines, NodePools, images, and what createInfra has built. In-use finalizers keep the Secrets with the API
// keys until the end.
func (r *reconciler) finalize(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	parts, pools, err := readParts(ctx, r.live, hosted)
	if err != nil {
		return err
	}
	if objectmeta.Orphans(hosted) {
		return r.orphanParts(ctx, hosted, parts)
	}

	if err := r.releaseControlPlane(ctx, hosted, parts.ControlPlane); err != nil {
		return err
	}
	// If the ingress API key does not work, the object stays, but the machines, which cost money, are still deleted.
	dnsErr := r.ingress.Remove(ctx, hosted)
	if dnsErr != nil && !lifecycle.IsStalled(dnsErr) {
		return dnsErr
	}
	if err := r.deleteParts(ctx, hosted, parts); err != nil {
		return err
	}
	if err := r.deletePools(ctx, pools); err != nil {
		return err
	}
	if err := r.deleteImages(ctx, hosted); err != nil {
		return err
	}
	if rules.CreatesInfra(hosted) {
		if err := r.infra.RemoveNetwork(ctx, hosted); err != nil {
			return err
		}
	}

	if dnsErr != nil {
		return fmt.Errorf("only its DNS record is left, which --orphan would leave: %w", dnsErr)
	}
	if rules.CreatesInfra(hosted) {
		return r.infra.RemoveServiceIDs(ctx, hosted)
	}
	return nil
}

// deleteParts deletes one part at a time, and returns nil once all are gone.
func (r *reconciler) deleteParts(ctx context.Context, hosted *hostedv1.HostedCluster, parts rules.Parts) error {
	remaining := parts.OwnedBy(hosted)
	if len(remaining) == 0 {
		return nil
	}

	next := remaining[0]
	if err := lifecycle.Delete(ctx, r.hub, next.Object); err != nil {
		return err
	}
	if err := r.awaitMachines(ctx, hosted); err != nil {
		return err
	}
	return rules.ExplainDeletion(next, parts)
}

// awaitMachines reports the cluster's terminating machines, if there are any.
func (r *reconciler) awaitMachines(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	var machines powervsv1.IBMPowerVSMachineList
	ofCluster := client.MatchingLabels(clusterNameLabel(hosted))
	if err := r.hub.List(ctx, &machines, client.InNamespace(hosted.Namespace), ofCluster); err != nil {
		return err
	}

	var outcomes []lifecycle.Outcome
	for i := range machines.Items {
		machine := &machines.Items[i]
		if machine.DeletionTimestamp != nil {
			outcome := lifecycle.Terminating(machine, machine.Status.Conditions)
			outcomes = append(outcomes, outcome.Of("machine "+machine.Name))
		}
	}
	// The cache lists in random order, and the message should not change with that.
	slices.SortFunc(outcomes, func(a, b lifecycle.Outcome) int { return strings.Compare(a.Message, b.Message) })
	return lifecycle.Worst(outcomes)
}

// deletePools returns nil once there are no pools.
func (r *reconciler) deletePools(ctx context.Context, pools []hostedv1.NodePool) error {
	var outcomes []lifecycle.Outcome
	for i := range pools {
		pool := &pools[i]
		if err := lifecycle.Delete(ctx, r.hub, pool); err != nil {
			return err
		}
		outcomes = append(outcomes, lifecycle.Terminating(pool, pool.Status.Conditions).Of("NodePool "+pool.Name))
	}
	return lifecycle.Worst(outcomes)
}

// deleteImages returns nil once the images that the pools have imported are gone.
func (r *reconciler) deleteImages(ctx context.Context, hosted *hostedv1.HostedCluster) error {
	var images powervsv1.IBMPowerVSImageList
	owned := client.MatchingLabels(r.ownerLabels(hosted))
	if err := r.live.List(ctx, &images, client.InNamespace(hosted.Namespace), owned); err != nil {
		return err
	}

	var outcomes []lifecycle.Outcome
	for i := range images.Items {
		image := &images.Items[i]
		if err := lifecycle.Delete(ctx, r.hub, image); err != nil {
			return err
		}
		outcomes = append(outcomes, lifecycle.Terminating(image, image.Status.Conditions).Of("image "+image.Name))
	}
	return lifecycle.Worst(outcomes)
}

// orphanParts makes the parts outlive the HostedCluster.
func (r *reconciler) orphanParts(ctx context.Context, hosted *hostedv1.HostedCluster, parts rules.Parts) error {
	r.Clients.Close(client.ObjectKeyFromObject(hosted))
	for _, part := range parts.OwnedBy(hosted) {
		// Remove the finalizer first, since nothing would remove it from a part that has no owner.
		if err := r.removeServicesFinalizer(ctx, part.Object); err != nil {
			return err
		}
		if err := lifecycle.RemoveOwnerReference(ctx, r.hub, part.Object, hosted); err != nil {
			return err
		}
	}
	if rules.CreatesInfra(hosted) {
		return r.infra.Orphan(ctx, hosted)
	}
	return nil
}
