package ingress_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestTheWildcardFollowsItsServiceAndIsNeverSomebodyElses(t *testing.T) {
	h := start(t)
	const wildcard = "*.apps.c.example.com"
	seedForeignRecord := func() {
		seed := instance(crn, "example.com")
		seed.Children[0].Children = []ibm.Prerequisite{
			{Kind: "dns_record", ID: "theirs", Name: wildcard, Address: "theirs.example.org"},
		}
		h.Seed(seed)
	}
	seedForeignRecord()
	h.PutUnseeded(testenv.HostedCluster(testenv.WithIngress))
	hostedAPI := h.HostedAPI()
	h.Await(h.Name, waiting, "waiting for Service default/router")
	// With no workers there is no cloud controller, so the test writes the Service's status.
	setLoadBalancer := func(address corev1.LoadBalancerIngress) {
		hostedAPI.Put(t, testenv.Router)
		var service corev1.Service
		require.NoError(t, hostedAPI.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "router"}, &service))
		service.Status.LoadBalancer.Ingress = []corev1.LoadBalancerIngress{address}
		require.NoError(t, hostedAPI.Status().Update(t.Context(), &service))
	}
	requirePublished := func(kind, target string) {
		testenv.Eventually(t, func(t testenv.T) {
			require.Equal(t, target, h.Hub.Field(t, h.Name, "status", "dns", "target"))
		})
		h.Await(h.Name, ready)
		wantInventory := []string{"dns_record " + wildcard, "dns_record _slipway.apps.c.example.com"}
		require.ElementsMatch(t, wantInventory, h.Inventory())
		wantRecord := `{"name":"` + wildcard + `","type":"` + kind + `","content":"` + target + `","ttl":120}`
		require.JSONEq(t, wantRecord, string(h.Resource("dns_record", wildcard).Attributes))
	}
	setLoadBalancer(corev1.LoadBalancerIngress{Hostname: "one.example.net"})
	h.Await(h.Name, stalled, "leads to theirs.example.org, and is not Slipway's")
	require.Empty(t, h.Changes())

	h.SetState("dns_record", wildcard, "")
	lostReply := simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true, Times: 2}
	h.Inject(http.MethodPost, "dns_records$", lostReply)
	h.Ask(h.Name)
	requirePublished("CNAME", "one.example.net")
	setLoadBalancer(corev1.LoadBalancerIngress{IP: "192.0.2.7"})
	requirePublished("A", "192.0.2.7")
	h.Changes()
	h.Ask(h.Name)
	h.Await(h.Name, ready)
	require.Empty(t, h.Changes())

	hostedAPI.Remove(t, "Service default/router")
	h.Await(h.Name, waiting, "waiting for Service default/router")
	require.Empty(t, h.Inventory())
	setLoadBalancer(corev1.LoadBalancerIngress{Hostname: "two.example.net"})
	requirePublished("CNAME", "two.example.net")

	// A record that somebody has put in the place of ours is theirs, whatever the TXT record says.
	// Theirs is added first, so that the name is never free for Slipway to create ours again.
	ours := h.Resource("dns_record", wildcard).ID
	seedForeignRecord()
	h.SetState("dns_record", ours, "")
	h.Ask(h.Name)
	h.Await(h.Name, stalled, "is not Slipway's")
	h.Calls()
	h.Teardown()
	calls := slices.DeleteFunc(h.Calls(), func(call simulator.Call) bool { return call.Method == http.MethodGet })
	require.Len(t, calls, 1, "only the TXT record is deleted")
	require.Equal(t, ibm.Fingerprint(h.ID+".ingress"), calls[0].Key)
	require.Contains(t, calls[0].Path, crn)
}

func TestADeletionFindsItsRecordAndWaitsForAnAPIKeyThatWorks(t *testing.T) {
	h := start(t)
	spec := strings.Replace(testenv.WithIngress, "example.com", "example.com, publicZoneID: given", 1)
	manifest := testenv.HostedCluster(spec, `cisInstanceCRN: "`+crn+`"`)
	h.Seed(ibm.Prerequisite{
		Kind:     "cis_instance",
		ID:       crn,
		Children: []ibm.Prerequisite{{Kind: "dns_zone", ID: "given", Name: "example.com"}},
	})
	h.SetState("dns_zone", "example.com", "pending")
	h.Put(manifest + testenv.NodePool("node.ova", "replicas: 1"))
	h.Await(h.Name, stalled, "the zone example.com is pending")
	h.SetState("dns_zone", "example.com", "active")
	h.Ask(h.Name)
	h.HostedAPI().Put(t, testenv.Router)
	h.Await(h.Name, ready)

	h.PutKey("ingress", "$ID.revoked")
	h.SetBehavior(func(behavior *ibm.Behavior) { behavior.Permissions[h.ID+".revoked"] = []string{"tagging"} })
	h.Hub.Remove(t, h.Name)
	h.Await(h.Name, stalled, "only its DNS record is left", "not authorized")
	require.Len(t, h.Inventory(), 2)

	// After the object is orphaned, a new one with its name can find the records only by the TXT record.
	h.Hub.Edit(t, h.Name, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"orphan"}}}`)
	h.Hub.AwaitGone(t, h.Name)
	h.PutKey("ingress", "$ID.ingress")
	h.Put(manifest)
	h.Await(h.Name, waiting, "kube-")
	h.Teardown()
}

func TestAClosedPortIsReported(t *testing.T) {
	h := start(t)
	vpc := ibm.Prerequisite{Kind: "vpc", Name: "v", Place: "us-south"}
	h.Seed(instance(crn, "example.com"), vpc)
	h.PutUnseeded(testenv.HostedCluster(testenv.WithIngress))
	hostedAPI := h.HostedAPI()
	hostedAPI.Put(t, `{apiVersion: v1, kind: Service, metadata: {namespace: default, name: router},
  spec: {type: LoadBalancer, ports: [{name: http, port: 80}, {name: https, port: 443}]}}`)
	h.Await(h.Name, stalled, "lets no address reach Service default/router on the TCP port 80 or 443")

	// A port may be closed on purpose, so one open port is enough to go on.
	vpc.Ports = []int64{443}
	h.Seed(vpc)
	h.Await(h.Name, waiting, "default/router")
	require.NotContains(t, h.Hub.ConditionTypes(t, h.Name), "IngressPortsOpen")
	vpc.Ports = []int64{80}
	h.Seed(vpc)
	h.Ask(h.Name)
	testenv.Eventually(t, func(t testenv.T) {
		require.Contains(t, h.Hub.ConditionTypes(t, h.Name), "IngressPortsOpen")
	})

	domain := hostedAPI.Field(t, "Ingress.v1.config.openshift.io cluster", "spec", "domain")
	require.Equal(t, "apps.c.example.com", domain)
	h.Teardown()
}
