package controlplane_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	ready    = lifecycle.StateReady
	waiting  = lifecycle.StateWaiting
	stalled  = lifecycle.StateStalled
	retrying = lifecycle.StateRetrying
)

// Parts of a spec. Between them, they set every field that the smallest spec does not.
const (
	immutableFields = `
		domainPrefix: prefix,
		availabilityZones: [eu-west-1a, eu-west-1b],
		subnets: [subnet-a, subnet-b],
		trustPolicyExternalID: external,
		billingAccount: "210987654321",
		fips: Enabled,
		etcdEncryptionKMSARN: key,
		endpointAccess: Private,
		additionalTags: {team: web},
		provisionShardID: shard,
		network: {
			machineCIDR: 10.1.0.0/16, podCIDR: 10.4.0.0/14, serviceCIDR: 172.31.0.0/16,
			hostPrefix: 24, networkType: Other},
		defaultMachinePoolSpec: {
			instanceType: m6i.xlarge, volumeSize: 75, autoscaling: {minReplicas: 0, maxReplicas: 4}}, `
	mutableFields = `
		channelGroup: fast,
		auditLogRoleARN: @audit,
		autoNode: {mode: Enabled, roleARN: @karpenter},
		deleteProtection: Enabled,
		clusterRegistryConfig: {
			additionalTrustedCAs: {registry: pem},
			allowedRegistriesForImport: [{domainName: import, insecure: true}],
			registrySources: {allowedRegistries: [a], insecureRegistries: [i]}},
		cloudWatchlogForwarder: {
			applications: [etcd], groupLogIDs: [api], cloudWatchLogRoleArn: @logs, cloudWatchLogGroupName: group},
		s3LogForwarder: {
			applications: [oauth], groupLogIDs: [scheduler], s3ConfigBucketName: bucket, s3ConfigBucketPrefix: logs}`
	editedFields = `
		channel: eus-4.18,
		autoNode: {mode: Enabled, roleARN: @other},
		deleteProtection: Disabled,
		clusterRegistryConfig: {registrySources: {blockedRegistries: [b], insecureRegistries: [i]}},
		s3LogForwarder: {applications: [oauth], s3ConfigBucketName: other}`
	externalAuth = `
		enableExternalAuthProviders: true,
		externalAuthProviders: [{
			name: corp,
			issuer: {
				issuerURL: "https://id.example.com", audiences: [openshift, id],
				issuerCertificateAuthority: {name: issuer}},
			oidcClients: [{
				componentName: console, componentNamespace: openshift-console,
				clientID: id, clientSecret: {name: console}, extraScopes: [email]}],
			claimMappings: {
				username: {claim: email, prefixPolicy: Prefix, prefix: "u:"},
				groups: {claim: groups, prefix: "g:"}},
			claimValidationRules: [{type: RequiredClaim, requiredClaim: {claim: hd, requiredValue: example.com}}]}]`
	smallestExternalAuth = `
		enableExternalAuthProviders: true,
		externalAuthProviders: [{name: corp, issuer: {issuerURL: "https://id.example.com", audiences: [id]}}]`
)

// trustedCAsHash is stored on a cluster, so it must stay the same in later releases.
const trustedCAsHash = "c1f9557295"

// Parts of the body of every create.
const (
	roles = `
		auto_mode: true,
		role_arn: @installer,
		support_role_arn: @support,
		instance_iam_roles: {worker_role_arn: @worker},
		oidc_config: {id: oidc},
		operator_iam_roles: [
			{namespace: openshift-ingress-operator, name: cloud-credentials, role_arn: @ingress},
			{namespace: openshift-image-registry, name: installer-cloud-credentials, role_arn: @registry},
			{namespace: openshift-cluster-csi-drivers, name: ebs-cloud-credentials, role_arn: @storage},
			{namespace: openshift-cloud-network-config-controller, name: cloud-credentials, role_arn: @network},
			{namespace: kube-system, name: kube-controller-manager, role_arn: @cloud},
			{namespace: kube-system, name: capa-controller-manager, role_arn: @pools},
			{namespace: kube-system, name: control-plane-operator, role_arn: @operator},
			{namespace: kube-system, name: kms-provider, role_arn: @kms}]`
	commonFields = `
		name: $ID,
		product: {id: rosa},
		hypershift: {enabled: true},
		multi_az: true,
		region: {id: eu-west-1}`
	properties = `
		rosa_creator_arn: "arn:aws:iam::123456789012:user/simulated",
		slipway_hub_id: test-hub,
		slipway_owner_namespace: $ID,
		slipway_owner_name: c`
)

func TestTheRequestTestsSetEveryField(t *testing.T) {
	var all string
	for _, fields := range []string{immutableFields + mutableFields, editedFields, externalAuth} {
		all += testenv.ControlPlaneWith(t, fields)
	}
	require.Equal(t, []string{
		"spec.controlPlaneEndpoint.host", "spec.controlPlaneEndpoint.port", // Written by the controller.
		"spec.credentialsSecretRef.name",                 // In the tests of credentials.
		"spec.identityRef.kind", "spec.identityRef.name", // In the tests of AWS identities.
		"spec.rosaNetworkRef.name", "spec.rosaRoleConfigRef.name", // In the tests of package roles.
		"spec.versionGate", // In the tests of upgrades.
	}, testenv.UnsetFields(t, rosav1.GroupVersion.WithKind("ROSAControlPlane").GroupKind(), all))
}

func TestTheSmallestSpecIsSent(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Freeze(true)
	r.Declare(`availabilityZones: [eu-west-1a, eu-west-1b, eu-west-1c],
		subnets: [subnet-a, subnet-b, subnet-c, subnet-public]`)
	r.Await(waiting, "validating")
	r.RequireWrites(map[string]string{"POST /clusters": `{` + commonFields + `,
		properties: {` + properties + `},
		version: {id: openshift-v4.18.1, channel_group: stable},
		api: {listening: external},
		ingresses: {items: [{default: true, listening: external}]},
		nodes: {availability_zones: [eu-west-1a, eu-west-1b, eu-west-1c], compute: 3},
		aws: {
			account_id: "123456789012",
			billing_account_id: "123456789012",
			subnet_ids: [subnet-a, subnet-b, subnet-c, subnet-public],
			sts: {` + roles + `}}}`})
	r.Teardown()
}

func TestEveryFieldIsSentAndAnEditSendsOnlyWhatChanged(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Declare(immutableFields + mutableFields)
	r.Await(ready)
	r.RequireWrites(map[string]string{
		"POST /clusters": `{` + commonFields + `,
			domain_prefix: prefix,
			properties: {provision_shard_id: shard, slipway_trusted_cas: "` + trustedCAsHash + `", ` + properties + `},
			version: {id: openshift-v4.18.1-fast, channel_group: fast},
			fips: true,
			etcd_encryption: true,
			api: {listening: internal},
			ingresses: {items: [{default: true, listening: internal}]},
			network: {
				machine_cidr: 10.1.0.0/16, pod_cidr: 10.4.0.0/14, service_cidr: 172.31.0.0/16,
				host_prefix: 24, type: Other},
			nodes: {
				availability_zones: [eu-west-1a, eu-west-1b],
				compute_machine_type: {id: m6i.xlarge},
				compute_root_volume: {aws: {size: 75}},
				autoscale_compute: {min_replicas: 0, max_replicas: 4}},
			registry_config: {
				additional_trusted_ca: {registry: pem},
				allowed_registries_for_import: [{domain_name: import, insecure: true}],
				registry_sources: {allowed_registries: [a], insecure_registries: [i]}},
			aws: {
				account_id: "123456789012",
				billing_account_id: "210987654321",
				subnet_ids: [subnet-a, subnet-b],
				private_link: true,
				tags: {team: web},
				etcd_encryption: {kms_key_arn: key},
				audit_log: {role_arn: @audit},
				sts: {external_id: external, ` + roles + `}}}`,
		"PATCH /clusters/delete_protection": `{enabled: true}`,
		"PATCH /clusters": `{
			auto_node: {mode: enabled}, aws: {auto_node: {role_arn: @karpenter}}}`,
		"POST /clusters/groups/cluster-admins/users": `{id: $ID-capi-admin}`,
		"POST /clusters/identity_providers": `{
			name: cluster-admin,
			type: HTPasswdIdentityProvider,
			htpasswd: {users: {items: [{username: $ID-capi-admin, password: "***"}]}}}`,
		"POST /clusters/control_plane/log_forwarders": `{
			applications: [etcd], groups: [{id: api}],
			cloudwatch: {log_distribution_role_arn: @logs, log_group_name: group}}
			---
			{applications: [oauth], groups: [{id: scheduler}], s3: {bucket_name: bucket, bucket_prefix: logs}}`,
	})

	// Defaults that the Red Hat API has filled in are no drift, even when read past the cache.
	r.Ask(r.ControlPlane)
	r.Await(ready)
	r.RequireWrites(nil)

	r.Declare(immutableFields + editedFields)
	r.Await(ready)
	r.RequireWrites(map[string]string{
		"PATCH /clusters/delete_protection": `{enabled: false}`,
		"PATCH /clusters": `{channel: eus-4.18, aws: {auto_node: {role_arn: @other}, audit_log: {role_arn: ""}},
			registry_config: {
				additional_trusted_ca: {},
				allowed_registries_for_import: [],
				registry_sources: {allowed_registries: [], blocked_registries: [b]}}}`,
		"DELETE /clusters/control_plane/log_forwarders": "",
		"PATCH /clusters/control_plane/log_forwarders": `{
			applications: [oauth], groups: [], s3: {bucket_name: other, bucket_prefix: ""}}`,
	})

	r.Declare(immutableFields + `channelGroup: candidate, autoNode: {mode: Enabled, roleARN: @other},
		clusterRegistryConfig: {registrySources: {blockedRegistries: [b], insecureRegistries: [i]}}`)
	r.Await(ready)
	r.RequireWrites(map[string]string{
		"PATCH /clusters": `{version: {channel_group: candidate}}`,
		"DELETE /clusters/control_plane/log_forwarders": "",
	})

	for field, value := range map[string]string{
		"region":                      `"us-east-1"`,
		"subnets":                     `["subnet-a"]`,
		"billingAccount":              `"111111111111"`,
		"additionalTags":              `{"other": "tag"}`,
		"endpointAccess":              `"Public"`,
		"network":                     "null",
		"enableExternalAuthProviders": "true",
		"domainPrefix":                "null",
		"rosaClusterName":             `"other"`,
		"defaultMachinePoolSpec":      `{"volumeSize": 80}`,
	} {
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {%q: %s}}`, field, value))
		err := r.Hub.Patch(t.Context(), r.Hub.Object(t, r.ControlPlane), patch)
		require.ErrorContains(t, err, "spec."+field+": Invalid value: cannot change once the cluster exists")
	}
	r.Teardown()
}

func TestExternalAuthUsesBreakGlassAndFollowsItsSecrets(t *testing.T) {
	r := testenv.NewROSA(t)
	r.Declare(externalAuth)
	r.Await(stalled, "ConfigMap $ID/issuer", "ca-bundle.crt")
	putSecret := func(value string) {
		r.Put(`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: console},
			stringData: {clientSecret: ` + value + `}}`)
	}
	putSecret("first")
	r.Put(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: $ID, name: issuer}, data: {ca-bundle.crt: pem}}`)
	r.Await(ready)
	const auths = "/clusters/external_auth_config/external_auths"
	const provider = `
		issuer: {url: "https://id.example.com", audiences: [openshift, id], ca: pem},
		clients: [{
			id: id, secret: "***", extra_scopes: [email], component: {name: console, namespace: openshift-console}}],
		claim: {
			mappings: {
				username: {claim: email, prefix: "u:", prefix_policy: Prefix},
				groups: {claim: groups, prefix: "g:"}},
			validation_rules: [{claim: hd, required_value: example.com}]}`
	r.RequireWrites(map[string]string{
		"POST /clusters":                         "",
		"POST /clusters/break_glass_credentials": "",
		"POST " + auths:                          `{id: corp, ` + provider + `}`,
	})
	require.Equal(t, true, r.Hub.Field(t, r.ControlPlane, "status", "initialization", "controlPlaneInitialized"))
	testenv.Eventually(t, func(t testenv.T) { require.Contains(t, r.Hub.ConditionTypes(t, r.Cluster), "Available") })

	// A second credential works only under a new user name.
	first := r.Hub.KubeconfigOf(t, r.ID, "c")
	const renewalDue = `{"metadata":{"annotations":{"slipway.dev/renew-after":"2020-01-01T00:00:00Z"}}}`
	r.Hub.Edit(t, r.Text("Secret $ID/c-kubeconfig"), renewalDue)
	testenv.Eventually(t, func(t testenv.T) { require.NotEqual(t, first, r.Hub.KubeconfigOf(t, r.ID, "c")) })
	second := base64.StdEncoding.EncodeToString(r.Hub.KubeconfigOf(t, r.ID, "c"))
	require.Equal(t, second, r.Hub.Field(t, r.Text("Secret $ID/c-bootstrap-kubeconfig"), "data", "value"))
	r.Await(ready)
	r.RequireWrites(map[string]string{"POST /clusters/break_glass_credentials": ""})

	putSecret("rotated")
	r.Ask(r.ControlPlane)
	r.Await(ready)
	r.RequireWrites(map[string]string{"PATCH " + auths + "/corp": `{id: corp, ` + provider + `}`})

	// Empty fields are sent only to clear a value.
	const issuer = `issuer: {url: "https://id.example.com", audiences: [id]`
	r.Declare(smallestExternalAuth)
	r.Await(ready)
	r.RequireWrites(map[string]string{"PATCH " + auths + "/corp": `{id: corp, ` + issuer + `, ca: ""},
		clients: [], claim: {mappings: {}, validation_rules: []}}`})

	r.Declare(strings.Replace(smallestExternalAuth, "corp", "renamed", 1))
	r.Await(ready)
	r.RequireWrites(map[string]string{
		"DELETE " + auths + "/corp": "",
		"POST " + auths:             `{id: renamed, ` + issuer + `}}`,
	})
	r.Teardown()
}

func TestWhatCannotWorkIsRefusedAtAdmission(t *testing.T) {
	r := testenv.NewROSA(t)
	for fields, says := range map[string]string{
		"rosaNetworkRef: {name: a}":                       "spec.subnets: Invalid value: is required without rosaNet",
		"rosaRoleConfigRef: {name: a}":                    "spec.oidcID: Invalid value: is required without rosaRole",
		"fips: Enabled":                                   "needs etcdEncryptionKMSARN",
		"version: v4.18.1":                                "spec.version",
		"channel: fast-4.18, channelGroup: stable":        "contradicts channel",
		"additionalTags: {\"aws:x\": b}":                  "does not start with aws:",
		"autoNode: {mode: Enabled}":                       "needs roleARN",
		strings.Replace(externalAuth, "true", "false", 1): "needs enableExternalAuthProviders",
		strings.Replace(externalAuth, ", id]", "]", 1):    "must be among issuer.audiences",
		"clusterRegistryConfig: {registrySources: {allowedRegistries: [a], blockedRegistries: [b]}}": "not both",
	} {
		require.ErrorContains(t, r.Hub.TryPut(r.Text(testenv.ControlPlaneWith(t, fields))), says)
	}
}
