//go:build linux

package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
)

const restartDelay = 3 * time.Second

// container is a process that is restarted as its pod's policy says. It has a readiness probe, and no others.
type container struct {
	corev1.Container
	pod *pod
	// runsOnce is true if a success is the container's end.
	runsOnce bool
	// done is closed when no process will run any more.
	done chan struct{}

	mu      sync.Mutex
	cancel  context.CancelFunc
	process *os.Process
	status  corev1.ContainerStatus
}

func newContainer(p *pod, spec corev1.Container, isInit bool) *container {
	c := &container{Container: spec, pod: p, done: make(chan struct{})}
	c.runsOnce = spec.RestartPolicy == nil && (isInit || p.Spec.RestartPolicy != corev1.RestartPolicyAlways)
	c.status = corev1.ContainerStatus{Name: spec.Name, Image: spec.Image}
	c.status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
	return c
}

func (c *container) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *container) currentStatus() corev1.ContainerStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.status.DeepCopy()
}

// start runs the container until it is stopped. It is killed when testCtx ends.
func (c *container) start(testCtx context.Context) {
	ctx, cancel := context.WithCancel(testCtx)
	c.update(func() { c.cancel = cancel })
	stopKilling := context.AfterFunc(testCtx, c.kill)
	go func() {
		defer close(c.done)
		defer stopKilling()
		defer cancel()
		wait.UntilWithContext(ctx, func(ctx context.Context) {
			ended := c.runOnce(ctx)
			c.recordEnd(ended)
			if c.runsOnce && ended.ExitCode == 0 {
				cancel()
			}
		}, restartDelay)
	}()
}

// stop sends SIGTERM, and SIGKILL after the pod's grace period. It returns once the process has ended.
func (c *container) stop() {
	var cancel context.CancelFunc
	c.update(func() { cancel = c.cancel })
	if cancel != nil {
		cancel()
		<-c.done
	}
}

func (c *container) kill() {
	c.update(func() {
		if c.process != nil {
			_ = c.process.Kill()
		}
		if c.cancel != nil {
			c.cancel()
		}
	})
}

func (c *container) recordEnd(ended *corev1.ContainerStateTerminated) {
	c.update(func() {
		c.status.Ready = false
		if c.runsOnce && ended.ExitCode == 0 {
			c.status.State = corev1.ContainerState{Terminated: ended}
			return
		}
		c.status.RestartCount++
		c.status.LastTerminationState.Terminated = ended
		c.status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	})
}

func (c *container) runOnce(ctx context.Context) *corev1.ContainerStateTerminated {
	n := c.pod.node
	ended := &corev1.ContainerStateTerminated{ExitCode: 128}
	logFile := filepath.Join(n.logDir, fmt.Sprintf("%s_%s_%.4s_%s.log", c.pod.Namespace, c.pod.Name, c.pod.UID, c.Name))
	log, err := os.OpenFile(logFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if !n.check(err) {
		return ended
	}
	defer log.Close()
	messageFile := filepath.Join(c.pod.dir, c.Name+".message")
	n.check(os.WriteFile(messageFile, nil, 0o600))

	command := c.isolatedProcess(messageFile).command(ctx)
	command.Stdout = log
	command.Stderr = log
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = time.Duration(*c.pod.Spec.TerminationGracePeriodSeconds) * time.Second
	if err := command.Start(); err != nil {
		ended.Message = err.Error()
		return ended
	}
	c.update(func() {
		c.process = command.Process
		c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
		c.status.Ready = c.ReadinessProbe == nil
		c.status.Started = new(true)
	})

	probeCtx, stopProbing := context.WithCancel(ctx)
	var probing sync.WaitGroup
	probing.Go(func() { c.probe(probeCtx) })
	_ = command.Wait()
	stopProbing()
	probing.Wait()

	ended.ExitCode = int32(command.ProcessState.ExitCode())
	message, _ := os.ReadFile(messageFile)
	if len(message) == 0 && ended.ExitCode != 0 {
		message, _ = os.ReadFile(logFile)
	}
	ended.Message = string(message[max(len(message)-2048, 0):])
	return ended
}

func (c *container) isolatedProcess(messageFile string) isolatedProcess {
	n := c.pod.node
	env, expanded := c.expandVariables()
	command := n.Command(expanded)
	mounts := []mount{
		{Source: command[0], Target: "/program"},
		{Source: n.hostsFile(), Target: "/etc/hosts"},
		{Source: messageFile, Target: c.TerminationMessagePath, Writable: true},
		{Source: "/dev/null", Target: "/dev/null", Writable: true},
		{Source: "/proc", Target: "/proc", Writable: true},
	}
	// Unlike those of images, the local programs may need the C library.
	libraries, _ := filepath.Glob("/lib*")
	for _, dir := range append(libraries, "/usr/lib") {
		mounts = append(mounts, mount{Source: dir, Target: dir})
	}
	for target, source := range n.Files {
		mounts = append(mounts, mount{Source: source, Target: target})
	}
	for _, volume := range c.VolumeMounts {
		source := c.pod.volumeDir(volume.Name)
		mounts = append(mounts, mount{Source: source, Target: volume.MountPath, Writable: !volume.ReadOnly})
	}

	return isolatedProcess{
		Network: c.pod.host.Network,
		Root:    filepath.Join(c.pod.dir, "root"),
		Mounts:  mounts,
		Args:    slices.Concat([]string{"/program"}, command[1:]),
		Env:     env,
	}
}

// expandVariables returns the container's environment, and the container with each $(NAME) in its arguments replaced.
func (c *container) expandVariables() ([]string, corev1.Container) {
	fields := map[string]string{
		"metadata.name":      c.pod.Name,
		"metadata.namespace": c.pod.Namespace,
		"metadata.uid":       string(c.pod.UID),
		"status.podIP":       c.pod.host.IP,
	}
	env := []string{"KUBERNETES_SERVICE_HOST=" + apiServiceIP, "KUBERNETES_SERVICE_PORT=443"}
	var pairs []string
	for _, variable := range c.Env {
		if variable.ValueFrom != nil {
			variable.Value = fields[variable.ValueFrom.FieldRef.FieldPath]
		}
		env = append(env, variable.Name+"="+variable.Value)
		pairs = append(pairs, "$("+variable.Name+")", variable.Value)
	}

	expanded := *c.DeepCopy()
	for i, arg := range expanded.Args {
		expanded.Args[i] = strings.NewReplacer(pairs...).Replace(arg)
	}
	return env, expanded
}

// probe keeps the container's readiness current. Until the first success it asks more often than the probe says.
func (c *container) probe(ctx context.Context) {
	probe := c.ReadinessProbe
	if probe == nil {
		return
	}
	port := portNumber([]corev1.Container{c.Container}, probe.HTTPGet.Port)
	scheme := strings.ToLower(string(probe.HTTPGet.Scheme))
	url := fmt.Sprintf("%s://%s:%d%s", scheme, c.pod.host.IP, port, probe.HTTPGet.Path)
	client := &http.Client{
		Timeout: time.Duration(probe.TimeoutSeconds) * time.Second,
		// A kubelet's probes do not verify certificates either.
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
	}
	ask := func(ctx context.Context) error { return get(ctx, client, url) }
	if !retry(ctx, ask) {
		return
	}

	var failures int32
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		failures++
		if ask(ctx) == nil {
			failures = 0
		}
		c.update(func() { c.status.Ready = failures < probe.FailureThreshold })
	}, time.Duration(probe.PeriodSeconds)*time.Second)
}

func get(ctx context.Context, client *http.Client, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", url, response.Status)
	}
	return nil
}

// portNumber resolves a port that may be given by its name.
func portNumber(containers []corev1.Container, port intstr.IntOrString) int32 {
	for _, each := range containers {
		for _, declared := range each.Ports {
			if port.Type == intstr.String && declared.Name == port.StrVal {
				return declared.ContainerPort
			}
		}
	}
	return port.IntVal
}
