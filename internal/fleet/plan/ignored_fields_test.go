package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/fleet/patch"
)

func pointers(t *testing.T, text string) []patch.Pointer {
	t.Helper()
	pointer, err := patch.ParsePointer(text)
	require.NoError(t, err)
	return []patch.Pointer{pointer}
}

func TestKeepIgnored(t *testing.T) {
	for name, test := range map[string]struct{ path, wanted, live, want string }{
		"a changed field":       {"/spec/a", "spec: {a: 1, b: 1}", "spec: {a: 2, b: 2}", "spec: {a: 2, b: 1}"},
		"a removed field":       {"/spec/a", "spec: {a: 1, b: 1}", "spec: {b: 2}", "spec: {b: 1}"},
		"an added field":        {"/spec/x/a", "spec: {b: 1}", "spec: {x: {a: 2, c: 2}}", "spec: {b: 1, x: {a: 2}}"},
		"a field nobody has":    {"/spec/x/a", "spec: {b: 1}", "spec: {b: 2}", "spec: {b: 1}"},
		"a key with a slash":    {"/data/a~1b", "data: {a/b: x}", "data: {a/b: z}", "data: {a/b: z}"},
		"below a plain value":   {"/spec/a/b", "spec: {a: 1}", "spec: {a: 2}", "spec: {a: 1}"},
		"an item by its index":  {"/args/1", "args: [a, b]", "args: [c, d]", "args: [a, d]"},
		"an item that is added": {"/l/1/a", "l: [{a: 1}, {a: 1}]", "l: [{a: 2}]", "l: [{a: 1}, {a: 1}]"},
		"an index out of range": {"/l/5/a", "l: [{a: 1}]", "l: [{a: 2}]", "l: [{a: 1}]"},
		"an item that has moved": {
			"/l/0/a", "l: [{name: app, a: 1}]", "l: [{name: new, a: 9}, {name: app, a: 2}]", "l: [{name: app, a: 2}]",
		},
	} {
		kept := managedObject(t, test.wanted)
		KeepIgnored(kept, managedObject(t, test.live), pointers(t, test.path))
		require.Equal(t, managedObject(t, test.want), kept, name)
	}
}

func TestOnlyAnIgnoredFieldThatIsOwnedSeparatelyIsGivenUp(t *testing.T) {
	const fields = `{"f:args":{},"f:ports":{"k:{\"name\":\"web\"}":{"f:name":{},"f:port":{}}},
		"f:spec":{"f:a":{"f:b":{}}}}`
	applied := managedObject(t, "args: [a], ports: [{name: web, port: 1}], spec: {a: {b: 1}}", "slipway", fields)

	for path, remaining := range map[string]int{"/spec/a": 3, "/ports/0/port": 3, "/args/0": 4, "/spec/other": 4} {
		owners, err := FieldOwnersOf(applied)
		require.NoError(t, err)
		owners.DisownIgnored(applied, pointers(t, path))
		require.Equal(t, remaining, owners.owners[0].fields.Size(), path)
		require.Equal(t, remaining < 4, owners.Changed, path)
	}
}
