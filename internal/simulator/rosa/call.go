package rosa

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
)

// call is one request to OpenShift Cluster Manager. The service's state is locked while it is served.
type call struct {
	*Service
	caller
	request *http.Request
	body    []byte
	// cluster is the cluster that the request's path names, if any.
	cluster *cluster
}

// decode decodes the request's body into document. It returns the error reply if the body is invalid.
func decode[T any](c *call, document *T) *reply {
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(document); err != nil {
		return new(badRequest("The request has an attribute that is not allowed: %v", err))
	}
	return nil
}

// deepCopy lets a patch be decoded onto a document, and then be rejected with the original unchanged.
func deepCopy[T any](document T) T {
	var copied T
	content, _ := json.Marshal(document)
	_ = json.Unmarshal(content, &copied)
	return copied
}

// page replies with the page of items that the request asks for.
func page[T any](c *call, items []T) reply {
	query := c.request.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	size, _ := strconv.Atoi(query.Get("size"))
	limit := c.behavior(c.Organization).PageSize
	if size <= 0 || size > limit {
		size = limit
	}

	start := min((number-1)*size, len(items))
	end := min(start+size, len(items))
	// An empty page is encoded as [], not null.
	shown := append([]T{}, items[start:end]...)
	return jsonReply(http.StatusOK, list[T]{Page: number, Size: len(shown), Total: len(items), Items: shown})
}

var (
	conjunction = regexp.MustCompile(`(?i) and `)
	comparison  = regexp.MustCompile(`^\s*([a-z_.]+)\s*=\s*'([^']*)'\s*$`)
)

// search replies with a page of the items that match the request's search. It supports only comparisons for equality,
// joined by AND.
func search[T any](c *call, items []T, attributes func(T) map[string]string) reply {
	query := c.request.URL.Query().Get("search")
	for _, term := range conjunction.Split(query, -1) {
		if term == "" {
			continue
		}
		parts := comparison.FindStringSubmatch(term)
		if parts == nil {
			return badRequest("Failed to parse the search '%s'", query)
		}
		items = slices.DeleteFunc(items, func(item T) bool { return attributes(item)[parts[1]] != parts[2] })
	}
	return page(c, items)
}

// deleteFrom deletes the item whose id is in the request's path.
func deleteFrom[T any](c *call, kind string, items *[]T, idOf func(T) string) reply {
	id := c.request.PathValue("id")
	before := len(*items)
	*items = slices.DeleteFunc(*items, func(item T) bool { return idOf(item) == id })
	if len(*items) == before {
		return notFound(kind, id)
	}
	return noContent
}
