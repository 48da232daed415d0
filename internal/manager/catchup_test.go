package manager

import (
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestACacheHasCaughtUpOnlyIfItLacksNoChange(t *testing.T) {
	type objects = map[client.ObjectKey]string
	a := client.ObjectKey{Name: "a"}
	b := client.ObjectKey{Name: "b"}
	c := client.ObjectKey{Name: "c"}
	live := versions{list: "20", objects: objects{a: "10", b: "12"}}
	for name, test := range map[string]struct {
		cached objects
		want   bool
	}{
		"the same":           {objects{a: "10", b: "12"}, true},
		"a later change":     {objects{a: "100"}, true},
		"a missing update":   {objects{a: "10", b: "11"}, false},
		"a missing creation": {objects{a: "10"}, false},
		"a missing deletion": {objects{a: "10", b: "12", c: "9"}, false},
	} {
		require.Equal(t, test.want, live.isReachedBy(test.cached), name)
	}
}
