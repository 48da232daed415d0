package ibm

import (
	"fmt"
	"strings"

	"gopkg.in/ini.v1"
	corev1 "k8s.io/api/core/v1"
)

// cloudSettings are the part of a cloud controller's configuration that the simulator acts on.
type cloudSettings struct {
	ClusterID string `ini:"clusterID"`
	Region    string `ini:"region"`
	VPC       string `ini:"g2VpcName"`
	Subnet    string `ini:"g2VpcSubnetNames"`
}

// parseCloudConfig returns nil for an empty configuration.
func parseCloudConfig(config []byte) *cloudSettings {
	if len(config) == 0 {
		return nil
	}
	var file struct {
		Provider cloudSettings `ini:"provider"`
	}
	_ = ini.MapTo(&file, config) // What cannot be read is then missing.
	return &file.Provider
}

func (c *cloudSettings) prefix() string { return "kube-" + c.ClusterID + "-" }

// loadBalancerName may be called on nil.
func (c *cloudSettings) loadBalancerName(service *corev1.Service) string {
	if c == nil {
		return fmt.Sprintf("kube-%.8s", service.UID)
	}
	return fmt.Sprintf("%.63s", c.prefix()+strings.ReplaceAll(string(service.UID), "-", ""))
}
