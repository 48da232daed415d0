package simulator

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"
)

// Call is one simulated request. Its JSON form is a line of `slipway sim calls`.
type Call struct {
	Time         time.Time `json:"time"`
	Service      string    `json:"service"`
	Organization string    `json:"organization,omitempty"`
	// Key tells IBM Cloud API keys apart.
	Key    string `json:"key,omitempty"`
	Method string `json:"method"`
	Host   string `json:"host"`
	Path   string `json:"path"`
	Query  string `json:"query,omitempty"`
	// Action names a request to AWS, which has the same path for all.
	Action string          `json:"action,omitempty"`
	Status int             `json:"status"`
	Body   json.RawMessage `json:"body"`
}

// CallsFile is where the simulator in dir logs its calls, one a line. The file is rotated at 100 MB.
func CallsFile(dir string) string { return filepath.Join(dir, "calls.jsonl") }

type callLog struct{ file *lumberjack.Logger }

func openCalls(dir string) *callLog {
	return &callLog{&lumberjack.Logger{Filename: CallsFile(dir), MaxBackups: 1}}
}

func (l *callLog) add(call Call) { _ = json.NewEncoder(l.file).Encode(call) }

func (l *callLog) close() { _ = l.file.Close() }

// secretValue matches a JSON field that holds a secret.
var secretValue = regexp.MustCompile(
	`"(password|hashed_password|secret|client_secret|refresh_token|apikey|userData)"\s*:\s*"(\\.|[^"\\])*"`)

// maskedBody returns a request's body, or its form, as JSON without secrets.
func maskedBody(r *http.Request, body []byte) json.RawMessage {
	if !json.Valid(body) {
		form := map[string]string{}
		for key := range r.PostForm {
			form[key] = r.PostForm.Get(key)
		}
		if len(form) == 0 {
			return nil
		}
		body, _ = json.Marshal(form)
	}
	return withoutSecrets(body)
}

func withoutSecrets(body []byte) []byte { return secretValue.ReplaceAll(body, []byte(`"$1":"***"`)) }
