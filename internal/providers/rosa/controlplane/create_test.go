package controlplane_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestEachFailureIsNamedAndCorrectingItRecovers(t *testing.T) {
	r := testenv.NewROSA(t)
	putUnseeded := func(fields string) { r.Hub.Put(t, r.Text(testenv.ControlPlaneWith(t, fields))) }
	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.RejectCredentials = true })
	r.Declare("credentialsSecretRef: {name: own}")
	r.Await(stalled, "create Secret $ID/own")
	putSecret := func(keys string) {
		r.Put(`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: own}, stringData: {` + keys + `}}`)
	}
	putSecret("ocmClientID: $ID.wrong")
	r.Await(stalled, "needs the keys ocmClientID and ocmClientSecret")
	putSecret("ocmClientID: $ID.wrong, ocmClientSecret: hunter2")
	r.Await(stalled, "the credentials were rejected: unauthorized_client: Invalid client")

	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.RejectCredentials = false })
	r.Calls()
	putUnseeded("credentialsSecretRef: {name: own}, version: 4.99.0")
	putSecret(`ocmClientID: "", ocmClientSecret: "", ocmToken: "$ID.offline\n",
		ocmApiUrl: "https://api.example.com", ocmTokenUrl: "https://sso.example.com/token"`)
	r.Await(stalled, "no version 4.99.0")
	testenv.Eventually(t, func(t testenv.T) {
		require.True(t, slices.ContainsFunc(r.Calls(), func(call simulator.Call) bool {
			return call.Host == "sso.example.com" && call.Path == "/token"
		}))
	})

	putUnseeded("credentialsSecretRef: {name: own}, subnets: [subnet-$ID, subnet-public]")
	r.Await(stalled, "Subnet 'subnet-$ID' was not found", "CLUSTERS-MGMT-400, operation ")
	putUnseeded("credentialsSecretRef: {name: own}, workerRoleARN: @$ID")
	r.Await(stalled, "the install has failed: OCM3999: The worker role")
	require.Len(t, r.Writes()["POST /clusters"], 2, "a refused create is not repeated")

	putUnseeded("credentialsSecretRef: {name: own}")
	r.Await(ready)
	require.Equal(t, []string{"cluster " + r.ID, "node_pool workers", "identity_provider cluster-admin"}, r.Inventory())
	r.Teardown()
}

func TestACreateWhoseReplyIsLostIsNotRepeated(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Freeze(true)
	r.Inject(http.MethodPost, "/clusters$", simulator.Fault{Status: http.StatusBadGateway, CarriedOut: true})
	r.Declare("")
	r.Await(waiting, "validating")
	r.RequireWrites(map[string]string{"POST /clusters": ""})
	r.Teardown()
}

func TestAClusterIsNotLeakedIfItsObjectIsDeletedRightAfterALostReply(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Freeze(true)
	r.Inject(http.MethodPost, "/clusters$", simulator.Fault{Status: http.StatusGatewayTimeout, CarriedOut: true})
	r.Declare("")
	testenv.Eventually(t, func(t testenv.T) { require.NotEmpty(t, r.Inventory()) })
	r.Teardown()
}

func TestAThrottledCallWaitsAsLongAsItIsTold(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Freeze(true)
	r.Inject(http.MethodPost, "/clusters$", simulator.Fault{Status: http.StatusTooManyRequests, RetryAfter: "4"})
	r.Declare("")
	r.Await(retrying, "An injected fault")
	r.Ask(r.ControlPlane)
	r.Await(waiting, "validating")
	calls := r.Calls()
	throttled := slices.IndexFunc(calls, func(call simulator.Call) bool {
		return call.Status == http.StatusTooManyRequests
	})
	require.GreaterOrEqual(t, calls[throttled+1].Time.Sub(calls[throttled].Time), 4*time.Second)
	r.Teardown()
}

func TestEachObjectUsesItsOwnAWSIdentity(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Freeze(true)
	const kind = "---\n{apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: "
	const otherAccount = "arn:aws:iam::999999999999:role/deployer"
	role := func(allowed string) {
		r.Put(kind + `AWSClusterRoleIdentity, metadata: {name: $ID}, spec: {
			roleARN: "` + otherAccount + `", externalID: shared, sessionName: session, durationSeconds: 900,
			sourceIdentityRef: {kind: AWSClusterStaticIdentity, name: $ID}, allowedNamespaces: ` + allowed + `}}`)
	}
	r.Declare("identityRef: {kind: AWSClusterRoleIdentity, name: $ID}")
	r.Await(stalled, "AWSClusterRoleIdentity $ID does not exist")
	role("{list: [elsewhere], selector: {}}")
	r.Await(stalled, "may not be used from the namespace $ID")
	r.Put(kind + `AWSClusterStaticIdentity, metadata: {name: $ID}, spec: {secretRef: $ID, allowedNamespaces: {}}}`)
	role("{selector: {matchLabels: {kubernetes.io/metadata.name: $ID}}}")
	r.Await(stalled, "Secret slipway-system/$ID must exist")
	r.Calls()

	r.Put("{apiVersion: v1, kind: Namespace, metadata: {name: slipway-system}}\n---\n" +
		`{apiVersion: v1, kind: Secret, metadata: {namespace: slipway-system, name: $ID},
			stringData: {AccessKeyID: $ID.key, SecretAccessKey: hunter2}}`)
	r.Await(waiting, "validating")
	var bodies string
	for _, call := range r.Calls() {
		bodies += string(call.Body)
	}
	require.Contains(t, bodies,
		`"DurationSeconds":"900","ExternalId":"shared","RoleArn":"`+otherAccount+`","RoleSessionName":"session"`)
	// That role is not in the cluster's account, so it assumes the installer's.
	require.Contains(t, bodies, `"rosa_creator_arn":"`+testenv.Role("installer")+`"`)
	require.NotContains(t, bodies, "hunter2")
	r.Teardown()
}

func TestARefusedCreateNamesAMissingOCMRole(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Freeze(true)
	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.NoOCMRole = true })
	r.Declare("")
	r.Await(stalled, "not authorized", "AWS account 123456789012 has no OCM role", "rosa create ocm-role")

	r.SetBehavior(func(behavior *rosa.Behavior) { behavior.NoOCMRole = false })
	r.Ask(r.ControlPlane)
	r.Await(waiting, "validating")
	r.Teardown()
}
