package applier

import (
	"context"
	"encoding/json"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/slipway-fleet/slipway/internal/fleet/clustercache"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/unstructuredmeta"
)

// maxCures bounds the attempts to get one apply accepted. An API server may name further fields after each.
const maxCures = 3

const noteObstacles = "fields that others have set, and that conflict with it, are removed"

var replicasPath = fieldpath.MakePathOrDie("spec", "replicas")

// update is the server-side apply of one change. An apply removes only the fields that Slipway alone owns, so the
// update first settles who owns those that have to go, or have to stay. The content changes in one write.
type update struct {
	change
	cluster  *clustercache.Cluster
	resource remote.Resource
	// object is what is sent.
	object      *unstructured.Unstructured
	predecessor plan.Succession
	// yieldsReplicas is true if the replicas pass from the manifest to an autoscaler.
	yieldsReplicas bool
}

func (t *target) newUpdate(c change, resource remote.Resource, changes applyPlan) update {
	u := update{change: c, cluster: t.cluster, resource: resource, object: t.objectToApply(c, changes)}
	if c.exists && !changes.entries[c.ID].ByAgent {
		u.predecessor = predecessorOf(c, changes)
		u.yieldsReplicas = changes.yielded.Has(c.ID)
	}
	return u
}

// predecessorOf says whose fields of an existing object count as an earlier revision of it. Under adopt those are only
// Helm's, and only if the add-on continues that release. Any other manifest may describe just a part of the object.
func predecessorOf(c change, changes applyPlan) plan.Succession {
	if c.takesOver {
		return plan.InheritFromInstaller
	}

	continuesRelease := changes.helmRelease != "" && c.live.HelmRelease == changes.helmRelease
	isNamespace := c.ID.GroupKind() == render.NamespaceKind
	if !changes.entries[c.ID].Adopted || !continuesRelease || !c.live.HasHelmFields || c.drifted || isNamespace {
		return plan.InheritNothing
	}
	// An adopted object goes back to Helm when the add-on is removed, and needs Helm's marks then.
	return plan.InheritFromHelm
}

func (u update) client() dynamic.ResourceInterface {
	return u.cluster.Client(u.resource, u.ID.Namespace)
}

func (u update) inherits() bool { return u.predecessor != plan.InheritNothing }

// apply returns the API server's own error if it refuses the object.
func (u update) apply(ctx context.Context) (clustercache.Object, error) {
	changesVersion := u.live.FieldsVersion != "" && u.live.FieldsVersion != u.object.GetAPIVersion()
	if u.exists && (u.inherits() || u.yieldsReplicas || changesVersion) {
		_, err := u.editOwners(ctx, func(owners *plan.FieldOwners, _ *unstructured.Unstructured) {
			u.replaceRemovedVersions(ctx, owners)
			owners.Inherit(u.predecessor)
			if u.yieldsReplicas {
				owners.Disown(replicasPath)
			}
		})
		if err != nil {
			return clustercache.Object{}, err
		}
	}

	live, refusal := u.send(ctx)
	for range maxCures {
		if !u.exists || !rejectsFields(refusal) && !isUnexplained(refusal) {
			break
		}
		edited, err := u.editOwners(ctx, func(owners *plan.FieldOwners, current *unstructured.Unstructured) {
			u.cure(ctx, owners, current, refusal)
		})
		if err != nil {
			return live, err
		}
		if edited == nil {
			break
		}
		live, refusal = u.send(ctx)
	}
	return live, refusal
}

// cure edits the owners so that the apply passes, if only what others have left in the object keeps it from that.
func (u update) cure(ctx context.Context, owners *plan.FieldOwners, live *unstructured.Unstructured, refusal error) {
	if isUnexplained(refusal) {
		u.replaceRemovedVersions(ctx, owners)
		return
	}
	obstacles := owners.Obstacles(u.object, live, causesOf(statusOf(refusal)))
	if obstacles.Empty() {
		return
	}
	if _, err := u.dryRunAlone(ctx, live); err == nil {
		owners.Take(obstacles)
	}
}

func (u update) replaceRemovedVersions(ctx context.Context, owners *plan.FieldOwners) {
	served := u.object.GetAPIVersion()
	for _, version := range owners.APIVersions() {
		if version != served && u.cluster.HasRemoved(ctx, schema.FromAPIVersionAndKind(version, u.ID.Kind)) {
			owners.ReplaceAPIVersion(version, served)
		}
	}
}

// editOwners changes the object's managedFields and nothing else. It returns nil if there was nothing to change.
func (u update) editOwners(
	ctx context.Context, edit func(*plan.FieldOwners, *unstructured.Unstructured),
) (edited *clustercache.Object, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := u.client().Get(ctx, u.ID.Name, metav1.GetOptions{})
		if err != nil || live.GetUID() != u.live.UID {
			return err // The apply fails for an object that has been replaced.
		}
		owners, err := plan.FieldOwnersOf(live)
		if err != nil {
			return err
		}

		edit(owners, live)
		if owners.Changed {
			edited, err = u.writeOwners(ctx, owners, live.GetResourceVersion())
		}
		return err
	})
	return edited, err
}

func (u update) writeOwners(
	ctx context.Context, owners *plan.FieldOwners, resourceVersion string,
) (*clustercache.Object, error) {
	entries, err := owners.Entries()
	if err != nil {
		return nil, err
	}
	patch, err := json.Marshal(map[string]any{
		"metadata": map[string]any{"resourceVersion": resourceVersion, "managedFields": entries},
	})
	if err != nil {
		return nil, err
	}

	patched, err := u.cluster.MergePatch(ctx, u.resource, u.ID, patch)
	if err != nil {
		return nil, err
	}
	return &patched, nil
}

// dryRun predicts apply. A dry run cannot build on another, so it tries the expected object as a whole wherever apply
// would edit the owners.
func (u update) dryRun(ctx context.Context) (result trial, err error) {
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		result, err = u.dryRunOnce(ctx)
		return err
	})
	return result, err
}

func (u update) dryRunOnce(ctx context.Context) (trial, error) {
	var err error
	u.object, err = u.withIgnoredValues(ctx)
	if err != nil {
		return trial{}, err
	}
	if u.yieldsReplicas {
		live, err := u.client().Get(ctx, u.ID.Name, metav1.GetOptions{})
		if err != nil {
			return trial{}, err
		}
		u.object = withReplicasOf(u.object, live)
	}

	applied, err := u.cluster.DryRunApply(ctx, u.resource, u.object)
	if u.exists && rejectsFields(err) {
		return u.dryRunCured(ctx, err)
	}
	if err != nil || !u.inherits() {
		return trial{after: applied}, err
	}

	expected, err := plan.WithoutInherited(applied, u.predecessor)
	if err != nil || reflect.DeepEqual(expected, applied) {
		return trial{after: applied}, err
	}
	applied, err = u.dryRunReplace(ctx, expected)
	return trial{after: applied}, err
}

// dryRunCured returns the refusal unless apply can cure it.
func (u update) dryRunCured(ctx context.Context, refusal error) (trial, error) {
	live, err := u.client().Get(ctx, u.ID.Name, metav1.GetOptions{})
	if err != nil {
		return trial{}, err
	}
	owners, err := plan.FieldOwnersOf(live)
	if err != nil {
		return trial{}, err
	}
	if owners.Obstacles(u.object, live, causesOf(statusOf(refusal))).Empty() {
		owners.Inherit(u.predecessor)
		if !owners.Changed {
			return trial{}, refusal
		}
	}

	after, err := u.dryRunAlone(ctx, live)
	if isRejection(err) {
		return trial{}, refusal
	}
	return trial{after: after, note: noteObstacles}, err
}

// dryRunAlone tries the object in the place of the live one. That passes if it is valid, and changes nothing immutable.
func (u update) dryRunAlone(ctx context.Context, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	alone := withReplicasOf(u.object, live)
	plan.KeepIgnored(alone, live, u.Ignored)
	alone.SetResourceVersion(live.GetResourceVersion())
	alone.SetFinalizers(live.GetFinalizers())
	alone.SetOwnerReferences(live.GetOwnerReferences())
	unstructuredmeta.AddLabels(alone, lifecycle.Merge(live.GetLabels(), alone.GetLabels()))
	unstructuredmeta.AddAnnotations(alone, lifecycle.Merge(live.GetAnnotations(), alone.GetAnnotations()))
	return u.dryRunReplace(ctx, alone)
}

func (u update) dryRunReplace(
	ctx context.Context, object *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	return u.client().Update(ctx, object, metav1.UpdateOptions{
		DryRun:          []string{metav1.DryRunAll},
		FieldManager:    objectmeta.FieldManager,
		FieldValidation: metav1.FieldValidationStrict,
	})
}

// needsNewObject reports whether a refusal is about an immutable field: the object could be created as it is.
func (u update) needsNewObject(ctx context.Context, refusal error) bool {
	if !u.exists || !rejectsFields(refusal) {
		return false
	}
	err := dryRunCreate(ctx, u.cluster, u.resource, u.object)
	return err == nil || apierrors.IsAlreadyExists(err)
}

// withReplicasOf returns a copy of an object, with the live object's replicas unless it sets its own.
func withReplicasOf(object, live *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	replicas, isSet, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	if isSet && !setsReplicas(object) {
		_ = unstructured.SetNestedField(object.Object, replicas, "spec", "replicas")
	}
	return object
}
