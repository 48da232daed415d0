package workloads

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

const (
	// ComponentLabel names the component that a control plane's pod runs.
	ComponentLabel  = "app.kubernetes.io/component"
	cloudController = "cloud-controller-manager"
	agentName       = "konnectivity-agent"
	// nonRootID is the user and group of all containers.
	nonRootID = 65532
)

// scratchMount is a folder that a container can write to.
var scratchMount = corev1.VolumeMount{Name: "scratch", MountPath: scratchDir}

// builder builds the objects of one control plane. It makes no API calls.
type builder struct {
	Options
	spec      controlplane.Spec
	owner     objectmeta.Owner
	namespace string
	// public is the API server's address for users and workers.
	public controlplane.State
	// publicAgentPort is the port, on the same host, at which workers reach the konnectivity server.
	publicAgentPort int32
	files           controlplane.Files
}

func (r *Runtime) newBuilder(spec controlplane.Spec) builder {
	owner := objectmeta.Owner{HubID: r.hubID, Namespace: spec.Namespace, Name: spec.Name}
	return builder{Options: r.Options, spec: spec, owner: owner, namespace: NamespaceOf(owner.Key())}
}

// labels returns the owner labels and Label.
func (b builder) labels() map[string]string {
	return lifecycle.Merge(b.owner.Labels(), map[string]string{Label: b.spec.ID})
}

func (b builder) objectMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: b.namespace, Name: name, Labels: b.labels()}
}

func (b builder) image(name string) string { return cmp.Or(b.Registry, "registry.k8s.io") + "/" + name }

func (b builder) replicas() int32 { return max(b.spec.Workloads.Replicas, 1) }

func (b builder) placement() controlplane.Placement {
	return controlplane.Placement{
		Host:     "0.0.0.0",
		Port:     apiPort,
		EtcdPort: controlplane.EtcdClientPort,
		FilesDir: filesDir,
		DataDir:  dataDir + "/data",
		Workers:  b.spec.Workers,
		Pods: &controlplane.Pods{
			Public:     b.public,
			Service:    controlplane.APIServer + "." + b.namespace + ".svc",
			EtcdDomain: controlplane.Etcd + "." + b.namespace + ".svc",
			Members:    int(b.replicas()),
		},
	}
}

func selector(component string) map[string]string {
	return map[string]string{ComponentLabel: component}
}

func (b builder) pod(component string, containers ...corev1.Container) corev1.PodTemplateSpec {
	spec := pods.Restricted(containers...)
	spec.SecurityContext.RunAsUser = new(int64(nonRootID))
	spec.SecurityContext.FSGroup = new(int64(nonRootID))
	// No component needs access to the management cluster.
	spec.AutomountServiceAccountToken = new(false)
	spec.EnableServiceLinks = new(false)
	if b.PullSecret != "" {
		spec.ImagePullSecrets = []corev1.LocalObjectReference{{Name: pullSecret}}
	}

	for _, topologyKey := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			MaxSkew:           1,
			TopologyKey:       topologyKey,
			WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:     &metav1.LabelSelector{MatchLabels: selector(component)},
		})
	}

	labels := lifecycle.Merge(selector(component), map[string]string{Label: b.spec.ID})
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec}
}

// deployment wraps a pod in a Deployment. extraFiles are mounted although no argument names them.
func (b builder) deployment(version string, pod corev1.PodTemplateSpec, extraFiles ...string) *appsv1.Deployment {
	component := pod.Labels[ComponentLabel]
	b.mountFiles(&pod, extraFiles...)

	deployment := &appsv1.Deployment{
		ObjectMeta: b.objectMeta(component),
		Spec: appsv1.DeploymentSpec{
			Replicas:             new(b.replicas()),
			Selector:             &metav1.LabelSelector{MatchLabels: selector(component)},
			Template:             pod,
			RevisionHistoryLimit: new(int32(2)),
		},
	}
	if pod.Spec.Containers[0].ReadinessProbe == nil {
		// The component has no port to probe, so it counts as ready once it has stayed up.
		deployment.Spec.MinReadySeconds = 5
	}
	deployment.Annotations = map[string]string{versionAnnotation: version}
	return deployment
}

// mountFiles mounts only the files that the pod's arguments or extraFiles name. A hash of their content in an
// annotation replaces the pod when one of them changes.
func (b builder) mountFiles(pod *corev1.PodTemplateSpec, extraFiles ...string) {
	mount := corev1.VolumeMount{Name: filesSecret, MountPath: filesDir, ReadOnly: true}
	used := controlplane.Files{}
	args := slices.Clone(extraFiles)
	for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range containers {
			containers[i].VolumeMounts = append(containers[i].VolumeMounts, mount)
			args = append(args, containers[i].Args...)
		}
	}
	for _, arg := range args {
		if _, name, found := strings.Cut(arg, filesDir+"/"); found {
			used[name] = b.files[name]
		}
	}

	source := &corev1.SecretVolumeSource{SecretName: filesSecret, DefaultMode: new(int32(0o440))}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		source.Items = append(source.Items, corev1.KeyToPath{Key: name, Path: name})
	}
	volume := corev1.Volume{Name: filesSecret, VolumeSource: corev1.VolumeSource{Secret: source}}
	pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
	pod.Annotations = map[string]string{"slipway.dev/files": objectmeta.Hash(used)}
}

// disruptionBudget keeps a node drain from evicting a second replica before the first is back.
func (b builder) disruptionBudget(component string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: b.objectMeta(component),
		Spec: policyv1.PodDisruptionBudgetSpec{
			MaxUnavailable:             new(intstr.FromInt32(1)),
			Selector:                   &metav1.LabelSelector{MatchLabels: selector(component)},
			UnhealthyPodEvictionPolicy: new(policyv1.AlwaysAllow),
		},
	}
}

// setProbes adds the probes of a server that has /livez and /readyz. It allows five minutes for the start.
func setProbes(container *corev1.Container, port int32, scheme corev1.URIScheme) {
	probe := func(path string, periodSeconds, failureThreshold int32) *corev1.Probe {
		get := &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port), Scheme: scheme}
		return &corev1.Probe{
			ProbeHandler:     corev1.ProbeHandler{HTTPGet: get},
			PeriodSeconds:    periodSeconds,
			TimeoutSeconds:   10,
			FailureThreshold: failureThreshold,
		}
	}
	container.StartupProbe = probe("/livez", 2, 150)
	container.LivenessProbe = probe("/livez", 10, 8)
	container.ReadinessProbe = probe("/readyz", 2, 3)
}
