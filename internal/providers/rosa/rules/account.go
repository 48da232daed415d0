package rules

import (
	"maps"
	"slices"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
)

const (
	// SettleTime is twice the longest that IAM has been reported to take until a change shows everywhere.
	SettleTime = 2 * time.Minute
	// stalledRecheck is when to look again at a cause that only a person can remove, outside the hub.
	stalledRecheck = 5 * time.Minute
	// ReasonInUse is for a deletion that waits for a cluster.
	ReasonInUse = "InUse"
)

// OwnerTags returns the AWS tags of what an object creates.
func OwnerTags(owner objectmeta.Owner) map[string]string {
	tags := map[string]string{"slipway_hub_id": owner.HubID, "slipway_owner_name": owner.Name}
	if owner.Namespace != "" {
		tags["slipway_owner_namespace"] = owner.Namespace
	}
	return tags
}

func ownerIn(tags map[string]string) objectmeta.Owner {
	return objectmeta.Owner{
		HubID:     tags["slipway_hub_id"],
		Namespace: tags["slipway_owner_namespace"],
		Name:      tags["slipway_owner_name"],
	}
}

// HubOf returns the id of the hub that has created something, or "".
func HubOf(tags map[string]string) string { return ownerIn(tags).HubID }

// Owns reports whether tags mark something as an object's own.
func Owns(owner objectmeta.Owner, tags map[string]string) bool { return ownerIn(tags) == owner }

// CheckOwner stalls unless something with a wanted name is the object's own. field is what chooses the name.
func CheckOwner(owner objectmeta.Owner, what string, tags map[string]string, field string) error {
	other := ownerIn(tags)
	whose := "was not created by Slipway"
	switch {
	case other == owner:
		return nil
	case other.HubID == owner.HubID:
		whose = "belongs to " + other.Key().String() + " on this hub"
	case other.HubID != "":
		whose = "belongs to the hub " + other.HubID
	}
	return lifecycle.Stalled("NameTaken", "%s exists and %s, so it is neither used nor deleted; "+
		"delete this object, and choose another %s", what, whose, field).CheckAfter(stalledRecheck)
}

// CheckSameAccount stalls if the credentials now reach another account or organization than the record's. There,
// everything would look as if it were gone. organization is empty for an object that needs none.
func CheckSameAccount(stored record.AWS, account, organization string) error {
	switch {
	case stored.Account != "" && stored.Account != account:
		return lifecycle.Stalled("OtherAccount", "its resources are in the AWS account %s, and its identity is now "+
			"in %s; give it one of the first again", stored.Account, account).CheckAfter(stalledRecheck)
	case stored.Organization != "" && stored.Organization != organization:
		return lifecycle.Stalled("OtherAccount", "it belongs to the Red Hat organization %s, and its credentials "+
			"are now of %s; give it those of the first again", stored.Organization, organization).
			CheckAfter(stalledRecheck)
	}
	return nil
}

// AwaitUnseen waits while something that was asked for may still appear, so that a deletion does not miss it.
func AwaitUnseen(stored record.AWS, now time.Time) error {
	for _, name := range slices.Sorted(maps.Keys(stored.Unseen)) {
		if now.Sub(stored.Unseen[name]) < SettleTime {
			return lifecycle.Waiting(cloud.ReasonUnconfirmed, "waiting to see whether %s has been created", name)
		}
	}
	return nil
}

// User is a cluster that needs roles or a network.
type User struct {
	Name string
	// Leaving is true if it is being deleted.
	Leaving bool
}

// UsersAmong returns clusters of the Red Hat API as users.
func UsersAmong(clusters []*redhat.Cluster) []User {
	var users []User
	for _, cluster := range clusters {
		leaving := cluster.State == redhat.StateUninstalling
		users = append(users, User{Name: "the cluster " + cluster.Spec.RosaClusterName, Leaving: leaving})
	}
	return users
}

// CheckUnused waits for the users that are leaving, and stalls on one that stays.
func CheckUnused(users []User) error {
	for _, user := range users {
		if !user.Leaving {
			return lifecycle.Stalled(ReasonInUse, "it is kept, since %s uses it; delete that first, "+
				"or leave it in AWS with --orphan", user.Name).CheckAfter(time.Minute)
		}
	}
	if len(users) > 0 {
		return lifecycle.Waiting(ReasonInUse, "waiting until %s is gone", users[0].Name)
	}
	return nil
}
