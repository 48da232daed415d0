package rosa

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func listAuths(c *call) reply { return page(c, c.cluster.Auths) }

func createAuth(c *call) reply {
	d := &externalAuthDocument{}
	if rejection := decode(c, d); rejection != nil {
		return *rejection
	}

	switch {
	case !c.cluster.Document.ExternalAuth.Enabled:
		return badRequest("External authentication is not enabled for this cluster")
	case len(c.cluster.Auths) > 0:
		return badRequest("A cluster can have only one external authentication provider")
	case d.emptyAttribute() != "":
		return badRequest("Attribute '%s' must not be empty", d.emptyAttribute())
	}
	return c.storeAuth(d, http.StatusCreated)
}

// emptyAttribute names an attribute that is sent with no content, which Red Hat's own clients never do in a create.
func (d *externalAuthDocument) emptyAttribute() string {
	isEmpty := func(text *string) bool { return text != nil && *text == "" }
	hasEmptyScopes := func(client authClient) bool { return client.Scopes != nil && len(client.Scopes) == 0 }
	mappings := d.Claim.Mappings
	switch {
	case isEmpty(d.Issuer.CA):
		return "ca"
	case slices.ContainsFunc(d.Clients, hasEmptyScopes):
		return "extra_scopes"
	case mappings == nil:
		return ""
	case *mappings == claimMappings{}:
		return "mappings"
	case mappings.Username != nil && isEmpty(mappings.Username.Prefix):
		return "prefix"
	}
	return ""
}

// updateAuth replaces the attributes that the request has, and keeps the others.
func updateAuth(c *call) reply {
	id := c.request.PathValue("id")
	if len(c.cluster.Auths) == 0 || c.cluster.Auths[0].ID != id {
		return notFound("External authentication provider", id)
	}
	d := &externalAuthDocument{}
	if rejection := decode(c, d); rejection != nil {
		return *rejection
	}
	if d.ID != id {
		return badRequest("Attribute 'id' must be '%s'", id)
	}

	before := c.cluster.Auths[0]
	d.Issuer.CA = cmp.Or(d.Issuer.CA, before.Issuer.CA)
	d.Claim.Mappings = cmp.Or(d.Claim.Mappings, before.Claim.Mappings)
	if d.Claim.Rules == nil {
		d.Claim.Rules = before.Claim.Rules
	}
	if d.Clients == nil {
		d.Clients = before.Clients
	}
	return c.storeAuth(d, http.StatusOK)
}

func (c *call) storeAuth(d *externalAuthDocument, status int) reply {
	if reason := checkAuth(d); reason != "" {
		return badRequest("%s", reason)
	}
	for i := range d.Clients {
		d.Clients[i].Secret = "" // The service never returns a client's secret.
	}
	c.cluster.Auths = []*externalAuthDocument{d}
	return jsonReply(status, d)
}

func checkAuth(d *externalAuthDocument) string {
	if !strings.HasPrefix(d.Issuer.URL, "https://") || len(d.Issuer.Audiences) == 0 {
		return "The issuer needs an https URL and an audience"
	}
	for _, client := range d.Clients {
		if !slices.Contains(d.Issuer.Audiences, client.ID) {
			return fmt.Sprintf("The client '%s' is not among the issuer's audiences", client.ID)
		}
	}
	return ""
}

func deleteAuth(c *call) reply {
	idOf := func(d *externalAuthDocument) string { return d.ID }
	return deleteFrom(c, "External authentication provider", &c.cluster.Auths, idOf)
}
