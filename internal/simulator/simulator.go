// Package simulator simulates the clouds for `slipway up --simulate` and for tests. The controllers and their SDKs are
// the real ones: only their HTTP transport is replaced.
package simulator

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

// The paths of the simulator's own API.
const (
	seedPath             = "/_sim/seed"
	simulatedClusterPath = "/_sim/stand-in"
	caPath               = "/_sim/authority"
	// hostHeader holds the host that a request was meant for.
	hostHeader = "X-Forwarded-Host"
)

// Simulator serves all the simulated services from one handler.
type Simulator struct {
	ROSA *rosa.Service
	IBM  *ibm.Service

	clusters *clusters.Clusters
	services map[string]http.Handler
	// isOwn reports whether a server is the hub or one of its hosted clusters.
	isOwn   func(server string) bool
	calls   *callLog
	faults  faults
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Open starts the simulator, with the state that is stored in options.Dir.
func Open(options clusters.Options, isOwn func(server string) bool) (*Simulator, error) {
	ctx, stop := context.WithCancel(context.Background())
	s := &Simulator{isOwn: isOwn, stop: stop, calls: openCalls(options.Dir)}
	options.WellKnown = s

	var err error
	s.clusters, err = clusters.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	s.ROSA, err = rosa.Open(options.Dir, s.clusters)
	if err != nil {
		s.Close()
		return nil, err
	}
	s.IBM, err = ibm.Open(options.Dir)
	if err != nil {
		s.Close()
		return nil, err
	}

	s.services = s.ROSA.Handlers()
	maps.Copy(s.services, s.IBM.Handlers())
	s.running.Go(func() { s.ROSA.Run(ctx) })
	s.running.Go(func() { s.IBM.Run(ctx, options.Hosted) })
	return s, nil
}

// ShareServer gives all further ROSA clusters one API server. It is for benchmarks.
func (s *Simulator) ShareServer() { s.clusters.Share() }

// Close stops the simulator and its clusters, and keeps their state.
func (s *Simulator) Close() {
	s.stop()
	s.running.Wait()
	s.clusters.Close()
	s.calls.close()
}

// ServeHTTP implements http.Handler.
func (s *Simulator) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := s.serve(w, r); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}

func (s *Simulator) serve(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}

	switch r.URL.Path {
	case seedPath:
		return s.seed(body)
	case simulatedClusterPath:
		kubeconfig, err := s.simulatedCluster(r.Context(), string(body))
		if err != nil {
			return err
		}
		_, _ = w.Write(kubeconfig)
	case caPath:
		_, _ = w.Write(s.clusters.CACert())
	default:
		s.serveCloud(w, r, body)
	}
	return nil
}

func (s *Simulator) seed(body []byte) error {
	var seeds Seeds
	if err := json.Unmarshal(body, &seeds); err != nil {
		return err
	}
	return errors.Join(s.ROSA.Seed(seeds.ROSA), s.IBM.Seed(ibm.DefaultAccount, seeds.IBM))
}

// serveCloud passes a request to the service that it is meant for, applies any injected fault, and logs the call.
func (s *Simulator) serveCloud(w http.ResponseWriter, r *http.Request, body []byte) {
	r.Host = cmp.Or(r.Header.Get(hostHeader), r.Host)
	r.Body = io.NopCloser(bytes.NewReader(body))

	service, organization, key := s.IBM.Classify(r)
	errorBody := func(status int) []byte { return ibm.Failure(service, status, "injected", injectedMessage) }
	if service == "" {
		service, organization = s.ROSA.Classify(r)
		errorBody = func(status int) []byte { return rosa.Failure(service, status, injectedMessage) }
	}
	call := Call{
		Time:         time.Now(),
		Service:      service,
		Organization: organization,
		Key:          key,
		Method:       r.Method,
		Host:         r.Host,
		Path:         r.URL.Path,
		Query:        r.URL.RawQuery,
		Action:       r.PostForm.Get("Action"),
		Body:         maskedBody(r, body),
	}

	if service == ibm.ObjectStorage {
		// An object is a machine's bootstrap data, and a signed URL can read it.
		call.Body = nil
		call.Query = ""
	}

	fault := s.faults.take(call)
	if fault != nil && fault.Stall != nil {
		fault.Stall()
		fault = nil
	}
	reply := httptest.NewRecorder()
	switch {
	case s.services[service] == nil:
		http.Error(reply, r.Host+r.URL.Path+" is not simulated", http.StatusNotImplemented)
	case fault == nil || fault.CarriedOut:
		s.services[service].ServeHTTP(reply, r)
	}
	if fault != nil {
		reply = fault.reply(errorBody(fault.Status))
	}

	call.Status = reply.Code
	s.calls.add(call)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = w.Write(reply.Body.Bytes())
}

// simulatedCluster starts the simulated cluster that replaces a real server, and returns its kubeconfig.
// It returns nil for a server that this home runs itself.
func (s *Simulator) simulatedCluster(ctx context.Context, server string) ([]byte, error) {
	server = strings.TrimSuffix(server, "/")
	if s.isOwn(server) || s.clusters.IsProxy(server) {
		return nil, nil
	}

	// The id and the name of the node group are stored in existing homes.
	id := fmt.Sprintf("stand-in-%.8x", sha256.Sum256([]byte(server)))
	const nodeGroup = "stand-in"
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		admin, err := s.clusters.Ensure(ctx, id)
		if errors.Is(err, clusters.ErrStarting) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		ready, err := clusters.SetNodes(ctx, admin, nodeGroup, []clusters.Node{{Name: "node"}})
		return len(ready) > 0, err
	})
	if err != nil {
		return nil, err
	}
	return s.clusters.Kubeconfig(id)
}
