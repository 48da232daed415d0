package spoke_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestAClosedWindowHoldsChangesButNotRepairs(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	closed := fleetv1.Windows{{Schedule: "0 0 29 2 *", Duration: "1m", TimeZone: "Asia/Tokyo"}}
	open := fleetv1.Windows{{Schedule: "* * * * *", Duration: "1h"}}
	spoke.Enable("app").InstallNamespace = spoke.Name
	settings := "ConfigMap " + spoke.Name + "/settings"
	value := func(t testenv.T) any { return spoke.Cluster.Field(t, settings, "data", "value") }
	f.Ready()

	spoke.Entry().Windows = closed
	f.Define("app", testenv.ConfigMap("settings", "2"))
	f.Define("user", testenv.ConfigMap("user", "1")).DependsOn = []string{f.ID + "-app"}
	spoke.Enable("user").InstallNamespace = spoke.Name
	f.Expect(lifecycle.StateWaiting, "the maintenance window that opens on", "-02-29 at 00:00 JST")
	require.Equal(t, addon.ReasonWindowClosed, f.Hub.Outcome(t, f.Name()).Reason)
	spoke.Cluster.Edit(t, settings, `{"data":{"value":"edited"}}`)
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, "1", value(t)) })
	spoke.Lacks("ConfigMap " + spoke.Name + "/user")

	spoke.Entry().Windows = open
	f.Ready()
	require.Equal(t, "2", value(t))

	spoke.Entry().Windows = closed
	spoke.Disable("user")
	f.Expect(lifecycle.StateWaiting, "waiting to be removed in the maintenance window")
	spoke.Has("ConfigMap " + spoke.Name + "/user")
	f.Delete()
	spoke.Lacks(settings, "ConfigMap "+spoke.Name+"/user")
}
