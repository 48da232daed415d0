package git

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// The limits of one commit.
const (
	maxPackBytes     = 256 << 20
	maxUnpackedBytes = 2 << 30
	maxFileBytes     = 128 << 20
	maxObjects       = 1_000_000
)

// ErrTooLarge means that a commit is over a limit.
var ErrTooLarge = fmt.Errorf(
	"the commit is over the limits of %d MiB compressed, %d GiB unpacked, %d MiB for a file, or %d files",
	maxPackBytes>>20, maxUnpackedBytes>>30, maxFileBytes>>20, maxObjects)

// pack holds objects as the server has compressed them, and unpacks only those that are read.
type pack struct {
	mu      sync.Mutex
	objects *packfile.Packfile
}

func newPack(content []byte) (*pack, error) {
	count, err := checkSizes(content)
	if err != nil {
		return nil, err
	}

	index := idxfile.NewMemoryIndex()
	if count > 0 {
		var writer idxfile.Writer
		parser, err := packfile.NewParser(packfile.NewScanner(bytes.NewReader(content)), &writer)
		if err != nil {
			return nil, err
		}
		if _, err := parser.Parse(); err != nil {
			return nil, fmt.Errorf("reading what the server has sent: %w", err)
		}
		index, err = writer.Index()
		if err != nil {
			return nil, err
		}
	}
	file := memoryFile{reader: bytes.NewReader(content)}
	return &pack{objects: packfile.NewPackfileWithCache(index, nil, file, cache.NewObjectLRU(4*cache.MiByte), 0)}, nil
}

// checkSizes reads the sizes that the objects state, before any takes memory. It returns the number of objects.
func checkSizes(content []byte) (uint32, error) {
	scanner := packfile.NewScanner(bytes.NewReader(content))
	_, count, err := scanner.Header()
	if err != nil {
		return 0, err
	}

	var total uint64
	for range count {
		size, err := nextSize(scanner)
		if err != nil {
			return 0, err
		}
		total += size
		if size > maxFileBytes || total > maxUnpackedBytes || count > maxObjects {
			return 0, &RefusedError{ErrTooLarge}
		}
	}
	return count, nil
}

func nextSize(scanner *packfile.Scanner) (uint64, error) {
	header, err := scanner.NextObjectHeader()
	if err != nil {
		return 0, err
	}
	if !header.Type.IsDelta() || header.Length > maxFileBytes {
		return uint64(header.Length), nil
	}

	// A delta starts with the sizes of its base and of its result.
	var delta bytes.Buffer
	if _, _, err := scanner.NextObject(&delta); err != nil {
		return 0, err
	}
	_, baseErr := binary.ReadUvarint(&delta)
	size, sizeErr := binary.ReadUvarint(&delta)
	return size, errors.Join(baseErr, sizeErr)
}

func (p *pack) get(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.objects.Get(hash)
}

func (p *pack) decode(hash plumbing.Hash, into object.Object) error {
	encoded, err := p.get(hash)
	if err != nil {
		return err
	}
	return into.Decode(encoded)
}

func (p *pack) blob(hash plumbing.Hash) ([]byte, error) {
	encoded, err := p.get(hash)
	if err != nil {
		return nil, err
	}
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

func (p *pack) commit(hash plumbing.Hash) (*Commit, error) {
	var parsed object.Commit
	if err := p.decode(hash, &parsed); err != nil {
		return nil, refuse("the repository has no commit %s", hash)
	}
	author := parsed.Author.Email
	if author == "" {
		author = parsed.Author.Name
	}
	return &Commit{
		Hash:    hash.String(),
		Author:  author,
		parents: parsed.ParentHashes,
		root:    parsed.TreeHash,
		pack:    p,
	}, nil
}

// memoryFile is as much of a file as a Packfile uses.
type memoryFile struct {
	billy.File
	reader *bytes.Reader
}

func (f memoryFile) Read(into []byte) (int, error) { return f.reader.Read(into) }

func (f memoryFile) Seek(offset int64, whence int) (int64, error) {
	return f.reader.Seek(offset, whence)
}
