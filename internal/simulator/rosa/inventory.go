package rosa

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
)

// Resource is an object that was created in the service, and still exists.
type Resource struct {
	Service      string `json:"service"`
	Kind         string `json:"kind"`
	ID           string `json:"id"`
	Name         string `json:"name"`
	Organization string `json:"organization"`
	// Cluster is the id of the resource's cluster, its own id if it is a cluster, or empty.
	Cluster    string          `json:"cluster"`
	Attributes json.RawMessage `json:"attributes"`
}

// Inventory reads the resources of the simulator in dir. The simulator need not be running.
func Inventory(dir string) ([]Resource, error) {
	stored, err := readState(dir)
	var all []Resource
	for _, id := range slices.Sorted(maps.Keys(stored.Clusters)) {
		all = append(all, stored.Clusters[id].resources(id)...)
	}
	return append(all, stored.prerequisites()...), err
}

// prerequisites returns what has been created for clusters, and is part of none.
func (s state) prerequisites() []Resource {
	var all []Resource
	for _, d := range s.OIDCConfigs {
		attributes, _ := json.Marshal(d)
		all = append(all, Resource{"ocm", "oidc_config", d.ID, d.ID, d.Organization, "", attributes})
	}
	for _, organization := range slices.Sorted(maps.Keys(s.OCMRoles)) {
		for _, role := range s.OCMRoles[organization] {
			all = append(all, Resource{"ocm", "ocm_role_link", role, path.Base(role), organization, "", nil})
		}
	}
	for _, organization := range slices.Sorted(maps.Keys(s.AWS)) {
		for _, id := range slices.Sorted(maps.Keys(s.AWS[organization])) {
			for _, r := range s.AWS[organization][id].Inventory() {
				all = append(all, Resource{AWSPrefix + r.Service, r.Kind, r.ID, r.Name, organization, "", r.Attributes})
			}
		}
	}
	return all
}

// resources returns the cluster and everything in it.
func (c *cluster) resources(clusterID string) []Resource {
	var all []Resource
	add := func(kind, id, name string, document any) {
		attributes, _ := json.Marshal(document)
		all = append(all, Resource{
			Service:      "ocm",
			Kind:         kind,
			ID:           id,
			Name:         name,
			Organization: c.Organization,
			Cluster:      clusterID,
			Attributes:   attributes,
		})
	}

	add("cluster", clusterID, c.Document.Name, c.Document)
	for _, name := range slices.Sorted(maps.Keys(c.Pools)) {
		add("node_pool", name, name, c.Pools[name].Document)
	}
	for _, p := range c.Providers {
		add("identity_provider", p.Document.ID, p.Document.Name, p.Document)
	}
	for _, d := range c.Forwarders {
		add("log_forwarder", d.ID, d.ID, d)
	}
	for _, d := range c.Auths {
		add("external_auth", d.ID, d.ID, d)
	}
	for _, d := range c.BreakGlass {
		d.Kubeconfig = ""
		add("break_glass_credential", d.ID, d.Username, d)
	}
	for _, p := range c.Policies {
		add("upgrade_policy", p.Document.ID, p.Document.Version, p.Document)
	}
	return all
}
