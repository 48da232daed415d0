package e2e

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestEachFileFromInitComesUp(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	const gate = "--feature-gates=ROSA=true"
	for _, test := range []struct {
		kind, billable string
		// inCloud is what the simulated clouds have of the billable things afterwards.
		inCloud map[string]int
	}{
		{"existing", "", map[string]int{}},
		{
			"powervs", "2 PowerVS VMs, 1 load balancer, 1 transit gateway",
			map[string]int{"instance": 2, "load_balancer": 1, "transit_gateway": 1},
		},
		{
			"hosted", "1 hosted cluster, 1 PowerVS VM, 1 transit gateway",
			map[string]int{"instance": 1, "transit_gateway": 1},
		},
		{
			"rosa", "1 ROSA cluster, 2 EC2 instances, 1 NAT gateway, 1 load balancer",
			map[string]int{"cluster": 1, "nat_gateway": 1},
		},
	} {
		file := filepath.Join(t.TempDir(), test.kind+".yaml")
		require.Contains(t, u.Run("init", test.kind, file), "slipway up -f "+file)
		require.Equal(t, u.Run("init", test.kind, "-"), read(t, file))
		require.Contains(t, u.Expect(2, "init", "existing", file).Stderr, "is never overwritten")
		require.Empty(t, u.Expect(0, "validate", "-f", file, gate).Stderr)

		planned := u.Expect(1, "diff", "-f", file, gate).Out
		progress := u.Expect(0, "up", "--simulate", "-f", file, gate).Stderr
		for _, output := range []string{planned, progress} {
			if test.billable == "" {
				require.NotContains(t, output, "billable")
			} else {
				require.Contains(t, output, "New and billable: "+test.billable+".\n")
			}
		}
		require.Subset(t, kinds(t, u), test.inCloud)
		require.NotContains(t, u.Run("diff", "-f", file), "billable")
		u.Run("delete", "-f", file, "--yes")
	}
	require.Contains(t, u.Expect(2, "init", "eks").Stderr, "choose one of rosa, powervs, hosted, existing")
}
