package git

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// maxLinks is how many links one path may lead through, as on Linux.
const maxLinks = 40

// The reasons for which a path cannot be read.
var (
	ErrOutside   = errors.New("leads out of the repository")
	errSubmodule = errors.New("is a submodule, and those are not fetched")
	errLFS       = errors.New("is stored with Git LFS, which is not supported")
	errLinkLoop  = errors.New("leads through too many links")
	errIsFolder  = errors.New("is a folder")
	errNotFolder = errors.New("is not a folder")
)

// Commit holds the files of a commit, as a file system that follows links within the repository. Unlike most, it
// accepts paths with `.` and `..`. It is safe for concurrent use.
type Commit struct {
	Hash string
	// Author is the author's e-mail address, or else name.
	Author string

	parents []plumbing.Hash
	root    plumbing.Hash
	pack    *pack
	// trees caches the entries of each folder that has been read, by its hash.
	trees sync.Map
}

// Open implements fs.FS. It opens no folder.
func (c *Commit) Open(name string) (fs.File, error) {
	found, err := c.find(name)
	if err != nil {
		return nil, err
	}
	if found.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errIsFolder}
	}

	content, err := c.pack.blob(found.Hash)
	if err == nil && bytes.HasPrefix(content, []byte("version https://git-lfs.github.com/spec/")) {
		err = errLFS
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return openFile{Reader: bytes.NewReader(content), info: found}, nil
}

// Stat implements fs.StatFS. It leaves the size at zero.
func (c *Commit) Stat(name string) (fs.FileInfo, error) { return c.find(name) }

// ReadDir implements fs.ReadDirFS.
func (c *Commit) ReadDir(name string) ([]fs.DirEntry, error) {
	folder, err := c.find(name)
	if err != nil {
		return nil, err
	}
	entries, err := c.entries(folder)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}

	listed := make([]fs.DirEntry, len(entries))
	for i, each := range entries {
		listed[i] = fs.FileInfoToDirEntry(entry{each})
	}
	slices.SortFunc(listed, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return listed, nil
}

func (c *Commit) entries(folder entry) ([]object.TreeEntry, error) {
	switch {
	case folder.TreeEntry.Mode == filemode.Submodule:
		return nil, errSubmodule
	case !folder.IsDir():
		return nil, errNotFolder
	}
	cached, _ := c.trees.Load(folder.Hash)
	if entries, ok := cached.([]object.TreeEntry); ok {
		return entries, nil
	}

	var tree object.Tree
	if err := c.pack.decode(folder.Hash, &tree); err != nil {
		return nil, err
	}
	c.trees.Store(folder.Hash, tree.Entries)
	return tree.Entries, nil
}

func (c *Commit) find(name string) (entry, error) {
	found, _, err := c.resolve(name)
	if err != nil {
		return entry{}, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return found, nil
}

// RealPath returns a path with its links resolved.
func (c *Commit) RealPath(name string) (string, error) {
	_, resolved, err := c.resolve(name)
	return resolved, err
}

func (c *Commit) resolve(name string) (entry, string, error) {
	if path.IsAbs(name) {
		return entry{}, "", ErrOutside
	}
	visited := []entry{{object.TreeEntry{Name: ".", Mode: filemode.Dir, Hash: c.root}}}
	links := 0
	for left := strings.Split(name, "/"); len(left) > 0; {
		element := left[0]
		left = left[1:]
		switch {
		case element == "" || element == ".":
			continue
		case element == ".." && len(visited) == 1:
			return entry{}, "", ErrOutside
		case element == "..":
			visited = visited[:len(visited)-1]
			continue
		}

		next, target, err := c.child(visited[len(visited)-1], element)
		switch {
		case err != nil:
			return entry{}, "", err
		case target == nil:
			visited = append(visited, next)
		case links == maxLinks:
			return entry{}, "", errLinkLoop
		default:
			links++
			left = append(target, left...)
		}
	}

	resolved := "."
	for _, each := range visited {
		resolved = path.Join(resolved, each.Name())
	}
	return visited[len(visited)-1], resolved, nil
}

// child returns an entry of a folder or, for a link, the elements of its target.
func (c *Commit) child(folder entry, name string) (found entry, target []string, _ error) {
	entries, err := c.entries(folder)
	if err != nil {
		return entry{}, nil, err
	}
	i := slices.IndexFunc(entries, func(each object.TreeEntry) bool { return each.Name == name })
	if i < 0 {
		return entry{}, nil, fs.ErrNotExist
	}
	if entries[i].Mode != filemode.Symlink {
		return entry{entries[i]}, nil, nil
	}

	text, err := c.pack.blob(entries[i].Hash)
	if err == nil && path.IsAbs(string(text)) {
		err = ErrOutside
	}
	return entry{}, strings.Split(string(text), "/"), err
}

// entry implements fs.FileInfo. A submodule is a folder that cannot be read.
type entry struct{ object.TreeEntry }

func (e entry) Name() string       { return e.TreeEntry.Name }
func (e entry) Size() int64        { return 0 }
func (e entry) ModTime() time.Time { return time.Time{} }
func (e entry) IsDir() bool        { return e.Mode().IsDir() }
func (e entry) Sys() any           { return nil }

func (e entry) Mode() fs.FileMode {
	mode, _ := e.TreeEntry.Mode.ToOSFileMode() // An unknown mode gives a plain file.
	return mode
}

type openFile struct {
	*bytes.Reader
	info entry
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f openFile) Close() error               { return nil }
