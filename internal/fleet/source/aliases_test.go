package source_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/fleet/source"
)

func TestKustomizeReadsNoRecursiveAlias(t *testing.T) {
	const loop = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, a: &a [*a]}"
	for kustomization, culprit := range map[string]string{
		"resources: [loop.yaml]":                                       "loop.yaml",
		"resources: [base]":                                            "loop.txt",
		"resources: [a.yaml]\npatches: [{path: loop.yaml}]":            "loop.yaml",
		"resources: [a.yaml]\npatches: [{patch: '" + loop + "'}]":      "kustomization.yaml",
		"resources: [a.yaml]\npatchesStrategicMerge: ['" + loop + "']": "kustomization.yaml",
		"resources: &a [*a]":                                           "kustomization.yaml",
	} {
		entries := []entry{
			file("kustomization.yaml", kustomization),
			file("a.yaml", configMap("a")),
			file("loop.yaml", loop),
			file("base/kustomization.yaml", "resources: [loop.txt]"),
			file("base/loop.txt", loop),
		}
		says := culprit + ": a YAML alias is inside the anchor that it names"
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, "base"), 0o700))
		for _, e := range entries {
			require.NoError(t, os.WriteFile(filepath.Join(dir, e.Name), []byte(e.content), 0o600))
		}
		_, err := new(source.Reader).ReadPath(dir)
		require.ErrorContains(t, err, says)

		requireRefused(t, serveFile(t, "app.tgz", archive(t, entries...)), says)
	}
}
