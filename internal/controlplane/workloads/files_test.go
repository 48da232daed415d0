package workloads

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func TestNoClusterIDIsTheStartOfAnother(t *testing.T) {
	ids := sets.New[string]()
	owners := []objectmeta.Owner{
		{HubID: "a", Namespace: "team", Name: "prod"},
		{HubID: "a", Namespace: "team", Name: "prod-eu"},
		{HubID: "a", Namespace: "other", Name: "prod"},
		{HubID: "b", Namespace: "team", Name: "prod"},
	}
	for _, owner := range owners {
		settings := withClusterID("region = x", "", owner)
		require.Regexp(t, `^region = x\nclusterID = "[a-z0-9]{22}"$`, settings)
		require.Equal(t, settings, withClusterID("region = x", "", owner))
		ids.Insert(settings)
	}
	require.Len(t, ids, len(owners))
}

func TestAClusterKeepsItsClusterID(t *testing.T) {
	owner := objectmeta.Owner{HubID: "a", Namespace: "team", Name: "prod"}
	const released = "[provider]\naccountID = \"1\"\nclusterID = \"prod\"\nregion = \"x\"\n"
	require.Equal(t, "region = x\nclusterID = \"prod\"", withClusterID("region = x", released, owner))
	require.Equal(t, "clusterID = mine", withClusterID("clusterID = mine", released, owner))
}
