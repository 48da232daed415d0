package status

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	apimeta "github.com/slipway-fleet/slipway/api/meta"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	ready    = lifecycle.StateReady
	waiting  = lifecycle.StateWaiting
	retrying = lifecycle.StateRetrying
	stalled  = lifecycle.StateStalled
	paused   = lifecycle.StatePaused
)

func inDefault(name string) key { return key{Namespace: metav1.NamespaceDefault, Name: name} }

func named(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}
}

// statusOf returns the status that a controller writes for a state.
func statusOf(state lifecycle.State, reason, message string) apimeta.Status {
	conditions := []metav1.Condition{
		{Type: lifecycle.ConditionReady, Status: metav1.ConditionFalse, Reason: reason, Message: message},
	}
	switch state {
	case ready:
		conditions[0].Status = metav1.ConditionTrue
	case stalled, paused:
		conditions = append(conditions,
			metav1.Condition{Type: string(state), Status: metav1.ConditionTrue, Message: message})
	default:
	}
	return apimeta.Status{Conditions: conditions}
}

func newSpoke(status apimeta.Status) *fleetv1.Spoke {
	spoke := &fleetv1.Spoke{ObjectMeta: named("dev")}
	spoke.Status.Status = status
	return spoke
}

func spokeOfDev(t *testing.T, status apimeta.Status) *fleetv1.Spoke {
	t.Helper()
	spoke := newSpoke(status)
	require.NoError(t, yaml.Unmarshal([]byte("clusterRef: {name: dev}"), &spoke.Spec))
	return spoke
}

func TestWhichObjectExplainsAClustersState(t *testing.T) {
	fine := statusOf(ready, "Ready", "all is well")
	tests := map[string]struct {
		hosted, pool, spoke apimeta.Status
		state               lifecycle.State
		message             string
	}{
		"ready needs no message": {hosted: fine, pool: fine, spoke: fine, state: ready},
		"the cluster comes before its pool and its Spoke": {
			hosted: statusOf(waiting, "Starting", "starting etcd"),
			pool:   statusOf(waiting, "Scaling", "scaling"),
			spoke:  statusOf(waiting, "NoKubeconfig", "no kubeconfig"),
			state:  waiting, message: "starting etcd",
		},
		"a pool explains an unavailable cluster": {
			hosted: statusOf(waiting, reasonClusterUnavailable, "unavailable"),
			pool:   statusOf(waiting, "Scaling", "scaling"),
			spoke:  fine,
			state:  waiting, message: "pool workers: scaling",
		},
		"a stalled pool comes before a waiting cluster": {
			hosted: statusOf(waiting, "Starting", "starting etcd"),
			pool:   statusOf(stalled, "NoImage", "no image"),
			spoke:  fine,
			state:  stalled, message: "pool workers: no image",
		},
		"a stalled Spoke comes before a waiting cluster": {
			hosted: statusOf(waiting, "Starting", "starting etcd"),
			pool:   fine,
			spoke:  statusOf(stalled, "Invalid", "no such add-on"),
			state:  stalled, message: "no such add-on",
		},
		"a stalled cluster comes before a stalled Spoke": {
			hosted: statusOf(stalled, "Invalid", "bad version"),
			pool:   fine,
			spoke:  statusOf(stalled, "Invalid", "no such add-on"),
			state:  stalled, message: "bad version",
		},
		"the Spoke of a ready cluster": {
			hosted: fine,
			pool:   fine,
			spoke:  statusOf(waiting, "Applying", "applying"),
			state:  waiting, message: "applying",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			hosted := &hostedv1.HostedCluster{ObjectMeta: named("dev")}
			hosted.Status.Status = test.hosted
			pool := &hostedv1.NodePool{ObjectMeta: named("workers")}
			pool.Spec.ClusterName = "dev"
			pool.Status.Status = test.pool
			objects := hubObjects{
				hosted: map[key]*hostedv1.HostedCluster{inDefault("dev"): hosted},
				pools:  map[key]*hostedv1.NodePool{inDefault("workers"): pool},
				spokes: map[key]*fleetv1.Spoke{inDefault("dev"): spokeOfDev(t, test.spoke)},
			}

			overview := objects.overview(Hub{Running: true})
			require.Len(t, overview.Clusters, 1)
			assert.Equal(t, "Hosted", overview.Clusters[0].Type)
			assert.Equal(t, test.state, overview.Clusters[0].State)
			assert.Equal(t, test.message, overview.Clusters[0].Message)
			assert.Equal(t, test.state == ready, overview.Ready)
		})
	}
}

func TestTheTypeOfAClusterThatTheHubDidNotCreate(t *testing.T) {
	const imported = "prod-kubeconfig"
	objects := hubObjects{
		imports: map[key]*metav1.PartialObjectMetadata{inDefault(imported): {ObjectMeta: named(imported)}},
	}
	for spec, want := range map[string]string{
		"clusterRef: {name: prod}":                        "Imported",
		"clusterRef: {name: missing}":                     "Unknown",
		"kubeconfig: {secretReference: {name: handmade}}": "Kubeconfig",
		"kubeconfig: {inCluster: true}":                   "Hub",
	} {
		spoke := newSpoke(statusOf(ready, "Ready", ""))
		require.NoError(t, yaml.Unmarshal([]byte(spec), &spoke.Spec))
		objects.spokes = map[key]*fleetv1.Spoke{inDefault("dev"): spoke}

		overview := objects.overview(Hub{Running: true})
		assert.Equal(t, want, overview.Named("", "dev").Clusters[0].Type, spec)
		assert.True(t, overview.Ready, "an import without a spoke is idle, which counts as ready")
	}
}

func TestTheAddOnsOfAPausedSpokeShowAsPaused(t *testing.T) {
	spoke := spokeOfDev(t, statusOf(paused, "Paused", "paused by hand"))
	spoke.Status.AddOns = []fleetv1.SpokeAddOnStatus{{Name: "dns", State: fleetv1.AddOnWaiting, Message: "stale"}}
	objects := hubObjects{spokes: map[key]*fleetv1.Spoke{inDefault("dev"): spoke}}

	row := objects.clusterRows()[0]
	assert.Equal(t, paused, row.State)
	assert.Equal(t, []fleetv1.SpokeAddOnStatus{{Name: "dns", State: fleetv1.AddOnPaused}}, row.AddOns)
}

func TestTheStateOfAMachineDeployment(t *testing.T) {
	tests := map[string]struct {
		ready, total, upToDate int32
		message                string
	}{
		"complete":            {ready: 2, total: 2, upToDate: 2},
		"a machine is not up": {ready: 1, total: 2, upToDate: 2, message: "1 of 2 machines ready, and 2 wanted"},
		"scaling down":        {ready: 2, total: 3, upToDate: 3, message: "2 of 3 machines ready, and 2 wanted"},
		"being replaced":      {ready: 2, total: 2, upToDate: 1, message: "1 of 2 machines up to date"},
	}
	for name, test := range tests {
		deployment := &clusterv1.MachineDeployment{}
		deployment.Spec.Replicas = new(int32(2))
		deployment.Status.UpToDateReplicas = &test.upToDate

		outcome := assessDeployment(deployment, test.ready, test.total)
		assert.Equal(t, test.message, outcome.Message, name)
		assert.Equal(t, test.message == "", outcome.State == ready, name)
	}
}

func TestAROSAPoolIsReadyOnlyAtTheSizeOfItsMachinePool(t *testing.T) {
	pool := &infrav1.ROSAMachinePool{}
	pool.Status.Status = statusOf(ready, "Ready", "")
	pool.Status.Replicas = 2
	for wanted, state := range map[int32]lifecycle.State{2: ready, 3: waiting} {
		machinePool := &clusterv1.MachinePool{ObjectMeta: named("workers")}
		machinePool.Spec.Replicas = &wanted
		assert.Equal(t, state, rosaPoolPart(machinePool, inDefault("workers"), pool).pool.State)
	}
}
