package applier

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/helmrecord"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// helmRelease is what Helm has stored of a release on a cluster. It is zero if there are no records.
type helmRelease struct {
	secrets []corev1.Secret
	history helmrecord.History
	// lastNumber is that of the last revision, even if its record cannot be read.
	lastNumber int
	// unreadable is the error of such a record.
	unreadable error
}

// readHelmRelease reads the records of a release, which is named as in namespace/name.
func (t *target) readHelmRelease(ctx context.Context, release string) (helmRelease, error) {
	namespace, name, _ := strings.Cut(release, "/")
	options := metav1.ListOptions{LabelSelector: helmrecord.Selector + ",name=" + name}
	list, err := t.cluster.Client(clustercache.Secrets, metav1.NamespaceAll).List(ctx, options)
	if apierrors.IsForbidden(err) && t.account() != "" {
		list, err = t.cluster.Client(clustercache.Secrets, namespace).List(ctx, options)
	}
	var secrets corev1.SecretList
	if err == nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &secrets)
	}
	if err != nil {
		return helmRelease{}, fmt.Errorf("listing the records of the Helm release %s: %w", release, err)
	}

	var found helmRelease
	for _, secret := range secrets.Items {
		record, err := helmrecord.Decode(&secret)
		switch {
		case err == nil && record.Namespace == namespace:
			found.history = append(found.history, record)
		case err != nil && secret.Namespace == namespace:
			found.unreadable = err
		default:
			continue
		}
		number, _ := strconv.Atoi(secret.Labels["version"])
		found.lastNumber = max(found.lastNumber, number)
		found.secrets = append(found.secrets, secret)
	}
	return found, nil
}

// checkSettled refuses a release of which it is not certain which objects it has.
func (r helmRelease) checkSettled() error {
	last := r.history.Last()
	switch {
	case r.unreadable != nil:
		return lifecycle.Stalled("BadHelmRelease", "%v; restore it, or delete it", r.unreadable).
			CheckAfter(stalledRecheck)
	case last.IsBusy():
		return lifecycle.Stalled("HelmReleaseBusy",
			"the Helm release %s is %s; let Helm finish, or run `helm rollback`",
			last.Release(), last.Info.Status).CheckAfter(stalledRecheck)
	}
	return nil
}

func recordID(secret corev1.Secret) render.ID {
	return render.ID{Kind: render.SecretKind.Kind, Namespace: secret.Namespace, Name: secret.Name}
}

// backupID identifies the copy of a record. Helm finds records by their labels and names, and the copy has neither.
func backupID(secret corev1.Secret) render.ID {
	id := recordID(secret)
	id.Name = "slipway.helm-release." + strings.TrimPrefix(secret.Name, "sh.helm.release.v1.")
	return id
}

// steps previews moveHelmRecords.
func (r helmRelease) steps() []Step {
	var steps []Step
	for _, secret := range r.secrets {
		note := "is renamed to " + backupID(secret).Name + ", so that Helm forgets the release"
		steps = append(steps, Step{Action: plan.TakeOver, ID: recordID(secret), Note: note})
	}
	return steps
}

// moveHelmRecords puts a release's records where Helm does not look, since `helm uninstall` deletes whatever they list.
// The copies are deleted with the add-on. From now on only the inventory lists the release's leftovers.
func (w objectWriter) moveHelmRecords(ctx context.Context, release helmRelease, leftovers inventory.Entries) error {
	if len(release.secrets) == 0 {
		return nil
	}

	maps.Copy(w.inventory.Entries, leftovers)
	for _, secret := range release.secrets {
		id := backupID(secret)
		w.inventory.Entries[id] = inventory.Entry{ID: id, Version: "v1", Hash: inventory.HookHash}
	}
	if err := w.inventory.save(ctx); err != nil {
		return err
	}

	return inParallel(release.secrets, func(secret corev1.Secret) error {
		backup := inventory.Entry{ID: backupID(secret), Version: "v1"}.Stub()
		backup.SetLabels(w.owner().Labels())
		backup.Object["data"] = map[string]any{"release": base64.StdEncoding.EncodeToString(secret.Data["release"])}
		if _, err := w.cluster.Apply(ctx, clustercache.Secrets, backup); err != nil {
			return objectError(backupID(secret), err)
		}
		return deleteByUID(ctx, w.cluster, clustercache.Secrets, recordID(secret), secret.UID)
	})
}
