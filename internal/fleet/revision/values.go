// Package revision resolves, stores and loads revisions. A revision is a bundle together with the values that it is
// rendered with, and is named by its AddOnTemplate. A cluster may have values of its own, which override these.
package revision

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/helmvalues"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
)

// Values are what a bundle is rendered with. Their JSON form is stored.
type Values struct {
	Variables map[string]Value `json:"variables,omitempty"`
	// Chart holds a definition's helm.values, if it has no other values.
	Chart json.RawMessage `json:"chart,omitempty"`
	// Files holds all other values of a chart, the weakest first. They are not merged until they are all known.
	Files []ValuesFile `json:"files,omitempty"`
	// ReleaseName is empty if the release has the add-on's name.
	ReleaseName string                   `json:"releaseName,omitempty"`
	Patches     []fleetv1.Patch          `json:"patches,omitempty"`
	Registries  []fleetv1.RegistryMirror `json:"registries,omitempty"`
	Ignore      []fleetv1.IgnoredFields  `json:"ignore,omitempty"`
	Recreate    []fleetv1.Target         `json:"recreate,omitempty"`
}

// ValuesFile is one layer of a chart's values.
type ValuesFile struct {
	Values json.RawMessage `json:"values"`
	// Secret and Salt are as in Value.
	Secret bool      `json:"secret,omitempty"`
	Salt   types.UID `json:"salt,omitempty"`
}

// Value is the value of one variable.
type Value struct {
	Text   string `json:"text"`
	Secret bool   `json:"secret,omitempty"`
	// Salt is the UID of the Secret that held the value. It stops a weak password being guessed from a digest.
	Salt types.UID `json:"salt,omitempty"`
	// Type is empty for a string, so the stored form and the digest of a string depend only on its text.
	Type fleetv1.VariableType `json:"type,omitempty"`
}

// Digest identifies the values. It is empty if there are none.
func (v Values) Digest() string {
	content := v.encode()
	if string(content) == "{}" {
		return ""
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(content))
}

func (v Values) encode() []byte {
	content, _ := json.Marshal(v)
	return content
}

// OverriddenBy returns the values, overridden by a cluster's own.
func (v Values) OverriddenBy(own Values) Values {
	merged := Values{
		Variables:   map[string]Value{},
		Chart:       v.Chart,
		Files:       slices.Concat(v.Files, own.Files),
		ReleaseName: v.ReleaseName,
		Patches:     slices.Concat(v.Patches, own.Patches),
		Registries:  own.Registries,
		Ignore:      v.Ignore,
		Recreate:    v.Recreate,
	}
	maps.Copy(merged.Variables, v.Variables)
	maps.Copy(merged.Variables, own.Variables)
	return merged
}

// ChartValues returns the merged values of a chart, with their placeholders. As in Helm, every number is a float.
func (v Values) ChartValues() (map[string]any, error) {
	var merged map[string]any
	if err := yaml.Unmarshal(v.Chart, &merged); err != nil {
		return nil, err
	}
	for _, file := range v.Files {
		values, err := helmvalues.Parse(file.Values)
		if err != nil {
			return nil, err
		}
		merged = helmvalues.Merge(merged, values)
	}
	return merged, nil
}

// placeholders returns the {{NAME}} placeholders of the chart's values and of the patches.
func (v Values) placeholders() sets.Set[string] {
	return variables.Mentioned(Values{Chart: v.Chart, Files: v.Files, Patches: v.Patches}.encode())
}

// Texts returns each variable's text.
func (v Values) Texts() map[string]string {
	texts := map[string]string{}
	for name, value := range v.Variables {
		texts[name] = value.Text
	}
	return texts
}

// Types returns each variable's own type.
func (v Values) Types() map[string]fleetv1.VariableType {
	byName := map[string]fleetv1.VariableType{}
	for name, value := range v.Variables {
		byName[name] = value.Type
	}
	return byName
}

// HasSecret reports whether any value comes from a Secret.
func (v Values) HasSecret() bool {
	for _, value := range v.Variables {
		if value.Secret {
			return true
		}
	}
	return slices.ContainsFunc(v.Files, func(file ValuesFile) bool { return file.Secret })
}

// templateName names a revision after every part of its definition that affects what clusters get.
func templateName(variant addon.Variant, digest bundle.Digest, values Values) string {
	if settings := values.Digest() + variant.InstallNamespace + variant.Key; settings != "" {
		sum := sha256.Sum256([]byte(string(digest) + settings))
		digest = bundle.Digest(fmt.Sprintf("sha256:%x", sum))
	}
	return addon.TemplateName(variant.Name, addon.Version(variant.AddOn), digest)
}
