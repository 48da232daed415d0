package source

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"
)

// metadataAddresses are cloud metadata services outside the link-local ranges.
var metadataAddresses = []netip.Addr{netip.MustParseAddr("fd00:ec2::254"), netip.MustParseAddr("100.100.100.200")}

// checkAddress refuses the addresses at which clouds hand out a machine's credentials.
func checkAddress(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	if address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast() || slices.Contains(metadataAddresses, address) {
		return refuse("%s is a link-local or metadata address, which is never fetched", address)
	}
	return nil
}

// checkDial checks the address of each connection, so it also applies after DNS resolution and after redirects.
func checkDial(_, address string, _ syscall.RawConn) error {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	return checkAddress(parsed.Addr())
}

func checkHost(host string) error {
	if address, err := netip.ParseAddr(host); err == nil {
		return checkAddress(address)
	}
	return nil
}

// checkProxied replaces checkDial when a proxy makes the connection. A name that only the proxy can resolve is allowed.
func checkProxied(ctx context.Context, host string) error {
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for _, address := range addresses {
		if err := checkAddress(address); err != nil {
			return err
		}
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback())
}

// checkRequest checks each request before it is sent, including those to a registry's token service.
func checkRequest(request *http.Request) error {
	host := request.URL.Hostname()
	hasCredentials := request.Header.Get("Authorization") != "" || request.Body != nil
	if hasCredentials && request.URL.Scheme != "https" && !isLoopback(host) {
		return refuse("credentials are sent over plain HTTP only on loopback; use https")
	}
	return checkHost(host)
}

func checkRedirect(next *http.Request, previous []*http.Request) error {
	const maxRedirects = 10
	first := previous[0].URL
	switch {
	case len(previous) >= maxRedirects:
		return refuse("is redirected more than %d times", maxRedirects)
	case first.Scheme == "https" && next.URL.Scheme != "https":
		return refuse("is redirected from https to %s", next.URL.Scheme)
	case first.Host != next.URL.Host:
		next.Header.Del("Authorization")
	}
	return nil
}

// checkDialNoLoopback is checkDial that also refuses loopback, and the unspecified address, which reaches loopback too.
func checkDialNoLoopback(network, address string, conn syscall.RawConn) error {
	parsed, _ := netip.ParseAddrPort(address)
	ip := parsed.Addr().Unmap()
	if ip.IsLoopback() || ip.IsUnspecified() {
		return refuse("%s is a loopback address, from which this hub does not fetch", parsed.Addr())
	}
	return checkDial(network, address, conn)
}

func newDialer(noLoopback bool) *net.Dialer {
	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: checkDial}
	if noLoopback {
		dialer.Control = checkDialNoLoopback
	}
	return dialer
}

// NewClient returns an HTTP client that runs the checks in this file on every request, redirect and connection.
// It trusts ca in addition to the system's CAs.
func NewClient(ca []byte, noLoopback bool) (*http.Client, error) {
	tlsConfig, err := newTLSConfig(ca)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		DialContext:           newDialer(noLoopback).DialContext,
		Proxy:                 checkAndFindProxy,
		TLSClientConfig:       tlsConfig,
		ResponseHeaderTimeout: 30 * time.Second,
		DisableKeepAlives:     true,
		// With some servers an archive would be decompressed in transit, and no longer match its digest.
		DisableCompression: true,
	}
	return &http.Client{CheckRedirect: checkRedirect, Transport: transport}, nil
}

func newTLSConfig(ca []byte) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(ca) == 0 {
		return config, nil
	}

	roots, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	if !roots.AppendCertsFromPEM(ca) {
		return nil, refuse("ca.crt in its Secret holds no PEM certificate")
	}
	config.RootCAs = roots
	return config, nil
}

// checkAndFindProxy is a transport's Proxy function. The checks run here because every request passes through it.
func checkAndFindProxy(request *http.Request) (*url.URL, error) {
	if err := checkRequest(request); err != nil {
		return nil, err
	}
	proxy, err := http.ProxyFromEnvironment(request)
	if proxy == nil {
		return nil, err
	}
	return proxy, checkProxied(request.Context(), request.URL.Hostname())
}

func isCertificateError(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError))
}

var errNeedsLogin = errors.New("give credentials that it accepts with secretRef")

// statusError returns the error for an HTTP status. It is a RefusedError unless a retry may succeed.
func statusError(code int) error {
	err := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return refuse("%w; %w", err, errNeedsLogin)
	case code >= http.StatusInternalServerError, code == http.StatusTooManyRequests, code == http.StatusRequestTimeout:
		return err
	}
	return &RefusedError{err}
}
