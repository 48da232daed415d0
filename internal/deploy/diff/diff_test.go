package diff_test

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// The tests are not parallel, because a diff covers the whole hub.
func TestMain(m *testing.M) { testenv.Main(m) }

// Flags override these defaults, as in -rapid.seed=0 -rapid.checks=100 for a longer search.
func init() {
	_ = flag.Set("rapid.seed", "20")
	_ = flag.Set("rapid.checks", "3")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.shrinktime", "0s")
}

// user compares a fleet's spec with the hub, and applies it, as the command line does.
type user struct {
	*testenv.Fleet
	spokes []*testenv.Spoke
	// more holds further manifests.
	more string
}

func newUser(t *testing.T) *user {
	t.Helper()
	u := &user{Fleet: testenv.NewFleet(t)}
	u.spokes = []*testenv.Spoke{
		u.Join("one", testenv.SharedCluster(t, "first")),
		u.Join("two", testenv.SharedCluster(t, "second")),
	}
	return u
}

func (u *user) files(t testenv.T) manifest.Set {
	spec, err := json.Marshal(u.Spec)
	require.NoError(t, err)
	text := fmt.Sprintf(`apiVersion: fleetconfig.open-cluster-management.io/v1alpha1
kind: FleetConfig
metadata: {name: fleet}
spec: %s
---
%s`, spec, u.more)
	return readManifests(t, text, u.ID)
}

func readManifests(t testenv.T, text, namespace string) manifest.Set {
	input := manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(text), Namespace: namespace}
	set, err := manifest.Read(input)
	require.NoError(t, err)
	return set
}

func (u *user) diff(t testenv.T) diff.Report {
	options := diff.Options{Hub: apply.Hub{Client: u.Hub}, HubID: testenv.HubID}
	report, err := diff.Make(context.Background(), u.files(t), options)
	require.NoError(t, err)
	return report
}

func (u *user) up(t testenv.T) {
	hub := apply.Hub{Client: u.Hub}
	plan, err := hub.Plan(context.Background(), u.files(t))
	require.NoError(t, err)
	require.NoError(t, hub.Execute(context.Background(), plan))
	u.Hub.Await(t, u.Name(), lifecycle.StateReady)
}

func (u *user) generation(t testenv.T) int64 {
	return cmp.Or(u.Hub.Find(t, u.Name()), &unstructured.Unstructured{}).GetGeneration()
}

// snapshot returns the data of the objects that have the spokes' owner labels, by cluster and object.
func (u *user) snapshot(t testenv.T) map[string]any {
	found := map[string]any{}
	for _, spoke := range u.spokes {
		owned := client.MatchingLabels{objectmeta.OwnerNamespace: spoke.Name}
		for _, kind := range []string{"Namespace", "ConfigMap", "ServiceAccount"} {
			var list unstructured.UnstructuredList
			list.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: kind + "List"})
			require.NoError(t, spoke.Cluster.List(context.Background(), &list, owned))
			for _, object := range list.Items {
				name := fmt.Sprintf("%s %s %s/%s", spoke.Name, kind, object.GetNamespace(), object.GetName())
				found[name] = object.Object["data"]
			}
		}
	}
	return found
}

// predicted returns a snapshot with a report's changes applied to it. It uses none of the product's code.
func predicted(t testenv.T, before map[string]any, report diff.Report) map[string]any {
	after := maps.Clone(before)
	for _, group := range report.AddOns {
		for _, cluster := range group.Clusters {
			for _, each := range group.Changes {
				name := fmt.Sprintf("%s %s %s/%s", cluster, each.Kind, each.Namespace, each.Name)
				if each.Action == plan.HandOver {
					continue // The object's new add-on lists the changes to its content.
				}
				old, exists := before[name]
				require.Equal(t, each.Action != plan.Create, exists, "%s %s", each.Action, name)
				switch each.Action {
				case plan.Delete:
					delete(after, name)
				case plan.Create, plan.Update:
					after[name] = withFields(t, old, each.Fields)
					require.True(t, !exists || !reflect.DeepEqual(old, after[name]), "%s would not change", name)
				default:
					require.Equal(t, plan.Keep, each.Action)
				}
			}
		}
	}
	return after
}

func withFields(t testenv.T, old any, fields []diff.Field) any {
	data, _ := old.(map[string]any)
	data = maps.Clone(data)
	for _, field := range fields {
		if field.Path == "data" {
			return field.After
		}
		key, isEntry := strings.CutPrefix(field.Path, "data.")
		if !isEntry {
			continue
		}
		require.Equal(t, data[key], field.Before)
		if field.After == nil {
			delete(data, key)
		} else {
			data[key] = field.After
		}
	}
	if data == nil {
		return nil
	}
	return data
}

// drawSpec replaces the fleet's spec with a random one.
func (u *user) drawSpec(t *rapid.T) {
	aUsesVariable := u.drawAddOn(t, "a")
	bUsesVariable := u.drawAddOn(t, "b")
	for _, spoke := range u.spokes {
		drawSpoke(t, spoke, aUsesVariable || bUsesVariable)
	}
}

// drawAddOn defines a random add-on, and reports whether it uses the variable V.
func (u *user) drawAddOn(t *rapid.T, name string) bool {
	names := rapid.SliceOfDistinct(rapid.SampledFrom([]string{name + "1", name + "2", "shared"}), rapid.ID)
	contents := rapid.SampledFrom([]string{`{k: "1"}`, `{k: "2", more: "{{V}}"}`, `{k: "{{CLUSTER_NAME}}"}`})
	text := "{apiVersion: v1, kind: ServiceAccount, metadata: {name: " + name + "}}\n"
	for _, object := range names.Draw(t, "objects") {
		data := contents.Draw(t, "data")
		if object == "shared" {
			data = "{k: same}" // Add-ons may share an object only if they agree on its content.
		}
		text += fmt.Sprintf("---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: %s}\n", object, data)
	}

	definition := u.Define(name, text)
	definition.InstallNamespace = u.ID
	definition.Variables = nil
	definition.ClusterSelector = nil
	definition.Rollout = nil

	usesVariable := strings.Contains(text, "{{V}}")
	if usesVariable {
		definition.Variables = drawVariables(t)
		if len(definition.Variables) == 0 {
			definition.Variables = fleetv1.Variables{{Name: "V"}}
		}
	}
	if rapid.IntRange(0, 2).Draw(t, "selects") == 0 {
		definition.ClusterSelector = testenv.Selector("tier", "web")
	}
	if rapid.IntRange(0, 2).Draw(t, "staged") == 0 {
		definition.Rollout = &fleetv1.Rollout{Stages: []fleetv1.Stage{{MaxConcurrent: 1}}}
	}
	return usesVariable
}

// drawSpoke drops a spoke from the spec, and most of the time lists it again with random settings.
func drawSpoke(t *rapid.T, spoke *testenv.Spoke, variableIsUsed bool) {
	spoke.Drop()
	if rapid.IntRange(0, 7).Draw(t, "leaves") == 7 {
		return
	}
	spoke.Entry().Variables = drawVariables(t)
	spoke.Entry().Labels = map[string]string{"tier": rapid.SampledFrom([]string{"web", "db"}).Draw(t, "tier")}
	if !variableIsUsed {
		spoke.Entry().Variables = nil
	}

	enabled := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b"}), 1, 2, rapid.ID).Draw(t, "enabled")
	for _, name := range enabled {
		entry := spoke.Enable(name)
		if rapid.IntRange(0, 7).Draw(t, "moves") == 7 {
			entry.InstallNamespace += "-moved"
		}
	}
}

// drawVariables returns either a value for V, or no variables.
func drawVariables(t *rapid.T) fleetv1.Variables {
	value := rapid.SampledFrom([]string{"x", "y"}).Draw(t, "value")
	count := rapid.IntRange(0, 1).Draw(t, "variables")
	return fleetv1.Variables{{Name: "V", Value: fleetv1.StringValue(value)}}[:count]
}

func TestADiffSaysExactlyWhatUpThenDoes(t *testing.T) {
	u := newUser(t)
	seen := map[plan.Action]int{}
	// Each check begins where the last has ended.
	rapid.Check(t, func(t *rapid.T) {
		for range 6 {
			u.drawSpec(t)
			before := u.snapshot(t)
			generation := u.generation(t)
			u.spokes[0].Writes() // Forget the earlier writes.
			report := u.diff(t)
			require.Empty(t, report.Problems)
			require.Empty(t, u.spokes[0].Writes())
			require.Equal(t, generation, u.generation(t))

			u.up(t)
			require.Equal(t, predicted(t, before, report), u.snapshot(t), report.Text(false))
			require.Equal(t, "No differences.\n", u.diff(t).Text(false))
			for _, group := range report.AddOns {
				for _, each := range group.Changes {
					seen[each.Action]++
				}
			}
		}
	})
	t.Log(seen)
	require.Subset(t, slices.Collect(maps.Keys(seen)), []plan.Action{plan.Create, plan.Update, plan.Delete})
	u.Delete()
}

func TestADiffGroupsClustersMasksSecretsAndNamesWhatStays(t *testing.T) {
	u := newUser(t)
	define := func(token, password string) {
		u.more = "{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {TOKEN: " + token + "}}"
		login := "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: " + password + "}}\n"
		app := u.Define("app", testenv.ConfigMap("settings", "Bearer {{TOKEN}}")+"---\n"+login)
		app.Variables = fleetv1.Variables{testenv.FromSecret("TOKEN", "values")}
	}
	for _, spoke := range u.spokes {
		spoke.Enable("app")
	}
	define("hunter-old", "swordfish-old")
	u.up(t)

	define("hunter-new", "swordfish-new")
	report := u.diff(t)
	encoded, err := json.Marshal(report)
	require.NoError(t, err)
	for _, text := range []string{string(encoded), report.Text(false)} {
		require.NotRegexp(t, "hunter|swordfish|aHVudGVy|c3dvcmRm", text)
	}
	require.Contains(t, report.Text(false), u.Text(`Add-on $ID-app on $ID-one, $ID-two:
  update  ConfigMap $ID/settings
          ~ data.value: Bearer (secret) changes
  update  Secret $ID/login
          ~ data.password: (secret) changes`))
	require.False(t, report.Destructive)

	// A rejected revision leaves the old value on the clusters, and the hub no longer knows that value as a secret.
	const rejected = "---\n{apiVersion: v1, kind: Service, metadata: {name: bad}, " +
		"spec: {sessionAffinity: Sticky, ports: [{port: 80}]}}"
	manifests := strconv.Quote(testenv.ConfigMap("settings", "{{TOKEN}}") + rejected)
	u.Hub.Edit(t, u.Name(), u.Text(`{"spec":{"addOns":[{"name":"$ID-app","manifests":`+manifests+
		`,"variables":[{"name":"TOKEN","valueFrom":{"secretKeyRef":{"name":"values","key":"TOKEN"}}}]}]}}`))
	awaitRejection := func(previous any) any {
		var revision any
		testenv.Eventually(t, func(t testenv.T) {
			revision = u.Hub.Field(t, u.spokes[0].AddOn("app"), "spec", "configs")
			require.NotEqual(t, previous, revision)
			require.Contains(t, fmt.Sprint(u.Hub.Field(t, u.spokes[0].AddOn("app"), "status")), "rejects Service")
		})
		return revision
	}
	withOldValue := awaitRejection(nil)
	u.Hub.Put(t, u.Text(
		`{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: values}, stringData: {TOKEN: hunter-new}}`))
	awaitRejection(withOldValue)
	report = u.diff(t)
	require.Contains(t, report.Text(false), "data.value")
	require.NotContains(t, report.Text(false), "hunter")

	u.spokes[0].Put("{apiVersion: v1, kind: ConfigMap, metadata: {namespace: $ID, name: theirs}}")
	u.spokes[0].Drop()
	u.Define("app", testenv.ConfigMap("settings", "1")+rejected).Variables = nil
	report = u.diff(t)
	require.True(t, report.Destructive)
	for _, line := range []string{
		"DELETE  Spoke $ID/$ID-one (leaves the fleet)",
		"DELETE  Secret $ID/login",
		"keep    Namespace $ID (it holds ConfigMap theirs)",
		"problem: $ID-two: add-on $ID-app: the cluster rejects Service",
	} {
		require.Contains(t, report.Text(false), u.Text(line))
	}
	u.Delete()
}

func TestADiffMasksOldValuesIfTheHubHasLostTheirSecret(t *testing.T) {
	u := newUser(t)
	u.more = "{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {TOKEN: hunter-old}}"
	app := u.Define("app", testenv.ConfigMap("settings", "{{TOKEN}}"))
	app.Variables = fleetv1.Variables{testenv.FromSecret("TOKEN", "values")}
	u.spokes[0].Enable("app")
	u.up(t)

	u.Hub.StopManager()
	defer u.Hub.StartManager(t)
	stored := client.MatchingFields{"type": string(revision.SecretType)}
	require.NoError(t, u.Hub.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace(u.ID), stored))

	u.Define("app", testenv.ConfigMap("settings", "public")).Variables = nil
	text := u.diff(t).Text(false)
	require.Contains(t, text, "public")
	require.NotContains(t, text, "hunter")
}

func TestADiffNamesAStageThatSelectsNoCluster(t *testing.T) {
	u := newUser(t)
	nobody := &metav1.LabelSelector{MatchLabels: map[string]string{"ring": "canery"}}
	app := u.Define("app", testenv.ConfigMap("settings", "1"))
	app.Rollout = &fleetv1.Rollout{Stages: []fleetv1.Stage{{ClusterSelector: nobody}}}
	u.spokes[0].Enable("app")
	require.Contains(t, u.diff(t).Text(false), "(in stages; it would wait at stage 1, which selects no cluster)")
}
