// Package gitserver serves a repository with the real git programs, over HTTPS and over SSH, on loopback.
package gitserver

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Author is the author of every commit.
const Author = "author@example.com"

// Repository is a repository with the branch main, and its HTTPS server.
type Repository struct {
	// Dir is the work tree.
	Dir string
	URL string
	// Password is that of the user git. It may be changed before the first request.
	Password string
	CA       []byte
	// Down makes the server answer 503.
	Down atomic.Bool
	// Listings counts the requests for refs, which also begin each fetch, and Fetches those for a pack.
	Listings, Fetches atomic.Int32

	t testing.TB
}

// New makes a repository with no commits.
func New(t testing.TB) *Repository {
	t.Helper()
	root := t.TempDir()
	r := &Repository{Dir: filepath.Join(root, "fleet"), Password: "password-of-git", t: t}
	require.NoError(t, os.Mkdir(r.Dir, 0o700))
	r.Git("init", "--initial-branch=main")

	program, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{
		Path: program,
		Args: []string{"http-backend"},
		Env:  append(r.environment(), "GIT_PROJECT_ROOT="+root, "GIT_HTTP_EXPORT_ALL=1"),
	}
	server := httptest.NewTLSServer(r.guard(backend))
	t.Cleanup(server.Close)
	r.URL = server.URL + "/fleet"
	r.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return r
}

func (r *Repository) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, password, _ := request.BasicAuth()
		switch {
		case r.Down.Load():
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		case password != r.Password:
			// Some servers repeat what they were sent.
			http.Error(w, "refused: "+password, http.StatusUnauthorized)
			return
		case request.Method == http.MethodGet:
			r.Listings.Add(1)
		default:
			r.Fetches.Add(1)
		}
		next.ServeHTTP(w, request)
	})
}

func (r *Repository) environment() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
}

// Git runs git in the work tree, and returns its output.
func (r *Repository) Git(args ...string) string {
	r.t.Helper()
	identity := []string{"-c", "user.name=Author", "-c", "user.email=" + Author}
	command := exec.CommandContext(context.Background(), "git", append(identity, args...)...)
	command.Dir = r.Dir
	command.Env = r.environment()
	out, err := command.CombinedOutput()
	require.NoError(r.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

// Write writes files into the work tree. Its arguments are pairs of a path and a text.
func (r *Repository) Write(pathsAndTexts ...string) {
	r.t.Helper()
	for i := 0; i < len(pathsAndTexts); i += 2 {
		path := filepath.Join(r.Dir, pathsAndTexts[i])
		require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(r.t, os.WriteFile(path, []byte(pathsAndTexts[i+1]), 0o600))
	}
}

// Commit is Write, followed by a commit of the whole work tree. It returns the commit's hash.
func (r *Repository) Commit(pathsAndTexts ...string) string {
	r.t.Helper()
	r.Write(pathsAndTexts...)
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message=Change")
	return r.Git("rev-parse", "HEAD")
}

// Login returns the data of a Secret with the login for URL.
func (r *Repository) Login() map[string][]byte {
	return map[string][]byte{"username": []byte("git"), "password": []byte(r.Password), "ca.crt": r.CA}
}

// Secret returns the manifest of a Secret. Its namespace may be empty.
func Secret(namespace, name string, data map[string][]byte) string {
	encoded, _ := json.Marshal(data) // Bytes cannot fail to marshal.
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Secret, metadata: {namespace: %q, name: %s}, data: %s}\n",
		namespace, name, encoded)
}
