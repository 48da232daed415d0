package release

import (
	"encoding/base64"
	"maps"
	"path"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// generatedField is a string that a chart renders differently each time, with what the cluster has in its place.
type generatedField struct {
	object         render.ID
	path           string
	rendered, live string
}

// decoded returns one of the field's texts without the encoding of a Secret's data.
func (f generatedField) decoded(text string) string {
	if f.object.GroupKind() == render.SecretKind && strings.HasPrefix(f.path, "/data/") {
		return decodeBase64(text)
	}
	return text
}

func decodeBase64(text string) string {
	content, _ := base64.StdEncoding.DecodeString(text) // The API server refuses what cannot be decoded.
	return string(content)
}

// isData is true of the path of a value in a Secret or a ConfigMap.
func isData(fieldPath string) bool {
	return strings.HasPrefix(fieldPath, "/data/") || strings.HasPrefix(fieldPath, "/stringData/")
}

// dataPrefix begins the keys of the kept fields that outlast an upgrade.
const dataPrefix = "data-"

// minSharedLength is more than any ordinary setting has, and less than a certificate.
const minSharedLength = 200

// keptFieldKey is stored. A long text is replaced wherever a field of that name has it, so that a new webhook gets the
// same caBundle as those that exist.
func keptFieldKey(object render.ID, fieldPath, rendered string) string {
	place := ObjectName(object) + fieldPath
	if len(rendered) >= minSharedLength {
		place = path.Base(fieldPath)
	}

	key := objectmeta.Hash([]string{place, rendered})
	if isData(fieldPath) {
		return dataPrefix + key
	}
	return key
}

// keptData returns those of some kept fields that are the data of Secrets and ConfigMaps, or nil.
func keptData(kept map[string]string) map[string]string {
	data := maps.Clone(kept)
	maps.DeleteFunc(data, func(key, _ string) bool { return !strings.HasPrefix(key, dataPrefix) })
	if len(data) == 0 {
		return nil
	}
	return data
}

// restoreFields puts the kept values back, wherever the chart still renders what it did when they were kept.
func restoreFields(objects []*unstructured.Unstructured, kept map[string]string) {
	if len(kept) == 0 {
		return
	}
	for _, object := range objects {
		id := render.IDOf(object)
		rewriteStrings("", object.Object, func(fieldPath, text string) string {
			if value, isKept := kept[keptFieldKey(id, fieldPath, text)]; isKept {
				return value
			}
			return text
		})
	}
}

func stringsByObject(objects []*unstructured.Unstructured) map[render.ID]map[string]string {
	byObject := map[render.ID]map[string]string{}
	for _, object := range objects {
		byObject[render.IDOf(object)] = stringsOf(object.Object)
	}
	return byObject
}

// stringsOf returns the strings in an object, by their paths.
func stringsOf(object map[string]any) map[string]string {
	texts := map[string]string{}
	rewriteStrings("", object, func(fieldPath, text string) string {
		texts[fieldPath] = text
		return text
	})
	return texts
}

// rewriteStrings changes each string in a value, in place. A path has a list item's name, or else its index.
func rewriteStrings(fieldPath string, value any, with func(fieldPath, text string) string) any {
	switch value := value.(type) {
	case string:
		return with(fieldPath, value)
	case map[string]any:
		for key, field := range value {
			value[key] = rewriteStrings(fieldPath+"/"+key, field, with)
		}
	case []any:
		for i, item := range value {
			fields, _ := item.(map[string]any)
			step, isNamed := fields["name"].(string)
			if !isNamed {
				step = strconv.Itoa(i)
			}
			value[i] = rewriteStrings(fieldPath+"/"+step, item, with)
		}
	}
	return value
}
