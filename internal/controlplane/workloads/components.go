package workloads

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

// The images that do not follow spec.version. A Slipway release may raise etcd by at most one minor version.
const (
	etcdImage            = "etcd:3.6.8-0"
	konnectivityImage    = "kas-network-proxy/proxy-%s:v0.36.0"
	cloudControllerImage = "capi-ibmcloud/powervs-cloud-controller-manager:ef83f3f"
)

func (b builder) etcd() *appsv1.StatefulSet {
	container := corev1.Container{
		Name:         controlplane.Etcd,
		Image:        b.image(etcdImage),
		Command:      []string{controlplane.Etcd},
		Args:         b.placement().EtcdArgs(),
		Resources:    pods.Requests("100m", "256Mi"),
		Env:          []corev1.EnvVar{pods.Field(controlplane.PodName, "metadata.name")},
		VolumeMounts: []corev1.VolumeMount{{Name: "data", MountPath: dataDir}},
	}
	setProbes(&container, controlplane.EtcdHealthPort, corev1.URISchemeHTTP)
	pod := b.pod(controlplane.Etcd, container)
	b.mountFiles(&pod)

	return &appsv1.StatefulSet{
		ObjectMeta: b.objectMeta(controlplane.Etcd),
		Spec: appsv1.StatefulSetSpec{
			Replicas:             new(b.replicas()),
			ServiceName:          controlplane.Etcd,
			PodManagementPolicy:  appsv1.ParallelPodManagement,
			Selector:             &metav1.LabelSelector{MatchLabels: selector(controlplane.Etcd)},
			Template:             pod,
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{b.etcdVolumeClaim()},
		},
	}
}

func (b builder) etcdVolumeClaim() corev1.PersistentVolumeClaim {
	storage := b.spec.Workloads.Storage
	size := resource.MustParse(cmp.Or(storage.Size, "8Gi"))

	claim := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Name: "data"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
		},
	}
	if storage.ClassName != "" {
		claim.Spec.StorageClassName = &storage.ClassName
	}
	return claim
}

// kubernetesContainer runs one of Kubernetes' own components from its upstream image.
func (b builder) kubernetesContainer(component, version string, args []string, memory string) corev1.Container {
	return corev1.Container{
		Name:      component,
		Image:     b.image(component + ":" + version),
		Command:   []string{component},
		Args:      args,
		Resources: pods.Requests("100m", memory),
	}
}

func (b builder) apiServer(version string) *appsv1.Deployment {
	args := append(b.placement().APIServerArgs(),
		"--egress-selector-config-file="+mountedPath(egressFile),
		// This gives the Service time to stop sending new connections to a terminating pod.
		"--shutdown-delay-duration=5s",
	)
	server := b.kubernetesContainer(controlplane.APIServer, version, args, "512Mi")
	server.Env = []corev1.EnvVar{pods.Field(controlplane.PodIP, "status.podIP")}
	setProbes(&server, apiPort, corev1.URISchemeHTTPS)
	server.VolumeMounts = []corev1.VolumeMount{socketMount}

	pod := b.pod(controlplane.APIServer, server)
	// The binary in the image has this file capability, and cannot be executed without it.
	pod.Spec.Containers[0].SecurityContext.Capabilities.Add = []corev1.Capability{"NET_BIND_SERVICE"}
	pod.Spec.Volumes = []corev1.Volume{pods.Scratch(socketMount.Name)}
	if b.spec.Workers {
		pod.Spec.InitContainers = pods.Restricted(b.konnectivityServer()).Containers
	}
	return b.deployment(version, pod)
}

// apiClient builds the controller manager or the scheduler.
func (b builder) apiClient(component, version string) *appsv1.Deployment {
	if component == controlplane.Scheduler {
		container := b.kubernetesContainer(component, version, b.placement().SchedulerArgs(), "128Mi")
		return b.deployment(version, b.pod(component, container))
	}

	// The controller manager creates its folder for volume plugins, which it cannot do on a read-only root.
	args := append(b.placement().ControllerManagerArgs(), "--flex-volume-plugin-dir="+scratchDir+"/plugins")
	container := b.kubernetesContainer(component, version, args, "128Mi")
	container.VolumeMounts = []corev1.VolumeMount{scratchMount}
	pod := b.pod(component, container)
	pod.Spec.Volumes = []corev1.Volume{pods.Scratch(scratchMount.Name)}
	return b.deployment(version, pod)
}

func (b builder) cloudController() *appsv1.Deployment {
	container := corev1.Container{
		Name:      cloudController,
		Image:     cmp.Or(b.CloudControllerImage, b.image(cloudControllerImage)),
		Resources: pods.Requests("50m", "64Mi"),
		Args: []string{
			"--cloud-provider=ibm",
			"--cloud-config=" + mountedPath(cloudConfigFile),
			"--kubeconfig=" + mountedPath(controlplane.CloudKubeconfigFile),
			"--secure-port=0",
			"--configure-cloud-routes=false",
		},
		Env: []corev1.EnvVar{
			{Name: "ENABLE_VPC_PUBLIC_ENDPOINT", Value: "true"},
			{Name: "VPCCTL_CLOUD_CONFIG", Value: mountedPath(cloudConfigFile)},
		},
	}
	return b.deployment("", b.pod(cloudController, container), mountedPath(cloudKeyFile))
}
