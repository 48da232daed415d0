package applier

import (
	"context"
	"errors"
	"slices"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/desired"
	"github.com/slipway-fleet/slipway/internal/fleet/release"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// Wanted is an add-on that a cluster is to have.
type Wanted struct {
	Name       string
	Assignment addon.Assignment
	Content    revision.Content
	// Unknown, if set, is why Assignment and Content are not known.
	Unknown error
	// Held is true, in a preview, of an add-on that stays as it is for now.
	Held bool
	// RollsBack is true, in a preview, if Assignment is the last good one of a rollout that has not succeeded.
	RollsBack bool
}

// WantedOn reads the values and the content of each add-on of a cluster's desired state.
func WantedOn(ctx context.Context, library *revision.Library, state desired.Cluster) ([]Wanted, error) {
	var all []Wanted
	for _, name := range state.Undecided {
		all = append(all, Wanted{Name: name, Unknown: desired.ErrLabelsUnknown})
	}
	for _, addOn := range state.AddOns {
		wanted, err := readWanted(ctx, library, addOn)
		switch {
		case errors.As(err, new(*lifecycle.Error)):
			wanted = Wanted{Name: addOn.Name, Unknown: err}
		case err != nil:
			return nil, err
		}
		all = append(all, wanted)
	}
	return all, nil
}

func readWanted(ctx context.Context, library *revision.Library, addOn desired.AddOn) (Wanted, error) {
	if addOn.Blocked != nil {
		return Wanted{}, addOn.Blocked
	}
	if addOn.Revision.Outdated {
		return Wanted{}, lifecycle.Waiting("NoRevision", "its new revision has not been stored")
	}
	choice, err := library.Choose(ctx, addOn, addOn.Assignment.Template)
	if err != nil {
		return Wanted{}, err
	}
	content, err := library.Chosen(ctx, choice)
	return Wanted{Name: addOn.Name, Assignment: choice.Assignment, Content: content}, err
}

// Render returns what a new cluster would get: the objects in the order in which they are applied, and then the hooks.
func (w Wanted) Render(ctx context.Context, clusterName string) ([]render.Object, error) {
	return w.RenderAs(ctx, clusterName, release.State{}.Next("new", ""))
}

// RenderAs is Render with the seed and the time of a given release.
func (w Wanted) RenderAs(ctx context.Context, clusterName string, state release.State) ([]render.Object, error) {
	rendering, err := renderOffline(ctx, clusterName, w, state)
	return slices.Concat(rendering.Objects, rendering.Hooks, rendering.ChartHooks), err
}
