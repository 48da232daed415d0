package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/unreachable"
)

const (
	reasonBadIdentity = "BadIdentity"
	// identityRecheck is when to try a bad identity again, since a fix in AWS or to a Namespace sends no event.
	identityRecheck = 5 * time.Minute
	awsTimeout      = 30 * time.Second
)

// Creator returns the AWS identity that creates a control plane's cluster.
func (c *Credentials) Creator(ctx context.Context, controlPlane *rosav1.ROSAControlPlane) (redhat.Creator, error) {
	ctx, cancel := context.WithTimeout(ctx, awsTimeout)
	defer cancel()
	_, creator, err := c.identity(ctx, controlPlane)
	return creator, err
}

// identity has to be in the same account as the cluster's roles, since the Red Hat API requires that. So an identity
// from another account assumes the installer role.
func (c *Credentials) identity(
	ctx context.Context,
	controlPlane *rosav1.ROSAControlPlane,
) (aws.Config, redhat.Creator, error) {
	spec := controlPlane.Spec
	hubIdentity, err := c.AWS(ctx, spec.Region)
	if err != nil {
		return aws.Config{}, redhat.Creator{}, badIdentity("the AWS configuration cannot be read: %v", err)
	}
	resolver := &identityResolver{hub: c.Live, hubIdentity: hubIdentity, namespace: controlPlane.Namespace}
	identity, err := resolver.resolve(ctx, spec.IdentityRef, maxRoleChain)
	if err != nil {
		return aws.Config{}, redhat.Creator{}, err
	}

	caller, err := callerIdentity(ctx, identity)
	if err != nil {
		return aws.Config{}, redhat.Creator{}, err
	}
	installerARN, _ := arn.Parse(spec.InstallerRoleARN)
	if caller.Account == installerARN.AccountID || spec.InstallerRoleARN == "" {
		return identity, caller, nil
	}

	identity = assumeRole(identity, infrav1.AWSClusterRoleIdentitySpec{
		RoleARN:    spec.InstallerRoleARN,
		ExternalID: spec.TrustPolicyExternalID,
	})
	installer, err := callerIdentity(ctx, identity)
	if err != nil {
		return aws.Config{}, redhat.Creator{}, fmt.Errorf(
			"%s is not in the installer role's account, and cannot assume that role: %w", caller.ARN, err)
	}
	return identity, installer, nil
}

// assumeRole returns an identity that assumes a role with source's credentials, when it is first used.
func assumeRole(source aws.Config, role infrav1.AWSClusterRoleIdentitySpec) aws.Config {
	configure := func(options *stscreds.AssumeRoleOptions) {
		options.RoleSessionName = cmp.Or(role.SessionName, "slipway")
		options.Duration = time.Duration(role.DurationSeconds) * time.Second
		if role.ExternalID != "" {
			options.ExternalID = &role.ExternalID
		}
		if role.InlinePolicy != "" {
			options.Policy = &role.InlinePolicy
		}
		for _, policy := range role.PolicyARNs {
			options.PolicyARNs = append(options.PolicyARNs, ststypes.PolicyDescriptorType{Arn: &policy})
		}
	}
	provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(source), role.RoleARN, configure)
	source.Credentials = aws.NewCredentialsCache(provider)
	return source
}

// callerIdentity asks AWS for the account and the ARN of an identity.
func callerIdentity(ctx context.Context, identity aws.Config) (redhat.Creator, error) {
	if err := checkHasCredentials(ctx, identity); err != nil {
		return redhat.Creator{}, err
	}
	caller, err := sts.NewFromConfig(identity).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return redhat.Creator{}, classifyAWS(err)
	}
	name, err := arn.Parse(aws.ToString(caller.Arn))
	if err != nil {
		return redhat.Creator{}, err
	}

	// For a session, use the ARN of its role, which outlives the session.
	parts := strings.Split(name.Resource, "/")
	if parts[0] == "assumed-role" && len(parts) > 1 {
		name.Service = "iam"
		name.Resource = "role/" + parts[1]
	}
	return redhat.Creator{Account: name.AccountID, ARN: name.String()}, nil
}

// checkHasCredentials runs before the first call. In a call's error, missing credentials would look like a network
// failure, because the last place where the SDK looks for credentials is on the network.
func checkHasCredentials(ctx context.Context, identity aws.Config) error {
	_, err := identity.Credentials.Retrieve(ctx)
	if err == nil {
		return nil
	}
	if errors.Is(err, errNoOwnIdentity) {
		return lifecycle.Stalled(cloud.ReasonNoCredentials, "%v", errNoOwnIdentity)
	}
	_, answered := errors.AsType[smithy.APIError](err)
	if answered || aws.IsCredentialsProvider(identity.Credentials, &stscreds.AssumeRoleProvider{}) {
		return classifyAWS(err)
	}
	return badIdentity(
		"there are no AWS credentials; set them in the environment of `slipway up`, or give identityRef (%v)", err)
}

// classifyAWS stalls if AWS has refused the identity, and retries after any other failure.
func classifyAWS(err error) error {
	refusal, answered := errors.AsType[smithy.APIError](err)
	response, _ := errors.AsType[*smithyhttp.ResponseError](err)
	isClientError := answered && response != nil && response.HTTPStatusCode() < http.StatusInternalServerError
	if isClientError && refusal.ErrorCode() != "Throttling" {
		return badIdentity("AWS says %s: %s", refusal.ErrorCode(), refusal.ErrorMessage())
	}
	cause, _ := unreachable.Explain(err)
	return lifecycle.Retrying("AWSUnavailable", "AWS cannot be asked: %s", cause).CheckAfter(awsTimeout)
}

// badIdentity stalls for a cause whose fix sends no event.
func badIdentity(format string, args ...any) error {
	return lifecycle.Stalled(reasonBadIdentity, format, args...).CheckAfter(identityRecheck)
}
