package notification

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/notification"
	"github.com/slipway-fleet/slipway/internal/fleet/revision"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// maxAge is how long a message is tried.
	maxAge     = 24 * time.Hour
	maxBackoff = 5 * time.Minute
	// slackInterval is Slack's limit for one webhook.
	slackInterval = time.Second
)

// updateReceivers brings each receiver's entry up to date with its sender. It returns the deliveries to start once the
// status is stored.
func (r *reconciler) updateReceivers(
	ctx context.Context, hub *fleetv1.Hub, state *fleetState, status *fleetv1.NotificationQueueStatus,
) ([]func(), error) {
	key := client.ObjectKeyFromObject(hub)
	wake := func() { r.waker.Wake(ctrl.Request{NamespacedName: key}) }
	senders := map[string]*sender{}
	var deliveries []func()
	for i, given := range hub.Spec.Notifications {
		entry := &status.Receivers[i]
		entry.Messages = slices.DeleteFunc(entry.Messages, func(m fleetv1.Message) bool {
			return time.Since(m.Time.Time) > maxAge
		})
		data, err := revision.ReadSecret(ctx, r.client, hub.Namespace, given.SecretRef, "notifications")
		if err != nil && !lifecycle.IsStalled(err) {
			return nil, err
		}
		receiver, invalid := notification.NewReceiver(given.Type, data, r.NoLoopback)
		if err == nil && invalid != nil {
			err = fmt.Errorf("its Secret cannot be used: %w", invalid)
		}

		s := state.senders[entry.Name]
		if s == nil {
			s = &sender{}
		}
		senders[entry.Name] = s
		s.update(entry, objectmeta.Hash(data))
		if err != nil {
			entry.Error = err.Error()
		} else if len(entry.Messages) > 0 {
			delivery := delivery{receiver: receiver, kind: given.Type, fleet: key.String(), message: entry.Messages[0]}
			deliveries = append(deliveries, func() { s.start(r.managerContext, delivery, wake) })
		}
	}

	state.senders = senders
	status.Receivers = slices.DeleteFunc(status.Receivers, func(entry fleetv1.ReceiverQueue) bool {
		return len(entry.Messages) == 0 && entry.Error == ""
	})
	return deliveries, nil
}

type delivery struct {
	receiver notification.Receiver
	kind     fleetv1.NotificationType
	fleet    string
	message  fleetv1.Message
}

// sender sends to one receiver in the background, one message at a time.
type sender struct {
	mu sync.Mutex
	// settings is a hash of the receiver's Secret.
	settings string
	busy     bool
	// sent is the ID of the last message that has been delivered.
	sent      string
	failures  int
	lastError string
	// gone is true once the receiver has asked for no more messages.
	gone      bool
	notBefore time.Time
}

// update drops from an entry what needs no more sending, and sets its error. A changed Secret starts afresh.
func (s *sender) update(entry *fleetv1.ReceiverQueue, settings string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.settings != settings {
		s.settings = settings
		s.failures = 0
		s.lastError = ""
		s.gone = false
		s.notBefore = time.Time{}
	}
	entry.Messages = slices.DeleteFunc(entry.Messages, func(m fleetv1.Message) bool { return s.gone || m.ID == s.sent })
	entry.Error = s.lastError
}

// start begins a delivery, unless one is under way or it is too early. wake is called when another may start.
func (s *sender) start(ctx context.Context, d delivery, wake func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy || s.gone || s.sent == d.message.ID || time.Now().Before(s.notBefore) {
		return
	}
	s.busy = true
	go func() {
		pause := s.record(d, d.receiver.Send(ctx, d.fleet, d.message))
		wake()
		time.AfterFunc(pause, wake)
	}()
}

// record notes the result of a delivery, and returns the time until the next may start.
func (s *sender) record(d delivery, err error) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busy = false

	var pause time.Duration
	if err == nil {
		s.sent = d.message.ID
		s.failures = 0
		s.lastError = ""
	} else {
		const maxDoublings = 10
		pause = min(time.Second<<min(s.failures, maxDoublings), maxBackoff)
		s.failures++
		s.lastError = err.Error()
	}
	if rejected, ok := errors.AsType[*notification.RejectedError](err); ok {
		s.gone = rejected.Status == http.StatusGone
		pause = max(pause, min(rejected.RetryAfter, time.Hour))
	}
	if d.kind == fleetv1.NotifySlack {
		pause = max(pause, slackInterval)
	}
	s.notBefore = time.Now().Add(pause)
	return pause
}
