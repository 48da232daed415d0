package ibm

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// call is one request of one account.
type call struct {
	*account
	*http.Request
	service string
	body    []byte
	// iamID is that of the caller, if it is a service ID.
	iamID string
}

type handler func(*call) reply

// route gives the handler for a pattern of http.ServeMux. A wildcard in the path is named after the kind of its id.
type route struct {
	method, path string
	handle       handler
}

func (s *Service) serve(service string, tables ...[]route) http.Handler {
	mux := http.NewServeMux()
	for _, route := range slices.Concat(tables...) {
		mux.HandleFunc(route.method+" "+route.path, func(w http.ResponseWriter, request *http.Request) {
			s.dispatch(&call{Request: request, service: service}, route.handle).send(w)
		})
	}
	return mux
}

// dispatch makes the checks that all requests share, and runs the handler on the caller's account.
func (s *Service) dispatch(c *call, handle handler) reply {
	caller, err := s.authenticate(c.Request)
	if err != nil {
		return c.fail(http.StatusUnauthorized, "not_authorized", "the token is not valid")
	}
	c.body, _ = io.ReadAll(c.Body)
	if c.service == serviceVPC || c.service == serviceTransit {
		if _, err := time.Parse(time.DateOnly, c.query("version")); err != nil {
			return c.fail(http.StatusBadRequest, "missing_version", "the query parameter version is required")
		}
	}

	var result reply
	err = s.withAccount(caller.Account.BSS, func(a *account) {
		c.account = a
		c.iamID = caller.IAMID
		if a.forbids(caller.Subject, c.service) || !c.isAllowed() {
			result = c.fail(http.StatusForbidden, "not_authorized", "the caller is not authorized to use %s", c.service)
			return
		}
		result = handle(c)
	})
	if err != nil {
		return c.fail(http.StatusInternalServerError, "internal_error", "%v", err)
	}
	return result
}

func (c *call) query(name string) string { return c.URL.Query().Get(name) }

// queryInt returns 0 for a parameter that is absent, negative or not a number.
func (c *call) queryInt(name string) int {
	value, _ := strconv.Atoi(c.query(name))
	return max(value, 0)
}

// region returns the region whose endpoint was called.
func (c *call) region() string { return strings.Split(c.Host, ".")[0] }
