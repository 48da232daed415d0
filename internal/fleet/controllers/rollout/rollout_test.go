package rollout_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/rollout"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// staged is a fleet with a canary, two production clusters that update one at a time, and one cluster in no stage.
type staged struct {
	*testenv.Fleet
	t                  *testing.T
	canary, a, b, last *testenv.Spoke
	settings           *fleetv1.Rollout
}

// rejected is a manifest that passes every check except the cluster's own validation.
const rejected = `---
{apiVersion: v1, kind: Service, metadata: {name: bad}, spec: {sessionAffinity: Sticky, ports: [{port: 80}]}}
`

func newStaged(t *testing.T, onFailure fleetv1.FailurePolicy) *staged {
	t.Helper()
	settings := &fleetv1.Rollout{
		OnFailure: onFailure,
		Stages: []fleetv1.Stage{
			{ClusterSelector: testenv.Selector("ring", "canary")},
			{ClusterSelector: testenv.Selector("ring", "prod"), MaxConcurrent: 1},
		},
	}
	s := &staged{Fleet: testenv.NewFleet(t), t: t, settings: settings}

	// The names sort in the reverse order of the stages.
	s.last = s.join("a-last", "")
	s.a = s.join("prod-a", "prod")
	s.b = s.join("prod-b", "prod")
	s.canary = s.join("z-canary", "canary")
	s.ship(testenv.Trial("1"))
	return s
}

// installed is newStaged, with revision "1" healthy on every cluster.
func installed(t *testing.T, onFailure fleetv1.FailurePolicy) *staged {
	t.Helper()
	s := newStaged(t, onFailure)
	s.passAll("1")
	return s
}

func (s *staged) join(name, ring string) *testenv.Spoke {
	spoke := s.Join(name, testenv.ClusterWithTrials(s.t))
	spoke.Enable("app").InstallNamespace = spoke.Name
	spoke.Entry().Labels = map[string]string{"ring": ring}
	return spoke
}

func (s *staged) ship(manifests string) {
	s.Define("app", manifests).Rollout = s.settings
	s.Apply()
}

func (s *staged) passAll(value string) {
	for _, spoke := range []*testenv.Spoke{s.canary, s.a, s.b, s.last} {
		spoke.Pass(value)
	}
	s.Ready()
}

func (s *staged) registration() string { return s.Text("ClusterManagementAddOn $ID-app") }

func (s *staged) await(phase fleetv1.RolloutPhase, phrase string) {
	testenv.Eventually(s.t, func(t testenv.T) {
		var object fleetv1.AddOnRollout
		require.NoError(t, s.Hub.Get(s.t.Context(), client.ObjectKey{Name: s.ID + "-app"}, &object))
		require.Equal(t, phase, object.Status.Phase, object.Status.Message)
		require.Contains(t, object.Status.Message, s.Text(phrase))
	})
}

func (s *staged) requireValues(want ...any) {
	s.t.Helper()
	got := []any{s.canary.TrialValue(s.t), s.a.TrialValue(s.t), s.b.TrialValue(s.t), s.last.TrialValue(s.t)}
	require.Equal(s.t, want, got)
}

func (s *staged) annotate(key, value string) {
	s.Hub.Edit(s.t, s.registration(), fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}}}`, key, value))
}

// awaitCollection waits until the hub has the revisions of the history, and no others.
func (s *staged) awaitCollection() {
	testenv.Eventually(s.t, func(t testenv.T) {
		var templates addonv1alpha1.AddOnTemplateList
		owned := client.MatchingLabels{objectmeta.OwnerNamespace: s.ID}
		require.NoError(t, s.Hub.List(s.t.Context(), &templates, owned))
		stored := sets.New[string]()
		for _, template := range templates.Items {
			stored.Insert(template.Name)
		}
		recorded := sets.New[string]()
		for _, entry := range s.History(t, "app").Status.Revisions {
			recorded.Insert(entry.Templates...)
		}
		require.Equal(t, recorded, stored)
	})
}

func TestEachStageWaitsForTheHealthOfTheOneBefore(t *testing.T) {
	t.Parallel()
	s := newStaged(t, fleetv1.Halt)
	var old any
	for _, value := range []string{"1", "2"} {
		s.ship(testenv.Trial(value))
		s.canary.AwaitTrial(value)
		s.await(fleetv1.RolloutProgressing, "waiting for $ID-z-canary to be healthy")
		s.requireValues(value, old, old, old)
		s.canary.Pass(value)
		s.a.AwaitTrial(value)
		s.await(fleetv1.RolloutProgressing, "waiting for $ID-prod-a to be healthy")
		s.requireValues(value, value, old, old)
		s.a.Pass(value)
		s.b.AwaitTrial(value)
		s.requireValues(value, value, value, old)
		s.b.Pass(value)
		s.last.Pass(value)
		s.Ready()
		s.await(fleetv1.RolloutComplete, "")
		old = value
	}
	s.awaitCollection()
	s.Delete()
}

func TestASoakDelaysTheNextStageAndAPauseStopsAll(t *testing.T) {
	t.Parallel()
	s := installed(t, fleetv1.Halt)
	s.settings.Stages[0].Soak = "1h"
	s.ship(testenv.Trial("2"))
	s.canary.Pass("2")
	s.await(fleetv1.RolloutProgressing, "$ID-z-canary must stay healthy for 1h")
	s.Expect(lifecycle.StateWaiting, "rollout")

	s.annotate(objectmeta.Pause, `""`)
	s.Expect(lifecycle.StateStalled, "paused by")
	s.settings.Stages[0].Soak = "10ms"
	s.Expect(lifecycle.StateStalled, "paused by")
	s.requireValues("2", "1", "1", "1")
	s.annotate(objectmeta.Pause, "null")
	s.passAll("2")
}

func TestARollbackRevertsEveryUpdatedClusterAndItsValues(t *testing.T) {
	t.Parallel()
	s := newStaged(t, fleetv1.Rollback)
	secret := func(value string) {
		s.Hub.Put(t, s.Text(`
apiVersion: v1
kind: Secret
metadata: {namespace: $ID, name: values}
stringData: {VALUE: `+value+`}`))
	}
	secret("first")
	s.Define("app", "").Variables = fleetv1.Variables{testenv.FromSecret("VALUE", "values")}
	s.a.Entry().Variables = fleetv1.Variables{testenv.FromSecret("VALUE", "values")}
	s.ship(testenv.Trial("{{VALUE}}"))
	s.passAll("first")

	s.last.Writes()
	secret("second")
	s.canary.Pass("second")
	s.a.Pass("second")
	s.b.AwaitTrial("second")
	s.settings.Timeout = "1ms"
	s.Apply()
	s.await(fleetv1.RolloutRolledBack, "failed on $ID-prod-b: not healthy after 1ms: Trial $ID-prod-b/trial")
	for _, spoke := range []*testenv.Spoke{s.canary, s.a, s.b} {
		spoke.Pass("first")
	}
	s.Expect(lifecycle.StateStalled, "failed on $ID-prod-b", "rolled back $ID-prod-a, $ID-prod-b, $ID-z-canary",
		"slipway retry")
	require.Empty(t, s.last.Writes())
	s.awaitCollection()

	// Reverting the spec too leaves nothing to do.
	s.settings.Timeout = ""
	secret("first")
	s.Ready()
	s.awaitCollection()
	require.Empty(t, s.last.Writes())
}

func TestAHaltLastsUntilARetry(t *testing.T) {
	t.Parallel()
	s := installed(t, fleetv1.Halt)
	theirs := "ConfigMap " + s.a.Name + "/extra"
	s.a.Put("{apiVersion: v1, kind: ConfigMap, metadata: {name: extra, namespace: " + s.a.Name + "}}")
	s.ship(testenv.Trial("2") + testenv.ConfigMap("extra", "1"))
	s.canary.Pass("2")
	s.Expect(lifecycle.StateStalled, "failed on $ID-prod-a: "+theirs+" already exists", "halted")

	// Neither removing the cause nor a reconcile request resumes the rollout.
	s.a.Cluster.Remove(t, theirs)
	s.Hub.Edit(t, s.Name(), `{"metadata":{"annotations":{"`+objectmeta.ReconcileRequest+`":"again"}}}`)
	s.Expect(lifecycle.StateStalled, "halted")
	require.Equal(t, []any{"2", "1"}, []any{s.canary.TrialValue(t), s.b.TrialValue(t)})

	s.annotate(rollout.RetryAnnotation, `"1"`)
	s.passAll("2")
}

func TestAnUnreachableClusterCatchesUpAndANewOneGetsTheLastGoodRevision(t *testing.T) {
	t.Parallel()
	s := installed(t, fleetv1.Rollback)
	s.a.Cut()
	s.Expect(lifecycle.StateRetrying, "cannot reach")
	s.ship(testenv.Trial("2"))
	s.canary.AwaitTrial("2")
	late := s.join("prod-c", "prod")
	s.Apply()
	late.Pass("1")

	for _, spoke := range []*testenv.Spoke{s.canary, s.b, late, s.last} {
		spoke.Pass("2")
	}
	s.await(fleetv1.RolloutComplete, "skipped, to be caught up later: $ID-prod-a (unreachable)")
	require.Equal(t, "1", s.a.TrialValue(t))
	s.a.Restore()
	s.a.Pass("2")
	s.Ready()
}

func TestARolloutSurvivesARestartAtEachStep(t *testing.T) {
	s := installed(t, fleetv1.Rollback)
	restart := func(meanwhile func()) {
		s.Hub.StopManager()
		meanwhile()
		s.Hub.StartManager(t)
	}
	restart(func() { s.ship(testenv.Trial("2")) })
	s.canary.AwaitTrial("2")
	restart(func() { s.canary.Pass("2") })
	s.a.AwaitTrial("2")
	restart(func() {})
	s.await(fleetv1.RolloutProgressing, "waiting for $ID-prod-a to be healthy")
	s.requireValues("2", "2", "1", "1")

	// A revision that follows an unfinished one rolls back to the revision before both.
	restart(func() { s.ship(testenv.Trial("3") + rejected) })
	s.await(fleetv1.RolloutRollingBack,
		"failed on $ID-z-canary: the dry run failed, so no object was changed: the cluster rejects Service")
	restart(func() {})
	s.canary.Pass("1")
	s.a.Pass("1")
	s.Expect(lifecycle.StateStalled, "rolled back $ID-prod-a, $ID-z-canary")

	s.Hub.Traffic.Writes()
	restart(func() {})
	s.Expect(lifecycle.StateStalled, "rolled back")
	require.Empty(t, s.Hub.Traffic.WritesAbout("managedclusteraddons/"+s.ID+"-app"))
	s.requireValues("1", "1", "1", "1")
}

func TestAClusterThatIsPausedAfterItsStageBlocksNoOther(t *testing.T) {
	t.Parallel()
	s := installed(t, fleetv1.Halt)
	pause := func(spoke *testenv.Spoke, value string) {
		s.Hub.Edit(t, spoke.AddOn("app"), `{"metadata":{"annotations":{"`+objectmeta.Pause+`":`+value+`}}}`)
	}
	s.ship(testenv.Trial("2"))
	s.canary.Pass("2")
	s.a.AwaitTrial("2")
	pause(s.canary, `""`)
	pause(s.a, `""`)
	s.await(fleetv1.RolloutProgressing, "waiting for $ID-prod-a to be resumed")
	pause(s.a, "null")
	for _, spoke := range []*testenv.Spoke{s.a, s.b, s.last} {
		spoke.Pass("2")
	}
	s.await(fleetv1.RolloutComplete, "")
}

func TestARollbackKeepsTheOldDependenciesAndIgnoresTheNew(t *testing.T) {
	t.Parallel()
	s := &staged{Fleet: testenv.NewFleet(t), t: t, settings: &fleetv1.Rollout{OnFailure: fleetv1.Rollback}}
	spoke := s.join("only", "")
	ship := func(value, dependency string) {
		s.Define(dependency, testenv.ConfigMap(dependency, "1"))
		spoke.Enable(dependency)
		s.Define("app", "").DependsOn = []string{s.ID + "-" + dependency}
		s.ship(testenv.Trial(value))
	}
	ship("1", "old")
	spoke.Pass("1")
	s.Ready()

	spoke.Disable("old")
	ship("2", "new")
	spoke.AwaitTrial("2")
	s.Hub.Edit(t, spoke.AddOn("new"), `{"metadata":{"annotations":{"`+objectmeta.Pause+`":""}}}`)
	s.Expect(lifecycle.StateStalled, "paused by")
	s.settings.Timeout = "1ms"
	s.Apply()
	spoke.Pass("1")
	s.Hub.Has(t, spoke.AddOn("old"))

	s.Hub.Edit(t, spoke.AddOn("new"), `{"metadata":{"annotations":{"`+objectmeta.Pause+`":null}}}`)
	s.settings.Timeout = ""
	s.Apply()
	spoke.Pass("2")
	s.Ready()
	s.Hub.Lacks(t, spoke.AddOn("old"))
}
