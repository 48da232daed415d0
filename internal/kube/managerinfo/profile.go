// Package managerinfo holds what a manager in a management cluster publishes about itself for the command line.
package managerinfo

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Lease is the name of the leader election Lease.
const Lease = "slipway-manager"

// ReplicaLabel is on the Lease that each replica holds while it serves a share of the spokes.
const ReplicaLabel = "slipway.dev/replica"

// ConfigMapKey locates the ConfigMap with the Profile. The chart does not own it, so that the hub's id outlives
// an uninstall.
var ConfigMapKey = client.ObjectKey{Namespace: objectmeta.SystemNamespace, Name: "slipway-hub"}

// Profile is a hub's id and features. Its stored form must stay readable by later releases.
type Profile struct {
	HubID string
	Gates features.Gates
	// AdminNamespaces is nil for a manager that knows no teams.
	AdminNamespaces []string
}

// Of reads a profile from its ConfigMap.
func Of(stored *corev1.ConfigMap) Profile {
	var gates features.Gates
	var domains features.Domains
	_ = json.Unmarshal([]byte(stored.Data["gates"]), &gates)
	_ = domains.Set(stored.Data["domains"])
	if stored.Data["clusterAPI"] == "true" {
		domains |= features.ClusterAPI
	}
	gates.Without = ^domains
	profile := Profile{HubID: stored.Data["id"], Gates: gates}
	if list, stated := stored.Data["adminNamespaces"]; stated {
		profile.AdminNamespaces = strings.Split(list, ",")
	}
	return profile
}

// Data returns the profile as the data of its ConfigMap.
func (p Profile) Data() map[string]string {
	gates, _ := json.Marshal(p.Gates)
	domains := ^p.Gates.Without
	data := map[string]string{
		"id":         p.HubID,
		"gates":      string(gates),
		"domains":    domains.String(),
		"clusterAPI": strconv.FormatBool(p.Gates.Has(features.ClusterAPI)),
	}
	if p.AdminNamespaces != nil {
		data["adminNamespaces"] = strings.Join(p.AdminNamespaces, ",")
	}
	return data
}

// clockSkew is how far the caller's clock may be from the leader's.
const clockSkew = time.Minute

// Leader returns the identity of the leading replica, or "" if there is none.
func Leader(ctx context.Context, hub client.Reader) (string, error) {
	var lease coordinationv1.Lease
	if err := hub.Get(ctx, client.ObjectKey{Namespace: ConfigMapKey.Namespace, Name: Lease}, &lease); err != nil {
		return "", client.IgnoreNotFound(err)
	}

	return liveHolder(lease), nil
}

// Replicas returns the sorted identities of the replicas that share the spokes.
func Replicas(ctx context.Context, hub client.Reader) ([]string, error) {
	var leases coordinationv1.LeaseList
	err := hub.List(ctx, &leases, client.InNamespace(ConfigMapKey.Namespace), client.HasLabels{ReplicaLabel})
	identities := sets.New[string]()
	for _, lease := range leases.Items {
		identities.Insert(liveHolder(lease))
	}
	return sets.List(identities.Delete("")), err
}

// liveHolder is "" for a Lease that has not been renewed.
func liveHolder(lease coordinationv1.Lease) string {
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	if lease.Spec.RenewTime == nil || time.Since(lease.Spec.RenewTime.Time) > duration+clockSkew {
		return ""
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}
