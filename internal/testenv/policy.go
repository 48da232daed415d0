package testenv

import (
	"context"
	"fmt"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Deny creates an admission policy that rejects some operations on a resource in one namespace, and waits until it is
// in effect. A rejection has the status 422, and the message "denied by NAME". lift removes the policy.
func (a *API) Deny(t T, name, operations, resource, namespace string) (lift func()) {
	// The policy also covers one ConfigMap, which shows when it has taken effect.
	a.Put(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %[4]s}}
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], operations: [%[2]s], resources: [%[3]s]}
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [%[1]s]}
  validations: [{expression: "false", message: denied by %[1]s}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {policyName: %[1]s, validationActions: [Deny]}`, name, operations, resource, namespace))
	probe := func() error {
		return a.Create(context.Background(), named("ConfigMap "+namespace+"/"+name), client.DryRunAll)
	}
	Eventually(t, func(t T) { require.ErrorContains(t, probe(), "denied by "+name) })
	return func() {
		a.Remove(t, "ValidatingAdmissionPolicyBinding "+name)
		a.Remove(t, "ValidatingAdmissionPolicy "+name)
		Eventually(t, func(t T) { require.NoError(t, probe()) })
	}
}

// ProtectKubeSystem denies every write in kube-system to an object with some label, as GKE Autopilot does to all.
func (a *API) ProtectKubeSystem(t T, label, value string) {
	a.Put(t, fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: protect-%[2]s}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
    objectSelector: {matchLabels: {%[1]s: %[2]s}}
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"], scope: Namespaced}]
  validations: [{expression: "false", reason: Forbidden, message: kube-system is managed}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: protect-%[2]s}
spec: {policyName: protect-%[2]s, validationActions: [Deny]}`, label, value))

	Eventually(t, func(t T) {
		probe := named("ConfigMap kube-system/probe")
		probe.SetLabels(map[string]string{label: value})
		require.ErrorContains(t, a.Create(context.Background(), probe, client.DryRunAll), "kube-system is managed")
	})
}
