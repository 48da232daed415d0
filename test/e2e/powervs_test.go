package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestThePowerVSExampleInASimulation(t *testing.T) {
	t.Parallel()
	u := testenv.NewUser(t)
	example := examplePath("powervs.yaml")
	content := read(t, example)
	edited := func(old, replacement string) string {
		return u.Write("edited.yaml", strings.Replace(content, old, replacement, 1))
	}

	refused := u.Expect(2, "up", "--simulate", "-f", edited("  zone: dal10\n", ""))
	require.Contains(t, refused.Stderr, "spec.zone: is required with the annotation")
	require.Regexp(t, `spec.processors: .*quote`, u.Expect(2, "validate", "-f", edited(`"0.5"`, "0.5")).Stderr)

	require.Regexp(t, `power +PowerVS +- +Ready\n +power-workers +pool of 2 `, u.Run("up", "--simulate", "-f", example))
	built := map[string]int{
		"workspace":            1,
		"dhcp_server":          1,
		"image":                1,
		"instance":             3,
		"vpc":                  1,
		"subnet":               3,
		"security_group_rule":  1,
		"load_balancer":        1,
		"load_balancer_member": 1,
		"transit_gateway":      1,
		"connection":           2,
	}
	require.Equal(t, built, kinds(t, u))
	for _, shown := range []string{u.Run("sim", "calls"), u.Run("sim", "inventory")} {
		require.NotContains(t, shown, "replace-me")
		require.Contains(t, shown, `"userData":"***"`)
	}

	u.Run("stop")
	require.Contains(t, u.Run("up", "-f", edited("replicas: 2", "replicas: 1")), "pool of 1")
	const powerVS = "infrastructure.cluster.x-k8s.io/v1beta"
	newer := strings.NewReplacer("replicas: 2", "replicas: 1", powerVS+"2", powerVS+"3").Replace(content)
	u.Run("diff", "-f", u.Write("newer.yaml", newer))
	built["instance"] = 2
	require.Equal(t, built, kinds(t, u))
	require.Contains(t, u.Expect(2, "up", "-f", edited("zone: dal10", "zone: dal12")).Stderr, "spec.zone")

	// The deletion policy of a Cluster also applies to its machines, and `delete` says so.
	const deleting = "kind: Cluster\nmetadata: {name: power}"
	const orphaning = "kind: Cluster\nmetadata: {name: power, annotations: {slipway.dev/deletion-policy: orphan}}"
	u.Run("up", "-f", edited(deleting, orphaning))
	plan := u.Try("", "delete", "-f", example).Stderr
	require.Contains(t, plan, "IBMPowerVSMachine power-control-plane: the VM with all its data stays in IBM Cloud")

	u.Run("up", "-f", example)
	u.Run("delete", "-f", example, "--yes")
	require.Empty(t, inventory(t, u))
}

// powerVSTemplateVariables are the variables that the upstream provider's templates need.
var powerVSTemplateVariables = []string{
	"CLUSTER_NAME=capi",
	"IBMPOWERVS_SSHKEY_NAME=key",
	"IBMPOWERVS_VIP_EXTERNAL=192.0.2.1",
	"IBMPOWERVS_NETWORK_NAME=net",
	"IBMPOWERVS_IMAGE_NAME=centos",
	"IBMPOWERVS_SERVICE_INSTANCE_ID=3229a94c-af54-4212-bf60-6202b6fd0a07",
	"IBM_RESOURCE_GROUP=Default",
	"IBMPOWERVS_ZONE=osa21",
	"IBMVPC_REGION=jp-osa",
	"COS_BUCKET_NAME=images",
	"COS_OBJECT_NAME=centos.ova.gz",
	"COS_BUCKET_REGION=us-south",
}

const clusterWithBootstrapSecret = `apiVersion: v1
kind: Secret
metadata: {name: boot}
stringData: {value: hello}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: capi}
spec:
  infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSCluster, name: capi}
`

// machineDeployment returns a MachineDeployment for the IBMPowerVSMachineTemplate capi-NAME.
func machineDeployment(name, labels string) string {
	return fmt.Sprintf(`---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: %[1]s}
spec:
  clusterName: capi
  replicas: 2
  selector: {}
  template:
    metadata: {labels: {%[2]s}}
    spec:
      clusterName: capi
      bootstrap: {dataSecretName: boot}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: IBMPowerVSMachineTemplate, name: capi-%[1]s}
`, name, labels)
}

// powerVSDocuments returns those YAML documents of a template whose kind belongs to the PowerVS provider.
func powerVSDocuments(template string) []string {
	return slices.DeleteFunc(strings.Split(template, "\n---\n"), func(document string) bool {
		return !strings.Contains(document, "\nkind: IBMPowerVS")
	})
}

func TestTheIBMCloudProvidersTemplatesWorkUnchanged(t *testing.T) {
	t.Parallel()
	unmanaged := testenv.Compat(t, "powervs/cluster-template-powervs.yaml")
	createInfra := testenv.Compat(t, "powervs/cluster-template-powervs-create-infra.yaml")
	u := testenv.NewUser(t)
	u.Env = append(u.Env, powerVSTemplateVariables...)
	clusterAPIObjects := clusterWithBootstrapSecret +
		machineDeployment("control-plane", `cluster.x-k8s.io/control-plane: ""`) +
		machineDeployment("md-0", "")

	for template, want := range map[string]map[string]int{
		unmanaged: {"instance": 4},
		createInfra: {
			"workspace":            1,
			"dhcp_server":          1,
			"image":                1,
			"instance":             4,
			"vpc":                  1,
			"subnet":               1,
			"security_group_rule":  1,
			"load_balancer":        1,
			"load_balancer_member": 2,
			"transit_gateway":      1,
			"connection":           2,
		},
	} {
		documents := append(powerVSDocuments(read(t, template)), clusterAPIObjects)
		file := u.Write("cluster.yaml", strings.Join(documents, "\n---\n"))
		u.Run("up", "--simulate", "--envsubst", "-f", file)
		require.Equal(t, want, kinds(t, u))

		u.Run("delete", "--envsubst", "-f", file, "--yes")
		require.Empty(t, inventory(t, u))
	}
}
