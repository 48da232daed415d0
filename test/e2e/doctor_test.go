package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/doctor"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestDoctorNeedsNoHubAndUsesNoNetworkWithoutCredentials(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	require.Contains(t, u.Run("doctor", "-f", examplePath("local.yaml")), "nothing to check")

	result := u.Expect(1, "doctor", "--feature-gates=ROSA=true", "-f", examplePath("rosa.yaml"), "-o", "json")
	var report struct{ Checks []doctor.Check }
	require.NoError(t, json.Unmarshal([]byte(result.Out), &report))
	require.Len(t, report.Checks, 1)
	require.Equal(t, "ROSAControlPlane default/shop", report.Checks[0].Object)
	require.Equal(t, doctor.Failed, report.Checks[0].Result)
	require.Contains(t, report.Checks[0].Message, "create Secret default/rosa-creds-secret")
	require.NoDirExists(t, u.Home)
}

func TestACertainFailureStopsUpBeforeItsFirstWrite(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := read(t, examplePath("powervs.yaml"))
	withType := strings.ReplaceAll(example, "      sshKey:", "      systemType: s1122\n      sshKey:")
	file := u.Write("power.yaml", withType)
	const cure = "the zone dal10 has no s1122; set systemType to one of"

	refused := u.Expect(1, "up", "--simulate", "-f", file).Stderr
	require.Contains(t, refused, "failed: IBMPowerVSMachineTemplate default/power-workers: system type: "+cure)
	require.Contains(t, refused, "1 check failed, so nothing was changed")
	u.Connect().Lacks(t, "Secret default/ibmcloud", "IBMPowerVSCluster default/power")

	report := u.Expect(1, "doctor", "-f", file).Out
	require.Regexp(t, `IBMPowerVSCluster default/power\n  passed +API key`, report)
	require.Regexp(t, `  failed +system type +`+cure, report)
	require.Empty(t, inventory(t, u))

	t.Log("What is on the hub already is not checked again.")
	u.Run("up", "--skip-checks", "--no-wait", "-f", file)
	u.Run("up", "--no-wait", "-f", file)

	u.Run("stop")
	require.Contains(t, u.Expect(1, "doctor", "-f", file).Stderr, "stopped", "a simulation asks no real cloud")
}
