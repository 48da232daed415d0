package redhat_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/simulator"
	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
	"github.com/slipway-fleet/slipway/internal/simulator/rosa"
)

// handlerTransport passes requests straight to a handler, so that they take no time on a fake clock.
// It records when each request was sent.
type handlerTransport struct {
	http.Handler
	mu    sync.Mutex
	times map[string][]time.Time
}

func newHandlerTransport(handler http.Handler) *handlerTransport {
	return &handlerTransport{Handler: handler, times: map[string][]time.Time{}}
}

func (w *handlerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	key := request.Method + " " + request.URL.Path
	w.mu.Lock()
	w.times[key] = append(w.times[key], time.Now())
	w.mu.Unlock()
	if request.Body == nil {
		request.Body = http.NoBody
	}
	reply := httptest.NewRecorder()
	w.ServeHTTP(reply, request)
	return reply.Result(), nil
}

func connect(t *testing.T, to *handlerTransport) *redhat.Client {
	t.Helper()
	credentials := redhat.Credentials{
		ClientID:     "id",
		ClientSecret: "secret",
		APIURL:       redhat.DefaultAPIURL,
		TokenURL:     redhat.DefaultTokenURL,
	}
	client, err := redhat.NewClient(credentials, simulator.Client{Base: url.URL{Path: "/"}, Transport: to})
	require.NoError(t, err)
	return client
}

func simulate(t *testing.T) (*handlerTransport, string) {
	t.Helper()
	simulator, err := simulator.Open(clusters.Options{Dir: t.TempDir(), Ports: &local.Ports{}}, nil)
	require.NoError(t, err)
	t.Cleanup(simulator.Close)
	simulator.ROSA.SetBehavior("simulated", func(behavior *rosa.Behavior) { behavior.Frozen = true })
	const role = "arn:aws:iam::123456789012:role/any"
	require.NoError(t, simulator.ROSA.Seed(rosa.Prerequisites{
		Versions:    []string{"4.18.1"},
		Roles:       []string{role},
		OIDCConfigs: []string{"oidc"},
		Subnets:     map[string]string{"subnet-a": "a", "subnet-b": "b", "subnet-c": "c", "subnet-public": "a"},
	}))

	spec := rosav1.ROSAControlPlaneSpec{
		RosaClusterName:   "idle",
		Version:           "4.18.1",
		AvailabilityZones: []string{"a", "b", "c"},
		Subnets:           []string{"subnet-a", "subnet-b", "subnet-c", "subnet-public"},
		OIDCID:            "oidc",
		InstallerRoleARN:  role,
		SupportRoleARN:    role,
		RolesRef: rosav1.OperatorRoles{
			IngressARN:              role,
			ImageRegistryARN:        role,
			StorageARN:              role,
			NetworkARN:              role,
			KubeCloudControllerARN:  role,
			NodePoolManagementARN:   role,
			ControlPlaneOperatorARN: role,
			KMSProviderARN:          role,
		},
	}
	creator := redhat.Creator{Account: "123456789012", ARN: role}
	to := newHandlerTransport(simulator)
	id, err := connect(t, to).View(cloud.Fresh).CreateCluster(t.Context(), "attempt", spec, creator, objectmeta.Owner{})
	require.NoError(t, err)
	clear(to.times)
	return to, id
}

// Five goroutines read as the controllers do, whenever View.Next says so. For half of the time, the fifth reads every
// minute instead, like an object that gets many events.
func TestAnIdleClusterWithThreePoolsStaysWithinItsBudget(t *testing.T) {
	to, id := simulate(t)
	const span = 24 * time.Hour
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, to)
		end := time.Now().Add(span)
		var objects sync.WaitGroup
		for object := range 5 {
			objects.Go(func() {
				for time.Now().Before(end) {
					view := client.View(cloud.Idle)
					_, organizationErr := view.Account(t.Context())
					_, clusterErr := view.Cluster(t.Context(), id)
					pools, poolsErr := view.Pools(t.Context(), id)
					if err := errors.Join(organizationErr, clusterErr, poolsErr); err != nil || len(pools) != 3 {
						t.Errorf("%d pools, and the error %v", len(pools), err)
						return
					}
					next := view.Next(cloud.Idle)
					if object == 4 && time.Until(end) > span/2 {
						next = time.Minute
					}
					<-time.After(next)
				}
			})
		}
		objects.Wait()
	})
	calls := 0
	for request, times := range to.times {
		if strings.HasSuffix(request, "/token") {
			require.LessOrEqual(t, len(times), int(span/(14*time.Minute))+1, "a token is used for as long as it lasts")
			continue
		}
		calls += len(times)
		for i := 1; i < len(times); i++ {
			require.Less(t, times[i].Sub(times[i-1]), 10*time.Minute, "an outside change shows within 10 minutes")
		}
	}
	t.Logf("%.2f calls in 10 minutes", float64(calls)/float64(span/(10*time.Minute)))
	require.LessOrEqual(t, calls, 3*int(span/(10*time.Minute)))
	require.Len(t, to.times, 4, "the token, the organization, the cluster and its pools")
}

func TestPollingBacksOffWhileNothingChanges(t *testing.T) {
	to, id := simulate(t)
	synctest.Test(t, func(t *testing.T) {
		client := connect(t, to)
		polls := 0
		for end := time.Now().Add(15 * time.Minute); time.Now().Before(end); polls++ {
			view := client.View(cloud.Busy)
			_, err := view.Cluster(t.Context(), id)
			require.NoError(t, err)
			require.Less(t, view.Next(cloud.Busy), 70*time.Second)
			<-time.After(view.Next(cloud.Busy))
		}
		require.Less(t, polls, 45)
	})
}

func TestOnlyRedHatsOwnNotFoundMeansDeleted(t *testing.T) {
	simulated, id := simulate(t)
	for _, answer := range []http.HandlerFunc{
		http.NotFound,
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		func(http.ResponseWriter, *http.Request) {},
	} {
		broken := newHandlerTransport(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				answer(w, r)
			} else {
				simulated.ServeHTTP(w, r)
			}
		}))
		_, err := connect(t, broken).View(cloud.Fresh).Cluster(t.Context(), id)
		require.Error(t, err)
	}
	gone, err := connect(t, simulated).View(cloud.Fresh).Cluster(t.Context(), "other")
	require.NoError(t, err)
	require.Nil(t, gone)
}
