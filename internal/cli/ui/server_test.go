package ui

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const origin = "http://127.0.0.1:8000"

// visitor requests the pages that need only a snapshot. The others are tested with a hub and a browser, in test/e2e.
type visitor struct {
	*Server
	cookie *http.Cookie
}

func newVisitor(t *testing.T, overview status.Overview, options Options) *visitor {
	t.Helper()
	v := &visitor{Server: &Server{access: NewAccess(8000), options: options, watcher: newWatcher(options)}}
	v.watcher.publish(newSnapshot(overview, action.Hub{}))
	cookies := v.do(http.MethodGet, v.access.NewAddress(func() {})).Result().Cookies()
	require.Len(t, cookies, 1)
	v.cookie = cookies[0]
	return v
}

// do takes headers as names and values.
func (v *visitor) do(method, address string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, address, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if v.cookie != nil {
		request.AddCookie(v.cookie)
	}
	response := httptest.NewRecorder()
	v.Handler().ServeHTTP(response, request)
	return response
}

func (v *visitor) get(path string) string { return v.do(http.MethodGet, origin+path).Body.String() }

// fleetOf returns clusters of which every tenth has a failing add-on.
func fleetOf(size int, message string) status.Overview {
	overview := status.Overview{Hub: status.Hub{Running: true}}
	for i := range size {
		cluster := status.Cluster{
			Status: status.Status{Namespace: "default", Name: fmt.Sprintf("c%03d", i), State: lifecycle.StateReady},
			Labels: map[string]string{"half": fmt.Sprint(i % 2)},
			AddOns: []fleetv1.SpokeAddOnStatus{{Name: "dns", Version: "1.0", State: fleetv1.AddOnAvailable}},
		}
		if i%10 == 9 {
			cluster.State = lifecycle.StateStalled
			cluster.Message = "add-on mesh: " + message
			cluster.AddOns = append(cluster.AddOns,
				fleetv1.SpokeAddOnStatus{Name: "mesh", Version: message, State: fleetv1.AddOnStalled, Message: message})
		}
		overview.Clusters = append(overview.Clusters, cluster)
	}
	return overview
}

func TestAnAddressWorksOnce(t *testing.T) {
	owner := newVisitor(t, fleetOf(10, "denied"), Options{})
	assert.True(t, owner.cookie.HttpOnly)
	assert.Contains(t, owner.get("/"), "c009")

	uses := 0
	address := owner.access.NewAddress(func() { uses++ })
	stranger := &visitor{Server: owner.Server}
	for wanted, address := range map[int][]string{0: {origin + "/login", address + "x"}, 1: {address, address}} {
		cookies := 0
		for _, each := range address {
			cookies += len(stranger.do(http.MethodGet, each).Result().Cookies())
		}
		assert.Equal(t, wanted, cookies)
	}
	assert.Equal(t, 1, uses)

	for _, cookie := range []*http.Cookie{nil, {Name: owner.cookie.Name}, {Name: owner.cookie.Name, Value: "guess"}} {
		stranger.cookie = cookie
		for _, method := range []string{http.MethodGet, http.MethodPost} {
			response := stranger.do(method, origin+"/actions/pause?add-on=dns")
			assert.Equal(t, http.StatusUnauthorized, response.Code)
		}
		assert.NotContains(t, stranger.get("/"), "c009")
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	v := newVisitor(t, fleetOf(1, ""), Options{})
	for host, code := range map[string]int{
		"localhost:9": http.StatusOK, "[::1]:8000": http.StatusOK,
		"example.com:8000": http.StatusForbidden, "127.0.0.1.example.com": http.StatusForbidden,
	} {
		assert.Equal(t, code, v.do(http.MethodGet, "http://"+host+"/").Code, host)
	}

	// An action that does not exist is not found, once a request gets that far.
	const write = origin + "/actions/none"
	assert.Equal(t, http.StatusNotFound, v.do(http.MethodPost, write, "Sec-Fetch-Site", "same-origin").Code)
	assert.Equal(t, http.StatusForbidden, v.do(http.MethodPost, write, "Sec-Fetch-Site", "same-site").Code)
	assert.Equal(t, http.StatusForbidden, v.do(http.MethodPost, write, "Origin", "http://127.0.0.1:9").Code)

	for _, path := range []string{"/", "/static/live.js", "/nothing"} {
		policy := v.do(http.MethodGet, origin+path).Header().Get("Content-Security-Policy")
		assert.Contains(t, policy, "default-src 'none'")
	}
	assert.Equal(t, http.StatusNotFound, v.do(http.MethodGet, origin+"/templates/layout.html").Code)
}

func TestReadOnlyRefusesEveryAction(t *testing.T) {
	overview := fleetOf(1, "")
	overview.Clusters[0].AddOns[0].PendingDeletion = &fleetv1.PendingDeletion{ID: "1"}
	assert.Contains(t, newVisitor(t, overview, Options{}).get("/"), "/actions/approve")

	v := newVisitor(t, overview, Options{ReadOnly: true})
	assert.NotContains(t, v.get("/"), "/actions/")
	for verb := range doneMessages {
		assert.Equal(t, http.StatusForbidden, v.do(http.MethodPost, origin+"/actions/"+verb+"?add-on=dns").Code, verb)
	}
}

func TestTheGridIsFilteredAndPaged(t *testing.T) {
	v := newVisitor(t, fleetOf(120, "Quota exceeded"), Options{})
	row := regexp.MustCompile(`<tr id="cluster-default.(\w+)"`)
	for query, want := range map[string]string{
		"":                                 "50 from c009",
		"page=2":                           "50 from c042",
		"page=99":                          "20 from c097",
		"page=-1":                          "50 from c009",
		"l=half=0":                         "50 from c000",
		"l=half!%3D0&page=2":               "10 from c095",
		"state=NotReady":                   "12 from c009",
		"state=Stalled&add-on=dns":         "none",
		"add-on=mesh":                      "12 from c009",
		"q=+quota+C01":                     "1 from c019",
		"q=quota&l=half=0":                 "none",
		"state=Available&q=c11&add-on=dns": "10 from c119",
	} {
		got := "none"
		if rows := row.FindAllStringSubmatch(v.get("/clusters?"+query), -1); rows != nil {
			got = fmt.Sprintf("%d from %s", len(rows), rows[0][1])
		}
		assert.Equal(t, want, got, query)
	}

	assert.Contains(t, v.get("/clusters?l=half=0"), `rel="next" href="/clusters?l=half%3D0&amp;page=2"`)
	mistaken := v.do(http.MethodGet, origin+"/clusters?l=a%3D%3D%3Db")
	assert.Equal(t, http.StatusBadRequest, mistaken.Code)
	assert.Contains(t, mistaken.Body.String(), `value="a===b"`, "what was typed is kept")
}

func TestTextStaysText(t *testing.T) {
	const hostile = "\"'><img src=x>`<img src=y>`"
	v := newVisitor(t, fleetOf(10, hostile), Options{})
	for _, path := range []string{"/", "/clusters", "/add-ons", "/clusters?q=%22><img+src=z>&done=<img+src=z>"} {
		page := v.get(path)
		assert.Contains(t, page, "&lt;img src=", path)
		assert.Equal(t, 1, strings.Count(page, "<img"), "%s has only the logo", path)
	}
}

func TestALostHubShowsNothingAsReady(t *testing.T) {
	v := newVisitor(t, fleetOf(10, ""), Options{})
	v.watcher.publish(&snapshot{Overview: status.Unavailable(status.Hub{Simulated: true}), lost: errors.New("refused")})
	response := v.do(http.MethodGet, origin+"/clusters")
	assert.Equal(t, http.StatusServiceUnavailable, response.Code)
	assert.Contains(t, response.Body.String(), "The hub cannot be read: refused")
	assert.Contains(t, response.Body.String(), "Simulated.")
	assert.NotContains(t, response.Body.String(), "Ready")
}

func TestEveryPageSaysThatNoManagerRuns(t *testing.T) {
	overview := fleetOf(1, "")
	overview.Hub = status.Hub{Problems: []string{"no slipway-manager is running"}}
	v := newVisitor(t, overview, Options{})
	for _, path := range []string{"/", "/clusters", "/add-ons"} {
		assert.Contains(t, v.get(path), "no slipway-manager is running", path)
	}
}

func TestTheStagesOfARollout(t *testing.T) {
	rollout := status.Rollout{Settings: fleetv1.Rollout{Stages: []fleetv1.Stage{
		{ClusterSelector: selectorOf("0"), Soak: "5m"},
		{ClusterSelector: selectorOf("none"), Approval: fleetv1.ApprovalManual},
	}}}
	rollout.Phase = fleetv1.RolloutProgressing
	rollout.Stage = 2
	rollout.PendingApproval = &fleetv1.StageApprovalRequest{}

	var got []string
	for _, s := range stagesOf("dns", rollout, fleetOf(60, "").Clusters) {
		got = append(got, fmt.Sprint(s.State, " ", len(s.Clusters), "+", s.More, " ", s.Rules))
	}
	assert.Equal(t, []string{
		"Passed 24+6 [half=0 soaks for 5m]",
		"PendingApproval 0+0 [half=none needs an approval]",
		"NotStarted 24+6 [all other clusters]",
	}, got)
}

func selectorOf(half string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"half": half}}
}
