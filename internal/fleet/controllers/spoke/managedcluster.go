package spoke

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/klusterlet"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// observeManagedCluster returns the ManagedCluster with the Spoke's name, which may not exist yet. It stalls if
// another Spoke or another hub owns that ManagedCluster.
func (r *reconciler) observeManagedCluster(
	ctx context.Context, reader client.Reader, spoke *fleetv1.Spoke,
) (*ocmv1.ManagedCluster, error) {
	managed := &ocmv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: spoke.Name}}
	if err := reader.Get(ctx, client.ObjectKeyFromObject(managed), managed); err != nil {
		return managed, client.IgnoreNotFound(err)
	}
	if isUnowned(managed) {
		return managed, nil
	}
	return managed, r.checkOwner(spoke, "ManagedCluster", managed)
}

// isUnowned reports whether a ManagedCluster exists without owner labels, as one that was joined by hand does.
func isUnowned(managed *ocmv1.ManagedCluster) bool {
	return lifecycle.Exists(managed) && objectmeta.OwnerOf(managed).HubID == ""
}

func (r *reconciler) checkOwner(spoke *fleetv1.Spoke, kind string, obj client.Object) error {
	owner := objectmeta.OwnerOf(obj)
	switch {
	case !lifecycle.Exists(obj), owner == objectmeta.OwnerFor(r.HubID, spoke):
		return nil
	case owner.HubID == r.HubID:
		return lifecycle.Stalled(addon.ReasonNameTaken,
			"the cluster name %s belongs to Spoke %s; choose another, or drop that spoke", spoke.Name, owner.Key())
	}
	return lifecycle.Stalled(addon.ReasonNameTaken,
		"%s %s exists, and this hub did not create it; delete it, or choose another name", kind, obj.GetName())
}

// checkCanRegister returns nil if the ManagedCluster may be written. A new one needs valid inputs and, under
// Klusterlet delivery, a running cluster manager, whose webhooks complete it.
func (r *reconciler) checkCanRegister(
	spoke *fleetv1.Spoke, hub *fleetv1.Hub, managed *ocmv1.ManagedCluster, inputErr error,
) error {
	if objectmeta.OwnerOf(managed) == objectmeta.OwnerFor(r.HubID, spoke) {
		return nil
	}
	if inputErr != nil {
		return inputErr
	}
	return klusterlet.AwaitHub(hub)
}

// ensureManagedCluster claims the cluster's name, which is also the name of the namespace for its add-ons.
func (r *reconciler) ensureManagedCluster(
	ctx context.Context, spoke *fleetv1.Spoke, hub *fleetv1.Hub, managed *ocmv1.ManagedCluster, creds credentials,
) error {
	_, err := controllerutil.CreateOrUpdate(ctx, r.client, managed, func() error {
		return r.mutateManagedCluster(managed, spoke, hub, creds)
	})
	return err
}

func (r *reconciler) mutateManagedCluster(
	managed *ocmv1.ManagedCluster, spoke *fleetv1.Spoke, hub *fleetv1.Hub, creds credentials,
) error {
	if usesAgents(hub) && isUnowned(managed) {
		// The cluster may have been joined by hand. The join step verifies that it is the Spoke's cluster.
		metav1.SetMetaDataAnnotation(&managed.ObjectMeta, klusterlet.AdoptedAnnotation, klusterlet.Claimed)
	} else if err := r.checkOwner(spoke, "ManagedCluster", managed); err != nil {
		return err
	}

	if usesAgents(hub) && !hasAgent(managed) {
		metav1.SetMetaDataAnnotation(&managed.ObjectMeta, klusterlet.DeliveryAnnotation, klusterlet.Claimed)
	}
	if !klusterlet.IdentityUnverified(managed) {
		labels := lifecycle.Merge(spoke.Status.ClusterLabels, spoke.Spec.Labels)
		lifecycle.CopyMetadata(managed, labels, addon.AgentAnnotations(spoke.Spec.Klusterlet))
	}
	managed.Labels = lifecycle.Merge(managed.Labels, objectmeta.OwnerFor(r.HubID, spoke).Labels())
	if managed.Annotations[klusterlet.AdoptedAnnotation] != "" {
		return nil // The spec belongs to whoever joined the cluster.
	}

	if !hasAgent(managed) {
		managed.Spec.HubAcceptsClient = true
	}
	if hasAgent(managed) && usesAgents(hub) {
		if err := klusterlet.AnnotateForIRSA(managed, hub, spoke); err != nil {
			return err
		}
	}
	managed.Spec.ManagedClusterClientConfigs = nil
	if config := creds.target.Config; config != nil {
		managed.Spec.ManagedClusterClientConfigs = []ocmv1.ClientConfig{{URL: config.Host}}
	}
	return nil
}

// ensureNamespace creates the cluster's namespace on the hub. An existing namespace is used as it is: it gets no
// owner labels, and so is never deleted.
func (r *reconciler) ensureNamespace(ctx context.Context, spoke *fleetv1.Spoke) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: spoke.Name}}
	err := r.client.Get(ctx, client.ObjectKeyFromObject(namespace), namespace)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return err
	case !lifecycle.Exists(namespace):
		namespace.Labels = objectmeta.OwnerFor(r.HubID, spoke).Labels()
		return client.IgnoreAlreadyExists(r.client.Create(ctx, namespace))
	case !namespace.DeletionTimestamp.IsZero():
		return lifecycle.Waiting("NamespaceTerminating",
			"waiting for the hub's namespace %s to be deleted, to recreate it", spoke.Name)
	}
	return nil
}

// reportManagedCluster writes the status that an agent would write under Klusterlet delivery.
func (r *reconciler) reportManagedCluster(
	ctx context.Context, spoke *fleetv1.Spoke, managed *ocmv1.ManagedCluster, cluster remote.State,
) error {
	if hasAgent(managed) {
		return nil // The agent owns the status.
	}

	before := managed.DeepCopy()
	set := func(conditionType string, status metav1.ConditionStatus, reason, message string) {
		lifecycle.SetCondition(managed, &managed.Status.Conditions, conditionType, status, reason, message)
	}
	set(ocmv1.ManagedClusterConditionHubAccepted, metav1.ConditionTrue, "Accepted", "accepted for Direct delivery")
	if spoke.Status.Joined != nil {
		const message = "the hub delivers to it directly, with no agent"
		set(ocmv1.ManagedClusterConditionJoined, metav1.ConditionTrue, "Joined", message)
	} else {
		set(ocmv1.ManagedClusterConditionJoined, metav1.ConditionFalse, "NotReached", cluster.Cause)
	}
	if cluster.Phase == remote.Reachable {
		set(ocmv1.ManagedClusterConditionAvailable, metav1.ConditionTrue, "Reachable", "its API server answers")
	} else {
		set(ocmv1.ManagedClusterConditionAvailable, metav1.ConditionFalse, "Unreachable", cluster.Cause)
	}

	managed.Status.Version.Kubernetes = spoke.Status.Version
	if equality.Semantic.DeepEqual(before.Status, managed.Status) {
		return nil
	}
	return r.client.Status().Update(ctx, managed)
}
