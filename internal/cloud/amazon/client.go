// Package amazon is a client for the parts of AWS that a ROSA cluster needs first: IAM, CloudFormation and a little of
// EC2. It takes and returns Slipway's own types, so that no other package depends on those SDKs.
package amazon

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

const requestTimeout = 30 * time.Second

// Client holds the connection and the cached responses of one identity in one region.
type Client struct {
	// Caller is the identity.
	Caller arn.ARN

	config aws.Config
	iam    *iam.Client
	stacks *cloudformation.Client
	cache  cloud.Cache
}

// NewClient returns a client without sending a request.
func NewClient(config aws.Config, caller arn.ARN) *Client {
	network := config.HTTPClient
	if network == nil {
		network = awshttp.NewBuildableClient()
	}
	wire := cloud.Wire{Network: roundTripper(network.Do), ReadFailure: readFailure}
	config.HTTPClient = roundTripper((&cloud.Transport{Wire: wire, Timeout: requestTimeout}).RoundTrip)
	// Only the caller knows whether a request may be repeated.
	config.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	return &Client{
		Caller: caller,
		config: config,
		iam:    iam.NewFromConfig(config),
		stacks: cloudformation.NewFromConfig(config),
	}
}

// roundTripper is both an http.RoundTripper and the SDK's HTTP client.
type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func (r roundTripper) Do(request *http.Request) (*http.Response, error) { return r(request) }

// View is AWS as one reconcile sees it: reads may come from the client's cache.
type View struct {
	*cloud.View
	*Client
}

// View returns the view for one reconcile. freshness says how old a cached response may be.
func (c *Client) View(freshness cloud.Freshness) *View {
	return &View{View: c.cache.View(freshness), Client: c}
}

// Settled returns a view for what is not being waited for, so that it is not polled along with the rest.
func (v *View) Settled() *View {
	if v.Busy() {
		return v.Client.View(cloud.Idle)
	}
	return v
}

// ARN returns the ARN of an IAM resource in the caller's account, such as "role/name".
func (c *Client) ARN(resource string) string {
	return fmt.Sprintf("arn:%s:iam::%s:%s", c.Caller.Partition, c.Caller.AccountID, resource)
}

// readFailure fills in failure from the body of an error response.
func readFailure(_ *http.Request, content []byte, failure *cloud.Error) {
	type detail struct{ Code, Message string }
	var body struct {
		Error     detail
		RequestID string `xml:"RequestId"`
		// EC2 nests its error.
		Nested detail `xml:"Errors>Error"`
	}
	_ = xml.Unmarshal(content, &body)
	found := cmp.Or(body.Error, body.Nested)
	failure.Code = found.Code
	failure.Reason = found.Message
	failure.Operation = body.RequestID

	switch found.Code {
	case "Throttling", "RequestLimitExceeded":
		failure.Status = http.StatusTooManyRequests
	case "InvalidClientTokenId", "SignatureDoesNotMatch", "AuthFailure":
		failure.Status = http.StatusUnauthorized
	case "ExpiredToken", "RequestExpired", "ConcurrentModification", "DeleteConflict", "DependencyViolation",
		"EntityAlreadyExists", "AlreadyExistsException":
		// What exists already may be Slipway's own, and not visible yet. The next read tells.
		failure.Busy = true
	case "NoSuchEntity", "InvalidGroup.NotFound":
		failure.NotFound = true
	case "ValidationError":
		// CloudFormation has no code of its own for this.
		isOfStack := strings.HasPrefix(found.Message, "Stack ")
		failure.NotFound = isOfStack && strings.HasSuffix(found.Message, "does not exist")
	}
}

// plain takes off what the SDK wraps around a failure.
func plain(err error) error {
	if failure, ok := errors.AsType[*cloud.Error](err); ok {
		return failure
	}
	if err == nil {
		return nil
	}
	// The request was never signed, since the credentials could not be renewed.
	return &cloud.Error{Reason: err.Error()}
}

// observe is cloud.Observe for a read, which AWS takes as a POST.
func observe[T any](ctx context.Context, v *View, key string, read func(context.Context) (T, error)) (T, error) {
	return cloud.Observe(ctx, v.View, key, cloud.RareInterval, func(ctx context.Context) (T, error) {
		value, err := read(cloud.WithMethod(ctx, http.MethodGet))
		return value, plain(err)
	})
}

func (v *View) reading(ctx context.Context) context.Context {
	return cloud.WithMethod(v.Context(ctx), http.MethodGet)
}

// write sends a request that changes a scope.
func write[Input, Output, Options any](
	ctx context.Context,
	v *View,
	scope string,
	send func(context.Context, Input, ...func(Options)) (Output, error),
	input Input,
) error {
	return v.Write(ctx, scope, func(ctx context.Context) error {
		_, err := send(ctx, input)
		return plain(err)
	})
}

// remove is write for a deletion. It is no error if that has happened already.
func remove[Input, Output, Options any](
	ctx context.Context,
	v *View,
	scope string,
	send func(context.Context, Input, ...func(Options)) (Output, error),
	input Input,
) error {
	return cloud.IgnoreNotFound(write(cloud.WithMethod(ctx, http.MethodDelete), v, scope, send, input))
}

func nilIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
