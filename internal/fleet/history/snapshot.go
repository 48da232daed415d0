package history

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
)

// The stored form of a snapshot: a Secret beside its AddOnHistory.
const (
	SecretType corev1.SecretType = "slipway.dev/history"
	// Label holds the add-on's name.
	Label   = "slipway.dev/history"
	DataKey = "snapshot.v1.json.gz"
	// maxSnapshotBytes stays clear of a Secret's limit of 1 MiB.
	maxSnapshotBytes = 1000 << 10
	maxUnpackedBytes = 256 << 20
)

// Snapshot is what each cluster had at one revision. Its JSON form is stored.
type Snapshot struct {
	Clusters map[string]addon.Assignment `json:"clusters"`
	// Values holds the clusters' own values, by digest.
	Values map[string]json.RawMessage `json:"values,omitempty"`
	// Changed names, in order, the clusters that the revision has changed.
	Changed []string `json:"changed,omitempty"`
	// Behind names the clusters that had yet to get the revision when it began.
	Behind []string `json:"behind,omitempty"`
}

func (s Snapshot) clone() Snapshot {
	clone := Snapshot{
		Clusters: map[string]addon.Assignment{},
		Values:   map[string]json.RawMessage{},
		Changed:  slices.Clone(s.Changed),
		Behind:   slices.Clone(s.Behind),
	}
	maps.Copy(clone.Clusters, s.Clusters)
	maps.Copy(clone.Values, s.Values)
	return clone
}

func (s *Snapshot) record(c Cluster, asChanged bool) {
	s.Clusters[c.Name] = c.Assignment
	if c.Assignment.Values != "" {
		s.Values[c.Assignment.Values] = c.Values
	}
	if i, listed := slices.BinarySearch(s.Changed, c.Name); asChanged && !listed {
		s.Changed = slices.Insert(s.Changed, i, c.Name)
	}
}

func (s *Snapshot) dropUnusedValues() {
	used := sets.New[string]()
	for _, assignment := range s.Clusters {
		used.Insert(assignment.Values)
	}
	maps.DeleteFunc(s.Values, func(digest string, _ json.RawMessage) bool { return !used.Has(digest) })
}

func (s Snapshot) templates() []string {
	names := sets.New[string]()
	for _, assignment := range s.Clusters {
		names.Insert(assignment.Template)
	}
	return sets.List(names)
}

// CommonTemplate returns the template that the most clusters had.
func (s Snapshot) CommonTemplate() string {
	counts := map[string]int{}
	for _, assignment := range s.Clusters {
		counts[assignment.Template]++
	}
	common := ""
	for _, name := range s.templates() {
		if counts[name] > counts[common] {
			common = name
		}
	}
	return common
}

// Encode returns the stored form, and its digest. If the values do not fit in a Secret, it leaves them out and returns
// no digest. The rest still tells which clusters have changed since.
func (s Snapshot) Encode() (content []byte, digest string) {
	text, _ := json.Marshal(s) // The values are JSON, and nothing else can fail to marshal.
	var compressed bytes.Buffer
	zipper := gzip.NewWriter(&compressed)
	_, _ = zipper.Write(text) // Writing to a bytes.Buffer cannot fail.
	_ = zipper.Close()
	if compressed.Len() > maxSnapshotBytes && len(s.Values) > 0 {
		s.Values = nil
		content, _ = s.Encode()
		return content, ""
	}
	return compressed.Bytes(), fmt.Sprintf("%.8x", sha256.Sum256(text))
}

// SecretKey names the Secret with the snapshot of one revision.
func SecretKey(record *fleetv1.AddOnHistory, number int32) client.ObjectKey {
	return client.ObjectKey{Namespace: record.Namespace, Name: fmt.Sprintf("history-%s-%d", record.Name, number)}
}

// Snapshots reads snapshots, and caches them. The results must not be changed.
type Snapshots struct{ decoded *lru.Cache }

type decodedSnapshot struct {
	Snapshot
	resourceVersion string
}

// NewSnapshots returns an empty cache.
func NewSnapshots() Snapshots { return Snapshots{decoded: lru.New(256)} }

// Get returns the snapshot of a revision. It is empty if its Secret is missing or damaged.
func (s Snapshots) Get(
	ctx context.Context, from client.Reader, record *fleetv1.AddOnHistory, number int32,
) (Snapshot, error) {
	var secret corev1.Secret
	err := from.Get(ctx, SecretKey(record, number), &secret, client.UnsafeDisableDeepCopy)
	if err != nil || secret.Type != SecretType {
		return Snapshot{}, client.IgnoreNotFound(err)
	}
	cached, _ := s.decoded.Get(secret.UID)
	if known, ok := cached.(decodedSnapshot); ok && known.resourceVersion == secret.ResourceVersion {
		return known.Snapshot, nil
	}

	snapshot := decode(secret.Data[DataKey])
	s.decoded.Add(secret.UID, decodedSnapshot{Snapshot: snapshot, resourceVersion: secret.ResourceVersion})
	return snapshot, nil
}

func decode(content []byte) Snapshot {
	unzipper, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return Snapshot{}
	}
	var snapshot Snapshot
	if err := json.NewDecoder(io.LimitReader(unzipper, maxUnpackedBytes)).Decode(&snapshot); err != nil {
		return Snapshot{}
	}
	return snapshot
}
