package redhat

import (
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// RegistryChange is an edit of a cluster's image registry settings. Nil fields are not sent.
type RegistryChange struct {
	TrustedCAs *map[string]string
	ForImport  *[]rosav1.RegistryLocation
	Allowed    *[]string
	Blocked    *[]string
	Insecure   *[]string
}

// Redacted is what the API shows in the place of a trusted CA's certificate.
const Redacted = "REDACTED"

// TrustedCAsHash is stored in a cluster's properties, so it must not change.
func TrustedCAsHash(certificates map[string]string) string { return objectmeta.Hash(certificates) }

// initialRegistries returns the settings to send when a cluster is created: those that are not empty.
func initialRegistries(config rosav1.RegistryConfig) RegistryChange {
	sources := config.RegistrySources
	registries := RegistryChange{
		ForImport: nilIfEmpty(config.AllowedRegistriesForImport),
		Allowed:   nilIfEmpty(sources.AllowedRegistries),
		Blocked:   nilIfEmpty(sources.BlockedRegistries),
		Insecure:  nilIfEmpty(sources.InsecureRegistries),
	}
	if len(config.AdditionalTrustedCAs) > 0 {
		registries.TrustedCAs = &config.AdditionalTrustedCAs
	}
	return registries
}

func nilIfEmpty[T any](list []T) *[]T {
	if len(list) == 0 {
		return nil
	}
	return &list
}

func (r RegistryChange) build() *cmv1.ClusterRegistryConfigBuilder {
	config := cmv1.NewClusterRegistryConfig()
	if r.TrustedCAs != nil {
		config.AdditionalTrustedCa(emptyIfNil(*r.TrustedCAs))
	}
	if r.ForImport != nil {
		config.AllowedRegistriesForImport(convertAll(*r.ForImport, newRegistryLocation)...)
	}

	sources := cmv1.NewRegistrySources()
	if r.Allowed != nil {
		config.RegistrySources(sources.AllowedRegistries(*r.Allowed...))
	}
	if r.Blocked != nil {
		config.RegistrySources(sources.BlockedRegistries(*r.Blocked...))
	}
	if r.Insecure != nil {
		config.RegistrySources(sources.InsecureRegistries(*r.Insecure...))
	}
	return config
}

func newRegistryLocation(location rosav1.RegistryLocation) *cmv1.RegistryLocationBuilder {
	return cmv1.NewRegistryLocation().DomainName(location.DomainName).Insecure(location.Insecure)
}

func readRegistries(from *cmv1.ClusterRegistryConfig) rosav1.RegistryConfig {
	sources := from.RegistrySources()
	return rosav1.RegistryConfig{
		AdditionalTrustedCAs:       from.AdditionalTrustedCa(),
		AllowedRegistriesForImport: convertAll(from.AllowedRegistriesForImport(), readRegistryLocation),
		RegistrySources: rosav1.RegistrySources{
			AllowedRegistries:  sources.AllowedRegistries(),
			BlockedRegistries:  sources.BlockedRegistries(),
			InsecureRegistries: sources.InsecureRegistries(),
		},
	}
}

func readRegistryLocation(from *cmv1.RegistryLocation) rosav1.RegistryLocation {
	return rosav1.RegistryLocation{DomainName: from.DomainName(), Insecure: from.Insecure()}
}
