package cli

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
)

func TestDownNeverGuessesBetweenApplySets(t *testing.T) {
	tests := map[string]struct {
		named   string
		present []string
		want    string
		refused bool
	}{
		"an empty hub":         {},
		"one set":              {present: []string{"web/fleet"}, want: "web/fleet"},
		"a named set":          {named: "a", present: []string{"a", "b"}, want: "a"},
		"two sets":             {present: []string{"a", "b"}, refused: true},
		"only the default set": {present: []string{apply.DefaultSet}, refused: true},
	}
	for name, test := range tests {
		got, err := applySetToDelete(test.named, test.present)
		assert.Equal(t, test.want, got, name)
		assert.Equal(t, test.refused, errors.As(err, &usageError{}), name)
	}
}
