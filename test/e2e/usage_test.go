package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

// hostedClusterWithTypo is one line of YAML, because the test expects the error on line 1.
const hostedClusterWithTypo = "{apiVersion: slipway.dev/v1alpha1, kind: HostedCluster, metadata: {name: a}, " +
	"spec: {platfrm: {}}}"

func TestBadInputAndUsageExitTwoAndStartNothing(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	u.Write("bad.yaml", hostedClusterWithTypo)
	u.Write("empty.yaml", "# nothing\n")

	const typoError = "bad.yaml:1: document 1 (HostedCluster a): spec.platfrm: unknown field; did you mean platform?"
	for command, want := range map[string]string{
		"up -f bad.yaml":                  typoError,
		"validate -f bad.yaml":            "spec.platform: is required",
		"up -f missing.yaml":              "missing.yaml: no such file",
		"up -f empty.yaml --prune":        "no objects",
		"up bad.yaml":                     "slipway up --help",
		"up --prune":                      "--prune needs -f",
		"up --hub-id Not_A_Label":         "lower-case",
		"up --timeout soon":               "--timeout",
		"up --timeout -1s":                "--timeout",
		"up --home .":                     "holds other files",
		"diff -f bad.yaml":                "spec.platfrm: unknown field",
		"diff -f bad.yaml -o yaml":        "must be json",
		"doctor -f bad.yaml":              "spec.platfrm: unknown field",
		"pause":                           "name a cluster",
		"delete":                          "filename",
		"status -o xml":                   "json or yaml",
		"import prod":                     "from-context",
		"import prod --from-context none": "--from-context must be one of",
		"completion cobol":                "cobol",
		"upp":                             "Did you mean",
	} {
		result := u.Expect(2, strings.Fields(command)...)
		require.Contains(t, result.Stderr, want, command)
		require.Empty(t, result.Out, command)
		require.NoDirExists(t, u.Home, command)
	}

	for _, command := range []string{"status", "kubeconfig", "logs"} {
		require.Contains(t, u.Expect(1, command).Stderr, "there is no hub")
	}
}

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	commands := []string{
		"up", "status", "kubeconfig", "import", "validate", "delete", "down", "stop",
		"logs", "version", "completion", "sim", "diff", "pause", "resume", "retry", "template", "doctor",
	}
	for _, command := range commands {
		require.Regexp(t, `Examples:\n.*slipway `+command, u.Run(command, "--help"))
	}
	require.NotContains(t, u.Run("up", "--help"), "--version", "the servers' flags must not leak")
	require.Contains(t, u.Run("completion", "bash"), "__start_slipway")
}
