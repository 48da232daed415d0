package testenv

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
)

// ensureLoadBalancer gives a Service a loopback address of its own, which forwards to a ready API server.
func (p *Pods) ensureLoadBalancer(ctx context.Context, service *corev1.Service) {
	if p.loadBalancers[service.Namespace] == nil {
		address := fmt.Sprintf("127.%d.%d.1:%d", 1+rand.IntN(250), rand.IntN(250), service.Spec.Ports[0].Port)
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
		if err != nil {
			p.reportError(err)
			return
		}
		p.loadBalancers[service.Namespace] = listener
		go p.serveLoadBalancer(ctx, listener, service.Namespace)
	}

	host, _, _ := net.SplitHostPort(p.loadBalancers[service.Namespace].Addr().String())
	service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: host}}
	_ = p.cluster.Status().Update(ctx, service) // The next sync tries again.
}

// serveLoadBalancer forwards connections until the listener is closed.
func (p *Pods) serveLoadBalancer(ctx context.Context, listener net.Listener, namespace string) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		go p.forward(ctx, conn, namespace)
	}
}

func (p *Pods) forward(ctx context.Context, from net.Conn, namespace string) {
	var address string
	p.mu.Lock()
	for _, running := range p.running {
		if running.namespace == namespace && running.component == controlplane.APIServer && running.ready {
			address = running.address
		}
	}
	p.mu.Unlock()
	Splice(ctx, from, address)
}

// Splice copies data in both directions between a connection and an address, until either side closes.
func Splice(ctx context.Context, from net.Conn, address string) {
	defer from.Close()
	to, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}()
	_, _ = io.Copy(from, to)
}
