package ibm

import (
	"encoding/json"
	"time"
)

// The services, as the log of calls names them.
const (
	serviceIAM        = "iam"
	serviceIdentity   = "iam-identity"
	servicePolicy     = "iam-policy"
	serviceController = "resource-controller"
	serviceTagging    = "tagging"
	servicePower      = "powervs"
	serviceVPC        = "vpc"
	serviceTransit    = "transit-gateway"
	serviceCIS        = "cis"
	// ObjectStorage is the one whose requests are logged without their content.
	ObjectStorage = "object-storage"
)

// The kinds, as the inventory names them.
const (
	kindResourceGroup = "resource_group"
	kindWorkspace     = "workspace"
	kindSSHKey        = "ssh_key"
	// kindPower9 is the right to create VMs on Power9 systems, which only earlier customers have.
	kindPower9       = "power9"
	kindBucketObject = "bucket_object"
	kindNetwork      = "network"
	kindDHCP         = "dhcp_server"
	kindImage        = "image"
	kindJob          = "job"
	kindVM           = "instance"
	kindVolume       = "volume"
	kindVPC          = "vpc"
	kindPrefix       = "address_prefix"
	kindSubnet       = "subnet"
	kindGroup        = "security_group"
	kindRule         = "security_group_rule"
	kindBalancer     = "load_balancer"
	kindPool         = "load_balancer_pool"
	kindMember       = "load_balancer_member"
	kindGateway      = "transit_gateway"
	kindConnection   = "connection"
	kindCIS          = "cis_instance"
	kindZone         = "dns_zone"
	kindRecord       = "dns_record"
	kindStorage      = "cos_instance"
	kindStorageKey   = "resource_key"
	kindBucket       = "bucket"
	kindObject       = "object"
	kindServiceID    = "service_id"
	kindAPIKey       = "api_key"
	kindPolicy       = "policy"
)

// kindInfo is the service of a kind, and that service's names for its states.
// A kind with no pending state is ready at once, and one with no deleting state is deleted at once.
type kindInfo struct{ service, pending, ready, failed, deleting string }

var kinds = map[string]kindInfo{
	kindResourceGroup: {service: serviceController, ready: "ACTIVE"},
	kindWorkspace:     {serviceController, "provisioning", "active", "failed", "pending_removal"},
	kindNetwork:       {service: servicePower},
	kindVolume:        {service: servicePower, ready: "available", deleting: "available"},
	kindDHCP:          {servicePower, "BUILD", "ACTIVE", "ERROR", "ACTIVE"},
	kindImage:         {servicePower, "queued", "active", "failed", "deleting"},
	kindJob:           {servicePower, "running", "completed", "failed", "running"},
	kindVM:            {servicePower, "BUILD", "ACTIVE", "ERROR", "ACTIVE"},
	kindVPC:           {serviceVPC, "pending", "available", "failed", "deleting"},
	kindSubnet:        {serviceVPC, "pending", "available", "failed", "deleting"},
	kindPrefix:        {service: serviceVPC},
	kindGroup:         {service: serviceVPC},
	kindRule:          {service: serviceVPC},
	kindPool:          {service: serviceVPC},
	kindBalancer:      {serviceVPC, "create_pending", "active", "failed", "delete_pending"},
	kindMember:        {serviceVPC, "create_pending", "active", "failed", "delete_pending"},
	kindGateway:       {serviceTransit, "pending", "available", "failed", "deleting"},
	kindConnection:    {serviceTransit, "pending", "attached", "failed", "deleting"},
	kindCIS:           {service: serviceController, ready: "active"},
	kindZone:          {service: serviceCIS, ready: "active"},
	kindRecord:        {service: serviceCIS},
	kindStorage:       {serviceController, "provisioning", "active", "failed", "pending_removal"},
	kindStorageKey:    {service: serviceController, ready: "active"},
	kindBucket:        {service: ObjectStorage},
	kindObject:        {service: ObjectStorage},
	kindServiceID:     {service: serviceIdentity},
	kindAPIKey:        {service: serviceIdentity, pending: "pending", ready: "active"},
	kindPolicy:        {service: servicePolicy},
}

// stateRemoved is the state that a deletion leads to.
const stateRemoved = "removed"

// resource is anything that an account holds. Its JSON form is stored.
type resource struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Place is a zone or a region.
	Place string `json:"place,omitempty"`
	// Parent is the id of the resource that this one is in, and is deleted with.
	Parent string `json:"parent,omitempty"`
	// Uses are the ids of the resources that cannot be deleted before this one.
	Uses    []string  `json:"uses,omitempty"`
	Created time.Time `json:"created"`
	// Seeded is true if the resource was not created through the API, and Implicit if it came with another resource.
	Seeded   bool `json:"seeded,omitempty"`
	Implicit bool `json:"implicit,omitempty"`

	// State turns into Next, if that is set, Behavior.Lag after Since.
	State string    `json:"state,omitempty"`
	Next  string    `json:"next,omitempty"`
	Since time.Time `json:"since"`
	Fault string    `json:"fault,omitempty"`

	Tags []string `json:"tags,omitempty"`
	// FormerTags are shown until Behavior.TagLag after TaggedAt.
	FormerTags []string  `json:"formerTags,omitempty"`
	TaggedAt   time.Time `json:"taggedAt,omitzero"`
	// Bootable is true of a volume that a VM can boot from.
	Bootable bool `json:"bootable,omitempty"`
	// Address is the IP address of a VM or a member, the CIDR of a subnet or a prefix, the content of a DNS record,
	// the id of a DHCP server's network or of a boot volume's VM, the CRN that a connection leads to, the
	// description of a service ID, the fingerprint of an API key, the subject of a policy, the secret of a resource
	// key, or the content of an object.
	Address string `json:"address,omitempty"`
	// Cluster is the API server URL of the hosted cluster that a VM joins, or whose Service a load balancer is for.
	Cluster string `json:"guest,omitempty"`
	Port    int64  `json:"port,omitempty"`
	// Request is the body of the request that created the resource.
	Request json.RawMessage `json:"request,omitempty"`
}

func (r *resource) isPending() bool { return r.State == kinds[r.Kind].pending }
func (r *resource) isReady() bool   { return r.State == kinds[r.Kind].ready }
func (r *resource) isFailed() bool  { return r.State == kinds[r.Kind].failed }

// isChanging reports whether the resource is on its way to another state.
func (r *resource) isChanging() bool { return r.Next != "" }
