package ibm

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
)

const (
	syncInterval     = 500 * time.Millisecond
	cleanupFinalizer = "service.kubernetes.io/load-balancer-cleanup"
)

// hostedCluster is a cluster that VMs have joined.
type hostedCluster struct {
	account string
	// server is the URL of its API server.
	server string
	// settings are nil if its cloud controller has no configuration, as in the embedded hub.
	settings *cloudSettings
	// nodes are the Nodes that were last registered in it, by the ids of their VMs.
	nodes map[string]clusters.Node
}

// Run simulates the kubelets' registration and the cloud controller manager of hosted clusters, until ctx ends.
// It talks only to the clusters for which hosted returns a config, whatever a VM's user data says.
func (s *Service) Run(ctx context.Context, hosted func(server string) *rest.Config) {
	known := map[string]*hostedCluster{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		s.discoverClusters(known)
		for server, cluster := range known {
			var admin *rest.Config
			if hosted != nil {
				admin = hosted(server)
			}
			if admin == nil {
				delete(known, server)
				continue
			}

			admin.Timeout = 10 * time.Second
			cluster.settings = parseCloudConfig(s.CloudConfigOf(server))
			err := errors.Join(s.registerNodes(ctx, cluster, admin), s.syncServices(ctx, cluster, admin))
			if err != nil && ctx.Err() == nil {
				slog.Debug("A simulated cloud controller failed to sync", "server", server, "error", err)
			}
		}
	}, syncInterval)
}

// discoverClusters adds to known the clusters that resources belong to.
func (s *Service) discoverClusters(known map[string]*hostedCluster) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range s.state.Accounts {
		for _, r := range a.Resources {
			if r.Cluster != "" && known[r.Cluster] == nil {
				known[r.Cluster] = &hostedCluster{account: a.ID, server: r.Cluster}
			}
		}
	}
}

// registerNodes gives a cluster a Node for each of its running VMs.
// It acts only when the VMs change, so that it does not bring back a Node that somebody has deleted.
func (s *Service) registerNodes(ctx context.Context, cluster *hostedCluster, admin *rest.Config) error {
	isRunningVM := func(r *resource) bool { return r.Kind == kindVM && r.Cluster == cluster.server && r.isReady() }
	nodes := map[string]clusters.Node{}
	changed := cluster.nodes == nil
	err := s.withAccount(cluster.account, func(a *account) {
		for _, vm := range a.all(isRunningVM) {
			node, registered := cluster.nodes[vm.ID]
			if !registered {
				node = nodeOf(vm)
				changed = true
			}
			nodes[vm.ID] = node
		}
	})
	if err != nil {
		return err
	}
	if !changed && len(nodes) == len(cluster.nodes) {
		return nil
	}

	if _, err := clusters.SetNodes(ctx, admin, "powervs", slices.Collect(maps.Values(nodes))); err != nil {
		return err
	}
	cluster.nodes = nodes
	return nil
}

// syncServices gives each of a cluster's Services of the type LoadBalancer a load balancer.
func (s *Service) syncServices(ctx context.Context, cluster *hostedCluster, admin *rest.Config) error {
	core, err := corev1client.NewForConfig(admin)
	if err != nil {
		return err
	}
	list, err := core.Services("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for i := range list.Items {
		service := &list.Items[i]
		if err := s.syncService(ctx, cluster, core.Services(service.Namespace), service); err != nil {
			return err
		}
	}
	return s.deleteStaleLoadBalancers(cluster, list.Items)
}

// deleteStaleLoadBalancers deletes each active load balancer in the region that has the cluster's prefix and no Service
// in it, whichever cluster has made it. The real controller does so every five minutes, if it has any such Service.
func (s *Service) deleteStaleLoadBalancers(cluster *hostedCluster, services []corev1.Service) error {
	var names []string
	for i := range services {
		if services[i].Spec.Type == corev1.ServiceTypeLoadBalancer {
			names = append(names, cluster.settings.loadBalancerName(&services[i]))
		}
	}
	if cluster.settings == nil || len(names) == 0 {
		return nil
	}

	isStale := func(r *resource) bool {
		isOwn := r.Place == cluster.settings.Region && strings.HasPrefix(r.Name, cluster.settings.prefix())
		return r.Kind == kindBalancer && r.isReady() && isOwn && !slices.Contains(names, r.Name)
	}
	return s.withAccount(cluster.account, func(a *account) {
		for _, balancer := range a.all(isStale) {
			a.startDeletion(balancer)
		}
	})
}

// syncService takes the next step for a Service: add the finalizer, publish the hostname, or remove the finalizer.
func (s *Service) syncService(
	ctx context.Context, cluster *hostedCluster, services corev1client.ServiceInterface, service *corev1.Service,
) error {
	wanted := wantsLoadBalancer(service)
	if !slices.Contains(service.Finalizers, cleanupFinalizer) {
		if !wanted {
			return nil
		}
		service.Finalizers = append(service.Finalizers, cleanupFinalizer)
		_, err := services.Update(ctx, service, metav1.UpdateOptions{})
		return err
	}

	hostname, exists, err := s.syncLoadBalancer(cluster, cluster.settings.loadBalancerName(service), wanted)
	if err != nil {
		return err
	}
	switch {
	case !exists:
		isCleanup := func(finalizer string) bool { return finalizer == cleanupFinalizer }
		service.Finalizers = slices.DeleteFunc(service.Finalizers, isCleanup)
		_, err = services.Update(ctx, service, metav1.UpdateOptions{})
	case hostname != "" && len(service.Status.LoadBalancer.Ingress) == 0:
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{{Hostname: hostname}}
		_, err = services.UpdateStatus(ctx, service, metav1.UpdateOptions{})
	}
	return err
}

func wantsLoadBalancer(service *corev1.Service) bool {
	// A Service with a class is for another controller.
	return service.Spec.Type == corev1.ServiceTypeLoadBalancer &&
		service.Spec.LoadBalancerClass == nil &&
		service.DeletionTimestamp == nil
}

// syncLoadBalancer creates or deletes a Service's load balancer. The hostname is "" unless that is active.
func (s *Service) syncLoadBalancer(
	cluster *hostedCluster, name string, wanted bool,
) (hostname string, exists bool, err error) {
	settings := cluster.settings
	if settings != nil && settings.Subnet == "" {
		return "", false, errors.New("the setting g2VpcSubnetNames is missing")
	}
	err = s.withAccount(cluster.account, func(a *account) {
		balancer := a.byName(kindBalancer, "", name)
		switch {
		case balancer == nil && wanted:
			a.addServiceLoadBalancer(cluster, name)
			exists = true // Or it is being tried again, which keeps the finalizer too.
			return
		case balancer != nil && !wanted:
			a.startDeletion(balancer)
		}

		exists = balancer != nil
		if exists && balancer.isReady() {
			hostname = name + ".lb.simulated.invalid"
		}
	})
	return hostname, exists, err
}

// addServiceLoadBalancer adds none unless the subnet is in the VPC. It names no security group, so gets the default.
func (a *account) addServiceLoadBalancer(cluster *hostedCluster, name string) {
	balancer := &resource{
		Kind:    kindBalancer,
		Name:    name,
		Place:   "simulated",
		Cluster: cluster.server,
		Request: []byte("{}"),
	}
	settings := cluster.settings
	if settings == nil {
		a.add(balancer)
		return
	}

	for _, vpc := range a.children(kindVPC, "") {
		subnet := a.byName(kindSubnet, vpc.ID, settings.Subnet)
		if vpc.Name == settings.VPC && vpc.Place == settings.Region && subnet != nil {
			balancer.Place = settings.Region
			balancer.Uses = []string{subnet.ID, a.defaultGroup(vpc).ID}
			a.add(balancer)
		}
	}
}
