package lookup

import (
	"strconv"

	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// HostedClusterAnnotation marks an IBMPowerVSCluster that only builds the network of the HostedCluster that it
	// names. Such a cluster has no Cluster, and no load balancer of its own.
	HostedClusterAnnotation = "slipway.dev/hosted-cluster"
	// HostedClusterFinalizer keeps that network until the HostedCluster has deleted what it has there.
	HostedClusterFinalizer = "slipway.dev/in-use-by-hosted"
)

// IsForHostedCluster reports whether a cluster has HostedClusterAnnotation.
func IsForHostedCluster(cluster *powervsv1.IBMPowerVSCluster) bool {
	return cluster.Annotations[HostedClusterAnnotation] != ""
}

// IsExternal reports whether somebody else manages a cluster's infrastructure.
func IsExternal(cluster *powervsv1.IBMPowerVSCluster) bool {
	_, external := cluster.Annotations[clusterv1.ManagedByAnnotation]
	return external
}

// CreatesInfra reports whether a cluster asks for its infrastructure to be built.
func CreatesInfra(cluster *powervsv1.IBMPowerVSCluster) bool {
	creates, _ := strconv.ParseBool(cluster.Annotations[powervsv1.CreateInfraAnnotation])
	return creates
}

// SecretOf returns the name of the Secret with a cluster's credentials, or "" if it uses the hub's own.
func SecretOf(cluster *powervsv1.IBMPowerVSCluster) string {
	if cluster.Spec.CredentialsSecretRef == nil {
		return ""
	}
	return cluster.Spec.CredentialsSecretRef.Name
}

// SecretsOf is SecretOf for a deletion. It returns nothing if the cluster is already gone.
func SecretsOf(cluster *powervsv1.IBMPowerVSCluster) []string {
	if !lifecycle.Exists(cluster) {
		return nil
	}
	return []string{SecretOf(cluster)}
}
