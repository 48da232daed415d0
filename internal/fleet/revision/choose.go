package revision

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/variables"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Choice is a complete assignment for one cluster, with the values that it refers to.
type Choice struct {
	addon.Assignment
	// Own holds the cluster's own values, whose digest is in the assignment.
	Own Values
}

// Choose completes a cluster's assignment for a template by reading the cluster's own values. It leaves out variables
// that the revision does not use, so that changing a variable affects only the add-ons that use it.
func (l *Library) Choose(ctx context.Context, wanted desired.AddOn, template string) (Choice, error) {
	own, err := l.ownOrStoredValues(ctx, wanted, template)
	if err != nil {
		return Choice{}, err
	}
	if err := l.checkDecrypted(ctx, wanted, template); err != nil {
		return Choice{}, err
	}
	if wanted.Assignment.Agent && (own.HasSecret() || addon.DefinitionLayer(wanted.Definition).UsesSecret()) {
		return Choice{}, lifecycle.Stalled(addon.ReasonInvalid, "a value from a Secret %s", addon.SecretNeedsDirect)
	}

	choice := Choice{Assignment: wanted.Assignment, Own: own}
	choice.Template = template
	choice.Values = own.Digest()
	return choice, nil
}

// checkDecrypted refuses to hand decrypted Secrets to an agent, which reads them from objects that are not Secrets.
func (l *Library) checkDecrypted(ctx context.Context, wanted desired.AddOn, template string) error {
	if !wanted.Assignment.Agent {
		return nil
	}
	stored, err := l.summaryOf(ctx, template)
	if err == nil && stored.decrypted {
		return lifecycle.Stalled(addon.ReasonInvalid, "a Secret that is encrypted with SOPS %s",
			addon.SecretNeedsDirect)
	}
	return err
}

// ownOrStoredValues returns the values that a cluster had at the revision that it is rolled back to, if any.
func (l *Library) ownOrStoredValues(ctx context.Context, wanted desired.AddOn, template string) (Values, error) {
	if wanted.Rollback.Values == nil {
		return l.ownValues(ctx, wanted, template)
	}
	var stored Values
	err := json.Unmarshal(wanted.Rollback.Values, &stored)
	return stored, err
}

// ownValues reads what the overrides, the entry and the spoke add to a revision.
func (l *Library) ownValues(ctx context.Context, wanted desired.AddOn, template string) (Values, error) {
	own := Values{Variables: map[string]Value{}, Registries: wanted.Registries}
	var stored summary
	if len(wanted.Variables)+len(wanted.HubVariables)+len(wanted.MatchingOverrides()) > 0 {
		var err error
		stored, err = l.summaryOf(ctx, template)
		if err != nil {
			return Values{}, err
		}
	}

	for _, layer := range wanted.Layers {
		namespace := wanted.Namespace
		if layer.InHub {
			namespace = wanted.HubNamespace
		}
		files, err := l.valuesFiles(ctx, namespace, layer.Chart())
		if err != nil {
			return Values{}, err
		}
		own.Files = append(own.Files, files...)
		own.Patches = append(own.Patches, layer.Patches...)
	}

	mentioned := own.placeholders()
	if err := checkDeclared(wanted, mentioned); err != nil {
		return Values{}, err
	}
	used := mentioned.Union(stored.placeholders)
	for i, variable := range slices.Concat(wanted.Variables, wanted.HubVariables) {
		if _, overridden := own.Variables[variable.Name]; overridden || !used.Has(variable.Name) {
			continue
		}
		namespace := wanted.Namespace
		if i >= len(wanted.Variables) {
			namespace = wanted.HubNamespace
		}
		value, err := l.valueOn(ctx, wanted.Labels, namespace, variable)
		if err != nil {
			return Values{}, err
		}
		own.Variables[variable.Name] = value
	}
	return own, own.checkSize()
}

// checkDeclared covers the placeholders in a cluster's valuesFrom, which package desired cannot see.
func checkDeclared(wanted desired.AddOn, mentioned sets.Set[string]) error {
	declared := sets.New[string]()
	for _, variable := range slices.Concat(wanted.Variables, wanted.HubVariables, wanted.Definition.Variables) {
		declared.Insert(variable.Name)
	}
	missing := variables.Missing(mentioned, declared, wanted.Definition.Literals)
	if len(missing) == 0 {
		return nil
	}
	return lifecycle.Stalled(addon.ReasonInvalid, "%s", strings.Join(missing, "; "))
}

// valueOn returns a variable's value on a cluster with some labels.
func (l *Library) valueOn(
	ctx context.Context, labels desired.Labels, namespace string, variable fleetv1.Variable,
) (Value, error) {
	if addon.LabelOf(variable) == "" {
		return l.valueOf(ctx, namespace, variable)
	}
	text, err := labels.ValueFor(variable)
	return Value{Text: text}, err
}

// Chosen returns the content of a choice's revision, with the cluster's own values merged in.
func (l *Library) Chosen(ctx context.Context, choice Choice) (Content, error) {
	content, err := l.Get(ctx, choice.Template)
	return content.with(choice.Own), err
}
