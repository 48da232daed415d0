package layout

import (
	"cmp"
	"fmt"
	"slices"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

// AnyAddress is the CIDR that holds every IPv4 address.
const AnyAddress = "0.0.0.0/0"

// LoadBalancer is a load balancer with all its listeners, including the API server's, and a pool for each.
type LoadBalancer struct {
	Named
	Spec      powervsv1.LoadBalancer
	Listeners []powervsv1.Listener
	Pools     []powervsv1.BackendPool
}

// LoadBalancers returns the cluster's load balancers. By default it has one.
func LoadBalancers(cluster *powervsv1.IBMPowerVSCluster, apiPort int64) []LoadBalancer {
	specs := cluster.Spec.LoadBalancers
	if len(specs) == 0 && !lookup.IsForHostedCluster(cluster) {
		specs = []powervsv1.LoadBalancer{{}}
	}

	var balancers []LoadBalancer
	for i, spec := range specs {
		defaultName := cluster.Name + "-loadbalancer"
		if i > 0 {
			defaultName += fmt.Sprint("-", i)
		}
		balancer := LoadBalancer{
			Named:     named(spec.VPCResource, defaultName),
			Spec:      spec,
			Listeners: slices.Clone(spec.AdditionalListeners),
			Pools:     slices.Clone(spec.BackendPools),
		}
		balancer.addAPIListener(apiPort)
		balancer.addPools()
		balancers = append(balancers, balancer)
	}
	return balancers
}

func (l *LoadBalancer) addAPIListener(port int64) {
	if !slices.ContainsFunc(l.Listeners, func(listener powervsv1.Listener) bool { return listener.Port == port }) {
		l.Listeners = slices.Insert(l.Listeners, 0, powervsv1.Listener{Port: port})
	}
}

// addPools names the unnamed pools, and adds a pool for each listener that has none.
func (l *LoadBalancer) addPools() {
	for i := range l.Pools {
		l.Pools[i].Name = cmp.Or(l.Pools[i].Name, powervsv1.VPCName(fmt.Sprintf("%s-backend-%d", l.Name, i)))
	}

	for i := range l.Listeners {
		listener := &l.Listeners[i]
		defaultName := powervsv1.VPCName(fmt.Sprintf("%s-pool-%d", l.Name, listener.Port))
		listener.DefaultPoolName = cmp.Or(listener.DefaultPoolName, defaultName)
		listener.Protocol = cmp.Or(listener.Protocol, "tcp")
		if l.hasPool(listener.DefaultPoolName) {
			continue
		}
		l.Pools = append(l.Pools, powervsv1.BackendPool{
			Name:          listener.DefaultPoolName,
			Algorithm:     "round_robin",
			Protocol:      listener.Protocol,
			HealthMonitor: powervsv1.HealthMonitor{Type: "tcp", Delay: 5, Timeout: 2, Retries: 2},
		})
	}
}

func (l *LoadBalancer) hasPool(name powervsv1.VPCName) bool {
	return slices.ContainsFunc(l.Pools, func(pool powervsv1.BackendPool) bool { return pool.Name == name })
}

// DefaultGroupRules returns the rules that the VPC's default security group needs: one for each listener of the load
// balancers that have no security groups of their own.
func DefaultGroupRules(cluster *powervsv1.IBMPowerVSCluster, apiPort int64) []ibm.Rule {
	var listeners []powervsv1.Listener
	if lookup.IsForHostedCluster(cluster) {
		// The cloud controller's load balancers are in that group.
		listeners = []powervsv1.Listener{{Port: 80}, {Port: 443}}
	}
	for _, balancer := range LoadBalancers(cluster, apiPort) {
		if len(balancer.Spec.SecurityGroups) == 0 {
			listeners = append(listeners, balancer.Listeners...)
		}
	}

	var inbound []ibm.Rule
	for _, listener := range listeners {
		protocol := "tcp"
		if listener.Protocol == "udp" {
			protocol = "udp"
		}
		rule := ibm.NewRule("inbound", protocol)
		rule.MinPort = listener.Port
		rule.MaxPort = listener.Port
		rule.CIDR = AnyAddress
		inbound = append(inbound, rule)
	}
	return inbound
}
