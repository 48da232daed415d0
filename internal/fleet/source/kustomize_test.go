package source_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/fleet/source"
)

func TestAKustomizeFolderIsBuiltWithItsBase(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"base/kustomization.yaml": "resources: [a.yaml]",
		"base/a.yaml":             configMap("a"),
		"base/unused.yaml":        "not: a manifest",
		"prod/kustomization.yml":  "resources: [../base]\nnameSuffix: -prod",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	files, err := new(source.Reader).ReadPath("prod")
	require.NoError(t, err)
	require.Len(t, files, 1)
	require.YAMLEq(t, configMap("a-prod"), string(files[0].Content))
}

func TestAKustomizationInAnArchiveIsBuiltAndDialsNothing(t *testing.T) {
	failOnRequest := func(http.ResponseWriter, *http.Request) { t.Error("Kustomize has dialled out") }
	remoteURL := serve(t, http.HandlerFunc(failOnRequest)) + "/a.yaml"
	packed := func(kustomization string) source.Request {
		return serveFile(t, "app.tgz", archive(t,
			file("./kustomization.yaml", kustomization),
			file("a.yaml", configMap("a")),
			file("app.env", "A=1"),
			file("base/kustomization.yaml", "resources: ['"+remoteURL+"']"),
		))
	}

	const local = `
resources: [a.yaml]
configMapGenerator: [{name: env, envs: [app.env], options: {disableNameSuffixHash: true}}]`
	requireFetches(t, packed(local), "a", "env")
	for kustomization, says := range map[string]string{
		"resources: [base]":                                                 "is remote",
		"patches: [{path: '" + remoteURL + "'}]":                            "is remote",
		"configMapGenerator: [{name: a, files: ['key=" + remoteURL + "']}]": "is remote",
		"helmCharts: [{name: a}]":                                           "helmCharts is not supported",
		"transformers: [a.yaml]":                                            "only in a local folder",
	} {
		requireRefused(t, packed(kustomization), says)
	}
}
