package history

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func (r *reconciler) storeSnapshot(
	ctx context.Context, record *fleetv1.AddOnHistory, number int32, content []byte,
) error {
	key := history.SecretKey(record, number)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name},
		Type:       history.SecretType,
	}
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, secret, func() error {
		if secret.Type != history.SecretType {
			return fmt.Errorf("the Secret %s is needed for a revision, and is somebody else's; rename that", key)
		}
		secret.Labels = map[string]string{history.Label: record.Name}
		secret.Data = map[string][]byte{history.DataKey: content}
		return controllerutil.SetOwnerReference(record, secret, r.client.Scheme())
	})
	return err
}

// deleteSnapshots deletes the snapshots of an add-on, except those of some entries.
func (r *reconciler) deleteSnapshots(
	ctx context.Context, from client.Reader, record *fleetv1.AddOnHistory, keep []fleetv1.HistoryEntry,
) error {
	var secrets corev1.SecretList
	labelled := client.MatchingLabels{history.Label: record.Name}
	if err := from.List(ctx, &secrets, client.InNamespace(record.Namespace), labelled); err != nil {
		return err
	}
	for i := range secrets.Items {
		secret := &secrets.Items[i]
		isOf := func(entry fleetv1.HistoryEntry) bool {
			return history.SecretKey(record, entry.Number).Name == secret.Name
		}
		if secret.Type != history.SecretType || slices.ContainsFunc(keep, isOf) {
			continue
		}
		if err := lifecycle.Delete(ctx, r.client, secret); err != nil {
			return err
		}
	}
	return nil
}
