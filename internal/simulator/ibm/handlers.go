package ibm

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// resourceHandler handles a call about the resource that its path names.
type resourceHandler func(*call, *resource) reply

// describer returns a resource's document: its JSON form in its service's responses.
type describer[Document any] = func(*call, *resource) Document

// reference is how the services point to a resource.
type reference struct {
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
}

// withResource finds the resource of a kind whose id is in the path.
func withResource(kind string, handle resourceHandler) handler {
	return withChild("", kind, handle)
}

// withChild is withResource for a resource that has to be in the parent that the path names.
func withChild(parentKind, kind string, handle resourceHandler) handler {
	return func(c *call) reply {
		id := c.PathValue(kind)
		r := c.byID(kind, id)
		if r == nil {
			return c.notFound(kind, id)
		}
		inOtherParent := parentKind != "" && r.Parent != c.PathValue(parentKind)
		inOtherRegion := c.service == serviceVPC && r.Place != c.region()
		if inOtherParent || inOtherRegion {
			return c.notFound(kind, id)
		}
		return handle(c, r)
	}
}

// show replies with a resource's document.
func show[Document any](describe describer[Document]) resourceHandler {
	return func(c *call, r *resource) reply { return jsonReply(http.StatusOK, describe(c, r)) }
}

// deleteUnused starts the deletion of a resource and replies with a status, unless the resource is in use.
func deleteUnused(status int) resourceHandler {
	return func(c *call, r *resource) reply {
		if user := c.userOf(r.ID); user != nil {
			return c.fail(http.StatusConflict, r.Kind+"_in_use",
				"the %s is in use by %s %s", r.Kind, user.Kind, user.Name)
		}
		c.startDeletion(r)
		if c.service == servicePower {
			return reply{status: status, body: []byte("{}")}
		}
		return reply{status: status}
	}
}

// addWithinQuota adds a resource with the call's body as its request, unless its quota is used up.
func (c *call) addWithinQuota(r *resource) reply {
	existing := c.all(func(other *resource) bool { return other.Kind == r.Kind && other.Place == r.Place })
	if quota, capped := c.behavior.Quotas[r.Kind]; capped && len(existing) >= quota {
		return c.fail(http.StatusBadRequest, "precondition_failed",
			"the quota of %d for %s in %s is used up", quota, r.Kind, r.Place)
	}
	r.Request = slices.Clone(c.body)
	c.add(r)
	return reply{}
}

// create is addWithinQuota, and replies with the new resource's document.
func create[Document any](c *call, status int, r *resource, describe describer[Document]) reply {
	if refusal := c.addWithinQuota(r); refusal.failed() {
		return refusal
	}
	return jsonReply(status, describe(c, r))
}

// describeListed returns the documents of some resources, except those that are too new to appear in lists.
func describeListed[Document any](c *call, resources []*resource, describe describer[Document]) []Document {
	documents := []Document{}
	for _, r := range resources {
		if r.Seeded || time.Since(r.Created) >= c.behavior.ListLag {
			documents = append(documents, describe(c, r))
		}
	}
	return documents
}

// listReply replies with a list that has no pages, under a key.
func listReply[Document any](c *call, key string, resources []*resource, describe describer[Document]) reply {
	return jsonReply(http.StatusOK, map[string][]Document{key: describeListed(c, resources, describe)})
}

// pageReply replies with one page of a list, under a key, as the VPC and Transit Gateway services do.
func pageReply[Document any](c *call, key string, resources []*resource, describe describer[Document]) reply {
	items, next := paginate(c, describeListed(c, resources, describe))
	page := map[string]any{key: items}
	if next != nil {
		page["next"] = next
	}
	return jsonReply(http.StatusOK, page)
}

type nextPage struct {
	Href string `json:"href"`
	// Start is sent only by the Transit Gateway service.
	Start string `json:"start,omitempty"`
}

// paginate returns the page that the query asks for, and a link to the next one, which is nil on the last page.
func paginate[Document any](c *call, all []Document) ([]Document, *nextPage) {
	start := min(c.queryInt("start"), len(all))
	end := min(start+c.behavior.PageSize, len(all))
	if end == len(all) {
		return all[start:], nil
	}

	query := c.URL.Query()
	query.Set("start", strconv.Itoa(end))
	link := url.URL{Scheme: "https", Host: c.Host, Path: c.URL.Path, RawQuery: query.Encode()}
	next := &nextPage{Href: link.String()}
	if c.service == serviceTransit {
		next.Start = query.Get("start")
	}
	return all[start:end], next
}
