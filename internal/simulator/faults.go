package simulator

import (
	"net/http/httptest"
	"regexp"
	"sync"
)

// Fault makes the next requests of one kind fail. It is for tests.
type Fault struct {
	Organization string
	Method       string
	// Path matches the request's path, followed by its action if it has one.
	Path *regexp.Regexp
	// Times is how many requests fail, and Status their HTTP status.
	Times  int
	Status int
	// RetryAfter, if set, is sent as the Retry-After header.
	RetryAfter string
	// CarriedOut lets the request take effect anyway, as if only the response had been lost.
	CarriedOut bool
	// Stall, if set, delays the request instead of failing it. The request is served when Stall returns.
	Stall func()
}

type faults struct {
	mu      sync.Mutex
	pending []*Fault
}

// Inject adds a fault.
func (s *Simulator) Inject(fault Fault) {
	s.faults.mu.Lock()
	defer s.faults.mu.Unlock()
	s.faults.pending = append(s.faults.pending, &fault)
}

// take returns the first pending fault that matches a call, and counts it as used once.
func (f *faults) take(call Call) *Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range f.pending {
		if fault.Times > 0 && fault.matches(call) {
			fault.Times--
			return fault
		}
	}
	return nil
}

func (f *Fault) matches(call Call) bool {
	return f.Organization == call.Organization && f.Method == call.Method && f.Path.MatchString(call.Path+call.Action)
}

const injectedMessage = "An injected fault"

func (f *Fault) reply(body []byte) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	reply.Header().Set("Content-Type", "application/json")
	if f.RetryAfter != "" {
		reply.Header().Set("Retry-After", f.RetryAfter)
	}
	reply.WriteHeader(f.Status)
	_, _ = reply.Write(body)
	return reply
}
