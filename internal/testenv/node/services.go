//go:build linux

package node

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// syncServices does the work of kube-proxy, of the cluster's DNS, and of a cloud's load balancers.
func (n *Node) syncServices(ctx context.Context) {
	var services corev1.ServiceList
	if err := n.cache.List(ctx, &services); err != nil {
		return
	}

	hosts := []string{"127.0.0.1 localhost"}
	exists := map[types.UID]bool{}
	for i := range services.Items {
		service := &services.Items[i]
		exists[service.UID] = true
		hosts = append(hosts, n.hostLines(ctx, service)...)
		if n.services[service.UID] == nil && len(service.Spec.Selector) > 0 {
			n.serve(ctx, service)
		}
	}
	for uid, stop := range n.services {
		if !exists[uid] {
			stop()
		}
	}

	slices.Sort(hosts)
	if content := strings.Join(hosts, "\n") + "\n"; content != n.lastHosts {
		// The pods have this very file mounted, so it cannot be replaced.
		n.check(os.WriteFile(n.hostsFile(), []byte(content), 0o600))
		n.lastHosts = content
	}
}

func (n *Node) hostLines(ctx context.Context, service *corev1.Service) []string {
	name := service.Name + "." + service.Namespace + ".svc"
	if service.Spec.ClusterIP != corev1.ClusterIPNone {
		return []string{service.Spec.ClusterIP + " " + name}
	}
	var lines []string
	for _, backend := range n.backendsOf(ctx, service) {
		lines = append(lines, backend.Status.PodIP+" "+backend.Spec.Hostname+"."+name)
	}
	return lines
}

func (n *Node) backendsOf(ctx context.Context, service *corev1.Service) []corev1.Pod {
	var pods corev1.PodList
	selected := client.MatchingLabels(service.Spec.Selector)
	_ = n.cache.List(ctx, &pods, client.InNamespace(service.Namespace), selected, client.UnsafeDisableDeepCopy)
	return slices.DeleteFunc(pods.Items, func(backend corev1.Pod) bool {
		serves := IsReady(&backend) && backend.DeletionTimestamp == nil
		return backend.Status.PodIP == "" || !serves && !service.Spec.PublishNotReadyAddresses
	})
}

// serve listens at a Service's addresses. The next sync calls it again if the load balancer could not be published.
func (n *Node) serve(ctx context.Context, service *corev1.Service) {
	var addresses []string
	if service.Spec.ClusterIP != corev1.ClusterIPNone {
		addresses = append(addresses, service.Spec.ClusterIP)
	}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		address := fmt.Sprint("203.0.113.", 1+serial.Add(1)%250)
		addresses = append(addresses, address)
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{IP: address}}
		if err := n.cluster.Status().Update(ctx, service); err != nil {
			return
		}
	}

	ctx, n.services[service.UID] = context.WithCancel(ctx)
	for _, port := range service.Spec.Ports {
		backends := func() []string {
			var all []string
			for _, backend := range n.backendsOf(ctx, service) {
				target := portNumber(backend.Spec.Containers, port.TargetPort)
				all = append(all, fmt.Sprint(backend.Status.PodIP, ":", target))
			}
			return all
		}
		for _, address := range addresses {
			listener, err := net.Listen("tcp", fmt.Sprint(address, ":", port.Port))
			if n.check(err) {
				n.running.Go(func() { forward(ctx, listener, backends) })
			}
		}
	}
}

// forward passes each connection on to a random backend, until ctx ends.
func forward(ctx context.Context, listener net.Listener, backends func() []string) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for {
		connection, err := listener.Accept()
		if err != nil {
			return
		}
		choices := backends()
		if len(choices) == 0 {
			_ = connection.Close()
			continue
		}
		go testenv.Splice(ctx, connection, choices[rand.IntN(len(choices))])
	}
}
