package clustercache

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"

	"github.com/slipway-fleet/slipway/internal/fleet/chart"
	"github.com/slipway-fleet/slipway/internal/fleet/health"
	"github.com/slipway-fleet/slipway/internal/fleet/inventory"
	"github.com/slipway-fleet/slipway/internal/fleet/plan"
	"github.com/slipway-fleet/slipway/internal/fleet/render"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// Annotations that Slipway puts on an add-on's objects.
const (
	// AdoptedAnnotation is on objects that Slipway manages and did not create.
	AdoptedAnnotation = "slipway.dev/adopted"
	// ContentAnnotation holds the hash of an object that the agent applies, and so tells its revision.
	ContentAnnotation = "slipway.dev/content"
	// RemovedBySlipway is the value of the deletion-orphan annotation that keeps the agent from deleting an object.
	// The agent deletes in no order, and would delete volumes, adopted objects and other people's namespaces.
	RemovedBySlipway = "slipway.dev/removes-it"
)

// Object is a small summary of an object on a cluster.
type Object struct {
	UID   types.UID
	Owner objectmeta.Owner
	// Installer names another tool that the object belongs to, according to its labels and annotations.
	Installer string
	// Reconciler is the object of Flux or Argo CD that those name, if any.
	Reconciler Reconciler
	// HelmRelease is the namespace and name of the Helm release that the object belongs to, as namespace/name.
	HelmRelease string
	// HelmHook is true if the object is a chart's hook.
	HelmHook bool
	// HelmKeeps is true if Helm would never delete the object.
	HelmKeeps bool
	Adopted   bool
	// Keep is true if the object asks to outlive its add-on.
	Keep        bool
	Terminating bool

	// FieldsHash is a hash of the set of fields that Slipway owns.
	FieldsHash string
	// FieldsVersion is the API version in which Slipway has applied those fields.
	FieldsVersion string
	// HasHelmFields is true if Helm is one of the object's field managers.
	HasHelmFields bool
	// ContentHash is the hash of the content that the agent has applied.
	ContentHash string
	// LastEditor is the field manager other than Slipway that wrote last.
	LastEditor string
	// Scaled is true if the replicas have been set through the scale subresource.
	Scaled bool
	// OwnsReplicas is true if they are among Slipway's fields.
	OwnsReplicas bool

	Health health.Status
	// Writer is set on inventory Secrets.
	Writer types.UID

	resourceVersion string
	// deletedAt is when the object was deleted or lost its owner labels.
	deletedAt time.Time
}

// Summarize takes a whole object, or only its metadata.
func Summarize(object metav1.Object) Object {
	if crd, ok := object.(*apiextensionsv1.CustomResourceDefinition); ok {
		object = withoutSpec(crd)
	}
	annotations := object.GetAnnotations()
	orphanValue, hasOrphanAnnotation := annotations[addonv1alpha1.DeletionOrphanAnnotationKey]
	summary := Object{
		UID:             object.GetUID(),
		Owner:           objectmeta.OwnerOf(object),
		Reconciler:      reconcilerOf(object),
		HelmRelease:     helmReleaseOf(object),
		HelmHook:        annotations[chart.HookAnnotation] != "",
		HelmKeeps:       annotations["helm.sh/resource-policy"] == "keep",
		Adopted:         annotations[AdoptedAnnotation] == "true",
		Keep:            hasOrphanAnnotation && orphanValue != RemovedBySlipway,
		Terminating:     object.GetDeletionTimestamp() != nil,
		ContentHash:     annotations[ContentAnnotation],
		Writer:          types.UID(annotations[inventory.WriterAnnotation]),
		resourceVersion: object.GetResourceVersion(),
	}

	summary.Installer = summary.describeInstaller(object)
	if whole, ok := object.(*unstructured.Unstructured); ok {
		summary.Health = health.Of(whole)
	} else if summary.Terminating {
		summary.Health.Problem = "is being deleted"
	}
	summary.readManagedFields(object.GetManagedFields())
	return summary
}

// withoutSpec converts all that a summary needs of a CRD. The summary is then the same as that of its JSON.
func withoutSpec(crd *apiextensionsv1.CustomResourceDefinition) *unstructured.Unstructured {
	small := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: crd.ObjectMeta, Status: crd.Status}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(small) // This type always converts.
	converted := &unstructured.Unstructured{Object: content}
	converted.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind(render.CRDKind.Kind))
	return converted
}

func (o *Object) readManagedFields(entries []metav1.ManagedFieldsEntry) {
	var lastEdit time.Time
	for _, entry := range entries {
		if entry.Subresource == "scale" {
			o.Scaled = true
		}
		if slices.Contains(plan.HelmManagers, entry.Manager) {
			o.HasHelmFields = true
		}
		appliedBySlipway := entry.Manager == objectmeta.FieldManager &&
			entry.Operation == metav1.ManagedFieldsOperationApply
		switch {
		case appliedBySlipway && entry.FieldsV1 != nil:
			o.FieldsHash = fmt.Sprintf("%.8x", sha256.Sum256(entry.FieldsV1.GetRawBytes()))
			o.OwnsReplicas = bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:replicas"`))
			o.FieldsVersion = entry.APIVersion
		case entry.Subresource == "scale" && entry.Time == nil:
			o.LastEditor = entry.Manager // The API server gives such an entry no time.
		case entry.Subresource != "status" && entry.Time != nil && !entry.Time.Time.Before(lastEdit):
			o.LastEditor = entry.Manager
			lastEdit = entry.Time.Time
		}
	}
}

func helmReleaseOf(object metav1.Object) string {
	annotations := object.GetAnnotations()
	if name := annotations["meta.helm.sh/release-name"]; name != "" {
		return annotations["meta.helm.sh/release-namespace"] + "/" + name
	}
	return ""
}

func (o *Object) describeInstaller(object metav1.Object) string {
	switch {
	case o.Reconciler.Name != "":
		return o.Reconciler.String()
	case o.HelmRelease != "":
		return "the Helm release " + o.HelmRelease
	}
	return object.GetLabels()["app.kubernetes.io/managed-by"]
}
