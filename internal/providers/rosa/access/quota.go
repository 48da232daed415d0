package access

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
)

// standardInstancesQuota is the code of EC2's quota "Running On-Demand Standard instances", which counts vCPUs.
const standardInstancesQuota = "L-1216C47A"

// VCPUQuota returns how many vCPUs of standard instances the cluster's AWS account may run in the cluster's region.
func (c *Credentials) VCPUQuota(ctx context.Context, controlPlane *rosav1.ROSAControlPlane) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, awsTimeout)
	defer cancel()
	identity, _, err := c.identity(ctx, controlPlane)
	if err != nil {
		return 0, err
	}

	request := &servicequotas.GetServiceQuotaInput{ServiceCode: new("ec2"), QuotaCode: new(standardInstancesQuota)}
	found, err := servicequotas.NewFromConfig(identity).GetServiceQuota(ctx, request)
	if err != nil {
		return 0, classifyAWS(err)
	}
	if found.Quota == nil || found.Quota.Value == nil {
		return 0, errors.New("AWS gives no value for the quota")
	}
	return int(*found.Quota.Value), nil
}
