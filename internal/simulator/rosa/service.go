// Package rosa simulates OpenShift Cluster Manager, its token service, a cluster's login, STS, and the AWS
// accounts of its clusters.
// It is written from their documented behaviour, and shares no code with the clients that it checks.
package rosa

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/slipway-fleet/slipway/internal/controlplane/jsonfile"
	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
)

// Service is the simulator of the Red Hat and AWS services that ROSA needs.
type Service struct {
	file     string
	clusters *clusters.Clusters
	// OrganizationOf returns the organization that a credential belongs to.
	OrganizationOf func(credential string) string

	mu        sync.Mutex
	state     state
	behaviors map[string]*Behavior
}

// state is all that is kept across restarts.
type state struct {
	// Key signs access tokens.
	Key           string              `json:"key"`
	Prerequisites Prerequisites       `json:"known"`
	Clusters      map[string]*cluster `json:"clusters"`
	// Uninstalled holds the creator of each cluster that is gone, whose subscription stays.
	Uninstalled map[string]caller `json:"uninstalled"`
	OIDCConfigs []*oidcDocument   `json:"oidcConfigs,omitempty"`
	// OCMRoles holds, by organization, the roles that have been linked.
	OCMRoles map[string][]string `json:"ocmRoles,omitempty"`
	// AWS holds the accounts by organization and id.
	AWS map[string]map[string]*amazon.Account `json:"aws,omitempty"`
}

// Prerequisites must exist before a cluster can be created.
type Prerequisites struct {
	Versions    []string `json:"versions"`
	Roles       []string `json:"roles"`
	OIDCConfigs []string `json:"oidcConfigs"`
	// BillingAccounts are linked for billing, beside the AWS accounts of the roles.
	BillingAccounts []string `json:"billingAccounts,omitempty"`
	// LinkedAccounts have an OCM role, as do the AWS accounts of the roles.
	LinkedAccounts []string `json:"linkedAccounts,omitempty"`
	// Subnets holds the zone of each subnet.
	Subnets map[string]string `json:"subnets"`
	// PublicSubnets are those that are known to be public. Any other subnet may be of either kind.
	PublicSubnets []string `json:"publicSubnets,omitempty"`
}

type cluster struct {
	// caller has created the cluster.
	caller
	Document clusterDocument `json:"document"`
	// FormerVersion is still shown, and the upgrades of FormerChannel are still offered, for a moment after a change.
	FormerVersion formerValue `json:"formerVersion,omitzero"`
	FormerChannel formerValue `json:"formerChannel,omitzero"`
	// Since is when the cluster entered its current state.
	Since       time.Time               `json:"since"`
	Pools       map[string]*pool        `json:"pools"`
	Policies    []*policy               `json:"policies"`
	AgreedGates []string                `json:"agreed"`
	Forwarders  []*forwarderDocument    `json:"forwarders"`
	Auths       []*externalAuthDocument `json:"auths"`
	Providers   []*provider             `json:"providers"`
	Admins      []string                `json:"admins"`
	BreakGlass  []*breakGlassDocument   `json:"breakGlass"`
	// Tokens holds when each of the cluster's bearer tokens expires.
	Tokens map[string]time.Time `json:"tokens"`
}

// Behavior is how the service treats one organization. Tests change it.
type Behavior struct {
	// Lag is how long each step of an install, an upgrade or a removal takes.
	Lag time.Duration
	// Frozen pauses all installs, upgrades and removals.
	Frozen bool
	// PageSize caps the pages of lists.
	PageSize int
	// LoginLife is the lifetime of a cluster's login tokens.
	LoginLife time.Duration
	// FailUpgrades makes upgrades end in failure.
	FailUpgrades bool
	// RejectCredentials makes the token service reject the organization's credentials.
	RejectCredentials bool
	// NoClusterViewer takes the role OCM Cluster Viewer from all accounts, so that each sees only its own clusters.
	NoClusterViewer bool
	// NoOCMRole unlinks the seeded OCM roles of all AWS accounts.
	NoOCMRole bool
	// NoAdministrator makes the organization refuse to link or unlink an OCM role.
	NoAdministrator bool
	// NoBillingAccount unlinks all AWS accounts from billing.
	NoBillingAccount bool
	// WithdrawnVersions are listed, and no longer installed.
	WithdrawnVersions []string
	// VCPUQuota is what AWS Service Quotas reports for standard instances.
	VCPUQuota int
	// AWS is how its AWS accounts are treated.
	AWS amazon.Behavior
}

func stateFile(dir string) string { return filepath.Join(dir, "rosa.json") }

func readState(dir string) (state, error) {
	stored := state{
		Key:           rand.Text(),
		Clusters:      map[string]*cluster{},
		Uninstalled:   map[string]caller{},
		OCMRoles:      map[string][]string{},
		AWS:           map[string]map[string]*amazon.Account{},
		Prerequisites: Prerequisites{Subnets: map[string]string{}},
	}
	if err := jsonfile.Read(stateFile(dir), &stored); !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	return stored, nil
}

// Open loads the simulator in dir.
func Open(dir string, clusters *clusters.Clusters) (*Service, error) {
	stored, err := readState(dir)
	return &Service{
		file:           stateFile(dir),
		clusters:       clusters,
		state:          stored,
		behaviors:      map[string]*Behavior{},
		OrganizationOf: func(string) string { return "simulated" },
	}, err
}

// update calls change with the state locked, and then stores the state.
func (s *Service) update(change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	return jsonfile.Write(s.file, s.state)
}

// updateCluster is like update, but stores the state only if one cluster has changed. It is for frequent calls that
// mostly change nothing, whose cost must not grow with the number of clusters.
func (s *Service) updateCluster(id string, change func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.storeIfChanged(s.state.Clusters[id], change)
}

// storeIfChanged stores the state if change has changed the part of it that a pointer points to.
func (s *Service) storeIfChanged(part any, change func()) error {
	before, err := json.Marshal(part)
	change()
	if err != nil {
		return err
	}
	after, _ := json.Marshal(part)
	if bytes.Equal(before, after) {
		return nil
	}
	return jsonfile.Write(s.file, s.state)
}

// Seed adds prerequisites.
func (s *Service) Seed(more Prerequisites) error {
	versions := slices.DeleteFunc(slices.Clone(more.Versions), func(raw string) bool { return !isPlausible(raw) })
	return s.update(func() {
		known := &s.state.Prerequisites
		known.Roles = sortedUnion(known.Roles, more.Roles)
		known.OIDCConfigs = sortedUnion(known.OIDCConfigs, more.OIDCConfigs)
		known.BillingAccounts = sortedUnion(known.BillingAccounts, more.BillingAccounts)
		known.LinkedAccounts = sortedUnion(known.LinkedAccounts, more.LinkedAccounts)
		known.Versions = sortedUnion(known.Versions, versions)
		known.PublicSubnets = sortedUnion(known.PublicSubnets, more.PublicSubnets)
		for subnet, zone := range more.Subnets {
			known.Subnets[subnet] = cmp.Or(zone, known.Subnets[subnet])
		}
	})
}

func sortedUnion(a, b []string) []string { return sets.List(sets.New(a...).Insert(b...)) }

// SetBehavior changes how an organization is treated.
func (s *Service) SetBehavior(organization string, change func(*Behavior)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.behavior(organization))
}

func (s *Service) behavior(organization string) *Behavior {
	if s.behaviors[organization] == nil {
		s.behaviors[organization] = &Behavior{
			Lag:       300 * time.Millisecond,
			PageSize:  100,
			LoginLife: 24 * time.Hour,
			VCPUQuota: 100000,
			AWS:       amazon.DefaultBehavior(),
		}
	}
	return s.behaviors[organization]
}

// Uninstall starts the removal of an organization's clusters, as a user of the service's console would.
func (s *Service) Uninstall(organization string) error {
	return s.update(func() {
		for _, c := range s.state.Clusters {
			if c.Organization == organization {
				c.Document.State = "uninstalling"
			}
		}
	})
}

// ForceUpgrade raises the version of an organization's clusters and pools, as Red Hat does for a grave vulnerability
// and at a version's end of life.
func (s *Service) ForceUpgrade(organization, version string) error {
	return s.update(func() {
		for _, c := range s.state.Clusters {
			if c.Organization != organization {
				continue
			}
			c.Document.Version.RawID = version
			c.Document.Channel = channelName(c.Document.Version.ChannelGroup, minorOf(version))
			for _, p := range c.Pools {
				p.Document.Version.RawID = version
			}
		}
	})
}

// RevokeLogins expires every token of an organization's clusters, as if the hub had been stopped for a long time.
func (s *Service) RevokeLogins(organization string) error {
	return s.update(func() {
		for _, c := range s.state.Clusters {
			if c.Organization == organization {
				clear(c.Tokens)
			}
		}
	})
}

// Classify returns the service that a request is for, and its organization if that is known.
func (s *Service) Classify(r *http.Request) (service, organization string) {
	signed := signatureOf(r)
	switch {
	case strings.HasPrefix(r.URL.Path, "/api/"):
		from, _ := s.authenticate(r)
		return "ocm", from.Organization
	case strings.HasPrefix(r.URL.Path, "/.well-known/"), strings.HasPrefix(r.URL.Path, "/oauth/"):
		s.mu.Lock()
		defer s.mu.Unlock()
		if c := s.clusterAt(r.Host); c != nil {
			organization = c.Organization
		}
		return "oauth", organization
	case strings.HasPrefix(r.Header.Get("X-Amz-Target"), "ServiceQuotas"):
		return "servicequotas", s.OrganizationOf(signed.accessKey)
	case r.PostFormValue("Action") != "" && amazon.Serves(signed.service):
		return AWSPrefix + signed.service, s.OrganizationOf(signed.accessKey)
	case r.PostFormValue("Action") != "":
		return "sts", s.OrganizationOf(signed.accessKey)
	case r.PostFormValue("grant_type") != "":
		return "sso", s.OrganizationOf(credential(r))
	}
	return "", ""
}

// Handlers returns each service by the name that Classify gives it.
func (s *Service) Handlers() map[string]http.Handler {
	return map[string]http.Handler{
		"ocm":                        s.routes(),
		"oauth":                      http.HandlerFunc(s.serveLogin),
		"sts":                        http.HandlerFunc(s.serveSTS),
		"servicequotas":              http.HandlerFunc(s.serveQuotas),
		AWSPrefix + "iam":            http.HandlerFunc(s.serveAccount),
		AWSPrefix + "cloudformation": http.HandlerFunc(s.serveAccount),
		AWSPrefix + "ec2":            http.HandlerFunc(s.serveAccount),
		"sso":                        http.HandlerFunc(s.serveToken),
	}
}

func newID() string { return strings.ToLower(rand.Text() + rand.Text())[:32] }
