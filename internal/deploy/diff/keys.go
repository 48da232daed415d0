package diff

import (
	"fmt"
	"strings"

	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

// maskKeys masks secrets in the keys of mappings and in numbers, where variables and values can put them too.
func maskKeys(value any, masker *strings.Replacer) any {
	switch value := value.(type) {
	case map[string]any:
		masked := make(map[string]any, len(value))
		for key, field := range value {
			masked[masker.Replace(key)] = maskKeys(field, masker)
		}
		return masked
	case int64, float64:
		if masker.Replace(fmt.Sprint(value)) == revision.Masked {
			return revision.Masked
		}
	case []any:
		for i, item := range value {
			value[i] = maskKeys(item, masker)
		}
	}
	return value
}
