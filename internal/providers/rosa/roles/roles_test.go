package roles_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ready    = lifecycle.StateReady
	waiting  = lifecycle.StateWaiting
	stalled  = lifecycle.StateStalled
	retrying = lifecycle.StateRetrying

	installer       = "test-HCP-ROSA-Installer-Role"
	installerPolicy = "arn:aws:iam::aws:policy/service-role/ROSAInstallerPolicy"
	trustEC2        = `{"Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}}]}`
)

var allOfARoleConfig = map[string]int{"role": 11, "oidc_provider": 1, "oidc_config": 1}

// withoutLag is for a test that acts as somebody else, and is not about that person's race with the controller.
func withoutLag(t *testing.T) *testenv.AWS {
	t.Helper()
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Lag = 0 })
	return a
}

// asIfIdle ends the throttling that creating the roles has caused: a new rate starts with its whole burst.
func asIfIdle(a *testenv.AWS) {
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.IAMRate++ })
}

func TestRolesAreCreatedRepairedAndDeleted(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	const boundary = "arn:aws:iam::aws:policy/PowerUserAccess"
	a.Put(testenv.RoleConfig("path: /rosa/, trustPolicyExternalID: mine", "permissionsBoundaryARN: '"+boundary+"'"))
	a.Hub.Await(t, a.RoleConfig, ready)
	require.Equal(t, allOfARoleConfig, a.Kinds())
	require.Equal(t, testenv.Role("rosa/"+installer),
		a.Hub.Field(t, a.RoleConfig, "status", "accountRolesRef", "installerRoleARN"))
	require.Equal(t, testenv.Role("rosa/test-openshift-cloud-network-config-controller-cloud-credentials"),
		a.Hub.Field(t, a.RoleConfig, "status", "operatorRolesRef", "networkARN"))
	require.Contains(t, a.AsSomebody("iam", "GetRole", "RoleName", installer), "sts:ExternalId%22:%22mine")
	require.Contains(t, a.AsSomebody("iam", "GetRole", "RoleName", "test-kube-system-kms-provider"), boundary)
	a.AsSomebody("iam", "GetRole", "RoleName", "AWSServiceRoleForElasticLoadBalancing")

	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Lag = 0 })
	asIfIdle(a)
	a.Calls()
	a.Ask(a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, ready)
	require.Empty(t, a.AWSWrites(), "the documents are reformatted, and have not changed")

	a.AsSomebody("iam", "DetachRolePolicy", "RoleName", installer, "PolicyArn", installerPolicy)
	a.AsSomebody("iam", "UpdateAssumeRolePolicy", "RoleName", installer, "PolicyDocument", trustEC2)
	a.AsSomebody("iam", "PutRolePolicy", "RoleName", installer, "PolicyName", "theirs")
	a.AsSomebody("iam", "AttachRolePolicy", "RoleName", installer, "PolicyArn", boundary)
	a.Ask(a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, ready)
	require.Equal(t, []string{"UpdateAssumeRolePolicy", "AttachRolePolicy"}, a.AWSWrites())

	a.Delete(a.RoleConfig)
	require.Empty(t, a.Inventory())
}

func TestARoleOfSomebodyElseIsNeitherUsedNorDeleted(t *testing.T) {
	a := withoutLag(t)
	theirs := strings.ToUpper("test-kube-system-kms-provider")
	a.AsSomebody("iam", "CreateRole", "RoleName", theirs, "AssumeRolePolicyDocument", trustEC2)
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, stalled, "test-kube-system-kms-provider exists and was not created by Slipway")
	a.Delete(a.RoleConfig)
	require.Empty(t, a.AWSWrites())
	require.Equal(t, []string{"role " + theirs}, a.Inventory())
}

func TestTheRolesOfAnotherObjectAreNeitherUsedNorDeleted(t *testing.T) {
	a := withoutLag(t)
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, ready)
	a.Put(strings.Replace(testenv.RoleConfig("", ""), "name: c", "name: second", 1))
	second := a.Text("ROSARoleConfig $ID/second")
	a.Hub.Await(t, second, stalled, "belongs to "+a.ID+"/c on this hub")
	a.Delete(second)
	require.Equal(t, allOfARoleConfig, a.Kinds())
	a.Delete(a.RoleConfig)
}

func TestAMissingRightIsNamedAndARoleWithoutItsPolicyIsNotReady(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Denied = []string{"iam:AttachRolePolicy"} })
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, stalled, "not authorized to perform: iam:AttachRolePolicy")
	require.Nil(t, a.Hub.Field(t, a.RoleConfig, "status", "accountRolesRef"))

	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Denied = []string{"iam:DeleteRole"} })
	a.Ask(a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, ready)

	a.Hub.Remove(t, a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, stalled, "not authorized to perform: iam:DeleteRole")
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Denied = nil })
	a.Ask(a.RoleConfig)
	a.Hub.AwaitGone(t, a.RoleConfig)
	require.Empty(t, a.Inventory())
}

func TestAFullAccountStallsAndKeepsNothing(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Roles = 5 })
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, stalled, "Cannot exceed quota for RolesPerAccount")
	a.Delete(a.RoleConfig)
	require.Empty(t, a.Inventory())
}

func TestThrottlingAndALongLagOnlyDelay(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) {
		behavior.IAMRate = 5
		behavior.Lag = 2 * time.Second
	})
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, ready)
	require.Equal(t, allOfARoleConfig, a.Kinds())
	wasRefused := func(call simulator.Call) bool {
		return call.Action == "GetRole" && call.Status == http.StatusBadRequest
	}
	require.True(t, slices.ContainsFunc(a.Calls(), wasRefused), "nothing was throttled")
	a.Delete(a.RoleConfig)
	require.Empty(t, a.Inventory())
}

func TestADeletionWaitsForWhatCannotBeSeenYet(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Lag = time.Hour })
	a.Put(testenv.RoleConfig("", ""))
	testenv.Eventually(t, func(t testenv.T) { require.Equal(t, 1, a.Kinds()["oidc_provider"]) })
	a.Hub.Remove(t, a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, waiting, "whether the OIDC provider has been created")
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Lag = 0 })
	a.Hub.AwaitGone(t, a.RoleConfig)
	require.Empty(t, a.Inventory())
}

func TestAnOIDCConfigurationWhoseReplyIsLostIsReportedByName(t *testing.T) {
	a := withoutLag(t)
	a.Inject(http.MethodPost, "/oidc_configs$", simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true})
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, ready, "may have left the OIDC configuration")
	message := a.Hub.Outcome(t, a.RoleConfig).Message

	a.Delete(a.RoleConfig)
	left := a.Inventory()
	require.Len(t, left, 1)
	id := strings.TrimPrefix(left[0], "oidc_config ")
	require.Contains(t, message, id)
	a.Hub.AwaitEvent(t, a.ID, id)
}

func TestANewObjectFindsItsOIDCConfigurationInTheRoles(t *testing.T) {
	a := withoutLag(t)
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, ready)
	id := a.Hub.Field(t, a.RoleConfig, "status", "oidcID")
	a.Hub.Edit(t, a.RoleConfig, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"Orphan"}}}`)
	a.Delete(a.RoleConfig)
	a.Calls()

	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, ready)
	require.Equal(t, id, a.Hub.Field(t, a.RoleConfig, "status", "oidcID"))
	require.Empty(t, a.AWSWrites())
	require.Equal(t, allOfARoleConfig, a.Kinds())

	// The deletion goes on after the configuration is gone.
	a.Inject(http.MethodDelete, "/oidc_configs/", simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true})
	a.Delete(a.RoleConfig)
	require.Empty(t, a.Inventory())
}

func TestAnUnmanagedConfigurationStaysAndItsProviderGoes(t *testing.T) {
	a := withoutLag(t)
	a.PutUnseeded(testenv.RoleConfig("", "oidcID: own$ID"))
	a.Hub.Await(t, a.RoleConfig, stalled, "no OIDC configuration own"+a.ID)
	a.Put(testenv.RoleConfig("", "oidcID: own$ID"))
	a.Ask(a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, ready)
	require.Equal(t, map[string]int{"role": 11, "oidc_provider": 1}, a.Kinds())

	a.Calls()
	a.Delete(a.RoleConfig)
	require.Empty(t, a.Writes())
	require.Empty(t, a.Inventory())
}

func TestTheOCMRoleIsKeptByDefaultAndUsedByTheNext(t *testing.T) {
	a := withoutLag(t)
	a.SetBehavior(func(behavior *rosa.Behavior) { behavior.NoAdministrator = true })
	a.Put(testenv.OCMRoleConfig("profile: Admin"))
	a.Hub.Await(t, a.OCMRoleConfig, stalled, "takes an administrator")
	a.SetBehavior(func(behavior *rosa.Behavior) { behavior.NoAdministrator = false })
	a.Ask(a.OCMRoleConfig)
	a.Hub.Await(t, a.OCMRoleConfig, ready, "ManagedOpenShift-OCM-Role-")
	all := map[string]int{"role": 1, "policy": 2, "ocm_role_link": 1}
	require.Equal(t, all, a.Kinds())
	a.Delete(a.OCMRoleConfig)
	require.Equal(t, all, a.Kinds())

	for _, prefix := range []string{"ManagedOpenShift", "other"} {
		a.Put(strings.Replace(testenv.OCMRoleConfig("deletionPolicy: Delete, rolePrefix: "+prefix),
			"metadata: {name: $ID}", "metadata: {name: $ID-second}", 1))
		a.Hub.Await(t, a.OCMRoleConfig+"-second", ready, "ManagedOpenShift-OCM-Role-")
		a.Delete(a.OCMRoleConfig + "-second")
		require.Equal(t, all, a.Kinds())
	}

	a.Put(testenv.OCMRoleConfig("profile: Admin, deletionPolicy: Delete"))
	a.Hub.Await(t, a.OCMRoleConfig, ready)
	a.Delete(a.OCMRoleConfig)
	require.Empty(t, a.Inventory())
}

func TestNothingIsDeletedWhileAClusterUsesIt(t *testing.T) {
	a := testenv.NewROSA(t).WithAWS()
	a.Freeze(true)
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.AssumeLag = time.Hour })
	a.Put(testenv.ControlPlaneByReference("endpointAccess: Private"))
	a.Await(stalled, "does not exist; create it")
	a.Put(testenv.OCMRoleConfig("deletionPolicy: Delete") + testenv.RoleConfig("trustPolicyExternalID: mine", "") +
		testenv.Network("availabilityZones: [eu-west-1c, eu-west-1a]"))
	a.Await(retrying, "roles may be too new", "Failed to assume")
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.AssumeLag = 0 })
	a.Await(waiting, "validating")
	before := a.Inventory()

	prerequisites := []string{a.OCMRoleConfig, a.RoleConfig, a.Network}
	for _, name := range prerequisites {
		a.Hub.Remove(t, name)
		a.Hub.Await(t, name, stalled, "it is kept, since", "uses it")
	}

	// The hub forgets the cluster, so that only the clouds know of it.
	a.Hub.Edit(t, a.ControlPlane, `{"metadata":{"annotations":{"slipway.dev/deletion-policy":"Orphan"}}}`)
	a.Delete(a.Cluster)
	a.Hub.Await(t, a.RoleConfig, stalled, "the cluster "+a.ID+" uses it")
	a.Hub.Await(t, a.Network, waiting, "until nothing is left in the VPC", "i-")
	require.Equal(t, before, a.Inventory())

	require.NoError(t, a.Hub.Simulator.ROSA.Uninstall(a.ID))
	a.Freeze(false)
	a.Ask(a.RoleConfig)
	a.Ask(a.OCMRoleConfig)
	a.Hub.AwaitGone(t, prerequisites...)
	require.Empty(t, a.Inventory())
}

// An idle cluster makes 2.33 of the 3 calls that it may in ten minutes. The rest is for what it depends on.
func TestIdleRolesAndANetworkFitIntoTheClustersBudget(t *testing.T) {
	a := withoutLag(t)
	a.Put(testenv.OCMRoleConfig("") + testenv.RoleConfig("", "") + testenv.Network("availabilityZoneCount: 1"))
	all := []string{a.OCMRoleConfig, a.RoleConfig, a.Network}
	for _, name := range all {
		a.Hub.Await(t, name, ready)
	}
	asIfIdle(a)
	a.Calls()
	for _, name := range all {
		a.Ask(name)
		a.Hub.Await(t, name, ready)
	}
	calls := len(a.Calls())
	t.Log(calls, "calls read everything once")
	require.Greater(t, calls, 22)
	require.Less(t, float64(calls)/float64(cloud.RareInterval/(10*time.Minute)), 3-2.33)
}

func TestAnotherAccountProvesNothing(t *testing.T) {
	a := withoutLag(t)
	a.Put(testenv.RoleConfig("", ""))
	a.Hub.Await(t, a.RoleConfig, ready)
	a.Put(`{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: AWSClusterRoleIdentity, metadata: {name: $ID},
		spec: {roleARN: "arn:aws:iam::999999999999:role/ops", allowedNamespaces: {}}}`)
	useIdentity := func(kind string) {
		a.Hub.Edit(t, a.RoleConfig, `{"spec":{"identityRef":{"kind":"`+kind+`"}}}`)
	}
	useIdentity("AWSClusterRoleIdentity")
	a.Hub.Remove(t, a.RoleConfig)
	a.Hub.Await(t, a.RoleConfig, stalled, "its resources are in the AWS account 123456789012")
	useIdentity("AWSClusterStaticIdentity")
	a.Hub.AwaitGone(t, a.RoleConfig)
	require.Empty(t, a.Inventory())
}
