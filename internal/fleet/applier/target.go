package applier

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/agent"
	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/tenancy"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// stalledRecheck is for causes on the cluster that none of Slipway's watches sees.
const stalledRecheck = 30 * time.Second

// target is what all parts of a run need to know: which revision of which add-on goes to which cluster.
type target struct {
	cluster *clustercache.Cluster
	// clusterName is the name to render with. In the preview of a rename it is the spoke's new name.
	clusterName    string
	clusterVersion string
	// runsPods is true if the cluster has nodes, or may get one for a pending pod.
	runsPods bool
	hasNodes bool

	spoke *fleetv1.Spoke
	// hub is the Spoke's Hub with the default add-ons, and hubName is its namespace and name.
	hub     *fleetv1.Hub
	hubName string
	tenancy tenancy.Policy
	// kubeconfigNamespace is that of the connection to the cluster.
	kubeconfigNamespace string

	addOn      *managedAddOn
	assignment addon.Assignment
	// revision is the revision that the inventory is to record: the assignment's, or else the snapshot's.
	revision string
	// snapshot is set while a rollback restores it.
	snapshot *inventory.Snapshot
}

// forAddOn returns a target on the same cluster for another add-on, or for another assignment of this one.
func (t *target) forAddOn(name string, assignment addon.Assignment) *target {
	other := *t
	if name != t.addOn.Name {
		other.addOn = &managedAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: t.addOn.Namespace, Name: name}}
	}
	other.assignment = assignment
	other.revision = assignment.Revision()
	other.snapshot = nil
	return &other
}

// storedInventory returns a copy of the add-on's inventory as it was last saved.
func (t *target) storedInventory() *inventory.Inventory {
	return t.cluster.Inventories.WorkingCopy(t.addOn.Name)
}

// owner is what the owner labels of the add-on's objects say.
func (t *target) owner() objectmeta.Owner { return objectmeta.OwnerFor(t.cluster.HubID, t.addOn) }

func (t *target) agentRoleID() render.ID { return agent.RoleID(t.addOn.Name, t.cluster.Selector()) }

func (t *target) reconcileRequest() string { return t.addOn.Annotations[objectmeta.ReconcileRequest] }

// isRollingBack reports whether a rollout has assigned a new revision, and then taken it back.
func (t *target) isRollingBack() bool {
	return addon.UpdateAttempted(t.addOn) && !addon.IsUpdating(t.addOn)
}

// rolloutMark returns what an entry records of the rollout that is under way: a hash of the last good revision, or "".
func (t *target) rolloutMark() string {
	if !addon.IsUpdating(t.addOn) {
		return ""
	}
	return objectmeta.Hash(addon.LastGood(t.addOn).Revision())
}

// isRollingBackFrom reports whether the rollout with some mark is being rolled back.
func (t *target) isRollingBackFrom(mark string) bool {
	return t.isRollingBack() && t.addOn.DeletionTimestamp == nil && mark == objectmeta.Hash(t.assignment.Revision())
}

// isFromFailedRevision is true, in a rollback, of an object that the failed revision created.
func (t *target) isFromFailedRevision(entry inventory.Entry) bool {
	return t.isRollingBackFrom(entry.AddedAfter)
}

// deletionPolicy returns the policy in effect for the add-on.
func (t *target) deletionPolicy(inv *inventory.Inventory) fleetv1.DeletionPolicy {
	own := inv.Policy
	if lifecycle.Exists(t.addOn) && t.assignment.Template != "" {
		own = addon.RemovalOf(t.addOn).Policy
	}
	policy := desired.DeletionPolicy(t.hub, t.addOn.Name, own)
	if policy == fleetv1.DeletionConfirm && objectmeta.ApprovesAll(t.spoke) {
		return fleetv1.DeletionDelete
	}
	return policy
}

// account returns the ServiceAccount as which the add-on acts on the cluster, or "".
func (t *target) account() fleetv1.ServiceAccountName {
	var lastApplied fleetv1.ServiceAccountName
	if stored := t.cluster.Inventories.Get(t.addOn.Name); stored != nil {
		lastApplied = stored.Account
	}
	return tenancy.Account(t.hub, t.addOn.Name, lastApplied)
}

// AsAccount returns a context whose requests to the cluster have only the rights of the add-on's account.
func (t *target) AsAccount(ctx context.Context) (context.Context, error) {
	user, err := t.tenancy.User(t.spoke, t.kubeconfigNamespace, t.account())
	if err != nil {
		return ctx, lifecycle.Stalled(addon.ReasonInvalid, "%v", err)
	}
	return remote.As(ctx, user), nil
}

// slowRemoval is how long a removal may wait before it is checked less often, and before force gives up on it.
const slowRemoval = 20 * time.Second

// removalIsSlow starts the removal's timer at its first call.
func (t *target) removalIsSlow() bool {
	return t.cluster.Timers.RemovalTime(t.addOn.Name) > slowRemoval
}

// pollInterval is how soon to check on an object that is being deleted, or on a running hook.
func (t *target) pollInterval() time.Duration {
	if t.removalIsSlow() {
		return 5 * time.Second
	}
	return 500 * time.Millisecond
}
