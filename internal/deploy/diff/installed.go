package diff

import (
	"context"
	"errors"
	"fmt"
	"slices"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inputs"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Installed is one add-on on one cluster, as the hub has assigned it.
type Installed struct {
	applier.Wanted
	// Cluster is the name under which templates know the cluster.
	Cluster string
	// Desired says where the values come from. It is nil if the cluster has another revision than its definition
	// asks for, as during a rollout and after a rollback.
	Desired *desired.AddOn
	// Paused is true if the add-on is paused on only this cluster.
	Paused bool

	spoke *fleetv1.Spoke
}

// ErrNoRevision means that a cluster has not been given a revision of an add-on yet.
var ErrNoRevision = errors.New("the cluster has not been given a revision of the add-on yet")

// ReadInstalled reads an add-on's revision on a cluster from the hub. It reads nothing of other clusters.
func ReadInstalled(ctx context.Context, spoke client.ObjectKey, name string, options Options) (Installed, error) {
	hub := options.Hub
	installed := Installed{Wanted: applier.Wanted{Name: name}, spoke: &fleetv1.Spoke{}}
	if err := hub.Get(ctx, spoke, installed.spoke); err != nil {
		return installed, err
	}
	var current addonv1alpha1.ManagedClusterAddOn
	err := hub.Get(ctx, client.ObjectKey{Namespace: spoke.Name, Name: name}, &current)
	if client.IgnoreNotFound(err) != nil {
		return installed, err
	}
	installed.Cluster = addon.ClusterName(installed.spoke)
	installed.Paused = objectmeta.Paused(&current)
	installed.Assignment = addon.AssignmentOf(&current)
	if installed.Assignment.Template == "" {
		return installed, ErrNoRevision
	}

	loader := inputs.Loader{
		Cache:         hub.Client,
		Live:          hub.Client,
		Library:       revision.NewLibrary(hub.Client, hub.Client),
		Tenancy:       hub.Tenancy,
		HasClusterAPI: hub.Gates.Has(features.ClusterAPI),
	}
	installed.Content, err = loader.Library.Assigned(ctx, &current)
	if err != nil {
		return installed, err
	}
	installed.Desired = installed.desiredIfSame(ctx, loader)
	return installed, nil
}

// desiredIfSame takes a desired state that cannot be worked out for another one. The Spoke's status has the cause.
func (i Installed) desiredIfSame(ctx context.Context, loader inputs.Loader) *desired.AddOn {
	state, err := loader.Load(ctx, i.spoke)
	if err != nil {
		return nil
	}
	wanted, found := state.Find(i.Name)
	if !found || wanted.Blocked != nil || wanted.Revision.Outdated || wanted.Rollback.Revision != 0 {
		return nil
	}
	choice, err := loader.Library.Choose(ctx, wanted, wanted.Assignment.Template)
	if err != nil || choice.Template != i.Assignment.Template || choice.Values != i.Assignment.Values {
		return nil
	}
	return &wanted
}

// Objects asks the cluster for the add-on's objects and their health, the unhealthy ones and then the workloads first.
// Secret values in their names and messages are masked.
func (i Installed) Objects(ctx context.Context, options Options) ([]applier.ObjectHealth, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	cluster, err := connector{Options: options, from: options.Hub.Client}.connect(ctx, i.spoke)
	if err != nil {
		return nil, fmt.Errorf("the cluster cannot be reached from here: %w", err)
	}
	if cluster.Phase == remote.Absent {
		return nil, errors.New("the cluster does not exist yet")
	}

	objects, err := applier.Observe(ctx, cluster, options.HubID, i.spoke.Name, i.Name)
	masker := revision.Masker(i.Content.Values)
	if err != nil {
		return nil, errors.New(masker.Replace(err.Error()))
	}
	for j := range objects {
		object := &objects[j]
		object.ID.Namespace = masker.Replace(object.ID.Namespace)
		object.ID.Name = masker.Replace(object.ID.Name)
		object.Message = masker.Replace(object.Message)
	}
	slices.SortStableFunc(objects, func(a, b applier.ObjectHealth) int { return rankOf(a) - rankOf(b) })
	return objects, nil
}

func rankOf(object applier.ObjectHealth) int {
	switch {
	case object.State != applier.ObjectHealthy:
		return 0
	case render.StageOf(object.ID.GroupKind()) == render.Workloads:
		return 1
	}
	return 2
}
