package addon

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/util/secret"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

// InUseFinalizer keeps a Secret for as long as a Spoke needs it to clean up its cluster.
const InUseFinalizer = "slipway.dev/in-use"

// KubeconfigLocation says where a cluster's kubeconfig is stored on the hub.
type KubeconfigLocation struct {
	Secret  types.NamespacedName
	Key     string
	Context string
}

// ClusterKubeconfig is where Cluster API and `slipway import` keep a cluster's kubeconfig.
func ClusterKubeconfig(namespace, cluster string) KubeconfigLocation {
	return KubeconfigLocation{
		Secret: types.NamespacedName{Namespace: namespace, Name: secret.Name(cluster, secret.Kubeconfig)},
		Key:    secret.KubeconfigDataName,
	}
}

// LocateKubeconfig finds the kubeconfig of a Spoke in namespace. There is none for the hub itself.
func LocateKubeconfig(namespace string, access fleetv1.Access) (KubeconfigLocation, bool) {
	if access.ClusterRef != nil {
		return ClusterKubeconfig(namespace, access.ClusterRef.Name), true
	}
	if access.Kubeconfig == nil || access.Kubeconfig.SecretReference == nil {
		return KubeconfigLocation{}, false
	}
	reference := access.Kubeconfig.SecretReference
	return KubeconfigLocation{
		Secret:  types.NamespacedName{Namespace: cmp.Or(reference.Namespace, namespace), Name: reference.Name},
		Key:     cmp.Or(reference.KubeconfigKey, "kubeconfig"),
		Context: access.Kubeconfig.Context,
	}, true
}

// IsHosted reports whether a spoke's klusterlet runs on another cluster. The spoke's Access then leads to that host.
func IsHosted(spoke fleetv1.SpokeCluster) bool {
	klusterlet := spoke.Klusterlet
	return klusterlet != nil &&
		klusterlet.Mode == string(operatorv1.InstallModeHosted) &&
		klusterlet.ManagedClusterKubeconfig != nil
}

// AccessOf returns the credentials for the cluster that gets a spoke's add-ons.
func AccessOf(spoke fleetv1.SpokeCluster) fleetv1.Access {
	if IsHosted(spoke) {
		return fleetv1.Access{Kubeconfig: (*fleetv1.Kubeconfig)(spoke.Klusterlet.ManagedClusterKubeconfig)}
	}
	return spoke.Access
}

// Accesses returns the credentials that a Spoke needs: those in its spec, and those that last reached its clusters.
func Accesses(spoke *fleetv1.Spoke) []fleetv1.Access {
	accesses := []fleetv1.Access{spoke.Spec.Access}
	if IsHosted(spoke.Spec.SpokeCluster) {
		accesses = append(accesses, AccessOf(spoke.Spec.SpokeCluster))
	}
	for _, reached := range []*fleetv1.JoinedCluster{spoke.Status.Joined, spoke.Status.Host} {
		if reached != nil {
			accesses = append(accesses, reached.Access)
		}
	}
	return accesses
}

// UserOf returns a Spoke that needs a kubeconfig Secret, or nil. It prefers a Spoke that is not terminating.
func UserOf(ctx context.Context, hub client.Reader, kubeconfig types.NamespacedName) (*fleetv1.Spoke, error) {
	var spokes fleetv1.SpokeList
	if err := hub.List(ctx, &spokes); err != nil {
		return nil, err
	}

	var user *fleetv1.Spoke
	for i := range spokes.Items {
		spoke := &spokes.Items[i]
		if usesKubeconfig(spoke, kubeconfig) && (user == nil || spoke.DeletionTimestamp.IsZero()) {
			user = spoke
		}
	}
	return user, nil
}

func usesKubeconfig(spoke *fleetv1.Spoke, kubeconfig types.NamespacedName) bool {
	return slices.ContainsFunc(Accesses(spoke), func(access fleetv1.Access) bool {
		location, _ := LocateKubeconfig(spoke.Namespace, access)
		return location.Secret == kubeconfig
	})
}

// HubOf names the Hub that a Spoke joins.
func HubOf(spoke *fleetv1.Spoke) types.NamespacedName {
	namespace := cmp.Or(spoke.Spec.HubRef.Namespace, spoke.Namespace)
	return types.NamespacedName{Namespace: namespace, Name: spoke.Spec.HubRef.Name}
}

// ClusterName returns the name under which a Spoke's cluster is listed in its fleet.
func ClusterName(spoke *fleetv1.Spoke) string { return cmp.Or(spoke.Spec.ClusterName, spoke.Name) }

// ExpectsNodes reports whether a spoke's cluster will get nodes while it has none. cluster is the Cluster API Cluster
// that its kubeconfig comes from, and is empty if there is none. Any other cluster may scale from zero.
func ExpectsNodes(spoke fleetv1.SpokeCluster, cluster *clusterv1.Cluster) bool {
	// The hub is either embedded, and never has nodes, or has the node on which the manager runs.
	isHub := spoke.Kubeconfig != nil && spoke.Kubeconfig.InCluster && !IsHosted(spoke)
	if spoke.NoNodes || isHub {
		return false
	}
	if cluster.UID == "" {
		return true
	}

	workers := cluster.Status.Workers
	return workers != nil && ptr.Deref(workers.DesiredReplicas, 0) > 0
}
