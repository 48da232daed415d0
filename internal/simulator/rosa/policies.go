package rosa

import (
	"fmt"
	"strings"
)

// The roles from which Red Hat assumes a customer's.
const (
	redHatAccount      = "710019948333"
	installerPrincipal = "RH-Managed-OpenShift-Installer"
	supportPrincipal   = "RH-Technical-Support-Simulated"
)

func redHatRole(name string) string { return "arn:aws:iam::" + redHatAccount + ":role/" + name }

func managedPolicy(name string) string { return "arn:aws:iam::aws:policy/service-role/" + name }

type operator struct{ request, namespace, name, policy, serviceAccounts string }

var operators = []operator{
	{"ingress_operator_cloud_credentials", "openshift-ingress-operator", "cloud-credentials",
		"ROSAIngressOperatorPolicy", "ingress-operator"},
	{"image_registry_installer_cloud_credentials", "openshift-image-registry", "installer-cloud-credentials",
		"ROSAImageRegistryOperatorPolicy", "cluster-image-registry-operator registry"},
	{"cluster_csi_drivers_ebs_cloud_credentials", "openshift-cluster-csi-drivers", "ebs-cloud-credentials",
		"ROSAAmazonEBSCSIDriverOperatorPolicy", "aws-ebs-csi-driver-operator aws-ebs-csi-driver-controller-sa"},
	{"cloud_network_config_controller_cloud_credentials", "openshift-cloud-network-config-controller",
		"cloud-credentials", "ROSACloudNetworkConfigOperatorPolicy", "cloud-network-config-controller"},
	{"kube_controller_manager_credentials", "kube-system", "kube-controller-manager",
		"ROSAKubeControllerPolicy", "kube-controller-manager"},
	{"capa_controller_manager_credentials", "kube-system", "capa-controller-manager",
		"ROSANodePoolManagementPolicy", "capa-controller-manager"},
	{"control_plane_operator_credentials", "kube-system", "control-plane-operator",
		"ROSAControlPlaneOperatorPolicy", "control-plane-operator"},
	{"kms_provider_credentials", "kube-system", "kms-provider", "ROSAKMSProviderPolicy", "kms-provider"},
}

// stsPolicyDocument has either an ARN or a document.
type stsPolicyDocument struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	ARN     string `json:"arn,omitempty"`
	Details string `json:"details,omitempty"`
}

func listSTSPolicies(c *call) reply {
	allow := func(format string, args ...any) string {
		return `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", ` + fmt.Sprintf(format, args...) + `}]}`
	}
	trustRedHat := func(role, more string) string {
		principal := "arn:aws:iam::%{aws_account_id}:role/" + role
		return allow(`"Principal": {"AWS": [%q]}, "Action": ["sts:AssumeRole"]%s`, principal, more)
	}
	permit := func(action string) string { return allow(`"Action": [%q], "Resource": "*"`, action) }

	all := []stsPolicyDocument{
		{"sts_installer_trust_policy", "AccountRole", "", trustRedHat(installerPrincipal, "")},
		{"sts_support_trust_policy", "AccountRole", "", trustRedHat(supportPrincipal, "")},
		{"sts_instance_worker_trust_policy", "AccountRole", "",
			allow(`"Principal": {"Service": ["ec2.amazonaws.com"]}, "Action": ["sts:AssumeRole"]`)},
		{"sts_hcp_installer_permission_policy", "AccountRole", managedPolicy("ROSAInstallerPolicy"), ""},
		{"sts_hcp_support_permission_policy", "AccountRole", managedPolicy("ROSASRESupportPolicy"), ""},
		{"sts_hcp_instance_worker_permission_policy", "AccountRole", managedPolicy("ROSAWorkerInstancePolicy"), ""},
		{"operator_iam_role_policy", "OperatorRole", "", allow("%s",
			`"Principal": {"Federated": "%{oidc_provider_arn}"}, "Action": "sts:AssumeRoleWithWebIdentity", `+
				`"Condition": {"StringEquals": {"%{issuer_url}:sub": ["%{service_accounts}"]}}`)},
		{"sts_ocm_trust_policy", "OCMRole", "", trustRedHat(installerPrincipal,
			`, "Condition": {"StringEquals": {"sts:ExternalId": "%{ocm_organization_id}"}}`)},
		{"sts_ocm_no_console_permission_policy", "OCMRole", "", permit("iam:GetRole")},
		{"sts_ocm_permission_policy", "OCMRole", "", permit("iam:ListRoles")},
		{"sts_ocm_admin_permission_policy", "OCMRole", "", permit("iam:CreateRole")},
	}
	for _, each := range operators {
		id := "openshift_hcp_" + each.request + "_policy"
		all = append(all, stsPolicyDocument{ID: id, Type: "OperatorRole", ARN: managedPolicy(each.policy)})
	}
	return search(c, all, func(d stsPolicyDocument) map[string]string {
		return map[string]string{"policy_type": d.Type}
	})
}

type credentialRequestDocument struct {
	Name     string `json:"name"`
	Operator struct {
		Namespace       string   `json:"namespace"`
		Name            string   `json:"name"`
		ServiceAccounts []string `json:"service_accounts"`
	} `json:"operator"`
}

func listCredentialRequests(c *call) reply {
	if c.request.URL.Query().Get("is_hypershift") != "true" {
		return badRequest("Only hosted control planes are simulated")
	}
	var all []credentialRequestDocument
	for _, each := range operators {
		d := credentialRequestDocument{Name: each.request}
		d.Operator.Namespace = each.namespace
		d.Operator.Name = each.name
		d.Operator.ServiceAccounts = strings.Fields(each.serviceAccounts)
		all = append(all, d)
	}
	return page(c, all)
}
