package plan

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// managedObject parses an object's fields. managers alternates between a manager's name and its set of fields.
func managedObject(t *testing.T, fields string, managers ...string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	require.NoError(t, utilyaml.Unmarshal([]byte("{apiVersion: v1, "+fields+"}"), &object.Object))
	var entries []metav1.ManagedFieldsEntry
	for i := 0; i < len(managers); i += 2 {
		entry := metav1.ManagedFieldsEntry{Manager: managers[i], Operation: "Apply", FieldsV1: &metav1.FieldsV1{}}
		entry.FieldsV1.SetRawBytes([]byte(managers[i+1]))
		entries = append(entries, entry)
	}
	object.SetManagedFields(entries)
	return object
}

func TestOnlyAPredecessorsOwnFieldsGo(t *testing.T) {
	const fields = `metadata: {annotations: {meta.helm.sh/release-name: app}},
  data: {ours: a, old: a, plain: a, shared: a, theirs: a}, probe: {get: {path: a, scheme: default}}`
	live := managedObject(t, fields,
		"slipway", `{"f:data":{"f:ours":{}}}`,
		"helm", `{"f:metadata":{"f:annotations":{"f:meta.helm.sh/release-name":{}}},
			"f:data":{"f:ours":{},"f:old":{},"f:shared":{}},"f:stringData":{"f:plain":{}},
			"f:probe":{"f:get":{"f:path":{}}}}`,
		"operator", `{"f:data":{"f:shared":{},"f:theirs":{}}}`)

	for succession, keepMarks := range map[Succession]bool{InheritFromHelm: true, InheritFromInstaller: false} {
		result, err := WithoutInherited(live, succession)
		require.NoError(t, err)
		require.Equal(t, map[string]any{"ours": "a", "shared": "a", "theirs": "a"}, result.Object["data"])
		require.NotContains(t, result.Object, "probe")
		require.Equal(t, keepMarks, result.GetAnnotations()["meta.helm.sh/release-name"] != "")
	}
}

func TestATakeOverInheritsFromTheToolThatInstalledTheObject(t *testing.T) {
	const (
		old    = `{"f:data":{"f:old":{}}}`
		marked = `{"f:data":{"f:old":{}},"f:metadata":{"f:annotations":{"f:meta.helm.sh/release-name":{}}}}`
		mark   = `{"f:metadata":{"f:annotations":{"f:meta.helm.sh/release-name":{}}}}`
	)
	for name, test := range map[string]struct {
		managers []string
		goes     bool
	}{
		"kubectl apply":                  {[]string{"kubectl-client-side-apply", old}, true},
		"Flux":                           {[]string{"kustomize-controller", old}, true},
		"Argo CD":                        {[]string{"argocd-controller", old}, true},
		"a program with Helm built in":   {[]string{"terraform-provider-helm_v2.17.0", marked}, true},
		"kubectl apply on top of Helm":   {[]string{"helm", mark, "kubectl-client-side-apply", old}, false},
		"kubectl edit, with Helm's mark": {[]string{"kubectl-edit", marked}, false},
		"an operator":                    {[]string{"operator", old}, false},
	} {
		managers := append([]string{"slipway", `{"f:data":{"f:ours":{}}}`}, test.managers...)
		live := managedObject(t, "data: {ours: a, old: a}", managers...)
		result, err := WithoutInherited(live, InheritFromInstaller)
		require.NoError(t, err)
		_, stays, _ := unstructured.NestedString(result.Object, "data", "old")
		require.Equal(t, test.goes, !stays, name)
	}
}

func TestObstacles(t *testing.T) {
	const (
		ports      = "spec: {ports: [{port: 81, name: web}, {port: 90, name: extra}]}"
		theirPorts = `{"f:spec":{"f:ports":{"k:{\"port\":81}":{"f:name":{}},"k:{\"port\":90}":{"f:name":{}}}}}`
	)
	for name, test := range map[string]struct {
		wanted, live, theirs string
		field                string
		cause                metav1.CauseType
		want                 string
	}{
		"a default": {
			wanted: "spec: {strategy: {type: b}}", live: "spec: {strategy: {type: a, rolling: {surge: 1}}}",
			theirs: "{}", field: "spec.strategy.rolling", want: ".spec.strategy.rolling",
		},
		"the other of two fields": {
			wanted: "spec: {probe: {tcp: {}}}", live: "spec: {probe: {http: {port: 1}}, paused: true}",
			theirs: `{"f:spec":{"f:paused":{},"f:probe":{"f:http":{"f:port":{}}}}}`,
			field:  "spec.probe.tcp", cause: metav1.CauseTypeForbidden, want: ".spec.probe.http",
		},
		"not a limit that a request exceeds": {
			wanted: "spec: {resources: {requests: {cpu: 2}}}", live: "spec: {resources: {limits: {cpu: 1}}}",
			theirs: `{"f:spec":{"f:resources":{"f:limits":{"f:cpu":{}}}}}`,
			field:  "spec.resources.requests", cause: metav1.CauseTypeFieldValueInvalid,
		},
		"not everything beside a field of the spec": {
			wanted: "spec: {selector: b}", live: "spec: {selector: a, paused: true}",
			theirs: `{"f:spec":{"f:paused":{}}}`, field: "spec.selector",
		},
		"only the item with the same name": {
			wanted: "spec: {ports: [{port: 80, name: web}]}", live: ports, theirs: theirPorts,
			field: "spec.ports[2].name", cause: metav1.CauseTypeFieldValueDuplicate, want: ".spec.ports[port=81]",
		},
		"no item for an invalid value": {
			wanted: "spec: {ports: [{port: 80, name: web}]}", live: ports, theirs: theirPorts,
			field: "spec.ports[0].name", cause: metav1.CauseTypeFieldValueInvalid,
		},
	} {
		t.Run(name, func(t *testing.T) {
			live := managedObject(t, test.live, "kubectl-edit", test.theirs)
			owners, err := FieldOwnersOf(live)
			require.NoError(t, err)
			causes := []metav1.StatusCause{{Type: test.cause, Field: test.field}}
			require.Equal(t, test.want, owners.Obstacles(managedObject(t, test.wanted), live, causes).String())
		})
	}
}

func TestKeepAdditions(t *testing.T) {
	account := func(names string, managers ...string) *unstructured.Unstructured {
		return managedObject(t, "kind: ServiceAccount, imagePullSecrets: ["+names+"]", managers...)
	}
	const list = `{"f:imagePullSecrets":{}}`
	known, err := KeepAdditions(account("own"), account("own, added", "platform", list), nil, true)
	require.NoError(t, err)

	for name, test := range map[string]struct {
		live, manager string
		known         []string
		isUpgrade     bool
		want          string
	}{
		"the platform's order":      {live: "added, own", manager: "platform", want: "[added own]"},
		"an edit with kubectl":      {live: "own, added", manager: "kubectl-edit", want: "[own]"},
		"a replaced item":           {live: "other", manager: "platform", want: "[own]"},
		"a removed item":            {live: "added", manager: "kubectl-edit", known: known, want: "[own added]"},
		"a removed addition":        {live: "own", manager: "platform", known: known, want: "[own]"},
		"an item of an old version": {live: "own, old, added", known: known, isUpgrade: true, want: "[own added]"},
	} {
		t.Run(name, func(t *testing.T) {
			wanted := account("own")
			_, err := KeepAdditions(wanted, account(test.live, test.manager, list), test.known, !test.isUpgrade)
			require.NoError(t, err)
			require.Equal(t, test.want, fmt.Sprint(wanted.Object["imagePullSecrets"]))
		})
	}
}
