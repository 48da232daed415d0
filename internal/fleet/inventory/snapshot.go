package inventory

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// A snapshot is stored on the hub as gzipped JSON, split over Secrets that the ManagedClusterAddOn owns.
const (
	snapshotType    = corev1.SecretType("slipway.dev/installed-revision")
	snapshotKey     = "snapshot.json.gz"
	partsAnnotation = "slipway.dev/parts"
	// partBytes stays clear of a Secret's limit of 1 MiB.
	partBytes = 768 << 10
)

// DriftedHash is, in a snapshot, the Hash of an object that had been edited by hand and so matches no revision.
const DriftedHash = "drifted"

// Snapshot is what a cluster had of an add-on before a rollout. A hub that did not install that revision, such as the
// hub of a CI job, has nothing else to roll back to.
type Snapshot struct {
	Inventory *Inventory                   `json:"inventory"`
	Objects   []*unstructured.Unstructured `json:"objects"`
}

// Rendering returns the snapshot as a revision to apply. Its release has run its hooks already.
func (s *Snapshot) Rendering() release.Rendering {
	restored := release.Rendering{Release: s.Inventory.Release}
	restored.Namespace = s.Inventory.Namespace
	for _, object := range s.Objects {
		id := render.IDOf(object)
		restored.Objects = append(restored.Objects, render.Object{
			ID:           id,
			Unstructured: object.DeepCopy(),
			Hash:         s.Inventory.Entries[id].Hash,
			Ignored:      s.Inventory.Entries[id].Ignored,
		})
	}

	for _, entry := range s.Inventory.Entries {
		createdForAddOn := entry.Hash == "" && entry.UID != "" && entry.HandOver == ""
		switch {
		case entry.IsHook():
			restored.ChartHooks = append(restored.ChartHooks, render.Object{ID: entry.ID, Unstructured: entry.Stub()})
		case createdForAddOn && entry.GroupKind() == render.NamespaceKind:
			restored.Create = entry.Name
		}
	}
	return restored
}

// SnapshotStore keeps at most one snapshot for each ManagedClusterAddOn, on the hub.
type SnapshotStore struct {
	Hub client.Client
	// Live reads past the cache.
	Live client.Reader
}

// Save writes the first part last, so that a snapshot which can be found is complete.
func (s SnapshotStore) Save(ctx context.Context, addOn client.Object, snapshot *Snapshot) error {
	compressed, err := compress(snapshot)
	if err != nil {
		return err
	}

	parts := slices.Collect(slices.Chunk(compressed, partBytes))
	for i, part := range slices.Backward(parts) {
		key := partKey(addOn, i)
		secret := &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
			Type:       snapshotType,
		}
		_, err := controllerutil.CreateOrUpdate(ctx, s.Hub, secret, func() error {
			secret.Data = map[string][]byte{snapshotKey: part}
			metav1.SetMetaDataAnnotation(&secret.ObjectMeta, partsAnnotation, strconv.Itoa(len(parts)))
			return controllerutil.SetOwnerReference(addOn, secret, s.Hub.Scheme())
		})
		if err != nil {
			return fmt.Errorf("storing what the cluster holds, for a rollback: %w", err)
		}
	}
	return nil
}

// Load returns nil if the ManagedClusterAddOn has no snapshot.
func (s SnapshotStore) Load(ctx context.Context, addOn client.Object) (*Snapshot, error) {
	var compressed []byte
	parts := 1 // The first part tells the real number.
	for i := 0; i < parts; i++ {
		var secret corev1.Secret
		err := s.Live.Get(ctx, partKey(addOn, i), &secret)
		if i == 0 && client.IgnoreNotFound(err) == nil && !lifecycle.OwnedBy(&secret, addOn) {
			return nil, nil
		}
		if err != nil {
			return nil, fmt.Errorf("reading what the cluster held before the rollout: %w", err)
		}
		parts, _ = strconv.Atoi(secret.Annotations[partsAnnotation])
		compressed = append(compressed, secret.Data[snapshotKey]...)
	}

	content, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	snapshot := &Snapshot{Inventory: New()}
	err = json.NewDecoder(content).Decode(snapshot)
	return snapshot, err
}

// Delete deletes the snapshot, if there is one.
func (s SnapshotStore) Delete(ctx context.Context, addOn client.Object) error {
	for i := 0; ; i++ {
		var secret corev1.Secret
		err := s.Hub.Get(ctx, partKey(addOn, i), &secret)
		if err != nil || secret.Type != snapshotType {
			return client.IgnoreNotFound(err)
		}
		if err := lifecycle.Delete(ctx, s.Hub, &secret); err != nil {
			return err
		}
	}
}

func partKey(addOn client.Object, part int) client.ObjectKey {
	return client.ObjectKey{
		Namespace: addOn.GetNamespace(),
		Name:      fmt.Sprintf("slipway-installed-%s-%d", addOn.GetName(), part),
	}
}
