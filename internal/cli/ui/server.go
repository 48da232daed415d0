// Package ui serves the web page of `slipway ui`. It renders what the packages status, diff and action work out, and
// decides nothing about the fleet itself.
package ui

import (
	"context"
	"embed"
	"net/http"
	"time"

	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
)

//go:embed templates static
var files embed.FS

// requestTimeout limits what a page may spend on reading a hub and its clusters.
const requestTimeout = 2 * time.Minute

// Connection is a connection to a running hub.
type Connection struct {
	action.Hub
	// State returns the state of the hub itself, or an error if the hub cannot be read.
	State func(context.Context) (status.Hub, error)
}

// Options configure a Server.
type Options struct {
	// Connect fails with home.ErrNoHub if there is no hub yet.
	Connect func(context.Context) (Connection, error)
	// Known returns what is known of the hub without a connection.
	Known func() status.Hub
	// Command is the start of a command line for the same hub.
	Command  string
	ReadOnly bool
}

// Server answers the requests of browsers.
type Server struct {
	access  *Access
	options Options
	watcher *watcher
}

// NewServer returns a server that follows the hub until ctx ends.
func NewServer(ctx context.Context, access *Access, options Options) *Server {
	s := &Server{access: access, options: options, watcher: newWatcher(options)}
	go s.watcher.run(ctx)
	return s
}

// Handler returns all pages, behind the checks of Access.
func (s *Server) Handler() http.Handler {
	pages := http.NewServeMux()
	pages.Handle("GET /{$}", s.page(overviewPage))
	pages.Handle("GET /clusters", s.page(gridPage))
	pages.Handle("GET /clusters/{namespace}/{cluster}", s.page(clusterPage))
	pages.Handle("GET /clusters/{namespace}/{cluster}/{addOn}", s.page(installationPage))
	pages.Handle("GET /add-ons", s.page(addOnsPage))
	pages.Handle("GET /add-ons/{addOn}", s.page(addOnPage))
	pages.Handle("GET /add-ons/{addOn}/diff", s.page(revisionsPage))
	pages.Handle("GET /actions/{verb}", s.unlessReadOnly(s.page(confirmPage)))
	pages.Handle("POST /actions/{verb}", s.unlessReadOnly(s.page(carryOut)))
	pages.Handle("GET /", s.page(func(request) (page, error) { return page{}, notFound("There is no such page.") }))

	all := http.NewServeMux()
	all.Handle("GET /static/{file}", http.FileServerFS(files))
	all.HandleFunc("GET /login", s.access.login)
	all.Handle("/", s.access.requireCookie(pages))
	return protect(all)
}

func (s *Server) unlessReadOnly(next http.Handler) http.Handler {
	if !s.options.ReadOnly {
		return next
	}
	return s.page(func(request) (page, error) {
		return page{}, refusal{http.StatusForbidden, "Read-only", "`slipway ui --read-only` changes nothing."}
	})
}
