package rosa

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
)

// reply is an HTTP status and a JSON document. The document is nil for status 204.
type reply struct {
	status   int
	document []byte
}

func jsonReply[T any](status int, document T) reply {
	content, _ := json.Marshal(document)
	return reply{status, content}
}

var noContent = reply{status: http.StatusNoContent}

type errorDocument struct {
	link
	Code      string         `json:"code"`
	Reason    string         `json:"reason"`
	Operation string         `json:"operation_id"`
	Details   []gateDocument `json:"details,omitempty"`
}

func newErrorDocument(status int, reason string) errorDocument {
	return errorDocument{
		link:      link{"Error", strconv.Itoa(status)},
		Code:      fmt.Sprint("CLUSTERS-MGMT-", status),
		Reason:    reason,
		Operation: newID(),
	}
}

func errorReply(status int, reason string) reply {
	return jsonReply(status, newErrorDocument(status, reason))
}

// Failure returns the body of a service's error response.
func Failure(service string, status int, reason string) []byte {
	if name, isAWS := strings.CutPrefix(service, AWSPrefix); isAWS {
		return amazon.Failure(name, "ServiceFailure", reason)
	}
	return errorReply(status, reason).document
}

func badRequest(format string, args ...any) reply {
	return errorReply(http.StatusBadRequest, fmt.Sprintf(format, args...))
}

func notFound(kind, id string) reply {
	return errorReply(http.StatusNotFound, fmt.Sprintf("%s '%s' not found", kind, id))
}

func conflict(format string, args ...any) reply {
	return errorReply(http.StatusConflict, fmt.Sprintf(format, args...))
}
