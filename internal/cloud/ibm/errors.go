package ibm

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// readFailure reads the error responses of all the services, each of which has its own names for the same fields.
func readFailure(request *http.Request, content []byte, failure *cloud.Error) {
	var body struct {
		Description, Message, Error string
		ErrorMessage, ErrorCode     string
		Trace                       string
		TransactionID               string `json:"transaction_id"`
		Errors                      []json.RawMessage
	}
	_ = json.Unmarshal(content, &body) // Even after an error, the fields that have the expected type are filled in.

	failure.Reason = cmp.Or(body.Description, body.Message, body.ErrorMessage, body.Error)
	failure.Code = body.ErrorCode
	if len(body.Errors) > 0 {
		failure.Reason, failure.Code = readListedError(body.Errors[0])
	}
	failure.Operation = cmp.Or(body.Trace, body.TransactionID)

	var ofStorage struct {
		XMLName       xml.Name `xml:"Error"`
		Code, Message string
	}
	if xml.Unmarshal(content, &ofStorage) == nil {
		failure.Code = ofStorage.Code
		failure.Reason = ofStorage.Message
	}

	// A 404 with no reason is a proxy's.
	notFound := failure.Status == http.StatusNotFound || failure.Status == http.StatusGone
	failure.NotFound = notFound && failure.Reason != ""
	failure.Busy = isTemporaryRefusal(request, failure.Status)
}

// readListedError reads one item of the list "errors". CIS is documented to send strings there, and is a front for a
// service whose codes are numbers.
func readListedError(content json.RawMessage) (message, code string) {
	var item struct {
		Code    json.RawMessage
		Message string
	}
	if err := json.Unmarshal(content, &item); err != nil {
		item.Message = strings.Trim(string(content), `[]"`)
	}
	return item.Message, strings.Trim(string(item.Code), `"`)
}

type newResourceKey struct{}

// ForNewResource returns a context for calls about the tags of a resource that was created or tagged a moment ago.
// The tagging service may forbid those until it knows the resource, so that refusal counts as temporary.
func ForNewResource(ctx context.Context) context.Context {
	return context.WithValue(ctx, newResourceKey{}, true)
}

// isTemporaryRefusal tells a refusal that will pass, as of a network in use, from a lasting one, as of an overlapping
// address range.
func isTemporaryRefusal(request *http.Request, status int) bool {
	if status == http.StatusForbidden {
		return request.Context().Value(newResourceKey{}) != nil
	}
	if request.Method == http.MethodDelete {
		dhcpServerInUse := status == http.StatusBadRequest && strings.Contains(request.URL.Path, "/services/dhcp/")
		return status == http.StatusConflict || dhcpServerInUse
	}
	oneChangeAtATime := []string{"members", "cos-images", "pvm-instances", "connections"}
	return status == http.StatusConflict && slices.Contains(oneChangeAtATime, path.Base(request.URL.Path))
}

// unwrapSDK removes what the SDKs wrap a *cloud.Error in.
func unwrapSDK(err error) error {
	if failure, ok := errors.AsType[*cloud.Error](err); ok {
		return failure
	}
	return err
}
