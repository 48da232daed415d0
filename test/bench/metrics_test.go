package bench

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

var profiles = flag.String("profiles", "", "folder in which to save profiles of the manager")

const mebibyte = 1 << 20

// metrics is a page in Prometheus' text format.
type metrics []byte

func (m metrics) value(b *testing.B, name string) float64 {
	b.Helper()
	match := regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindSubmatch(m)
	require.NotNil(b, match, "there is no metric %s", name)
	value, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(b, err)
	return value
}

// writeCounter matches an API server's counters of write requests. Its groups are the resource and the count.
var writeCounter = regexp.MustCompile(
	`^apiserver_request_total\{.*,resource="([^"]*)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE\w*)".*\} (\S+)`)

// writesTo returns how many write requests a server has served to any client, except those for Leases.
func writesTo(b *testing.B, server *testenv.API) float64 {
	b.Helper()
	restClient := discovery.NewDiscoveryClientForConfigOrDie(server.Config).RESTClient()
	page, err := restClient.Get().AbsPath("/metrics").DoRaw(b.Context())
	require.NoError(b, err)

	var total float64
	for line := range bytes.Lines(page) {
		match := writeCounter.FindSubmatch(line)
		if match != nil && string(match[1]) != "leases" {
			count, _ := strconv.ParseFloat(string(match[2]), 64)
			total += count
		}
	}
	return total
}

func (f *fleet) hubDir(b *testing.B) string {
	b.Helper()
	h, err := home.Open(f.Home)
	require.NoError(b, err)
	return h.HubDir()
}

func (f *fleet) askManager(b *testing.B, path string) ([]byte, error) {
	b.Helper()
	webhooks, err := hub.ReadWebhooks(f.hubDir(b))
	require.NoError(b, err)
	return webhooks.Read(b.Context(), path, testenv.Timeout)
}

// managerMetrics collects the manager's garbage first.
func (f *fleet) managerMetrics(b *testing.B) metrics {
	b.Helper()
	for range 2 { // The second collection empties the pools.
		_, err := f.askManager(b, hub.HeapProfilePath+"?gc=1")
		require.NoError(b, err)
	}
	page, err := f.askManager(b, hub.MetricsPath)
	require.NoError(b, err)
	return page
}

// liveMiB is the memory that the manager needs: the heap that the last collection found in use, and its stacks.
// The allocated heap would also hold the garbage of the requests that measure it.
func (m metrics) liveMiB(b *testing.B) float64 {
	b.Helper()
	return (m.value(b, "go_gc_heap_live_bytes") + m.value(b, "go_memstats_stack_inuse_bytes")) / mebibyte
}

// saveProfile does nothing without -profiles.
func (f *fleet) saveProfile(b *testing.B, name, path string) {
	b.Helper()
	if *profiles == "" {
		return
	}
	content, err := f.askManager(b, path)
	if err == nil {
		file := strings.ReplaceAll(b.Name(), "/", "-") + "-" + name + ".pprof"
		err = os.WriteFile(filepath.Join(*profiles, file), content, 0o600)
	}
	if err != nil {
		b.Errorf("profiling the manager: %v", err)
	}
}

// profileCPU saves a profile of the time that follows. The returned function waits for it.
func (f *fleet) profileCPU(b *testing.B, name string, length time.Duration) (wait func()) {
	b.Helper()
	var running sync.WaitGroup
	running.Go(func() { f.saveProfile(b, name, fmt.Sprint(hub.CPUProfilePath, "?seconds=", int(length.Seconds()))) })
	return running.Wait
}

func (f *fleet) etcdMetrics(b *testing.B) metrics {
	b.Helper()
	dir := f.hubDir(b)
	record, err := local.ReadRecord(dir)
	require.NoError(b, err)
	certificate, err := tls.LoadX509KeyPair(
		local.FilePath(dir, controlplane.EtcdClientCertFile), local.FilePath(dir, controlplane.EtcdClientKeyFile))
	require.NoError(b, err)
	ca, err := os.ReadFile(local.FilePath(dir, controlplane.EtcdCAFile))
	require.NoError(b, err)
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(ca)

	etcd := http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}}
	response, err := etcd.Get(fmt.Sprintf("https://%s:%d/metrics", local.Host, record.EtcdPort))
	require.NoError(b, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	require.NoError(b, err)
	return page
}

// peakMiB returns the most resident memory that a process has had.
func peakMiB(b *testing.B, pid int) float64 {
	b.Helper()
	process, err := procfs.NewProc(pid)
	require.NoError(b, err)
	status, err := process.NewStatus()
	require.NoError(b, err)
	return float64(status.VmHWM) / mebibyte
}

// stopIfMemoryRunsOut fails the benchmark and stops its hub before the machine has no memory left.
func (f *fleet) stopIfMemoryRunsOut(b *testing.B) {
	b.Helper()
	const reserveKiB = 3 << 20
	system, err := procfs.NewDefaultFS()
	require.NoError(b, err)
	isLow := func(context.Context) (bool, error) {
		memory, err := system.Meminfo()
		return err == nil && *memory.MemAvailable < reserveKiB, err
	}

	var watching sync.WaitGroup
	b.Cleanup(watching.Wait)
	watching.Go(func() {
		if err := wait.PollUntilContextCancel(b.Context(), time.Second, true, isLow); err == nil {
			b.Error("less than 3 GiB of memory is left; ask for fewer spokes")
			f.Try("", "stop")
		}
	})
}
