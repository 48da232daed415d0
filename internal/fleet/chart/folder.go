package chart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// ReadFolder is ReadPath for a folder that is not on the disk. It gives the same bundle.
func ReadFolder(ctx context.Context, from fs.FS, folder, version string) (*bundle.Bundle, error) {
	text, err := fs.ReadFile(from, path.Join(folder, ignore.HelmIgnore))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	rules.AddDefaults()

	reader := folderReader{from: from, root: folder, rules: rules}
	if err := reader.add("."); err != nil {
		return nil, err
	}
	files := reader.files.Files
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no files", folder)
	}
	for i := range files {
		files[i].Content = bytes.TrimPrefix(files[i].Content, []byte("\ufeff")) // As Helm does for a folder.
	}
	return workers.read(ctx, hashFiles(files), readTask{Files: files, Version: version})
}

// folderReader collects the files that Helm would, following links.
type folderReader struct {
	from  fs.FS
	root  string
	rules *ignore.Rules
	files document.Collector
	// visited bounds the work, since links can lead to one folder many times.
	visited int
}

const maxFolderEntries = 50_000

func (r *folderReader) add(name string) error {
	full := path.Join(r.root, name)
	info, err := fs.Stat(r.from, full)
	r.visited++
	switch {
	case err != nil:
		return err
	case r.visited > maxFolderEntries:
		return fmt.Errorf("%s has more files than the limit of %d", r.root, maxFolderEntries)
	case r.rules.Ignore(name, info):
		return nil
	case info.IsDir():
		return r.addFolder(name)
	}

	file, err := r.from.Open(full)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.files.Add(name, file)
}

func (r *folderReader) addFolder(name string) error {
	entries, err := fs.ReadDir(r.from, path.Join(r.root, name))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := r.add(path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
