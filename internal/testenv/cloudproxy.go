package testenv

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
)

// CloudEnvironment returns environment variables that send a process's cloud requests to the hub's simulator, without
// the process knowing: made-up credentials, and an HTTPS proxy that connects to the simulator whichever host is named.
func (h *Hub) CloudEnvironment(t testing.TB) []string {
	t.Helper()
	ca, err := pki.NewCA("clouds", time.Now())
	require.NoError(t, err)
	clouds := httptest.NewUnstartedServer(h.checkedClouds())
	clouds.TLS = &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		pair, _ := pki.Issue(ca, pki.Profile{Name: "cloud", Hosts: []string{hello.ServerName}}, pki.Pair{}, time.Now())
		certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
		return &certificate, err
	}}
	clouds.StartTLS()

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		if r.Method != http.MethodConnect {
			_ = conn.Close()
			return
		}
		_, _ = conn.Write([]byte("HTTP/1.1 200 OK\r\n\r\n"))
		go Splice(t.Context(), conn, clouds.Listener.Addr().String())
	}))
	t.Cleanup(clouds.Close)
	t.Cleanup(proxy.Close)

	roots := filepath.Join(t.TempDir(), "roots.pem")
	require.NoError(t, os.WriteFile(roots, slices.Concat(ca.Cert, h.Cloud.ClusterCA), 0o600))
	return []string{
		"HTTPS_PROXY=" + proxy.URL,
		"HTTP_PROXY=" + proxy.URL,
		"SSL_CERT_FILE=" + roots,
		"AWS_EC2_METADATA_DISABLED=true",
		"OCM_TOKEN=simulated",
		"IBMCLOUD_API_KEY=simulated",
		"AWS_ACCESS_KEY_ID=simulated",
		"AWS_SECRET_ACCESS_KEY=simulated",
	}
}
