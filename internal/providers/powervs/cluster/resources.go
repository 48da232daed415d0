package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
)

// desired describes one of the cluster's resources. An existing one is used if the user has named it.
func (c *clusterReconcile) desired(kind ibm.Kind, place ibm.Place, name layout.Named) rules.Desired {
	return rules.Desired{
		Ref:               ibm.Ref{Kind: kind, Place: place, ID: name.ID},
		Name:              name.Name,
		MayBeUnmanaged:    name.Given,
		ListedForAdoption: layout.IsListedForAdoption(c.object, kind, name.Name),
		HoldsData:         rules.HoldsData(&c.tracker.Record, kind),
		SpecHash:          rules.ClusterSpecHash(c.object.Spec, c.apiPort(), kind),
	}
}

// ifMayBuild returns a Prepare that allows a create request unless the cluster cannot get its machines.
func (c *clusterReconcile) ifMayBuild(create tracker.Create) tracker.Prepare {
	return func(ctx context.Context) (tracker.Create, error) { return create, c.checkMayBuild(ctx) }
}

// ifRouterIsReady is ifMayBuild for a resource that needs a workspace's Power Edge Router.
func (c *clusterReconcile) ifRouterIsReady(workspace *ibm.Resource, create tracker.Create) tracker.Prepare {
	return func(ctx context.Context) (tracker.Create, error) {
		if err := c.checkMayBuild(ctx); err != nil {
			return nil, err
		}
		state, err := c.tracker.Cloud.EdgeRouterState(ctx, workspace.Ref)
		if err != nil {
			return nil, err
		}
		return create, rules.CheckEdgeRouter(workspace, state)
	}
}

func (c *clusterReconcile) checkMayBuild(ctx context.Context) error {
	images, err := c.listImages(ctx)
	if err != nil {
		return err
	}
	return rules.CheckMayBuild(&c.tracker.Record, c.workspaceErr, images)
}

// statusOf returns the status entry for a resource.
func (c *clusterReconcile) statusOf(resource *ibm.Resource) powervsv1.Part {
	return powervsv1.Part{ID: resource.ID, ControllerCreated: c.tracker.Owns(resource)}
}

// setStatus updates a status entry. A resource that could not be read just now is nil, and keeps its entry.
func (c *clusterReconcile) setStatus(status *powervsv1.Part, resource *ibm.Resource) {
	if resource != nil {
		*status = c.statusOf(resource)
	}
}

// setCondition sets one of the conditions that users of the IBM Cloud provider wait for, and returns the worst error.
func (c *clusterReconcile) setCondition(condition string, errs ...error) error {
	err := c.tracker.WorstError(errs...)
	lifecycle.SetOutcome(c.object, &c.object.Status.Conditions, condition, err)
	return err
}

func (c *clusterReconcile) warn(reason, message string) {
	c.Events.Eventf(c.object, nil, corev1.EventTypeWarning, reason, "Reconcile", "%s", message)
}
