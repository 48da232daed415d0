//go:build linux

package node

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

// The test process is the management cluster's node. It forwards no packets, so its pods and the workers cannot reach
// each other, and meet only at its load balancers.
const (
	// Gateway is the test process's address in the network of the management cluster's pods.
	Gateway = "10.244.0.1"
	// WorkerGateway is its address in the network of the workers, whose bridge is WorkerBridge.
	WorkerGateway = "192.168.50.1"
	WorkerBridge  = "workers"

	podBridge = "pods"
	// loadBalancerRange is reserved for documentation.
	loadBalancerRange = "203.0.113.0/24"
)

// serial numbers the hosts and the load balancers.
var serial atomic.Int32

// IP runs commands of `ip`, one for each line, in a network namespace. "" is the test's own.
func IP(network, format string, args ...any) error {
	options := []string{"-batch", "-"}
	if network != "" {
		options = append([]string{"-netns", network}, options...)
	}
	command := exec.CommandContext(context.Background(), "ip", options...)
	command.Stdin = strings.NewReader(fmt.Sprintf(format, args...) + "\n")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("ip: %s: %v", output, err) //nolint:errorlint // Its exit status is not that of the tests.
	}
	return nil
}

func prepareNetwork() error {
	// A new namespace may inherit this setting.
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("0"), 0o600); err != nil {
		return err
	}
	// A bridge with no address of its own takes that of a port, and changes it when the port goes.
	return IP("", `link set lo up
		link add name %[1]s address 02:00:00:00:00:01 up type bridge
		address add %[2]s/16 dev %[1]s
		link add name %[3]s address 02:00:00:00:00:02 up type bridge
		address add %[4]s/24 dev %[3]s
		route add local %[5]s dev lo
		route add local %[6]s dev lo`,
		podBridge, Gateway, WorkerBridge, WorkerGateway, controlplane.ServiceRange, loadBalancerRange)
}

// Host is a network namespace with one address.
type Host struct {
	Network string
	IP      string
}

func newPodHost() (Host, error) {
	number := serial.Add(1)
	return newHost(number, podBridge, fmt.Sprintf("10.244.%d.%d", 1+number/250, 1+number%250), 16, Gateway)
}

// NewWorkerHost returns a host in the network of the workers.
func NewWorkerHost() (Host, error) {
	number := serial.Add(1)
	return newHost(number, WorkerBridge, fmt.Sprint("192.168.50.", 10+number%240), 24, WorkerGateway)
}

func newHost(number int32, bridge, address string, prefixLength int, gateway string) (Host, error) {
	host := Host{Network: fmt.Sprint("host", number), IP: address}
	err := IP("", `netns add %[1]s
		link add name %[1]s master %[2]s up type veth peer name eth0 netns %[1]s`, host.Network, bridge)
	if err != nil {
		return host, err
	}
	return host, IP(host.Network, `link set lo up
		link set eth0 up
		address add %s/%d dev eth0
		route add default via %s`, address, prefixLength, gateway)
}

func (h Host) remove() error { return IP("", "netns delete %s", h.Network) }

// Listen opens a TCP port in the host's network namespace.
func (h Host) Listen(address string) (net.Listener, error) {
	var listener net.Listener
	failed := make(chan error)
	go func() {
		runtime.LockOSThread() // The thread is not unlocked, so it ends with the goroutine.
		err := enterNetwork(h.Network)
		if err == nil {
			listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", address)
		}
		failed <- err
	}()
	err := <-failed
	return listener, err
}

// enterNetwork moves the current thread.
func enterNetwork(name string) error {
	namespace, err := os.Open("/run/netns/" + name)
	if err != nil {
		return err
	}
	defer namespace.Close()
	return unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET)
}
