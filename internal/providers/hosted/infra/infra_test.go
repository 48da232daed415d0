package infra_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/infra"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/simulator"
	simulated "github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ready   = lifecycle.StateReady
	waiting = lifecycle.StateWaiting
	stalled = lifecycle.StateStalled

	guestCopy = "Secret openshift-ingress-operator/cloud-credentials"
)

var region = ibm.Place{Region: "us-south"}

// account is a test with an account that has only a resource group and a DNS zone.
type account struct {
	*testenv.Hosted
	t *testing.T
}

func newAccount(t *testing.T) *account {
	t.Helper()
	t.Parallel()
	return &account{testenv.NewHosted(t), t}
}

func (a *account) hosted() *hostedv1.HostedCluster {
	var hosted hostedv1.HostedCluster
	require.NoError(a.t, a.Hub.Get(a.t.Context(), client.ObjectKey{Namespace: a.ID, Name: "c"}, &hosted))
	return &hosted
}

func keyIn(t testenv.T, api *testenv.API, secret string) string {
	value, _ := base64.StdEncoding.DecodeString(fmt.Sprint(api.Field(t, secret, "data", "ibmcloud_api_key")))
	return string(value)
}

func (a *account) keyOf(t testenv.T, consumer rules.Consumer) string {
	return keyIn(t, a.Hub.API, a.Text("Secret $ID/c-"+string(consumer)+"-creds"))
}

func (a *account) logIn(key string) (*ibm.View, error) {
	endpoints, _ := ibm.ReadEndpoints(func(string) string { return "" })
	api, err := ibm.NewClient(ibm.Credentials{APIKey: key, Endpoints: endpoints}, a.Hub.Cloud.Network)
	require.NoError(a.t, err)
	return api.View(a.t.Context(), cloud.Fresh)
}

func (a *account) as(key string) *ibm.View {
	view, err := a.logIn(key)
	require.NoError(a.t, err)
	return view
}

func (a *account) count(kind string) int {
	isOther := func(resource string) bool { return !strings.HasPrefix(resource, kind+" ") }
	return len(slices.DeleteFunc(a.Inventory(), isOther))
}

func TestAnEmptyAccountGetsAClusterAndIsLeftEmpty(t *testing.T) {
	a := newAccount(t)
	a.Put(testenv.HostedClusterWithInfra(testenv.WithIngress, "") + testenv.NodePool("node.ova", "replicas: 1"))
	guest := a.HostedAPI()
	guest.Put(t, testenv.Router)
	a.Await(a.Pool, ready)
	a.Await(a.Name, ready)
	for kind, count := range map[string]int{
		"workspace": 1, "dhcp_server": 1, "vpc": 1, "subnet": 1, "security_group_rule": 2, "transit_gateway": 1,
		"connection": 2, "service_id": 5, "api_key": 5, "policy": 9, "instance": 1, "load_balancer": 1,
	} {
		require.Equal(t, count, a.count(kind), kind)
	}

	require.Equal(t, a.keyOf(t, rules.Ingress), keyIn(t, guest, guestCopy))
	var inGuest corev1.SecretList
	require.NoError(t, guest.List(t.Context(), &inGuest))
	hubOnly := []string{a.ID + "." + a.ID, a.keyOf(t, rules.CloudController), a.keyOf(t, rules.NodePools)}
	for _, secret := range inGuest.Items {
		for _, key := range hubOnly {
			require.NotContains(t, fmt.Sprintf("%s", secret.Data), key)
		}
	}
	creating := simulated.Fingerprint(a.ID + "." + a.ID)
	for _, call := range a.Calls() {
		isForConsumer := strings.Contains(call.Path, "pvm-instances") || strings.Contains(call.Path, "dns_records")
		require.False(t, call.Method != http.MethodGet && isForConsumer && call.Key == creating, call.Path)
	}

	a.requireLeastRights()
	a.leaveALoadBalancer()
	a.Calls()
	a.Hub.Remove(t, "Namespace "+a.ID)
	a.Hub.AwaitGone(t, a.Name)
	require.Empty(t, a.Inventory())

	var deleted []string
	for _, call := range a.Calls() {
		if call.Method == http.MethodDelete && call.Status < http.StatusMultipleChoices {
			deleted = append(deleted, strings.Split(call.Path, "/")[2])
		}
	}
	require.Less(t, slices.Index(deleted, "load_balancers"), slices.Index(deleted, "subnets"), deleted)
	require.Subset(t, []string{"policies", "serviceids"}, deleted[slices.Index(deleted, "policies"):])
}

func (a *account) requireLeastRights() {
	ctx := a.t.Context()
	hosted := a.hosted()
	workspace := ibm.Place{Zone: "dal10", Parent: hosted.Status.Infrastructure.ServiceInstanceID}
	other := simulated.Prerequisite{Kind: "workspace", ID: "other", Place: "dal10"}
	require.NoError(a.t, a.Hub.Simulator.IBM.Seed(a.ID, []simulated.Prerequisite{other}))

	for consumer, allowed := range map[rules.Consumer][]string{
		rules.CloudController: {"VMs", "VPCs"},
		rules.NodePools:       {"VMs"},
		rules.Ingress:         {"zones"},
		rules.Storage:         {"VMs"},
		rules.ImageRegistry:   {},
	} {
		view := a.as(a.keyOf(a.t, consumer))
		results := map[string]error{}
		_, results["VMs"] = view.List(ctx, ibm.VM, workspace)
		_, results["other VMs"] = view.List(ctx, ibm.VM, ibm.Place{Zone: "dal10", Parent: "other"})
		_, results["VPCs"] = view.List(ctx, ibm.VPC, region)
		_, results["gateways"] = view.List(ctx, ibm.Gateway, ibm.Place{})
		_, results["zones"] = view.Zones(ctx, hosted.Status.DNS.CISInstanceCRN)
		_, results["service IDs"] = view.ServiceIDs(ctx, "")
		for what, err := range results {
			require.Equal(a.t, slices.Contains(allowed, what), err == nil, "%s, %s: %v", consumer, what, err)
		}
	}
}

// leaveALoadBalancer does what IBM's cloud controller does, with its key and its settings.
func (a *account) leaveALoadBalancer() {
	ctx := a.t.Context()
	view := a.as(a.keyOf(a.t, rules.CloudController))
	platform := rules.Platform(a.hosted())
	only := func(kind ibm.Kind, place ibm.Place, name string) ibm.Resource {
		all, err := view.List(ctx, kind, place)
		require.NoError(a.t, err)
		require.Len(a.t, all, 1)
		require.Equal(a.t, name, all[0].Name)
		return all[0]
	}
	group := only(ibm.ResourceGroup, ibm.Place{}, platform.ResourceGroup)
	vpc := only(ibm.VPC, ibm.Place{Region: platform.VPC.Region}, platform.VPC.Name)
	subnet := only(ibm.Subnet, vpc.Inside(), platform.VPC.Subnet)

	id := controlplane.CloudClusterID(objectmeta.OwnerFor(testenv.HubID, a.hosted()))
	_, err := view.CreateLoadBalancer(ctx, ibm.CreateRequest{Place: region, Name: "kube-" + id + "-left"},
		ibm.LoadBalancerSettings{ResourceGroup: group.ID, Subnets: []string{subnet.ID}})
	require.NoError(a.t, err)
}

func TestKeysAreReplacedWithoutAGap(t *testing.T) {
	a := newAccount(t)
	const spec = "dns: {baseDomain: example.com}"
	a.Put(testenv.HostedClusterWithInfra(spec, ""))
	guest := a.HostedAPI()
	a.Await(a.Name, ready)
	old := a.keyOf(t, rules.Ingress)

	a.Freeze("api_key", true)
	a.Put(testenv.HostedClusterWithInfra(spec, "keyRotation: second, skipKeys: [image-registry]"))
	a.Await(a.Name, waiting, "waiting until the new key works")
	require.Equal(t, old, a.keyOf(t, rules.Ingress))
	require.Equal(t, old, keyIn(t, guest, guestCopy))

	a.Freeze("api_key", false)
	a.Await(a.Name, ready)
	require.NotEqual(t, old, a.keyOf(t, rules.Ingress))
	require.Equal(t, a.keyOf(t, rules.Ingress), keyIn(t, guest, guestCopy))
	guest.Lacks(t, "Secret openshift-image-registry/installer-cloud-credentials")
	require.Equal(t, []int{4, 8}, []int{a.count("service_id"), a.count("api_key")})
	a.as(old)

	var record infra.Record
	require.NoError(t, json.Unmarshal([]byte(a.hosted().Annotations[infra.Annotation]), &record))
	for _, identity := range record.Identities {
		for id := range identity.Replaced {
			identity.Replaced[id] = time.Now().Add(-rules.KeyOverlap + 2*time.Second)
		}
	}
	backdated, err := json.Marshal(record)
	require.NoError(t, err)
	a.Hub.Edit(t, a.Name, fmt.Sprintf(`{"metadata":{"annotations":{%q:%q}}}`, infra.Annotation, backdated))
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, 4, a.count("api_key")) })
	_, err = a.logIn(old)
	require.Error(t, err)

	// Somebody revokes every key, and takes every right.
	revoked := a.keyOf(t, rules.Ingress)
	require.NoError(t, a.Hub.Simulator.IBM.SetState(a.ID, "api_key", rules.KeyName, ""))
	require.NoError(t, a.Hub.Simulator.IBM.SetState(a.ID, "policy", rules.Ingress.ServiceIDName(a.hosted()), ""))
	a.Ask(a.Name)
	a.Await(a.Name, ready)
	require.NotEqual(t, revoked, keyIn(t, guest, guestCopy))
	require.Equal(t, []int{4, 7}, []int{a.count("api_key"), a.count("policy")})

	a.PutKey("c-ingress-creds", "$ID.$ID")
	a.Await(a.Name, stalled, "holds the same key as key, which must not enter the cluster")
	a.Teardown()
}

func TestAServiceIDOfSomebodyElseIsNeitherUsedNorDeleted(t *testing.T) {
	a := newAccount(t)
	a.SetBehavior(func(behavior *simulated.Behavior) { behavior.ListLag = time.Second })
	namesake := &hostedv1.HostedCluster{}
	namesake.Namespace = a.ID
	namesake.Name = "c"
	name := rules.Ingress.ServiceIDName(namesake)
	admin := a.as(a.ID + ".admin")
	var theirs []ibm.ServiceID
	for _, description := range []string{"", rules.OwnerDescription(objectmeta.OwnerFor("other-hub", namesake))} {
		created, err := admin.CreateServiceID(t.Context(), name, description)
		require.NoError(t, err)
		theirs = append(theirs, created)
	}

	lost := simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true}
	a.Inject(http.MethodPost, "/serviceids/$", lost)
	a.Inject(http.MethodPost, "/apikeys$", lost)
	a.Put(testenv.HostedClusterWithInfra("dns: {baseDomain: example.com}", ""))
	a.Await(a.Name, ready)
	a.Ask(a.Name)
	a.Await(a.Name, ready)
	require.Equal(t, []int{7, 5}, []int{a.count("service_id"), a.count("api_key")})
	for _, each := range theirs {
		keys, err := admin.APIKeys(t.Context(), each)
		require.NoError(t, err)
		require.Empty(t, keys)
	}

	a.Hub.Remove(t, a.Name)
	a.Hub.AwaitGone(t, a.Name)
	require.Equal(t, []string{"service_id " + name, "service_id " + name}, a.Inventory())
}

func TestWhatIsMissingIsNamedBeforeTheControlPlaneStarts(t *testing.T) {
	a := newAccount(t)
	manifest := testenv.HostedClusterWithInfra("dns: {baseDomain: example.com}", "")
	a.PutUnseeded(manifest)
	a.Await(a.Name, stalled, "example.com")
	require.Empty(t, a.Inventory())

	a.PutKey("c-storage-creds", "$ID.mine")
	a.Put(manifest)
	a.Ask(a.Name)
	a.Await(a.Name, stalled, "a Secret named c-storage-creds exists, which this HostedCluster did not make")
	a.Hub.Lacks(t, a.Text("HostedControlPlane $ID/c"))

	builder := a.Text("IBMPowerVSCluster $ID/" + rules.InfraName(a.hosted()))
	a.Await(builder, ready)
	a.Hub.Remove(t, builder)
	a.Await(builder, waiting, "until HostedCluster c has deleted its machines")
	require.Equal(t, 1, a.count("transit_gateway"))

	a.Teardown()
	require.Equal(t, a.ID+".mine", a.keyOf(t, rules.Storage))
}
