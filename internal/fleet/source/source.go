// Package source gets an add-on's manifests from where they are: a folder, a URL, an OCI registry or a Git
// repository.
package source

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// Kind is the kind of source in an add-on's manifests field.
type Kind int

// The kinds of source.
const (
	Inline Kind = iota
	Path
	// Stored is a bundle that the command line has uploaded.
	Stored
	URL
	OCI
	// Git has a field of its own, so Classify never returns it.
	Git
)

const (
	storedPrefix = "bundle:"
	ociPrefix    = "oci://"
	fetchTimeout = 2 * time.Minute
)

var storedPattern = regexp.MustCompile(`^bundle:sha256:[0-9a-f]{64}$`)

// Classify returns the kind of source in a manifests field, and its text. A location is trimmed of white space.
func Classify(manifests string) (Kind, string) {
	line := strings.TrimSpace(manifests)
	if strings.Contains(line, "\n") {
		return Inline, manifests
	}

	startsWith := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(line), prefix) }
	switch {
	case startsWith("./"), startsWith("../"), startsWith("/"):
		return Path, line
	case storedPattern.MatchString(line):
		return Stored, strings.TrimPrefix(line, storedPrefix)
	case startsWith("http://"), startsWith("https://"):
		return URL, line
	case startsWith(ociPrefix):
		return OCI, line
	}
	return Inline, manifests
}

// Reference returns the value of a manifests field that refers to a stored bundle.
func Reference(digest bundle.Digest) string { return storedPrefix + string(digest) }

// Request is a URL, an OCI artifact or a path in a Git repository to fetch.
type Request struct {
	Location string
	// Digest, if set, is verified.
	Digest      string
	Credentials Credentials
	// Version is the add-on's version. It is never sent, but stops a new version from reusing a cached result.
	Version string
	// Chart is true if a Helm chart is wanted, of ChartVersion if that is set.
	Chart        bool
	ChartVersion string
	// NoLoopback also refuses loopback addresses.
	NoLoopback bool
	// Keys decrypt the manifests that are encrypted with SOPS.
	Keys sops.Keys

	Git GitPath
	// ListedAfter lets the request share a listing of a repository's refs that began after this time. Zero means now.
	ListedAfter time.Time
}

// Pinned reports whether the request names a digest or a commit, so that its content can never change.
func (r Request) Pinned() bool {
	return r.Digest != "" || git.IsCommit(r.Git.Ref) || (r.isOCI() && strings.Contains(r.Location, "@sha256:"))
}

func (r Request) isOCI() bool {
	kind, _ := Classify(r.Location)
	return kind == OCI
}

// Check finds what is wrong with a location without dialling it.
func (r Request) Check() error {
	if r.Git.Wanted {
		return r.checkGit()
	}
	if r.isOCI() {
		_, err := parseReference(r)
		return err
	}
	location, err := parseURL(r.Location)
	if err != nil {
		return err
	}
	return r.checkChartVersion(isGzipName(location.Path))
}

// RefusedError is a failure that retrying will not fix.
type RefusedError struct{ error }

func (e *RefusedError) Unwrap() error { return e.error }

func refuse(format string, args ...any) error { return &RefusedError{fmt.Errorf(format, args...)} }

// Fetch downloads and parses a source.
func Fetch(ctx context.Context, request Request) (*bundle.Bundle, error) {
	result := fetchAgain(ctx, request, Result{})
	return result.Bundle, result.Err
}

// fetchAgain is Fetch for a request that may have an earlier result.
func fetchAgain(ctx context.Context, request Request, previous Result) Result {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var result Result
	if request.Git.Wanted {
		result.Bundle, result.Origin, result.cause = fetchFromGit(ctx, request, previous)
	} else {
		decrypter := &sops.Decrypter{Keys: request.Keys}
		parsed, err := fetch(ctx, request, decrypter)
		result = Result{Bundle: parsed, cause: mask(decrypter, err)}
	}
	if result.cause == nil {
		return result
	}

	err := withoutURL(result.cause)
	if errors.Is(err, document.ErrTooLarge) || errors.As(err, &document.Problems{}) || isCertificateError(err) {
		err = &RefusedError{err}
	}
	return Result{Origin: result.Origin, Err: fmt.Errorf("%s: %w", Redact(request.Location), err), cause: result.cause}
}

// withoutURL unwraps a url.Error, whose text would repeat the URL, including any token in its query.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func fetch(ctx context.Context, request Request, decrypter *sops.Decrypter) (*bundle.Bundle, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	if request.Chart {
		return fetchChart(ctx, request)
	}
	download := downloadURL
	if request.isOCI() {
		download = pullArtifact
	}
	files, err := download(ctx, request, decrypter)
	if err != nil {
		return nil, err
	}
	files, err = decryptAll(decrypter, files)
	if err != nil {
		return nil, err
	}
	return bundle.Parse(files, document.AllowUnknown)
}

// Redact leaves out the parts of a location that may hold a secret.
func Redact(location string) string {
	parsed, err := url.Parse(location)
	if repository, gitErr := git.ParseURL(location); err != nil && gitErr == nil {
		return repository.Host + ":" + repository.Path
	}
	if err != nil {
		return "the source"
	}
	return strings.TrimPrefix(parsed.Scheme+"://"+parsed.Host+parsed.Path, "://")
}
