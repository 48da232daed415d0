package managerinfo_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
)

func TestAProfileKeepsItsStoredForm(t *testing.T) {
	tests := []struct {
		gates features.Gates
		data  map[string]string
	}{
		{
			features.Gates{Without: ^features.Fleet},
			map[string]string{"id": "a", "gates": "{}", "domains": "fleet", "clusterAPI": "false"},
		},
		{
			features.Gates{ROSA: true, Without: ^(features.PowerVS | features.Hosted | features.ClusterAPI)},
			map[string]string{"id": "a", "gates": `{"ROSA":true}`, "domains": "hosted,powervs", "clusterAPI": "true"},
		},
	}
	for _, test := range tests {
		profile := managerinfo.Profile{HubID: "a", Gates: test.gates}
		require.Equal(t, test.data, profile.Data())
		require.Equal(t, profile, managerinfo.Of(&corev1.ConfigMap{Data: test.data}))

		profile.AdminNamespaces = []string{"default", "platform"}
		test.data["adminNamespaces"] = "default,platform"
		require.Equal(t, test.data, profile.Data())
		require.Equal(t, profile, managerinfo.Of(&corev1.ConfigMap{Data: test.data}))
	}
}
