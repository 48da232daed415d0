package machinepool_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ready   = lifecycle.StateReady
	waiting = lifecycle.StateWaiting
	stalled = lifecycle.StateStalled

	pools             = "/clusters/node_pools"
	replicasManagedBy = "cluster.x-k8s.io/replicas-managed-by"
	// ownerTags has to be followed by the object's name.
	ownerTags = "slipway.dev/hub-id: test-hub, slipway.dev/owner-namespace: $ID, slipway.dev/owner-name: "

	immutableFields = `
  nodePoolName: full,
  instanceType: m6i.xlarge,
  version: 4.18.1,
  subnet: subnet-a,
  availabilityZone: eu-west-1a,
  additionalTags: {team: web},
  additionalSecurityGroups: [sg-1],
  volumeSize: 75,
  imageType: Windows,
  capacityReservationID: cr-1, `
	mutableFields = `
  labels: {tier: web},
  taints: [{key: only, value: web, effect: NoSchedule}],
  tuningConfigs: [tuned],
  autoRepair: false,
  autoscaling: {minReplicas: 0, maxReplicas: 3},
  nodeDrainGracePeriod: 1h30m,
  updateConfig: {rollingUpdate: {maxSurge: 10%, maxUnavailable: 20%}}`
)

// pool is a MachinePool and a ROSAMachinePool of one name.
type pool struct {
	*testenv.ROSA
	t    *testing.T
	name string
}

func (p pool) object() string      { return p.Text("ROSAMachinePool $ID/" + p.name) }
func (p pool) machinePool() string { return p.Text("MachinePool $ID/" + p.name) }

func (p pool) declare(replicas int, spec string) {
	p.Put(testenv.ROSAPool(p.name, fmt.Sprintf("replicas: %d,", replicas), spec))
}

func (p pool) await(state lifecycle.State, phrases ...string) {
	p.Hub.Await(p.t, p.object(), state, phrases...)
}

func (p pool) remove() {
	p.Hub.Remove(p.t, p.machinePool())
	p.Hub.AwaitGone(p.t, p.machinePool(), p.object())
}

// requireNodes requires the pool, Cluster API and the cluster to agree on the pool's nodes.
func (p pool) requireNodes(poolName string, count int) {
	p.await(ready, lifecycle.Count(count, "node"))
	var nodes corev1.NodeList
	cluster := testenv.Connect(p.t, p.Hub.KubeconfigOf(p.t, p.ID, "c"))
	ofPool := client.MatchingLabels{"hypershift.openshift.io/nodePool": p.ID + "-" + poolName}
	require.NoError(p.t, cluster.List(p.t.Context(), &nodes, ofPool))
	require.Len(p.t, nodes.Items, count)
	var ids []string
	for _, node := range nodes.Items {
		ids = append(ids, node.Spec.ProviderID)
	}
	object := manifest.As[infrav1.ROSAMachinePool](p.Hub.Object(p.t, p.object()))
	require.ElementsMatch(p.t, ids, object.Spec.ProviderIDList)
	testenv.Eventually(p.t, func(t testenv.T) {
		references, _ := p.Hub.Field(t, p.machinePool(), "status", "nodeRefs").([]any)
		require.Len(t, references, count)
	})
}

func readyCluster(t *testing.T) *testenv.ROSA {
	t.Helper()
	r := testenv.NewROSA(t)
	r.Declare("")
	r.Await(ready)
	r.Writes()
	return r
}

func TestEveryFieldIsSentAndAnEditSendsOnlyWhatChanged(t *testing.T) {
	kind := infrav1.GroupVersion.WithKind("ROSAMachinePool").GroupKind()
	unset := testenv.UnsetFields(t, kind, testenv.ROSAPool("p", "", immutableFields+mutableFields))
	require.Equal(t, []string{"spec.providerIDList"}, unset)
	p := pool{readyCluster(t), t, "p"}
	p.declare(1, immutableFields+mutableFields)
	p.requireNodes("full", 0)
	p.RequireWrites(map[string]string{"POST " + pools: `{
		id: full,
		version: {id: openshift-v4.18.1},
		subnet: subnet-a,
		image_type: Windows,
		aws_node_pool: {
			instance_type: m6i.xlarge,
			tags: {team: web, ` + ownerTags + `p},
			additional_security_group_ids: [sg-1],
			root_volume: {size: 75},
			capacity_reservation: {id: cr-1}},
		labels: {tier: web},
		taints: [{key: only, value: web, effect: NoSchedule}],
		tuning_configs: [tuned],
		auto_repair: false,
		autoscaling: {min_replica: 0, max_replica: 3},
		node_drain_grace_period: {unit: minutes, value: 90},
		management_upgrade: {max_surge: 10%, max_unavailable: 20%}}`})
	require.Equal(t, "rosa", p.Hub.Object(t, p.machinePool()).GetAnnotations()[replicasManagedBy])
	require.EqualValues(t, 0, p.Hub.Field(t, p.machinePool(), "spec", "replicas"))

	p.Hub.Edit(t, p.object(), `{"spec":{"labels":{"tier":"db"}}}`)
	p.await(ready)
	p.RequireWrites(map[string]string{"PATCH " + pools + "/full": `{
		id: full, labels: {tier: db}, autoscaling: {min_replica: 0, max_replica: 3}}`})

	// A field that is removed from the spec is cleared once, and is no drift afterwards.
	p.Hub.Edit(t, p.object(), `{"spec":{"labels":null,"taints":[],"tuningConfigs":null,"autoRepair":null,
		"autoscaling":null,"nodeDrainGracePeriod":null,"updateConfig":null}}`)
	p.requireNodes("full", 0)
	p.RequireWrites(map[string]string{"PATCH " + pools + "/full": `{
		id: full, replicas: 0, labels: {}, taints: [], tuning_configs: [], auto_repair: true,
		node_drain_grace_period: {unit: minutes, value: 0},
		management_upgrade: {max_surge: "1", max_unavailable: "0"}}`})
	require.NotContains(t, p.Hub.Object(t, p.machinePool()).GetAnnotations(), replicasManagedBy)
	p.Ask(p.object())
	p.await(ready)
	p.RequireWrites(nil)

	for _, replicas := range []int{3, 1} {
		p.Hub.Edit(t, p.machinePool(), fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
		p.requireNodes("full", replicas)
		body := fmt.Sprintf(`{id: full, replicas: %d}`, replicas)
		p.RequireWrites(map[string]string{"PATCH " + pools + "/full": body})
	}
	for _, spec := range []string{
		"nodePoolName: other, instanceType: m6i.xlarge",
		strings.Replace(immutableFields, "75", "100", 1),
		strings.Replace(immutableFields, "m6i", "m7i", 1),
	} {
		err := p.Hub.TryPut(p.Text(testenv.ROSAPool("p", "", spec)))
		require.ErrorContains(t, err, "cannot change once the pool exists")
	}
	p.remove()
	require.NotContains(t, p.Inventory(), "node_pool full")
	p.Teardown()
}

func TestPoolsAreAdoptedOnlyIfDefaultOrAnnotated(t *testing.T) {
	r := readyCluster(t)
	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.PageSize = 1 })
	first := pool{r, t, "first"}
	second := pool{r, t, "second"}
	workers := pool{r, t, "workers"}
	const spec = "nodePoolName: extra, instanceType: m5.xlarge"
	first.declare(1, "nodePoolName: extra, instanceType: tiny")
	first.await(stalled, "Machine type 'tiny' is not supported", "operation ")
	r.Writes()
	r.Inject(http.MethodPost, "/node_pools$", simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true})
	first.declare(1, spec)
	first.requireNodes("extra", 1)
	r.RequireWrites(map[string]string{"POST " + pools: `{
		id: extra, version: {id: openshift-v4.18.1}, replicas: 1, auto_repair: true,
		aws_node_pool: {instance_type: m5.xlarge, tags: {` + ownerTags + `first}}}`})

	second.declare(2, spec)
	second.await(stalled, "belongs to ROSAMachinePool first")
	r.Hub.Edit(t, first.machinePool(), `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"orphan"}}}`)
	first.remove()
	second.await(stalled, "this object did not create it")
	second.remove()
	r.RequireWrites(nil)

	second.declare(2, spec)
	r.Hub.Edit(t, second.object(), `{"metadata":{"annotations":{"slipway.dev/adopt":"true"}}}`)
	second.requireNodes("extra", 2)
	workers.declare(2, `nodePoolName: workers, instanceType: m6i.xlarge,
  additionalSecurityGroups: [sg-1], imageType: Windows`)
	workers.await(stalled, "instanceType is m5.xlarge", "additionalSecurityGroups is not set", "imageType is Default")
	workers.declare(2, "nodePoolName: workers, instanceType: m5.xlarge")
	workers.requireNodes("workers", 2)
	r.RequireWrites(map[string]string{"PATCH " + pools + "/extra": "{id: extra, replicas: 2}"})

	second.remove()
	r.Hub.Remove(t, workers.machinePool())
	workers.await(stalled, "The last node pool of a cluster cannot be deleted")
	r.Teardown()
}

func TestAPoolUpgradesAfterItsControlPlane(t *testing.T) {
	p := pool{readyCluster(t), t, "p"}
	at := func(version string) { p.declare(1, "nodePoolName: p, instanceType: m5.xlarge, version: "+version) }
	at("4.15.0")
	p.await(stalled, "more than 2 minor versions behind")
	at("4.18.1")
	p.requireNodes("p", 1)
	at("4.18.5")
	p.await(stalled, "newer than the control plane's 4.18.1")

	p.Freeze(true)
	p.Declare("version: 4.18.5")
	p.await(waiting, "waiting for the control plane to reach 4.18.5")
	p.Freeze(false)
	p.requireNodes("p", 1)
	require.Equal(t, "4.18.5", p.Hub.Field(t, p.object(), "status", "version"))
	require.Len(t, p.Writes()["POST "+pools+"/p/upgrade_policies"], 1)

	// The spec's version is now too old for the control plane, and the pool's own is not.
	require.NoError(t, p.Hub.Simulator.ROSA.ForceUpgrade(p.ID, "4.21.0"))
	p.Ask(p.object())
	p.await(ready, "it runs 4.21.0, ahead of spec.version 4.18.5")
	p.Teardown()
}

func TestAPoolIsPlacedByItsSubnet(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Declare("availabilityZones: [eu-west-1a, eu-west-1b], subnets: [subnet-a, subnet-b, subnet-public]")
	r.Await(ready)
	r.Writes()

	p := pool{r, t, "p"}
	const inZone = "nodePoolName: p, instanceType: m5.xlarge, availabilityZone: "
	p.declare(1, inZone+"eu-west-1c")
	p.await(stalled, "no pool in the zone eu-west-1c", "set subnet")
	p.declare(1, inZone+"eu-west-1b")
	p.requireNodes("p", 1)
	r.RequireWrites(map[string]string{"POST " + pools: `{
		id: p, version: {id: openshift-v4.18.1}, replicas: 1, auto_repair: true, subnet: subnet-b,
		aws_node_pool: {instance_type: m5.xlarge, tags: {` + ownerTags + `p}}}`})

	workers := pool{r, t, "workers"}
	const defaultPool = "nodePoolName: workers-0, instanceType: m5.xlarge"
	workers.declare(1, defaultPool)
	workers.requireNodes("workers-0", 1)
	workers.remove()
	workers.declare(1, defaultPool)
	workers.await(stalled, "is reserved", "choose another nodePoolName")
	r.Teardown()
}

func TestANewPoolLeavesRoomForItsOwnerTags(t *testing.T) {
	r := testenv.NewROSA(t)
	withTags := func(count int) string {
		tags := ""
		for i := range count {
			tags += fmt.Sprintf("tag%d: x, ", i)
		}
		spec := "nodePoolName: p, instanceType: m5.xlarge, additionalTags: {" + tags + "}"
		return r.Text(testenv.ROSAPool("p", "", spec))
	}
	require.ErrorContains(t, r.Hub.TryPut(withTags(23)), "at most 22")
	require.NoError(t, r.Hub.TryPut(withTags(22)))
}

func TestDeletionInAnyOrderLeavesNothing(t *testing.T) {
	all := []string{
		0: "Cluster $ID/c",
		1: "ROSAControlPlane $ID/c",
		2: "ROSACluster $ID/c",
		3: "MachinePool $ID/p",
		4: "ROSAMachinePool $ID/p",
		5: "Secret $ID/rosa-creds-secret",
	}
	for name, test := range map[string]struct {
		order []int
		// oneByOne waits until each object is gone before deleting the next.
		oneByOne bool
	}{
		"the Cluster alone":              {order: []int{0, 5}, oneByOne: true},
		"the control plane first":        {order: []int{1, 4, 2, 3, 0, 5}, oneByOne: true},
		"all at once, credentials first": {order: []int{5, 4, 3, 2, 1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			p := pool{readyCluster(t), t, "p"}
			p.declare(1, "nodePoolName: p, instanceType: m5.xlarge")
			p.requireNodes("p", 1)
			p.Writes()
			for _, i := range test.order {
				p.Hub.Remove(t, p.Text(all[i]))
				if test.oneByOne {
					p.Hub.AwaitGone(t, p.Text(all[i]))
				}
			}
			for _, object := range all {
				p.Hub.AwaitGone(t, p.Text(object))
			}
			require.Empty(t, p.Inventory())
			if test.oneByOne {
				p.RequireWrites(map[string]string{"DELETE /clusters": ""})
			}
		})
	}
}
