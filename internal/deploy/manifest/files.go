package manifest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/slipway-fleet/slipway/internal/deploy/manifest/envsubst"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

const stdinName = "standard input"

// readFiles parses the input's files into documents, after decrypting them and replacing any variables.
func readFiles(input Input, from *source.Reader) ([]document.Document, document.Problems) {
	var files document.Collector
	var problems document.Problems
	for _, path := range input.Paths {
		if err := collect(&files, from, input.Stdin, path); err != nil {
			problems = append(problems, fileProblem(path, err))
		}
	}

	var reader document.Reader
	for _, file := range files.Files {
		plain, err := from.Decrypter.Manifests(file.Content)
		if err != nil {
			problems = append(problems, fileProblem(file.Name, err))
			continue
		}
		// A dollar sign in a decrypted password is not a variable.
		wasEncrypted := !bytes.Equal(plain, file.Content)
		file.Content = plain
		if input.Variables != nil && !wasEncrypted {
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
func collect(files *document.Collector, from *source.Reader, stdin io.Reader, path string) error {
	if path == "-" {
		return files.Add(stdinName, stdin)
	}
	info, err := fs.Stat(from.FS(), path)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return from.AddFile(files, path)
	}

	entries, err := fs.ReadDir(from.FS(), path)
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
		if err := from.AddFile(files, filepath.Join(path, entry.Name())); err != nil {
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
