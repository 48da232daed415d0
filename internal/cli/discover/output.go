package discover

import (
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
)

// valuesKey is the key of a Secret that holds values.
const valuesKey = "values.yaml"

// These types mirror the API's, whose own would be written with their keys in alphabetical order.
type (
	object struct {
		APIVersion string            `yaml:"apiVersion"`
		Kind       string            `yaml:"kind"`
		Metadata   reference         `yaml:"metadata,flow"`
		Spec       fleetSpec         `yaml:"spec,omitempty"`
		StringData map[string]string `yaml:"stringData,omitempty"`
	}
	fleetSpec struct {
		AddOns []addOn  `yaml:"addOns,omitempty"`
		Spokes []*spoke `yaml:"spokes,omitempty"`
	}
	addOn struct {
		Name             string     `yaml:"name"`
		InstallNamespace string     `yaml:"installNamespace"`
		TakeOver         bool       `yaml:"takeOver"`
		Literals         []string   `yaml:"literals,omitempty,flow"`
		Helm             chart      `yaml:"helm"`
		Overrides        []override `yaml:"overrides,omitempty"`
	}
	chart struct {
		Chart       string     `yaml:"chart"`
		ReleaseName string     `yaml:"releaseName,omitempty"`
		Settings    helmValues `yaml:",inline"`
	}
	helmValues struct {
		Version    string         `yaml:"version,omitempty"`
		ValuesFrom []valuesSource `yaml:"valuesFrom,omitempty"`
		Values     values         `yaml:"values,omitempty"`
	}
	valuesSource struct {
		SecretKeyRef reference `yaml:"secretKeyRef,flow"`
	}
	override struct {
		ClusterSelector selector   `yaml:"clusterSelector,flow"`
		Helm            helmValues `yaml:"helm"`
	}
	selector struct {
		MatchLabels map[string]string `yaml:"matchLabels"`
	}
	spoke struct {
		Name       string    `yaml:"name"`
		ClusterRef reference `yaml:"clusterRef,flow"`
		AddOns     []entry   `yaml:"addOns,omitempty"`
	}
	entry struct {
		Name             string     `yaml:"name"`
		InstallNamespace string     `yaml:"installNamespace,omitempty"`
		Helm             helmValues `yaml:"helm,omitempty"`
	}
	reference struct {
		Name      string `yaml:"name"`
		Namespace string `yaml:"namespace,omitempty"`
		Key       string `yaml:"key,omitempty"`
	}
)

// IsZero tells the encoder to leave out settings that change nothing.
func (h helmValues) IsZero() bool { return h.Version == "" && len(h.ValuesFrom)+len(h.Values) == 0 }

type secret struct {
	name   string
	values values
}

// HasSecrets reports whether any value looks secret.
func (f *Fleet) HasSecrets() bool { return len(f.secrets) > 0 }

// WriteConfig writes the FleetConfig.
func (f *Fleet) WriteConfig(out io.Writer) error {
	return writeYAML(out, object{
		APIVersion: fleetv1alpha1.GroupVersion.String(),
		Kind:       "FleetConfig",
		Metadata:   f.metadata("fleet"),
		Spec:       fleetSpec{AddOns: f.addOns, Spokes: f.spokes},
	})
}

// WriteSecrets writes the Secrets that the FleetConfig refers to.
func (f *Fleet) WriteSecrets(out io.Writer) error {
	var objects []object
	for _, each := range f.secrets {
		var text strings.Builder
		if err := writeYAML(&text, each.values); err != nil {
			return err
		}
		objects = append(objects, object{
			APIVersion: "v1",
			Kind:       "Secret",
			Metadata:   f.metadata(each.name),
			StringData: map[string]string{valuesKey: text.String()},
		})
	}
	return writeYAML(out, objects...)
}

func (f *Fleet) metadata(name string) reference {
	return reference{Name: name, Namespace: unlessEqual(f.namespace, metav1.NamespaceDefault)}
}

func writeYAML[T any](out io.Writer, documents ...T) error {
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return err
		}
	}
	return encoder.Close()
}
