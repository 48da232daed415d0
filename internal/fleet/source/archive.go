package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// maxArchiveBytes leaves room for the headers and padding of an archive whose files are within the limit.
const maxArchiveBytes = 2 * document.MaxBytes

var errUnpackedTooLarge = fmt.Errorf("unpacked, it %w", document.ErrTooLarge)

func isGzipName(name string) bool {
	return strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz")
}

// isGzip recognizes an archive whose URL does not say that it is one, such as those of GitHub's API.
func isGzip(content []byte) bool { return bytes.HasPrefix(content, []byte{0x1f, 0x8b}) }

// unpack adds the manifests of a gzipped tar archive to files. If the archive has a kustomization at its root, or in
// its only top folder, it adds the result of the build instead. Nothing is written to disk.
func unpack(files *document.Collector, archive io.Reader, decrypter *sops.Decrypter) error {
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return refuse("is not a gzip archive: %w", err)
	}
	if err := addManifests(files, unzipped, decrypter); err != nil {
		return refuse("the archive: %w", err)
	}
	return nil
}

func addManifests(files *document.Collector, tarball io.Reader, decrypter *sops.Decrypter) error {
	limited := &io.LimitedReader{R: tarball, N: maxArchiveBytes}
	entries, err := readEntries(limited)
	// Check the limit first, because reaching it looks like a truncated archive.
	if limited.N <= 0 {
		return errUnpackedTooLarge
	}
	if err != nil {
		return err
	}

	manifests, err := manifestsAmong(entries, decrypter)
	if err != nil {
		return err
	}
	for _, manifest := range manifests {
		if err := files.Add(manifest.Name, bytes.NewReader(manifest.Content)); err != nil {
			return err
		}
	}
	return nil
}

func manifestsAmong(entries []document.File, decrypter *sops.Decrypter) ([]document.File, error) {
	rooted := withoutTopFolder(entries)
	if slices.ContainsFunc(rooted, func(entry document.File) bool { return isKustomization(entry.Name) }) {
		return kustomizeEntries(rooted, decrypter)
	}
	if slices.ContainsFunc(rooted, func(entry document.File) bool { return entry.Name == "Chart.yaml" }) {
		return nil, errors.New("it is a Helm chart; give it as helm.chart")
	}

	// Sort as ReadPath does, so that the bundle does not depend on the order in which the files were packed.
	slices.SortStableFunc(entries, func(a, b document.File) int {
		return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
	})
	return slices.DeleteFunc(entries, func(entry document.File) bool { return !document.IsManifest(entry.Name) }), nil
}

// withoutTopFolder returns the files in an archive's only top folder, named from there. If the archive has anything
// else that is not hidden, it returns the entries as they are.
func withoutTopFolder(entries []document.File) []document.File {
	var top string
	var inside []document.File
	for _, entry := range entries {
		folder, name, nested := strings.Cut(entry.Name, "/")
		switch {
		case strings.HasPrefix(folder, "."), folder == "__MACOSX":
			continue
		case !nested, top != "" && folder != top:
			return entries
		}
		top = folder
		inside = append(inside, document.File{Name: name, Content: entry.Content})
	}
	return inside
}

func kustomizeEntries(entries []document.File, decrypter *sops.Decrypter) ([]document.File, error) {
	folder := filesys.MakeFsInMemory()
	for _, entry := range entries {
		// This refuses names with spaces and the like, which a repository has among its other files.
		// If the build needs such a file, it fails with that name.
		_ = folder.WriteFile("/"+entry.Name, entry.Content)
	}
	return kustomize(&guardedFiles{FileSystem: folder, fetched: true, decrypter: decrypter}, "/")
}

// readEntries returns the regular files of a tar archive.
func readEntries(tarball io.Reader) ([]document.File, error) {
	archive := tar.NewReader(tarball)
	budget := int64(maxArchiveBytes)
	var entries []document.File
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			// Read to the very end, which is where gzip verifies its checksum.
			_, err := io.Copy(io.Discard, tarball)
			return entries, err
		}
		if err != nil {
			return nil, err
		}
		if err := checkEntry(header); err != nil {
			return nil, err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}

		// A sparse file unpacks to more bytes than it takes in the archive, so sizes are counted here too.
		budget -= header.Size
		if budget < 0 {
			return nil, errUnpackedTooLarge
		}
		name := path.Clean(header.Name)
		content, err := io.ReadAll(archive)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
		entries = append(entries, document.File{Name: name, Content: content})
	}
}

// checkEntry refuses an entry that points outside the archive, and a manifest that is not a regular file.
func checkEntry(header *tar.Header) error {
	name := path.Clean(header.Name)
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the entry %q leaves its folder", header.Name)
	}

	target := path.Join(path.Dir(name), header.Linkname)
	if path.IsAbs(header.Linkname) || (header.Typeflag == tar.TypeSymlink && !filepath.IsLocal(target)) {
		return fmt.Errorf("the link %q leaves its folder", header.Name)
	}

	isSpecial := header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeDir
	if isSpecial && document.IsManifest(name) {
		return fmt.Errorf("the entry %q is not a plain file; pack the file itself", header.Name)
	}
	return nil
}
