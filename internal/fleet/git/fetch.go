package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
)

// The channels of a reply.
const (
	channelPack  = 1
	channelError = 3
)

// Fetch downloads the files of one commit.
func (r Remote) Fetch(ctx context.Context, commit string) (*Commit, error) {
	hash := plumbing.NewHash(commit)
	objects, err := r.download(ctx, func(refs *packp.AdvRefs, request *packp.UploadPackRequest) {
		request.Wants = wantsFor(refs, hash)
		if slices.Equal(request.Wants, []plumbing.Hash{hash}) && refs.Capabilities.Supports(capability.Shallow) {
			request.Depth = packp.DepthCommits(1)
			_ = request.Capabilities.Set(capability.Shallow)
		}
	})
	if err != nil {
		return nil, err
	}
	return objects.commit(hash)
}

// wantsFor asks for the commit itself if the server allows that, and otherwise for every branch and tag.
func wantsFor(refs *packp.AdvRefs, commit plumbing.Hash) []plumbing.Hash {
	isTip := slices.Contains(slices.Collect(maps.Values(refs.References)), commit)
	if isTip || refs.Capabilities.Supports(capability.AllowReachableSHA1InWant) {
		return []plumbing.Hash{commit}
	}
	var tips []plumbing.Hash
	for name, hash := range refs.References {
		if refs.Peeled[name] == commit {
			return []plumbing.Hash{hash}
		}
		if strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/") {
			tips = append(tips, hash)
		}
	}
	plumbing.HashesSort(tips)
	return slices.Compact(tips)
}

// Descends reports whether a commit has another among its ancestors.
func (r Remote) Descends(ctx context.Context, commit *Commit, ancestor string) (bool, error) {
	wanted := plumbing.NewHash(ancestor)
	if commit.Hash == ancestor || slices.Contains(commit.parents, wanted) {
		return true, nil
	}

	// The server sends the commits that the ancestor lacks. One of those has it as a parent, if it is an ancestor.
	hash := plumbing.NewHash(commit.Hash)
	objects, err := r.download(ctx, func(refs *packp.AdvRefs, request *packp.UploadPackRequest) {
		request.Wants = wantsFor(refs, hash)
		request.Haves = []plumbing.Hash{wanted}
	})
	if errors.Is(err, ErrTooLarge) {
		return false, nil // A server that has lost the ancestor sends the whole history.
	}
	if err != nil {
		return false, err
	}

	seen := map[plumbing.Hash]bool{}
	for next := []plumbing.Hash{hash}; len(next) > 0; next = next[1:] {
		if next[0] == wanted {
			return true, nil
		}
		if seen[next[0]] {
			continue
		}
		seen[next[0]] = true
		var parsed object.Commit
		if err := objects.decode(next[0], &parsed); err == nil {
			next = append(next, parsed.ParentHashes...)
		}
	}
	return false, nil
}

func (r Remote) download(
	ctx context.Context, choose func(*packp.AdvRefs, *packp.UploadPackRequest),
) (*pack, error) {
	s, refs, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if !refs.Capabilities.Supports(capability.Sideband64k) && !refs.Capabilities.Supports(capability.Sideband) {
		return nil, refuse("the server lacks Git's capability side-band")
	}

	// This keeps multi_ack, which Azure DevOps requires. A thin pack would refer to objects that it lacks.
	request := packp.NewUploadPackRequestFromCapabilities(refs.Capabilities)
	request.Capabilities.Delete(capability.ThinPack)
	choose(refs, request)
	var encoded bytes.Buffer
	err = errors.Join(
		request.UploadRequest.Encode(&encoded),
		request.UploadHaves.Encode(&encoded, false),
		pktline.NewEncoder(&encoded).EncodeString("done\n"),
	)
	if err != nil {
		return nil, err
	}

	reply, err := s.send(encoded.Bytes())
	if err != nil {
		return nil, s.explain(err)
	}
	content, err := readPack(reply)
	if err != nil {
		return nil, s.explain(err)
	}
	return newPack(content)
}

// readPack takes the pack out of a reply. The lines before it, which acknowledge the request, are of no use here.
func readPack(reply io.Reader) ([]byte, error) {
	var content []byte
	lines := pktline.NewScanner(reply)
	for lines.Scan() {
		line := lines.Bytes()
		switch {
		case len(line) == 0 && content != nil:
			return content, nil
		case len(line) == 0:
		case line[0] == channelError:
			return nil, fmt.Errorf("the server said: %.300s", bytes.TrimSpace(line[1:]))
		case line[0] == channelPack && len(content) > maxPackBytes:
			return nil, &RefusedError{ErrTooLarge}
		case line[0] == channelPack:
			content = append(content, line[1:]...)
		}
	}
	if said, ok := errors.AsType[*pktline.ErrorLine](lines.Err()); ok {
		return nil, refuse("the server said: %.300s", said.Text)
	}
	if lines.Err() != nil {
		return nil, lines.Err()
	}
	return nil, io.ErrUnexpectedEOF
}
