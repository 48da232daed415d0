package control

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/jsonfile"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
	"github.com/slipway-fleet/slipway/internal/kube/features"
)

var (
	cas      = controlplane.CAs{Cluster: pki.Pair{Cert: []byte("certificate"), Key: []byte("key")}}
	spec     = controlplane.Spec{ID: "new", Namespace: "default", Name: "a", Version: "v1.36.0", CAs: cas}
	state    = controlplane.State{Host: local.Host, Port: 6443, Problem: "etcd has stopped", Failed: true}
	identity = controlplane.Identity{ID: "old", Cluster: types.NamespacedName{Namespace: "default", Name: "a"}}
	stored   = []controlplane.Stored{{Identity: identity, Location: "clusters/old"}}
	previous = []controlplane.Previous{{Stored: stored[0], CAs: cas, OtherHub: true}}
	health   = Health{Serving: true, Gates: features.Gates{ROSA: true}, Problems: []string{"the manager is starting"}}
)

// supervisor reports each call as its name and arguments, and gives the replies above.
type supervisor struct {
	controlplane.Signal
	calls chan []any
	err   error
}

func newSupervisor(err error) *supervisor { return &supervisor{calls: make(chan []any, 100), err: err} }

func (s *supervisor) called(call ...any) error {
	s.calls <- call
	return s.err
}

func (s *supervisor) Ensure(_ context.Context, spec controlplane.Spec) (controlplane.State, error) {
	return state, s.called("Ensure", spec)
}

func (s *supervisor) Admin(_ context.Context, id string) ([]byte, error) {
	return []byte("kubeconfig"), s.called("Admin", id)
}

func (s *supervisor) Stored(context.Context) ([]controlplane.Stored, error) {
	return stored, s.called("Stored")
}

func (s *supervisor) Previous(_ context.Context, of controlplane.Identity) ([]controlplane.Previous, error) {
	return previous, s.called("Previous", of)
}

func (s *supervisor) Transfer(_ context.Context, from string, to controlplane.Spec) error {
	return s.called("Transfer", from, to)
}

func (s *supervisor) SetEnvironment(_ context.Context, env []string) error {
	return s.called("SetEnvironment", env)
}

func (s *supervisor) Erase(_ context.Context, id string) error   { return s.called("Erase", id) }
func (s *supervisor) Suspend(_ context.Context, id string) error { return s.called("Suspend", id) }
func (s *supervisor) Health(context.Context) (Health, error)     { return health, s.called("Health") }
func (s *supervisor) Shutdown(context.Context) error             { return s.called("Shutdown") }

// Changed reports when it begins to wait, and when it ends.
func (s *supervisor) Changed(ctx context.Context, revision uint64) (uint64, error) {
	s.calls <- []any{"Changed", revision}
	next, err := s.Signal.Changed(ctx, revision)
	s.calls <- []any{"Changed has ended"}
	return next, err
}

func serve(t *testing.T, s Supervisor, simulator http.Handler) (*Client, io.Closer) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "control.json")
	server, err := Serve(file, s, simulator)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Close() })
	client, err := NewClient(file)
	require.NoError(t, err)
	return client, server
}

// clientWith returns the client of a control file with some content.
func clientWith(t *testing.T, info connectionInfo) *Client {
	t.Helper()
	file := filepath.Join(t.TempDir(), "control.json")
	require.NoError(t, jsonfile.Write(file, info))
	client, err := NewClient(file)
	require.NoError(t, err)
	return client
}

func TestEachCallCarriesItsArgumentsAndItsReplyOrError(t *testing.T) {
	ctx := t.Context()
	env := []string{"OCM_TOKEN=a b\nc"}
	tests := []struct {
		send  func(*Client) (any, error)
		call  []any
		reply any
	}{
		{func(c *Client) (any, error) { return c.Ensure(ctx, spec) }, []any{"Ensure", spec}, state},
		{func(c *Client) (any, error) { return c.Admin(ctx, "id") }, []any{"Admin", "id"}, []byte("kubeconfig")},
		{func(c *Client) (any, error) { return c.Stored(ctx) }, []any{"Stored"}, stored},
		{func(c *Client) (any, error) { return c.Previous(ctx, identity) }, []any{"Previous", identity}, previous},
		{func(c *Client) (any, error) { return c.Health(ctx) }, []any{"Health"}, health},
		{func(c *Client) (any, error) { return nil, c.Erase(ctx, "id") }, []any{"Erase", "id"}, nil},
		{func(c *Client) (any, error) { return nil, c.Suspend(ctx, "id") }, []any{"Suspend", "id"}, nil},
		{func(c *Client) (any, error) { return nil, c.Transfer(ctx, "id", spec) }, []any{"Transfer", "id", spec}, nil},
		{func(c *Client) (any, error) { return nil, c.SetEnvironment(ctx, env) }, []any{"SetEnvironment", env}, nil},
		{func(c *Client) (any, error) { return nil, c.Shutdown(ctx) }, []any{"Shutdown"}, nil},
	}
	working := newSupervisor(nil)
	ofWorking, _ := serve(t, working, nil)
	ofFailing, _ := serve(t, newSupervisor(errors.New("the disk is full")), nil)

	for _, test := range tests {
		t.Run(fmt.Sprint(test.call[0]), func(t *testing.T) {
			reply, err := test.send(ofWorking)
			require.NoError(t, err)
			require.Equal(t, test.reply, reply)
			require.Len(t, working.calls, 1)
			require.Equal(t, test.call, <-working.calls)

			_, err = test.send(ofFailing)
			require.EqualError(t, err, "the disk is full")
		})
	}
}

type change struct {
	revision uint64
	err      error
}

// waitForChange calls Changed in the background, and returns once the supervisor has got the call.
func waitForChange(ctx context.Context, t *testing.T, client *Client, s *supervisor) <-chan change {
	t.Helper()
	const current uint64 = 1
	result := make(chan change, 1)
	go func() {
		revision, err := client.Changed(ctx, current)
		result <- change{revision: revision, err: err}
	}()
	select {
	case call := <-s.calls:
		require.Equal(t, []any{"Changed", current}, call)
	case early := <-result:
		t.Fatalf("Changed did not wait: %v", early)
	}
	return result
}

func TestChangedWaitsForAChangeWithoutBlockingOtherCalls(t *testing.T) {
	s := newSupervisor(nil)
	client, _ := serve(t, s, nil)
	result := waitForChange(t.Context(), t, client, s)

	_, err := client.Health(t.Context())
	require.NoError(t, err)
	require.Empty(t, result)

	s.Notify()
	require.Equal(t, change{revision: 2}, <-result)
}

func TestPollingTheHealthKeepsNoConnection(t *testing.T) {
	client, _ := serve(t, newSupervisor(nil), nil)
	var reused []bool
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { reused = append(reused, info.Reused) },
	})
	for range 2 {
		_, err := client.Health(ctx)
		require.NoError(t, err)
	}
	require.Equal(t, []bool{false, false}, reused)
}

func TestACancelledCallEndsInTheSupervisorToo(t *testing.T) {
	s := newSupervisor(nil)
	client, _ := serve(t, s, nil)
	ctx, cancel := context.WithCancel(t.Context())
	result := waitForChange(ctx, t, client, s)

	cancel()
	require.ErrorIs(t, (<-result).err, context.Canceled)
	require.Equal(t, []any{"Changed has ended"}, <-s.calls)
}

func TestAHubThatStopsIsNamedByItsProcess(t *testing.T) {
	s := newSupervisor(nil)
	client, server := serve(t, s, nil)
	result := waitForChange(t.Context(), t, client, s)

	require.NoError(t, server.Close())
	require.ErrorContains(t, (<-result).err, fmt.Sprintf("the hub (process %d) does not answer", os.Getpid()))
}

func TestOnlyTheCredentialsInAHubsOwnFileAreAccepted(t *testing.T) {
	s := newSupervisor(nil)
	own, _ := serve(t, s, nil)
	other, _ := serve(t, newSupervisor(nil), nil)

	t.Run("a file from an earlier start, whose port another hub has now", func(t *testing.T) {
		stale := other.info
		stale.Address = own.info.Address
		require.ErrorContains(t, clientWith(t, stale).Shutdown(t.Context()), "unknown authority")
	})
	t.Run("the certificate of another hub", func(t *testing.T) {
		mixed := own.info
		mixed.Identity = other.info.Identity
		require.Error(t, clientWith(t, mixed).Shutdown(t.Context()))
	})
	t.Run("no certificate", func(t *testing.T) {
		config, err := own.info.tlsConfig()
		require.NoError(t, err)
		config.Certificates = nil
		anonymous := &Client{info: own.info, http: &http.Client{Transport: &http.Transport{TLSClientConfig: config}}}
		require.Error(t, anonymous.Shutdown(t.Context()))
	})
	require.Empty(t, s.calls)
}

func TestAHubStaysReachableAfterItsCertificateHasExpired(t *testing.T) {
	started := time.Now().AddDate(-20, 0, 0)
	ca, err := pki.NewCA("slipway-control", started)
	require.NoError(t, err)
	pair, err := pki.Issue(ca, pki.Profile{Name: "slipway", Hosts: []string{local.Host}}, pki.Pair{}, started)
	require.NoError(t, err)

	server := httptest.NewUnstartedServer(routes(newSupervisor(nil)))
	defer server.Close()
	info := connectionInfo{Address: server.Listener.Addr().String(), CA: ca.Cert, Identity: pair}
	server.TLS, err = info.tlsConfig()
	require.NoError(t, err)
	server.StartTLS()

	got, err := clientWith(t, info).Health(t.Context())
	require.NoError(t, err)
	require.Equal(t, health, got)
}

func TestARequestThatCannotBeDecodedDoesNotReachTheSupervisor(t *testing.T) {
	s := newSupervisor(nil)
	client, _ := serve(t, s, nil)
	_, err := call[empty](t.Context(), client, "erase", []string{"not", "an", "id"})
	require.ErrorContains(t, err, "cannot unmarshal")
	require.Empty(t, s.calls)
}

func TestAMissingControlFileIsToldApartFromOneWithoutCredentials(t *testing.T) {
	file := filepath.Join(t.TempDir(), "control.json")
	_, err := NewClient(file)
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, jsonfile.Write(file, connectionInfo{PID: 1}))
	_, err = NewClient(file)
	require.Error(t, err)
	require.NotErrorIs(t, err, fs.ErrNotExist)
}

func TestOnlyASimulatedHubServesASimulator(t *testing.T) {
	echoPath := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	tests := map[string]http.Handler{"/v1/vpcs": echoPath, "404 page not found": nil}
	for want, simulator := range tests {
		client, _ := serve(t, newSupervisor(nil), simulator)
		base, transport := client.Simulator()
		response, err := (&http.Client{Transport: transport}).Get(base.JoinPath("v1/vpcs").String())
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, want, strings.TrimSpace(string(body)))
	}
}
