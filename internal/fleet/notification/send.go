package notification

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/source"
)

const sendTimeout = 15 * time.Second

// Receiver is where messages go. Its URL is a secret, and is in none of its errors.
type Receiver struct {
	kind       fleetv1.NotificationType
	url        string
	signingKey []byte
	client     *http.Client
}

// NewReceiver reads a receiver from its Secret's data.
func NewReceiver(kind fleetv1.NotificationType, data map[string][]byte, noLoopback bool) (Receiver, error) {
	r := Receiver{kind: kind, url: strings.TrimSpace(string(data["url"]))}
	parsed, err := url.Parse(r.url)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "https" && parsed.Scheme != "http") {
		return r, errors.New("its key url must hold an address that starts with https://")
	}
	if kind == fleetv1.NotifyWebhook {
		encoded := strings.TrimPrefix(strings.TrimSpace(string(data["signingKey"])), "whsec_")
		r.signingKey, err = base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(r.signingKey) == 0 {
			return r, errors.New("its key signingKey must hold whsec_ followed by base64, " +
				"as from `echo whsec_$(openssl rand -base64 32)`")
		}
	}

	r.client, err = source.NewClient(data["ca.crt"], noLoopback)
	if err != nil {
		return r, err
	}
	r.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return r, nil
}

// RejectedError is an answer other than success.
type RejectedError struct {
	Status int
	// RetryAfter is how long the receiver has asked to be left alone, if at all.
	RetryAfter time.Duration
}

func (e *RejectedError) Error() string {
	return fmt.Sprintf("the receiver answered %d %s", e.Status, http.StatusText(e.Status))
}

// Send makes one attempt to deliver a message about a fleet.
func (r Receiver) Send(ctx context.Context, fleet string, message fleetv1.Message) error {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	body := r.encode(fleet, message)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.url, bytes.NewReader(body))
	if err != nil {
		return errors.New("its address is not valid")
	}
	request.Header.Set("Content-Type", "application/json")
	if r.kind == fleetv1.NotifyWebhook {
		sign(request.Header, r.signingKey, message.ID, body)
	}

	response, err := r.client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusOK && response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &RejectedError{Status: response.StatusCode, RetryAfter: time.Duration(seconds) * time.Second}
}

// payload is the body that a Webhook gets, as Standard Webhooks recommends it. It may only ever gain fields.
type payload struct {
	Type      fleetv1.EventType `json:"type"`
	Timestamp time.Time         `json:"timestamp"`
	Data      payloadData       `json:"data"`
}

type payloadData struct {
	Fleet    string `json:"fleet"`
	Message  string `json:"message"`
	AddOn    string `json:"addOn,omitempty"`
	Revision int32  `json:"revision,omitempty"`
	Commit   string `json:"commit,omitempty"`
}

type slackMessage struct {
	Text     string `json:"text"`
	Markdown bool   `json:"mrkdwn"`
}

// slackEscaper keeps text from a cluster or a commit from turning into a link or a mention.
var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func (r Receiver) encode(fleet string, message fleetv1.Message) []byte {
	// Nothing here can fail to marshal.
	if r.kind == fleetv1.NotifySlack {
		body, _ := json.Marshal(slackMessage{Text: slackEscaper.Replace("Fleet " + fleet + ": " + message.Text)})
		return body
	}
	body, _ := json.Marshal(payload{
		Type:      message.Type,
		Timestamp: message.Time.UTC(),
		Data: payloadData{
			Fleet:    fleet,
			Message:  message.Text,
			AddOn:    message.AddOn,
			Revision: message.Revision,
			Commit:   message.Commit,
		},
	})
	return body
}

// sign adds the headers of Standard Webhooks.
func sign(header http.Header, key []byte, id string, body []byte) {
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(id + "." + timestamp + "."))
	mac.Write(body)
	header.Set("Webhook-Id", id)
	header.Set("Webhook-Timestamp", timestamp)
	header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
}
