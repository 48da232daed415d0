package workloads

import (
	"cmp"
	"fmt"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/pods"
)

const (
	// saveSnapshot and verifySnapshot name the two kinds of Job, and are their ComponentLabel.
	saveSnapshot   = "etcd-snapshot"
	verifySnapshot = "etcd-snapshot-verify"
	// inputsLabel holds a hash of what a Job depends on. A Job with other inputs is deleted.
	inputsLabel = "slipway.dev/inputs"

	bucketSecret = "snapshot-bucket"
	bucketDir    = "/etc/snapshots"
	bucketFile   = "bucket.json"

	defaultSchedule = "0 */6 * * *"
	defaultKeep     = 28
)

// snapshotContainer runs one of the manager's commands for snapshots. Deriving a key from the passphrase takes 256 MiB.
func (b builder) snapshotContainer(command string, args ...string) corev1.Container {
	common := []string{controlplane.SnapshotCommand, command, "--bucket=" + bucketDir + "/" + bucketFile}
	return corev1.Container{
		Name:         command,
		Image:        b.ManagerImage,
		Args:         append(common, args...),
		Resources:    pods.Requests("100m", "320Mi"),
		VolumeMounts: []corev1.VolumeMount{{Name: bucketSecret, MountPath: bucketDir, ReadOnly: true}},
	}
}

// addSnapshotAccess gives a pod what a snapshotContainer needs.
func (b builder) addSnapshotAccess(pod *corev1.PodSpec) {
	source := &corev1.SecretVolumeSource{SecretName: bucketSecret, DefaultMode: new(int32(0o440))}
	volume := corev1.Volume{Name: bucketSecret, VolumeSource: corev1.VolumeSource{Secret: source}}
	pod.Volumes = append(pod.Volumes, volume)
	for i := range b.ManagerPullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: managerPullSecret(i)})
	}
}

// snapshotJob returns a Job that is retried until it succeeds, so that its pod always has the cause of a failure.
func (b builder) snapshotJob(component, inputs string, container corev1.Container) *batchv1.Job {
	container.Args = append(container.Args, "--scratch-dir="+scratchDir)
	container.VolumeMounts = append(container.VolumeMounts, scratchMount)
	pod := b.pod(component, container)
	pod.Spec.RestartPolicy = corev1.RestartPolicyOnFailure
	pod.Spec.Volumes = []corev1.Volume{pods.Scratch(scratchMount.Name)}
	b.addSnapshotAccess(&pod.Spec)

	job := &batchv1.Job{
		ObjectMeta: b.objectMeta(component + "-" + inputs),
		Spec:       batchv1.JobSpec{Template: pod, BackoffLimit: new(int32(math.MaxInt32))},
	}
	job.Labels = lifecycle.Merge(job.Labels, selector(component), map[string]string{inputsLabel: inputs})
	return job
}

// saveJob takes a snapshot. It reports the snapshot's name as its termination message.
func (b builder) saveJob(inputs, version, series string) *batchv1.Job {
	job := b.snapshotJob(saveSnapshot, inputs, b.snapshotContainer("save",
		"--endpoints="+b.placement().EtcdURLs(),
		"--cacert="+mountedPath(controlplane.EtcdCAFile),
		"--cert="+mountedPath(controlplane.EtcdClientCertFile),
		"--key="+mountedPath(controlplane.EtcdClientKeyFile),
		"--kubernetes-version="+version,
		"--series="+series,
		fmt.Sprint("--keep=", cmp.Or(b.spec.Workloads.Snapshots.Keep, defaultKeep)),
		"--result="+corev1.TerminationMessagePathDefault,
	))
	b.mountFiles(&job.Spec.Template)
	return job
}

func (b builder) saveCronJob(job *batchv1.Job) *batchv1.CronJob {
	return &batchv1.CronJob{
		ObjectMeta: b.objectMeta(saveSnapshot),
		Spec: batchv1.CronJobSpec{
			Schedule:                   cmp.Or(b.spec.Workloads.Snapshots.Schedule, defaultSchedule),
			TimeZone:                   new("Etc/UTC"),
			ConcurrencyPolicy:          batchv1.ForbidConcurrent,
			SuccessfulJobsHistoryLimit: new(int32(2)),
			JobTemplate: batchv1.JobTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: job.Labels},
				Spec:       *job.Spec.DeepCopy(),
			},
		},
	}
}

func (b builder) verifyJob(inputs, snapshot string) *batchv1.Job {
	return b.snapshotJob(verifySnapshot, inputs, b.snapshotContainer("verify", "--snapshot="+snapshot))
}

// restoringEtcd returns etcd with an init container that replaces each member's data with a snapshot.
func (b builder) restoringEtcd(snapshot, revision string) *appsv1.StatefulSet {
	etcd := b.etcd()
	etcd.Annotations = map[string]string{revisionAnnotation: revision}
	pod := &etcd.Spec.Template.Spec
	member := pod.Containers[0]

	restore := b.snapshotContainer("restore",
		"--snapshot="+snapshot,
		"--revision="+revision,
		"--name=$("+controlplane.PodName+")",
		"--initial-cluster="+b.placement().InitialCluster(),
		"--data-dir="+b.placement().DataDir,
	)
	restore.Env = member.Env
	restore.VolumeMounts = append(restore.VolumeMounts, corev1.VolumeMount{Name: "data", MountPath: dataDir})
	pod.InitContainers = pods.Restricted(restore).Containers
	b.addSnapshotAccess(pod)
	return etcd
}
