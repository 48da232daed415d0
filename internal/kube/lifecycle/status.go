package lifecycle

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func (l *Loop[T]) conditions(obj T) *[]metav1.Condition {
	if l.Status != nil {
		return &l.Status(obj).Conditions
	}
	return l.Conditions(obj)
}

func (l *Loop[T]) isReady(obj T) bool {
	return meta.IsStatusConditionTrue(*l.conditions(obj), ConditionReady)
}

// updateStatus records the outcome in obj's status. If that changes the status, it writes it and may emit an event.
func (l *Loop[T]) updateStatus(ctx context.Context, before, obj T, outcome Outcome) error {
	setOutcomeConditions(obj, l.conditions(obj), outcome)
	if outcome.State != StatePaused {
		if l.Status != nil {
			l.Status(obj).ObservedGeneration = obj.GetGeneration()
			l.Status(obj).LastHandledRequest = obj.GetAnnotations()[objectmeta.ReconcileRequest]
		}
		if l.Conclude != nil {
			l.Conclude(obj, outcome)
		}
	}

	shared := l.Shared != nil && l.Shared(obj)
	written, err := replaceStatus(ctx, l.client, before, obj, shared)
	if err != nil {
		return client.IgnoreNotFound(err)
	}

	l.tracker.markOutcome(obj, outcome)
	if written {
		l.emitEvent(obj, AssessConditions(before, *l.conditions(before)), outcome)
	}
	return nil
}

// emitEvent reports a change of state or reason. Waiting is normal, and gets no event.
func (l *Loop[T]) emitEvent(obj T, previous, outcome Outcome) {
	unchanged := outcome.State == previous.State && outcome.Reason == previous.Reason
	becameReady := outcome.State == StateReady && previous.State == StateWaiting
	if unchanged || outcome.State == StateWaiting || (becameReady && l.HighVolume) {
		return
	}

	eventType := corev1.EventTypeNormal
	if outcome.State == StateStalled || outcome.State == StateRetrying {
		eventType = corev1.EventTypeWarning
	}
	l.events.Eventf(obj, nil, eventType, outcome.Reason, "Reconcile", "%s", shorten(outcome.Message))
}

// replaceStatus writes obj's status if it differs from before's. A status that is shared with other controllers is
// written only over the resource version that was read.
func replaceStatus(
	ctx context.Context, c client.Client, before, obj client.Object, shared bool,
) (written bool, err error) {
	old, err := statusOf(before)
	if err != nil {
		return false, err
	}
	status, err := statusOf(obj)
	if err != nil {
		return false, err
	}
	if bytes.Equal(old, status) {
		return false, nil
	}

	guard := fmt.Sprintf(`{"op":"test","path":"/metadata/uid","value":%q}`, obj.GetUID())
	if shared {
		guard = fmt.Sprintf(`{"op":"replace","path":"/metadata/resourceVersion","value":%q}`, obj.GetResourceVersion())
	}
	patch := fmt.Appendf(nil, `[%s,{"op":"add","path":"/status","value":%s}]`, guard, status)
	return true, patchStatus(ctx, c, obj, client.RawPatch(types.JSONPatchType, patch))
}

// patchStatus asks for only the metadata in reply, which is far cheaper to encode and to decode.
func patchStatus(ctx context.Context, c client.Client, obj client.Object, patch client.Patch) error {
	kind, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return err
	}
	stored := &metav1.PartialObjectMetadata{}
	stored.SetGroupVersionKind(kind)
	stored.SetNamespace(obj.GetNamespace())
	stored.SetName(obj.GetName())
	if err := c.Status().Patch(ctx, stored, patch); err != nil {
		return err
	}
	obj.SetResourceVersion(stored.ResourceVersion)
	return nil
}

// statusOf encodes the field Status, which every kind with a Loop has.
func statusOf(obj client.Object) (json.RawMessage, error) {
	return json.Marshal(reflect.ValueOf(obj).Elem().FieldByName("Status").Addr().Interface())
}
