package workload

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
)

// hub has the clients of a runtime that starts nothing, and only reads the kubeconfigs in its folder.
type hub struct {
	*Clients
	t    *testing.T
	root string
	// server is the address in those kubeconfigs. It sends each request to requests, and keeps the response open
	// until the client leaves or hangUp gets a value.
	server   string
	requests chan *http.Request
	hangUp   chan struct{}
	stop     context.CancelFunc
}

func newHub(t *testing.T) *hub {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	h := &hub{t: t, root: t.TempDir(), requests: make(chan *http.Request, 10), hangUp: make(chan struct{}), stop: stop}
	h.Clients = NewClients(ctx, local.NewRuntime(h.root, "", process.Launcher{}, nil))

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = http.NewResponseController(w).Flush()
		h.requests <- r
		select {
		case <-r.Context().Done():
		case <-h.hangUp:
		}
	}))
	t.Cleanup(server.Close)
	h.server = server.URL
	return h
}

func controlPlane(name string) *hostedv1.HostedControlPlane {
	object := &hostedv1.HostedControlPlane{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}}
	object.UID = "uid-of-" + types.UID(name)
	return object
}

func (h *hub) storeKubeconfig(name string, content []byte) {
	h.t.Helper()
	dir := filepath.Join(h.root, string(controlPlane(name).UID))
	file := local.FilePath(dir, controlplane.AdminKubeconfigFile)
	require.NoError(h.t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(h.t, os.WriteFile(file, content, 0o600))
}

// open gives a control plane a kubeconfig for a user, and returns its client.
func (h *hub) open(name, user string) *Client {
	h.t.Helper()
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{name: {Server: h.server}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{user: {}},
		Contexts:  map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: user}},
	})
	require.NoError(h.t, err)
	h.storeKubeconfig(name, content)

	opened, err := h.Open(h.t.Context(), controlPlane(name))
	require.NoError(h.t, err)
	require.NotNil(h.t, opened)
	return opened
}

// watchSecret starts a watch, and returns its request.
func (h *hub) watchSecret(c *Client) *http.Request {
	c.startWatch(watchTarget{
		resource: corev1.SchemeGroupVersion.WithResource("secrets"),
		key:      client.ObjectKey{Namespace: "kube-system", Name: "token"},
	})
	return <-h.requests
}

func TestAControlPlaneThatHasNeverStartedHasNoClient(t *testing.T) {
	opened, err := newHub(t).Open(t.Context(), controlPlane("a"))
	require.NoError(t, err)
	require.Nil(t, opened)
}

func TestAClientIsKeptUntilItsKubeconfigChangesOrItIsClosed(t *testing.T) {
	h := newHub(t)
	first := h.open("a", "admin")
	other := h.open("b", "admin")
	require.NotSame(t, first, other)
	require.Same(t, first, h.open("a", "admin"))

	renewed := h.open("a", "renewed")
	require.NotSame(t, first, renewed)
	require.Same(t, renewed, h.open("a", "renewed"))

	h.Close(client.ObjectKeyFromObject(controlPlane("a")))
	require.NotSame(t, renewed, h.open("a", "renewed"))
	require.Same(t, other, h.open("b", "admin"))
}

func TestAClientWhoseWatchesHaveStoppedIsNotHandedOutAgain(t *testing.T) {
	h := newHub(t)
	first := h.open("a", "admin")

	h.storeKubeconfig("a", []byte("damaged"))
	_, err := h.Open(t.Context(), controlPlane("a"))
	require.EqualError(t, err, "the control plane's own kubeconfig is not a kubeconfig")

	require.NotSame(t, first, h.open("a", "admin"))
}

func TestAWatchAsksForOneObjectAndHasNoTimeout(t *testing.T) {
	h := newHub(t)
	opened := h.open("a", "admin")
	require.Positive(t, opened.Config.Timeout, "other requests have one")

	request := h.watchSecret(opened)
	require.Equal(t, "/api/v1/namespaces/kube-system/secrets", request.URL.Path)
	require.Equal(t, "metadata.name=token", request.URL.Query().Get("fieldSelector"))
	require.NotContains(t, request.URL.Query(), "timeout")
}

func TestAWatchEndsWithItsClient(t *testing.T) {
	tests := map[string]func(*hub){
		"the client is closed":   func(h *hub) { h.Close(client.ObjectKeyFromObject(controlPlane("a"))) },
		"the kubeconfig changes": func(h *hub) { h.open("a", "renewed") },
		"the manager stops":      func(h *hub) { h.stop() },
	}
	for name, end := range tests {
		t.Run(name, func(t *testing.T) {
			h := newHub(t)
			watch := h.watchSecret(h.open("a", "admin")).Context()
			require.NoError(t, watch.Err())

			end(h)
			select {
			case <-watch.Done():
			case <-time.After(time.Minute):
				t.Fatal("the watch is still open")
			}
		})
	}
}

// An object that is deleted between two watches causes no event in either.
func TestAWatchThatBreaksEnqueuesItsClusterAndStartsAgain(t *testing.T) {
	h := newHub(t)
	queue := priorityqueue.New[ctrl.Request]("clusters")
	defer queue.ShutDown()
	defer time.AfterFunc(time.Minute, queue.ShutDown).Stop()
	require.NoError(t, h.Start(t.Context(), queue))
	requireEnqueued := func(when string) {
		request, _ := queue.Get()
		require.Equal(t, "default/a", request.String(), when)
		queue.Done(request)
	}

	first := h.watchSecret(h.open("a", "admin"))
	requireEnqueued("at the start")
	h.hangUp <- struct{}{}
	requireEnqueued("after the break")
	require.Equal(t, first.URL, (<-h.requests).URL)
}
