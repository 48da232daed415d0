package amazon

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
)

// Quota names a quota in AWS Service Quotas.
type Quota struct{ Service, Code string }

// The quotas of a region that a network counts against.
var (
	VPCQuota       = Quota{"vpc", "L-F678F1CE"}
	ElasticIPQuota = Quota{"ec2", "L-0263D0A3"}
)

// Quota returns the account's value of a quota. It is not cached.
func (v *View) Quota(ctx context.Context, quota Quota) (int, error) {
	request := &servicequotas.GetServiceQuotaInput{ServiceCode: &quota.Service, QuotaCode: &quota.Code}
	found, err := servicequotas.NewFromConfig(v.config).GetServiceQuota(v.reading(ctx), request)
	if err != nil {
		return 0, plain(err)
	}
	if found.Quota == nil || found.Quota.Value == nil {
		return 0, errors.New("AWS gives no value for the quota")
	}
	return int(*found.Quota.Value), nil
}
