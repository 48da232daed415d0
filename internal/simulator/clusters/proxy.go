package clusters

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/controlplane/jsonfile"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
)

var discardLog = log.New(io.Discard, "", 0)

// ServeProxy serves a cluster at its public address, and returns that URL. The proxy forwards a request as the
// administrator if accepts approves its bearer token, and leaves a ServiceAccount's token to the API server.
// Its port stays the same across restarts.
func (c *Clusters) ServeProxy(id string, admin *rest.Config, accepts func(token string) bool) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	if c.stored.ProxyPorts[id] == 0 {
		port, err := c.Ports.KeepOrAllocate(0)
		if err != nil {
			return "", err
		}
		c.stored.ProxyPorts[id] = port
		if err := jsonfile.Write(c.file(), c.stored); err != nil {
			return "", err
		}
	}
	address := fmt.Sprint(local.Host, ":", c.stored.ProxyPorts[id])
	if c.proxies[id] != nil {
		return "https://" + address, nil
	}

	tlsConfig, err := c.proxyTLSConfig(id)
	if err != nil {
		return "", err
	}
	handler, err := c.proxyHandler(admin, accepts)
	if err != nil {
		return "", err
	}
	listener, err := tls.Listen("tcp", address, tlsConfig)
	if err != nil {
		return "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, ErrorLog: discardLog}
	c.proxies[id] = server
	go func() { _ = server.Serve(listener) }()
	return "https://" + address, nil
}

func (c *Clusters) proxyTLSConfig(id string) (*tls.Config, error) {
	pair, err := pki.Issue(c.stored.CA, pki.Profile{Name: id, Hosts: []string{local.Host}}, pki.Pair{}, time.Now())
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(pair.Cert, pair.Key)
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		Certificates: []tls.Certificate{certificate},
		MinVersion:   tls.VersionTLS12,
		NextProtos:   []string{"h2", "http/1.1"},
	}, nil
}

func (c *Clusters) proxyHandler(admin *rest.Config, accepts func(string) bool) (http.Handler, error) {
	target, err := url.Parse(admin.Host)
	if err != nil {
		return nil, err
	}
	asAdmin, err := forwardTo(target, admin)
	if err != nil {
		return nil, err
	}
	unchanged, err := forwardTo(target, rest.AnonymousClientConfig(admin))
	if err != nil {
		return nil, err
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		isJWT := strings.Count(token, ".") == 2
		switch {
		case strings.HasPrefix(r.URL.Path, "/.well-known/"):
			c.WellKnown.ServeHTTP(w, r)
		case accepts(token):
			r.Header.Del("Authorization")
			asAdmin.ServeHTTP(w, r)
		case isJWT:
			unchanged.ServeHTTP(w, r)
		default:
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		}
	}), nil
}

func forwardTo(target *url.URL, as *rest.Config) (http.Handler, error) {
	transport, err := rest.TransportFor(as)
	return &httputil.ReverseProxy{
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      discardLog,
		Rewrite:       func(request *httputil.ProxyRequest) { request.SetURL(target) },
	}, err
}

// IsProxy reports whether a server's URL is that of a cluster's proxy.
func (c *Clusters) IsProxy(server string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, port := range c.stored.ProxyPorts {
		if server == fmt.Sprint("https://", local.Host, ":", port) {
			return true
		}
	}
	return false
}
