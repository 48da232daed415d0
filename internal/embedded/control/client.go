package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/jsonfile"
)

// callTimeout is longer than it takes to stop a control plane whose servers have to be killed.
const callTimeout = time.Minute

// Client calls a running supervisor.
type Client struct {
	info connectionInfo
	http *http.Client
}

var _ Supervisor = (*Client)(nil)

// NewClient returns a client of the supervisor that wrote file.
func NewClient(file string) (*Client, error) {
	client := &Client{}
	if err := jsonfile.Read(file, &client.info); err != nil {
		return nil, err
	}
	config, err := client.info.tlsConfig()
	if err != nil {
		return nil, err
	}
	client.http = &http.Client{Transport: &http.Transport{
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     time.Minute,
	}}
	return client, nil
}

// Simulator returns where a simulated hub serves its simulator, and the transport that reaches it.
func (c *Client) Simulator() (url.URL, http.RoundTripper) {
	return url.URL{Scheme: "https", Host: c.info.Address, Path: simulatorPath}, c.http.Transport
}

// Ensure implements controlplane.Runtime.
func (c *Client) Ensure(ctx context.Context, spec controlplane.Spec) (controlplane.State, error) {
	return call[controlplane.State](ctx, c, "ensure", spec)
}

// Admin implements controlplane.Runtime.
func (c *Client) Admin(ctx context.Context, id string) ([]byte, error) {
	return call[[]byte](ctx, c, "admin", id)
}

// Erase implements controlplane.Runtime.
func (c *Client) Erase(ctx context.Context, id string) error {
	_, err := call[empty](ctx, c, "erase", id)
	return err
}

// Stored implements controlplane.Runtime.
func (c *Client) Stored(ctx context.Context) ([]controlplane.Stored, error) {
	return call[[]controlplane.Stored](ctx, c, "stored", empty{})
}

// Suspend implements controlplane.Runtime.
func (c *Client) Suspend(ctx context.Context, id string) error {
	_, err := call[empty](ctx, c, "suspend", id)
	return err
}

// Previous implements controlplane.Runtime.
func (c *Client) Previous(ctx context.Context, identity controlplane.Identity) ([]controlplane.Previous, error) {
	return call[[]controlplane.Previous](ctx, c, "previous", identity)
}

// Transfer implements controlplane.Runtime.
func (c *Client) Transfer(ctx context.Context, from string, to controlplane.Spec) error {
	_, err := call[empty](ctx, c, "transfer", transferRequest{From: from, To: to})
	return err
}

// Changed implements controlplane.Runtime.
func (c *Client) Changed(ctx context.Context, revision uint64) (uint64, error) {
	return callWithoutTimeout[uint64](ctx, c, "changed", revision)
}

// Health implements Supervisor.
func (c *Client) Health(ctx context.Context) (Health, error) {
	// Commands poll this with a new client each time, since a hub that restarts has a new address.
	defer c.http.CloseIdleConnections()
	return call[Health](ctx, c, "health", empty{})
}

// SetEnvironment implements Supervisor.
func (c *Client) SetEnvironment(ctx context.Context, env []string) error {
	_, err := call[empty](ctx, c, "environment", env)
	return err
}

// Shutdown implements Supervisor.
func (c *Client) Shutdown(ctx context.Context) error {
	_, err := call[empty](ctx, c, "shutdown", empty{})
	return err
}

func call[Reply, Request any](ctx context.Context, c *Client, name string, request Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return callWithoutTimeout[Reply](ctx, c, name, request)
}

func callWithoutTimeout[Reply, Request any](
	ctx context.Context,
	c *Client,
	name string,
	request Request,
) (Reply, error) {
	var reply Reply
	requestBody, err := json.Marshal(request)
	if err != nil {
		return reply, err
	}
	endpoint := "https://" + c.info.Address + "/" + name
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint, bytes.NewReader(requestBody))
	if err != nil {
		return reply, err
	}

	response, err := c.http.Do(post)
	if err != nil {
		return reply, fmt.Errorf("the hub (process %d) does not answer: %w", c.info.PID, err)
	}
	defer response.Body.Close()
	responseBody, err := io.ReadAll(response.Body)
	if err != nil {
		return reply, err
	}
	if response.StatusCode != http.StatusOK {
		return reply, errors.New(string(bytes.TrimSpace(responseBody)))
	}

	err = json.Unmarshal(responseBody, &reply)
	return reply, err
}
