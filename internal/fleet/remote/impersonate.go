package remote

import (
	"context"
	"maps"
	"net/http"
	"strings"

	"k8s.io/client-go/transport"
)

type userKey struct{}

// As returns a context whose requests to a spoke have only the rights of a user. An empty user is that of the
// kubeconfig. The add-ons of a cluster share its connection, so the user travels with each request.
func As(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// AsHub returns a context with the rights of the kubeconfig. It is for Slipway's own records, and for the reads that
// keep a change safe, which show an add-on's author nothing but names.
func AsHub(ctx context.Context) context.Context { return As(ctx, "") }

type impersonatingTransport struct{ next http.RoundTripper }

func (t impersonatingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	user, _ := request.Context().Value(userKey{}).(string)
	if user == "" {
		return t.next.RoundTrip(request)
	}

	request = request.Clone(request.Context())
	// The kubeconfig may impersonate groups of its own, which would add their rights.
	maps.DeleteFunc(request.Header,
		func(name string, _ []string) bool { return strings.HasPrefix(name, "Impersonate-") })
	request.Header.Set(transport.ImpersonateUserHeader, user)
	return t.next.RoundTrip(request)
}
