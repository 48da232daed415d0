//go:build linux

package management

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/node"
)

var workerDir = flag.String("worker", "", "folder that worker-image.sh has filled")

const (
	// guestIP and registryHost are also in worker-image.sh.
	guestIP      = "192.168.50.2"
	registryHost = node.WorkerGateway + ":5000"
	metadataHost = node.WorkerGateway + ":8080"

	// probePod reaches its API server through kube-proxy, and says so.
	probePod = `
apiVersion: v1
kind: Pod
metadata: {namespace: default, name: probe}
spec:
  nodeSelector: {team: payments}
  containers:
  - name: probe
    image: ` + registryHost + `/probe:1
    command: [/busybox, sh, -c]
    args:
    - |
      until nc -w 5 10.96.0.1 443 -e /busybox true; do sleep 2; done
      echo reached 10.96.0.1
      sleep 9999
`
)

func kubernetesProgram(name string) string {
	return filepath.Join(*workerDir, "kubernetes", "bin", name)
}

// TestARealWorker boots a VM with the user data that Slipway has sent to the simulated cloud. Its cloud-init, kubeadm,
// kubelet, containerd, kube-proxy and konnectivity agent are the real programs. The test is the cloud controller.
func TestARealWorker(t *testing.T) {
	if *workerDir == "" {
		t.Skip("`make test-worker` runs this")
	}
	output, err := exec.CommandContext(t.Context(), kubernetesProgram("kube-apiserver"), "--version").Output()
	require.NoError(t, err)
	version := strings.Fields(string(output))[1]
	serveImages(t, version)

	m := startManagement(t, `hosted: {imageRegistry: "`+registryHost+`"}`, releasedPrograms(t))
	m.hub.RealWorkers.Store(true)
	manifests := apiKeys + onPowerVS("real", version)
	m.hub.SeedFor(t, ibm.DefaultAccount, manifests)
	m.up(t, manifests, "--no-wait")

	var vms []ibm.Resource
	await(t, "Slipway has asked for a VM", func(t testenv.T) {
		vms = m.simulated(t, "instance")
		require.Len(t, vms, 1)
	})
	boot(t, vms[0])

	cluster := m.user.Connect("real", m.hubFlag)
	require.Equal(t, version, cluster.ServerVersion(t))
	await(t, "The kubelet has registered", func(t testenv.T) { cluster.Has(t, "Node "+vms[0].Name) })
	m.initializeNode(t, cluster, vms[0].Name)
	require.Regexp(t, `real +pool of 1 +`+version+` +Ready`, m.up(t, manifests).Out)

	cluster.Put(t, probePod)
	pods := corev1client.NewForConfigOrDie(cluster.Config).Pods("default")
	await(t, "The pod's log has come through konnectivity", func(t testenv.T) {
		log, err := pods.GetLogs("probe", &corev1.PodLogOptions{}).DoRaw(context.Background())
		require.NoError(t, err)
		require.Contains(t, string(log), "reached 10.96.0.1")
	})

	m.user.Run("down", m.hubFlag, "--yes")
	require.Empty(t, m.simulated(t, "instance"))
	m.requireNothingForbidden(t)
}

// releasedPrograms runs a control plane of the kubelet's own version, from Kubernetes' own programs.
func releasedPrograms(t *testing.T) func(corev1.Container) []string {
	t.Helper()
	usual := programs(t)
	sleep, err := exec.LookPath("sleep")
	require.NoError(t, err)
	return func(container corev1.Container) []string {
		name, _, _ := strings.Cut(path.Base(container.Image), ":")
		switch {
		case name == cloudControllerImage:
			return []string{sleep, "infinity"}
		case strings.HasPrefix(name, "kube-"):
			return slices.Concat([]string{kubernetesProgram(name)}, container.Args)
		}
		return usual(container)
	}
}

// await is testenv.Eventually for a machine that runs in software emulation.
func await(t *testing.T, what string, condition func(testenv.T)) {
	t.Helper()
	began := time.Now()
	require.EventuallyWithT(t, func(t *assert.CollectT) { condition(t) }, 20*time.Minute, 2*time.Second, what)
	t.Logf("%s, after %s.", what, time.Since(began).Round(time.Second))
}

// boot starts QEMU, and serves the VM's name and user data to its cloud-init.
func boot(t *testing.T, vm ibm.Resource) {
	t.Helper()
	var request struct{ UserData []byte }
	require.NoError(t, json.Unmarshal(vm.Attributes, &request))
	files := map[string]string{
		"/meta-data": fmt.Sprintf("{instance-id: %q, local-hostname: %q}", vm.ID, vm.Name),
		"/user-data": string(request.UserData),
	}
	serve(t, metadataHost, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, files[r.URL.Path])
	}))

	require.NoError(t, node.IP("", "tuntap add name guest mode tap\nlink set guest master %s up", node.WorkerBridge))
	console := filepath.Join(testenv.LogDir(t), "console.log")
	t.Log("The VM's console is in", console)
	in := func(name string) string { return filepath.Join(*workerDir, name) }
	qemu := exec.CommandContext(t.Context(), "qemu-system-x86_64",
		"-nodefaults", "-display", "none", "-serial", "file:"+console,
		"-accel", "tcg", "-cpu", "Nehalem", "-smp", "2", "-m", "3G",
		"-kernel", in("kernel"), "-initrd", in("initrd"),
		"-append", "root=/dev/vda rw console=ttyS0 mitigations=off systemd.journald.forward_to_console=1 "+
			"ds=nocloud-net;s=http://"+metadataHost+"/",
		"-drive", "if=virtio,format=raw,snapshot=on,file="+in("disk"),
		"-nic", "tap,model=virtio-net-pci,ifname=guest,script=no,downscript=no",
		"-device", "virtio-rng-pci",
	)
	qemu.Stderr = t.Output()
	require.NoError(t, qemu.Start())
	t.Cleanup(func() { _ = qemu.Wait() })
}

func serve(t *testing.T, address string, handler http.Handler) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	require.NoError(t, err)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
}

// initializeNode does for a new Node what IBM's cloud controller does.
func (m management) initializeNode(t *testing.T, cluster *testenv.API, name string) {
	t.Helper()
	const uninitialized = "node.cloudprovider.kubernetes.io/uninitialized"
	require.Contains(t, fmt.Sprint(cluster.Field(t, "Node "+name, "spec", "taints")), uninitialized)

	testenv.Eventually(t, func(t testenv.T) {
		ctx := context.Background()
		var machines clusterv1.MachineList
		require.NoError(t, m.hub.List(ctx, &machines))
		require.NotEmpty(t, machines.Items[0].Spec.ProviderID)

		var worker corev1.Node
		require.NoError(t, cluster.Get(ctx, client.ObjectKey{Name: name}, &worker))
		worker.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: guestIP}}
		require.NoError(t, cluster.Status().Update(ctx, &worker))
		worker.Spec.ProviderID = machines.Items[0].Spec.ProviderID
		worker.Spec.Taints = slices.DeleteFunc(worker.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Key == uninitialized
		})
		require.NoError(t, cluster.Update(ctx, &worker))
	})
}
