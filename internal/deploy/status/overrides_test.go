package status

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

func TestAFleetWarnsOfAnOverrideThatMatchesNoCluster(t *testing.T) {
	at := key{Namespace: "default", Name: "fleet"}
	hub := &fleetv1.Hub{ObjectMeta: metav1.ObjectMeta{Namespace: at.Namespace, Name: at.Name}}
	hub.Spec.AddOns = []fleetv1.AddOn{{
		Name:            "web",
		ClusterSelector: &metav1.LabelSelector{},
		Overrides: []fleetv1.Override{
			{ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"env": "prod"}}},
			{ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"env": "porod"}}},
		},
	}}
	spoke := &fleetv1.Spoke{ObjectMeta: metav1.ObjectMeta{Namespace: at.Namespace, Name: "prod"}}
	spoke.Spec.HubRef.Name = at.Name
	objects := hubObjects{
		hubs:   map[key]*fleetv1.Hub{at: hub},
		spokes: map[key]*fleetv1.Spoke{{Namespace: at.Namespace, Name: spoke.Name}: spoke},
	}
	require.Empty(t, objects.fleetRows()[0].Warning, "the labels of a cluster that has not joined may still match")

	spoke.Status.Joined = &fleetv1.JoinedCluster{}
	spoke.Status.ClusterLabels = map[string]string{"env": "prod"}
	require.Contains(t, Overview{Fleets: objects.fleetRows()}.Text(BySize),
		"Hub fleet: warning: add-on web: overrides[1] matches no cluster (selector env=porod)\n")
}
