package addon_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// previewChart returns what `diff` would show for the fleet's only chart, on a cluster that has its objects.
func previewChart(t *testing.T, f *testenv.Fleet, spoke *testenv.Spoke) *applier.AddOnPlan {
	t.Helper()
	definition := f.Spec.AddOns[0]
	digest := bundle.Digest(strings.TrimPrefix(definition.Helm.Chart, source.Reference("")))
	chart, err := bundle.Get(t.Context(), f.Hub, f.ID, digest)
	require.NoError(t, err)

	clusters := remote.NewRegistry(t.Context(), nil)
	clusters.Connect(spoke.Name, remote.Target{Config: spoke.Cluster.Config})
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, remote.Reachable, clusters.State(spoke.Name).Phase) })

	current := &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{Namespace: f.ID, Name: spoke.Name}}
	preview := applier.Preview{HubID: testenv.HubID, Spoke: current, Current: current, Hub: &fleetv1.Hub{}}
	values := revision.Values{Chart: definition.Helm.Values.Raw, Recreate: definition.Recreate}
	assignment := addon.Assignment{Template: "new", InstallNamespace: f.ID, Adopt: true, TakeOver: definition.TakeOver}
	content := revision.Content{Bundle: chart, Chart: true, Values: values}
	content.ChartVersion = "1.0.0"
	preview.AddOns = []applier.Wanted{{Name: definition.Name, Assignment: assignment, Content: content}}
	plans, err := preview.On(t.Context(), clusters.State(spoke.Name))
	require.NoError(t, err)
	require.NoError(t, plans[definition.Name].Refusal)
	return plans[definition.Name]
}

// requirePredicted requires the adopted objects to be as their steps have said, and returns the other steps as text.
func requirePredicted(t *testing.T, spoke *testenv.Spoke, steps []applier.Step) []string {
	t.Helper()
	var others []string
	for _, step := range steps {
		if step.Action != plan.Adopt && step.Action != plan.TakeOver || step.After == nil {
			others = append(others, step.ID.Name+" "+step.Note)
			continue
		}
		live := spoke.Cluster.Object(t, step.ID.String())
		require.Equal(t, step.After.Object["spec"], live.Object["spec"], step.ID)
		require.Equal(t, step.After.Object["data"], live.Object["data"], step.ID)
	}
	return others
}
