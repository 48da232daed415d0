package diff_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// movable holds the objects that move between add-ons, each with whether its deletion needs approval.
var movable = map[string]bool{
	"ConfigMap one":    false,
	"ConfigMap two":    false,
	"StatefulSet db":   true,
	"Service balanced": true,
}

func manifestOf(object, value string) string {
	kind, name, _ := strings.Cut(object, " ")
	head := fmt.Sprintf("metadata: {name: %s, annotations: {value: %q}}", name, value)
	switch kind {
	case "StatefulSet":
		return "---\n{apiVersion: apps/v1, kind: StatefulSet, " + head + ", spec: {selector: {matchLabels: {a: b}}, " +
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: registry.invalid/db:1}]}}}}\n"
	case "Service":
		return "---\n{apiVersion: v1, kind: Service, " + head + ", " +
			"spec: {type: LoadBalancer, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}}\n"
	}
	return "---\n{apiVersion: v1, kind: ConfigMap, " + head + "}\n"
}

// slot is an add-on, whatever its name is at the moment.
type slot struct {
	name string
	// tier is the value of the cluster label that the add-on selects. If it is empty, the add-on is not defined.
	tier   string
	staged bool
}

// files is a model of what the user has written. It shares no code with the product.
type files struct {
	fleet, spoke, tier string
	listed             bool
	slots              [3]slot
	// holders has the slot of each movable object that is in an add-on.
	holders map[string]int
	// serial counts the edits, and makes new names unique.
	serial int
}

func (f files) installs(slot int) bool { return f.listed && f.slots[slot].tier == f.tier }

// wanted returns the objects that the cluster is to have, each with its slot.
func (f files) wanted() map[string]int {
	wanted := map[string]int{}
	for slot := range f.slots {
		if f.installs(slot) {
			wanted[fmt.Sprint("ServiceAccount own", slot)] = slot
			wanted["Namespace"] = slot
		}
	}
	for object, slot := range f.holders {
		if f.installs(slot) {
			wanted[object] = slot
		}
	}
	return wanted
}

func (f files) text(id string) string {
	spec := fleetv1alpha1.FleetConfigSpec{}
	for i, each := range f.slots {
		definition := fleetv1.AddOn{
			Name:             id + "-" + each.name,
			InstallNamespace: id,
			ClusterSelector:  testenv.Selector("tier", each.tier),
		}
		definition.Manifests = fmt.Sprintf("{apiVersion: v1, kind: ServiceAccount, metadata: {name: own%d}}\n", i)
		for _, object := range slices.Sorted(maps.Keys(f.holders)) {
			if f.holders[object] == i {
				definition.Manifests += manifestOf(object, each.name)
			}
		}
		if each.staged {
			definition.Rollout = &fleetv1.Rollout{}
		}
		if each.tier != "" {
			spec.AddOns = append(spec.AddOns, definition)
		}
	}
	if f.listed {
		entry := fleetv1alpha1.FleetSpoke{Name: id + "-" + f.spoke}
		secret := fleetv1.LocalReference{Name: id + "-spoke"}
		entry.Kubeconfig = &fleetv1.Kubeconfig{SecretReference: &fleetv1.SecretReference{LocalReference: secret}}
		entry.NoNodes = true
		entry.Labels = map[string]string{"tier": f.tier}
		spec.Spokes = append(spec.Spokes, entry)
	}
	encoded, _ := json.Marshal(spec)
	return fmt.Sprintf(`apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: %s}
spec: %s
`, f.fleet, encoded)
}

// edit returns the files after one random edit, and its name.
func (f files) edit(t *rapid.T) (files, string) {
	f.holders = maps.Clone(f.holders)
	f.serial++
	slot := rapid.IntRange(0, len(f.slots)-1).Draw(t, "slot")
	objects := rapid.SampledFrom(slices.Sorted(maps.Keys(movable)))
	inSlot := func(_ string, holder int) bool { return holder == slot }
	edits := map[string]func(){
		"move":          func() { f.holders[objects.Draw(t, "object")] = slot },
		"empty":         func() { maps.DeleteFunc(f.holders, inSlot) },
		"rename add-on": func() { f.slots[slot].name = fmt.Sprint("app", f.serial) },
		"rename spoke":  func() { f.spoke = fmt.Sprint("spoke", f.serial) },
		"rename fleet":  func() { f.fleet = fmt.Sprint("fleet", f.serial) },
		"relabel":       func() { f.tier = map[string]string{"web": "db", "db": "web"}[f.tier] },
		"select":        func() { f.slots[slot].tier = f.tier },
		"drop add-on":   func() { f.slots[slot].tier = "" },
		"drop spoke":    func() { f.listed = false },
	}
	name := rapid.SampledFrom(append(slices.Sorted(maps.Keys(edits)), "move", "move", "select")).Draw(t, "edit")
	f.listed = true
	edits[name]()
	return f, name
}

// crasher kills the manager just after one of its writes, and starts another.
type crasher struct {
	hub *testenv.Hub
	t   *testing.T
	// left is the number of writes until the next crash.
	left       atomic.Int32
	crashes    atomic.Int32
	restarting sync.WaitGroup
}

func (c *crasher) restart() {
	var dead atomic.Bool
	c.hub.StopManager()
	c.hub.WrapTransport = func(_ testenv.Peer, next http.RoundTripper) http.RoundTripper {
		return testenv.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if dead.Load() {
				return nil, net.ErrClosed
			}
			response, err := next.RoundTrip(request)
			if err != nil || request.Method == http.MethodGet || c.left.Add(-1) != 0 {
				return response, err
			}
			dead.Store(true)
			c.crashes.Add(1)
			c.restarting.Go(c.restart)
			return nil, errors.Join(net.ErrClosed, response.Body.Close())
		})
	}
	c.hub.StartManager(c.t)
}

func (c *crasher) disarm() {
	c.left.Store(-1)
	c.restarting.Wait()
}

// editor applies files as `up` does, or as kubectl would.
type editor struct {
	*testenv.Fleet
	cluster *testenv.Cluster
	applied files
}

func (e *editor) name() string { return "FleetConfig " + e.ID + "/" + e.applied.fleet }

// live returns the UID of each object on the cluster.
func (e *editor) live(t testenv.T) map[string]types.UID {
	uids := map[string]types.UID{}
	fixed := []string{"Namespace", "ServiceAccount own0", "ServiceAccount own1", "ServiceAccount own2"}
	for _, object := range slices.Concat(slices.Collect(maps.Keys(movable)), fixed) {
		found := e.cluster.Find(t, e.qualified(object))
		if found != nil {
			uids[object] = found.GetUID()
		}
	}
	return uids
}

func (e *editor) qualified(object string) string {
	kind, name, _ := strings.Cut(object, " ")
	return strings.TrimSuffix(kind+" "+e.ID+"/"+name, "/")
}

// apply writes files without approving anything, and returns what a diff said about them just before.
func (e *editor) apply(t testenv.T, next files) diff.Report {
	ctx := context.Background()
	hub := apply.Hub{Client: e.Hub}
	set := readManifests(t, next.text(e.ID), e.ID)
	writes, err := hub.Plan(ctx, set)
	require.NoError(t, err)
	var old []manifest.Ref
	if next.fleet != e.applied.fleet {
		old = append(old, manifest.Ref{Kind: manifest.KindFleetConfig, Namespace: e.ID, Name: e.applied.fleet})
	}
	pruning, err := hub.PlanRemoval(ctx, old, apply.Policy{})
	require.NoError(t, err)
	report, err := diff.Removals(ctx, set, writes, pruning.List(), diff.Options{Hub: hub, HubID: testenv.HubID})
	require.NoError(t, err)
	require.Empty(t, report.Problems)

	require.NoError(t, hub.ExecuteTogether(ctx, writes, report.Affected, nil, apply.Policy{}))
	if len(pruning.List()) > 0 {
		e.Hub.Remove(t, e.name())
	}
	e.applied = next
	return report
}

func (e *editor) approve(t testenv.T, report diff.Report) {
	var left []apply.Approval
	for _, each := range report.Deletions {
		if each.AddOn != "" && each.Pruned {
			spoke := client.ObjectKey{Namespace: e.ID, Name: each.Cluster}
			left = append(left, apply.Approval{Spoke: spoke, IDs: []string{each.ID}})
		}
	}
	left = append(left, diff.Approvals(report.Deletions)...)
	testenv.Eventually(t, func(t testenv.T) {
		remaining, err := apply.Hub{Client: e.Hub}.Approve(context.Background(), left)
		require.NoError(t, err)
		left = remaining
		require.Empty(t, left)
	})
}

func (e *editor) settle(t testenv.T) {
	testenv.Eventually(t, func(t testenv.T) {
		var fleets fleetv1alpha1.FleetConfigList
		require.NoError(t, e.Hub.List(context.Background(), &fleets, client.InNamespace(e.ID)))
		require.Len(t, fleets.Items, 1)
		outcome := e.Hub.Outcome(t, e.name())
		require.Equal(t, lifecycle.StateReady, outcome.State, outcome.Message)
		require.ElementsMatch(t, slices.Collect(maps.Keys(e.applied.wanted())), slices.Collect(maps.Keys(e.live(t))))
	})
}

func predictedDeletions(report diff.Report) []string {
	var deleted []string
	for _, group := range report.AddOns {
		for _, each := range group.Changes {
			if each.Action == plan.Delete {
				deleted = append(deleted, strings.TrimSuffix(each.Kind+" "+each.Namespace+"/"+each.Name, "/"))
			}
		}
	}
	for i, name := range deleted {
		deleted[i] = strings.Replace(name, "Namespace /", "Namespace ", 1)
	}
	return deleted
}

// expectedLosses returns the objects that an edit takes off the cluster, and those of them that need approval.
func (e *editor) expectedLosses(next files) (lost, guarded []string) {
	for object, slot := range e.applied.wanted() {
		if _, stays := next.wanted()[object]; stays {
			continue
		}
		lost = append(lost, e.qualified(object))
		uninstalled := !next.installs(slot) || next.slots[slot].name != e.applied.slots[slot].name
		if movable[object] || uninstalled {
			guarded = append(guarded, object)
		}
	}
	return lost, guarded
}

// step makes one change, and checks all that it may and may not do to the cluster.
func (e *editor) step(t *rapid.T, next files, seen map[string]int) {
	previous := e.applied
	before := e.live(t)
	lost, guarded := e.expectedLosses(next)

	report := e.apply(t, next)
	require.ElementsMatch(t, lost, predictedDeletions(report), "the diff predicts every deletion, and no other")
	asks := slices.ContainsFunc(report.Deletions, func(each diff.Deletion) bool { return each.AddOn != "" })
	require.Equal(t, len(guarded) > 0, asks, "it asks about %v", guarded)
	if asks {
		testenv.Eventually(t, func(t testenv.T) {
			var spokes fleetv1.SpokeList
			require.NoError(t, e.Hub.List(context.Background(), &spokes, client.InNamespace(e.ID)))
			require.Contains(t, fmt.Sprint(spokes.Items), string(fleetv1.AddOnPendingApproval))
		})
		for _, object := range guarded {
			require.Equal(t, before[object], e.live(t)[object], "%s has no approval", object)
		}
	}

	undoes := asks && next.fleet == previous.fleet && rapid.IntRange(0, 2).Draw(t, "undoes") == 0
	if undoes {
		seen["undo"]++
		require.Empty(t, e.apply(t, previous).Deletions)
	} else if asks {
		seen["approve"]++
		e.approve(t, report)
	}

	e.settle(t)
	for object, uid := range e.live(t) {
		_, stayed := next.wanted()[object]
		if before[object] != "" && (stayed || slices.Contains(guarded, object)) {
			require.Equal(t, before[object], uid, "%s was deleted and created again", object)
		}
	}
}

func TestNoEditLosesAnObjectUnasked(t *testing.T) {
	crash := &crasher{hub: testenv.SharedHub(t), t: t}
	crash.disarm()
	crash.restart()
	defer crash.disarm()
	seen := map[string]int{}
	rapid.Check(t, func(random *rapid.T) {
		e := &editor{Fleet: testenv.NewFleet(t), cluster: testenv.SharedCluster(t, "first")}
		e.Join("spoke", e.cluster)
		e.applied = files{
			fleet:   "fleet",
			spoke:   "spoke",
			tier:    "web",
			listed:  true,
			slots:   [3]slot{{name: "a", tier: "web"}, {name: "b", tier: "web", staged: true}, {name: "c", tier: "db"}},
			holders: map[string]int{"ConfigMap one": 0, "ConfigMap two": 1, "StatefulSet db": 0, "Service balanced": 1},
		}
		e.apply(random, e.applied)
		e.settle(random)

		for range 7 {
			next := e.applied
			for range rapid.IntRange(1, 2).Draw(random, "edits") {
				var name string
				next, name = next.edit(random)
				seen[name]++
			}
			crash.left.Store(rapid.Int32Range(1, 30).Draw(random, "crash after"))
			e.step(random, next, seen)
			e.applied.serial = next.serial
			crash.disarm()
		}

		e.Hub.Edit(random, e.name(), `{"metadata":{"annotations":{"`+objectmeta.ApproveDeletion+`":"all"}}}`)
		e.Hub.Remove(random, e.name())
		e.Hub.AwaitGone(random, e.name())
		require.Empty(random, e.live(random))
	})
	t.Log(seen, crash.crashes.Load(), "crashes")
	require.Positive(t, seen["approve"])
	require.Positive(t, crash.crashes.Load())
}
