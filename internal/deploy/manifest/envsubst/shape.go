package envsubst

import (
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/scheme"
)

// shape is the sort of YAML value that a field takes.
type shape int

const (
	anyShape shape = iota
	textShape
	keyShape
	numberShape
	booleanShape
	intOrStringShape
	// scalarShape is a number or a boolean where that keeps the text, and else a string.
	scalarShape
	collectionShape
)

// mappingKey is the Go type of a key.
type mappingKey string

var (
	shapesByType = map[reflect.Type]shape{
		reflect.TypeFor[mappingKey]():            keyShape,
		reflect.TypeFor[[]byte]():                textShape,
		reflect.TypeFor[metav1.Time]():           textShape,
		reflect.TypeFor[metav1.Duration]():       textShape,
		reflect.TypeFor[intstr.IntOrString]():    intOrStringShape,
		reflect.TypeFor[resource.Quantity]():     scalarShape,
		reflect.TypeFor[fleetv1.VariableValue](): scalarShape,
	}
	shapesByTag = map[string]shape{"!!str": textShape, "!!seq": collectionShape, "!!map": collectionShape}
)

func shapeOf(goType reflect.Type) shape {
	if goType == nil {
		return anyShape
	}
	if known, listed := shapesByType[goType]; listed {
		return known
	}

	zero := reflect.Zero(goType)
	hasOwnDecoder := reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]())
	switch {
	case goType.Kind() == reflect.Interface, hasOwnDecoder:
		return anyShape
	case goType.Kind() == reflect.String:
		return textShape
	case goType.Kind() == reflect.Bool:
		return booleanShape
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return numberShape
	}
	return collectionShape
}

// objectType returns a kind's Go type. For an unknown kind, it returns a type that has only the metadata.
func objectType(apiVersion, kind string) reflect.Type {
	if known := scheme.Hub().AllKnownTypes()[schema.FromAPIVersionAndKind(apiVersion, kind)]; known != nil {
		return known
	}
	return reflect.TypeFor[metav1.PartialObjectMetadata]()
}

// fieldType returns the type of a struct's field or of a map's values, or nil if that is unknown.
func fieldType(goType reflect.Type, key string) reflect.Type {
	if key == "<<" {
		return goType // A merge key brings in more fields of the same mapping.
	}
	if shapeOf(goType) != collectionShape {
		return nil
	}
	if goType.Kind() != reflect.Struct && goType.Kind() != reflect.Map {
		return nil
	}
	field, _ := document.FieldOf(goType, key)
	return withoutPointer(field)
}

func itemType(goType reflect.Type) reflect.Type {
	if shapeOf(goType) != collectionShape || goType.Kind() != reflect.Slice {
		return nil
	}
	return withoutPointer(goType.Elem())
}

func withoutPointer(goType reflect.Type) reflect.Type {
	if goType != nil && goType.Kind() == reflect.Pointer {
		return goType.Elem()
	}
	return goType
}
