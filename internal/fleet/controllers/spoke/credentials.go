package spoke

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// credentials are the result of resolving an Access: a way to reach a cluster, or the reason why there is none.
type credentials struct {
	fleetv1.Access
	// target has a Config if the cluster can be dialed. Otherwise unavailable says why not.
	target      remote.Target
	unavailable remote.State
	// clusterName names the Cluster API Cluster that issued the kubeconfig, if there is one.
	clusterName string
	// kubeconfig is the content from which target was parsed.
	kubeconfig []byte
}

// missing returns credentials that are not there yet, or no longer.
func (c credentials) missing(phase remote.Phase, format string, args ...any) credentials {
	c.unavailable = remote.State{Phase: phase, Cause: fmt.Sprintf(format, args...)}
	return c
}

// refused returns credentials that cannot be used until the user corrects them.
func (c credentials) refused(format string, args ...any) credentials {
	c.unavailable = remote.State{Phase: remote.Unreachable, Refused: true, Cause: fmt.Sprintf(format, args...)}
	return c
}

// resolveCredentials finds and parses the kubeconfig that access refers to.
func (r *reconciler) resolveCredentials(
	ctx context.Context, spoke *fleetv1.Spoke, access fleetv1.Access,
) (credentials, error) {
	creds := credentials{Access: access}
	creds.target.ExpectsNodes = addon.ExpectsNodes(spoke.Spec.SpokeCluster, &clusterv1.Cluster{})
	location, inSecret := addon.LocateKubeconfig(spoke.Namespace, access)
	if !inSecret {
		if err := r.Loader.Tenancy.CheckInCluster(spoke.Namespace); err != nil {
			return creds.refused("%v", err), nil
		}
		creds.target.Config = r.inCluster
		creds.target.Fingerprint = "inCluster"
		return creds, nil
	}

	creds.target.KubeconfigNamespace = location.Secret.Namespace
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: location.Secret.Namespace}}
	if err := r.secretReader(spoke).Get(ctx, location.Secret, secret); client.IgnoreNotFound(err) != nil {
		return creds, err
	}
	if err := r.Loader.Tenancy.CheckKubeconfig(spoke.Namespace, secret); err != nil {
		return creds.refused("%v", err), nil
	}
	if secret.Labels[objectmeta.Imported] == "" {
		creds.clusterName = sourceClusterName(spoke, access, secret)
	}
	if creds.clusterName == "" {
		return creds.withKubeconfigFrom(secret, location), nil
	}

	cluster, err := r.getCluster(ctx, client.ObjectKey{Namespace: location.Secret.Namespace, Name: creds.clusterName})
	if err != nil {
		return creds, err
	}
	creds.target.ExpectsNodes = addon.ExpectsNodes(spoke.Spec.SpokeCluster, cluster)
	return creds.withCluster(cluster, secret, location), nil
}

// getCluster returns an empty Cluster if it does not exist, or if the hub has no Cluster API.
func (r *reconciler) getCluster(ctx context.Context, key client.ObjectKey) (*clusterv1.Cluster, error) {
	cluster := &clusterv1.Cluster{}
	if r.NoClusterAPI {
		return cluster, nil
	}
	return cluster, client.IgnoreNotFound(r.client.Get(ctx, key, cluster))
}

// secretReader returns the cache, or the API server after a reconcile request. Such a request may follow a change to
// the Secret so closely that the cache does not have the change yet.
func (r *reconciler) secretReader(spoke *fleetv1.Spoke) client.Reader {
	if lifecycle.Requested(spoke, spoke.Status.Status) {
		return r.apiReader
	}
	return r.client
}

// sourceClusterName names the Cluster that a kubeconfig Secret comes from. If the Secret was deleted with its
// Cluster, the Spoke's status still has the name.
func sourceClusterName(spoke *fleetv1.Spoke, access fleetv1.Access, secret *corev1.Secret) string {
	if !lifecycle.Exists(secret) {
		for _, joined := range []*fleetv1.JoinedCluster{spoke.Status.Joined, spoke.Status.Host} {
			if joined != nil && equality.Semantic.DeepEqual(joined.Access, access) {
				return joined.Cluster
			}
		}
	}
	if access.ClusterRef != nil {
		return access.ClusterRef.Name
	}
	return secret.Labels[clusterv1.ClusterNameLabel]
}

// withCluster completes credentials that come from a Cluster. Either object is empty if it does not exist.
func (c credentials) withCluster(
	cluster *clusterv1.Cluster, secret *corev1.Secret, location addon.KubeconfigLocation,
) credentials {
	c.target.Hint = cluster.ResourceVersion
	switch {
	case !cluster.DeletionTimestamp.IsZero():
		return c.missing(remote.Absent, "Cluster %s is being deleted", c.clusterName)
	case !lifecycle.Exists(cluster) && !lifecycle.Exists(secret):
		return c.missing(remote.Absent, "waiting for a Cluster or an imported cluster named %s", c.clusterName)
	case !lifecycle.Exists(secret):
		return c.missing(remote.Unreachable, "waiting for Cluster %s to be provisioned", c.clusterName)
	case !lifecycle.Exists(cluster):
		c.clusterName = "" // The kubeconfig was copied here without its Cluster.
	}
	return c.withKubeconfigFrom(secret, location)
}

func (c credentials) withKubeconfigFrom(secret *corev1.Secret, location addon.KubeconfigLocation) credentials {
	if !lifecycle.Exists(secret) {
		return c.missing(remote.Unreachable, "waiting for Secret %s, which should hold its kubeconfig", location.Secret)
	}
	content, hasKey := secret.Data[location.Key]
	if !hasKey {
		return c.refused("Secret %s has no key %q; add it, or set kubeconfigKey to one of %q",
			location.Secret, location.Key, slices.Sorted(maps.Keys(secret.Data)))
	}
	config, err := kubeconfig.ParseForDelivery(content, location.Context)
	if err != nil {
		return c.refused("key %s of Secret %s %v", location.Key, location.Secret, err)
	}

	c.kubeconfig = content
	c.target.Config = config
	c.target.Fingerprint = fmt.Sprintf("%x %s", sha256.Sum256(content), location.Context)
	return c
}
