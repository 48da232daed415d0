package status

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func row(name string, state lifecycle.State, message string) Status {
	return Status{Name: name, Namespace: metav1.NamespaceDefault, State: state, Message: message}
}

func TestTable(t *testing.T) {
	overview := Overview{Hub: Hub{Running: true}, Clusters: []Cluster{{
		Status:  row("dev", waiting, "pool workers: scaling"),
		Type:    "Hosted",
		Version: "v1.36.3",
		Pools:   []Pool{{Name: "workers", Nodes: 2, State: waiting, Message: "scaling"}},
		AddOns:  []fleetv1.SpokeAddOnStatus{{Name: "dns", Version: "1.0", Namespace: "net", State: "Available"}},
	}}}
	assert.Equal(t, `1 cluster: 1 Waiting. 1 add-on in all: 1 Available.

dev: pool workers: scaling

NAME        TYPE        VERSION   NAMESPACE   STATE
dev         Hosted      v1.36.3               Waiting
  workers   pool of 2   -                     Waiting
  dns       add-on      1.0       net         Available
`, overview.Text(BySize))
}

func TestEachCauseIsShownOnce(t *testing.T) {
	down := Cluster{Status: row("one", retrying, "unreachable")}
	echo := Fleet{Status: row("fleet", retrying, "spoke one: unreachable"), Kind: "FleetConfig", repeatsCluster: true}
	waitingAddOn := []fleetv1.SpokeAddOnStatus{{Name: "dns", State: fleetv1.AddOnWaiting, Message: "0 of 1 pods"}}
	tests := map[string]struct {
		overview Overview
		notes    []string
	}{
		"clusters with one cause share a line": {
			overview: Overview{Clusters: []Cluster{down, {Status: row("two", retrying, "unreachable")}}},
			notes:    []string{"one, two: unreachable"},
		},
		"a fleet does not repeat its cluster": {
			overview: Overview{Clusters: []Cluster{down}, Fleets: []Fleet{echo}},
			notes:    []string{"one: unreachable"},
		},
		"a fleet gives the cause if no cluster does": {
			overview: Overview{Fleets: []Fleet{echo}},
			notes:    []string{"FleetConfig fleet: spoke one: unreachable"},
		},
		"an add-on that waits for its cluster says nothing": {
			overview: Overview{Clusters: []Cluster{{Status: down.Status, AddOns: waitingAddOn}}},
			notes:    []string{"one: unreachable"},
		},
		"an add-on's own message replaces the cluster's summary": {
			overview: Overview{Clusters: []Cluster{{Status: row("one", waiting, "add-on dns"), AddOns: waitingAddOn}}},
			notes:    []string{"one: add-on dns: 0 of 1 pods"},
		},
	}
	for name, test := range tests {
		assert.Equal(t, test.notes, test.overview.problemLines(), name)
	}
}

func TestEveryStepIsReadyOnlyIfTheOverviewIs(t *testing.T) {
	running := Hub{Running: true}
	fine := []Cluster{{Status: row("one", ready, "")}, {Status: row("two", StateIdle, "")}}
	for name, overview := range map[string]Overview{
		"all ready or idle": {Hub: running, Clusters: fine},
		"a waiting cluster": {Hub: running, Clusters: []Cluster{{Status: row("one", waiting, "")}}},
		"a hub problem":     {Hub: Hub{Running: true, Problems: []string{"restarting"}}, Clusters: fine},
		"a fleet that lags behind its clusters": {
			Hub: running, Clusters: fine, Fleets: []Fleet{{Status: row("fleet", waiting, ""), repeatsCluster: true}},
		},
	} {
		pending := slices.ContainsFunc(overview.Steps(), func(step Step) bool { return step.State != ready })
		assert.Equal(t, overview.isReady(), !pending, name)
	}
}

func TestWhatNeedsAReconcile(t *testing.T) {
	spoke := manifest.RefAt(manifest.KindSpoke, inDefault("dev"))
	provider := manifest.RefAt(manifest.KindHostedCluster, inDefault("dev"))
	values := manifest.RefAt(manifest.KindSecret, inDefault("values"))
	apiKey := manifest.RefAt(manifest.KindSecret, inDefault("api-key"))
	tests := map[string]struct {
		state         lifecycle.State
		changed, want []manifest.Ref
		all           bool
	}{
		"waiting":              {state: waiting},
		"stalled":              {state: stalled, want: []manifest.Ref{spoke, provider}},
		"its values changed":   {state: ready, changed: []manifest.Ref{values}, want: []manifest.Ref{spoke}},
		"the API key changed":  {state: ready, changed: []manifest.Ref{apiKey}, want: []manifest.Ref{provider}},
		"the user asks for it": {state: ready, all: true, want: []manifest.Ref{provider}},
	}
	for name, test := range tests {
		overview := Overview{Clusters: []Cluster{{
			Status: Status{State: test.state, root: spoke, dependencies: sets.New(values)},
			reconcilableParts: []part{
				{ref: provider, inputs: []manifest.Ref{apiKey}, outcome: lifecycle.Outcome{State: test.state}},
			},
		}}}
		assert.ElementsMatch(t, test.want, overview.NeedingReconcile(test.changed, test.all), name)
	}
}
