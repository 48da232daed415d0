package testenv

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

// ROSA is one test's ROSA cluster, whose objects are all named "c". The test's id is also its organization in the
// simulator.
type ROSA struct {
	*Account
	// ControlPlane and Cluster are the names of those objects.
	ControlPlane, Cluster string
}

// NewROSA starts a parallel test that has Red Hat credentials, and no other objects.
func NewROSA(t *testing.T) *ROSA {
	t.Helper()
	t.Parallel()
	return NewFleet(t).WithROSA()
}

// WithROSA gives a fleet Red Hat credentials.
func (f *Fleet) WithROSA() *ROSA { return newROSA(f, f.ID) }

// Beside returns a cluster in another namespace, with credentials of the same organization.
func (r *ROSA) Beside() *ROSA { return newROSA(NewFleet(r.t), r.ID) }

func newROSA(f *Fleet, organization string) *ROSA {
	r := &ROSA{
		Account:      &Account{Fleet: f},
		ControlPlane: f.Text("ROSAControlPlane $ID/c"),
		Cluster:      f.Text("Cluster $ID/c"),
	}
	r.Put(`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: rosa-creds-secret},
  stringData: {ocmClientSecret: hunter2, ocmClientID: ` + organization + `.client}}`)
	return r
}

// Role returns the ARN of one of the cluster's roles. In spec fields and in request bodies, @name is short for it.
func Role(name string) string { return "arn:aws:iam::123456789012:role/" + name }

// expandRoles replaces each @name with the role's ARN, and tabs with spaces, so that the text is YAML.
func expandRoles(text string) string {
	return strings.NewReplacer("\t", " ", "@", Role("")).Replace(text)
}

// smallestROSASpec has the required fields of a ROSAControlPlane.
const smallestROSASpec = `
	rosaClusterName: $ID,
	version: 4.18.1,
	region: eu-west-1,
	availabilityZones: [eu-west-1a],
	subnets: [subnet-a, subnet-public],
	oidcID: oidc,
	installerRoleARN: @installer,
	supportRoleARN: @support,
	workerRoleARN: @worker,
	rolesRef: {
		ingressARN: @ingress,
		imageRegistryARN: @registry,
		storageARN: @storage,
		networkARN: @network,
		kubeCloudControllerARN: @cloud,
		nodePoolManagementARN: @pools,
		controlPlaneOperatorARN: @operator,
		kmsProviderARN: @kms}`

// ControlPlaneWith returns the manifest of the smallest ROSAControlPlane, with fields added to or replaced in its spec.
func ControlPlaneWith(t T, fields string) string {
	spec := map[string]any{}
	for _, text := range []string{smallestROSASpec, fields} {
		require.NoError(t, yaml.Unmarshal([]byte("{"+expandRoles(text)+"}"), &spec))
	}
	content, err := json.Marshal(spec)
	require.NoError(t, err)

	return fmt.Sprintf(`---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: ROSAControlPlane, metadata: {namespace: $ID, name: c},
  spec: %s}
`, content)
}

// ROSACluster is the manifest of the ROSACluster and the Cluster that belong to a ROSAControlPlane.
const ROSACluster = `---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSACluster, metadata: {namespace: $ID, name: c}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {namespace: $ID, name: c}, spec: {
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: ROSAControlPlane, name: c},
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSACluster, name: c}}}
`

// ROSAPool returns the manifest of a ROSAMachinePool with a spec, and of the MachinePool with the same name.
// size is empty, or a field of the MachinePool with a trailing comma, such as "replicas: 2,".
func ROSAPool(name, size, spec string) string {
	return fmt.Sprintf(`---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: ROSAMachinePool, metadata: {namespace: $ID, name: %[1]s},
  spec: {%[2]s}}
---
{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachinePool, metadata: {namespace: $ID, name: %[1]s},
  spec: {clusterName: c, %[3]s template: {spec: {
    clusterName: c,
    bootstrap: {dataSecretName: ""},
    infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: ROSAMachinePool, name: %[1]s}}}}}
`, name, spec, size)
}

// Declare applies the cluster's three objects. fields are as for ControlPlaneWith.
func (r *ROSA) Declare(fields string) { r.Put(ControlPlaneWith(r.t, fields) + ROSACluster) }

// Await waits until the control plane is in a state, with a message that contains the phrases.
func (r *ROSA) Await(state lifecycle.State, phrases ...string) {
	r.Hub.Await(r.t, r.ControlPlane, state, r.texts(phrases)...)
}

// SetBehavior changes how the simulator treats the test's organization.
func (r *ROSA) SetBehavior(change func(*rosa.Behavior)) {
	r.Hub.Simulator.ROSA.SetBehavior(r.ID, change)
}

// Freeze stops the simulator's clusters and pools from changing state. A frozen install starts no API server.
func (r *ROSA) Freeze(frozen bool) {
	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.Frozen = frozen })
}

var (
	// rosaPathIDs matches the API's prefix and the generated ids in a request's path.
	rosaPathIDs = regexp.MustCompile(`^/api/clusters_mgmt/v1|/[a-z0-9]{32}\b`)
	// sdkKinds matches the kind fields that Red Hat's SDK adds to a request's body.
	sdkKinds = regexp.MustCompile(`"kind":"\w+",?`)
)

// Writes returns the bodies of the writes to the Red Hat API since the last call of Calls or Writes.
// The keys are "METHOD path?query", without ids.
func (r *ROSA) Writes() map[string][]string {
	writes := map[string][]string{}
	for _, call := range r.Calls() {
		if call.Service != "ocm" || call.Method == http.MethodGet {
			continue
		}
		path := rosaPathIDs.ReplaceAllString(call.Path, "")
		key := strings.TrimSuffix(call.Method+" "+path+"?"+call.Query, "?")
		writes[key] = append(writes[key], string(call.Body))
	}
	return writes
}

// RequireWrites requires Writes to return exactly the keys of want. Each value has the expected bodies in YAML, with
// --- between them and without kind fields, or is "" for one write with any body.
func (r *ROSA) RequireWrites(want map[string]string) {
	r.t.Helper()
	writes := r.Writes()
	require.ElementsMatch(r.t, slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(writes)), "%q", writes)

	for key, text := range want {
		bodies := strings.Split(r.Text(expandRoles(text)), "---")
		require.Len(r.t, writes[key], len(bodies), key)
		if text == "" {
			continue
		}
		for i, body := range bodies {
			require.YAMLEq(r.t, body, sdkKinds.ReplaceAllString(writes[key][i], ""), key)
		}
	}
}

// Inventory returns the organization's resources in the simulator, each as "kind name".
func (r *ROSA) Inventory() []string {
	all, err := rosa.Inventory(r.Hub.SimDir)
	require.NoError(r.t, err)

	var names []string
	for _, resource := range all {
		if resource.Organization == r.ID {
			names = append(names, resource.Kind+" "+resource.Name)
		}
	}
	return names
}

// Teardown deletes the Cluster, waits until it is gone, and requires that no resource is left.
func (r *ROSA) Teardown() {
	r.t.Helper()
	r.Freeze(false)
	r.Hub.Remove(r.t, r.Cluster)
	r.Hub.AwaitGone(r.t, r.Cluster, r.ControlPlane)
	require.Empty(r.t, r.Inventory())
}
