package testenv

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Receiver takes notifications, as a Webhook or as Slack.
type Receiver struct {
	URL string
	// Status, if set, is the answer to each request, which then does not count.
	Status atomic.Int32

	mu       sync.Mutex
	messages []string
}

// NewReceiver starts a receiver.
func NewReceiver(t testing.TB) *Receiver {
	t.Helper()
	r := &Receiver{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if status := r.Status.Load(); status != 0 {
			http.Error(w, request.URL.Path, int(status))
			return
		}
		var body struct {
			Type, Text string
			Data       struct{ Message string }
		}
		_ = json.NewDecoder(request.Body).Decode(&body) // The test then misses its message.
		r.mu.Lock()
		defer r.mu.Unlock()
		r.messages = append(r.messages, body.Text+strings.TrimSpace(body.Type+" "+body.Data.Message))
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Secret returns the manifest of the receiver's Secret.
func (r *Receiver) Secret(namespace, name string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s},\n"+
		"  stringData: {url: %q, signingKey: whsec_a2V5}}\n", namespace, name, r.URL)
}

// Messages returns a line for each message so far: the text for Slack, or else the type and the message.
func (r *Receiver) Messages() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Join(r.messages, "\n")
}

// Await waits until the messages match a regular expression.
func (r *Receiver) Await(t T, pattern string) {
	Eventually(t, func(t T) { require.Regexp(t, pattern, r.Messages()) })
}
