package gitsync

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// pushedAnnotation holds the time of the last webhook. Any replica can write it, and the leader then polls.
const pushedAnnotation = "slipway.dev/pushed"

const (
	// maxWebhookBytes is GitHub's limit of a payload.
	maxWebhookBytes = 25 << 20
	webhookTimeout  = 30 * time.Second
	// webhookService is where the chart's Service serves the webhooks.
	webhookService = "slipway-webhooks." + objectmeta.SystemNamespace + ".svc"
)

// webhookServer takes the requests with which Git servers report a push. It ignores what they say about it.
type webhookServer struct {
	hub client.Client
	// host starts the server if needed, and returns where it is reached.
	host func() (string, error)
}

// newWebhookServer listens at once if it is given an address.
func newWebhookServer(ctx context.Context, hub client.Client, address string) (*webhookServer, error) {
	w := &webhookServer{hub: hub}
	w.host = sync.OnceValues(func() (string, error) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(address, "127.0.0.1:0"))
		if err != nil {
			return "", fmt.Errorf("listening for webhooks: %w", err)
		}
		routes := http.NewServeMux()
		routes.HandleFunc("POST /hooks/{namespace}/{name}", w.handle)
		server := &http.Server{Handler: routes, ReadTimeout: webhookTimeout}
		go func() { _ = server.Serve(listener) }() // It ends only when it is closed.
		context.AfterFunc(ctx, func() { _ = server.Close() })

		if address != "" {
			return webhookService, nil
		}
		return listener.Addr().String(), nil
	})
	if address == "" {
		return w, nil
	}
	_, err := w.host()
	return w, err
}

// publish puts the address of a GitSync's webhook into its status.
func (w *webhookServer) publish(sync *gitopsv1.GitSync) error {
	sync.Status.WebhookURL = ""
	if sync.Spec.Webhook == nil {
		return nil
	}
	host, err := w.host()
	if err == nil {
		sync.Status.WebhookURL = fmt.Sprintf("http://%s/hooks/%s/%s", host, sync.Namespace, sync.Name)
	}
	return err
}

var errNotSigned = errors.New("no GitSync of this name has a webhook with this secret")

func (w *webhookServer) handle(reply http.ResponseWriter, request *http.Request) {
	ctx := request.Context()
	var sync gitopsv1.GitSync
	key := client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("name")}
	if err := w.hub.Get(ctx, key, &sync); err != nil || sync.Spec.Webhook == nil {
		http.Error(reply, errNotSigned.Error(), http.StatusUnauthorized)
		return
	}
	data, _ := revision.ReadSecret(ctx, w.hub, sync.Namespace, sync.Spec.Webhook.SecretRef, "webhook.secretRef")
	token := strings.TrimSpace(string(data["token"]))
	if token == "" || !isSigned(request.Header, http.MaxBytesReader(reply, request.Body, maxWebhookBytes), token) {
		http.Error(reply, errNotSigned.Error(), http.StatusUnauthorized)
		return
	}

	now := time.Now().UTC().Format(time.RFC3339Nano)
	patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, pushedAnnotation, now)
	if err := w.hub.Patch(ctx, &sync, client.RawPatch(types.MergePatchType, patch)); err != nil {
		http.Error(reply, "the hub cannot be reached", http.StatusServiceUnavailable)
		return
	}
	reply.WriteHeader(http.StatusAccepted)
}

// isSigned checks the signature of GitHub, Gitea and Bitbucket, or the token of GitLab.
func isSigned(header http.Header, body io.Reader, token string) bool {
	if given := header.Get("X-Gitlab-Token"); given != "" {
		return hmac.Equal([]byte(given), []byte(token))
	}
	mac := hmac.New(sha256.New, []byte(token))
	if _, err := io.Copy(mac, body); err != nil {
		return false
	}
	given := cmp.Or(header.Get("X-Hub-Signature-256"), header.Get("X-Hub-Signature"))
	return hmac.Equal([]byte(given), fmt.Appendf(nil, "sha256=%x", mac.Sum(nil)))
}
