package rules_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
)

func TestAnUpgradeOfTheControlPlaneReplacesNoMachine(t *testing.T) {
	before := machinesFrom("old")
	before.Version = "v1.35.1"
	const controlPlane = "v1.36.0"

	require.Equal(t, "v1.35.1", rules.MachineVersion("", controlPlane, before, machinesFrom("old")))
	require.Equal(t, controlPlane, rules.MachineVersion("", controlPlane, before, machinesFrom("new")))
	require.Equal(t, controlPlane, rules.MachineVersion("", controlPlane, clusterv1.MachineSpec{}, machinesFrom("new")))
	require.Equal(t, "v1.35.2", rules.MachineVersion("v1.35.2", controlPlane, before, machinesFrom("new")))
}

func TestCheckPoolVersion(t *testing.T) {
	for name, test := range map[string]struct{ pool, controlPlaneWants, wantErr string }{
		"none":                {controlPlaneWants: "v1.36.0"},
		"a later patch":       {pool: "v1.36.9", controlPlaneWants: "v1.36.0"},
		"three behind":        {pool: "v1.33.0", controlPlaneWants: "v1.36.0"},
		"four behind":         {pool: "v1.32.9", controlPlaneWants: "v1.36.0", wantErr: "Stalled/BadVersion"},
		"ahead":               {pool: "v1.37.0", controlPlaneWants: "v1.36.0", wantErr: "upgrade that first"},
		"ahead of an upgrade": {pool: "v1.37.0", controlPlaneWants: "v1.37.1", wantErr: "to reach v1.37.1"},
	} {
		t.Run(name, func(t *testing.T) {
			var parents rules.PoolParents
			parents.ControlPlane.Status.Version = "v1.36.0"
			parents.Hosted.Spec.Version = test.controlPlaneWants
			requireError(t, test.wantErr, rules.CheckPoolVersion(test.pool, &parents))
		})
	}
}

func TestOldestKubelet(t *testing.T) {
	machines := []clusterv1.Machine{{}}
	require.Empty(t, rules.OldestKubelet(machines))
	for _, running := range []string{"v1.35.10", "simulated", "v1.35.9", "v1.36.0"} {
		status := clusterv1.MachineStatus{NodeInfo: &corev1.NodeSystemInfo{KubeletVersion: running}}
		machines = append(machines, clusterv1.Machine{Status: status})
	}
	require.Equal(t, "v1.35.9", rules.OldestKubelet(machines))
}

func TestAPoolOfAnOlderMinorVersionCannotGrow(t *testing.T) {
	var deployment clusterv1.MachineDeployment
	deployment.Spec.Template.Spec.Version = "v1.35.1"
	deployment.Spec.Replicas = new(int32(2))
	deployment.Status.UpToDateReplicas = new(int32(2))
	requireError(t, "", rules.CheckMayJoin(&deployment, "v1.36.0"))

	deployment.Spec.Replicas = new(int32(3))
	requireError(t, "", rules.CheckMayJoin(&deployment, "v1.35.4"))
	requireError(t, "Stalled/BadVersion", rules.CheckMayJoin(&deployment, "v1.36.0"))
}
