// Package helmvalues reads and merges Helm values files, with Helm's own functions.
package helmvalues

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/sops"
)

// ErrInvalid does not quote the text, which may be a secret.
var ErrInvalid = errors.New("is not a YAML mapping of values")

var errEncrypted = errors.New("is encrypted with SOPS; give its path under valuesFiles, which decrypts it")

// Parse reads a values file. Its documents are merged, and its nulls are kept.
func Parse(text []byte) (map[string]any, error) {
	values, err := parse(text)
	if sops.IsEncrypted(values) {
		return nil, errEncrypted
	}
	return values, err
}

func parse(text []byte) (map[string]any, error) {
	// JSON may hold characters that YAML refuses.
	var values map[string]any
	err := json.Unmarshal(text, &values)
	if err == nil && values != nil {
		return values, nil
	}

	var aliases document.AliasBudget
	if err := aliases.Check(text); err != nil {
		return nil, err
	}
	// Helm can lose a long last line that has no line break.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n')
	}
	values, err = loader.LoadValues(bytes.NewReader(text))
	if err != nil {
		return nil, ErrInvalid
	}
	return values, nil
}

// ToJSON returns a values file in a form that does not depend on its comments, its layout or the order of its keys.
func ToJSON(text []byte) ([]byte, error) {
	values, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return json.Marshal(values)
}

// Merge puts one layer of values over those before it, as a further `--values` does. The layers have to be merged
// from the first to the last, because a null in a middle layer clears what lies below it.
func Merge(below, above map[string]any) map[string]any { return loader.MergeMaps(below, above) }
