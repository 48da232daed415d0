package doctor

import (
	"cmp"
	"regexp"
	"strconv"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

const defaultInstanceType = "m5.xlarge"

// rosaPool is a ROSAMachinePool with the replicas of its MachinePool.
type rosaPool struct {
	infrav1.ROSAMachinePoolSpec
	replicas int
}

// neededVCPUs returns the least that a new cluster's workers take of the quota for standard instances.
func neededVCPUs(spec rosav1.ROSAControlPlaneSpec, pools []rosaPool) int {
	instanceType := cmp.Or(spec.DefaultMachinePoolSpec.InstanceType, defaultInstanceType)
	needed := rules.DefaultWorkers(spec) * standardVCPUs(instanceType)

	cluster := redhat.Cluster{Spec: spec}
	for _, pool := range pools {
		if pool.Autoscaling != nil {
			pool.replicas = int(pool.Autoscaling.MinReplicas)
		}
		// A pool with the name of a default pool takes that over.
		if !cluster.IsDefaultPoolName(pool.NodePoolName) {
			needed += pool.replicas * standardVCPUs(pool.InstanceType)
		}
	}
	return needed
}

// standardType matches the families that count against that quota, in the sizes whose name gives their vCPUs.
var standardType = regexp.MustCompile(`^[acdhimrtz]\d[-a-z0-9]*\.(\d*)xlarge$`)

// standardVCPUs is 0 for a type that has another quota, or whose size is not known.
func standardVCPUs(instanceType string) int {
	parts := standardType.FindStringSubmatch(instanceType)
	if parts == nil {
		return 0
	}
	const perXLarge = 4
	multiple, _ := strconv.Atoi(parts[1])
	return max(multiple, 1) * perXLarge
}
