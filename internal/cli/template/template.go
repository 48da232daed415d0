// Package template shows the objects or the values of one add-on on one cluster, for `slipway template` and for the
// web page.
package template

import (
	"context"
	"fmt"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
)

// Objects returns an add-on's objects and hooks as YAML documents.
func Objects(ctx context.Context, addOn diff.DesiredAddOn) (string, error) {
	objects, err := addOn.Render(ctx, addOn.Cluster)
	if err != nil {
		return "", err
	}

	masker := revision.Masker(addOn.Content.Values)
	var text strings.Builder
	for _, object := range objects {
		content, err := yaml.Marshal(diff.Mask(object, masker))
		if err != nil {
			return "", err
		}
		text.WriteString(heading(addOn))
		text.Write(content)
	}
	return text.String(), nil
}

func heading(addOn diff.DesiredAddOn) string {
	return fmt.Sprintf("---\n# Add-on %s on %s\n", addOn.Name, addOn.Cluster)
}
