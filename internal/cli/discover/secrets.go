package discover

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
)

const secretWords = `pass(word|wd|phrase)|secret|token|credential|htpasswd|` +
	`(private|api|access|account|licen[cs]e|encryption|signing|routing|service|client|tls|shared|master)[-_.]?key|` +
	`webhook[-_]?url|api[-_]?url|dsn`

var (
	secretKey = regexp.MustCompile(`(?i)` + secretWords + `|^(pass|pwd|stringData)$`)
	// referenceKey matches the keys that say where a secret is, or how it is used.
	referenceKey = regexp.MustCompile(`(?i)^existing|pullSecrets?$|SecretKeyRef$|Ref$|` +
		`(secret|token|password|credentials?)[-_]?(name|namespace|path|file|dir|type|ttl|labels|annotations)s?$|` +
		`^(name|namespace|type|kind|labels|annotations|mountPath|path)$|^secret(Mounts|Volumes)$`)
	// secretText matches a private key, a URL with a password, and a setting in a configuration file or an argument.
	secretText = regexp.MustCompile(`PRIVATE KEY-----|://[^/\s:@]*:[^/\s@]+@|` +
		`(?i:(` + secretWords + `)["']?[ \t]*[:=][ \t]*["']?[^\s"'$\{])`)
)

// minSecretLength keeps a common word from counting as a secret because some Secret holds it too.
const minSecretLength = 8

// secretFinder tells which values of one release look secret.
type secretFinder struct {
	// inSecrets holds the whole values of the release's Secrets.
	inSecrets sets.Set[string]
}

func newSecretFinder(release helmrecord.Record) secretFinder {
	finder := secretFinder{inSecrets: sets.New[string]()}
	for _, object := range release.Objects() {
		if render.IDOf(object).GroupKind() != render.SecretKind {
			continue
		}
		render.EncodeStringData(object)
		data, _, _ := unstructured.NestedNullCoercingStringMap(object.Object, "data")
		for _, encoded := range data {
			text, _ := base64.StdEncoding.DecodeString(encoded) // The cluster has accepted it.
			finder.inSecrets.Insert(encoded, strings.TrimSpace(string(text)))
		}
	}
	return finder
}

// split returns the values that do not look secret, and those that do. A list goes to one side as a whole.
// inSecret is true within a mapping whose key says that it holds secrets.
func (f secretFinder) split(all values, inSecret bool) (plain, secret values) {
	plain = values{}
	secret = values{}

	for key, value := range all {
		mapping, _ := value.(values)
		switch {
		case len(mapping) > 0:
			plainWithin, secretWithin := f.split(mapping, isSecretKey(key, inSecret))
			setEach([]values{plain, secret}, key, []values{plainWithin, secretWithin})
		case f.looksSecret(value, isSecretKey(key, inSecret)):
			secret[key] = value
		default:
			plain[key] = value
		}
	}
	return plain, secret
}

func isSecretKey(key string, inSecret bool) bool {
	return (inSecret || secretKey.MatchString(key)) && !referenceKey.MatchString(key)
}

func (f secretFinder) looksSecret(value any, hasSecretKey bool) bool {
	switch value := value.(type) {
	case string:
		isInSecret := len(value) >= minSecretLength && f.inSecrets.Has(strings.TrimSpace(value))
		return value != "" && hasSecretKey || isInSecret || secretText.MatchString(value)
	case int64:
		const smallestPIN = 1000
		return hasSecretKey && value >= smallestPIN
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return f.looksSecret(item, hasSecretKey) })
	case values:
		// An environment variable has its key under name.
		name, _ := value["name"].(string)
		_, secret := f.split(value, hasSecretKey)
		return len(secret) > 0 || f.looksSecret(value["value"], isSecretKey(name, false))
	}
	return false
}
