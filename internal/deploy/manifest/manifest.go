// Package manifest reads and validates the files that users pass with -f. It needs no hub.
package manifest

import (
	"cmp"
	"io"
	"slices"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/bundle"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// Input says what to read.
type Input struct {
	// Paths are files, folders, or - for Stdin.
	Paths []string
	Stdin io.Reader
	// Namespace is the namespace of the objects that have none.
	Namespace string
	// Gates says which kinds the hub serves.
	Gates features.Gates
	// Defaults are the add-ons that the hub defines for every fleet.
	Defaults addon.Definitions
	// Variables looks up the value of ${VAR}. If it is nil, no variables are replaced.
	Variables func(name string) (string, bool)
	// Keys decrypt the files that are encrypted with SOPS.
	Keys sops.Keys
	// Commit, if set, takes the place of the disk.
	Commit *git.Commit
}

// Set is input that has passed every check.
type Set struct {
	Objects []Object
	Uploads []Upload
	// Files holds the values files that the objects named, and the names of their local charts.
	Files map[FieldRef]document.File
}

// Refs names the set's objects.
func (s Set) Refs() []Ref {
	var refs []Ref
	for _, object := range s.Objects {
		refs = append(refs, object.Ref())
	}
	return refs
}

// Object is an object of a kind that the hub serves.
type Object struct {
	document.Document
	Kind Kind
}

// Ref names the object.
func (o Object) Ref() Ref { return RefTo(o.Kind.Kind, o) }

// Upload is a bundle that an object refers to, and that has to be stored in the object's namespace.
type Upload struct {
	Namespace string
	Bundle    *bundle.Bundle
}

// Read reads and validates input. Its error is a document.Problems with every problem, not only the first.
func Read(input Input) (Set, error) {
	reader := input.reader()
	objects, problems := readObjects(input, reader)
	// All objects have to fit their Go types before the later checks, which look at several objects at once.
	for _, object := range objects {
		problems = slices.Concat(problems, checkFields(object), checkVariableValues(object))
	}

	validators := schemas{}
	sources := sourceResolver{reader: reader, objects: objects, files: map[FieldRef]document.File{}}
	for _, object := range objects {
		problems = append(problems, sources.resolve(object)...)
		problems = append(problems, sources.resolveLayers(object)...)
		problems = append(problems, validators.check(object)...)
		problems = append(problems, checkReferences(object, input.Gates)...)
		problems = append(problems, checkPowerVS(object)...)
		problems = append(problems, checkGitSync(object)...)
	}
	for _, generated := range sources.generated {
		added, found := generated.objects()
		objects = append(objects, added...)
		problems = append(problems, found...)
	}
	problems = append(problems, checkFleets(objects, input.Defaults)...)
	return Set{Objects: objects, Uploads: sources.uploads, Files: sources.files}, reader.Mask(sortedError(problems))
}

func (i Input) reader() *source.Reader {
	return &source.Reader{Commit: i.Commit, Decrypter: sops.Decrypter{Keys: i.Keys}}
}

// ReadNames reads input and validates only the kinds and namespaces, which is enough to delete the objects.
func ReadNames(input Input) (Set, error) {
	reader := input.reader()
	objects, problems := readObjects(input, reader)
	return Set{Objects: objects}, reader.Mask(sortedError(problems))
}

// readObjects returns the documents of the kinds that the hub accepts, each with its namespace set.
func readObjects(input Input, reader *source.Reader) ([]Object, document.Problems) {
	documents, problems := readFiles(input, reader)

	var objects []Object
	seen := map[Ref]Object{}
	for _, doc := range documents {
		kind, kindProblems := kindOf(doc, input.Gates)
		problems = append(problems, kindProblems...)
		if kind.Empty() {
			continue
		}
		object := Object{Document: doc, Kind: kind}
		problems = append(problems, placeInNamespace(object, input.Namespace)...)
		if earlier, repeated := seen[object.Ref()]; repeated {
			problems = append(problems, doc.Problem("", "is defined twice (first at "+earlier.Place()+")"))
			continue
		}
		seen[object.Ref()] = object
		objects = append(objects, object)
	}

	if len(objects) == 0 && len(problems) == 0 {
		problems = document.Problems{{Message: "there are no objects in the input"}}
	}
	return objects, problems
}

// sortedError returns the problems by file and line and without duplicates, or nil if there are none.
func sortedError(problems document.Problems) error {
	if len(problems) == 0 {
		return nil
	}
	slices.SortStableFunc(problems, func(a, b document.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})

	seen := map[document.Problem]bool{}
	return slices.DeleteFunc(problems, func(problem document.Problem) bool {
		location := problem
		location.Message = ""
		// checkFields removes a field that is wrong, and the schema then reports the same field as missing.
		repeated := seen[problem] || (seen[location] && problem.Message == isRequired)
		seen[problem] = true
		seen[location] = true
		return repeated
	})
}
