// Package git reads commits from a repository over HTTPS or SSH, into memory. It runs no program and reads no
// configuration file.
//
// go-git parses the protocol and the packs. Its own transports are not used: they are configured through global
// variables, and the one for SSH dials by itself, reads ~/.ssh/config and has no deadline.
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
)

// Login gives access to a private repository.
type Login struct {
	Username, Password string
	BearerToken        string
	// Identity is a private SSH key. Password is then its passphrase.
	Identity   string
	KnownHosts string
}

// Remote is a repository, and the means to reach it.
type Remote struct {
	URL   string
	Login Login
	HTTP  *http.Client
	Dial  func(ctx context.Context, network, address string) (net.Conn, error)
}

// RefusedError is a failure that retrying will not fix.
type RefusedError struct{ error }

func (e *RefusedError) Unwrap() error { return e.error }

func refuse(format string, args ...any) error { return &RefusedError{fmt.Errorf(format, args...)} }

// StatusError is an HTTP status other than success.
type StatusError int

func (e StatusError) Error() string { return fmt.Sprintf("the server answered %d", int(e)) }

var (
	scpLike    = regexp.MustCompile(`^(\w[\w.-]*)@(\w[\w.-]*):(.+)$`)
	commitHash = regexp.MustCompile(`^[0-9a-fA-F]{40}$`)
	shortHash  = regexp.MustCompile(`^[0-9a-fA-F]{7,39}$`)
)

// IsCommit reports whether a ref is a full commit hash, whose content can never change.
func IsCommit(ref string) bool { return commitHash.MatchString(ref) }

// Short abbreviates a commit hash for a message.
func Short(commit string) string { return fmt.Sprintf("%.8s", commit) }

// ParseURL parses the address of a repository. Its errors do not quote the address, which may hold a secret.
func ParseURL(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	if parts := scpLike.FindStringSubmatch(address); parts != nil {
		return &url.URL{Scheme: "ssh", User: url.User(parts[1]), Host: parts[2], Path: parts[3]}, nil
	}

	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || !slices.Contains([]string{"https", "http", "ssh"}, parsed.Scheme) {
		return nil, refuse("must be https://HOST/PATH, ssh://USER@HOST/PATH or USER@HOST:PATH")
	}
	_, hasPassword := parsed.User.Password()
	switch {
	case hasPassword, parsed.User != nil && parsed.Scheme != "ssh":
		return nil, refuse("holds a login, which anyone who can read this object would see; " +
			"move it to a Secret and name that with secretRef")
	case parsed.RawQuery != "", parsed.Fragment != "":
		return nil, refuse("may have no query and no fragment; give the branch as ref, and the folder as path")
	}
	return parsed, nil
}

// session is one exchange with a server's git-upload-pack.
type session interface {
	// advertisement returns the server's list of refs.
	advertisement() (io.Reader, error)
	// send sends the request that follows the advertisement, and returns the reply.
	send(request []byte) (io.Reader, error)
	// explain adds to an error what the server has said outside the protocol.
	explain(err error) error
	close()
}

// maxAdvertisement has room for about a million refs.
const maxAdvertisement = 64 << 20

// open starts a session, and reads the refs. The caller closes the session.
func (r Remote) open(ctx context.Context) (session, *packp.AdvRefs, error) {
	location, err := ParseURL(r.URL)
	if err != nil {
		return nil, nil, err
	}
	connect := r.connectHTTP
	if location.Scheme == "ssh" {
		connect = r.connectSSH
	}
	s, err := connect(ctx, location)
	if err != nil {
		return nil, nil, err
	}

	refs := packp.NewAdvRefs()
	listing, err := s.advertisement()
	if err == nil {
		err = refs.Decode(io.LimitReader(listing, maxAdvertisement))
	}
	if errors.Is(err, packp.ErrEmptyAdvRefs) || (err == nil && refs.IsEmpty()) {
		err = refuse("the repository has no commits")
	}
	if err != nil {
		defer s.close()
		return nil, nil, s.explain(err)
	}
	return s, refs, nil
}

// Refs is the list of a repository's refs at one time.
type Refs struct {
	head string
	// commits maps each branch and tag to its commit. Annotated tags are peeled.
	commits map[string]string
}

// ListRefs asks the server for its refs.
func (r Remote) ListRefs(ctx context.Context) (Refs, error) {
	s, advertised, err := r.open(ctx)
	if err != nil {
		return Refs{}, err
	}
	defer s.close()

	refs := Refs{commits: map[string]string{}}
	if advertised.Head != nil {
		refs.head = advertised.Head.String()
	}
	for _, byName := range []map[string]plumbing.Hash{advertised.References, advertised.Peeled} {
		for name, hash := range byName {
			refs.commits[name] = hash.String()
		}
	}
	return refs, nil
}

// Resolve returns the commit of a branch or a tag. An empty ref is the default branch.
func (r Refs) Resolve(ref string) (string, error) {
	branch := r.commits["refs/heads/"+ref]
	tag := r.commits["refs/tags/"+ref]
	isDefault := ref == "" || ref == "HEAD"
	switch {
	case isDefault && r.head != "":
		return r.head, nil
	case isDefault:
		return "", refuse("the repository has no default branch; set ref")
	case r.commits[ref] != "":
		return r.commits[ref], nil
	case branch != "" && tag != "":
		return "", refuse("%s is both a branch and a tag; write refs/heads/%[1]s or refs/tags/%[1]s", ref)
	case branch != "":
		return branch, nil
	case tag != "":
		return tag, nil
	case shortHash.MatchString(ref):
		return "", refuse("the repository has no branch or tag %s; a commit needs all 40 digits", ref)
	}
	return "", refuse("the repository has no branch or tag %s", ref)
}
