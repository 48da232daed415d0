package rules_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// poolState is an object that asks for the pool "extra".
func poolState(stored record.Record, pools ...*redhat.Pool) rules.Pool {
	return rules.Pool{
		Spec:      infrav1.ROSAMachinePoolSpec{NodePoolName: "extra", InstanceType: "m5.xlarge"},
		Owner:     us,
		UID:       "own",
		Record:    stored,
		Cluster:   liveCluster(us),
		LivePools: byName(pools...),
	}
}

func TestWhichPoolAnObjectClaimsAndDeletes(t *testing.T) {
	adopted := record.Record{Name: "extra", ClusterID: "id", Adopted: true}
	for name, test := range map[string]struct {
		state      rules.Pool
		want       rules.Action
		wantErr    string
		wantDelete string
	}{
		"no pool":         {state: poolState(record.Record{}), want: rules.Create},
		"somebody else's": {state: poolState(record.Record{}, livePool("extra", them)), want: rules.Adopt},
		"ours by its tags": {
			state:      poolState(record.Record{}, livePool("extra", us)),
			want:       rules.Keep,
			wantDelete: "extra",
		},
		"ours by adoption": {
			state:      poolState(adopted, livePool("extra", them)),
			want:       rules.Keep,
			wantDelete: "extra",
		},
		"adopted, and gone": {state: poolState(adopted), want: rules.Create},
		"adopted in an earlier cluster": {
			state: poolState(record.Record{Name: "extra", ClusterID: "old", Adopted: true}, livePool("extra", them)),
			want:  rules.Adopt,
		},
		"somebody else created it after our request": {
			state: poolState(record.Record{Name: "extra", ClusterID: "id"}, livePool("extra", them)),
			want:  rules.Adopt,
		},
		"renamed": {
			state:      poolState(record.Record{Name: "old"}, livePool("old", us)),
			wantErr:    "Stalled/Differs: its pool is named old",
			wantDelete: "old",
		},
		"renamed before the pool existed": {state: poolState(record.Record{Name: "old"}), want: rules.Create},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := rules.ClaimPool(test.state)
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)

			toDelete, found := rules.PoolToDelete(test.state)
			require.Equal(t, test.wantDelete != "", found)
			if found {
				require.Equal(t, test.wantDelete, toDelete)
			}
		})
	}
}

func TestCheckPoolAdoption(t *testing.T) {
	sibling := func(uid types.UID, poolName, stored string) []infrav1.ROSAMachinePool {
		var object infrav1.ROSAMachinePool
		object.Name = "sibling"
		object.UID = uid
		object.Spec.NodePoolName = poolName
		object.Annotations = map[string]string{"slipway.dev/rosa": stored}
		return []infrav1.ROSAMachinePool{object}
	}
	const hasExtra = `{"version":1,"hubID":"hub","cluster":"id","name":"extra"}`
	extra := livePool("extra", them)

	for name, test := range map[string]struct {
		live     *redhat.Pool
		mayAdopt bool
		siblings []infrav1.ROSAMachinePool
		wantErr  string
	}{
		"without the annotation":      {live: extra, wantErr: "Stalled/AlreadyExists"},
		"with the annotation":         {live: extra, mayAdopt: true},
		"a default pool":              {live: livePool("workers", objectmeta.Owner{})},
		"a default name, with owner":  {live: livePool("workers", them), wantErr: "Stalled/AlreadyExists"},
		"the object's own record":     {live: extra, mayAdopt: true, siblings: sibling("own", "extra", hasExtra)},
		"an unrelated damaged record": {live: extra, mayAdopt: true, siblings: sibling("other", "another", "{")},
		"another object has it": {
			live:     extra,
			mayAdopt: true,
			siblings: sibling("other", "extra", hasExtra),
			wantErr:  "Stalled/NameTaken",
		},
		"another object may have it": {
			live:     extra,
			mayAdopt: true,
			siblings: sibling("other", "extra", "{"),
			wantErr:  "ROSAMachinePool sibling may have the pool extra",
		},
		"an immutable field differs": {
			live:     livePool("extra", them, func(p *redhat.Pool) { p.Spec.InstanceType = "m6i.xlarge" }),
			mayAdopt: true,
			wantErr:  "Stalled/Differs: in the pool, instanceType is m6i.xlarge",
		},
	} {
		t.Run(name, func(t *testing.T) {
			state := poolState(record.Record{}, test.live)
			state.Spec.NodePoolName = test.live.Spec.NodePoolName
			state.MayAdopt = test.mayAdopt
			requireError(t, test.wantErr, rules.CheckPoolAdoption(state, test.siblings))
		})
	}
}

func TestCheckNodes(t *testing.T) {
	fixed := livePool("p", us)
	busy := livePool("p", us, func(p *redhat.Pool) { p.Message = "draining" })
	autoscaled := livePool("p", us, func(p *redhat.Pool) {
		p.Spec.Autoscaling = &infrav1.Autoscaling{MinReplicas: 2, MaxReplicas: 4}
	})
	for name, test := range map[string]struct {
		live           *redhat.Pool
		nodes, unready int
		wantErr        string
	}{
		"all ready":            {live: fixed, nodes: 2},
		"one missing":          {live: fixed, nodes: 1, wantErr: "1 of 2 nodes are ready"},
		"one too many":         {live: fixed, nodes: 3, wantErr: "3 of 2 nodes are ready"},
		"one not ready":        {live: fixed, nodes: 2, unready: 1, wantErr: "1 of 2 nodes are ready"},
		"not settled":          {live: busy, nodes: 2, wantErr: "2 of 2 nodes are ready: draining"},
		"autoscaled, in range": {live: autoscaled, nodes: 3},
		"autoscaled, too few":  {live: autoscaled, nodes: 1, wantErr: "1 of 2 nodes are ready"},
		"autoscaled, too many": {live: autoscaled, nodes: 5, wantErr: "5 of 4 nodes are ready"},
	} {
		t.Run(name, func(t *testing.T) {
			requireError(t, test.wantErr, rules.CheckNodes(test.live, test.nodes, test.unready))
		})
	}
}

func TestNeedsPoolDeletion(t *testing.T) {
	existing := metav1.ObjectMeta{ResourceVersion: "1"}
	terminating := metav1.ObjectMeta{ResourceVersion: "1", DeletionTimestamp: &metav1.Time{Time: now}}
	orphaned := metav1.ObjectMeta{
		ResourceVersion: "1",
		Annotations:     map[string]string{objectmeta.DeletionPolicy: "orphan"},
	}
	for name, test := range map[string]struct {
		object, machinePool, cluster, controlPlane metav1.ObjectMeta
		want                                       bool
	}{
		"only the pool is deleted":      {controlPlane: existing, want: true},
		"its MachinePool is deleted":    {controlPlane: existing, machinePool: terminating, want: true},
		"the Cluster is deleted":        {controlPlane: existing, cluster: terminating},
		"the control plane is deleted":  {controlPlane: terminating},
		"the control plane is gone":     {},
		"the pool is orphaned":          {controlPlane: existing, object: orphaned},
		"its MachinePool is orphaned":   {controlPlane: existing, machinePool: orphaned},
		"the Cluster is orphaned":       {controlPlane: existing, cluster: orphaned},
		"the control plane is orphaned": {controlPlane: orphaned},
	} {
		t.Run(name, func(t *testing.T) {
			got := rules.NeedsPoolDeletion(&infrav1.ROSAMachinePool{ObjectMeta: test.object}, rules.PoolParents{
				Cluster:      &clusterv1.Cluster{ObjectMeta: test.cluster},
				MachinePool:  &clusterv1.MachinePool{ObjectMeta: test.machinePool},
				ControlPlane: &rosav1.ROSAControlPlane{ObjectMeta: test.controlPlane},
			})
			require.Equal(t, test.want, got)
		})
	}
}

func TestPoolSubnet(t *testing.T) {
	existing := livePool("workers", us, func(p *redhat.Pool) {
		p.Spec.Subnet = "subnet-a"
		p.Spec.AvailabilityZone = "a"
	})
	for name, test := range map[string]struct{ subnet, zone, want, wantErr string }{
		"neither":                  {},
		"a subnet":                 {subnet: "subnet-b", want: "subnet-b"},
		"both":                     {subnet: "subnet-b", zone: "b", want: "subnet-b"},
		"a zone with a pool":       {zone: "a", want: "subnet-a"},
		"a zone without one":       {zone: "b", wantErr: "Stalled/NoSubnet"},
		"a subnet of another zone": {subnet: "subnet-a", zone: "b", wantErr: "is in the zone a, and not in b"},
	} {
		t.Run(name, func(t *testing.T) {
			spec := poolSpec{Subnet: test.subnet, AvailabilityZone: test.zone}
			got, err := rules.PoolSubnet(rules.Pool{Spec: spec, LivePools: byName(existing)})
			requireError(t, test.wantErr, err)
			require.Equal(t, test.want, got)
		})
	}
}
