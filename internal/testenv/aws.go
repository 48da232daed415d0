package testenv

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

// AWS is a ROSA test with an empty AWS account of its own. Its objects have the names below.
type AWS struct {
	*ROSA
	RoleConfig, OCMRoleConfig, Network, Identity string
}

// WithAWS gives the test an identity in an account that has nothing, not even an OCM role.
func (r *ROSA) WithAWS() *AWS {
	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.NoOCMRole = true })
	r.Put(`{apiVersion: v1, kind: Namespace, metadata: {name: slipway-system}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: slipway-system, name: $ID-aws},
  stringData: {AccessKeyID: $ID.key, SecretAccessKey: hunter2}}`)
	a := &AWS{
		ROSA:          r,
		RoleConfig:    r.Text("ROSARoleConfig $ID/c"),
		OCMRoleConfig: r.Text("ROSAOCMRoleConfig $ID"),
		Network:       r.Text("ROSANetwork $ID/c"),
		Identity:      r.Text("AWSClusterStaticIdentity $ID"),
	}
	a.Put(AWSIdentity)
	return a
}

// AWSIdentity is the manifest of the test's identity.
const AWSIdentity = `---
{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterStaticIdentity, metadata: {name: $ID},
  spec: {secretRef: $ID-aws, allowedNamespaces: {}}}
`

func inAWS(kind, metadata, spec string) string {
	return "---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: " + kind + ", metadata: {" + metadata +
		"},\n  spec: {identityRef: {kind: AWSClusterStaticIdentity, name: $ID}, " + spec + "}}\n"
}

// RoleConfig returns the manifest of a ROSARoleConfig with the prefix "test", and more fields for each kind of role.
func RoleConfig(account, operator string) string {
	providerType := "Managed"
	if strings.Contains(operator, "oidcID") {
		providerType = "Unmanaged"
	}
	return inAWS("ROSARoleConfig", "namespace: $ID, name: c", "oidcProviderType: "+providerType+
		", accountRoleConfig: {prefix: test, version: 4.18.1, "+account+"}"+
		", operatorRoleConfig: {prefix: test, "+operator+"}")
}

// OCMRoleConfig returns the manifest of a ROSAOCMRoleConfig with some fields.
func OCMRoleConfig(fields string) string {
	return inAWS("ROSAOCMRoleConfig", "name: $ID",
		"credentialsSecretRef: {namespace: $ID, name: rosa-creds-secret}, "+fields)
}

// Network returns the manifest of a ROSANetwork whose stack is named "test". fields has to give the zones.
func Network(fields string) string {
	return inAWS("ROSANetwork", "namespace: $ID, name: c",
		"stackName: test, region: eu-west-1, cidrBlock: 10.8.0.0/16, "+fields)
}

// ControlPlaneByReference returns the manifests of a cluster that refers to the test's roles and network.
func ControlPlaneByReference(fields string) string {
	return `---
{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: ROSAControlPlane, metadata: {namespace: $ID, name: c},
  spec: {rosaClusterName: $ID, version: 4.18.1, region: eu-west-1, rosaRoleConfigRef: {name: c},
    rosaNetworkRef: {name: c}, ` + fields + "}}\n" + ROSACluster
}

// SetAWS changes how the simulator treats the account.
func (a *AWS) SetAWS(change func(*amazon.Behavior)) {
	a.SetBehavior(func(behavior *rosa.Behavior) { change(&behavior.AWS) })
}

// AsSomebody sends a request to a service as another user of the account, and returns the reply. parameters are names
// and values, in turns.
func (a *AWS) AsSomebody(service, action string, parameters ...string) string {
	form := url.Values{"Action": {action}}
	for i := 0; i < len(parameters); i += 2 {
		form.Set(parameters[i], parameters[i+1])
	}
	caller := "arn:aws:iam::" + rosa.DefaultAccount + ":user/somebody"
	request := amazon.Request{Service: service, Region: "eu-west-1", Caller: caller, Form: form}
	var status int
	var reply []byte
	Eventually(a.t, func(t T) {
		status, reply = a.Hub.Simulator.ROSA.ServeAWS(a.ID, request)
		require.NotContains(t, string(reply), "<Code>Throttling</Code>")
	})
	require.Equal(a.t, http.StatusOK, status, "%s", reply)
	return string(reply)
}

// Kinds counts the resources of each kind in the inventory.
func (a *AWS) Kinds() map[string]int {
	counts := map[string]int{}
	for _, resource := range a.Inventory() {
		counts[strings.Fields(resource)[0]]++
	}
	return counts
}

// AWSWrites returns the actions that have changed something in AWS, since the last call of Calls.
func (a *AWS) AWSWrites() []string {
	var actions []string
	for _, call := range a.Calls() {
		if strings.HasPrefix(call.Service, rosa.AWSPrefix) && amazon.Changes(call.Action) {
			actions = append(actions, call.Action)
		}
	}
	return actions
}

// Delete deletes objects all at once, and waits until they are gone.
func (a *AWS) Delete(names ...string) {
	for _, name := range names {
		a.Hub.Remove(a.t, name)
	}
	a.Hub.AwaitGone(a.t, names...)
}
