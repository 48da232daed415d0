package testenv

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// Spoke is a cluster as a member of one fleet. The hub reaches it through a Proxy.
type Spoke struct {
	*Proxy
	Name    string
	Cluster *Cluster
	fleet   *Fleet
}

// Join adds a cluster to the spec as the spoke $ID-name.
func (f *Fleet) Join(name string, cluster *Cluster) *Spoke {
	f.t.Helper()
	s := &Spoke{Proxy: NewProxy(f.t, cluster), Name: f.ID + "-" + name, Cluster: cluster, fleet: f}
	s.StoreKubeconfig(s.Kubeconfig(f.t))
	s.Entry()
	return s
}

// StoreKubeconfig writes the Secret that the spoke refers to.
func (s *Spoke) StoreKubeconfig(content []byte) {
	s.fleet.Hub.Put(s.fleet.t, fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {namespace: %s, name: %s}
data: {kubeconfig: %s}`, s.fleet.ID, s.Name, base64.StdEncoding.EncodeToString(content)))
}

// Object returns the name of the Spoke on the hub, in the form that API takes.
func (s *Spoke) Object() string { return "Spoke " + s.fleet.ID + "/" + s.Name }

// Entry returns the spoke's part of the spec, which it adds if needed.
func (s *Spoke) Entry() *fleetv1alpha1.FleetSpoke {
	spec := &s.fleet.Spec
	if i := slices.IndexFunc(spec.Spokes, s.isOwnEntry); i >= 0 {
		return &spec.Spokes[i]
	}

	secret := &fleetv1.SecretReference{LocalReference: fleetv1.LocalReference{Name: s.Name}}
	entry := fleetv1alpha1.FleetSpoke{Name: s.Name}
	entry.Kubeconfig = &fleetv1.Kubeconfig{SecretReference: secret}
	entry.NoNodes = true // No test cluster scales from zero.
	spec.Spokes = append(spec.Spokes, entry)
	return &spec.Spokes[len(spec.Spokes)-1]
}

func (s *Spoke) isOwnEntry(entry fleetv1alpha1.FleetSpoke) bool { return entry.Name == s.Name }

// Drop removes the spoke from the spec.
func (s *Spoke) Drop() {
	s.fleet.Spec.Spokes = slices.DeleteFunc(s.fleet.Spec.Spokes, s.isOwnEntry)
}

// Enable enables add-on $ID-name on the spoke, in the namespace $ID. The caller may change the returned entry.
func (s *Spoke) Enable(name string) *fleetv1.SpokeAddOn {
	s.Disable(name)
	entry := s.Entry()
	entry.AddOns = append(entry.AddOns, fleetv1.SpokeAddOn{Name: s.fleet.ID + "-" + name, InstallNamespace: s.fleet.ID})
	return &entry.AddOns[len(entry.AddOns)-1]
}

// Disable removes add-on $ID-name from the spoke's entry.
func (s *Spoke) Disable(name string) {
	entry := s.Entry()
	entry.AddOns = slices.DeleteFunc(entry.AddOns, func(enabled fleetv1.SpokeAddOn) bool {
		return enabled.Name == s.fleet.ID+"-"+name
	})
}

// AddOn returns the name of the ManagedClusterAddOn of add-on $ID-name, in the form that API takes.
func (s *Spoke) AddOn(name string) string {
	return fmt.Sprintf("ManagedClusterAddOn %s/%s-%s", s.Name, s.fleet.ID, name)
}

// Has requires objects to be on the cluster.
func (s *Spoke) Has(names ...string) { s.Cluster.Has(s.fleet.t, s.fleet.texts(names)...) }

// Lacks requires objects not to be on the cluster.
func (s *Spoke) Lacks(names ...string) { s.Cluster.Lacks(s.fleet.t, s.fleet.texts(names)...) }

// Put applies manifests to the cluster, with a field manager other than Slipway's.
func (s *Spoke) Put(manifests string) { s.Cluster.Put(s.fleet.t, s.fleet.Text(manifests)) }

// UIDs returns the UIDs of objects on the cluster.
func (s *Spoke) UIDs(names ...string) []types.UID {
	var uids []types.UID
	for _, name := range s.fleet.texts(names) {
		uids = append(uids, s.Cluster.Object(s.fleet.t, name).GetUID())
	}
	return uids
}

// Value returns the key "value" of a ConfigMap in the namespace $ID, as the function ConfigMap writes it.
func (s *Spoke) Value(t T, name string) any {
	return s.Cluster.Field(t, s.fleet.Text("ConfigMap $ID/"+name), "data", "value")
}

// AwaitValue waits until the ConfigMap "settings" has a value.
func (s *Spoke) AwaitValue(want string) {
	Eventually(s.fleet.t, func(t T) { require.Equal(t, want, s.Value(t, "settings")) })
}
