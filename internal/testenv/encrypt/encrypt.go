// Package encrypt makes encrypted files with the real sops program, which is $SLIPWAY_SOPS or else on the PATH.
package encrypt

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"filippo.io/age"
	"github.com/stretchr/testify/require"
)

// OnlyData is the flag with which Secrets are usually encrypted.
const OnlyData = "--encrypted-regex=^(data|stringData)$"

// Key is an age key.
type Key struct {
	*age.X25519Identity
	t testing.TB
}

// NewKey returns a new key.
func NewKey(t testing.TB) Key {
	t.Helper()
	identity, err := age.GenerateX25519Identity()
	require.NoError(t, err)
	return Key{X25519Identity: identity, t: t}
}

// File encrypts the text of a file, whose name tells sops its format.
func (k Key) File(name, text string, flags ...string) string {
	k.t.Helper()
	folder := k.t.TempDir()
	require.NoError(k.t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	args := append([]string{"--encrypt", "--age=" + k.Recipient().String()}, flags...)

	var stderr bytes.Buffer
	command := exec.CommandContext(k.t.Context(), cmp.Or(os.Getenv("SLIPWAY_SOPS"), "sops"), append(args, name)...)
	command.Dir = folder
	command.Env = []string{"HOME=" + folder, "SOPS_DISABLE_VERSION_CHECK=1"}
	command.Stderr = &stderr
	out, err := command.Output()
	require.NoError(k.t, err, "%s", &stderr)
	return string(out)
}
