package addon

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// A ManagedClusterAddOn stores how to remove it, because its definition may be gone by the time that it is removed.
const (
	policyAnnotation = "slipway.dev/add-on-deletion-policy"
	stageAnnotation  = "slipway.dev/stage"
)

// Stage is a cluster's place in an add-on's rollout. Its JSON form is stored.
type Stage struct {
	// Index counts from 0. The clusters that are in no stage come after the last.
	Index         int              `json:"index"`
	MaxConcurrent int32            `json:"maxConcurrent,omitempty"`
	Soak          fleetv1.Duration `json:"soak,omitempty"`
	Windows       fleetv1.Windows  `json:"windows,omitempty"`
}

// Removal is how an add-on is removed from one cluster.
type Removal struct {
	// Policy is the add-on's own deletionPolicy, and may be empty.
	Policy fleetv1.DeletionPolicy
	// Stage is nil for an add-on with no rollout.
	Stage *Stage
}

// RemovalOf reads the removal settings from a ManagedClusterAddOn. A stage that cannot be parsed counts as none.
func RemovalOf(addOn metav1.Object) Removal {
	removal := Removal{Policy: fleetv1.DeletionPolicy(addOn.GetAnnotations()[policyAnnotation])}
	var stage Stage
	if err := json.Unmarshal([]byte(addOn.GetAnnotations()[stageAnnotation]), &stage); err == nil {
		removal.Stage = &stage
	}
	return removal
}

// WriteTo records the removal settings on a ManagedClusterAddOn.
func (r Removal) WriteTo(addOn *metav1.ObjectMeta) {
	var stage []byte
	if r.Stage != nil {
		stage, _ = json.Marshal(r.Stage) // Strings and numbers cannot fail to marshal.
	}
	setAnnotation(addOn, stageAnnotation, string(stage))
	setAnnotation(addOn, policyAnnotation, string(r.Policy))
}

// ParseDuration parses a duration that the API's schema has already validated. An empty duration is zero.
func ParseDuration(text fleetv1.Duration) time.Duration {
	parsed, _ := time.ParseDuration(string(text))
	return parsed
}

// successorAnnotation is set on a deleted Spoke whose add-ons another Spoke takes over. It holds NAMESPACE/HUB/SPOKE.
const successorAnnotation = "slipway.dev/successor"

// Successor is the spoke that takes over the add-ons of a leaving spoke: the same cluster under another name, in
// another fleet, or listed again. It is zero if there is none.
type Successor struct {
	Hub  types.NamespacedName
	Name string
}

// SuccessorOf reads the successor of a terminating Spoke.
func SuccessorOf(spoke *fleetv1.Spoke) Successor {
	parts := strings.Split(spoke.Annotations[successorAnnotation], "/")
	if spoke.DeletionTimestamp == nil || len(parts) != 3 {
		return Successor{}
	}
	return Successor{Hub: types.NamespacedName{Namespace: parts[0], Name: parts[1]}, Name: parts[2]}
}

// WriteTo records the successor on a Spoke.
func (s Successor) WriteTo(spoke *fleetv1.Spoke) {
	text := ""
	if s.Name != "" {
		text = s.Hub.String() + "/" + s.Name
	}
	setAnnotation(&spoke.ObjectMeta, successorAnnotation, text)
}
