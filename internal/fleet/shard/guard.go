package shard

import (
	"errors"
	"io"
	"net/http"
	"time"
)

var errNotRenewed = errors.New("this replica has not renewed its Lease in time, and so writes nothing")

// Guard returns a transport that refuses writes once the other replicas may be about to take this one's clusters.
func (r *Replica) Guard(next http.RoundTripper) http.RoundTripper {
	return guardedTransport{next: next, replica: r}
}

// mayWrite is true before the replica has joined: it serves no cluster then. It asks the wall clock too, because the
// monotonic one stands still while a machine is suspended.
func (r *Replica) mayWrite() bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	now := time.Now()
	return r.writableUntil.IsZero() || (now.Before(r.writableUntil) && now.Round(0).Before(r.writableUntil))
}

type guardedTransport struct {
	next    http.RoundTripper
	replica *Replica
}

func (t guardedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet {
		return t.next.RoundTrip(request)
	}
	if !t.replica.mayWrite() {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, errNotRenewed
	}
	if request.Body == nil || request.Body == http.NoBody {
		return t.next.RoundTrip(request)
	}

	guarded := request.WithContext(request.Context())
	guarded.Body = guardedBody{ReadCloser: request.Body, replica: t.replica}
	if request.GetBody != nil {
		guarded.GetBody = func() (io.ReadCloser, error) {
			body, err := request.GetBody()
			return guardedBody{ReadCloser: body, replica: t.replica}, err
		}
	}
	return t.next.RoundTrip(guarded)
}

// guardedBody checks again when the request is sent, since the process may be frozen while the request waits for its
// connection. A server does not act on a request without its body.
type guardedBody struct {
	io.ReadCloser
	replica *Replica
}

func (b guardedBody) Read(buffer []byte) (int, error) {
	if !b.replica.mayWrite() {
		return 0, errNotRenewed
	}
	return b.ReadCloser.Read(buffer)
}
