package rosa

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"time"
)

type oidcDocument struct {
	Kind         string    `json:"kind,omitempty"`
	ID           string    `json:"id"`
	Issuer       string    `json:"issuer_url"`
	Managed      bool      `json:"managed"`
	Organization string    `json:"organization_id"`
	CreatedAt    time.Time `json:"creation_timestamp,omitzero"`
	LastUsedAt   time.Time `json:"last_used_timestamp,omitzero"`
}

func issuerOf(oidcID string) string { return "https://oidc.simulated.invalid/" + oidcID }

// oidcConfig returns one of the organization's configurations, or a seeded one, or nil.
func (c *call) oidcConfig(id string) *oidcDocument {
	for _, each := range c.state.OIDCConfigs {
		if each.ID == id && each.Organization == c.Organization {
			return each
		}
	}
	if slices.Contains(c.state.Prerequisites.OIDCConfigs, id) {
		return &oidcDocument{ID: id, Issuer: issuerOf(id), Organization: c.Organization}
	}
	return nil
}

func getOIDCConfig(c *call) reply {
	found := c.oidcConfig(c.request.PathValue("id"))
	if found == nil {
		return notFound("OIDC configuration", c.request.PathValue("id"))
	}
	return jsonReply(http.StatusOK, found)
}

func listOIDCConfigs(c *call) reply {
	isForeign := func(d *oidcDocument) bool { return d.Organization != c.Organization }
	return page(c, slices.DeleteFunc(slices.Clone(c.state.OIDCConfigs), isForeign))
}

func createOIDCConfig(c *call) reply {
	var d oidcDocument
	if rejection := decode(c, &d); rejection != nil {
		return *rejection
	}
	if !d.Managed {
		return badRequest("Only configurations that Red Hat hosts are simulated")
	}
	d.ID = newID()
	d.Issuer = issuerOf(d.ID)
	d.Organization = c.Organization
	d.CreatedAt = time.Now().UTC()
	c.state.OIDCConfigs = append(c.state.OIDCConfigs, &d)
	return jsonReply(http.StatusCreated, d)
}

func deleteOIDCConfig(c *call) reply {
	id := c.request.PathValue("id")
	if c.oidcConfig(id) == nil {
		return notFound("OIDC configuration", id)
	}
	for _, each := range c.state.Clusters {
		if each.Document.AWS.STS.OIDC.ID == id {
			return badRequest("The OIDC configuration '%s' is used by a cluster", id)
		}
	}
	return deleteFrom(c, "OIDC configuration", &c.state.OIDCConfigs, func(d *oidcDocument) string { return d.ID })
}

func getThumbprint(c *call) reply {
	var request struct {
		ID string `json:"oidc_config_id"`
	}
	if rejection := decode(c, &request); rejection != nil {
		return *rejection
	}
	if c.oidcConfig(request.ID) == nil {
		return notFound("OIDC configuration", request.ID)
	}
	thumbprint := fmt.Sprintf("%.20x", sha256.Sum256([]byte(request.ID)))
	return jsonReply(http.StatusOK, map[string]string{"thumbprint": thumbprint})
}
