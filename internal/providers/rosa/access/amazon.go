package access

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
)

// anyRegion is for IAM, which is the same in all regions of a partition.
const anyRegion = "us-east-1"

// Amazon connects to AWS with the identity that an object names. region is empty for IAM.
func (c *Credentials) Amazon(
	ctx context.Context,
	user client.Object,
	reference *infrav1.IdentityReference,
	region string,
	freshness cloud.Freshness,
) (*amazon.View, error) {
	ctx, cancel := context.WithTimeout(ctx, awsTimeout)
	defer cancel()
	hubIdentity, err := c.AWS(ctx, region)
	if err != nil {
		return nil, badIdentity("the AWS configuration cannot be read: %v", err)
	}
	hubIdentity.Region = cmp.Or(hubIdentity.Region, anyRegion)
	resolver := &identityResolver{hub: c.Live, hubIdentity: hubIdentity, namespace: user.GetNamespace()}
	identity, err := resolver.resolve(ctx, reference, maxRoleChain)
	if err != nil {
		return nil, err
	}

	key := hubIdentity.Region + " " + resolver.versions
	if freshness == cloud.Fresh {
		c.amazon.Drop(key) // The hub's own identity may have been replaced.
	}
	api, err := c.amazon.For(key, func() (*amazon.Client, error) {
		caller, err := callerIdentity(ctx, identity)
		parsed, _ := arn.Parse(caller.ARN)
		return amazon.NewClient(identity, parsed), err
	})
	if err != nil {
		return nil, err
	}
	return api.View(freshness), nil
}
