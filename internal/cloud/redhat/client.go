// Package redhat is a client for the Red Hat API (OpenShift Cluster Manager), which runs ROSA clusters. It takes and
// returns Slipway's own types, so that no other package depends on Red Hat's SDK.
package redhat

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/openshift-online/ocm-sdk-go/authentication"
	cmv1 "github.com/openshift-online/ocm-sdk-go/clustersmgmt/v1"
	"github.com/openshift-online/ocm-sdk-go/logging"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// The addresses of the real Red Hat API.
const (
	DefaultAPIURL   = "https://api.openshift.com"
	DefaultTokenURL = authentication.DefaultTokenURL
)

const requestTimeout = 30 * time.Second

// Credentials are a service account's id and secret, or else an offline token.
type Credentials struct {
	ClientID     string
	ClientSecret string
	Token        string
	APIURL       string
	TokenURL     string
}

// Client holds the connection, the access token and the cached responses of one set of credentials.
type Client struct {
	api       *cmv1.Client
	base      *url.URL
	transport *cloud.Transport
	cache     cloud.Cache

	mu      sync.Mutex
	account Account
	// labelMu keeps two objects from changing the organization's label at once.
	labelMu sync.Mutex
}

// NewClient returns a client without sending a request. All later requests, token requests too, go through network.
func NewClient(credentials Credentials, network http.RoundTripper) (*Client, error) {
	base, err := url.Parse(credentials.APIURL)
	if err != nil {
		return nil, err
	}
	// The SDK's log lines may contain tokens, and anything important in them is also returned as an error.
	silent, err := logging.NewGoLoggerBuilder().Info(false).Warn(false).Error(false).Build()
	if err != nil {
		return nil, err
	}

	wire := cloud.Wire{Network: network, ReadFailure: readFailure}
	c := &Client{base: base, transport: &cloud.Transport{Wire: wire, Timeout: requestTimeout}}
	c.transport.LogIn = func() (cloud.TokenSource, error) { return newTokenSource(credentials, wire, silent) }
	c.api = cmv1.NewClient(c, "/api/clusters_mgmt/v1")

	// Building a token source checks that an offline token is well formed.
	_, err = c.transport.LogIn()
	return c, err
}

func newTokenSource(
	credentials Credentials, network http.RoundTripper, logger logging.Logger,
) (cloud.TokenSource, error) {
	builder := authentication.NewTransportWrapper().
		Logger(logger).
		Agent(cloud.UserAgent).
		TokenURL(credentials.TokenURL).
		TransportWrapper(func(http.RoundTripper) http.RoundTripper { return network })
	if credentials.ClientID != "" {
		builder.Client(credentials.ClientID, credentials.ClientSecret)
	} else {
		builder.Tokens(credentials.Token)
	}

	source, err := builder.Build(context.Background())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (string, error) {
		token, _, err := source.Tokens(ctx)
		return token, err
	}, nil
}

// RoundTrip sends one of the SDK's requests, whose URLs have a path and no host.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	addressed := request.Clone(request.Context())
	addressed.URL = c.base.JoinPath(request.URL.Path)
	addressed.URL.RawQuery = request.URL.RawQuery
	return c.transport.RoundTrip(addressed)
}

// View is the Red Hat API as one reconcile sees it: reads may come from the client's cache.
type View struct {
	*cloud.View
	client *Client
}

// View returns the view for one reconcile. freshness says how old a cached response may be.
func (c *Client) View(freshness cloud.Freshness) *View {
	return &View{View: c.cache.View(freshness), client: c}
}
