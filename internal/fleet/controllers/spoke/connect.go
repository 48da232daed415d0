package spoke

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	ocmv1 "open-cluster-management.io/api/cluster/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/shard"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// connection identifies one of a Spoke's connections: to its cluster, or to the cluster that hosts its agent.
type connection struct {
	name   string
	access fleetv1.Access
	// joined points to the status field that records which cluster was reached.
	joined **fleetv1.JoinedCluster
}

// report records the state of the connection to the Spoke's own cluster, for the other replicas.
func (c connection) report(spoke *fleetv1.Spoke, cluster remote.State) remote.State {
	if c.name == spoke.Name {
		spoke.Status.Connection = shard.Report(cluster)
	}
	return cluster
}

// hostSuffix follows the Spoke's name in the name of its host connection.
const hostSuffix = "/host"

func clusterConnection(spoke *fleetv1.Spoke) connection {
	return connection{name: spoke.Name, access: addon.AccessOf(spoke.Spec.SpokeCluster), joined: &spoke.Status.Joined}
}

func hostConnection(spoke *fleetv1.Spoke) connection {
	return connection{name: spoke.Name + hostSuffix, access: spoke.Spec.Access, joined: &spoke.Status.Host}
}

// connect keeps a connection to the cluster open, and records its state in the Spoke and the ManagedCluster.
func (r *reconciler) connect(
	ctx context.Context, spoke *fleetv1.Spoke, managed *ocmv1.ManagedCluster, creds credentials,
) (remote.State, error) {
	cluster, err := r.dialAndRecord(ctx, spoke, clusterConnection(spoke), creds)
	if err != nil {
		return cluster, err
	}

	switch cluster.Phase {
	case remote.Reachable:
		spoke.Status.Server = creds.target.Config.Host
		spoke.Status.Version = cluster.Version
	case remote.Absent:
		spoke.Status.Server = ""
		spoke.Status.Version = ""
	}
	return cluster, r.reportManagedCluster(ctx, spoke, managed, cluster)
}

// connectHost returns an error unless the cluster that hosts the agent is reachable.
func (r *reconciler) connectHost(ctx context.Context, spoke *fleetv1.Spoke) (remote.State, error) {
	conn := hostConnection(spoke)
	creds, err := r.resolveCredentials(ctx, spoke, conn.access)
	if err != nil {
		return remote.State{}, err
	}
	host, err := r.dialAndRecord(ctx, spoke, conn, creds)
	if err != nil {
		return host, err
	}

	host.Cause = "the cluster that hosts its agent: " + host.Cause
	return host, reachabilityError(creds, host)
}

// dialAndRecord dials a cluster, and records its identity in the Spoke's status.
func (r *reconciler) dialAndRecord(
	ctx context.Context, spoke *fleetv1.Spoke, conn connection, creds credentials,
) (remote.State, error) {
	cluster, err := r.dial(ctx, spoke, conn, creds)
	if err != nil {
		return cluster, err
	}

	switch cluster.Phase {
	case remote.Unknown:
		// After a restart the status is most likely still true, so leave it alone until the first probe returns.
		if lifecycle.Assess(spoke, spoke.Status.Status) != lifecycle.NotObserved {
			return cluster, lifecycle.ErrUndecided
		}
		return cluster, lifecycle.Waiting(addon.ReasonConnecting, "connecting to %s", creds.target.Config.Host)
	case remote.Reachable:
		*conn.joined = &fleetv1.JoinedCluster{ID: cluster.ID, Cluster: creds.clusterName, Access: *creds.DeepCopy()}
	case remote.Absent:
		*conn.joined = nil
	case remote.Unreachable:
	}
	return cluster, nil
}

// dial opens or reuses the connection, and returns its state without waiting.
func (r *reconciler) dial(
	ctx context.Context, spoke *fleetv1.Spoke, conn connection, creds credentials,
) (remote.State, error) {
	// Unchanged credentials may lead to a rebuilt cluster. Changed credentials must lead to the cluster that was
	// joined, for as long as that cluster exists.
	joined := *conn.joined
	if joined != nil && !equality.Semantic.DeepEqual(joined.Access, creds.Access) {
		former, err := r.resolveCredentials(ctx, spoke, joined.Access)
		if err != nil {
			return remote.State{}, err
		}
		if former.unavailable.Phase != remote.Absent {
			creds.target.WantID = joined.ID
			creds.unavailable.Phase = remote.Unreachable // Not Absent: the former cluster still has the add-ons.
		}
	}

	if creds.target.Config == nil {
		r.Clusters.Withhold(conn.name, creds.unavailable)
		return conn.report(spoke, creds.unavailable), nil
	}
	creds.target.Request = spoke.Annotations[objectmeta.ReconcileRequest]
	return conn.report(spoke, r.Clusters.Connect(conn.name, creds.target)), nil
}

// redial dials with the credentials that last worked, because they lead to the cluster that has the add-ons.
func (r *reconciler) redial(ctx context.Context, spoke *fleetv1.Spoke, conn connection) (remote.State, error) {
	if joined := *conn.joined; joined != nil {
		conn.access = joined.Access
	}
	creds, err := r.resolveCredentials(ctx, spoke, conn.access)
	if err != nil {
		return remote.State{}, err
	}
	return r.dial(ctx, spoke, conn, creds)
}
