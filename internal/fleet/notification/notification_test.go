package notification_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/notification"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func newInput() *notification.Input {
	return &notification.Input{
		Since:     start,
		Now:       start,
		Delay:     30 * time.Second,
		Revisions: map[string][]fleetv1.HistoryEntry{},
		Approvals: map[string]notification.Approval{},
		Health:    map[string]notification.Health{},
	}
}

// run calls Next once a second for some time, and returns the messages.
func run(in *notification.Input, seconds int) (messages []fleetv1.Message) {
	for range seconds {
		next := notification.Next(*in)
		in.Reported = next.Reported
		in.Seen = next.Seen
		in.Now = in.Now.Add(time.Second)
		messages = append(messages, next.Messages...)
	}
	return messages
}

func typesOf(messages []fleetv1.Message) string {
	var types []string
	for _, message := range messages {
		types = append(types, strings.TrimSuffix(fmt.Sprint(message.Type, " ", message.Revision), " 0"))
	}
	return strings.Join(types, ", ")
}

func TestEachStepOfARevisionIsReportedOnce(t *testing.T) {
	in := newInput()
	set := func(number int32, outcome fleetv1.RevisionOutcome) {
		summary := fleetv1.RevisionSummary{Number: number, Outcome: outcome, Time: metav1.NewTime(in.Now)}
		in.Revisions["app"] = append(in.Revisions["app"][:number-1], fleetv1.HistoryEntry{RevisionSummary: summary})
	}
	requireSent := func(want string) {
		t.Helper()
		require.Equal(t, want, typesOf(run(in, 10)))
		in.Seen = nil
		require.Empty(t, run(in, 60), "after a restart")
	}

	set(1, fleetv1.RevisionSucceeded)
	in.Since = start.Add(time.Second)
	requireSent("")
	set(2, fleetv1.RevisionProgressing)
	requireSent("RolloutStarted 2")
	set(2, fleetv1.RevisionFailed)
	requireSent("RolloutFailed 2")
	set(2, fleetv1.RevisionProgressing)
	requireSent("")
	set(2, fleetv1.RevisionRolledBack)
	requireSent("RolloutFailed 2, RolledBack 2")

	t.Log("Two revisions pass between two looks.")
	set(3, fleetv1.RevisionSucceeded)
	set(4, fleetv1.RevisionSucceeded)
	in.Revisions["app"][3].RollbackTo = 1
	requireSent("RolloutStarted 3, RolloutSucceeded 3, RolledBack 4, RolloutSucceeded 4")

	in.Approvals["stage"] = notification.Approval{Text: "wanted"}
	requireSent("ApprovalWanted")
	delete(in.Approvals, "stage")
	requireSent("")
	in.Approvals["stage"] = notification.Approval{Text: "wanted again"}
	requireSent("ApprovalWanted")
}

func TestAnOutageOfManyClustersIsOneMessage(t *testing.T) {
	in := newInput()
	down := notification.Health{Cause: "no answer"}
	in.Health["cluster blip"] = down
	require.Empty(t, run(in, 20))
	in.Health["cluster blip"] = notification.Health{Healthy: true}

	var messages []fleetv1.Message
	for i := range 1000 {
		in.Health[fmt.Sprint("cluster ", i)] = down
		if i%50 == 0 {
			messages = append(messages, run(in, 1)...)
		}
	}
	messages = append(messages, run(in, 120)...)
	require.Equal(t, "Unhealthy", typesOf(messages))
	require.Contains(t, messages[0].Text, "cluster 0: no answer; ")
	require.Contains(t, messages[0].Text, "and 995 more")

	for subject := range in.Health {
		in.Health[subject] = notification.Health{}
	}
	require.Empty(t, run(in, 60), "not knowing is no recovery")
	for subject := range in.Health {
		in.Health[subject] = notification.Health{Healthy: true}
	}
	require.Equal(t, "Recovered", typesOf(run(in, 120)))
}

func TestSend(t *testing.T) {
	key := "whsec_" + base64.StdEncoding.EncodeToString([]byte("twenty-four bytes of key"))
	var header http.Header
	var body []byte
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header = r.Header
		body, _ = io.ReadAll(r.Body)
		switch r.URL.Path {
		case "/busy":
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusTooManyRequests)
		case "/moved":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		}
	}))
	defer server.Close()
	message := fleetv1.Message{
		ID: "msg_1", Type: fleetv1.EventRolloutFailed, Time: metav1.NewTime(start),
		Text: `<!channel> & "x"`, AddOn: "app",
	}
	send := func(kind fleetv1.NotificationType, path string) error {
		data := map[string][]byte{"url": []byte(server.URL + path + "\n"), "signingKey": []byte(key + "\n")}
		receiver, err := notification.NewReceiver(kind, data, false)
		require.NoError(t, err)
		return receiver.Send(t.Context(), "default/fleet", message)
	}

	require.NoError(t, send(fleetv1.NotifyWebhook, "/"))
	verifier, err := standardwebhooks.NewWebhook(key)
	require.NoError(t, err)
	require.NoError(t, verifier.Verify(body, header))
	require.Error(t, verifier.Verify(append(body, ' '), header))
	require.JSONEq(t, `{"type": "RolloutFailed", "timestamp": "2030-01-01T00:00:00Z",
		"data": {"fleet": "default/fleet", "message": "<!channel> & \"x\"", "addOn": "app"}}`, string(body))

	require.NoError(t, send(fleetv1.NotifySlack, "/"))
	require.JSONEq(t, `{"text": "Fleet default/fleet: &lt;!channel&gt; &amp; \"x\"", "mrkdwn": false}`, string(body))
	require.Equal(t, &notification.RejectedError{Status: 429, RetryAfter: 7 * time.Second},
		send(fleetv1.NotifySlack, "/busy"))
	require.ErrorContains(t, send(fleetv1.NotifyWebhook, "/moved"), "307")

	server.Close()
	err = send(fleetv1.NotifySlack, "/services/secret")
	require.ErrorContains(t, err, "refused")
	require.NotContains(t, err.Error(), "secret")
	_, err = notification.NewReceiver(fleetv1.NotifyWebhook, map[string][]byte{"url": []byte(server.URL)}, false)
	require.ErrorContains(t, err, "signingKey")
}
