package controlplane_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// Each edit of the registries replaces all nodes, and the API does not show the certificates.
func TestTrustedCAsAreSentOnlyWhenTheyChange(t *testing.T) {
	r := testenv.NewROSA(t)
	trust := func(certificate string) []string {
		r.Declare("clusterRegistryConfig: {additionalTrustedCAs: {registry: " + certificate + "}}")
		r.Await(ready)
		r.Ask(r.ControlPlane)
		r.Await(ready)
		return r.Writes()["PATCH /clusters"]
	}
	require.Empty(t, trust("first"))

	patches := trust("second")
	require.Len(t, patches, 1)
	require.Contains(t, patches[0], `"additional_trusted_ca":{"registry":"second"}`)

	// An object with no record, as in a new home, sees the change too.
	orphan(t, r)
	require.Len(t, trust("third"), 1)
	r.Teardown()
}

func TestAutoNodeCannotBeTurnedOff(t *testing.T) {
	r := testenv.NewROSA(t)
	const off = "autoNode: {mode: Disabled, roleARN: @karpenter}"
	r.Declare(off)
	r.Await(ready)
	require.NotContains(t, r.Writes(), "PATCH /clusters")

	r.Declare("autoNode: {mode: Enabled, roleARN: @karpenter}")
	r.Await(ready)
	for _, fields := range []string{off, ""} {
		err := r.Hub.TryPut(r.Text(testenv.ControlPlaneWith(t, fields)))
		require.ErrorContains(t, err, "cannot be turned off")
	}

	// Admission cannot refuse a new object. Its other settings still arrive.
	orphan(t, r)
	r.Writes()
	r.Declare(off + ", version: 4.18.2")
	r.Await(stalled, "AutoNode is on")
	testenv.Eventually(t, func(t testenv.T) {
		require.Equal(t, "4.18.2", r.Hub.Field(t, r.ControlPlane, "status", "version"))
	})
	require.NotContains(t, r.Writes(), "PATCH /clusters")
	r.Teardown()
}
