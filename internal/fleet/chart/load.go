// Package chart reads Helm charts into bundles, and renders them with Helm's own engine. Both happen in worker
// processes with limits on memory and time, because a Go template cannot be stopped from within its own process.
package chart

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// ReadPath makes a bundle of a chart's folder or archive. A version, if given, has to be the chart's.
func ReadPath(path, version string) (*bundle.Bundle, error) {
	// The path must be absolute, because a worker keeps the working directory that it started in.
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return workers.read(context.Background(), path, readTask{Path: path, Version: version})
}

// ReadArchive is ReadPath for an archive in memory.
func ReadArchive(ctx context.Context, content []byte, version string) (*bundle.Bundle, error) {
	name := hashFiles([]document.File{{Content: content}})
	return workers.read(ctx, name, readTask{Archive: content, Version: version})
}

// read uses a worker because Helm unpacks the subcharts, and expands the YAML aliases in their values.
func (p *pool) read(ctx context.Context, name string, task readTask) (*bundle.Bundle, error) {
	result, err := p.run(ctx, job{task: toWorker{Read: &task}, chart: name})
	if err != nil {
		return nil, err
	}
	if result.Error != "" {
		return nil, errors.New(result.Error)
	}
	return bundle.OfChart(result.Files)
}

// run returns the files of a chart that can be installed.
func (t *readTask) run() ([]document.File, error) {
	var loaded *helm.Chart
	var err error
	switch {
	case t.Path != "":
		loaded, err = loader.Load(t.Path)
	case len(t.Files) > 0:
		loaded, err = load(t.Files)
	default:
		loaded, err = loader.LoadArchive(bytes.NewReader(t.Archive))
	}
	if err != nil {
		return nil, err
	}
	return filesOf(loaded, t.Version)
}

// SameVersion compares chart versions, ignoring a leading v, which only some charts have.
func SameVersion(a, b string) bool {
	return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v")
}

func filesOf(loaded *helm.Chart, version string) ([]document.File, error) {
	if version != "" && !SameVersion(version, loaded.Metadata.Version) {
		return nil, fmt.Errorf("the chart has the version %s, not the wanted %s", loaded.Metadata.Version, version)
	}
	if loaded.Metadata.Type == "library" {
		return nil, errors.New("it is a library chart, which cannot be installed")
	}
	if err := checkNotEncrypted(loaded); err != nil {
		return nil, err
	}
	for _, needed := range loaded.Metadata.Dependencies {
		isNeeded := func(subchart *helm.Chart) bool { return subchart.Name() == needed.Name }
		if !slices.ContainsFunc(loaded.Dependencies(), isNeeded) {
			return nil, fmt.Errorf(
				"its dependency %s is not in its folder charts; run `helm dependency build`", needed.Name)
		}
	}
	files := make([]document.File, len(loaded.Raw))
	for i, file := range loaded.Raw {
		files[i] = document.File{Name: file.Name, Content: file.Data}
	}
	return files, nil
}

func checkNotEncrypted(loaded *helm.Chart) error {
	if sops.IsEncrypted(loaded.Values) {
		return fmt.Errorf("%s/values.yaml %w", loaded.ChartFullPath(), errEncrypted)
	}
	for _, subchart := range loaded.Dependencies() {
		if err := checkNotEncrypted(subchart); err != nil {
			return err
		}
	}
	return nil
}

var errEncrypted = errors.New("is encrypted with SOPS; in a chart, give encrypted values under helm.valuesFiles")

// load returns a fresh chart, since rendering changes it.
func load(files []document.File) (*helm.Chart, error) {
	buffered := make([]*archive.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &archive.BufferedFile{Name: file.Name, Data: file.Content}
	}
	return loader.LoadFiles(buffered)
}
