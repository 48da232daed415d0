package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// repositories is shared by the whole process, so that one fetch serves a GitSync and all add-ons of a repository.
var repositories git.Cache

// GitPath is what to read from a repository.
type GitPath struct {
	Wanted    bool
	Ref, Path string
}

// Origin is the commit that a bundle was read from.
type Origin struct{ Commit, Author string }

func (r Request) checkGit() error {
	location, err := git.ParseURL(r.Location)
	if err != nil {
		return &RefusedError{err}
	}
	if !fs.ValidPath(r.Git.CleanPath()) {
		return refuse("path %s %w", r.Git.Path, git.ErrOutside)
	}
	if r.Digest != "" {
		return refuse("digest does not apply to Git; give a commit as ref")
	}
	return checkHost(location.Hostname())
}

// CleanPath returns the path from the top of the repository, which may have been written with a leading slash.
func (g GitPath) CleanPath() string { return path.Clean(strings.TrimLeft(g.Path, "/")) }

// Repository is a Git repository that can be read.
type Repository struct {
	request Request
	remote  git.Remote
	key     string
}

// OpenRepository prepares to read the repository of a request. It sends nothing yet.
func OpenRepository(request Request) (Repository, error) {
	if err := request.checkGit(); err != nil {
		return Repository{}, err
	}
	client, err := NewClient(request.Credentials.CA, request.NoLoopback)
	if err != nil {
		return Repository{}, err
	}

	remote := git.Remote{
		URL:   request.Location,
		Login: request.Credentials.gitLogin(),
		HTTP:  client,
		Dial:  newDialer(request.NoLoopback).DialContext,
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %#v %t", request.Location, request.Credentials, request.NoLoopback))
	return Repository{request: request, remote: remote, key: string(key[:])}, nil
}

// Resolve returns the commit that the request's ref had at some time after listedAfter.
func (r Repository) Resolve(ctx context.Context, listedAfter time.Time) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	commit, err := repositories.Resolve(ctx, r.key, r.remote, r.request.Git.Ref, listedAfter)
	return commit, gitError(ctx, err)
}

// Fetch returns the files of a commit.
func (r Repository) Fetch(ctx context.Context, hash string) (*git.Commit, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	commit, err := repositories.Fetch(ctx, r.key, r.remote, hash)
	return commit, gitError(ctx, err)
}

// Descends reports whether a commit has another among its ancestors.
func (r Repository) Descends(ctx context.Context, commit *git.Commit, ancestor string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	descends, err := r.remote.Descends(ctx, commit, ancestor)
	return descends, gitError(ctx, err)
}

// gitError gives an error of package git the form that the other sources' errors have.
func gitError(ctx context.Context, err error) error {
	code, isStatus := errors.AsType[git.StatusError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errors.New("the server has not finished its answer in time")
	case isStatus:
		return statusError(int(code))
	case errors.As(err, new(*git.RefusedError)), isCertificateError(err):
		return &RefusedError{withoutURL(err)}
	}
	return withoutURL(err)
}

// fetchFromGit reads a request's path at the latest commit. If that is the commit of the previous result, it fetches
// nothing.
func fetchFromGit(ctx context.Context, request Request, previous Result) (*bundle.Bundle, Origin, error) {
	repository, err := OpenRepository(request)
	if err != nil {
		return nil, Origin{}, err
	}
	hash, err := repository.Resolve(ctx, cmp.Or(request.ListedAfter, time.Now()))
	if err != nil {
		return nil, Origin{}, err
	}
	if hash == previous.Origin.Commit {
		return previous.Bundle, previous.Origin, previous.cause
	}
	commit, err := repository.Fetch(ctx, hash)
	if err != nil {
		return nil, Origin{}, err
	}

	reader := &Reader{Commit: commit}
	reader.Decrypter.Keys = request.Keys
	parsed, err := readFromCommit(ctx, reader, request)
	if err != nil {
		err = refuse("at commit %s: %s", git.Short(hash), reader.Mask(err))
	}
	if ctx.Err() != nil {
		return nil, Origin{}, ctx.Err()
	}
	return parsed, Origin{Commit: hash, Author: commit.Author}, err
}

func readFromCommit(ctx context.Context, reader *Reader, request Request) (*bundle.Bundle, error) {
	if request.Chart {
		return reader.ReadChart(ctx, request.Git.CleanPath(), request.ChartVersion)
	}
	files, err := reader.ReadPath(request.Git.CleanPath())
	if err != nil {
		return nil, err
	}
	return bundle.Parse(files, document.AllowUnknown)
}

// commitRoot is the folder at which Kustomize sees a commit. It is not the root, so that a path can lead out of it.
const commitRoot = "/repository"

// commitFiles shows a commit to Kustomize. The embedded file system is empty, and takes the calls that a build does
// not make.
type commitFiles struct {
	filesys.FileSystem
	commit *git.Commit
}

// inCommit returns a path as the commit names it. A path outside commitRoot gets a name that the commit refuses.
func inCommit(name string) string {
	rest, inside := strings.CutPrefix(path.Clean(name)+"/", commitRoot+"/")
	if !inside {
		return ".."
	}
	return path.Clean(rest)
}

func (c commitFiles) Exists(name string) bool {
	_, err := c.commit.Stat(inCommit(name))
	return err == nil
}

func (c commitFiles) IsDir(name string) bool {
	info, err := c.commit.Stat(inCommit(name))
	return err == nil && info.IsDir()
}

func (c commitFiles) ReadFile(name string) ([]byte, error) {
	var files document.Collector
	if err := (&Reader{Commit: c.commit}).AddFile(&files, inCommit(name)); err != nil {
		return nil, err
	}
	return files.Files[0].Content, nil
}

func (c commitFiles) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	resolved, err := c.commit.RealPath(inCommit(name))
	if err != nil {
		return "", "", fmt.Errorf("%s: %w", name, err)
	}
	full := path.Join(commitRoot, resolved)
	if c.IsDir(full) {
		return filesys.ConfirmedDir(full), "", nil
	}
	return filesys.ConfirmedDir(path.Dir(full)), path.Base(full), nil
}
