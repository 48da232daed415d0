package ui

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Access lets in only those who have opened one of its addresses. Other users of the machine can reach the port too.
type Access struct {
	port    int
	session string

	mu sync.Mutex
	// tokens holds the tokens that have not been used.
	tokens []token
}

type token struct {
	text   string
	onUsed func()
}

// NewAccess returns the access to a server on a loopback port.
func NewAccess(port int) *Access { return &Access{port: port, session: rand.Text()} }

// NewAddress returns an address that works once. onUsed is called when it has been used.
func (a *Access) NewAddress(onUsed func()) string {
	a.mu.Lock()
	defer a.mu.Unlock()
	text := rand.Text()
	a.tokens = append(a.tokens, token{text: text, onUsed: onUsed})
	return fmt.Sprintf("http://127.0.0.1:%d/login?token=%s", a.port, text)
}

// cookieName has the port, because browsers share cookies between the ports of a host.
func (a *Access) cookieName() string { return fmt.Sprint("slipway-", a.port) }

func equal(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (a *Access) take(text string) (token, bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	i := slices.IndexFunc(a.tokens, func(t token) bool { return equal(t.text, text) })
	if i < 0 {
		return token{}, false
	}
	taken := a.tokens[i]
	a.tokens = slices.Delete(a.tokens, i, i+1)
	return taken, true
}

// login exchanges a token for the cookie. Without a valid token it only redirects, and so needs the cookie already.
func (a *Access) login(w http.ResponseWriter, r *http.Request) {
	used, isValid := a.take(r.URL.Query().Get("token"))
	if isValid {
		http.SetCookie(w, &http.Cookie{
			Name:     a.cookieName(),
			Value:    a.session,
			Path:     "/",
			HttpOnly: true,
			// Strict would keep the cookie from the redirect below. No GET changes anything.
			SameSite: http.SameSiteLaxMode,
		})
		used.onUsed()
	}
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func (a *Access) requireCookie(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isSession := func(cookie *http.Cookie) bool { return equal(cookie.Value, a.session) }
		if slices.ContainsFunc(r.CookiesNamed(a.cookieName()), isSession) {
			next.ServeHTTP(w, r)
			return
		}
		const message = "Open the last address that `slipway ui` has printed. Each address works once."
		write(w, frame{page: refusal{http.StatusUnauthorized, "Not signed in", message}.page(), Notice: message})
	})
}

// protect keeps other sites from reading the pages, from writing through them, and from showing them.
func protect(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")

		// Any other name may be that of a site which has pointed it at this machine. A tunnel may change the port.
		host := (&url.URL{Host: r.Host}).Hostname()
		if !slices.Contains([]string{"127.0.0.1", "::1", "localhost"}, host) {
			http.Error(w, "slipway ui answers only to 127.0.0.1 and localhost", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}
