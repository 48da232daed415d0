//go:build linux

package node

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// apiServiceIP is the address of the Service "kubernetes".
const apiServiceIP = "10.96.0.1"

// StartCluster starts the control plane of a management cluster. Unlike the other clusters of tests, it calls its
// webhooks through their Services. There can be one at a time.
func StartCluster(t testing.TB) *testenv.Cluster {
	t.Helper()
	dir := testenv.LogDir(t)
	placement := controlplane.Placement{
		Host:     apiServiceIP,
		Port:     443,
		EtcdPort: controlplane.EtcdClientPort,
		FilesDir: local.FilePath(dir, ""),
		DataDir:  t.TempDir(),
	}
	spec := controlplane.Spec{Name: "management"}
	require.NoError(t, spec.CAs.Renew(time.Now()))
	files, err := controlplane.DeriveFiles(spec, placement, nil, time.Now())
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(placement.FilesDir, 0o700))
	for name, content := range files {
		require.NoError(t, os.WriteFile(local.FilePath(dir, name), content, 0o600))
	}

	start := func(server string, args ...string) {
		t.Cleanup(testenv.Launcher(t).Start(process.Spec{Server: server, Args: args, Dir: dir}).Stop)
	}
	start(controlplane.Etcd, placement.EtcdArgs()...)
	start(controlplane.APIServer, placement.APIServerArgs()...)
	cluster := &testenv.Cluster{Dir: dir}
	cluster.API = testenv.Connect(t, cluster.Kubeconfig(t))
	testenv.Eventually(t, func(t testenv.T) {
		cluster.Has(t, "ClusterRole cluster-admin", "Service default/kubernetes")
	})

	plugins := "--flex-volume-plugin-dir=" + filepath.Join(dir, "plugins")
	start(controlplane.ControllerManager, append(placement.ControllerManagerArgs(), plugins)...)
	return cluster
}

// Expose makes a server on the test's loopback reachable from pods, and returns its address for them.
func Expose(t testing.TB, address string) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", Gateway+":0")
	require.NoError(t, err)
	go forward(t.Context(), listener, func() []string { return []string{address} })
	return listener.Addr().String()
}
