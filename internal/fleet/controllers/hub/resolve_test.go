package hub_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func settings(value string) string { return testenv.ConfigMap("settings", value) }

func putSource(t *testing.T, f *testenv.Fleet, name, key, text string) {
	t.Helper()
	const configMap = `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: $ID, name: %s}, data: {%s: %q}}`
	f.Hub.Put(t, f.Text(fmt.Sprintf(configMap, name, key, text)))
}

// server is a web server whose response a test can change.
type server struct {
	URL     string
	fetches atomic.Int32
	answer  atomic.Pointer[http.HandlerFunc]
}

func serve(t *testing.T, text string) *server {
	t.Helper()
	s := &server{}
	s.set(text)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.fetches.Add(1)
		(*s.answer.Load())(w, r)
	}))
	t.Cleanup(web.Close)
	s.URL = web.URL + "/app.yaml"
	return s
}

func (s *server) handle(answer http.HandlerFunc) { s.answer.Store(&answer) }

func (s *server) set(text string) {
	s.handle(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
}

func TestSourcesInConfigMapsAreFoundInOrderAndTheirEditsRollOut(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	f.Define("app", "")
	f.Expect(lifecycle.StateStalled, "no source", "fleet-addon-$ID-app-v0.0.1", "fleet-add-ons")

	putSource(t, f, "fleet-add-ons", "$ID-app", settings("shared"))
	spoke.AwaitValue("shared")
	putSource(t, f, "fleet-add-ons", "$ID-app", serve(t, settings("shared URL")).URL)
	spoke.AwaitValue("shared URL")
	putSource(t, f, "fleet-addon-$ID-app-v0.0.1", "manifestsRaw", settings("own"))
	spoke.AwaitValue("own")
	putSource(t, f, "fleet-addon-$ID-app-v0.0.1", "manifestsURL", serve(t, settings("own URL")).URL)
	spoke.AwaitValue("own URL")
	f.Define("app", settings("inline"))
	f.Ready()
	require.Equal(t, "inline", spoke.Value(t, "settings"))
}

func TestFixedContentIsFetchedOnceForTheWholeFleet(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	fixed := serve(t, settings("fixed"))
	changing := serve(t, testenv.ConfigMap("other", "1"))
	f.Define("app", fixed.URL).Version = "v1"
	f.Define("changing", changing.URL)
	f.Join("second", testenv.SharedCluster(t, "second")).Enable("app")
	f.Ready()
	require.Equal(t, "fixed", spoke.Value(t, "settings"))
	testenv.Eventually(t, func(t testenv.T) { require.Greater(t, changing.fetches.Load(), int32(3)) })
	require.EqualValues(t, 1, fixed.fetches.Load())
}

func TestANewVersionAtTheSameURLIsFetchedAgain(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	web := serve(t, settings("first"))
	f.Define("app", web.URL).Version = "v1"
	f.Ready()
	web.set(settings("second"))
	f.Define("app", web.URL).Version = "v2"
	f.Ready()
	require.Equal(t, "second", spoke.Value(t, "settings"))
}

func TestABadResponseLeavesTheInstalledAddOnAlone(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	web := serve(t, settings("1")+testenv.ConfigMap("second", "1"))
	f.Define("app", web.URL)
	f.Ready()
	spoke.Writes()
	outage := func(t testenv.T) string {
		hub := manifest.As[fleetv1.Hub](f.Hub.Object(t, f.Text("Hub $ID/fleet")))
		condition := meta.FindStatusCondition(hub.Status.Conditions, addon.ConditionSourceOutage)
		if condition != nil {
			return condition.Message
		}
		return ""
	}
	for phrase, breakIt := range map[string]func(){
		"404": func() { web.handle(http.NotFound) },
		"503": func() {
			web.handle(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
		},
		"an HTML page": func() { web.set("<!DOCTYPE html><title>Log in</title>") },
		"no objects":   func() { web.set("") },
		"document 2":   func() { web.set(settings("2") + "---\nkind: [") },
		"unexpected EOF": func() {
			web.handle(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Length", "1000")
				fmt.Fprint(w, settings("2"))
			})
		},
	} {
		breakIt()
		testenv.Eventually(t, func(t testenv.T) { require.Contains(t, outage(t), phrase) })
		f.Ready()
	}
	require.Empty(t, spoke.Writes())

	late := f.Join("late", testenv.SharedCluster(t, "second"))
	late.Enable("app")
	f.Ready()
	late.Has("ConfigMap $ID/second")

	web.set(settings("3"))
	spoke.AwaitValue("3")
	testenv.Eventually(t, func(t testenv.T) { require.Empty(t, outage(t)) })
}

func TestANewSourceThatFailsStallsAndKeepsTheOldRevision(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	f.Ready()
	spoke.Writes()
	web := serve(t, "")
	web.handle(http.NotFound)
	f.Define("app", web.URL+"?token=hunter2")
	f.Expect(lifecycle.StateStalled, "404")
	require.NotContains(t, f.Hub.Outcome(t, f.Name()).Message, "hunter2")
	const numberAsData = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, data: {port: 80}}"
	f.Define("app", settings("2")+numberAsData)
	f.Expect(lifecycle.StateStalled, "data.port", "quote it")
	require.Empty(t, spoke.Writes())
}

func TestAPrivateSourceIsFetchedWithItsSecret(t *testing.T) {
	f, spoke := testenv.OneAddOn(t)
	web := serve(t, "")
	web.handle(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer right" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, settings("private"))
	})
	f.Define("app", web.URL).SecretRef = &fleetv1.LocalReference{Name: "login"}
	f.Expect(lifecycle.StateStalled, "Secret $ID/login")
	const login = `{apiVersion: v1, kind: Secret, metadata: {namespace: $ID, name: login}, stringData: {token: %s}}`
	f.Hub.Put(t, f.Text(fmt.Sprintf(login, "wrong")))
	f.Expect(lifecycle.StateStalled, "401")
	f.Hub.Put(t, f.Text(fmt.Sprintf(login, `"right\n"`)))
	spoke.AwaitValue("private")
}
