package workloads

import (
	"fmt"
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

func TestWhoseLoadBalancersACloudControllerDeletes(t *testing.T) {
	config := func(id, region string) []byte {
		return fmt.Appendf(nil, "[provider]\naccountID = \"1\"\nregion = %q\nclusterID = %q\n", region, id)
	}
	prod := config("prod", "us-south")
	require.True(t, deletesLoadBalancersOf(prod, prod))
	require.True(t, deletesLoadBalancersOf(prod, config("prod-eu", "us-south")))
	require.False(t, deletesLoadBalancersOf(config("prod-eu", "us-south"), prod))
	require.False(t, deletesLoadBalancersOf(prod, config("production", "us-south")))
	require.False(t, deletesLoadBalancersOf(prod, config("prod-eu", "eu-de")))
	require.False(t, deletesLoadBalancersOf(prod, nil))
}
