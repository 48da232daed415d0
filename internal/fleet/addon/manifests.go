package addon

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// The keys of a ConfigMap that holds one version of an add-on.
const (
	rawKey = "manifestsRaw"
	urlKey = "manifestsURL"
)

// Manifests is an add-on's source text, and where that text was found.
type Manifests struct {
	Text string
	// ConfigMap and Key are empty if the definition itself holds the text.
	ConfigMap, Key string
	// Git is true if Text is the URL of a Git repository.
	Git bool
}

// Classify returns the kind of the source, and its text or location.
func (m Manifests) Classify() (source.Kind, string) {
	if m.Git {
		return source.Git, strings.TrimSpace(m.Text)
	}
	return source.Classify(m.Text)
}

// Origin says where the text was found, for use in a message.
func (m Manifests) Origin() string {
	if m.ConfigMap == "" {
		return "manifests"
	}
	return fmt.Sprintf("key %s of ConfigMap %s", m.Key, m.ConfigMap)
}

// SourceError means that a definition has no usable source.
type SourceError struct {
	Message string
	// Missing is true if neither the definition nor a ConfigMap gives any source.
	Missing bool
}

func (e *SourceError) Error() string { return e.Message }

func sourceErrorf(format string, args ...any) error {
	return &SourceError{Message: fmt.Sprintf(format, args...)}
}

// ConfigMapReader returns the data of a ConfigMap in the definition's namespace, or nil if it does not exist.
type ConfigMapReader = func(name string) (map[string]string, error)

// FindManifests returns a definition's source, and checks that it suits the definition.
func FindManifests(definition fleetv1.AddOn, readConfigMap ConfigMapReader) (Manifests, error) {
	found, err := locateManifests(definition, readConfigMap)
	if err != nil {
		return found, err
	}

	kind, _ := found.Classify()
	remote := slices.Contains([]source.Kind{source.URL, source.OCI, source.Git}, kind)
	switch {
	case definition.Helm != nil && kind == source.Inline:
		return found, sourceErrorf("a chart starts with ./, ../, /, https://, http:// or oci://; " +
			"write ./NAME for a folder, or https://REPOSITORY/NAME for a chart in a repository")
	case kind == source.Path && found.ConfigMap != "":
		return found, sourceErrorf(
			"%s is a local path, which works only in an add-on's own manifests field", found.Origin())
	case !remote && found.Key == urlKey:
		return found, sourceErrorf("%s must start with http://, https:// or oci://", found.Origin())
	case !remote && (definition.Digest != "" || definition.SecretRef != nil):
		return found, sourceErrorf("digest and secretRef apply only to a URL or an OCI reference")
	case definition.Decryption != nil && (!remote || definition.Helm != nil):
		return found, sourceErrorf("decryption applies only to manifests that the hub fetches; " +
			"local files are decrypted with the keys of the command or the GitSync that reads them")
	}
	return found, nil
}

// SourceText returns the source that is written in the definition itself, or "".
func SourceText(definition fleetv1.AddOn) string {
	if repository := GitOf(definition); repository != nil {
		return repository.URL
	}
	if definition.Helm != nil {
		return definition.Helm.Chart
	}
	return definition.Manifests
}

// GitOf returns the source of a definition's manifests or chart if that is in Git, or nil.
func GitOf(definition fleetv1.AddOn) *fleetv1.GitSource {
	if definition.Helm != nil {
		return definition.Helm.Git
	}
	return definition.Git
}

// locateManifests looks in the definition, then in the ConfigMap of its version, then in the shared ConfigMap.
func locateManifests(definition fleetv1.AddOn, readConfigMap ConfigMapReader) (Manifests, error) {
	if text := SourceText(definition); text != "" {
		return Manifests{Text: text, Git: GitOf(definition) != nil}, nil
	}

	name := ConfigMapName(definition)
	data, err := readConfigMap(name)
	if err != nil {
		return Manifests{}, err
	}
	hasRaw := data[rawKey] != ""
	hasURL := data[urlKey] != ""
	switch {
	case data != nil && hasRaw == hasURL:
		return Manifests{}, sourceErrorf(
			"ConfigMap %s must have exactly one of the keys %s and %s", name, rawKey, urlKey)
	case hasRaw:
		return Manifests{Text: data[rawKey], ConfigMap: name, Key: rawKey}, nil
	case hasURL:
		return Manifests{Text: data[urlKey], ConfigMap: name, Key: urlKey}, nil
	}

	shared, err := readConfigMap(SharedConfigMap)
	if err != nil {
		return Manifests{}, err
	}
	if text := shared[definition.Name]; text != "" {
		return Manifests{Text: text, ConfigMap: SharedConfigMap, Key: definition.Name}, nil
	}
	message := fmt.Sprintf("it has no source; set manifests, or create ConfigMap %s, or add the key %s to ConfigMap %s",
		name, definition.Name, SharedConfigMap)
	return Manifests{}, &SourceError{Message: message, Missing: true}
}

// RequestFor returns the request that fetches a definition's source from a location.
func RequestFor(definition fleetv1.AddOn, location string) source.Request {
	request := source.Request{Location: location, Digest: definition.Digest, Version: definition.Version}
	if repository := GitOf(definition); repository != nil {
		request.Git = source.GitPath{Wanted: true, Ref: repository.Ref, Path: repository.Path}
	}
	if definition.Helm != nil {
		request.Chart = true
		request.ChartVersion = definition.Helm.Version
	}
	return request
}

// ConfigMapData returns all of a ConfigMap's keys. It is never nil.
func ConfigMapData(configMap *corev1.ConfigMap) map[string]string {
	data := lifecycle.Merge(configMap.Data)
	// kubectl stores a file under binaryData if it is not UTF-8, such as a file that PowerShell saved.
	for key, value := range configMap.BinaryData {
		data[key] = string(value)
	}
	return data
}
