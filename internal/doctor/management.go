package doctor

import (
	"context"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/version"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
)

// The oldest minor versions of a management cluster.
const (
	// oldestForClusterAPI is the oldest that serves the CRDs of the providers.
	oldestForClusterAPI = 29
	// oldestForHostedClusters is the oldest that serves those of hosted clusters.
	oldestForHostedClusters = 32
	// oldestSupported is the oldest that Cluster API supports.
	oldestSupported = 33
)

func (c *checker) checkManagementCluster(oldest uint) {
	if c.ManagementVersion != "" {
		c.check("management cluster", func() (string, error) { return checkVersion(c.ManagementVersion, oldest) })
	}
}

func checkVersion(running string, oldest uint) (string, error) {
	parsed, err := version.ParseGeneric(running)
	switch {
	case err != nil:
		return "", notChecked(err)
	case parsed.Minor() < oldest:
		return "", failuref("it runs Kubernetes %s; upgrade it to 1.%d or later", running, oldest)
	case parsed.Minor() < oldestSupported:
		return "", warningf("it runs Kubernetes %s, and Cluster API supports 1.%d and later", running, oldestSupported)
	}
	return "it runs Kubernetes " + running, nil
}

// checkStorage only warns, because volumes may have been made by hand.
func (c *checker) checkStorage(ctx context.Context, storage hostedv1.Storage) (string, error) {
	var classes storagev1.StorageClassList
	if err := c.objects.List(ctx, &classes); err != nil {
		return "", notChecked(err)
	}
	i := slices.IndexFunc(classes.Items, func(class storagev1.StorageClass) bool {
		if storage.ClassName != "" {
			return class.Name == storage.ClassName
		}
		return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true"
	})
	switch {
	case i >= 0:
		return "etcd's volumes come from the StorageClass " + classes.Items[i].Name, nil
	case storage.ClassName != "":
		return "", warningf("there is no StorageClass %s for etcd's volumes; "+
			"correct spec.controlPlane.storage.className", storage.ClassName)
	}
	return "", warningf("there is no default StorageClass for etcd's volumes; set spec.controlPlane.storage.className")
}
