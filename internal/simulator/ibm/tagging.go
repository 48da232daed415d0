package ibm

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

var taggingRoutes = []route{
	{"GET", "/v3/tags", listTags},
	{"POST", "/v3/tags/attach", changeTags(withTags)},
	{"POST", "/v3/tags/detach", changeTags(withoutTags)},
}

var tagPattern = regexp.MustCompile(`^[A-Za-z0-9 _.:-]{1,128}$`)

func validTags(tags []string) bool {
	return !slices.ContainsFunc(tags, func(tag string) bool { return !tagPattern.MatchString(tag) })
}

func withTags(existing, given []string) []string {
	return append(withoutTags(existing, given), given...)
}

func withoutTags(existing, given []string) []string {
	return slices.DeleteFunc(slices.Clone(existing), func(tag string) bool { return slices.Contains(given, tag) })
}

func (a *account) isTooNewToTag(r *resource) bool {
	return !r.Seeded && time.Since(r.Created) < a.behavior.TagLag
}

// setTags starts the lag anew only if the last change has shown.
func (a *account) setTags(r *resource, tags []string) {
	if time.Since(r.TaggedAt) >= a.behavior.TagLag {
		r.FormerTags = r.Tags
		r.TaggedAt = time.Now()
	}
	r.Tags = tags
	a.changed = true
}

// listTags replies with an empty list for a CRN that it does not know.
func listTags(c *call) reply {
	var tags []string
	r := c.byCRN(c.query("attached_to"))
	switch {
	case r == nil:
	case c.isTooNewToTag(r):
		return c.fail(http.StatusForbidden, "forbidden", "the caller may not read the resource")
	case time.Since(r.TaggedAt) < c.behavior.TagLag:
		tags = r.FormerTags
	default:
		tags = r.Tags
	}
	offset := c.queryInt("offset")
	start := min(offset, len(tags))
	end := min(offset+c.behavior.PageSize, len(tags))

	items := []reference{}
	for _, tag := range tags[start:end] {
		items = append(items, reference{Name: tag})
	}
	return jsonReply(http.StatusOK, map[string]any{"total_count": len(tags), "items": items})
}

// taggedResource names a resource in a request, and holds the result for it in the response.
type taggedResource struct {
	CRN     string `json:"resource_id"`
	IsError bool   `json:"is_error"`
}

// changeTags applies a change to the tags of each resource in a request. An unknown resource does not fail the request.
func changeTags(change func(existing, given []string) []string) handler {
	return func(c *call) reply {
		var body struct {
			Tags      []string `json:"tag_names"`
			Resources []taggedResource
		}
		if err := json.Unmarshal(c.body, &body); err != nil {
			return c.invalidBody(err)
		}
		if !validTags(body.Tags) || len(body.Tags) == 0 {
			return c.invalid("a tag is not valid")
		}
		for i, tag := range body.Tags {
			body.Tags[i] = strings.ToLower(tag)
		}

		for i, named := range body.Resources {
			r := c.byCRN(named.CRN)
			body.Resources[i].IsError = r == nil || c.isTooNewToTag(r)
			if !body.Resources[i].IsError {
				c.setTags(r, change(r.Tags, body.Tags))
			}
		}
		return jsonReply(http.StatusOK, map[string][]taggedResource{"results": body.Resources})
	}
}
