package testenv

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/tracker"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

// PowerVS is one test's cluster, named "c", with the image "i" and the machine "m" if it declares those.
type PowerVS struct {
	*Account
	// These identify the objects, as "Kind namespace/name".
	Cluster, Infra, Image, Machine string
}

// The specs of the smallest cluster that builds its infrastructure, and of one that uses an existing workspace.
const (
	Built     = `resourceGroup: {name: group}, zone: dal10, vpc: {region: us-south}`
	Unmanaged = `serviceInstance: {name: workspace}, network: {name: net}`
)

// NewPowerVS starts a test with credentials, and nothing else.
func NewPowerVS(t testing.TB) *PowerVS {
	t.Helper()
	f := NewFleet(t)
	return newPowerVS(f, f.ID)
}

// Beside returns a cluster in another namespace, with credentials of the same account.
func (p *PowerVS) Beside() *PowerVS { return newPowerVS(NewFleet(p.t), p.ID) }

const powerVSSecrets = `---
apiVersion: v1
kind: Secret
metadata: {namespace: $ID, name: key}
stringData: {ibmcloud_api_key: %s}
---
apiVersion: v1
kind: Secret
metadata: {namespace: $ID, name: boot}
stringData: {value: hello}
`

func newPowerVS(f *Fleet, account string) *PowerVS {
	p := &PowerVS{
		Account: &Account{Fleet: f},
		Cluster: f.Text("Cluster $ID/c"),
		Infra:   f.Text("IBMPowerVSCluster $ID/c"),
		Image:   f.Text("IBMPowerVSImage $ID/i"),
		Machine: f.Text("IBMPowerVSMachine $ID/m"),
	}
	// In tests, the simulator takes the account from the part of an API key before the dot.
	p.Put(fmt.Sprintf(powerVSSecrets, account+"."+f.ID))
	return p
}

const powerVSObject = `---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: IBMPowerVS%s,
  metadata: {namespace: $ID, %s},
  spec: {%s}}
`

// PowerVSObject returns a manifest of one of the PowerVS kinds. metadata and spec are the insides of flow mappings.
func PowerVSObject(kind, metadata, spec string) string {
	return fmt.Sprintf(powerVSObject, kind, metadata, strings.ReplaceAll(spec, "\t", " "))
}

const powerVSCAPICluster = `---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {namespace: $ID, name: c}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSCluster, name: c}
`

// PowerVSCluster returns the manifests of an IBMPowerVSCluster and its Cluster.
// The cluster builds its infrastructure if its spec has a resource group.
func PowerVSCluster(spec string, annotations ...string) string {
	if strings.Contains(spec, "resourceGroup") {
		annotations = append(annotations, `powervs.cluster.x-k8s.io/create-infra: "true"`)
	}
	metadata := "name: c, annotations: {" + strings.Join(annotations, ", ") + "}"
	return PowerVSObject("Cluster", metadata, "credentialsSecretRef: {name: key}, "+spec) + powerVSCAPICluster
}

// PowerVSImage returns the manifest of an image of the cluster, with any further fields of its spec.
func PowerVSImage(name string, fields ...string) string {
	fields = append(fields, "clusterName: c", "bucket: bucket", "object: "+name+".ova.gz", "region: us-east")
	return PowerVSObject("Image", "name: "+name, strings.Join(fields, ", "))
}

const powerVSCAPIMachine = `---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Machine
metadata: {namespace: $ID, name: %[1]s, labels: {cluster.x-k8s.io/control-plane: ""}}
spec:
  clusterName: c
  bootstrap: {dataSecretName: boot}
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachine, name: %[1]s}
`

// PowerVSMachine returns the manifests of an IBMPowerVSMachine and its Machine, in the cluster's control plane.
func PowerVSMachine(name, spec string) string {
	return PowerVSObject("Machine", "name: "+name, spec) + fmt.Sprintf(powerVSCAPIMachine, name)
}

// DeclareExternal applies an externally managed cluster, and makes it ready as its owner would.
func (p *PowerVS) DeclareExternal(spec string) {
	p.Put(PowerVSCluster(spec, `cluster.x-k8s.io/managed-by: ""`))
	provisioned := client.RawPatch(types.MergePatchType, []byte(`{"status":{"initialization":{"provisioned":true}}}`))
	require.NoError(p.t, p.Hub.Status().Patch(context.Background(), named(p.Infra), provisioned))
}

// Await waits until an object is in a state, with a message that holds the phrases.
func (p *PowerVS) Await(name string, state lifecycle.State, phrases ...string) {
	p.t.Helper()
	p.Hub.Await(p.t, p.Text(name), state, p.texts(phrases)...)
}

// SetBehavior changes how the simulator treats the test's account.
func (p *PowerVS) SetBehavior(change func(*ibm.Behavior)) {
	require.NoError(p.t, p.Hub.Simulator.IBM.SetBehavior(p.ID, change))
}

// Freeze keeps the resources of a kind from changing their state, or lets them again.
func (p *PowerVS) Freeze(kind string, frozen bool) {
	p.SetBehavior(func(behavior *ibm.Behavior) { behavior.Frozen[kind] = frozen })
}

// Seed adds resources that are not Slipway's to the account.
func (p *PowerVS) Seed(resources ...ibm.Prerequisite) {
	require.NoError(p.t, p.Hub.Simulator.IBM.Seed(p.ID, resources))
}

// SetState sets a resource's state behind Slipway's back. The state "" deletes the resource.
func (p *PowerVS) SetState(kind, name, state string) {
	require.NoError(p.t, p.Hub.Simulator.IBM.SetState(p.ID, kind, name, state))
}

// Resources returns what has been created in the account, and still exists.
func (p *PowerVS) Resources() []ibm.Resource {
	all, err := ibm.Inventory(p.Hub.SimDir)
	require.NoError(p.t, err)
	return slices.DeleteFunc(all, func(resource ibm.Resource) bool { return resource.Account != p.ID })
}

// Inventory is Resources as "kind name".
func (p *PowerVS) Inventory() []string {
	var names []string
	for _, resource := range p.Resources() {
		names = append(names, resource.Kind+" "+resource.Name)
	}
	return names
}

// Resource returns the one resource with a kind and a name.
func (p *PowerVS) Resource(kind, name string) ibm.Resource {
	p.t.Helper()
	found := slices.DeleteFunc(p.Resources(), func(resource ibm.Resource) bool {
		return resource.Kind != kind || resource.Name != name
	})
	require.Len(p.t, found, 1, "%s %s", kind, name)
	return found[0]
}

// collectionInPath captures the last segment of a path that is not an id, such as "vpcs".
var collectionInPath = regexp.MustCompile(`^.*/([a-z_-]+)(/[-0-9a-f]{36})?$`)

// Changes is Calls without reads, logins and tagging, in the form "POST vpcs".
func (p *PowerVS) Changes() []string {
	var changes []string
	for _, call := range p.Calls() {
		if call.Method != http.MethodGet && call.Service != "iam" && call.Service != "tagging" {
			changes = append(changes, call.Method+" "+collectionInPath.ReplaceAllString(call.Path, "$1"))
		}
	}
	return changes
}

// GiveUpWaiting backdates an object's record, so that it no longer waits for the results of its create requests, nor
// for anything else that may pass.
func (p *PowerVS) GiveUpWaiting(name string) {
	Eventually(p.t, func(t T) {
		object := p.Hub.Object(t, name)
		record, err := tracker.RecordOf(object)
		require.NoError(t, err)
		backdate := func(since *time.Time) {
			if !since.IsZero() {
				*since = since.Add(-time.Hour)
			}
		}
		backdate(&record.NamelessSince)
		for _, entry := range record.Entries {
			backdate(&entry.BlockedSince)
			entry.Until = time.Now().Add(-time.Second)
			for addition := range entry.Adding {
				entry.Adding[addition] = entry.Until
			}
		}
		content, err := json.Marshal(record)
		require.NoError(t, err)
		err = unstructured.SetNestedField(object.Object, string(content), "metadata", "annotations", tracker.Annotation)
		require.NoError(t, err)
		require.NoError(t, p.Hub.Update(context.Background(), object))
	})
}

// Teardown deletes the Cluster, and requires that nothing is left once its objects are gone.
func (p *PowerVS) Teardown() {
	p.t.Helper()
	p.Hub.Remove(p.t, p.Cluster)
	p.Hub.AwaitGone(p.t, p.Cluster, p.Infra, p.Image, p.Machine)
	require.Empty(p.t, p.Inventory())
}
