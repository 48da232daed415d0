package manifest

import (
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// valuesFile is an item of valuesFiles that has been read.
type valuesFile struct {
	// values is JSON, or the text that the item had already.
	values string
	// encryptedID is empty for a file that was not encrypted.
	encryptedID string
}

// moveEncrypted keeps decrypted values out of an object. The first encrypted file of a layer, and all after it, move
// from valuesFiles to the start of valuesFrom, which leaves their order as it was. The Secret and the ConfigMap that
// hold them are added to the input.
func (s *sourceResolver) moveEncrypted(object Object, l layer, files []valuesFile) {
	first := slices.IndexFunc(files, func(file valuesFile) bool { return file.encryptedID != "" })
	if first < 0 {
		return
	}

	name := fmt.Sprintf("%.63s-values-%s", object.GetName(), objectmeta.Hash(object.Kind.Kind))
	var references []any
	for _, file := range files[first:] {
		// The key changes with the file, so that an edit is a change of the add-on's definition.
		key := objectmeta.Hash(file.values) + ".yaml"
		kind := KindConfigMap
		field := "configMapKeyRef"
		if file.encryptedID != "" {
			key = file.encryptedID + ".yaml"
			kind = KindSecret
			field = "secretKeyRef"
		}
		s.generate(Ref{kind, object.GetNamespace(), name}, object.File)[key] = file.values
		references = append(references, map[string]any{field: map[string]any{"name": name, "key": key}})
	}

	helm, _ := l.fields["helm"].(map[string]any)
	given, _ := helm["valuesFrom"].([]any)
	helm["valuesFrom"] = append(references, given...)
	helm["valuesFiles"] = l.valuesFiles()[:first]
}

// generatedObject is a Secret or a ConfigMap that holds values files.
type generatedObject struct {
	Ref
	// file is that of the object which reads it.
	file string
	data map[string]string
}

// generate returns the data of a generated object, and adds the object if it is new.
func (s *sourceResolver) generate(ref Ref, file string) map[string]string {
	for _, each := range s.generated {
		if each.Ref == ref {
			return each.data
		}
	}
	added := generatedObject{Ref: ref, file: file, data: map[string]string{}}
	s.generated = append(s.generated, added)
	return added.data
}

// objects returns the generated object as a list of one, or else its problems.
func (g generatedObject) objects() ([]Object, document.Problems) {
	typeMeta := metav1.TypeMeta{APIVersion: "v1", Kind: g.Kind}
	name := metav1.ObjectMeta{Namespace: g.Namespace, Name: g.Name}
	// Strings and bytes cannot fail to marshal.
	text, _ := json.Marshal(corev1.ConfigMap{TypeMeta: typeMeta, ObjectMeta: name, Data: g.data})
	if g.Kind == KindSecret {
		secret := corev1.Secret{TypeMeta: typeMeta, ObjectMeta: name, Data: map[string][]byte{}}
		for key, values := range g.data {
			secret.Data[key] = []byte(values)
		}
		text, _ = json.Marshal(secret)
	}

	var reader document.Reader
	reader.Read(document.File{Name: g.file + " (its encrypted values files)", Content: text})
	var objects []Object
	for _, doc := range reader.Documents {
		objects = append(objects, Object{Document: doc, Kind: Kinds[g.Kind]})
	}
	return objects, reader.Problems
}
