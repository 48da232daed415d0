package diff

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// connector connects to spokes, with the kubeconfigs that it reads from a hub or from a projection of one.
type connector struct {
	Options
	from client.Reader
}

func (f *fleetDiff) connector() connector { return connector{Options: f.Options, from: f.Projection} }

// connect connects to a spoke's cluster as the hub would. The connection ends with ctx.
func (c connector) connect(ctx context.Context, spoke *fleetv1.Spoke) (remote.State, error) {
	config, err := c.restConfigOf(ctx, spoke)
	if err != nil {
		return remote.State{}, err
	}
	// In a simulation, connecting to a new spoke would start a simulated cluster, and a diff must change nothing.
	newInSimulation := c.Reroute != nil && !lifecycle.Exists(spoke)
	if config == nil || newInSimulation {
		return remote.State{Phase: remote.Absent}, nil
	}

	registry := remote.NewRegistry(ctx, c.Reroute)
	changed := make(chan struct{}, 1)
	registry.OnChange(func(string) {
		select {
		case changed <- struct{}{}:
		default: // A notification is pending already.
		}
	})

	location, _ := addon.LocateKubeconfig(spoke.Namespace, addon.AccessOf(spoke.Spec.SpokeCluster))
	cluster := registry.Connect(spoke.Name, remote.Target{
		Config:              config,
		KubeconfigNamespace: location.Secret.Namespace,
		ExpectsNodes:        c.expectsNodes(ctx, spoke),
	})
	for cluster.Phase == remote.Unknown {
		select {
		case <-changed:
			cluster = registry.State(spoke.Name)
		case <-ctx.Done():
			return cluster, ctx.Err()
		}
	}
	if cluster.Phase != remote.Reachable {
		return cluster, errors.New(cluster.Cause)
	}
	return cluster, nil
}

// expectsNodes takes a Cluster that cannot be read for none. That decides only whether the diff lists a hook's Job.
func (c connector) expectsNodes(ctx context.Context, spoke *fleetv1.Spoke) bool {
	cluster := &clusterv1.Cluster{}
	if ref := spoke.Spec.ClusterRef; ref != nil {
		_ = c.from.Get(ctx, client.ObjectKey{Namespace: spoke.Namespace, Name: ref.Name}, cluster)
	}
	return addon.ExpectsNodes(spoke.Spec.SpokeCluster, cluster)
}

// restConfigOf returns the hub's access to a spoke's cluster, or nil if the kubeconfig Secret does not exist yet.
func (c connector) restConfigOf(ctx context.Context, spoke *fleetv1.Spoke) (*rest.Config, error) {
	if err := c.checkAccess(ctx, spoke); err != nil {
		return nil, err
	}
	location, inSecret := addon.LocateKubeconfig(spoke.Namespace, addon.AccessOf(spoke.Spec.SpokeCluster))
	if !inSecret {
		return c.HubAccess, nil // The spoke is the hub itself.
	}
	var secret corev1.Secret
	if err := c.from.Get(ctx, location.Secret, &secret); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	config, err := kubeconfig.ParseForDelivery(secret.Data[location.Key], location.Context)
	if err != nil {
		return nil, fmt.Errorf("key %s of Secret %s %w", location.Key, location.Secret, err)
	}
	return config, nil
}
