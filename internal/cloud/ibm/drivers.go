package ibm

import (
	"context"
	"time"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

type listFunc func(*View, context.Context, Place) ([]Resource, error)

// driver holds the calls that read and delete one kind.
type driver struct {
	// idleInterval is how often the kind is read while nothing is under way. It is long for a kind that cannot be
	// deleted before another, whose deletion is noticed in time.
	idleInterval time.Duration
	// getFromList is true if many objects read the same cached list, which then saves each a call.
	getFromList bool

	list listFunc
	// listRest, if set, lists the resources that list leaves out for their state.
	listRest listFunc
	get      func(*View, context.Context, Ref) (Resource, error)
	remove   func(*View, context.Context, Ref) error
}

var drivers = map[Kind]driver{
	ResourceGroup: {
		idleInterval: cloud.DetailInterval,
		list:         (*View).listResourceGroups,
		get:          (*View).getResourceGroup,
	},
	Workspace: {
		idleInterval: cloud.DetailInterval,
		list:         (*View).listWorkspaces,
		listRest:     (*View).listUnusableWorkspaces,
		get:          (*View).getInstance,
		remove:       (*View).removeInstance,
	},
	Network: {
		idleInterval: cloud.IdleInterval,
		getFromList:  true,
		list:         (*View).listNetworks,
		get:          (*View).getNetwork,
	},
	DHCPServer: {
		idleInterval: cloud.IdleInterval,
		list:         (*View).listDHCPServers,
		get:          (*View).getDHCPServer,
		remove:       (*View).removeDHCPServer,
	},
	Image: {
		idleInterval: cloud.IdleInterval,
		getFromList:  true,
		list:         (*View).listImages,
		get:          (*View).getImage,
		remove:       (*View).removeImage,
	},
	VM: {
		idleInterval: cloud.IdleInterval,
		getFromList:  true,
		list:         (*View).listVMs,
		get:          (*View).getVM,
		remove:       (*View).removeVM,
	},
	Volume: {
		idleInterval: cloud.IdleInterval,
		list:         (*View).listVolumes,
	},
	VPC: {
		idleInterval: cloud.DetailInterval,
		list:         (*View).listVPCs,
		get:          (*View).getVPC,
		remove:       (*View).removeVPC,
	},
	Subnet: {
		idleInterval: cloud.DetailInterval,
		getFromList:  true,
		list:         (*View).listSubnets,
		get:          (*View).getSubnet,
		remove:       (*View).removeSubnet,
	},
	SecurityGroup: {
		idleInterval: cloud.IdleInterval,
		getFromList:  true,
		list:         (*View).listSecurityGroups,
		get:          (*View).getSecurityGroup,
		remove:       (*View).removeSecurityGroup,
	},
	LoadBalancer: {
		idleInterval: cloud.IdleInterval,
		list:         (*View).listLoadBalancers,
		get:          (*View).getLoadBalancer,
		remove:       (*View).removeLoadBalancer,
	},
	Member: {
		idleInterval: cloud.IdleInterval,
		getFromList:  true,
		list:         (*View).listMembers,
		get:          (*View).getMember,
		remove:       (*View).removeMember,
	},
	Gateway: {
		idleInterval: cloud.DetailInterval,
		list:         (*View).listGateways,
		get:          (*View).getGateway,
		remove:       (*View).removeGateway,
	},
	Connection: {
		idleInterval: cloud.IdleInterval,
		getFromList:  true,
		list:         (*View).listConnections,
		get:          (*View).getConnection,
		remove:       (*View).removeConnection,
	},
	Storage: {
		idleInterval: cloud.RareInterval,
		list:         (*View).listStorage,
		get:          (*View).getStorage,
		remove:       (*View).removeInstance,
	},
	StorageKey: {
		idleInterval: cloud.RareInterval,
		list:         (*View).listStorageKeys,
		get:          (*View).getStorageKey,
		remove:       (*View).removeStorageKey,
	},
	BucketObject: {
		idleInterval: cloud.RareInterval,
		list:         (*View).listObjects,
		get:          (*View).getObject,
		remove:       (*View).removeObject,
	},
}

// Known is false of a kind that only a later release knows.
func (k Kind) Known() bool {
	_, known := drivers[k]
	return known
}
