package ui

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"html/template"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
)

// How often a browser asks for a page again.
const (
	fromMemory   = time.Second
	fromHub      = 3 * time.Second
	fromClusters = 10 * time.Second
)

// request is a request for a page, with the hub as it is.
type request struct {
	*http.Request
	*snapshot
	readOnly bool
	command  string
}

// page is an answer.
type page struct {
	Title string
	// Section is the entry of the navigation that the page belongs to.
	Section string
	// Refresh is zero for a page that has to stay as it is.
	Refresh time.Duration
	// Content is the data of the template.
	Content  any
	template string
	// code is zero for 200.
	code int
	// redirect, if set, is the only field that is.
	redirect string
}

// frame is a page with what all pages show.
type frame struct {
	page
	Hub      status.Hub
	ReadOnly bool
	// Notice says why the page cannot show the hub now.
	Notice string
	// Done confirms the action that has led to the page.
	Done string
	// Body is the rendered content.
	Body template.HTML
}

// refusal is an error that is the user's to correct.
type refusal struct {
	Code           int
	Title, Message string
}

func (r refusal) Error() string { return r.Message }

func (r refusal) page() page {
	return page{Title: r.Title, Content: r, template: "error.html", code: r.Code}
}

func notFound(message string) error { return refusal{http.StatusNotFound, "Not found", message} }

func badRequest(message string) error { return refusal{http.StatusBadRequest, "Not possible", message} }

var templates = template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))

// page makes a handler of a function that works a page out.
func (s *Server) page(build func(request) (page, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		now, err := s.watcher.snapshot(ctx)
		if err != nil {
			http.Error(w, "the hub has not answered yet", http.StatusServiceUnavailable)
			return
		}

		f := answer(request{r.WithContext(ctx), now, s.options.ReadOnly, s.options.Command}, build)
		if f.redirect != "" {
			http.Redirect(w, r, f.redirect, http.StatusSeeOther)
			return
		}
		write(w, f)
	})
}

func answer(r request, build func(request) (page, error)) frame {
	f := frame{Hub: r.Hub, ReadOnly: r.readOnly, Done: doneMessages[r.URL.Query().Get("done")]}
	var err error
	switch {
	case errors.Is(r.lost, home.ErrNoHub) && r.Method == http.MethodGet:
		f.page = emptyPage(r)
		return f
	case r.lost != nil:
		f.Notice = "The hub cannot be read: " + r.lost.Error()
		err = refusal{http.StatusServiceUnavailable, "No hub", "This page returns by itself once the hub is back."}
	default:
		f.page, err = build(r)
	}
	if err == nil {
		return f
	}

	f.page = refusalFor(err).page()
	if f.code == http.StatusBadGateway && r.Method == http.MethodGet {
		f.Notice = "The page cannot be updated: " + err.Error()
	}
	if r.Method == http.MethodGet && (f.code >= http.StatusInternalServerError || f.code == http.StatusNotFound) {
		f.Refresh = fromMemory
	}
	return f
}

func refusalFor(err error) refusal {
	if known, ok := errors.AsType[refusal](err); ok {
		return known
	}
	if apierrors.IsForbidden(err) {
		return refusal{http.StatusForbidden, "Not allowed", "Your kubeconfig lacks a right: " + err.Error()}
	}
	return refusal{http.StatusBadGateway, "That has failed", err.Error()}
}

// write sends nothing of a page that cannot be rendered as a whole.
func write(w http.ResponseWriter, f frame) {
	var body, whole bytes.Buffer
	err := templates.ExecuteTemplate(&body, f.template, f)
	if err == nil {
		f.Body = template.HTML(body.String()) // The template has escaped it.
		err = templates.ExecuteTemplate(&whole, "layout.html", f)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(f.code, http.StatusOK))
	_, _ = whole.WriteTo(w) // The browser has gone.
}
