package upgrade_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/upgrade"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

const (
	poolVersion = "4.18.0"
	running     = "4.18.1"
	patch       = "4.18.2"
	laterPatch  = "4.18.3"
	// nextMinor has a version gate.
	nextMinor = "4.19.0"
)

// The writes that an upgrade sends.
const (
	dryRun      = "POST upgrade_policies?dryRun=true"
	schedule    = "POST upgrade_policies"
	acknowledge = "POST gate_agreements"
	cancel      = "DELETE earlier"
)

// storedState is the simulator's state with a cluster that is ready. Installing one would start its API server.
const storedState = `{
  "known": {"versions": ["4.18.0", "4.18.1", "4.18.2", "4.18.3", "4.19.0"]},
  "clusters": {"id": {
    "organization": "simulated",
    "document": {"id": "id", "state": "ready", "channel": "stable-4.19",
      "version": {"raw_id": "4.18.1", "channel_group": "stable"}},
    "pools": {"workers": {"document": {"id": "workers", "version": {"raw_id": "4.18.0"}}}},
    "policies": [%s]
  }}
}`

// policy returns an upgrade policy of the control plane, as the simulator stores it.
func policy(state string) string {
	return fmt.Sprintf(`{"document": {"id": "earlier", "schedule_type": "manual", "version": %q,
		"state": {"value": %q, "description": "as simulated"}}}`, patch, state)
}

// cluster is a simulated cluster. The simulator does not run in the background, so a policy stays in its state.
type cluster struct {
	t   *testing.T
	api *redhat.Client
	// hub fails every request.
	hub client.Client

	mu     sync.Mutex
	writes []string
	// lostReply names a write that is carried out, and answered with an error.
	lostReply string
}

func newCluster(t *testing.T, policies ...string) *cluster {
	t.Helper()
	dir := t.TempDir()
	state := fmt.Appendf(nil, storedState, strings.Join(policies, ","))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "rosa.json"), state, 0o600))
	service, err := rosa.Open(dir, nil)
	require.NoError(t, err)

	c := &cluster{t: t}
	handlers := service.Handlers()
	mux := http.NewServeMux()
	mux.Handle("/token", handlers["sso"])
	mux.Handle("/api/", c.logWrites(handlers["ocm"]))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	credentials := redhat.Credentials{
		ClientID:     "id",
		ClientSecret: "secret",
		APIURL:       server.URL,
		TokenURL:     server.URL + "/token",
	}
	c.api, err = redhat.NewClient(credentials, server.Client().Transport)
	require.NoError(t, err)

	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, hubIsDown, http.StatusInternalServerError)
	}))
	t.Cleanup(down.Close)
	c.hub, err = client.New(&rest.Config{Host: down.URL}, client.Options{Scheme: scheme.Hub()})
	require.NoError(t, err)
	return c
}

const hubIsDown = "the hub is down"

func (c *cluster) logWrites(api http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		request := r.Method + " " + path.Base(r.URL.RequestURI())
		if r.Method != http.MethodGet {
			c.writes = append(c.writes, request)
		}
		if request == c.lostReply {
			api.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		api.ServeHTTP(w, r)
	}
}

func (c *cluster) loseReplyTo(write string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lostReply = write
}

// requireWrites checks the writes since its last call.
func (c *cluster) requireWrites(want ...string) {
	c.t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	require.Equal(c.t, want, c.writes)
	c.writes = nil
}

// policies returns the versions of the policies of a pool, or of the control plane.
func (c *cluster) policies(pool string) []string {
	c.t.Helper()
	target := redhat.UpgradeTarget{ClusterID: "id", Pool: pool}
	all, err := c.api.View(cloud.Fresh).UpgradePolicies(c.t.Context(), target)
	require.NoError(c.t, err)
	var versions []string
	for _, each := range all {
		versions = append(versions, each.Version)
	}
	return versions
}

// upgrader returns the upgrader of the control plane for one reconcile, which begins with the record before.
// Its object already has the record saved. Saving just that needs no write, and saving anything else fails, because the
// hub is down. So a test says what has to be saved, and needs no API server.
func (c *cluster) upgrader(wanted string, before, saved record.Record) upgrade.Upgrader {
	c.t.Helper()
	header := record.New("hub").RecordHeader
	before.RecordHeader = header
	saved.RecordHeader = header
	saved.AcceptedVersion = wanted
	annotation, err := json.Marshal(saved)
	require.NoError(c.t, err)

	object := &rosav1.ROSAControlPlane{}
	object.ResourceVersion = "1"
	object.Annotations = map[string]string{record.Annotation: string(annotation)}
	tracker, err := record.Open(c.hub, "hub", object)
	require.NoError(c.t, err)
	tracker.Record = before

	return upgrade.Upgrader{
		API:         c.api.View(cloud.Busy),
		Record:      tracker,
		Target:      redhat.UpgradeTarget{ClusterID: "id"},
		Running:     running,
		Wanted:      wanted,
		Available:   []string{patch, laterPatch, nextMinor},
		VersionGate: rosav1.WaitForAcknowledge,
	}
}

var empty record.Record

func scheduled(version string) record.Record { return record.Record{ScheduledVersion: version} }

// patchSeen is the record once the API has listed the policy of an upgrade to patch.
func patchSeen() record.Record {
	return record.Record{ScheduledVersion: patch, PolicySeen: true}
}

func requireOutcome(t *testing.T, err error, state lifecycle.State, message string) {
	t.Helper()
	require.ErrorContains(t, err, message)
	outcome, _ := lifecycle.OutcomeOf(err)
	require.Equal(t, state, outcome.State)
}

func TestAnUpgradeIsTriedAndThenScheduledOnce(t *testing.T) {
	c := newCluster(t)
	err := c.upgrader(patch, empty, scheduled(patch)).Reconcile(t.Context())
	requireOutcome(t, err, lifecycle.StateWaiting, "upgrading to 4.18.2: pending")
	c.requireWrites(dryRun, schedule)

	err = c.upgrader(patch, scheduled(patch), patchSeen()).Reconcile(t.Context())
	requireOutcome(t, err, lifecycle.StateWaiting, "upgrading to 4.18.2: pending")
	c.requireWrites()
	require.Equal(t, []string{patch}, c.policies(""))
}

func TestAPoolIsUpgradedByAPolicyOfItsOwn(t *testing.T) {
	c := newCluster(t, policy("pending"))
	u := c.upgrader(running, empty, scheduled(running))
	u.Target.Pool = "workers"
	u.Running = poolVersion

	requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateWaiting, "upgrading to 4.18.1: pending")
	require.Equal(t, []string{running}, c.policies("workers"))
	require.Equal(t, []string{patch}, c.policies(""))
}

func TestNothingIsScheduledUntilItIsRecorded(t *testing.T) {
	c := newCluster(t)
	require.ErrorContains(t, c.upgrader(patch, empty, empty).Reconcile(t.Context()), hubIsDown)
	c.requireWrites(dryRun)
}

func TestAnUpgradeWhoseReplyIsLostIsNotScheduledAgain(t *testing.T) {
	c := newCluster(t)
	c.loseReplyTo(schedule)
	err := c.upgrader(patch, empty, scheduled(patch)).Reconcile(t.Context())
	require.Equal(t, http.StatusBadGateway, cloud.FailureOf(err).Status)

	err = c.upgrader(patch, scheduled(patch), patchSeen()).Reconcile(t.Context())
	requireOutcome(t, err, lifecycle.StateWaiting, "upgrading to 4.18.2: pending")
	c.requireWrites(dryRun, schedule)
}

func TestAFinishedUpgradeIsForgottenWithoutAskingTheAPI(t *testing.T) {
	// Reading the policies would find this one, and wait for it.
	c := newCluster(t, policy("started"))
	u := c.upgrader(running, scheduled(running), empty)
	require.NoError(t, u.Reconcile(t.Context()))
	require.Empty(t, u.Record.ScheduledVersion)

	unsaved := c.upgrader(running, scheduled(running), scheduled(running))
	require.ErrorContains(t, unsaved.Reconcile(t.Context()), hubIsDown)
	c.requireWrites()
}

func TestADowngradeStalls(t *testing.T) {
	c := newCluster(t)
	err := c.upgrader(poolVersion, record.Record{AcceptedVersion: running}, empty).Reconcile(t.Context())
	requireOutcome(t, err, lifecycle.StateStalled, "cannot go back to 4.18.0")
	c.requireWrites()
}

func TestARefusalListsTheChoicesOnlyIfTheVersionIsNotAmongThem(t *testing.T) {
	const unknown = "4.18.9"
	c := newCluster(t)
	err := c.upgrader(unknown, empty, empty).Reconcile(t.Context())
	require.ErrorContains(t, err, "upgrading to 4.18.9, where the choices are [4.18.2 4.18.3 4.19.0]: Version")
	require.True(t, cloud.FailureOf(err).Refused())
	c.requireWrites(dryRun)

	u := newCluster(t).upgrader(unknown, empty, empty)
	u.Available = []string{unknown}
	require.ErrorContains(t, u.Reconcile(t.Context()), "upgrading to 4.18.9: Version")

	c = newCluster(t)
	c.loseReplyTo(dryRun)
	err = c.upgrader(unknown, empty, empty).Reconcile(t.Context())
	require.ErrorContains(t, err, "upgrading to 4.18.9: ", "an outage says nothing about the version")
}

func TestAVersionGateStallsAnUpgradeAndIsRecordedAsShown(t *testing.T) {
	c := newCluster(t)
	u := c.upgrader(nextMinor, empty, record.Record{GatesShownFor: nextMinor})
	requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateStalled, "OpenShift 4.19 removes APIs")
	c.requireWrites(dryRun)

	unsaved := newCluster(t).upgrader(nextMinor, empty, empty)
	require.ErrorContains(t, unsaved.Reconcile(t.Context()), hubIsDown)
}

func TestAVersionGateIsAcknowledgedIfTheSpecAllowsIt(t *testing.T) {
	for _, setting := range []rosav1.VersionGate{rosav1.Acknowledge, rosav1.AlwaysAcknowledge} {
		c := newCluster(t)
		// With the version recorded by an earlier try, this reconcile has only one change to save.
		saved := record.Record{ScheduledVersion: nextMinor, GatesAcknowledged: true}
		u := c.upgrader(nextMinor, scheduled(nextMinor), saved)
		u.VersionGate = setting

		requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateWaiting, "upgrading to 4.19.0: pending")
		c.requireWrites(dryRun, acknowledge, acknowledge, schedule)
	}
}

func TestAGateAboutRolePoliciesIsAcknowledgedUnasked(t *testing.T) {
	c := newCluster(t)
	require.NoError(t, c.api.View(cloud.Fresh).AcknowledgeGate(t.Context(), "id", redhat.Gate{ID: "gate-4.19"}))
	c.requireWrites(acknowledge)

	u := c.upgrader(nextMinor, empty, scheduled(nextMinor))
	requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateWaiting, "upgrading to 4.19.0: pending")
	c.requireWrites(dryRun, acknowledge, schedule)
}

func TestAnUpgradeForAVulnerabilityIsNeverCancelled(t *testing.T) {
	c := newCluster(t, strings.Replace(policy("scheduled"), `"id"`, `"upgrade_type": "ControlPlaneCVE", "id"`, 1))
	err := c.upgrader(running, scheduled(patch), patchSeen()).Reconcile(t.Context())
	requireOutcome(t, err, lifecycle.StateWaiting, "upgrading to 4.18.2: scheduled")
	c.requireWrites()
}

// Without the record, Acknowledge would stay in the spec, and agree to the gates of the next upgrade too.
func TestNoGateIsAcknowledgedUntilThatIsRecorded(t *testing.T) {
	c := newCluster(t)
	u := c.upgrader(nextMinor, empty, empty)
	u.VersionGate = rosav1.Acknowledge
	require.ErrorContains(t, u.Reconcile(t.Context()), hubIsDown)
	c.requireWrites(dryRun)
}

func TestAnUpgradeWithoutGatesDoesNotUseUpAnAcknowledgement(t *testing.T) {
	c := newCluster(t)
	u := c.upgrader(patch, empty, scheduled(patch))
	u.VersionGate = rosav1.Acknowledge
	requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateWaiting, "upgrading to 4.18.2: pending")
	require.False(t, u.Record.GatesAcknowledged)
}

func TestAnUpgradeThatIsNoLongerWantedIsCancelled(t *testing.T) {
	cancelled := func(t *testing.T, wanted string) *cluster {
		t.Helper()
		c := newCluster(t, policy("scheduled"))
		err := c.upgrader(wanted, scheduled(patch), scheduled(patch)).Reconcile(t.Context())
		requireOutcome(t, err, lifecycle.StateWaiting, "the upgrade to 4.18.2 has been cancelled")
		c.requireWrites(cancel)
		return c
	}

	t.Run("for the running version", func(t *testing.T) {
		c := cancelled(t, running)
		require.NoError(t, c.upgrader(running, scheduled(patch), empty).Reconcile(t.Context()))
		require.Empty(t, c.policies(""))
	})
	t.Run("for a later version", func(t *testing.T) {
		c := cancelled(t, laterPatch)
		err := c.upgrader(laterPatch, scheduled(patch), scheduled(laterPatch)).Reconcile(t.Context())
		requireOutcome(t, err, lifecycle.StateWaiting, "upgrading to 4.18.3: pending")
		require.Equal(t, []string{laterPatch}, c.policies(""))
	})
}

func TestAnUpgradeThatHasStartedOrIsNotSlipwaysIsWaitedFor(t *testing.T) {
	for state, stored := range map[string]record.Record{"started": patchSeen(), "scheduled": empty} {
		c := newCluster(t, policy(state))
		err := c.upgrader(laterPatch, stored, stored).Reconcile(t.Context())
		requireOutcome(t, err, lifecycle.StateWaiting, "upgrading to 4.18.2: "+state)
		c.requireWrites()
	}
}

func TestAFailedUpgradeIsRepeatedOnlyOnRequest(t *testing.T) {
	c := newCluster(t, policy("failed"))
	u := c.upgrader(patch, scheduled(patch), scheduled(patch))
	requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateStalled, "4.18.2 has failed: as simulated")
	c.requireWrites()

	u = c.upgrader(patch, scheduled(patch), record.Record{ScheduledVersion: patch, RetriedPolicy: "earlier"})
	u.API = c.api.View(cloud.Fresh)
	requireOutcome(t, u.Reconcile(t.Context()), lifecycle.StateWaiting, "upgrading to 4.18.2: pending")
	c.requireWrites(dryRun, schedule)
}
