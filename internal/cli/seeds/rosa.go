package seeds

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

func addROSASeeds(seeds *rosa.Prerequisites, object *unstructured.Unstructured) {
	switch object.GetKind() {
	case manifest.KindROSAControlPlane:
		spec := manifest.As[rosav1.ROSAControlPlane](object).Spec
		seeds.Versions = append(seeds.Versions, spec.Version)
		if spec.BillingAccount != "" {
			seeds.BillingAccounts = append(seeds.BillingAccounts, spec.BillingAccount)
		}
		if spec.ROSARoleConfigRef == nil {
			addRoles(seeds, spec)
		}
		// A manifest does not say which subnet is in which zone, so the subnets are spread over the zones in turn.
		for i, subnet := range spec.Subnets {
			zone := spec.AvailabilityZones[i%len(spec.AvailabilityZones)]
			seeds.Subnets[subnet] = cmp.Or(seeds.Subnets[subnet], zone)
		}
	case manifest.KindROSAMachinePool:
		spec := manifest.As[infrav1.ROSAMachinePool](object).Spec
		seeds.Versions = append(seeds.Versions, spec.Version)
		if spec.Subnet != "" {
			seeds.Subnets[spec.Subnet] = cmp.Or(spec.AvailabilityZone, seeds.Subnets[spec.Subnet])
		}
	case manifest.KindROSARoleConfig:
		// Only a person can link an account for billing.
		seeds.BillingAccounts = append(seeds.BillingAccounts, rosa.DefaultAccount)
		seeds.LinkedAccounts = append(seeds.LinkedAccounts, rosa.DefaultAccount)
		if id := manifest.As[infrav1.ROSARoleConfig](object).Spec.OperatorRoleConfig.OIDCID; id != "" {
			seeds.OIDCConfigs = append(seeds.OIDCConfigs, id)
		}
	case "AWSClusterRoleIdentity":
		seeds.Roles = append(seeds.Roles, manifest.As[infrav1.AWSClusterRoleIdentity](object).Spec.RoleARN)
	}
}

func addRoles(seeds *rosa.Prerequisites, spec rosav1.ROSAControlPlaneSpec) {
	seeds.OIDCConfigs = append(seeds.OIDCConfigs, spec.OIDCID)
	seeds.Roles = append(seeds.Roles,
		spec.InstallerRoleARN,
		spec.SupportRoleARN,
		spec.WorkerRoleARN,
		spec.RolesRef.IngressARN,
		spec.RolesRef.ImageRegistryARN,
		spec.RolesRef.StorageARN,
		spec.RolesRef.NetworkARN,
		spec.RolesRef.KubeCloudControllerARN,
		spec.RolesRef.NodePoolManagementARN,
		spec.RolesRef.ControlPlaneOperatorARN,
		spec.RolesRef.KMSProviderARN,
	)
}
