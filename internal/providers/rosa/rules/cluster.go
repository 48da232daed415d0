package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
)

// createLag is how long a cluster may take to appear after a create that got no clear answer.
const createLag = 3 * time.Minute

// Cluster is what is known about a ROSAControlPlane and its cluster.
type Cluster struct {
	Spec rosav1.ROSAControlPlaneSpec
	// Owner identifies the ROSAControlPlane.
	Owner  objectmeta.Owner
	Record record.Record
	// MayAdopt is true if the ROSAControlPlane or its Cluster has the adopt annotation.
	MayAdopt bool
	// Live is the cluster that the record or the spec names, whoever owns it. It is nil if there is none.
	Live *redhat.Cluster
}

// CheckOrganization refuses credentials of another organization than the cluster's. With those the cluster would
// look deleted, and would be forgotten while it still runs and costs money.
func CheckOrganization(stored record.Record, organization string) error {
	if stored.Organization == "" || stored.Organization == organization {
		return nil
	}
	return lifecycle.Stalled("OtherOrganization",
		"the cluster is in the organization %s, and these credentials are of %s; put the right ones back",
		stored.Organization, organization)
}

// CheckAbsence refuses to conclude that a cluster is gone because an account does not find it, unless that account has
// seen it before. An account sees the clusters of others only with the role OCM Cluster Viewer.
func CheckAbsence(stored record.Record, account string) error {
	neverRequested := stored.ClusterID == "" && stored.Account == ""
	if neverRequested || stored.Account == account {
		return nil
	}
	return lifecycle.Stalled("NotVisible",
		"these credentials do not see the cluster %s, which may still run; put back those that last saw it, "+
			"or give their account the roles OCM Cluster Viewer and OCM Cluster Editor", stored.Name)
}

// ClaimCluster decides how the object gets a cluster of its own: Keep, Create, Adopt or ResetRecord.
func ClaimCluster(c Cluster) (Action, error) {
	ownedBefore := c.Record.ClusterID != ""
	switch {
	case c.Live == nil && ownedBefore && c.Record.Served:
		return "", lifecycle.Stalled("Vanished",
			"cluster %s was deleted outside Slipway; delete its Cluster, and apply that again for a new, empty one",
			c.Record.Name)
	case c.Live == nil:
		return Create, nil
	case c.Live.Owner == c.Owner:
		return Keep, nil
	case ownedBefore:
		// Not even with the adopt annotation: two hubs would take the cluster from each other for ever.
		return "", lifecycle.Stalled("TakenOver",
			"cluster %s now belongs to %s; deleting this object will leave it alone",
			c.Record.Name, describeOwner(c.Live.Owner))
	case c.Live.Spec.RosaClusterName != c.Spec.RosaClusterName:
		// The record has an earlier name of the spec, and the cluster with that name is somebody else's.
		return ResetRecord, nil
	case !c.MayAdopt:
		return "", lifecycle.Stalled("AlreadyExists",
			"a cluster named %s exists, and belongs to %s; "+
				`choose another rosaClusterName, or take it over with the annotation %s: "true"`,
			c.Live.Spec.RosaClusterName, describeOwner(c.Live.Owner), objectmeta.Adopt)
	}

	if err := CheckImmutableClusterFields(c.Spec, c.Live); err != nil {
		return "", fmt.Errorf("it was not adopted: %w", err)
	}
	return Adopt, nil
}

func describeOwner(owner objectmeta.Owner) string {
	if owner.HubID == "" {
		return "somebody else"
	}
	return fmt.Sprintf("ROSAControlPlane %s of the Slipway hub with the id %s", owner.Key(), owner.HubID)
}

// PrepareCreate decides whether it is safe to send a create for a cluster that was not found: Create or ResetRecord.
func PrepareCreate(c Cluster, now time.Time) (Action, error) {
	if err := awaitUnconfirmedCreate(c.Record, now); err != nil {
		return "", err
	}
	// If the lookup went by the record, the spec's name has not been looked up yet, and may be taken.
	if c.Record.Name != "" && (c.Record.Name != c.Spec.RosaClusterName || c.Record.ClusterID != "") {
		return ResetRecord, nil
	}
	return Create, nil
}

// awaitUnconfirmedCreate returns an error while a create that got no clear answer may still produce a cluster.
func awaitUnconfirmedCreate(stored record.Record, now time.Time) error {
	if now.Sub(stored.CreateSentAt) < createLag {
		return lifecycle.Waiting(cloud.ReasonUnconfirmed,
			"waiting to see whether the Red Hat API has created the cluster")
	}
	return nil
}

// CreateSpecHash hashes the fields that can affect an install. The hash is stored in the record.
func CreateSpecHash(spec rosav1.ROSAControlPlaneSpec) string {
	spec.ControlPlaneEndpoint.Host = ""
	spec.ControlPlaneEndpoint.Port = 0
	spec.DeleteProtection = ""
	spec.VersionGate = ""
	spec.CredentialsSecretRef = nil
	return objectmeta.Hash(spec)
}

// CheckInstall returns Keep for a cluster that serves, and Replace for a failed install whose spec has been edited.
// A cluster is replaced only if this object created it and it has never served, so that no data can be lost.
func CheckInstall(c Cluster) (Action, error) {
	state := withDetail(c.Live.State, c.Live.Progress)
	switch {
	case c.Live.Serving():
		return Keep, nil
	case c.Live.State != redhat.StateError:
		return "", lifecycle.Waiting("Installing", "the cluster is %s", state)
	case !installFailed(c):
		return "", lifecycle.Stalled("ClusterFailed", "the cluster is in the state %s", state)
	case c.Record.CreateSpecHash == "":
		// The object found or adopted this cluster, and has no record of creating it.
		return "", lifecycle.Stalled("InstallFailed",
			"the install has failed: %s; delete the Cluster, and apply it again", c.Live.InstallError)
	case c.Record.CreateSpecHash == CreateSpecHash(c.Spec):
		return "", lifecycle.Stalled("InstallFailed",
			"the install has failed: %s; correct the spec, which starts a new install, or delete the Cluster",
			c.Live.InstallError)
	}
	return Replace, nil
}

func installFailed(c Cluster) bool {
	return c.Live.InstallError != "" && !c.Live.Serving() && !c.Record.Served
}

// ClusterStatusID returns the value of status.id. Admission refuses edits of immutable fields once that is set, so it
// is empty while the user may have to correct the spec.
func ClusterStatusID(c Cluster) string {
	if installFailed(c) || CheckImmutableClusterFields(c.Spec, c.Live) != nil {
		return ""
	}
	return c.Live.ID
}

// CheckDefaultPools waits for the first nodes of the pools that are created with a cluster. If the cluster were ready
// before that, its add-ons would count as done without having run.
func CheckDefaultPools(cluster *redhat.Cluster, pools map[string]*redhat.Pool) error {
	for _, name := range slices.Sorted(maps.Keys(pools)) {
		pool := pools[name]
		if pool.IsDefaultPoolOf(cluster) && pool.CurrentReplicas == 0 && !pool.Settled() {
			message := withDetail("waiting for the nodes of the default pool "+name, pool.Message)
			return lifecycle.Waiting("NoNodes", "%s", message)
		}
	}
	return nil
}

// HasClusterToDelete reports whether deleting the object has to delete the live cluster. It returns an error while a
// cluster whose create was never confirmed may still appear.
func HasClusterToDelete(c Cluster, now time.Time) (bool, error) {
	if c.Live == nil && c.Record.ClusterID == "" {
		return false, awaitUnconfirmedCreate(c.Record, now)
	}
	return c.Live != nil && c.Live.Owner == c.Owner, nil
}

// CheckDeleteProtection refuses to delete a protected cluster. The spec decides, if it sets the field.
func CheckDeleteProtection(c Cluster) error {
	if cmp.Or(c.Spec.DeleteProtection, c.Live.Spec.DeleteProtection) != rosav1.Enabled {
		return nil
	}
	return lifecycle.Stalled("Protected",
		"cluster %s is protected; to delete it, set spec.deleteProtection to Disabled with kubectl, "+
			"or to keep it, use --orphan",
		c.Live.Spec.RosaClusterName)
}

// MayAbandonDeletion reports whether the object may be removed although looking for its cluster failed with err.
// With an empty record no create was ever sent, and credentials that do not work must not block the deletion for ever.
func MayAbandonDeletion(stored record.Record, err error) bool {
	return lifecycle.IsStalled(err) && stored.Name == ""
}
