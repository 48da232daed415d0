package redhat

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	corev1 "k8s.io/api/core/v1"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Pool is a node pool as the Red Hat API reports it.
type Pool struct {
	Owner objectmeta.Owner
	// Spec holds those settings that the API reports back, except for the five that follow.
	Spec           infrav1.ROSAMachinePoolSpec
	Replicas       int32
	AutoRepair     bool
	DrainGrace     time.Duration
	MaxSurge       string
	MaxUnavailable string

	CurrentReplicas int32
	// Message says what the pool is waiting for. It is empty once the pool has settled.
	Message           string
	AvailableUpgrades []string
}

// Settled reports whether the pool has the number of nodes that it should, and waits for nothing.
func (p *Pool) Settled() bool {
	if p.Message != "" {
		return false
	}
	if scaling := p.Spec.Autoscaling; scaling != nil {
		return p.CurrentReplicas >= scaling.MinReplicas && p.CurrentReplicas <= scaling.MaxReplicas
	}
	return p.CurrentReplicas == p.Replicas
}

// IsDefaultPoolOf reports whether Red Hat created the pool along with the cluster. There is one such pool per zone.
func (p *Pool) IsDefaultPoolOf(cluster *Cluster) bool {
	return p.Owner == objectmeta.Owner{} && cluster.IsDefaultPoolName(p.Spec.NodePoolName)
}

// IsDefaultPoolName reports whether the cluster was created with a pool of that name.
func (c *Cluster) IsDefaultPoolName(name string) bool {
	zones := len(c.Spec.AvailabilityZones)
	if zones <= 1 {
		return name == "workers"
	}
	for zone := range zones {
		if name == fmt.Sprint("workers-", zone) {
			return true
		}
	}
	return false
}

// Pools returns a cluster's pools by name. The reconciles of all the cluster's pools share the cached response.
func (v *View) Pools(ctx context.Context, clusterID string) (map[string]*Pool, error) {
	list := func(ctx context.Context) (map[string]*Pool, error) {
		all, err := allPages(func(page int) ([]*cmv1.NodePool, int, error) {
			response, err := v.cluster(clusterID).NodePools().List().Page(page).Size(pageSize).SendContext(ctx)
			return response.Items().Slice(), response.Total(), err
		})
		pools := map[string]*Pool{}
		for _, from := range all {
			pools[from.ID()] = readPool(from)
		}
		return pools, err
	}
	return cloud.Observe(ctx, v.View, clusterID+"/pools", cloud.IdleInterval, list)
}

// CreatePool takes the immutable settings from spec, and the others from settings.
// The API places a pool by its subnet alone. A pool's name is its id,
// so a repeated request cannot create a second pool.
func (v *View) CreatePool(
	ctx context.Context,
	cluster *Cluster,
	spec infrav1.ROSAMachinePoolSpec,
	settings PoolChange,
	owner objectmeta.Owner,
) error {
	tags := plainTags(spec.AdditionalTags)
	maps.Copy(tags, owner.Labels())
	aws := cmv1.NewAWSNodePool().InstanceType(spec.InstanceType).Tags(tags)
	if len(spec.AdditionalSecurityGroups) > 0 {
		aws.AdditionalSecurityGroupIds(spec.AdditionalSecurityGroups...)
	}
	if spec.VolumeSize != 0 {
		aws.RootVolume(cmv1.NewAWSVolume().Size(int(spec.VolumeSize)))
	}
	if spec.CapacityReservationID != "" {
		aws.CapacityReservation(cmv1.NewAWSCapacityReservation().Id(spec.CapacityReservationID))
	}

	version := versionID(cmp.Or(spec.Version, cluster.Spec.Version), ChannelGroup(cluster.Spec))
	pool := settings.build().ID(spec.NodePoolName).AWSNodePool(aws).Version(cmv1.NewVersion().ID(version))
	setIfNotZero(spec.Subnet, pool.Subnet)
	setIfNotZero(cmv1.ImageType(spec.ImageType), pool.ImageType)
	return sendChange(ctx, v, cluster.ID, pool, v.cluster(cluster.ID).NodePools().Add())
}

// UpdatePool sends an edit.
func (v *View) UpdatePool(ctx context.Context, clusterID, name string, change PoolChange) error {
	request := v.cluster(clusterID).NodePools().NodePool(name).Update()
	return sendChange(ctx, v, clusterID, change.build().ID(name), request)
}

// DeletePool starts the deletion of a pool.
func (v *View) DeletePool(ctx context.Context, clusterID, name string) error {
	return sendDelete(ctx, v, clusterID, v.cluster(clusterID).NodePools().NodePool(name).Delete())
}

func readPool(from *cmv1.NodePool) *Pool {
	aws := from.AWSNodePool()
	tags := aws.Tags()
	pool := &Pool{
		Owner: objectmeta.Owner{
			HubID:     tags[objectmeta.HubID],
			Namespace: tags[objectmeta.OwnerNamespace],
			Name:      tags[objectmeta.OwnerName],
		},
		Spec: infrav1.ROSAMachinePoolSpec{
			NodePoolName:             from.ID(),
			InstanceType:             aws.InstanceType(),
			Version:                  rawVersion(from.Version()),
			Subnet:                   from.Subnet(),
			AvailabilityZone:         from.AvailabilityZone(),
			VolumeSize:               int32(aws.RootVolume().Size()),
			ImageType:                string(from.ImageType()),
			CapacityReservationID:    aws.CapacityReservation().Id(),
			AdditionalSecurityGroups: aws.AdditionalSecurityGroupIds(),
			AdditionalTags:           readTags(tags),
			Labels:                   from.Labels(),
			TuningConfigs:            from.TuningConfigs(),
			Taints:                   convertAll(from.Taints(), readTaint),
		},
		Replicas:          int32(from.Replicas()),
		AutoRepair:        from.AutoRepair(),
		DrainGrace:        time.Duration(from.NodeDrainGracePeriod().Value() * float64(time.Minute)),
		MaxSurge:          cmp.Or(from.ManagementUpgrade().MaxSurge(), "1"),
		MaxUnavailable:    cmp.Or(from.ManagementUpgrade().MaxUnavailable(), "0"),
		CurrentReplicas:   int32(from.Status().CurrentReplicas()),
		Message:           from.Status().Message(),
		AvailableUpgrades: from.Version().AvailableUpgrades(),
	}
	if scaling := from.Autoscaling(); scaling != nil {
		pool.Spec.Autoscaling = &infrav1.Autoscaling{
			MinReplicas: int32(scaling.MinReplica()),
			MaxReplicas: int32(scaling.MaxReplica()),
		}
	}
	return pool
}

func readTaint(from *cmv1.Taint) infrav1.Taint {
	return infrav1.Taint{Key: from.Key(), Value: from.Value(), Effect: corev1.TaintEffect(from.Effect())}
}

func newTaint(taint infrav1.Taint) *cmv1.TaintBuilder {
	return cmv1.NewTaint().Key(taint.Key).Value(taint.Value).Effect(string(taint.Effect))
}

// PoolChange is an edit of a pool. Nil fields are not sent.
type PoolChange struct {
	// Replicas also turns autoscaling off.
	Replicas       *int32
	Autoscaling    *infrav1.Autoscaling
	Labels         *map[string]string
	Taints         *[]infrav1.Taint
	TuningConfigs  *[]string
	AutoRepair     *bool
	DrainGrace     *time.Duration
	MaxSurge       *string
	MaxUnavailable *string
}

func (c PoolChange) build() *cmv1.NodePoolBuilder {
	pool := cmv1.NewNodePool()
	if c.Replicas != nil {
		pool.Replicas(int(*c.Replicas))
	}
	if c.Autoscaling != nil {
		pool.Autoscaling(cmv1.NewNodePoolAutoscaling().
			MinReplica(int(c.Autoscaling.MinReplicas)).
			MaxReplica(int(c.Autoscaling.MaxReplicas)))
	}
	if c.Labels != nil {
		pool.Labels(emptyIfNil(*c.Labels))
	}
	if c.Taints != nil {
		pool.Taints(convertAll(*c.Taints, newTaint)...)
	}
	if c.TuningConfigs != nil {
		pool.TuningConfigs(*c.TuningConfigs...)
	}
	if c.AutoRepair != nil {
		pool.AutoRepair(*c.AutoRepair)
	}
	if c.DrainGrace != nil {
		pool.NodeDrainGracePeriod(cmv1.NewValue().Unit("minutes").Value(c.DrainGrace.Minutes()))
	}

	rollingUpdate := cmv1.NewNodePoolManagementUpgrade()
	if c.MaxSurge != nil {
		pool.ManagementUpgrade(rollingUpdate.MaxSurge(*c.MaxSurge))
	}
	if c.MaxUnavailable != nil {
		pool.ManagementUpgrade(rollingUpdate.MaxUnavailable(*c.MaxUnavailable))
	}
	return pool
}
