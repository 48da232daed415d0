package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// KeyName is the name of the API keys that Slipway creates. It leaves a key with another name alone.
	KeyName = "slipway"
	// KeyOverlap is how long a replaced key stays valid. A pod sees a changed Secret within two minutes.
	KeyOverlap = 10 * time.Minute
)

// Scope holds the ids of the resources that policies are limited to.
type Scope struct {
	ResourceGroup, Workspace string
	// CISInstance is the CRN of the instance with the cluster's DNS zone.
	CISInstance string
}

// Policies returns the least that a consumer needs.
func (c Consumer) Policies(scope Scope) []ibm.Policy {
	service := func(name, attribute, value string, roles ...string) ibm.Policy {
		return ibm.Policy{Roles: roles, Attributes: map[string]string{"serviceName": name, attribute: value}}
	}
	workspace := func(roles ...string) ibm.Policy {
		return service("power-iaas", "serviceInstance", scope.Workspace, roles...)
	}
	inGroup := func(name string, roles ...string) ibm.Policy {
		return service(name, "resourceGroupId", scope.ResourceGroup, roles...)
	}
	seeGroup := ibm.Policy{
		Roles:      []string{ibm.RoleViewer},
		Attributes: map[string]string{"resourceType": "resource-group", "resource": scope.ResourceGroup},
	}

	switch c {
	case CloudController:
		return []ibm.Policy{seeGroup, inGroup("is", ibm.RoleEditor), workspace(ibm.RoleViewer, ibm.RoleManager)}
	case NodePools:
		return []ibm.Policy{workspace(ibm.RoleEditor, ibm.RoleManager)}
	case Ingress:
		// A CRN ends in the instance's GUID and two empty fields.
		crn := strings.TrimSuffix(scope.CISInstance, "::")
		guid := crn[strings.LastIndex(crn, ":")+1:]
		return []ibm.Policy{service("internet-svcs", "serviceInstance", guid, ibm.RoleViewer, ibm.RoleManager)}
	case Storage:
		return []ibm.Policy{seeGroup, workspace(ibm.RoleEditor, ibm.RoleManager)}
	}
	return []ibm.Policy{seeGroup, inGroup("cloud-object-storage", ibm.RoleAdministrator, ibm.RoleManager)}
}

// PlanPolicies returns the policies to delete, and then those to create. One for other resources is left alone, and so
// are further roles: an administrator may have added them.
func PlanPolicies(wanted, live []ibm.Policy) (remove, create []ibm.Policy) {
	for _, want := range wanted {
		i := slices.IndexFunc(live, func(each ibm.Policy) bool { return maps.Equal(each.Attributes, want.Attributes) })
		switch {
		case i < 0:
			create = append(create, want)
		case !sets.New(live[i].Roles...).HasAll(want.Roles...):
			remove = append(remove, live[i])
			create = append(create, want)
		}
	}
	return remove, create
}

// OwnerDescription marks a service ID as an object's own, in the request that creates it.
func OwnerDescription(owner objectmeta.Owner) string {
	return fmt.Sprintf("Managed by Slipway: hub=%s namespace=%s name=%s", owner.HubID, owner.Namespace, owner.Name)
}

// OwnServiceIDs returns those that are an object's. If it adopts, those of its namesake on another hub count too.
func OwnServiceIDs(all []ibm.ServiceID, owner objectmeta.Owner, adopts bool) []ibm.ServiceID {
	own := OwnerDescription(owner)
	start, end, _ := strings.Cut(own, "hub="+owner.HubID)
	return slices.DeleteFunc(slices.Clone(all), func(each ibm.ServiceID) bool {
		ofNamesake := strings.HasPrefix(each.Description, start) && strings.HasSuffix(each.Description, end)
		return each.Description != own && (!adopts || !ofNamesake)
	})
}

// KeysToDelete returns Slipway's keys that nothing can be using: those whose value was lost, and those that were
// replaced long enough ago. wait is the time until the next of the others is due, or zero.
func KeysToDelete(
	listed []ibm.APIKey, inSecret []string, replacedAt map[string]time.Time, now time.Time,
) (ids []string, wait time.Duration) {
	for _, key := range listed {
		_, wasInUse := replacedAt[key.ID]
		if key.Name == KeyName && !wasInUse && !slices.Contains(inSecret, key.ID) {
			ids = append(ids, key.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(replacedAt)) {
		left := KeyOverlap - now.Sub(replacedAt[id])
		switch {
		case slices.Contains(inSecret, id):
		case left <= 0:
			ids = append(ids, id)
		case wait == 0 || left < wait:
			wait = left
		}
	}
	return ids, wait
}
