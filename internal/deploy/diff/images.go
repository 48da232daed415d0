package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// imageField matches the path of a container's image, in a pod or in whatever holds the template of one.
var imageField = regexp.MustCompile(`[cC]ontainers\[\d+\]\.image$|^spec\.image$`)

// imageChanges spells out how some changes replace, add and drop images, in the order of their names.
func imageChanges(changes []Change) []string {
	lines := sets.New[string]()
	for _, change := range changes {
		before := sets.New[string]()
		after := sets.New[string]()
		for _, field := range change.Fields {
			collectImages(field.Path, field.Before, before)
			collectImages(field.Path, field.After, after)
		}
		// An image that only moves to another container's place in the list has not changed.
		lines.Insert(pairImages(sets.List(before.Difference(after)), sets.List(after.Difference(before)))...)
	}
	return sets.List(lines)
}

func collectImages(path string, value any, into sets.Set[string]) {
	switch value := value.(type) {
	case string:
		if imageField.MatchString(path) {
			into.Insert(value)
		}
	case map[string]any:
		for key, child := range value {
			collectImages(childPath(path, key), child, into)
		}
	case []any:
		for i, item := range value {
			collectImages(itemPath(path, i), item, into)
		}
	}
}

// pairImages takes an added image for the successor of a dropped one from the same repository.
func pairImages(dropped, added []string) []string {
	var lines []string
	for _, image := range added {
		repository, to := splitImage(image)
		i := slices.IndexFunc(dropped, func(old string) bool {
			other, _ := splitImage(old)
			return other == repository
		})
		from := ""
		if i >= 0 {
			_, from = splitImage(dropped[i])
			dropped = slices.Delete(dropped, i, i+1)
		}
		lines = append(lines, describeStepOf(repository, from, to))
	}
	for _, image := range dropped {
		repository, from := splitImage(image)
		lines = append(lines, describeStepOf(repository, from, ""))
	}
	return lines
}

// splitImage returns an image's repository, and its tag with the start of any digest.
func splitImage(image string) (repository, version string) {
	const shownOfDigest = len("sha256:") + 12
	repository, digest, hasDigest := strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		version = repository[colon+1:]
		repository = repository[:colon]
	}
	if hasDigest {
		version += "@" + digest[:min(len(digest), shownOfDigest)]
	}
	return repository, cmp.Or(version, "latest")
}
