package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// Reader reads files by their paths. Its zero value reads from the disk, and has no keys.
type Reader struct {
	// Commit, if set, takes the place of the disk.
	Commit    *git.Commit
	Decrypter sops.Decrypter
}

// disk is a file system that takes any path of the operating system.
type disk struct{}

func (disk) Open(name string) (fs.File, error)     { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// FS returns the files as they are stored.
func (r *Reader) FS() fs.FS {
	if r.Commit == nil {
		return disk{}
	}
	return r.Commit
}

// AddFile adds a file as it is stored.
func (r *Reader) AddFile(files *document.Collector, name string) error {
	file, err := r.FS().Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return files.Add(name, file)
}

// ReadPath reads a file, builds a Kustomize folder, or reads the manifests in a plain folder and its subfolders.
// The result is decrypted.
func (r *Reader) ReadPath(root string) ([]document.File, error) {
	info, err := fs.Stat(r.FS(), root)
	if err != nil {
		return nil, err
	}

	var files document.Collector
	tree, folder := r.forKustomize(root)
	switch {
	case !info.IsDir():
		err = r.AddFile(&files, root)
	case hasKustomization(tree, folder):
		return kustomize(&guardedFiles{FileSystem: tree, fetched: r.Commit != nil, decrypter: &r.Decrypter}, folder)
	case tree.Exists(filepath.Join(folder, "Chart.yaml")):
		err = errors.New("is a Helm chart; give it as helm.chart, or as helm.git")
	default:
		err = r.addFolder(&files, root, ".")
	}
	if err != nil {
		return nil, err
	}
	return decryptAll(&r.Decrypter, files.Files)
}

// forKustomize returns the files as Kustomize reads them, and the name that a folder has among them.
func (r *Reader) forKustomize(folder string) (filesys.FileSystem, string) {
	if r.Commit == nil {
		return filesys.MakeFsOnDisk(), folder
	}
	return commitFiles{FileSystem: filesys.MakeFsInMemory(), commit: r.Commit}, filepath.Join(commitRoot, folder)
}

// addFolder adds the manifests under a folder of root, sorted by name. It skips hidden files and folders.
func (r *Reader) addFolder(files *document.Collector, root, folder string) error {
	entries, err := fs.ReadDir(r.FS(), filepath.Join(root, folder))
	if err != nil {
		return fmt.Errorf("in %s: %w", root, err)
	}
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			err = r.addFolder(files, root, name)
		default:
			err = r.addIfManifest(files, root, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) addIfManifest(files *document.Collector, root, name string) error {
	// Skipping a linked folder would drop its objects from the add-on, and so from every cluster.
	path := filepath.Join(root, name)
	target, err := fs.Stat(r.FS(), path)
	switch {
	case errors.Is(err, git.ErrOutside):
		return err
	case err == nil && target.IsDir():
		return fmt.Errorf("%s is a link to a folder, which is not followed; link its files one by one", path)
	case !document.IsManifest(name):
		return nil
	}
	return r.AddFile(files, path)
}

// ReadChart makes a bundle of a chart's folder or archive. A version, if given, has to be the chart's.
func (r *Reader) ReadChart(ctx context.Context, path, version string) (*bundle.Bundle, error) {
	if r.Commit == nil {
		return chart.ReadPath(path, version)
	}
	info, err := r.Commit.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return chart.ReadFolder(ctx, r.Commit, path, version)
	}

	var archive document.Collector
	if err := r.AddFile(&archive, path); err != nil {
		return nil, err
	}
	return chart.ReadArchive(ctx, archive.Files[0].Content, version)
}

// Mask takes the values that have been decrypted out of an error. It keeps document.Problems as they are listed.
func (r *Reader) Mask(err error) error { return mask(&r.Decrypter, err) }

func mask(decrypter *sops.Decrypter, err error) error {
	if problems, listed := errors.AsType[document.Problems](err); listed {
		for i := range problems {
			problems[i].Message = decrypter.Mask(problems[i].Message)
		}
		return problems
	}
	if err != nil && decrypter.Mask(err.Error()) != err.Error() {
		return refuse("%s", decrypter.Mask(err.Error()))
	}
	return err
}

// decryptAll decrypts files in place. Its error is a document.Problems.
func decryptAll(decrypter *sops.Decrypter, files []document.File) ([]document.File, error) {
	var problems document.Problems
	for i, file := range files {
		plain, err := decrypter.Manifests(file.Content)
		if err != nil {
			problems = append(problems, document.Problem{File: file.Name, Message: err.Error()})
		}
		files[i].Content = plain
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return files, nil
}
