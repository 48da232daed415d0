package patch

import (
	"errors"
	"strings"
)

// Pointer is a parsed JSON pointer: the keys and list indexes that lead to a field.
type Pointer []string

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// ParsePointer reads a JSON pointer to a field. It does not accept the pointer to a whole object.
func ParsePointer(text string) (Pointer, error) {
	steps, absolute := strings.CutPrefix(text, "/")
	var pointer Pointer
	for step := range strings.SplitSeq(steps, "/") {
		if !absolute || step == "" {
			return nil, errors.New("must be a JSON pointer, such as /spec/replicas")
		}
		pointer = append(pointer, pointerEscapes.Replace(step))
	}
	return pointer, nil
}
