package klusterlet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestAnAgentOnEKSJoinsWithoutASigningRequest(t *testing.T) {
	const (
		hubARN   = "arn:aws:eks:us-west-2:111111111111:cluster/hub"
		spokeARN = "arn:aws:eks:eu-west-1:222222222222:cluster/prod"
		// printf '111111111111#hub#222222222222#prod' | md5sum
		suffix = "53345770b3872916dc552ac635950d0b"
	)
	s := newScene(t)
	s.Spec.RegistrationAuth = &fleetv1.RegistrationAuth{Driver: "awsirsa", HubClusterARN: hubARN}
	s.Expect(stalled, "clusterARN: is required with the driver awsirsa")
	s.spoke.Entry().ClusterARN = spokeARN
	s.Spec.RegistrationAuth.AutoApprovedARNPatterns = []string{"arn:aws:eks:.*"}
	s.Expect(stalled, "without the feature gate ManagedClusterAutoApproval")
	s.Spec.RegistrationAuth.AutoApprovedARNPatterns = nil
	s.Apply()
	s.Hub.PlayClusterManager(t)
	require.Equal(t,
		[]any{
			map[string]any{"authType": "csr"},
			map[string]any{"authType": "awsirsa", "awsirsa": map[string]any{"hubClusterArn": hubARN}},
		},
		s.Hub.Field(t, "ClusterManager cluster-manager", "spec", "registrationConfiguration", "registrationDrivers"))

	s.agent.Start(t)
	registration := s.agent.Klusterlet(t).Spec.RegistrationConfiguration
	require.Equal(t, "awsirsa", registration.RegistrationDriver.AuthType)
	require.Equal(t, hubARN, registration.RegistrationDriver.AwsIrsa.HubClusterArn)
	require.Equal(t, spokeARN, registration.RegistrationDriver.AwsIrsa.ManagedClusterArn)
	require.Equal(t, "token", registration.AddOnKubeClientRegistrationDriver.AuthType)

	s.awaitSpoke(t, waiting, "needs the IAM role ocm-managed-cluster-"+suffix)
	managed := "ManagedCluster " + s.spoke.Name
	annotations := map[string]string{
		"agent.open-cluster-management.io/managed-cluster-arn":             spokeARN,
		"agent.open-cluster-management.io/managed-cluster-iam-role-suffix": suffix,
	}
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, true, s.Hub.Field(t, managed, "spec", "hubAcceptsClient"))
	})
	require.Subset(t, s.Hub.Object(t, managed).GetAnnotations(), annotations)
	s.agent.Report(t)
	s.Ready()

	s.spoke.Entry().ClusterARN = spokeARN + "-2"
	s.Expect(stalled, "cannot change while the cluster is joined")
	require.Subset(t, s.Hub.Object(t, managed).GetAnnotations(), annotations)
	s.end(t)
}
