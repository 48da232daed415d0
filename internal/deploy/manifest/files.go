package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest/envsubst"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

const stdinName = "standard input"

// readFiles parses the input's files into documents, after replacing variables if the input asks for that.
func readFiles(input Input) ([]document.Document, document.Problems) {
	var files document.Collector
	var problems document.Problems
	for _, path := range input.Paths {
		if err := collect(&files, input, path); err != nil {
			problems = append(problems, fileProblem(path, err))
		}
	}

	var reader document.Reader
	for _, file := range files.Files {
		if input.Variables != nil {
			substituted, found := envsubst.Substitute(file, input.Variables)
			if len(found) > 0 {
				problems = append(problems, found...)
				continue
			}
			file = substituted
		}
		reader.Read(file)
	}
	problems = append(problems, reader.Problems...)

	// A folder may hold an add-on's manifests beside the file that names them. Those are not input for the hub.
	addOnFiles := sourceFiles(reader.Documents)
	documents := slices.DeleteFunc(reader.Documents, func(doc document.Document) bool {
		return addOnFiles[absolute(doc.File)]
	})
	problems = slices.DeleteFunc(problems, func(problem document.Problem) bool {
		return addOnFiles[absolute(problem.File)]
	})
	return documents, problems
}

// collect reads a file, or the manifests directly in a folder. It skips subfolders, which may hold add-ons.
func collect(files *document.Collector, input Input, path string) error {
	if path == "-" {
		return files.Add(stdinName, input.Stdin)
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return files.AddFile(path)
	}

	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.IsDir() || !document.IsManifest(entry.Name())
	})
	if len(entries) == 0 {
		return errors.New("has no .yaml, .yml or .json files; folders below it are not read")
	}
	for _, entry := range entries {
		if err := files.AddFile(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func fileProblem(path string, err error) document.Problem {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return document.Problem{File: failed.Path, Message: failed.Err.Error()}
	}
	return document.Problem{File: path, Message: err.Error()}
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
