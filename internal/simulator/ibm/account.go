package ibm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/uuid"
)

// account holds the resources of one IBM Cloud account. Its JSON form is stored.
type account struct {
	ID        string      `json:"id"`
	Resources []*resource `json:"things"`
	// Serial counts VMs, to give each its own address.
	Serial int `json:"serial"`

	behavior *Behavior
	// changed is true while the account differs from what is stored.
	changed bool
}

// all returns the resources that match, except deleted ones.
func (a *account) all(matches func(*resource) bool) []*resource {
	var found []*resource
	for _, r := range a.Resources {
		if r.State != stateRemoved && matches(r) {
			found = append(found, r)
		}
	}
	return found
}

func (a *account) first(matches func(*resource) bool) *resource {
	if found := a.all(matches); len(found) > 0 {
		return found[0]
	}
	return nil
}

// children returns the resources of a kind in a parent, which is "" for the top level.
func (a *account) children(kind, parent string) []*resource {
	return a.all(func(r *resource) bool { return r.Kind == kind && r.Parent == parent })
}

func (a *account) byID(kind, id string) *resource {
	return a.first(func(r *resource) bool { return r.Kind == kind && r.ID == id })
}

func (a *account) byName(kind, parent, name string) *resource {
	return a.first(func(r *resource) bool { return r.Kind == kind && r.Parent == parent && r.Name == name })
}

func (a *account) byCRN(crn string) *resource {
	// The first test only saves formatting the CRN of every resource.
	return a.first(func(r *resource) bool { return strings.Contains(crn, r.ID) && a.crn(r) == crn })
}

// userOf returns a resource that keeps the one with an id from being deleted, or nil.
func (a *account) userOf(id string) *resource {
	return a.first(func(r *resource) bool { return slices.Contains(r.Uses, id) })
}

func (a *account) crn(r *resource) string {
	switch r.Kind {
	case kindWorkspace:
		return fmt.Sprintf("crn:v1:bluemix:public:power-iaas:%s:a/%s:%s::", r.Place, a.ID, r.ID)
	case kindCIS:
		return r.ID
	case kindVM, kindImage, kindNetwork:
		return fmt.Sprintf("crn:v1:bluemix:public:power-iaas:%s:a/%s:%s:%s:%s", r.Place, a.ID, r.Parent, r.Kind, r.ID)
	}
	return fmt.Sprintf("crn:v1:bluemix:public:%s:%s:a/%s::%s:%s", kinds[r.Kind].service, r.Place, a.ID, r.Kind, r.ID)
}

// add stores a new resource, which will become ready or fail.
func (a *account) add(r *resource) *resource {
	r.ID = cmp.Or(r.ID, string(uuid.NewUUID()))
	r.Created = time.Now().UTC()
	r.Since = time.Now()
	r.Fault = cmp.Or(r.Fault, a.behavior.Failing[r.Kind])

	states := kinds[r.Kind]
	switch {
	case r.Seeded || states.pending == "":
		r.State = states.ready
	case r.Fault != "":
		r.State = states.pending
		r.Next = states.failed
	default:
		r.State = states.pending
		r.Next = states.ready
	}

	a.Resources = append(a.Resources, r)
	a.changed = true
	return r
}

// transition puts a resource in a state, which next follows after the lag unless it is "".
func (a *account) transition(r *resource, state, next string) {
	r.State = state
	r.Next = next
	r.Since = time.Now()
	a.changed = true
}

func (a *account) startDeletion(r *resource) {
	deleting := kinds[r.Kind].deleting
	switch {
	case deleting == "":
		a.erase(r)
	case r.Next != stateRemoved:
		a.transition(r, deleting, stateRemoved)
	}
}

// erase deletes a resource at once, with everything in it. A workspace can still be read by id afterwards.
func (a *account) erase(r *resource) {
	isDeletedWithIt := func(other *resource) bool {
		return other.Parent == r.ID || r.Kind == kindDHCP && other.ID == r.Address
	}
	for _, other := range a.all(isDeletedWithIt) {
		a.erase(other)
	}

	// A VM's boot volume outlives it for a moment.
	isBootVolume := func(other *resource) bool { return other.Kind == kindVolume && other.Address == r.ID }
	for _, disk := range a.all(isBootVolume) {
		a.startDeletion(disk)
	}

	a.transition(r, stateRemoved, "")
	if r.Kind != kindWorkspace {
		a.Resources = slices.DeleteFunc(a.Resources, func(other *resource) bool { return other == r })
	}
}

// advance carries out the changes of state that have become due.
func (a *account) advance() {
	isDue := func(r *resource) bool {
		return r.isChanging() && !a.behavior.Frozen[r.Kind] && time.Since(r.Since) >= a.behavior.Lag
	}
	for _, r := range a.all(isDue) {
		if r.Next == stateRemoved {
			a.erase(r)
			continue
		}
		a.transition(r, r.Next, "")
		if r.Kind == kindJob && r.Fault == "" {
			a.finishImport(r)
		}
	}
}
