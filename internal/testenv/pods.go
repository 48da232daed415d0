package testenv

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane/process"
	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
)

// Pods simulates the nodes and load balancers of a management cluster. It runs the servers of hosted control planes as
// processes, with their pods' own arguments and volumes. Only paths and addresses are changed, to local ones.
// Containers whose programs are not in the slipway binary are not run, and count as ready.
type Pods struct {
	t        testing.TB
	cluster  *Cluster
	launcher process.Launcher
	dir      string
	probes   http.Client
	stopping sync.WaitGroup

	mu      sync.Mutex
	held    func(*corev1.Pod) bool
	running map[types.UID]*runningPod
	// ports maps each in-cluster "host:port" to a local port. loadBalancers holds one listener for each namespace.
	ports         map[string]int32
	loadBalancers map[string]net.Listener
}

type runningPod struct {
	namespace string
	component string
	children  []*process.Child
	// readinessURL is empty if the pod has no readiness probe.
	readinessURL string
	// address is where the pod listens if it is an API server.
	address string
	ready   bool
}

// RunPods runs the control plane pods of a cluster until the test ends.
func RunPods(t testing.TB, cluster *Cluster) *Pods {
	t.Helper()
	// A kubelet's probes do not verify certificates either.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	p := &Pods{
		t:             t,
		cluster:       cluster,
		launcher:      Launcher(t),
		dir:           filepath.Join(cluster.Dir, "pods"),
		probes:        http.Client{Timeout: time.Second, Transport: transport},
		running:       map[types.UID]*runningPod{},
		ports:         map[string]int32{},
		loadBalancers: map[string]net.Listener{},
	}

	var syncing sync.WaitGroup
	syncing.Go(func() { wait.UntilWithContext(t.Context(), p.sync, 300*time.Millisecond) })
	t.Cleanup(func() {
		syncing.Wait()
		p.stopAllBut(nil)
		p.stopping.Wait()
		for _, listener := range p.loadBalancers {
			_ = listener.Close()
		}
	})
	return p
}

// Hold keeps the pods that match from starting, until it is called again.
func (p *Pods) Hold(matches func(*corev1.Pod) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held = matches
}

// reportError fails the test if err is not nil. Unlike require, it may be called from the sync goroutine.
func (p *Pods) reportError(err error) {
	if err != nil {
		p.t.Error(err)
	}
}

// sync gives new Services a load balancer, stops deleted pods, and starts new ones.
func (p *Pods) sync(ctx context.Context) {
	var services corev1.ServiceList
	if err := p.cluster.List(ctx, &services, client.HasLabels{workloads.Label}); err != nil {
		return
	}
	var pods corev1.PodList
	if err := p.cluster.List(ctx, &pods, client.HasLabels{workloads.Label}); err != nil {
		return
	}

	for i := range services.Items {
		service := &services.Items[i]
		if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(service.Status.LoadBalancer.Ingress) == 0 {
			p.ensureLoadBalancer(ctx, service)
		}
	}
	p.stopAllBut(pods.Items)
	for i := range pods.Items {
		p.syncPod(ctx, &pods.Items[i])
	}
}

func (p *Pods) syncPod(ctx context.Context, pod *corev1.Pod) {
	p.mu.Lock()
	running := p.running[pod.UID]
	held := p.held != nil && p.held(pod)
	p.mu.Unlock()

	if running == nil && !held {
		running = p.start(ctx, pod)
	}
	if running != nil && pod.Status.Phase != corev1.PodRunning && p.probeReadiness(ctx, running) {
		setPodPhase(pod, corev1.PodRunning)
		_ = p.cluster.Status().Update(ctx, pod) // The next sync tries again.
	}
}

func (p *Pods) stopAllBut(wanted []corev1.Pod) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for uid, running := range p.running {
		if !slices.ContainsFunc(wanted, func(pod corev1.Pod) bool { return pod.UID == uid }) {
			delete(p.running, uid)
			for _, child := range running.children {
				p.stopping.Go(child.Stop)
			}
		}
	}
}

// probeReadiness runs a pod's readiness probe, and records the result for the load balancer.
func (p *Pods) probeReadiness(ctx context.Context, running *runningPod) bool {
	ready := running.readinessURL == "" || p.respondsOK(ctx, running.readinessURL)
	p.mu.Lock()
	defer p.mu.Unlock()
	running.ready = ready
	return ready
}

func (p *Pods) respondsOK(ctx context.Context, url string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	response, err := p.probes.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}
