package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/chart"
)

// release is the chart's Helm release in one cluster, whose pods the test runs as processes.
type release struct {
	*testenv.Cluster
	// kubeconfig is the path of an administrator's kubeconfig.
	kubeconfig string
	helm       *chart.Release
	// log collects the output of all replicas.
	log *os.File
	t   *testing.T
	u   *testenv.User
}

func newRelease(t *testing.T, u *testenv.User, cluster *testenv.Cluster) *release {
	t.Helper()
	r := &release{
		Cluster:    cluster,
		kubeconfig: u.Write("admin", string(cluster.Kubeconfig(t))),
		t:          t,
		u:          u,
	}
	r.helm = chart.NewRelease(t, cluster.API, r.kubeconfig)

	var err error
	r.log, err = os.Create(filepath.Join(cluster.Dir, "managers.log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.log.Close() })
	return r
}

func (r *release) requireNothingForbidden() {
	log := read(r.t, r.log.Name())
	require.Contains(r.t, log, "Starting workers")
	forbidden := regexp.MustCompile(`.*is forbidden: User.*`).FindString(log)
	require.Empty(r.t, forbidden, "the chart's roles lack a permission")
}

// replica is a process of the manager's binary, with the arguments and the ServiceAccount of the chart's pods.
type replica struct {
	*exec.Cmd
	metrics, probes string
}

func (r *release) command(extraArgs ...string) *exec.Cmd {
	return chart.ManagerCommand(r.t, r.API, r.u.Env, extraArgs...)
}

// start starts a replica, and waits until it is ready.
func (r *release) start() *replica {
	started := &replica{metrics: freeAddress(r.t), probes: freeAddress(r.t)}
	started.Cmd = r.command("--metrics-bind-address="+started.metrics, "--health-probe-bind-address="+started.probes)
	started.Stderr = r.log
	require.NoError(r.t, started.Start())
	r.t.Cleanup(func() { _ = started.Wait() })
	testenv.Eventually(r.t, func(t testenv.T) { require.Equal(t, "ok", testenv.Page(t, started.probes+"/readyz")) })
	return started
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
