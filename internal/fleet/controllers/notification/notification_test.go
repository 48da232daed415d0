package notification_test

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func notify(
	t *testing.T, f *testenv.Fleet, name string, to *testenv.Receiver, events ...fleetv1.EventType,
) *fleetv1.Notification {
	t.Helper()
	f.Hub.Put(t, to.Secret(f.ID, name))
	f.Spec.Notifications = append(f.Spec.Notifications, fleetv1.Notification{
		Type: fleetv1.NotifyWebhook, SecretRef: fleetv1.LocalReference{Name: name}, Events: events,
	})
	return &f.Spec.Notifications[len(f.Spec.Notifications)-1]
}

func TestEachEventArrivesOnceWhateverTheReceiversAndTheManagerDo(t *testing.T) {
	f := testenv.NewFleet(t)
	f.Spec.DeletionPolicy = ""
	cluster := testenv.SharedCluster(t, "first")
	proxy := testenv.NewProxy(t, cluster)
	var spokes []*testenv.Spoke
	for _, name := range []string{"a", "b"} {
		spoke := f.Join(name, cluster)
		spoke.StoreKubeconfig(proxy.Kubeconfig(t))
		spoke.Enable("app").InstallNamespace = spoke.Name
		spokes = append(spokes, spoke)
	}

	// The first receiver accepts connections, and never answers.
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	notify(t, f, "silent", &testenv.Receiver{URL: "http://" + silent.Addr().String()})
	all := testenv.NewReceiver(t)
	notify(t, f, "all", all)
	slack := testenv.NewReceiver(t)
	slack.Status.Store(http.StatusServiceUnavailable)
	notify(t, f, "slack", slack, fleetv1.EventRolloutSucceeded, fleetv1.EventRecovered).Type = fleetv1.NotifySlack

	f.Define("app", testenv.ConfigMap("settings", "1"))
	f.Ready()
	all.Await(t, "RolloutSucceeded .* is available on 2 clusters")
	queue := f.Text("NotificationQueue $ID/fleet")
	awaitStored := func() {
		testenv.Eventually(t, func(t testenv.T) {
			stored, err := f.Hub.Object(t, queue).MarshalJSON()
			require.NoError(t, err)
			require.NotContains(t, string(stored), "Webhook all")
			require.Contains(t, string(stored), "the receiver answered 503")
		})
	}
	awaitStored()

	f.Hub.StopManager()
	slack.Status.Store(0)
	f.Hub.StartManager(t)
	slack.Await(t, "revision 1 .* is available")

	proxy.Cut()
	all.Await(t, f.Text("Unhealthy unhealthy: cluster $ID-a: .*; cluster $ID-b: "))
	proxy.Restore()
	all.Await(t, "Recovered")

	for _, spoke := range spokes {
		spoke.Disable("app")
	}
	f.Expect(lifecycle.StateStalled, "approve")
	all.Await(t, f.Text("ApprovalWanted .* a deletion on $ID-a, $ID-b waits"))

	var types []string
	for line := range strings.Lines(all.Messages()) {
		types = append(types, strings.Fields(line)[0])
	}
	require.Equal(t, []string{"RolloutStarted", "RolloutSucceeded", "Unhealthy", "Recovered", "ApprovalWanted"}, types)
	slack.Await(t, `\AFleet .* is available on 2 clusters\nFleet .* recovered: .*\z`)

	f.Spec.Notifications = nil
	f.Apply()
	f.Hub.AwaitGone(t, queue)
}

func TestAnAddOnThatTurnsUnhealthyAndRecovers(t *testing.T) {
	f := testenv.NewFleet(t)
	spoke := f.Join("spoke", testenv.ClusterWithTrials(t))
	spoke.Enable("app").InstallNamespace = spoke.Name
	receiver := testenv.NewReceiver(t)
	notify(t, f, "health", receiver, fleetv1.EventUnhealthy, fleetv1.EventRecovered)
	f.Define("app", testenv.Trial("1"))
	f.Apply()
	spoke.Pass("1")
	f.AwaitRevision("app", 1, fleetv1.RevisionSucceeded)

	// A later revision that has reached only another cluster does not hide this one's health.
	spoke.Entry().Windows = fleetv1.Windows{{Schedule: "0 0 29 2 *", Duration: "1m"}}
	other := f.Join("other", spoke.Cluster)
	other.Enable("app").InstallNamespace = other.Name
	f.Apply()
	other.Pass("1")
	f.Define("app", testenv.Trial("2"))
	f.Apply()
	other.Pass("2")
	f.AwaitRevision("app", 2, fleetv1.RevisionProgressing)

	// The repair of an edit makes a new generation, which is unhealthy until it passes.
	spoke.Cluster.Edit(t, "Trial.v1.test.example.com "+spoke.Name+"/trial", `{"spec":{"value":"edited"}}`)
	receiver.Await(t, f.Text(`\AUnhealthy unhealthy: add-on $ID-app: on $ID-spoke: Trial .*\z`))
	testenv.Eventually(t, func(t testenv.T) {
		require.Regexp(t, "waits for .* its current revision is not healthy: Trial",
			f.Hub.Outcome(t, spoke.Object()).Message)
	})
	spoke.Pass("1")
	receiver.Await(t, f.Text(`\nRecovered recovered: add-on $ID-app\z`))
}
