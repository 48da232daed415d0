package manifest

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Ref names an object on a hub.
type Ref struct{ Kind, Namespace, Name string }

// RefTo names obj, which is of the given kind.
func RefTo(kind string, obj metav1.Object) Ref { return Ref{kind, obj.GetNamespace(), obj.GetName()} }

// RefAt names the object of the given kind that has the given key.
func RefAt(kind string, key types.NamespacedName) Ref { return Ref{kind, key.Namespace, key.Name} }

// ShortName returns namespace/name, or only the name in the default namespace.
func (r Ref) ShortName() string {
	if r.Namespace == "" || r.Namespace == metav1.NamespaceDefault {
		return r.Name
	}
	return r.Namespace + "/" + r.Name
}

func (r Ref) String() string { return r.Kind + " " + r.ShortName() }
