package apply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func TestWhatIsPruned(t *testing.T) {
	ours := annotated(objectmeta.SetOwner, "ours")
	theirs := annotated(objectmeta.SetOwner, "theirs")
	tests := map[string]struct {
		applySet string
		// applied and files hold the fields of each object, by name.
		applied, files map[string]string
		topLevel       []string
		want           []string
	}{
		"objects that have left the files, in deletion order": {
			applied: map[string]string{"Namespace a": "", "Secret a/key": "", "FleetConfig a/fleet": ""},
			want:    []string{"FleetConfig a/fleet", "Secret a/key", "Namespace a"},
		},
		"not a Namespace that the files still use": {
			applied: map[string]string{"Namespace a": "", "Secret a/key": "", "Secret a/old": ""},
			files:   map[string]string{"Secret a/key": ""},
			want:    []string{"Secret a/old"},
		},
		"not the Namespace of a spoke's add-ons": {
			applied: map[string]string{"Namespace one": ""},
			files:   map[string]string{"FleetConfig a/fleet": "spec: {spokes: [{name: one}]}"},
		},
		"not a system Namespace": {
			applied: map[string]string{"Namespace default": "", "Namespace " + objectmeta.SystemNamespace: ""},
		},
		"not an object that existed before, nor its Namespace": {
			applied: map[string]string{"Namespace a": "", "Secret a/key": annotated(objectmeta.Existed, "true")},
		},
		"not a Namespace with a cluster that up did not apply": {
			applied:  map[string]string{"Namespace a": ""},
			topLevel: []string{"Cluster a/prod"},
		},
		"not another set's objects, nor their Namespace": {
			applySet: "ours",
			applied:  map[string]string{"Namespace a": ours, "Hub a/ours": ours, "Hub a/theirs": theirs},
			want:     []string{"Hub a/ours"},
		},
		"not a Namespace from the first release, on a hub with apply sets": {
			applySet: DefaultSet,
			applied:  map[string]string{"Namespace a": "", "Secret a/key": ""},
			want:     []string{"Secret a/key"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			applied := map[manifest.Ref]metav1.Object{}
			for name, fields := range test.applied {
				applied[refOf(name)] = newObject(t, name, fields)
			}
			var files manifest.Set
			for name, fields := range test.files {
				files.Objects = append(files.Objects, newFileObject(t, name, fields))
			}

			created := Hub{ApplySet: test.applySet}.createdByApplySet(applied, refsOf(test.topLevel...))
			assert.Equal(t, refsOf(test.want...), notNeededBy(files, created))
		})
	}
}
