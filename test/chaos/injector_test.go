package chaos

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// injector wraps the transports of a manager, records its requests, and injects faults.
type injector struct {
	faults sets.Set[fault]

	mu        sync.Mutex
	trace     trace
	step      string
	lastWrite time.Time
}

var (
	errCrashed = errors.New("the manager has crashed")
	errLost    = errors.New("connection reset by peer")
)

// wrapManager returns the transport wrapper for one manager. Once that manager has crashed, all its requests fail.
// restart replaces it, and must not block.
func (s *injector) wrapManager(restart func()) testenv.TransportWrapper {
	var crashed atomic.Bool
	crashManager := func() {
		crashed.Store(true)
		restart()
	}
	return func(to testenv.Peer, next http.RoundTripper) http.RoundTripper {
		return testenv.RoundTripper(func(request *http.Request) (*http.Response, error) {
			if crashed.Load() {
				return nil, errCrashed
			}
			written, watched := describe(to, request)
			response, err := next.RoundTrip(request)
			if err != nil || response.StatusCode >= http.StatusMultipleChoices {
				return response, err
			}

			if watched != "" {
				response.Body = s.onWatch(string(to)+" "+watched, response.Body)
			}
			if written == "" {
				return response, nil
			}
			err = s.onWrite(to, written, crashManager)
			if err != nil {
				return nil, errors.Join(err, response.Body.Close())
			}
			return response, nil
		})
	}
}

// onWatch records a watch, and returns its stream of events, delayed if the resource is to lag.
func (s *injector) onWatch(resource string, events io.ReadCloser) io.ReadCloser {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trace.watched.Insert(resource)
	lagging := fault{kind: lag, resource: resource}
	if !s.faults.Has(lagging) {
		return events
	}
	s.trace.injected.Insert(lagging)
	return delayed(events)
}

// onWrite records a write that has been carried out, and returns the error that replaces its reply, if any.
func (s *injector) onWrite(to testenv.Peer, what string, crashManager func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := write{step: s.step, to: to, what: what, nth: 1}
	for s.trace.writes.Has(at) {
		at.nth++
	}
	s.trace.writes.Insert(at)
	s.lastWrite = time.Now()

	crashing := fault{kind: crash, at: at}
	losing := fault{kind: lost, at: at}
	switch {
	case s.faults.Has(crashing):
		s.trace.injected.Insert(crashing)
		crashManager()
		return errCrashed
	case s.faults.Has(losing):
		s.trace.injected.Insert(losing)
		return errLost
	}
	return nil
}

// setStep names the step that later writes belong to. With "" they belong to none, and no crash happens.
func (s *injector) setStep(step string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step = step
}

func (s *injector) quietFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.lastWrite)
}

// end returns the trace. The manager keeps running, and no longer adds to it.
func (s *injector) end() trace {
	s.mu.Lock()
	defer s.mu.Unlock()
	ended := s.trace
	for at := range ended.writes {
		if at.step == "" {
			ended.writes.Delete(at)
		}
	}
	s.trace = newTrace()
	return ended
}

var (
	kubernetesPaths = apirequest.RequestInfoFactory{
		APIPrefixes:          sets.NewString("api", "apis"),
		GrouplessAPIPrefixes: sets.NewString("api"),
	}
	cloudNoun = regexp.MustCompile(`^[a-z_-]+$`)
)

// describe returns what a request writes, as in "patch spokes status", or what it watches.
// Events and logins change nothing that is read back, and Leases are renewed all the time.
func describe(to testenv.Peer, request *http.Request) (written, watched string) {
	if to == testenv.ToCloud {
		return cloudWrite(request), ""
	}
	info, err := kubernetesPaths.NewRequestInfo(request)
	switch {
	case err == nil && info.Verb == "watch":
		return "", info.Resource
	case err != nil, request.Method == http.MethodGet, request.URL.Query().Has("dryRun"):
		return "", ""
	case info.Resource == "events", info.Resource == "leases":
		return "", ""
	}
	return strings.TrimSpace(info.Verb + " " + info.Resource + " " + info.Subresource), ""
}

// cloudWrite returns what a request to a cloud writes, or "". It leaves the request's body to be read again.
func cloudWrite(request *http.Request) string {
	if request.Method == http.MethodGet {
		return ""
	}
	if strings.HasPrefix(request.Header.Get("Authorization"), "AWS4") {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		form, _ := url.ParseQuery(string(body))
		if action := form.Get("Action"); amazon.Changes(action) {
			return "POST " + action
		}
		return ""
	}

	location := request.URL.Path
	for location != "/" && !cloudNoun.MatchString(path.Base(location)) {
		location = path.Dir(location)
	}
	if noun := path.Base(location); noun != "token" && noun != "oidc_thumbprint" {
		return request.Method + " " + noun
	}
	return ""
}

// cacheLag is many times what a reconcile takes.
const cacheLag = 750 * time.Millisecond

// delayed passes on each part of a stream cacheLag after it came.
func delayed(stream io.ReadCloser) io.ReadCloser {
	type part struct {
		content []byte
		due     <-chan time.Time
	}
	parts := make(chan part, 1<<12)
	reader, writer := io.Pipe()
	go func() {
		defer close(parts)
		buffer := make([]byte, 32<<10)
		for {
			n, err := stream.Read(buffer)
			parts <- part{content: slices.Clone(buffer[:n]), due: time.After(cacheLag)}
			if err != nil {
				return
			}
		}
	}()
	go func() {
		defer writer.Close()
		for next := range parts {
			<-next.due
			if _, err := writer.Write(next.content); err != nil {
				_ = stream.Close()
			}
		}
	}()
	return reader
}
