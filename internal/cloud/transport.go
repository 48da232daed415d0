package cloud

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"
)

// UserAgent is how Slipway introduces itself.
const UserAgent = "slipway"

const (
	// maxTries lets a reconcile of many requests finish even if a good part of them is throttled.
	maxTries = 5
	// tokenKey is the back-off key of requests for a token.
	tokenKey = "token"
)

var errTokenRejected = errors.New("the token was rejected")

// TokenSource returns a bearer token, which it caches until that expires.
type TokenSource func(context.Context) (string, error)

// Transport is a RoundTripper that logs in, and does not send a request that it knows would fail.
// It retries only requests that the service did not process: only the caller knows whether others may be repeated.
type Transport struct {
	Wire    Wire
	Timeout time.Duration
	// LogIn returns a new source of tokens, with nothing cached. It is nil if the caller signs its requests.
	LogIn func() (TokenSource, error)

	// mu guards tokens.
	mu       sync.Mutex
	tokens   TokenSource
	backoffs backoffs
}

// The keys of context values.
type (
	freshKey   struct{}
	attemptKey struct{}
	methodKey  struct{}
)

// WithAttempt names the request that is sent with the returned context, so that Refusal can look it up.
func WithAttempt(ctx context.Context, name string) context.Context {
	return context.WithValue(ctx, attemptKey{}, name)
}

// WithMethod says which HTTP method a request amounts to, for a service that takes a POST for everything.
func WithMethod(ctx context.Context, method string) context.Context {
	return context.WithValue(ctx, methodKey{}, method)
}

// Refusal returns the error with which an attempt would fail unsent, so that the caller need not prepare it.
func (t *Transport) Refusal(view *View, attempt string) error {
	return t.backoffs.check(attempt, view.Fresh())
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // The SDKs' bodies are buffers, so this cannot fail.
	}
	ctx := request.Context()
	fresh := ctx.Value(freshKey{}) != nil
	key, named := ctx.Value(attemptKey{}).(string)
	if !named {
		key = fmt.Sprintf("%s %s %x", request.Method, request.URL, sha256.Sum256(body))
	}

	for tries := 1; ; tries++ {
		if err := t.backoffs.wait(ctx, key, fresh); err != nil {
			return nil, err
		}
		response, err := t.try(request, key, body)
		failure := FailureOf(err)
		brieflyThrottled := failure.Status == http.StatusTooManyRequests && failure.After <= maxInlineWait
		if !brieflyThrottled || tries == maxTries {
			return response, err
		}
	}
}

// try sends a request, once more if its token is rejected, and records the result for the back-off.
func (t *Transport) try(request *http.Request, key string, body []byte) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), t.Timeout)
	defer cancel()

	response, err := t.send(ctx, request, body)
	if errors.Is(err, errTokenRejected) {
		// The token may have been revoked, or have expired while the machine slept. Nothing was carried out.
		t.logOut()
		response, err = t.send(ctx, request, body)
	}
	method, _ := ctx.Value(methodKey{}).(string)
	return response, t.backoffs.record(key, cmp.Or(method, request.Method), err)
}

// send sends a copy of a request, with a token.
func (t *Transport) send(ctx context.Context, original *http.Request, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, original.Method, original.URL.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if original.Header != nil {
		request.Header = original.Header.Clone()
	}
	if t.LogIn == nil {
		return t.Wire.RoundTrip(request)
	}

	token, err := t.token(ctx)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Accept", cmp.Or(request.Header.Get("Accept"), "application/json"))
	request.Header.Set("User-Agent", UserAgent)
	if len(body) > 0 {
		request.Header.Set("Content-Type", cmp.Or(request.Header.Get("Content-Type"), "application/json"))
	}

	response, err := t.Wire.RoundTrip(request)
	if FailureOf(err).Status == http.StatusUnauthorized {
		return nil, errors.Join(errTokenRejected, err)
	}
	return response, err
}

// Token returns the current token, for a caller that reads its claims.
func (t *Transport) Token(ctx context.Context, view *View) (string, error) {
	if err := t.backoffs.wait(ctx, tokenKey, view.Fresh()); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()

	token, err := t.token(ctx)
	if err != nil {
		return "", t.backoffs.record(tokenKey, http.MethodGet, err)
	}
	// The success is not recorded: the token may be a cached one, which must not end a back-off.
	return token, nil
}

func (t *Transport) token(ctx context.Context) (string, error) {
	tokens, err := t.tokenSource()
	if err != nil {
		return "", loginError(err)
	}
	token, err := tokens(ctx)
	if err != nil {
		return "", loginError(err)
	}
	return token, nil
}

// tokenSource logs in, unless that has been done.
func (t *Transport) tokenSource() (TokenSource, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	if t.tokens == nil {
		t.tokens, err = t.LogIn()
	}
	return t.tokens, err
}

func (t *Transport) logOut() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokens = nil
}

// loginError turns a failure to get a token into the error of the request that needed the token.
func loginError(err error) error {
	failure := Error{Status: http.StatusUnauthorized, Reason: err.Error()}
	if response, ok := errors.AsType[*Error](err); ok {
		failure = *response
	}
	if failure.Refused() {
		failure.Status = http.StatusUnauthorized
		failure.NotFound = false
		failure.Reason = "the credentials were rejected: " + failure.Reason
	}
	// Whatever went wrong, the request itself was not sent.
	failure.NotSent = true
	return &failure
}
