package manifest

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/slipway-fleet/slipway/internal/kube/crds"
	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// schemas caches a validator for each CRD version. Validators use the API server's own code, so that an object that
// passes here passes on the hub too.
type schemas map[schema.GroupVersionKind]*validator

type validator struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      *cel.Validator
}

// check validates a custom resource against the schema and the CEL rules of its CRD.
func (s schemas) check(object Object) document.Problems {
	kind := object.Kind.GroupVersionKind
	if clientgoscheme.Scheme.Recognizes(kind) || object.Kind.Foreign {
		return nil
	}
	if s[kind] == nil {
		created, err := newValidator(kind)
		if err != nil {
			return document.Problems{object.Problem("", err.Error())}
		}
		s[kind] = created
	}
	v := s[kind]

	// To people, a key without a value means "not set". A server-side apply would send it as null, so drop it.
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, v.structural)
	defaulted := object.DeepCopy().Object
	defaulting.Default(defaulted, v.structural)

	schemaErrors := validation.ValidateCustomResource(nil, defaulted, v.openAPI)
	ruleErrors, _ := v.rules.Validate(
		context.Background(), nil, v.structural, defaulted, nil, celconfig.RuntimeCELCostBudget)
	listErrors := listtype.ValidateListSetsAndMaps(nil, v.structural, defaulted)
	return problemsOf(object, slices.Concat(schemaErrors, listErrors, ruleErrors))
}

func newValidator(kind schema.GroupVersionKind) (*validator, error) {
	crd, err := crds.For(kind.GroupKind())
	if err != nil {
		return nil, err
	}
	versioned, err := apihelpers.GetSchemaForVersion(crd, kind.Version)
	if err != nil {
		return nil, err
	}
	var properties apiextensions.JSONSchemaProps
	err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(
		versioned.OpenAPIV3Schema, &properties, nil)
	if err != nil {
		return nil, err
	}

	structural, err := structuralschema.NewStructural(&properties)
	if err != nil {
		return nil, err
	}
	openAPI, _, err := validation.NewSchemaValidator(&properties)
	if err != nil {
		return nil, err
	}
	rules := cel.NewValidator(structural, true, celconfig.PerCallLimit)
	return &validator{structural: structural, openAPI: openAPI, rules: rules}, nil
}

const isRequired = "is required"

// These match the messages in which Kubernetes explains a bad name or duration with a regular expression.
var (
	badLabelMessage = regexp.MustCompile(
		`^a lowercase RFC 1123 label|^should match '\^\(?\[a-z0-9\]\(\[-a-z0-9\]\*\[a-z0-9\]\)\?(\)\?)?\$'`)
	badSubdomainMessage = regexp.MustCompile(`^a lowercase RFC 1123 subdomain|^should match '\^\[a-z0-9\].*\..*\$'`)
	badDurationMessage  = regexp.MustCompile(`^should match '.*\(ms\|s\|m\|h\)`)
)

// problemsOf locates field errors in an object's file.
func problemsOf(object Object, errs field.ErrorList) document.Problems {
	var problems document.Problems
	for _, err := range errs {
		problems = append(problems, object.Problem(strings.TrimPrefix(err.Field, "<nil>"), plainMessage(err)))
	}
	return problems
}

// plainMessage words a field error so that it can follow the field's path.
func plainMessage(err *field.Error) string {
	message := strings.TrimPrefix(err.Detail, err.Field+" in body ")
	switch err.Type {
	case field.ErrorTypeRequired:
		message = cmp.Or(message, isRequired)
	case field.ErrorTypeDuplicate:
		message = "is listed twice: " + strings.TrimPrefix(err.ErrorBody(), err.Type.String()+": ")
	case field.ErrorTypeNotSupported:
		message = "is not one of the " + message
	default:
		message = cmp.Or(message, err.Type.String())
	}

	switch {
	case badLabelMessage.MatchString(message):
		return "may hold only lower-case letters, digits and inner hyphens"
	case badSubdomainMessage.MatchString(message):
		return "may hold only lower-case letters, digits and inner hyphens and dots"
	case badDurationMessage.MatchString(message):
		return document.NotADuration
	}
	return message
}
