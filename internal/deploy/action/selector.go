package action

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

var selectorOperators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals:       metav1.LabelSelectorOpIn,
	selection.DoubleEquals: metav1.LabelSelectorOpIn,
	selection.In:           metav1.LabelSelectorOpIn,
	selection.NotEquals:    metav1.LabelSelectorOpNotIn,
	selection.NotIn:        metav1.LabelSelectorOpNotIn,
	selection.Exists:       metav1.LabelSelectorOpExists,
	selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// ParseSelector reads a selector as people type it. Unlike metav1.ParseToLabelSelector, it takes `!=`. It refuses
// an empty one, which an unset shell variable gives, and which would select every cluster.
func ParseSelector(text string) (*metav1.LabelSelector, error) {
	requirements, err := labels.ParseToRequirements(text)
	if err != nil || len(requirements) == 0 {
		return nil, errors.New("must be a label selector, such as env=prod,tier!=edge")
	}

	selector := &metav1.LabelSelector{}
	for _, each := range requirements {
		operator, known := selectorOperators[each.Operator()]
		if !known {
			return nil, fmt.Errorf("does not take the operator %s", each.Operator())
		}
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key:      each.Key(),
			Operator: operator,
			Values:   each.ValuesUnsorted(),
		})
	}
	return selector, nil
}
