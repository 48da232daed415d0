// Package document reads Kubernetes objects from YAML and JSON text, as kubectl would, and says where
// in the text each problem is.
package document

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// Limits of one set of files.
const (
	MaxBytes   = 32 << 20
	MaxObjects = 10_000
)

// ErrTooLarge means that a set of files is over MaxBytes.
var ErrTooLarge = fmt.Errorf("is larger than the limit of %d MiB", MaxBytes>>20)

// File is text that holds objects.
type File struct {
	Name    string
	Content []byte
	// Offset is the number of lines before the content, when that is part of a larger file.
	Offset int
}

// Document is one object, and where it was found.
type Document struct {
	*unstructured.Unstructured
	File string
	// Number is the position among the file's non-empty documents, starting at 1.
	Number int
	// Decrypted is the value of sops.DecryptedField, which the object itself no longer has.
	Decrypted string

	text   []byte
	offset int
	// within is the path of an object that is an item of a List.
	within string
}

// Reader reads files against one budget of bytes and objects. Its zero value is ready to use.
type Reader struct {
	Documents []Document
	Problems  Problems

	bytes   int
	aborted bool
}

// Read adds the objects and problems of a file.
func (r *Reader) Read(file File) {
	if r.aborted {
		return
	}

	text := transform.NewReader(bytes.NewReader(file.Content), unicode.BOMOverride(transform.Nop))
	chunks := utilyaml.NewYAMLReader(bufio.NewReader(text))
	doc := Document{File: file.Name, offset: file.Offset}
	for !r.aborted {
		chunk, err := chunks.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			r.Problems = append(
				r.Problems,
				Problem{File: file.Name, Message: "a line that starts with --- may hold nothing else but a comment"},
			)
			return
		}
		doc.text = chunk
		for _, part := range splitJSON(doc) {
			part.Number = doc.Number + 1
			if r.readDocument(part) {
				doc.Number++
			}
		}
		doc.offset += bytes.Count(chunk, []byte("\n")) + 1
	}
}

// splitJSON splits JSON values that follow one another with no separator. Any other text stays whole.
func splitJSON(whole Document) []Document {
	if !utilyaml.IsJSONBuffer(whole.text) {
		return []Document{whole}
	}

	var parts []Document
	decoder := json.NewDecoder(bytes.NewReader(whole.text))
	part := whole
	start := 0
	for len(bytes.TrimSpace(whole.text[start:])) > 0 {
		if err := decoder.Decode(&json.RawMessage{}); err != nil {
			return []Document{whole}
		}
		part.text = whole.text[start:decoder.InputOffset()]
		parts = append(parts, part)
		start += len(part.text)
		part.offset += bytes.Count(part.text, []byte("\n"))
	}
	return parts
}

// readDocument reports whether there was anything in the document.
func (r *Reader) readDocument(doc Document) bool {
	if r.aborted {
		return false
	}

	value, size, problems := decode(doc, MaxBytes-r.bytes)
	r.bytes += size
	if r.bytes > MaxBytes {
		r.abort(doc, "with its aliases expanded, the input "+ErrTooLarge.Error())
		return false
	}

	r.Problems = append(r.Problems, problems...)
	if value != nil {
		r.add(doc, value)
	}
	if len(r.Problems) > MaxObjects {
		r.abort(doc, "there are too many problems to go on")
	}
	return value != nil || len(problems) > 0
}

func (r *Reader) abort(doc Document, message string) {
	r.Problems = append(r.Problems, Problem{File: doc.File, Message: message})
	r.aborted = true
}

// add adds an object, or the items of a list.
func (r *Reader) add(doc Document, value any) {
	object, ok := value.(map[string]any)
	if !ok {
		r.Problems = append(r.Problems, doc.Problem("", notAnObject(value)))
		return
	}

	if sops.IsEncrypted(object) {
		const message = "is encrypted with SOPS, and is never applied as it is; only a whole file can be decrypted"
		r.Problems = append(r.Problems, doc.Problem("", message))
		return
	}
	doc.Decrypted, _ = object[sops.DecryptedField].(string)
	delete(object, sops.DecryptedField)

	doc.Unstructured = &unstructured.Unstructured{Object: object}
	if IsList(doc.Unstructured) {
		r.addItems(doc)
		return
	}

	if problems := checkIdentity(doc); len(problems) > 0 {
		r.Problems = append(r.Problems, problems...)
		return
	}

	r.Documents = append(r.Documents, doc)
	if len(r.Documents) > MaxObjects {
		r.abort(doc, fmt.Sprintf("there are more objects than the limit of %d", MaxObjects))
	}
}

// IsList reports whether an object is a List, or a typed list such as a ConfigMapList.
func IsList(object *unstructured.Unstructured) bool {
	_, hasItems := object.Object["items"]
	isTypedList := hasItems && strings.HasSuffix(object.GetKind(), "List") && object.GetName() == ""
	return object.GetKind() == "List" || isTypedList
}

func (r *Reader) addItems(list Document) {
	value, present := list.Object["items"]
	items, ok := value.([]any)
	if !present || (value != nil && !ok) {
		r.Problems = append(r.Problems, list.Problem("items", "must be a list of objects"))
	}

	for i, item := range items {
		doc := list
		doc.Unstructured = nil
		doc.within = fmt.Sprintf("%sitems[%d].", list.within, i)
		if !r.aborted {
			r.add(doc, item)
		}
	}
}

func notAnObject(value any) string {
	text, _ := value.(string)
	switch {
	case strings.HasPrefix(text, "<"):
		return "is HTML or XML, not a Kubernetes object"
	case text != "":
		return "is plain text, not a Kubernetes object"
	}
	return "is " + describeValue(value) + ", not a Kubernetes object"
}

func isKustomization(doc Document) bool {
	return doc.GetKind() == "Kustomization" && strings.HasPrefix(doc.GetAPIVersion(), "kustomize.config.k8s.io/")
}

// checkIdentity checks an object's apiVersion, kind and name.
func checkIdentity(doc Document) Problems {
	var problems Problems
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}} {
		field := strings.Join(path, ".")
		value, _, _ := unstructured.NestedFieldNoCopy(doc.Object, path...)
		text, isText := value.(string)
		switch {
		case value != nil && !isText:
			problems = append(problems, doc.Problem(field, mismatch("a string", value)))
		case text == "" && isKustomization(doc):
			const message = "a kustomization is built only at the top of an add-on's folder or archive; " +
				"give its folder as manifests"
			return Problems{doc.Problem("", message)}
		case text == "":
			problems = append(problems, doc.Problem(field, "is required"))
		}
	}
	if strings.Count(doc.GetAPIVersion(), "/") > 1 {
		const message = "must be a version, or a group and a version with one slash between them"
		problems = append(problems, doc.Problem("apiVersion", message))
	}
	return problems
}
