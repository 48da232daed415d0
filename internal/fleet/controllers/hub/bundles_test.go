package hub

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
)

func TestKeepsBundle(t *testing.T) {
	const old = 2 * uploadGrace
	kept := sets.New[bundle.Digest]("kept", "kept-and-freed")
	freed := sets.New[bundle.Digest]("freed", "kept-and-freed")
	for name, tc := range map[string]struct {
		digest      string
		age         time.Duration
		otherType   bool
		terminating bool
		want        bool
	}{
		"of a current revision":                     {digest: "current", age: old, want: true},
		"of an earlier revision that stays":         {digest: "kept", age: old, want: true},
		"of a revision that stays and another":      {digest: "kept-and-freed", age: old, want: true},
		"of a revision that is being deleted":       {digest: "freed"},
		"a fresh upload":                            {digest: "unknown", want: true},
		"an old upload":                             {digest: "unknown", age: old},
		"a fresh upload to a terminating Hub":       {digest: "unknown", terminating: true},
		"somebody else's Secret that has the label": {digest: "unknown", age: old, otherType: true, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			hub := &fleetv1.Hub{}
			hub.Status.AddOns = []fleetv1.AddOnRevision{{Bundle: "current"}}
			if tc.terminating {
				hub.DeletionTimestamp = new(metav1.Now())
			}
			secret := &corev1.Secret{Type: bundle.SecretType}
			secret.Labels = map[string]string{bundle.Label: "v1"}
			secret.Annotations = map[string]string{"slipway.dev/bundle": tc.digest}
			secret.CreationTimestamp = metav1.NewTime(time.Now().Add(-tc.age))
			if tc.otherType {
				secret.Type = corev1.SecretTypeOpaque
			}

			require.Equal(t, tc.want, keepsBundle(hub, secret, kept, freed))
		})
	}
}
