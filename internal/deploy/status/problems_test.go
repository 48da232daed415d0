package status

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

func TestWhichMessagesHaveOneCause(t *testing.T) {
	tests := []struct {
		onDev, onProd string
		same          bool
	}{
		{"dial tcp 10.0.0.1:6443: refused", "dial tcp 10.0.7.12:443: refused", true},
		{"dial tcp [fd00::1]:6443: refused", "dial tcp 10.0.7.12:443: refused", true},
		{"Get https://api.dev.example.com:6443/x", "Get https://k8s.example.org/x", true},
		{"Secret dev-kubeconfig is missing", "Secret prod-kubeconfig is missing", true},
		{"pod web-7d9f8b6c54-x2x9q: no such image", "pod web-5c7b9d8f6-bq4zt: no such image", true},
		{"expired at 2030-01-02T03:04:05Z", "expired at 2031-05-06T07:08:09Z", true},
		{"namespace dev is full", "namespace dev is full", true},
		{"the device is full", "the prodice is full", false},
		{"status 401", "status 503", false},
		{"image web:1.2.3 is missing", "image web:1.2.4 is missing", false},
		{"Deployment web-front is down", "Deployment web-store is down", false},
	}
	for _, test := range tests {
		overview := Overview{Clusters: []Cluster{
			{Status: row("dev", retrying, test.onDev), Server: "https://api.dev.example.com:6443"},
			{Status: row("prod", retrying, test.onProd), Server: "https://k8s.example.org"},
		}}
		assert.Equal(t, test.same, len(overview.Problems()) == 1, "%+v", test)
		assert.Len(t, GroupSteps(overview.Steps()), len(overview.Problems()), "the progress has the same groups")
	}
}

// largeFleet has 1,000 clusters, of which 3 cannot be reached and 40 have a failing add-on.
func largeFleet() Overview {
	overview := Overview{Hub: Hub{Running: true}}
	for i := range 1000 {
		cluster := Cluster{
			Status:  row(fmt.Sprintf("c%03d", i), ready, ""),
			Type:    "ROSA",
			Version: "4.19.3",
			Labels:  map[string]string{"shard": fmt.Sprint(i / 100)},
			AddOns: []fleetv1.SpokeAddOnStatus{
				{Name: "dns", Version: "1.0", State: fleetv1.AddOnAvailable},
				{Name: "mesh", Version: "2.0", State: fleetv1.AddOnAvailable},
			},
		}
		switch {
		case i >= 960:
			cluster.Status = row(cluster.Name, stalled, "add-on mesh: denied")
			cluster.AddOns[1] = fleetv1.SpokeAddOnStatus{
				Name: "mesh", Version: "2.1", State: "Stalled", Message: "denied",
			}
		case i < 3:
			cluster.Status = row(cluster.Name, retrying, fmt.Sprintf("dial tcp 10.0.0.%d:443: refused", i))
		}
		overview.Clusters = append(overview.Clusters, cluster)
	}
	return overview.filter(keepAll)
}

func TestALargeFleetFitsOnOneScreen(t *testing.T) {
	const head = `1000 clusters: 40 Stalled, 3 Retrying, 957 Ready. 2000 add-ons in all: 40 Stalled, 1960 Available.

c960, c961, c962 and 37 more: add-on mesh: denied
c000, c001, c002: dial tcp 10.0.0.0:443: refused (as on c000)
`
	const addOns = `
ADD-ON   CLUSTERS   VERSIONS              STATES
mesh     1000       2.0 (960), 2.1 (40)   40 Stalled, 960 Available
dns      1000       1.0                   1000 Available
`
	fleet := largeFleet()
	assert.Equal(t, head+`
TYPE   CLUSTERS   VERSIONS   STATES
ROSA   1000       4.19.3     40 Stalled, 3 Retrying, 957 Ready
`+addOns+"\n`status --by cluster` lists each cluster, and `status NAME` or -l only some.\n", fleet.Text(BySize))
	assert.Equal(t, head+addOns, fleet.Text(ByAddOn))
	assert.Equal(t, head, fleet.ProblemsText(BySize))
	assert.Regexp(t, `STATE\nc960 `, fleet.Text(ByCluster), "problems come first")
	assert.Equal(t, 40*2+3, strings.Count(fleet.OnlyProblems().table(ByCluster), "\n")-1)
	assert.Equal(t, "c000, c001, c002", GroupSteps(fleet.Steps())[0].Name)
	assert.Len(t, GroupSteps(fleet.Steps()), 3)
}

func TestASelectorDecidesWhatIsReady(t *testing.T) {
	fleet := largeFleet()
	healthy := fleet.Selecting(labels.SelectorFromSet(labels.Set{"shard": "5"}))
	assert.Len(t, healthy.Clusters, 100)
	assert.True(t, healthy.Ready)
	assert.Contains(t, healthy.ProblemsText(BySize), "No problems.")
	assert.False(t, fleet.Selecting(labels.SelectorFromSet(labels.Set{"shard": "9"})).Ready)
	assert.Len(t, fleet.Clusters, 1000, "the filters copy")
}

func TestEveryClusterThatIsNotReadyHasAProblem(t *testing.T) {
	messages := rapid.SampledFrom([]string{"", "down", "add-on dns: down", "pool a: down", "at 10.0.0.1"})
	states := rapid.SampledFrom([]lifecycle.State{ready, waiting, retrying, stalled, lifecycle.StatePaused})
	addOnStates := rapid.SampledFrom([]fleetv1.AddOnState{"Available", "Waiting", "Stalled", "NoNodes"})
	rapid.Check(t, func(t *rapid.T) {
		var overview Overview
		for i := range rapid.IntRange(1, 6).Draw(t, "clusters") {
			addOn := fleetv1.SpokeAddOnStatus{Name: "dns", State: addOnStates.Draw(t, "")}
			addOn.Message = messages.Draw(t, "")
			overview.Clusters = append(overview.Clusters, Cluster{
				Status: row(fmt.Sprint("c", i), states.Draw(t, ""), messages.Draw(t, "")),
				AddOns: []fleetv1.SpokeAddOnStatus{addOn},
			})
		}

		var named []ClusterName
		for _, problem := range overview.Problems() {
			named = append(named, problem.Clusters...)
		}
		for _, cluster := range overview.Clusters {
			if cluster.State != ready {
				require.Contains(t, named, cluster.ID())
			}
		}
	})
}
