//go:build linux

package node

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

const (
	nodeName     = "node"
	syncInterval = 250 * time.Millisecond
)

// Options configure a node.
type Options struct {
	// Command returns the local program, and its arguments, that stands for a container. The container's variables have
	// been expanded. A pod stays pending if Command returns nil for one of its containers.
	Command func(corev1.Container) []string
	// Files maps paths in every container to files of this machine.
	Files map[string]string
	// Worker, if set, makes this a worker of a hosted cluster. It has no Services, and its pods use the host's network.
	Worker *Host
}

// Node runs all pods of a cluster.
type Node struct {
	Options
	t       testing.TB
	cluster *testenv.API
	cache   cache.Cache
	// dir holds the volumes, and logDir a log for each container.
	dir, logDir string
	running     sync.WaitGroup

	mu   sync.Mutex
	pods map[types.UID]*pod
	// services ends the listeners of each Service.
	services  map[types.UID]context.CancelFunc
	lastHosts string
}

// Start runs a node until the test ends.
func Start(t testing.TB, cluster *testenv.API, options Options) *Node {
	t.Helper()
	informers, err := cache.New(cluster.Config, cache.Options{Scheme: cluster.Scheme()})
	require.NoError(t, err)
	n := &Node{
		Options:  options,
		t:        t,
		cluster:  cluster,
		cache:    informers,
		dir:      t.TempDir(),
		logDir:   testenv.LogDir(t),
		pods:     map[types.UID]*pod{},
		services: map[types.UID]context.CancelFunc{},
	}
	require.NoError(t, os.WriteFile(n.hostsFile(), nil, 0o600))

	ctx := t.Context()
	n.running.Go(func() { _ = informers.Start(ctx) })
	n.running.Go(func() { wait.UntilWithContext(ctx, n.reportReady, 5*time.Second) })
	n.running.Go(func() { wait.UntilWithContext(ctx, n.sync, syncInterval) })
	t.Cleanup(n.running.Wait)
	return n
}

func (n *Node) hostsFile() string { return filepath.Join(n.dir, "hosts") }

// check fails the test if err is not nil. Unlike require, any goroutine may call it.
func (n *Node) check(err error) bool { return assert.NoError(n.t, err) }

// reportReady keeps the Node and its Lease current. A write that fails is repeated by the next call.
func (n *Node) reportReady(ctx context.Context) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: nodeName}}
	_, _ = controllerutil.CreateOrPatch(ctx, n.cluster, node, func() error {
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		return nil
	})
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: nodeName}}
	_, _ = controllerutil.CreateOrUpdate(ctx, n.cluster, lease, func() error {
		lease.Spec.RenewTime = new(metav1.NowMicro())
		return nil
	})
}

// sync starts the pods that are new, and stops those that were deleted.
func (n *Node) sync(ctx context.Context) {
	var pods corev1.PodList
	if err := n.cache.List(ctx, &pods, client.UnsafeDisableDeepCopy); err != nil {
		return
	}
	if n.Worker == nil {
		n.syncServices(ctx)
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	wanted := map[types.UID]bool{}
	for i := range pods.Items {
		object := &pods.Items[i]
		wanted[object.UID] = object.DeletionTimestamp == nil
		if n.pods[object.UID] == nil && wanted[object.UID] && n.canRun(object) {
			started := newPod(n, object.DeepCopy())
			n.pods[object.UID] = started
			n.running.Go(func() { started.run(ctx) })
		}
	}
	for uid, running := range n.pods {
		if !wanted[uid] {
			running.terminate()
		}
	}
}

func (n *Node) canRun(object *corev1.Pod) bool {
	for _, container := range object.Spec.Containers {
		if n.Command(container) == nil {
			return false
		}
	}
	return true
}

// Crash cuts a pod off the network and kills its processes, as the loss of its machine would. It stays down until it
// is deleted.
func (n *Node) Crash(t testenv.T, object corev1.Pod) {
	n.mu.Lock()
	running := n.pods[object.UID]
	n.mu.Unlock()
	require.NotNil(t, running, "the pod %s does not run", object.Name)
	require.NoError(t, running.crash())
}

// Logs returns the output of all containers whose pods have that namespace.
func (n *Node) Logs(t testenv.T, namespace string) string {
	files, err := filepath.Glob(filepath.Join(n.logDir, namespace+"_*"))
	require.NoError(t, err)
	var all []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		all = append(all, content...)
	}
	return string(all)
}

// ClaimDir returns the folder that holds the data of a PersistentVolumeClaim.
func (n *Node) ClaimDir(claim types.UID) string { return filepath.Join(n.dir, string(claim)) }
