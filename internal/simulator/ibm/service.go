// Package ibm simulates the parts of IBM Cloud that a PowerVS cluster is made of.
// It is written from their documented behaviour, and shares no code with the clients that it checks.
package ibm

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/slipway-fleet/slipway/internal/controlplane/jsonfile"
)

// DefaultAccount is the account that every API key belongs to in a simulation.
const DefaultAccount = "simulated"

// Service is the simulator.
type Service struct {
	// AccountOf returns the account that an API key belongs to.
	AccountOf func(key string) string
	// CloudConfigOf returns the cloud controller's configuration for the cluster whose API server has a URL, or nil.
	CloudConfigOf func(server string) []byte

	file  string
	mu    sync.Mutex
	state state
}

// state is everything that is kept across restarts.
type state struct {
	// Key signs tokens.
	Key      string              `json:"key"`
	Accounts map[string]*account `json:"accounts"`
}

// Behavior is how the services treat one account. Tests change it.
type Behavior struct {
	// Lag is how long each change of state takes, and ListLag how long a new resource is missing from lists.
	Lag, ListLag time.Duration
	// TagLag is how long a change of tags does not show, and how long the tagging service does not know a new resource.
	TagLag time.Duration
	// Frozen holds the kinds whose state does not change. The kind "lease" withholds DHCP leases, and the kind "router"
	// keeps a workspace's Power Edge Router from becoming active.
	Frozen map[string]bool
	// Failing holds the kinds whose creation fails, each with the service's message.
	// The kind "cancellation" has an import create its image although it is cancelled.
	// The kind "dhcp_deletion" refuses to delete DHCP servers.
	Failing map[string]string
	// Router, if set, is the state of each workspace's Power Edge Router, or "absent".
	Router string
	// ListsDHCPServersAsVMs shows each DHCP server among its workspace's VMs, which it may be.
	ListsDHCPServersAsVMs bool
	// Quotas cap how many resources of a kind there may be in one place.
	Quotas map[string]int
	// Forbidden holds the CRNs of the CIS instances that no API key may use.
	Forbidden []string
	// PageSize caps the pages of lists.
	PageSize int
	// Permissions limits API keys to the listed services.
	// A key with an empty list gets no token, and a key that is absent may use every service.
	Permissions map[string][]string
}

func defaultBehavior() *Behavior {
	return &Behavior{
		Lag:         300 * time.Millisecond,
		Frozen:      map[string]bool{},
		Failing:     map[string]string{},
		Quotas:      map[string]int{kindGateway: 5},
		PageSize:    50,
		Permissions: map[string][]string{},
	}
}

func stateFile(dir string) string { return filepath.Join(dir, "ibm.json") }

// readState returns an empty state if dir has none yet.
func readState(dir string) (state, error) {
	stored := state{Key: rand.Text(), Accounts: map[string]*account{}}
	if err := jsonfile.Read(stateFile(dir), &stored); !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	return stored, nil
}

// Open loads the simulator in dir.
func Open(dir string) (*Service, error) {
	stored, err := readState(dir)
	return &Service{
		AccountOf:     func(string) string { return DefaultAccount },
		CloudConfigOf: func(string) []byte { return nil },
		file:          stateFile(dir),
		state:         stored,
	}, err
}

// withAccount brings an account up to date, calls work with the lock held, and stores the state if that has changed.
func (s *Service) withAccount(id string, work func(*account)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state.Accounts[id] == nil {
		s.state.Accounts[id] = &account{ID: id, changed: true}
	}
	a := s.state.Accounts[id]
	if a.behavior == nil {
		a.behavior = defaultBehavior()
	}

	a.advance()
	work(a)
	if !a.changed {
		return nil
	}
	a.changed = false
	return jsonfile.Write(s.file, s.state)
}

// SetBehavior changes how an account is treated.
func (s *Service) SetBehavior(id string, change func(*Behavior)) error {
	return s.withAccount(id, func(a *account) { change(a.behavior) })
}

// SetState does what somebody might do in the console: it sets the state of the resources of a kind that have a name or
// id. The state "" deletes them.
func (s *Service) SetState(id, kind, name, state string) error {
	matches := func(r *resource) bool { return r.Kind == kind && (r.Name == name || r.ID == name) }
	return s.withAccount(id, func(a *account) {
		for _, r := range a.all(matches) {
			r.State = state
			r.Next = ""
			a.changed = true
			if state == "" {
				a.erase(r)
			}
		}
	})
}

// servicePrefixes gives the service of a request by its path. The first match counts.
var servicePrefixes = []struct{ prefix, service string }{
	{"/identity/", serviceIAM},
	{"/v1/serviceids/", serviceIdentity},
	{"/v1/apikeys", serviceIdentity},
	{"/v1/policies", servicePolicy},
	{"/v2/resource_", serviceController},
	{"/v3/tags", serviceTagging},
	{"/pcloud/", servicePower},
	{"/v1/datacenters", servicePower},
	{"/v1/workspaces", servicePower},
	{"/v1/transit_gateways", serviceTransit},
	{"/v1/crn:", serviceCIS},
	{"/v1/", serviceVPC},
}

// Classify returns the service that a request is for, and the account and the Fingerprint of the API key that it comes
// from. What cannot be told is "".
func (s *Service) Classify(request *http.Request) (service, account, key string) {
	if strings.HasSuffix(request.Host, storageDomain) {
		caller, _ := s.authenticate(request)
		return ObjectStorage, caller.Account.BSS, caller.Subject
	}
	for _, known := range servicePrefixes {
		if !strings.HasPrefix(request.URL.Path, known.prefix) {
			continue
		}
		if known.service == serviceIAM {
			apiKey := request.PostFormValue("apikey")
			return serviceIAM, s.AccountOf(apiKey), Fingerprint(apiKey)
		}
		caller, _ := s.authenticate(request)
		return known.service, caller.Account.BSS, caller.Subject
	}
	return "", "", ""
}

// Handlers returns each service by the name that Classify gives it.
func (s *Service) Handlers() map[string]http.Handler {
	return map[string]http.Handler{
		serviceIAM:        http.HandlerFunc(s.serveToken),
		serviceIdentity:   s.serve(serviceIdentity, identityRoutes),
		servicePolicy:     s.serve(servicePolicy, policyRoutes),
		serviceController: s.serve(serviceController, controllerRoutes, storageKeyRoutes),
		ObjectStorage:     s.serveStorage(s.serve(ObjectStorage, bucketRoutes)),
		serviceTagging:    s.serve(serviceTagging, taggingRoutes),
		servicePower:      s.serve(servicePower, powerRoutes, dhcpRoutes, imageRoutes, vmRoutes),
		serviceVPC:        s.serve(serviceVPC, vpcRoutes, securityGroupRoutes, loadBalancerRoutes),
		serviceCIS:        s.serve(serviceCIS, cisRoutes),
		serviceTransit:    s.serve(serviceTransit, transitRoutes),
	}
}
