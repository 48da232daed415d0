package incluster

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/features"
)

func TestParseFlagsRefusesBadSettings(t *testing.T) {
	tests := map[string]string{
		"extra":                      "there are no arguments",
		"--hub-id=Not_A_Label":       "--hub-id may hold only",
		"--domains=fleet,hosted":     "needs the domain powervs",
		"--namespace=team":           "needs --domains without fleet and hosted",
		"--domains=rosa":             "none of fleet, hosted and powervs",
		"--feature-gates=Other=true": "neither ROSA=true nor ROSA=false",
	}
	for arg, wantErr := range tests {
		_, err := parseFlags([]string{arg})
		require.ErrorContains(t, err, wantErr, arg)
	}
}

func TestOnlyTheFleetDomainRunsWithoutClusterAPI(t *testing.T) {
	s, err := parseFlags([]string{"--domains=fleet,powervs", "--feature-gates=ROSA=true"})
	require.NoError(t, err)

	all := features.Fleet | features.PowerVS | features.ClusterAPI
	require.Equal(t, features.Gates{ROSA: true, Without: ^all}, s.effectiveGates(true))
	require.Equal(t, features.Gates{Without: ^features.Fleet}, s.effectiveGates(false))
}
