package bench

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

const fleetName = "FleetConfig default/fleet"

const emptyFleetConfig = `
apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec: {}
`

// fleet is a FleetConfig on the binary's own hub, and the API servers behind its spokes.
type fleet struct {
	*testenv.User
	hub         *testenv.API
	clusters    []*testenv.API
	kubeconfigs [][]byte
	spec        fleetv1alpha1.FleetConfigSpec
}

func newFleet(b *testing.B, servers, addOns, objectsEach int) *fleet {
	b.Helper()
	f := &fleet{User: testenv.NewUser(b)}
	f.spec.DeletionPolicy = fleetv1.DeletionDelete // Each round uninstalls its add-ons again.
	f.Run("up", "-f", f.Write("fleet.yaml", emptyFleetConfig))
	f.hub = f.Connect()

	for _, p := range startControlPlanes(b, servers) {
		b.Cleanup(p.Stop)
		kubeconfig, err := os.ReadFile(local.FilePath(p.Dir, controlplane.AdminKubeconfigFile))
		require.NoError(b, err)
		f.kubeconfigs = append(f.kubeconfigs, kubeconfig)
		f.clusters = append(f.clusters, testenv.Connect(b, kubeconfig))
	}

	for i := range addOns {
		addOn := fleetv1.AddOn{Name: fmt.Sprint("add-on-", i)}
		for j := range objectsEach {
			addOn.Manifests += testenv.ConfigMap(objectName(i, j), "1")
		}
		f.spec.AddOns = append(f.spec.AddOns, addOn)
	}
	return f
}

func objectName(addOn, object int) string { return fmt.Sprintf("object-%d-%d", addOn, object) }

// join stores a kubeconfig on the hub, and adds a spoke that uses it to the spec.
func (f *fleet) join(b *testing.B, name string, kubeconfig []byte) {
	b.Helper()
	require.NoError(b, f.hub.Create(b.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Data:       map[string][]byte{"kubeconfig": kubeconfig},
	}))

	entry := fleetv1alpha1.FleetSpoke{Name: name}
	entry.NoNodes = true
	entry.Kubeconfig = &fleetv1.Kubeconfig{
		SecretReference: &fleetv1.SecretReference{LocalReference: fleetv1.LocalReference{Name: name}},
	}
	f.spec.Spokes = append(f.spec.Spokes, entry)
}

// enable gives a spoke every add-on, installed in namespace. An empty namespace disables all its add-ons.
func (f *fleet) enable(spoke int, namespace string) {
	entry := &f.spec.Spokes[spoke]
	entry.AddOns = nil
	if namespace == "" {
		return
	}
	for _, addOn := range f.spec.AddOns {
		entry.AddOns = append(entry.AddOns, fleetv1.SpokeAddOn{Name: addOn.Name, InstallNamespace: namespace})
	}
}

// apply returns when the hub has accepted the spec.
func (f *fleet) apply(b *testing.B) {
	b.Helper()
	stored := &fleetv1alpha1.FleetConfig{}
	require.NoError(b, f.hub.Get(b.Context(), client.ObjectKey{Namespace: "default", Name: "fleet"}, stored))
	patch := client.MergeFrom(stored.DeepCopy())
	stored.Spec = f.spec
	require.NoError(b, f.hub.Patch(b.Context(), stored, patch, client.FieldOwner(objectmeta.FieldManager)))
}

// writes returns how many write requests the hub and the spokes have served to any client, except those for Leases.
func (f *fleet) writes(b *testing.B) float64 {
	b.Helper()
	var total float64
	for _, server := range append([]*testenv.API{f.hub}, f.clusters...) {
		total += writesTo(b, server)
	}
	return total
}

// process returns the ID of the first process of the home that runs a server.
func (f *fleet) process(b *testing.B, server string) int {
	b.Helper()
	for pid, args := range f.Processes(b) {
		if strings.HasPrefix(args, server+" ") {
			return pid
		}
	}
	b.Fatal("the hub has no", server)
	return 0
}

// killManager returns once the next manager has checked every object.
func (f *fleet) killManager(b *testing.B) {
	b.Helper()
	old := f.process(b, hub.ManagerServer)
	require.NoError(b, syscall.Kill(old, syscall.SIGKILL))
	testenv.Eventually(b, func(t testenv.T) { require.NotContains(t, f.Processes(t), old) })
	await(b, time.Second, func() bool {
		_, err := f.askManager(b, hub.CurrentPath)
		return err == nil
	})
}

// await is for the waits that may outlast testenv.Timeout.
func await(b *testing.B, interval time.Duration, condition func() bool) {
	b.Helper()
	done := func(context.Context) (bool, error) { return condition(), nil }
	require.NoError(b, wait.PollUntilContextTimeout(b.Context(), interval, 90*time.Minute, true, done))
}
