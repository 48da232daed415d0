package bench

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/uuid"
)

// lightKey names an object. Without a name, and maybe without a namespace, it stands for many.
type lightKey struct{ resource, namespace, name string }

func (k lightKey) covers(other lightKey) bool {
	return k.resource == other.resource && (k.namespace == "" || k.namespace == other.namespace)
}

// lightObject is an object of any kind that a lightServer has. A stored one is never changed.
type lightObject struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta       `json:"metadata"`
	Type     string                  `json:"type,omitempty"`
	Data     map[string]string       `json:"data,omitempty"`
	Status   *corev1.NamespaceStatus `json:"status,omitempty"`

	version int
}

// lightCluster holds the objects of one simulated cluster.
type lightCluster struct {
	mu      sync.Mutex
	version int
	objects map[lightKey]*lightObject
	watches map[*lightWatch]struct{}
}

type lightWatch struct {
	key      lightKey
	selector labels.Selector
	changes  chan *lightObject
}

func newLightCluster() *lightCluster {
	c := &lightCluster{objects: map[lightKey]*lightObject{}, watches: map[*lightWatch]struct{}{}}
	for key, kind := range map[lightKey]string{
		{resource: "namespaces", name: metav1.NamespaceSystem}: "Namespace",
		{resource: "nodes", name: "node"}:                      "Node",
	} {
		object := lightObject{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind}}
		object.Metadata.Name = key.name
		c.apply(key, object, "kubernetes", false)
	}
	return c
}

func (c *lightCluster) get(key lightKey) *lightObject {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.objects[key]
}

func (c *lightCluster) list(key lightKey, selector labels.Selector) ([]*lightObject, string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changedSince(key, selector, 0), strconv.Itoa(c.version)
}

func (c *lightCluster) changedSince(key lightKey, selector labels.Selector, version int) []*lightObject {
	var found []*lightObject
	for at, object := range c.objects {
		if key.covers(at) && object.version > version && selector.Matches(labels.Set(object.Metadata.Labels)) {
			found = append(found, object)
		}
	}
	slices.SortFunc(found, func(a, b *lightObject) int { return a.version - b.version })
	return found
}

// watch returns the changes after a resource version, until ctx ends.
func (c *lightCluster) watch(
	ctx context.Context, key lightKey, selector labels.Selector, since string,
) <-chan *lightObject {
	c.mu.Lock()
	defer c.mu.Unlock()
	w := &lightWatch{key: key, selector: selector, changes: make(chan *lightObject, 256)}
	version, _ := strconv.Atoi(since)
	for _, object := range c.changedSince(key, selector, version) {
		w.changes <- object
	}

	c.watches[w] = struct{}{}
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.watches, w)
	})
	return w.changes
}

// apply replaces an object, and makes a manager the owner of all its data. So an apply by anybody else is drift.
func (c *lightCluster) apply(key lightKey, object lightObject, manager string, dryRun bool) *lightObject {
	fields := fmt.Appendf(nil, `{"f:data":{"f:%s":{}}}`, slices.Sorted(maps.Keys(object.Data)))
	object.Metadata.ManagedFields = []metav1.ManagedFieldsEntry{{
		Manager:    manager,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: "v1",
		Time:       new(metav1.Now()),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(string(fields)),
	}}
	if key.resource == "namespaces" {
		object.Status = &corev1.NamespaceStatus{Phase: corev1.NamespaceActive}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	object.Metadata.UID = uuid.NewUUID()
	if old := c.objects[key]; old != nil {
		object.Metadata.UID = old.Metadata.UID
	}
	if dryRun {
		return &object
	}

	c.version++
	object.version = c.version
	object.Metadata.ResourceVersion = strconv.Itoa(c.version)
	c.objects[key] = &object
	for w := range c.watches {
		if w.key.covers(key) && w.selector.Matches(labels.Set(object.Metadata.Labels)) {
			w.changes <- &object
		}
	}
	return &object
}
