package testenv

import (
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Traffic records write requests, except dry runs.
type Traffic struct {
	mu     sync.Mutex
	writes []string
	agents []string
}

// Writes returns, as "METHOD path", the writes since the last call.
func (w *Traffic) Writes() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	writes := w.writes
	w.writes = nil
	return writes
}

// WritesAbout is like Writes, but returns only the writes that contain word.
func (w *Traffic) WritesAbout(word string) []string {
	return slices.DeleteFunc(w.Writes(), func(write string) bool { return !strings.Contains(write, word) })
}

// Writers returns the user agents of the writes since the last call, in order. Those in a row count once.
func (w *Traffic) Writers() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	agents := w.agents
	w.agents = nil
	return agents
}

// RoundTripper adapts a function to http.RoundTripper.
type RoundTripper func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (f RoundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

func (w *Traffic) record(next http.RoundTripper) http.RoundTripper {
	return RoundTripper(func(request *http.Request) (*http.Response, error) {
		if request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") {
			w.mu.Lock()
			w.writes = append(w.writes, request.Method+" "+request.URL.Path)
			w.agents = slices.Compact(append(w.agents, request.UserAgent()))
			w.mu.Unlock()
		}
		return next.RoundTrip(request)
	})
}
