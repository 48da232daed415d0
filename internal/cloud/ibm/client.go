// Package ibm is a client for the parts of IBM Cloud that a PowerVS cluster is made of, in Slipway's own types.
package ibm

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/IBM/go-sdk-core/v5/core"
	"github.com/IBM/platform-services-go-sdk/globaltaggingv1"
	"github.com/IBM/platform-services-go-sdk/iamidentityv1"
	"github.com/IBM/platform-services-go-sdk/iampolicymanagementv1"
	"github.com/IBM/platform-services-go-sdk/resourcecontrollerv2"
	"github.com/IBM/platform-services-go-sdk/resourcemanagerv2"
	"github.com/IBM/vpc-go-sdk/vpcv1"
	"github.com/golang-jwt/jwt/v4"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

const (
	requestTimeout = 2 * time.Minute
	loginTimeout   = 30 * time.Second
)

// Credentials are an API key, and the endpoints that it is sent to.
type Credentials struct {
	APIKey    string
	Endpoints Endpoints
}

// Client holds the token and the cache that all users of one API key share.
type Client struct {
	endpoints Endpoints
	transport *cloud.Transport
	http      *http.Client
	cache     cloud.Cache

	controller *resourcecontrollerv2.ResourceControllerV2
	manager    *resourcemanagerv2.ResourceManagerV2
	tagging    *globaltaggingv1.GlobalTaggingV1
	vpc        *vpcv1.VpcV1
	identity   *iamidentityv1.IamIdentityV1
	policies   *iampolicymanagementv1.IamPolicyManagementV1
}

// NewClient sends nothing yet. All the client's requests, including those for tokens, go through network.
func NewClient(credentials Credentials, network http.RoundTripper) (*Client, error) {
	wire := cloud.Wire{Network: network, ReadFailure: readFailure}
	transport := &cloud.Transport{
		Wire:    wire,
		Timeout: requestTimeout,
		LogIn:   func() (cloud.TokenSource, error) { return iamTokens(credentials, wire) },
	}
	c := &Client{endpoints: credentials.Endpoints, transport: transport, http: &http.Client{Transport: transport}}
	if err := c.initSDKs(); err != nil {
		return nil, err
	}
	return c, nil
}

func iamTokens(credentials Credentials, wire cloud.Wire) (cloud.TokenSource, error) {
	authenticator, err := core.NewIamAuthenticatorBuilder().
		SetApiKey(credentials.APIKey).
		SetURL(credentials.Endpoints.IAM).
		SetClient(&http.Client{Transport: wire, Timeout: loginTimeout}).
		Build()
	if err != nil {
		return nil, err
	}
	return func(context.Context) (string, error) { return authenticator.GetToken() }, nil
}

func (c *Client) initSDKs() error {
	// The transport logs in, so that all the SDKs share a token.
	noAuth := &core.NoAuthAuthenticator{}

	var controllerErr, managerErr, taggingErr, vpcErr, identityErr, policiesErr error
	c.controller, controllerErr = resourcecontrollerv2.NewResourceControllerV2(
		&resourcecontrollerv2.ResourceControllerV2Options{URL: c.endpoints.Controller, Authenticator: noAuth})
	c.manager, managerErr = resourcemanagerv2.NewResourceManagerV2(
		&resourcemanagerv2.ResourceManagerV2Options{URL: c.endpoints.Manager, Authenticator: noAuth})
	c.tagging, taggingErr = globaltaggingv1.NewGlobalTaggingV1(
		&globaltaggingv1.GlobalTaggingV1Options{URL: c.endpoints.Tagging, Authenticator: noAuth})
	c.vpc, vpcErr = vpcv1.NewVpcV1(&vpcv1.VpcV1Options{Authenticator: noAuth})
	c.identity, identityErr = iamidentityv1.NewIamIdentityV1(
		&iamidentityv1.IamIdentityV1Options{URL: c.endpoints.IAM, Authenticator: noAuth})
	c.policies, policiesErr = iampolicymanagementv1.NewIamPolicyManagementV1(
		&iampolicymanagementv1.IamPolicyManagementV1Options{URL: c.endpoints.IAM, Authenticator: noAuth})
	if err := errors.Join(controllerErr, managerErr, taggingErr, vpcErr, identityErr, policiesErr); err != nil {
		return err
	}

	services := []*core.BaseService{
		c.controller.Service, c.manager.Service, c.tagging.Service, c.vpc.Service,
		c.identity.Service, c.policies.Service,
	}
	for _, service := range services {
		service.SetHTTPClient(c.http)
	}
	return nil
}

// View begins a reconcile, and logs in if that is due. It returns a view even with an error.
func (c *Client) View(ctx context.Context, freshness cloud.Freshness) (*View, error) {
	v := &View{View: c.cache.View(freshness), client: c}
	token, err := c.transport.Token(ctx, v.View)
	if err != nil {
		return v, err
	}

	var claims struct {
		jwt.RegisteredClaims
		Account struct{ BSS string }
	}
	// The token has come straight from IAM, so its signature needs no check.
	if _, _, err := jwt.NewParser().ParseUnverified(token, &claims); err != nil || claims.Account.BSS == "" {
		reason := "the token from " + c.endpoints.IAM + " names no account"
		return v, &cloud.Error{Status: http.StatusUnauthorized, Reason: reason}
	}
	v.Account = claims.Account.BSS
	return v, nil
}
