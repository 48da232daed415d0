//go:build linux

package management

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/node"
)

const (
	// webhookIP is the address of the webhook's Service. Only the worker has it, in the place of kube-proxy's rules.
	webhookIP = "10.100.0.7"
	denial    = "the webhook on the worker says no"

	webhookManifests = `
apiVersion: v1
kind: Service
metadata: {namespace: default, name: webhook}
spec: {clusterIP: %s, ports: [{port: 443}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: webhook}
webhooks:
- name: webhook.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  timeoutSeconds: 5
  clientConfig: {service: {namespace: default, name: webhook}, caBundle: %s}
  rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [secrets]}]
`
)

// webhook refuses every new Secret of a hosted cluster.
type webhook struct{ secrets corev1client.SecretInterface }

// startWebhook starts the webhook on a new worker, and then the worker's node, which runs the konnectivity agent.
func startWebhook(t *testing.T, cluster *testenv.API) webhook {
	t.Helper()
	worker, err := node.NewWorkerHost()
	require.NoError(t, err)
	require.NoError(t, node.IP(worker.Network, "address add %s dev lo", webhookIP))
	listener, err := worker.Listen(webhookIP + ":443")
	require.NoError(t, err)
	ca := serveWebhook(t, listener)
	cluster.Put(t, fmt.Sprintf(webhookManifests, webhookIP, base64.StdEncoding.EncodeToString(ca)))

	w := webhook{secrets: connectEachTime(cluster).Secrets("default")}
	testenv.Eventually(t, func(t testenv.T) { require.ErrorContains(t, w.call(), "No agent available") })
	node.Start(t, cluster, node.Options{Command: programs(t), Worker: &worker})
	return w
}

func serveWebhook(t *testing.T, listener net.Listener) (caCert []byte) {
	t.Helper()
	deny := func(context.Context, admission.Request) admission.Response { return admission.Denied(denial) }
	handler, err := admission.StandaloneWebhook(
		&admission.Webhook{Handler: admission.HandlerFunc(deny)},
		admission.StandaloneOptions{Logger: klog.Background()},
	)
	require.NoError(t, err)
	return serveTLS(t, listener, "webhook.default.svc", handler)
}

// serveTLS serves until the test ends, and returns the certificate of a new CA.
func serveTLS(t *testing.T, listener net.Listener, host string, handler http.Handler) []byte {
	t.Helper()
	ca, err := pki.NewCA("test", time.Now())
	require.NoError(t, err)
	pair, err := pki.Issue(ca, pki.Profile{Name: host, Hosts: []string{host}}, pki.Pair{}, time.Now())
	require.NoError(t, err)
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	require.NoError(t, err)

	server := &httptest.Server{
		Listener: listener,
		Config:   &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute},
		TLS:      &tls.Config{Certificates: []tls.Certificate{certificate}},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return ca.Cert
}

func (w webhook) call() error {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "probe-"}}
	_, err := w.secrets.Create(context.Background(), secret, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	return err
}

// requireCalled waits until thirty requests in a row reach the webhook. Each goes to a random API server, so all
// three take part.
func (w webhook) requireCalled(t *testing.T) {
	t.Helper()
	began := time.Now()
	testenv.Eventually(t, func(t testenv.T) {
		for range 30 {
			require.ErrorContains(t, w.call(), denial)
		}
	})
	t.Logf("Every API server reached the webhook after %s.", time.Since(began).Round(time.Second))
}
