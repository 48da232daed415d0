package ibm

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

const (
	balancerPath = "/v1/load_balancers/{load_balancer}"
	membersPath  = balancerPath + "/pools/{load_balancer_pool}/members"
	memberPath   = membersPath + "/{load_balancer_member}"
)

var loadBalancerRoutes = []route{
	{"GET", "/v1/load_balancers", listInRegion("load_balancers", kindBalancer, describeBalancer)},
	{"POST", "/v1/load_balancers", createBalancer},
	{"GET", balancerPath, withResource(kindBalancer, show(describeBalancer))},
	{"DELETE", balancerPath, withResource(kindBalancer, whenIdle(deleteUnused(http.StatusNoContent)))},
	{"GET", balancerPath + "/listeners", withResource(kindBalancer, listListeners)},
	{"GET", membersPath, withChild(kindBalancer, kindPool, listMembers)},
	{"POST", membersPath, withChild(kindBalancer, kindPool, whenIdle(createMember))},
	{"GET", memberPath, withChild(kindPool, kindMember, show(describeMember))},
	{"DELETE", memberPath, withChild(kindPool, kindMember, whenIdle(deleteUnused(http.StatusNoContent)))},
}

// whenIdle allows one change of a load balancer at a time. A change to a pool or a member needs an active load
// balancer, and makes that busy for a while.
func whenIdle(handle resourceHandler) resourceHandler {
	return func(c *call, r *resource) reply {
		balancer := c.byID(kindBalancer, c.PathValue(kindBalancer))
		isUpdate := r != balancer
		if balancer.isChanging() || isUpdate && !balancer.isReady() {
			return c.fail(http.StatusConflict, "load_balancer_update_conflict",
				"the load balancer cannot be changed while it is %s", balancer.State)
		}

		result := handle(c, r)
		if isUpdate && !result.failed() {
			c.transition(balancer, "update_pending", balancer.State)
		}
		return result
	}
}

type balancerDocument struct {
	commonDocument
	State    string `json:"provisioning_status"`
	Hostname string `json:"hostname"`
	Public   bool   `json:"is_public"`
}

func describeBalancer(c *call, balancer *resource) balancerDocument {
	request := balancerRequest{Public: true} // A seeded load balancer has no request, and is public.
	_ = json.Unmarshal(balancer.Request, &request)
	common := describeCommon(c, balancer)
	common.Status = "" // A load balancer has its state in another field.
	return balancerDocument{
		commonDocument: common,
		State:          balancer.State,
		Hostname:       balancer.Name + "." + balancer.Place + ".lb.simulated.invalid",
		Public:         request.Public,
	}
}

type balancerRequest struct {
	vpcRequest
	Public  bool `json:"is_public"`
	Subnets []reference
	Groups  []reference `json:"security_groups"`
	Pools   []struct {
		Name, Algorithm, Protocol string
		Monitor                   struct{ Delay, Timeout int } `json:"health_monitor"`
	}
	Listeners []struct {
		Port     int64
		Protocol string
		Pool     reference `json:"default_pool"`
	}
}

// portsByPool validates the pools and listeners, and returns the port of each pool's listener, which is 0 for none.
func (b balancerRequest) portsByPool() (map[string]int64, error) {
	ports := map[string]int64{}
	for _, pool := range b.Pools {
		if !vpcName.MatchString(pool.Name) || pool.Algorithm == "" || pool.Monitor.Delay <= pool.Monitor.Timeout {
			return nil, fmt.Errorf("the pool %s is not valid", pool.Name)
		}
		ports[pool.Name] = 0
	}

	for _, listener := range b.Listeners {
		if port, exists := ports[listener.Pool.Name]; !exists || port != 0 {
			return nil, fmt.Errorf("the pool %s does not exist, or is another listener's default", listener.Pool.Name)
		}
		if listener.Protocol == "https" {
			return nil, errors.New("an https listener needs a certificate")
		}
		ports[listener.Pool.Name] = listener.Port
	}
	return ports, nil
}

func createBalancer(c *call) reply {
	var body balancerRequest
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	if refusal := body.validate(c, kindBalancer); refusal.failed() {
		return refusal
	}
	ports, err := body.portsByPool()
	if err != nil {
		return c.invalid("%v", err)
	}
	if len(body.Subnets) == 0 {
		return c.invalid("a subnet is required")
	}

	balancer := &resource{Kind: kindBalancer, Name: body.Name, Place: c.region()}
	for _, used := range slices.Concat(body.Subnets, body.Groups) {
		subnet := c.byID(kindSubnet, used.ID)
		isAvailableSubnet := subnet != nil && !subnet.isChanging()
		if !isAvailableSubnet && c.byID(kindGroup, used.ID) == nil {
			return c.invalid("%s is neither an available subnet nor a security group", used.ID)
		}
		balancer.Uses = append(balancer.Uses, used.ID)
	}

	if refusal := c.addWithinQuota(balancer); refusal.failed() {
		return refusal
	}
	for name, port := range ports {
		c.addPool(balancer, name, port)
	}
	return jsonReply(http.StatusCreated, describeBalancer(c, balancer))
}

// addPool adds a pool. The simulator has no listeners of their own: a pool holds the port of its listener.
func (a *account) addPool(balancer *resource, name string, port int64) {
	a.add(&resource{Kind: kindPool, Name: name, Place: balancer.Place, Parent: balancer.ID, Port: port, Implicit: true})
}

func listListeners(c *call, balancer *resource) reply {
	type listener struct {
		Port int64     `json:"port"`
		Pool reference `json:"default_pool"`
	}
	listeners := []listener{}
	for _, pool := range c.children(kindPool, balancer.ID) {
		if pool.Port != 0 {
			listeners = append(listeners, listener{Port: pool.Port, Pool: reference{ID: pool.ID, Name: pool.Name}})
		}
	}
	return jsonReply(http.StatusOK, map[string][]listener{"listeners": listeners})
}

type memberDocument struct {
	ID     string `json:"id"`
	Port   int64  `json:"port"`
	Target struct {
		Address netip.Addr `json:"address"`
	} `json:"target"`
	State   string    `json:"provisioning_status"`
	Created time.Time `json:"created_at"`
}

func describeMember(_ *call, member *resource) memberDocument {
	document := memberDocument{ID: member.ID, Port: member.Port, State: member.State, Created: member.Created}
	document.Target.Address, _ = netip.ParseAddr(member.Address)
	return document
}

func listMembers(c *call, pool *resource) reply {
	return listReply(c, "members", c.children(kindMember, pool.ID), describeMember)
}

func createMember(c *call, pool *resource) reply {
	var body memberDocument
	if err := json.Unmarshal(c.body, &body); err != nil {
		return c.invalidBody(err)
	}
	target := netip.AddrPortFrom(body.Target.Address, uint16(body.Port))
	if !target.IsValid() || body.Port == 0 || c.byName(kindMember, pool.ID, target.String()) != nil {
		return c.invalid("%s is not valid, or is in the pool already", target)
	}

	member := &resource{
		Kind:    kindMember,
		Name:    target.String(),
		Place:   pool.Place,
		Parent:  pool.ID,
		Address: target.Addr().String(),
		Port:    body.Port,
	}
	return create(c, http.StatusCreated, member, describeMember)
}
