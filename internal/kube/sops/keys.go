package sops

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"filippo.io/age"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Keys are age keys. The zero value has none.
type Keys struct {
	// Sources holds the text of each key file.
	Sources []KeySource
	// Advice says how the user gives a key.
	Advice string
}

// KeySource is the text of an age key file, or the reason why it cannot be read.
type KeySource struct {
	Name, Text, Unreadable string
}

// KeysFromEnvironment collects the keys from the places where the sops program looks. A place that cannot be read
// matters only once a file has to be decrypted.
func KeysFromEnvironment() Keys {
	keys := Keys{Advice: "set SOPS_AGE_KEY or SOPS_AGE_KEY_FILE, or put the key in sops/age/keys.txt in your " +
		"configuration folder"}
	keys.Sources = append(keys.Sources, KeySource{Name: "SOPS_AGE_KEY", Text: os.Getenv("SOPS_AGE_KEY")})
	addFile := func(name string, optional bool) {
		text, err := os.ReadFile(name)
		if err == nil {
			keys.Sources = append(keys.Sources, KeySource{Name: name, Text: string(text)})
		} else if !optional || !errors.Is(err, fs.ErrNotExist) {
			keys.Sources = append(keys.Sources, KeySource{Name: name, Unreadable: err.Error()})
		}
	}

	if name := os.Getenv("SOPS_AGE_KEY_FILE"); name != "" {
		addFile(name, false)
	}
	folder := os.Getenv("XDG_CONFIG_HOME")
	if folder == "" {
		folder, _ = os.UserConfigDir() // With no home folder there is no default file.
	}
	if folder != "" {
		addFile(filepath.Join(folder, "sops", "age", "keys.txt"), true)
	}
	return keys
}

// KeysFromSecret collects the keys in a Secret's data. With no name, it returns no keys.
func KeysFromSecret(name string, data map[string][]byte) Keys {
	if name == "" {
		return Keys{Advice: "name a Secret with the key in decryption.secretRef"}
	}
	keys := Keys{Advice: "add the key to Secret " + name + ", in an entry whose name ends in .agekey"}
	for _, entry := range slices.Sorted(maps.Keys(data)) {
		if strings.HasSuffix(entry, ".agekey") {
			keys.Sources = append(keys.Sources,
				KeySource{Name: entry + " in Secret " + name, Text: string(data[entry])})
		}
	}
	return keys
}

// identities returns the keys that can be read, and a line about each source that cannot. No line quotes a source.
func (k Keys) identities() (found []age.Identity, problems []string) {
	for _, source := range k.Sources {
		if source.Unreadable != "" {
			problems = append(problems, source.Unreadable)
		}
		text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), source.Text)
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line == "" || strings.HasPrefix(line, "#") {
				continue
			}
			parsed, err := age.ParseIdentities(strings.NewReader(strings.Join(strings.Fields(line), "\n")))
			if err != nil {
				problems = append(problems, fmt.Sprintf("%s has a line that is not an age key", source.Name))
			}
			found = append(found, parsed...)
		}
	}
	return found, slices.Compact(problems)
}
