package layout

import (
	"cmp"
	"encoding/json"
	"strings"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

func cosInstance(cluster *powervsv1.IBMPowerVSCluster) powervsv1.CosInstance {
	return *cmp.Or(cluster.Spec.CosInstance, &powervsv1.CosInstance{})
}

// Storage returns the Object Storage instance for a cluster's Ignition files.
func Storage(cluster *powervsv1.IBMPowerVSCluster) Named {
	name := cosInstance(cluster).Name
	return Named{Name: cmp.Or(name, cluster.Name+"-cosinstance"), Given: name != ""}
}

// Bucket returns the place of those files in the instance with an id.
func Bucket(cluster *powervsv1.IBMPowerVSCluster, instance string) ibm.Place {
	spec := cosInstance(cluster)
	region := cmp.Or(spec.BucketRegion, cmp.Or(cluster.Spec.VPC, &powervsv1.VPC{}).Region)
	return ibm.BucketIn(instance, region, cmp.Or(spec.BucketName, cluster.Name+"-cosbucket"))
}

// StorageKeyName returns the name of the key that signs a cluster's URLs. A key takes no tags, so the name has to tell
// its owner.
func StorageKeyName(owner objectmeta.Owner) string { return "slipway-" + objectmeta.Hash(owner) }

// The folders of the Ignition files.
const (
	controlPlaneFolder = "control-plane/"
	nodeFolder         = "node/"
)

// IgnitionKey returns the key of a machine's file. The hash keeps apart the machines of clusters that share a bucket.
func IgnitionKey(machine objectmeta.Owner, controlPlane bool) string {
	name := machine.Name + "-" + objectmeta.Hash(machine)
	if controlPlane {
		return controlPlaneFolder + name
	}
	return nodeFolder + name
}

// IsIgnitionKey reports whether an object is in one of the folders of those files.
func IsIgnitionKey(key string) bool {
	return strings.HasPrefix(key, controlPlaneFolder) || strings.HasPrefix(key, nodeFolder)
}

// IgnitionPointer returns the user data that has Ignition read its configuration from a URL.
func IgnitionPointer(spec powervsv1.Ignition, url string) ([]byte, error) {
	var pointer struct {
		Ignition struct {
			Version string `json:"version"`
			Config  struct {
				Replace struct {
					Source string `json:"source"`
				} `json:"replace"`
			} `json:"config"`
		} `json:"ignition"`
	}
	pointer.Ignition.Version = spec.Version + ".0"
	pointer.Ignition.Config.Replace.Source = url
	return json.Marshal(pointer)
}
