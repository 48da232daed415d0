package testenv

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
)

// CISAccount is the accountID of every hosted cluster in tests.
const CISAccount = "0123456789abcdef0123456789abcdef"

const (
	// WithIngress is a HostedCluster spec that asks for a DNS record for Router.
	WithIngress = `dns: {baseDomain: example.com}, ingress: {service: {namespace: default, name: router}}`
	// Router is the manifest of a Service with a load balancer, to apply in the hosted cluster.
	Router = `{apiVersion: v1, kind: Service, metadata: {namespace: default, name: router},
  spec: {type: LoadBalancer, ports: [{port: 80}]}}`
)

// Hosted is one test's HostedCluster on PowerVS, named "c". Its API keys are in the Secrets ccm, pools and ingress,
// and have the values $ID.ccm, $ID.pools and $ID.ingress.
type Hosted struct {
	*PowerVS
	// Name and Pool are the names of the HostedCluster and of its NodePool.
	Name, Pool string
}

// NewHosted starts a test that has those Secrets, and no other objects. The API keys for the pools and for the
// ingress have only the permissions that they need.
func NewHosted(t testing.TB) *Hosted {
	t.Helper()
	p := NewPowerVS(t)
	p.SetBehavior(func(behavior *ibm.Behavior) {
		behavior.Permissions[p.ID+".pools"] = []string{"powervs", "resource-controller", "tagging"}
		behavior.Permissions[p.ID+".ingress"] = []string{"cis", "resource-controller"}
	})

	h := &Hosted{PowerVS: p, Name: p.Text("HostedCluster $ID/c"), Pool: p.Text("NodePool $ID/pool")}
	for _, name := range []string{"ccm", "pools", "ingress"} {
		h.PutKey(name, "$ID."+name)
	}
	return h
}

// PutKey applies a Secret with an API key.
func (h *Hosted) PutKey(secret, key string) {
	h.Put(`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: ` + secret + `},
  stringData: {ibmcloud_api_key: ` + key + `}}`)
}

// hostedPlatformFields are the required fields of a HostedCluster's platform.powervs.
const hostedPlatformFields = `accountID: ` + CISAccount + `,
  resourceGroup: group, region: dal, zone: dal10, serviceInstanceID: space,
  subnet: {id: net, name: workers}, vpc: {name: v, region: us-south, subnet: s},
  kubeCloudControllerCreds: {name: ccm},
  nodePoolManagementCreds: {name: pools},
  ingressOperatorCloudCreds: {name: ingress}`

// HostedCluster returns the cluster's manifest, with more fields for its spec and for its platform.
func HostedCluster(spec string, platform ...string) string {
	platformFields := strings.Join(append(platform, hostedPlatformFields), ", ")
	return `---
{apiVersion: slipway.dev/v1alpha1, kind: HostedCluster, metadata: {namespace: $ID, name: c},
  spec: {` + spec + `, platform: {type: PowerVS, powervs: {` + platformFields + "}}}}\n"
}

// HostedClusterWithInfra returns the manifest of a cluster that builds its infrastructure with the Secret "key".
func HostedClusterWithInfra(spec, createInfra string) string {
	return `---
{apiVersion: slipway.dev/v1alpha1, kind: HostedCluster, metadata: {namespace: $ID, name: c},
  spec: {` + spec + `, platform: {type: PowerVS, powervs: {
    resourceGroup: group, zone: dal10, createInfra: {secretRef: {name: key}, ` + createInfra + "}}}}}\n"
}

// NodePool returns the manifest of a pool whose image is imported from a file, with more fields for its spec.
func NodePool(file, spec string) string {
	return `---
{apiVersion: slipway.dev/v1alpha1, kind: NodePool, metadata: {namespace: $ID, name: pool},
  spec: {clusterName: c, ` + spec + `,
    platform: {type: PowerVS, powervs: {imageImport: {bucket: b, object: ` + file + `, region: us-south}}}}}
`
}

// HostedAPI waits until the control plane is ready, and returns a client for the hosted cluster.
func (h *Hosted) HostedAPI() *API {
	h.t.Helper()
	h.Await("HostedControlPlane $ID/c", lifecycle.StateReady)
	return Connect(h.t, h.Hub.KubeconfigOf(h.t, h.ID, "c"))
}

// Teardown deletes the HostedCluster, waits until it is gone, and requires that nothing is left.
func (h *Hosted) Teardown() {
	h.t.Helper()
	h.Hub.Remove(h.t, h.Name)
	h.Hub.AwaitGone(h.t, h.Name)
	require.Empty(h.t, h.Inventory())
	h.Hub.Lacks(h.t, h.Pool, h.Cluster, h.Infra)
}
