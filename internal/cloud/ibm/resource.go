package ibm

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-openapi/strfmt"
	"k8s.io/utils/ptr"
)

// Kind is a kind of resource in IBM Cloud. Its value is stored, and is also what messages call it.
type Kind string

// The kinds.
const (
	ResourceGroup Kind = "resource group"
	Workspace     Kind = "workspace"
	Network       Kind = "network"
	DHCPServer    Kind = "DHCP server"
	Image         Kind = "image"
	VM            Kind = "VM"
	Volume        Kind = "volume"
	VPC           Kind = "VPC"
	Subnet        Kind = "subnet"
	SecurityGroup Kind = "security group"
	LoadBalancer  Kind = "load balancer"
	Member        Kind = "load balancer member"
	Gateway       Kind = "transit gateway"
	Connection    Kind = "gateway connection"
	Storage       Kind = "Object Storage instance"
	StorageKey    Kind = "Object Storage key"
	BucketObject  Kind = "bucket object"
)

// Place is where a resource is. Its JSON form is stored.
type Place struct {
	// Region is a VPC region, and Zone a PowerVS zone.
	Region string `json:"region,omitempty"`
	Zone   string `json:"zone,omitempty"`
	// Parent is the id of the workspace, VPC, load balancer or gateway that the resource is in.
	Parent string `json:"parent,omitempty"`
	// Pool is the id of the pool that a load balancer member is in, or the name of an object's bucket.
	Pool string `json:"pool,omitempty"`
}

// Ref identifies one resource. Its JSON form is stored.
type Ref struct {
	Kind Kind `json:"kind"`
	Place
	ID string `json:"id,omitempty"`
}

// Phase sums up the states of all kinds.
type Phase int

// The phases.
const (
	Pending Phase = iota
	Ready
	Failed
	Deleting
	// removed is for a deleted resource that its service still reports.
	removed
)

// Resource is a cloud resource as its service reports it. A service may omit even fields that it documents as required.
type Resource struct {
	Ref
	Name string
	// CRN is the Cloud Resource Name, to which tags are attached. It is empty for kinds that have none.
	CRN     string
	Created time.Time
	Phase   Phase
	// State and Fault are in the service's words.
	State, Fault string

	// Network is the id of a DHCP server's network, or the CRN of what a connection leads to.
	Network string
	// Location is the region of a transit gateway.
	Location string
	// Leases are a DHCP server's addresses, by lower-case MAC address.
	Leases map[string]string
	// Health and Interfaces are a VM's.
	Health     string
	Interfaces []Interface
	// Settings are a VM's image and size.
	Settings VMSettings
	// Bootable is true of a volume that a VM can boot from. That need not be any VM's own disk.
	Bootable bool
	// DefaultGroup is a VPC's, CIDR a subnet's, and Rules are a security group's, by id.
	DefaultGroup, CIDR string
	Rules              map[string]Rule
	// Hostname and Public are a load balancer's.
	Hostname string
	Public   bool
}

// Inside returns the place of the resources in a workspace, a VPC or a gateway.
func (r Ref) Inside() Place { return Place{Region: r.Region, Zone: r.Zone, Parent: r.ID} }

func (r *Resource) String() string { return string(r.Kind) + " " + cmp.Or(r.Name, r.ID) }

// statesByPhase lists the states of all the services, in lower case.
var statesByPhase = map[Phase][]string{
	Ready:    {"active", "available", "attached"},
	Failed:   {"failed", "error", "killed", "inactive", "suspended", "detached"},
	Deleting: {"deleting", "delete_pending", "pending_removal", "detaching"},
	// A workspace that awaits reclamation holds nothing, and costs nothing.
	removed: {"removed", "pending_reclamation", "deleted"},
}

// newResource converts the fields that all kinds have. An unknown state counts as Pending.
func newResource(id, name, crn, state *string, created *strfmt.DateTime) Resource {
	resource := Resource{Ref: Ref{ID: text(id)}, Name: text(name), CRN: text(crn), State: text(state)}
	if at := time.Time(ptr.Deref(created, strfmt.DateTime{})); at.Unix() > 0 {
		resource.Created = at
	}
	for phase, states := range statesByPhase {
		if slices.Contains(states, strings.ToLower(resource.State)) {
			resource.Phase = phase
		}
	}
	return resource
}

// stateless is the state of the kinds that have none.
var stateless = new("active")

// text returns "" for nil.
func text(value *string) string { return ptr.Deref(value, "") }

// orNil leaves an unset value out of a request.
func orNil[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// orEmpty lets an absent part of a response be read like an empty one.
func orEmpty[T any](value *T) *T {
	if value == nil {
		return new(T)
	}
	return value
}

// readAll converts a list of the SDK's values.
func readAll[T any](items []T, read func(*T) Resource) []Resource {
	var all []Resource
	for i := range items {
		all = append(all, read(&items[i]))
	}
	return all
}

// readPointers is readAll for the PowerVS SDK, whose lists hold pointers that may be nil.
func readPointers[T any](items []*T, read func(*T) Resource) []Resource {
	var all []Resource
	for _, item := range items {
		all = append(all, read(orEmpty(item)))
	}
	return all
}
