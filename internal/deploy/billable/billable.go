// Package billable counts what a change makes the clouds bill for. It reads the manifests alone, and asks no cloud.
package billable

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Kind is a kind of thing that is billed. The values are part of the JSON of `diff`.
type Kind string

// The kinds.
const (
	ROSACluster     Kind = "ROSA cluster"
	EC2Instance     Kind = "EC2 instance"
	NATGateway      Kind = "NAT gateway"
	HostedCluster   Kind = "hosted cluster"
	PowerVSVM       Kind = "PowerVS VM"
	TransitGateway  Kind = "transit gateway"
	StorageInstance Kind = "Object Storage instance"
	LoadBalancer    Kind = "load balancer"
)

var order = []Kind{
	ROSACluster, HostedCluster, EC2Instance, PowerVSVM, NATGateway, LoadBalancer, TransitGateway, StorageInstance,
}

// Item is a number of things of one kind.
type Item struct {
	Kind  Kind `json:"kind"`
	Count int  `json:"count"`
	// Max is above Count if autoscaling can add more.
	Max int `json:"max"`
}

func exactly(count int, kind Kind) Item { return Item{Kind: kind, Count: count, Max: count} }

func (i Item) String() string {
	text := lifecycle.Count(i.Count, string(i.Kind))
	if i.Max > i.Count {
		text += fmt.Sprintf(" (autoscaling: up to %d)", i.Max)
	}
	return text
}

// Items has at most one Item of each kind.
type Items []Item

// Sentence lists the items, or is empty if there are none.
func (items Items) Sentence() string {
	if len(items) == 0 {
		return ""
	}
	var parts []string
	for _, item := range items {
		parts = append(parts, item.String())
	}
	return "New and billable: " + strings.Join(parts, ", ") + "."
}

func (items Items) total(kind Kind) Item {
	sum := Item{Kind: kind}
	for _, item := range items {
		if item.Kind == kind {
			sum.Count += item.Count
			sum.Max += item.Max
		}
	}
	return sum
}

// Added returns what some changes to a set's objects add. What one object gives up is not set against what another
// gains, because the two are different machines.
func Added(set manifest.Set, changes []apply.Change) Items {
	before, after := objects{}, objects{}
	for _, object := range set.Objects {
		before[object.Ref()] = object.Unstructured
		after[object.Ref()] = object.Unstructured
	}
	for _, change := range changes {
		before[change.Ref] = change.Before
		after[change.Ref] = change.After
	}

	var gains Items
	for ref := range after {
		had := before.itemsOf(ref)
		has := after.itemsOf(ref)
		for _, kind := range order {
			gain := has.total(kind)
			gain.Count = max(0, gain.Count-had.total(kind).Count)
			gain.Max = max(gain.Count, gain.Max-had.total(kind).Max)
			gains = append(gains, gain)
		}
	}

	added := Items{}
	for _, kind := range order {
		added = append(added, gains.total(kind))
	}
	return slices.DeleteFunc(added, func(item Item) bool { return item.Max == 0 })
}

// objects are the files' objects at one time. One that does not exist then is nil.
type objects map[manifest.Ref]*unstructured.Unstructured
