package ui

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/cli/template"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/applier"
)

// clusterTimeout is how long a page waits for a cluster. The rest of the page needs only the hub.
const clusterTimeout = 15 * time.Second

type installationContent struct {
	Cluster status.ClusterName
	AddOn   fleetv1.SpokeAddOnStatus
	Buttons []button
	// Assigned is the version that the cluster has been given. It is empty until there is one.
	Assigned string
	// IsBehind is true if that is another revision than the definition asks for.
	IsBehind bool

	Objects             []applier.ObjectHealth
	Variables           []template.Value
	Values, Defaults    []template.Value
	NoObjects, NoValues string
}

// installationPage shows one add-on on one cluster.
func installationPage(r request) (page, error) {
	cluster, err := r.cluster()
	if err != nil {
		return page{}, err
	}
	name := r.PathValue("addOn")
	addOn, has := cluster.AddOn(name)
	if !has {
		return page{}, notFound(fmt.Sprintf("Cluster %s has no add-on named %s.", cluster.Label(), name))
	}

	content := installationContent{Cluster: cluster.ID(), AddOn: addOn}
	spoke := client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name}
	installed, err := diff.ReadInstalled(r.Context(), spoke, name, r.hub.Options)
	switch {
	case errors.Is(err, diff.ErrNoRevision):
		content.NoObjects = "The cluster has not been given a revision yet."
		content.NoValues = content.NoObjects
	case err != nil:
		content.NoObjects = err.Error()
		content.NoValues = content.NoObjects
	default:
		content.Assigned = installed.Content.Version()
		content.IsBehind = installed.Desired == nil
		content.addObjects(r.Context(), installed, r.hub.Options)
		content.addValues(installed)
	}
	content.Buttons = subject{Namespace: cluster.Namespace, Cluster: cluster.Name, AddOn: name}.
		buttons(r, installed.Paused)
	return page{
		Title:    name + " on " + cluster.Label(),
		Section:  "clusters",
		Refresh:  fromClusters,
		Content:  content,
		template: "installation.html",
	}, nil
}

func (c *installationContent) addObjects(ctx context.Context, installed diff.Installed, options diff.Options) {
	ctx, cancel := context.WithTimeout(ctx, clusterTimeout)
	defer cancel()
	var err error
	c.Objects, err = installed.Objects(ctx, options)
	switch {
	case err != nil:
		c.NoObjects = "They cannot be listed, since " + err.Error()
	case len(c.Objects) == 0:
		c.NoObjects = "Nothing has been applied."
	}
}

func (c *installationContent) addValues(installed diff.Installed) {
	c.Variables = template.InstalledVariables(installed)
	values, err := template.InstalledValues(installed)
	for _, value := range values {
		if value.IsDefault {
			c.Defaults = append(c.Defaults, value)
		} else {
			c.Values = append(c.Values, value)
		}
	}
	switch {
	case err != nil:
		c.NoValues = err.Error()
	case len(values)+len(c.Variables) == 0:
		c.NoValues = "The add-on has no values and no variables."
	}
}
