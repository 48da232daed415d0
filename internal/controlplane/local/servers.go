package local

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
)

const (
	startingInterval = 100 * time.Millisecond
	failedInterval   = time.Second
	servingInterval  = 5 * time.Second
	probeTimeout     = 10 * time.Second
)

// etcdQuotaArg is the most that etcd recommends. At its default of 2 GiB, a large hub would turn read-only.
const etcdQuotaArg = "--quota-backend-bytes=8589934592"

// Kwok is the server name under which the binary runs kwok, which simulates kubelets.
const Kwok = "kwok"

// SimulateServicesFlag makes the binary's API server answer in place of the pods of webhooks and APIServices.
const SimulateServicesFlag = "simulate-services"

// servers is one run of a control plane's processes, with one set of certificates.
type servers struct {
	controlPlane *ControlPlane
	placement    controlplane.Placement
	cancel       context.CancelFunc
	done         chan struct{}
	wake         chan struct{}

	mu        sync.Mutex
	children  []*process.Child
	client    *corev1client.CoreV1Client // Set once every child has been started.
	lastState controlplane.State
}

// startServers starts the processes in the background, after stopping the previous ones, if any.
func startServers(p *ControlPlane, record Record, previous *servers) *servers {
	ctx, cancel := context.WithCancel(context.Background())
	s := &servers{
		controlPlane: p,
		placement:    record.placement(p.Dir),
		cancel:       cancel,
		done:         make(chan struct{}),
		wake:         make(chan struct{}, 1),
		lastState: controlplane.State{
			Host:    Host,
			Port:    record.Port,
			Problem: controlplane.APIServer + " is starting",
		},
	}
	go func() {
		defer close(s.done)
		previous.stop()
		if s.start(ctx) {
			s.monitor(ctx)
		}
		for _, child := range slices.Backward(s.children) {
			child.Stop()
		}
	}()
	return s
}

func (s *servers) stop() {
	if s != nil {
		s.cancel()
		<-s.done
	}
}

// start starts the servers in order. It returns false only if ctx has ended.
func (s *servers) start(ctx context.Context) bool {
	var config *rest.Config
	var client *corev1client.CoreV1Client
	connect := func() error {
		var err error
		config, client, err = s.connect()
		return asFailure(err)
	}
	if !s.retryUntil(ctx, s.portIsFree) || !s.retryUntil(ctx, connect) {
		return false
	}

	s.launch(controlplane.Etcd, append(s.placement.EtcdArgs(), etcdQuotaArg))
	if !s.retryUntil(ctx, s.etcdListens) {
		return false
	}

	s.launch(controlplane.APIServer, s.apiServerArgs())
	if !s.prepare(ctx, config, client) {
		return false
	}
	if !s.retryUntil(ctx, func() error { return apiServes(ctx, client) }) {
		return false
	}

	// The attach-detach controller is useless without real nodes, and keeps recreating its plugin folder: either a
	// system folder, or one in a home that was removed.
	const controllersArg = "--controllers=*,-persistentvolume-attach-detach-controller"
	s.launch(controlplane.ControllerManager, append(s.placement.ControllerManagerArgs(), controllersArg))
	if s.placement.Workers {
		s.launch(controlplane.Scheduler, s.placement.SchedulerArgs())
	}
	if s.simulatesWorkers() {
		s.launch(Kwok, []string{FilePath(s.controlPlane.Dir, controlplane.AdminKubeconfigFile)})
	}

	s.mu.Lock()
	s.client = client
	s.mu.Unlock()
	return true
}

func (s *servers) simulatesWorkers() bool { return s.placement.Workers && s.controlPlane.Simulated }

func (s *servers) apiServerArgs() []string {
	egressArg := "--egress-selector-config-file=" + FilePath(s.controlPlane.Dir, egressFile)
	args := append(s.placement.APIServerArgs(), egressArg)
	if s.simulatesWorkers() {
		args = append(args, "--"+SimulateServicesFlag)
	}
	return args
}

// prepare runs ControlPlane.Prepare without waiting for the bootstrap roles and priority classes. The API server
// sleeps for a second before it creates those, and admin requests need neither.
func (s *servers) prepare(ctx context.Context, config *rest.Config, client *corev1client.CoreV1Client) bool {
	if s.controlPlane.Prepare == nil {
		return true
	}

	servesAdmin := func() error {
		return apiServes(ctx, client,
			"poststarthook/rbac/bootstrap-roles",
			"poststarthook/scheduling/bootstrap-system-priority-classes",
		)
	}
	if !s.retryUntil(ctx, servesAdmin) {
		return false
	}
	return s.retryUntil(ctx, func() error { return asFailure(s.controlPlane.Prepare(ctx, config)) })
}

func (s *servers) connect() (*rest.Config, *corev1client.CoreV1Client, error) {
	config, err := AdminConfig(s.controlPlane.Dir)
	if err != nil {
		return nil, nil, err
	}
	probing := rest.CopyConfig(config)
	probing.Timeout = probeTimeout
	client, err := corev1client.NewForConfig(probing)
	return config, client, err
}

func (s *servers) launch(server string, args []string) {
	child := s.controlPlane.Launcher.Start(process.Spec{
		Server:   server,
		Args:     args,
		Dir:      s.controlPlane.Dir,
		OnChange: s.probeNow,
	})

	s.mu.Lock()
	defer s.mu.Unlock()
	s.children = append(s.children, child)
}
