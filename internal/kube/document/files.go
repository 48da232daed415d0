package document

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// IsManifest reports whether a file in a folder or an archive is to be read: YAML or JSON, and not hidden.
func IsManifest(name string) bool {
	isYAMLOrJSON := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
	return isYAMLOrJSON && !slices.ContainsFunc(strings.Split(name, "/"), isHidden)
}

func isHidden(element string) bool {
	isDotFile := strings.HasPrefix(element, ".") && element != "." && element != ".."
	return isDotFile || element == "__MACOSX"
}

// Collector gathers files, up to MaxBytes in total. Its zero value is ready to use.
type Collector struct {
	Files []File
	size  int64
}

// Add reads one file's content, and no more of it than the limit leaves room for.
func (c *Collector) Add(name string, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, MaxBytes-c.size+1))
	if err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	c.size += int64(len(data))
	if c.size > MaxBytes {
		return fmt.Errorf("with %s, the input %w", name, ErrTooLarge)
	}
	c.Files = append(c.Files, File{Name: name, Content: data})
	return nil
}
