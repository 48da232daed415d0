package ibm

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"strings"

	"k8s.io/apimachinery/pkg/util/uuid"
)

// reply is the response to a call. A check that passes returns the zero reply.
type reply struct {
	status int
	body   []byte
}

func (r reply) failed() bool { return r.status >= http.StatusMultipleChoices }

func (r reply) send(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

func jsonReply(status int, document any) reply { return reply{status: status, body: toJSON(document)} }

// toJSON is for the simulator's own types, which always marshal.
func toJSON(document any) []byte {
	content, _ := json.Marshal(document)
	return content
}

// Failure returns the body of an error response, in the format of a service.
func Failure(service string, status int, code, message string) []byte {
	trace := string(uuid.NewUUID())
	switch service {
	case serviceIAM:
		return toJSON(map[string]string{"errorCode": code, "errorMessage": message})
	case serviceController:
		return toJSON(map[string]string{"error_code": code, "message": message, "transaction_id": trace})
	case serviceCIS:
		const format = `{"success":false,"errors":[{"code":%d,"message":%s}],"result":null}`
		return fmt.Appendf(nil, format, status, toJSON(message))
	case ObjectStorage:
		return xmlReply(struct {
			XMLName       xml.Name `xml:"Error"`
			Code, Message string
		}{Code: code, Message: message}).body
	case servicePower:
		return toJSON(map[string]string{"error": strings.ToLower(http.StatusText(status)), "description": message})
	}
	return toJSON(map[string]any{"errors": []map[string]string{{"code": code, "message": message}}, "trace": trace})
}

func (c *call) fail(status int, code, format string, args ...any) reply {
	return reply{status: status, body: Failure(c.service, status, code, fmt.Sprintf(format, args...))}
}

func (c *call) invalid(format string, args ...any) reply {
	return c.fail(http.StatusBadRequest, "validation_failed", format, args...)
}

func (c *call) invalidBody(err error) reply { return c.invalid("the body is not valid: %v", err) }

func (c *call) notFound(kind, id string) reply {
	return c.fail(http.StatusNotFound, "not_found", "%s %s does not exist", kind, id)
}
