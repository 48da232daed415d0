package sops_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
	"github.com/slipway-fleet/slipway/internal/testenv/encrypt"
)

const values = `# A comment.
password: "abc #def"
digits: "0123"
answer: "no"
port: 5432
ratio: 0.25
large: 1.0e+21
enabled: true
nothing: null
empty: ""
emptyMap: {}
unicode: "pässwörd ☃"
lines: |
  first
  second
hosts:
  # A comment in a list.
  - a.example
  - {name: b, weight: 2}
  - [1, false]
note_unencrypted: readable
token_secret: hidden
`

const secret = `apiVersion: v1
kind: Secret
metadata:
    name: login
stringData:
    password: correct-horse
`

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n    name: settings\ndata:\n    mode: fast\n"

func decrypterFor(key encrypt.Key) *sops.Decrypter {
	return &sops.Decrypter{Keys: sops.KeysFromSecret("keys", map[string][]byte{"a.agekey": []byte(key.String())})}
}

func requireSameValues(t *testing.T, want string, got []byte) {
	t.Helper()
	wantJSON, err := yaml.YAMLToJSON([]byte(want))
	require.NoError(t, err)
	gotJSON, err := yaml.YAMLToJSON(got)
	require.NoError(t, err)
	require.JSONEq(t, string(wantJSON), string(gotJSON))
}

func TestWhatSopsEncryptsComesBackUnchanged(t *testing.T) {
	key := encrypt.NewKey(t)
	asJSON, err := yaml.YAMLToJSON([]byte(values))
	require.NoError(t, err)
	for name, file := range map[string]string{
		"everything":         key.File("v.yaml", values),
		"JSON":               key.File("v.json", string(asJSON)),
		"encrypted_regex":    key.File("v.yaml", values, "--encrypted-regex=^(password|hosts)$"),
		"unencrypted_regex":  key.File("v.yaml", values, "--unencrypted-regex=^(port|ratio|enabled|hosts|large)$"),
		"encrypted_suffix":   key.File("v.yaml", values, "--encrypted-suffix=_secret"),
		"unencrypted_suffix": key.File("v.yaml", values, "--unencrypted-suffix=s"),
		"mac_only_encrypted": key.File("v.yaml", values, "--mac-only-encrypted", "--encrypted-regex=password"),
	} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		require.NoError(t, err)
		for saved, text := range map[string]string{
			"as it is":      file,
			"with CRLF":     strings.ReplaceAll(file, "\n", "\r\n"),
			"with a BOM":    "\ufeff" + file,
			"in UTF-16":     utf16,
			"with no break": strings.TrimSpace(file),
		} {
			t.Run(name+" "+saved, func(t *testing.T) {
				plain, id, err := decrypterFor(key).Values([]byte(text))
				require.NoError(t, err)
				require.NotEmpty(t, id)
				requireSameValues(t, values, plain)
			})
		}
	}
}

func TestAFileThatCannotBeTrustedIsRefused(t *testing.T) {
	key := encrypt.NewKey(t)
	file := key.File("v.yaml", values)
	line := func(name string) string { return regexp.MustCompile(`(?m)^` + name + `: .*\n`).FindString(file) }
	moved := strings.Replace(line("answer"), "answer", "password", 1)
	dotenv := key.File("v.env", "A=b\n")
	otherFile := key.File("v.yaml", "more: data\n")

	for name, tc := range map[string]struct{ file, says string }{
		"a plain value was edited":   {strings.Replace(file, "readable", "changed", 1), "does not match its MAC"},
		"a value was removed":        {strings.Replace(file, line("port"), "", 1), "does not match its MAC"},
		"a plain value was added":    {"added: plain\n" + file, "line 1 was changed without sops"},
		"a value was moved":          {strings.Replace(file, line("password"), moved, 1), "was changed without sops"},
		"two files were joined":      {file + "---\n" + otherFile, "was changed without sops"},
		"a merge has left its marks": {"<<<<<<< HEAD\n" + file, "is not valid YAML"},
		"it is for another key":      {encrypt.NewKey(t).File("v.yaml", values), "there is no key for age1"},
		"it is a dotenv file":        {dotenv, "as dotenv or INI"},
		"it selects by comments": {
			key.File("v.yaml", values, "--encrypted-comment-regex=comment"), "encrypted_comment_regex",
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := decrypterFor(key).Values([]byte(tc.file))
			require.ErrorContains(t, err, tc.says)
			require.NotContains(t, err.Error(), "abc #def")
		})
	}
}

func TestOnlySecretsMayHaveEncryptedValues(t *testing.T) {
	key := encrypt.NewKey(t)
	both := secret + "---\n" + configMap
	_, err := decrypterFor(key).Manifests([]byte(key.File("m.yaml", both, encrypt.OnlyData)))
	require.ErrorContains(t, err, "is not a Secret")

	file := key.File("m.yaml", both, "--encrypted-regex=^stringData$")
	decrypter := decrypterFor(key)
	plain, err := decrypter.Manifests([]byte(file))
	require.NoError(t, err)
	var reader document.Reader
	reader.Read(document.File{Name: "m.yaml", Content: plain})
	require.Empty(t, reader.Problems)
	require.Equal(t, map[string]any{"password": "correct-horse"}, reader.Documents[0].Object["stringData"])
	require.NotContains(t, reader.Documents[0].Object, sops.DecryptedField)
	require.NotEmpty(t, reader.Documents[0].Decrypted)
	require.Empty(t, reader.Documents[1].Decrypted)

	beforeMode, _, _ := strings.Cut(file, "mode: fast")
	lineOfMode := strings.Count(beforeMode, "\n") + 1
	require.Equal(t, lineOfMode, reader.Documents[1].Problem("data.mode", "").Line)
	require.Equal(t, "Secret login has ***", decrypter.Mask("Secret login has correct-horse"))
}

func TestAnEncryptedObjectIsNeverReadAsItIs(t *testing.T) {
	key := encrypt.NewKey(t)
	afterAPlainOne := configMap + "---\n" + key.File("m.yaml", secret, encrypt.OnlyData)
	unchanged, err := decrypterFor(key).Manifests([]byte(afterAPlainOne))
	require.NoError(t, err)
	var reader document.Reader
	reader.Read(document.File{Content: unchanged})
	require.ErrorContains(t, reader.Problems, "is never applied as it is")

	const forOperator = "apiVersion: isindir.github.com/v1alpha3\nkind: SopsSecret\nmetadata: {name: a}\nspec: {a: b}\n"
	file := key.File("m.yaml", forOperator, "--encrypted-regex=^spec$")
	unchanged, err = new(sops.Decrypter).Manifests([]byte(file))
	require.NoError(t, err)
	require.Equal(t, file, string(unchanged))
	reader = document.Reader{}
	reader.Read(document.File{Content: unchanged})
	require.Empty(t, reader.Problems)
}

func TestKeysComeFromWhereSopsLooks(t *testing.T) {
	key := encrypt.NewKey(t)
	file := []byte(key.File("v.yaml", values))
	folder := t.TempDir()
	keyFile := filepath.Join(folder, "sops", "age", "keys.txt")
	require.NoError(t, os.MkdirAll(filepath.Dir(keyFile), 0o700))
	saved := "\ufeff# created: today\r\n" + encrypt.NewKey(t).String() + "\r\n" + key.String() + " \r\n"
	require.NoError(t, os.WriteFile(keyFile, []byte(saved), 0o600))

	for name, tc := range map[string]struct{ variable, value, says string }{
		"the variable":     {"SOPS_AGE_KEY", key.String(), ""},
		"a named file":     {"SOPS_AGE_KEY_FILE", keyFile, ""},
		"the default file": {"XDG_CONFIG_HOME", folder, ""},
		"nowhere":          {"SOPS_AGE_KEY", "", "set SOPS_AGE_KEY or SOPS_AGE_KEY_FILE"},
		"a missing file":   {"SOPS_AGE_KEY_FILE", keyFile + ".old", "keys.txt.old: no such file"},
		"a cut key":        {"SOPS_AGE_KEY", key.String()[:50], "SOPS_AGE_KEY has a line that is not an age key"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SOPS_AGE_KEY", "")
			t.Setenv("SOPS_AGE_KEY_FILE", "")
			t.Setenv("XDG_CONFIG_HOME", t.TempDir())
			t.Setenv(tc.variable, tc.value)
			_, _, err := (&sops.Decrypter{Keys: sops.KeysFromEnvironment()}).Values(file)
			if tc.says == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, tc.says)
			require.NotContains(t, err.Error(), "AGE-SECRET-KEY")
		})
	}
}
