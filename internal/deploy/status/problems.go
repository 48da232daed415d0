package status

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Problem is one reason why something is not ready, with all the clusters that have it.
type Problem struct {
	// State is that of a cluster, or of an add-on if AddOn is set.
	State string `json:"state"`
	// Object is the hub, a fleet or a GitSync. It is empty if the problem is one of Clusters.
	Object   string        `json:"object,omitempty"`
	Clusters []ClusterName `json:"clusters,omitempty"`
	AddOn    string        `json:"addOn,omitempty"`
	// Message is that of the first cluster. Those of the others may differ in names and addresses.
	Message string `json:"message"`
	// Details are further lines, such as the deletions of a commit.
	Details []string `json:"details,omitempty"`
}

// ClusterName identifies a cluster.
type ClusterName struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Label is the name to show.
func (n ClusterName) Label() string {
	return manifest.Ref{Namespace: n.Namespace, Name: n.Name}.ShortName()
}

// ID returns the cluster's name and namespace.
func (c Cluster) ID() ClusterName { return ClusterName{Namespace: c.Namespace, Name: c.Name} }

// namesInMessages returns what a message may call the cluster.
func (c Cluster) namesInMessages() []string {
	server, err := url.Parse(c.Server)
	if err != nil {
		return []string{c.Name}
	}
	return []string{server.Host, server.Hostname(), c.Name}
}

var bySeverity = []string{
	string(lifecycle.StateStalled),
	string(lifecycle.StateRetrying),
	string(fleetv1.AddOnPendingApproval),
	string(lifecycle.StatePaused),
	string(lifecycle.StateWaiting),
	string(fleetv1.AddOnRemoving),
	string(fleetv1.AddOnNoNodes),
	string(StateIdle),
	string(fleetv1.AddOnAvailable),
	string(lifecycle.StateReady),
}

// States lists the states of clusters and add-ons, those that most need a person first.
func States() []string { return slices.Clone(bySeverity) }

// CompareStates orders the states of clusters and add-ons, those that most need a person first.
func CompareStates[State ~string](a, b State) int {
	return cmp.Compare(slices.Index(bySeverity, string(a)), slices.Index(bySeverity, string(b)))
}

// IsProblem reports whether a state of a cluster or an add-on keeps it from being ready.
func IsProblem[State ~string](state State) bool {
	return CompareStates(string(state), string(fleetv1.AddOnNoNodes)) < 0
}

// Problems returns each cause once: the hub's first, and then by state and by the number of clusters.
func (o Overview) Problems() []Problem {
	problems := slices.DeleteFunc(o.clusterMessages(), func(p Problem) bool { return !IsProblem(p.State) })
	for _, each := range o.Prerequisites {
		if !each.isReadyOrIdle() {
			problems = append(problems,
				Problem{State: string(each.State), Object: each.root.String(), Message: each.Message})
		}
	}
	clustersPending := o.hasPendingClusters()
	for _, fleet := range o.Fleets {
		if fleet.needsOwnLine(clustersPending) {
			problems = append(problems,
				Problem{State: string(fleet.State), Object: fleet.title(), Message: fleet.Message})
		}
	}
	if step, found := o.unshownRolloutFailure(); found {
		problems = append(problems, Problem{State: string(step.State), Object: step.Name, Message: step.Message})
	}
	othersPending := o.hasPendingClustersOrFleets()
	for _, sync := range o.GitSyncs {
		if sync.needsOwnLine(othersPending) {
			problems = append(problems, sync.problem())
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int {
		return cmp.Or(CompareStates(a.State, b.State), cmp.Compare(len(b.Clusters), len(a.Clusters)))
	})

	ofHub := []Problem{}
	for _, message := range o.Hub.Problems {
		ofHub = append(ofHub, Problem{State: string(lifecycle.StateRetrying), Object: "hub", Message: message})
	}
	return append(ofHub, problems...)
}

func (p Problem) String() string {
	var names []string
	for _, cluster := range p.Clusters {
		names = append(names, cluster.Label())
	}
	subject := cmp.Or(p.Object, lifecycle.FirstFew(names))
	if p.AddOn != "" {
		subject += ": add-on " + p.AddOn
	}
	return subject + ": " + p.Message
}

// clusterMessage is one thing that there is to say about a cluster.
type clusterMessage struct {
	cluster *Cluster
	state   string
	addOn   string
	text    string
}

// clusterMessages returns what there is to say about the clusters, ready or not, grouped by cause.
func (o Overview) clusterMessages() []Problem {
	var messages []clusterMessage
	for i := range o.Clusters {
		messages = append(messages, o.Clusters[i].messages()...)
	}
	causeOf := func(m clusterMessage) cause {
		return cause{kind: m.state + " " + m.addOn, message: m.text, names: m.cluster.namesInMessages()}
	}

	var problems []Problem
	for _, group := range groupByCause(messages, causeOf) {
		first := group[0]
		problem := Problem{State: first.state, AddOn: first.addOn, Message: first.text}
		for _, each := range group {
			problem.Clusters = append(problem.Clusters, each.cluster.ID())
			if each.text != first.text {
				problem.Message = asOn(first.text, first.cluster.Label())
			}
		}
		problem.Clusters = slices.Compact(problem.Clusters)
		problems = append(problems, problem)
	}
	return problems
}

func (c *Cluster) messages() []clusterMessage {
	var messages []clusterMessage
	add := func(state, addOn, text string) {
		messages = append(messages, clusterMessage{cluster: c, state: state, addOn: addOn, text: text})
	}

	// A message that only sums up the add-ons is replaced by their own messages.
	sumsUpAddOns := strings.HasPrefix(c.Message, "add-on ") && len(c.AddOns) > 0
	if c.Message != "" && !sumsUpAddOns {
		add(string(c.State), "", c.Message)
	}
	for _, pool := range c.Pools {
		text := "pool " + pool.Name + ": " + pool.Message
		if pool.Message != "" && text != c.Message {
			add(string(pool.State), "", text)
		}
	}
	for _, addOn := range c.AddOns {
		waitsForCluster := addOn.State == fleetv1.AddOnWaiting && !sumsUpAddOns
		if addOn.Message != "" && addOn.State != fleetv1.AddOnNoNodes && !waitsForCluster {
			add(string(addOn.State), addOn.Name, addOn.Message)
		}
	}

	isExplained := slices.ContainsFunc(messages, func(m clusterMessage) bool { return IsProblem(m.state) })
	if !c.isReadyOrIdle() && !isExplained {
		add(string(c.State), "", cmp.Or(c.Message, strings.ToLower(string(c.State))))
	}
	if c.MachinesOnly {
		add(string(lifecycle.StateReady), "", "it has no control plane provider, so Ready means that its "+
			"infrastructure and VMs are, and says nothing of Kubernetes")
	}
	return messages
}
