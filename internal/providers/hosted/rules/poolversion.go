package rules

import (
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// maxKubeletSkew is how many minor versions a kubelet may be behind its control plane.
const maxKubeletSkew = 3

// MachineVersion returns the version for a pool's machines. A new version replaces them and installs nothing, since the
// kubelet is in the image. So a pool without spec.version follows the control plane only when it is replaced anyway.
func MachineVersion(specVersion, controlPlane string, before, after clusterv1.MachineSpec) string {
	isReplaced := before.InfrastructureRef != after.InfrastructureRef ||
		before.Bootstrap.ConfigRef != after.Bootstrap.ConfigRef
	switch {
	case specVersion != "":
		return specVersion
	case isReplaced || before.Version == "":
		return controlPlane
	}
	return before.Version
}

// CheckPoolVersion refuses a spec.version that the control plane does not support. If the control plane is on its way
// to that version, the pool waits.
func CheckPoolVersion(specVersion string, parents *PoolParents) error {
	err := CheckKubelet(specVersion, parents.ControlPlane.Status.Version)
	if err != nil && CheckKubelet(specVersion, parents.Hosted.Spec.Version) == nil {
		return lifecycle.Waiting("NoCluster", "waiting for the control plane to reach %s", parents.Hosted.Spec.Version)
	}
	return err
}

// CheckKubelet applies Kubernetes' version skew policy. It passes a version that is not known.
func CheckKubelet(kubeletVersion, controlPlaneVersion string) error {
	kubelet, kubeletErr := version.ParseSemantic(kubeletVersion)
	controlPlane, controlPlaneErr := version.ParseSemantic(controlPlaneVersion)
	switch {
	case kubeletErr != nil || controlPlaneErr != nil:
		return nil
	case kubelet.Minor() > controlPlane.Minor():
		return lifecycle.Stalled("BadVersion",
			"the kubelet %s is newer than the control plane's %s; upgrade that first, or use an older image",
			kubeletVersion, controlPlaneVersion)
	case kubelet.Minor()+maxKubeletSkew < controlPlane.Minor():
		return lifecycle.Stalled("BadVersion",
			"the kubelet %s is more than %d minor versions behind the control plane's %s; use a newer image",
			kubeletVersion, maxKubeletSkew, controlPlaneVersion)
	}
	return nil
}

// OldestKubelet returns the lowest version that the machines' Nodes report, or "" if none reports one.
func OldestKubelet(machines []clusterv1.Machine) string {
	var oldest *version.Version
	for _, machine := range machines {
		if machine.Status.NodeInfo == nil {
			continue
		}
		running, err := version.ParseSemantic(machine.Status.NodeInfo.KubeletVersion)
		if err == nil && (oldest == nil || running.LessThan(oldest)) {
			oldest = running
		}
	}
	if oldest == nil {
		return ""
	}
	return "v" + oldest.String()
}

// CheckMayJoin refuses to wait for machines that Cluster API will not create, since kubeadm joins only a control plane
// of its own minor version.
func CheckMayJoin(deployment *clusterv1.MachineDeployment, controlPlaneVersion string) error {
	machineVersion := deployment.Spec.Template.Spec.Version
	machine, machineErr := version.ParseSemantic(machineVersion)
	controlPlane, controlPlaneErr := version.ParseSemantic(controlPlaneVersion)
	lacksMachines := ptr.Deref(deployment.Status.UpToDateReplicas, 0) < ptr.Deref(deployment.Spec.Replicas, 1)
	if machineErr != nil || controlPlaneErr != nil || machine.Minor() == controlPlane.Minor() || !lacksMachines {
		return nil
	}
	return lifecycle.Stalled("BadVersion",
		"no new worker of %s can join the control plane's %s; give the pool an image with that minor version",
		machineVersion, controlPlaneVersion)
}
