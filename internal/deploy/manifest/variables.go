package manifest

import (
	"regexp"

	"github.com/slipway-fleet/slipway/internal/kube/document"
)

// variableValue matches the field of a variable's value in a FleetConfig, a Hub or a Spoke.
var variableValue = regexp.MustCompile(`^spec\.(\w+\[\d+\]\.)*variables\[\d+\]\.value$`)

// checkVariableValues refuses values such as 1.10, 0755 and no, which would arrive as 1.1, 493 and false.
func checkVariableValues(object Object) document.Problems {
	kind := object.Kind.Kind
	if kind != KindFleetConfig && kind != KindHub && kind != KindSpoke {
		return nil
	}

	var problems document.Problems
	for _, field := range object.Inexact() {
		if variableValue.MatchString(field) {
			problems = append(problems, object.Problem(field, "YAML would change how this is written; "+
				"quote it to keep the text, or write true, false or a decimal number with no extra zeros"))
		}
	}
	return problems
}
