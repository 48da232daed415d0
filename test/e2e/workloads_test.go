package e2e

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// namespaceOf returns the namespace in which the control plane of a hosted cluster runs.
func namespaceOf(cluster string) string {
	return workloads.NamespaceOf(client.ObjectKey{Namespace: "default", Name: cluster})
}

// podsOf returns the pods of one component of a cluster's control plane.
func (m management) podsOf(t testenv.T, cluster, component string) []corev1.Pod {
	var pods corev1.PodList
	ofComponent := client.MatchingLabels{workloads.ComponentLabel: component}
	require.NoError(t, m.hub.List(context.Background(), &pods, client.InNamespace(namespaceOf(cluster)), ofComponent))
	return pods.Items
}

// filesOf returns the certificates and configuration files of a cluster's control plane.
func (m management) filesOf(t testenv.T, cluster string) map[string][]byte {
	var secret corev1.Secret
	key := client.ObjectKey{Namespace: namespaceOf(cluster), Name: "files"}
	require.NoError(t, m.hub.Get(context.Background(), key, &secret))
	return secret.Data
}

func (m management) runLocalExample(t *testing.T) {
	u := m.user.In(t)
	example := m.seed(t, "local.yaml")
	require.Regexp(t, `(?m)^prod +Hosted +v1\.\d+\.\d+ +Ready$`, u.Run("up", m.hubFlag, "-f", example))
	dev := u.Connect("dev", m.hubFlag)
	require.Equal(t, "dev", dev.Field(t, "ConfigMap platform/cluster-identity", "data", "cluster"))
	dev.Has(t,
		"ServiceAccount platform/default",
		"DaemonSet kube-system/konnectivity-agent",
		"EndpointSlice default/kubernetes",
		"Lease kube-system/kube-scheduler",
	)
	require.Contains(t, u.Expect(0, "up", m.hubFlag, "-f", example).Stderr, "0 created, 0 updated")
	m.requireImagesFromMirror(t, dev)

	for _, other := range []string{"staging", "prod"} {
		m.hub.Remove(t, "HostedCluster default/"+other)
	}
	for _, volume := range m.podsOf(t, "dev", "etcd")[0].Spec.Volumes {
		require.NotContains(t, fmt.Sprint(volume), "ca.key", "a pod gets only the files that it reads")
	}

	t.Log("Renewing a certificate replaces only the pods that use it, and the data stays.")
	m.renewEtcdCertificate(t, dev)

	t.Log("An upgrade goes one minor version at a time, the API server first.")
	m.upgradeControlPlane(t)

	u.Run("down", m.hubFlag, "--yes")
	m.hub.Lacks(t, "Namespace "+namespaceOf("dev"), "Secret default/dev-ca")
}

func (m management) requireImagesFromMirror(t *testing.T, dev *testenv.API) {
	t.Helper()
	for workload, image := range map[string]string{
		"Deployment kube-system/coredns":           "coredns/coredns:",
		"DaemonSet kube-system/kube-proxy":         "kube-proxy:",
		"DaemonSet kube-system/konnectivity-agent": "kas-network-proxy/proxy-agent:",
	} {
		containers := dev.Field(t, workload, "spec", "template", "spec", "containers")
		require.Contains(t, fmt.Sprint(containers), "image:mirror.invalid/k8s/"+image)
	}
	pullSecrets := m.podsOf(t, "dev", "etcd")[0].Spec.ImagePullSecrets
	require.Len(t, pullSecrets, 1)
	m.hub.Has(t, "Secret "+namespaceOf("dev")+"/"+pullSecrets[0].Name)
}

// renewEtcdCertificate gives the cluster "dev" an etcd certificate that is due for renewal.
func (m management) renewEtcdCertificate(t *testing.T, dev *testenv.API) {
	t.Helper()
	etcd := m.podsOf(t, "dev", "etcd")[0]
	api := m.podsOf(t, "dev", "kube-apiserver")[0]

	var caSecret corev1.Secret
	require.NoError(t, m.hub.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "dev-etcd"}, &caSecret))
	ca := pki.Pair{Cert: caSecret.Data["tls.crt"], Key: caSecret.Data["tls.key"]}
	profile := pki.Profile{Name: "etcd", Hosts: []string{"etcd-0.etcd." + namespaceOf("dev") + ".svc", "127.0.0.1"}}
	aged, err := pki.Issue(ca, profile, pki.Pair{}, time.Now().AddDate(0, -11, 0))
	require.NoError(t, err)

	cert := base64.StdEncoding.EncodeToString(aged.Cert)
	key := base64.StdEncoding.EncodeToString(aged.Key)
	patch := fmt.Sprintf(`{"data":{"etcd.crt":%q,"etcd.key":%q}}`, cert, key)
	m.hub.Edit(t, "Secret "+namespaceOf("dev")+"/files", patch)
	testenv.Eventually(t, func(t testenv.T) {
		pods := m.podsOf(t, "dev", "etcd")
		require.Len(t, pods, 1)
		require.NotEqual(t, etcd.UID, pods[0].UID)
		dev.Has(t, "ConfigMap platform/cluster-identity")
	})
	require.NotEqual(t, aged.Cert, m.filesOf(t, "dev")["etcd.crt"])
	require.Equal(t, api.UID, m.podsOf(t, "dev", "kube-apiserver")[0].UID)
}

// upgradeControlPlane upgrades the cluster "dev". Its pods run the same binary whatever their image's version.
func (m management) upgradeControlPlane(t *testing.T) {
	t.Helper()
	const hosted = "HostedCluster default/dev"
	var minor int
	_, err := fmt.Sscanf(m.hub.Version, "v1.%d.", &minor)
	require.NoError(t, err)
	m.hub.Edit(t, hosted, fmt.Sprintf(`{"spec":{"version":"v1.%d.0"}}`, minor+2))
	m.hub.Await(t, hosted, lifecycle.StateStalled, "one minor version at a time")

	next := fmt.Sprintf("v1.%d.0", minor+1)
	m.pods.Hold(func(pod *corev1.Pod) bool { return strings.HasSuffix(pod.Spec.Containers[0].Image, next) })
	m.hub.Edit(t, hosted, `{"spec":{"version":"`+next+`"}}`)
	m.hub.Await(t, hosted, lifecycle.StateWaiting, "waiting for kube-apiserver")
	require.Contains(t, m.hub.ConditionTypes(t, "HostedControlPlane default/dev"), "Available")
	controllerManager := "Deployment " + namespaceOf("dev") + "/kube-controller-manager"
	require.Equal(t, m.hub.Version, m.hub.Field(t, controllerManager, "metadata", "annotations", "slipway.dev/version"))
	require.Equal(t, m.hub.Version, m.hub.Field(t, hosted, "status", "version"))

	m.pods.Hold(nil)
	m.hub.Await(t, hosted, lifecycle.StateReady)
	require.Equal(t, next, m.hub.Field(t, hosted, "status", "version"))
	scheduler := m.podsOf(t, "dev", "kube-scheduler")[0]
	require.Equal(t, "mirror.invalid/k8s/kube-scheduler:"+next, scheduler.Spec.Containers[0].Image)
}

func hostedClusterBehindNodePort(replicas int) string {
	return fmt.Sprintf(`
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata: {namespace: default, name: three}
spec:
  platform: {type: None}
  controlPlane:
    replicas: %d
    service: {type: NodePort, address: 127.0.0.1}
    storage: {className: fast, size: 20Gi}
`, replicas)
}

func (m management) runThreeReplicas(t *testing.T) {
	const hosted = "HostedCluster default/three"
	namespace := namespaceOf("three")
	manifest := hostedClusterBehindNodePort(3)

	// Only the etcd pods run, and each is ready only with a quorum.
	m.pods.Hold(func(pod *corev1.Pod) bool { return pod.Labels[workloads.ComponentLabel] != "etcd" })
	defer m.pods.Hold(nil)
	m.hub.Put(t, manifest)
	m.hub.Await(t, hosted, lifecycle.StateWaiting, "waiting for kube-apiserver")
	testenv.Eventually(t, func(t testenv.T) {
		require.EqualValues(t, 3, m.hub.Field(t, "StatefulSet "+namespace+"/etcd", "status", "readyReplicas"))
		require.Len(t, m.podsOf(t, "three", "kube-apiserver"), 3)
	})
	storageClass := m.hub.Field(t, "PersistentVolumeClaim "+namespace+"/data-etcd-2", "spec", "storageClassName")
	require.Equal(t, "fast", storageClass)

	var service corev1.Service
	require.NoError(t, m.hub.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "kube-apiserver"}, &service))
	kubeconfig := string(m.filesOf(t, "three")["admin.kubeconfig"])
	require.Contains(t, kubeconfig, fmt.Sprint("server: https://127.0.0.1:", service.Spec.Ports[0].NodePort))
	require.ErrorContains(t, m.hub.TryPut(hostedClusterBehindNodePort(1)), "its replicas cannot change")

	t.Log("An edit of a workload is undone.")
	api := "Deployment " + namespace + "/kube-apiserver"
	m.hub.Edit(t, api, `{"spec":{"replicas":0}}`)
	testenv.Eventually(t, func(t testenv.T) { require.EqualValues(t, 3, m.hub.Field(t, api, "spec", "replicas")) })

	t.Log("The cluster's data is neither erased with an object that lost its finalizer, nor given to a new cluster.")
	secrets := m.secretsOf(t, "three")
	claim := "PersistentVolumeClaim " + namespace + "/data-etcd-0"
	claimUID := m.hub.Object(t, claim).GetUID()
	m.removeWithoutFinalizer(t, "three")
	m.hub.AwaitGone(t, hosted, "Secret default/three-sa")
	m.hub.Put(t, manifest)
	m.hub.Await(t, hosted, lifecycle.StateStalled, "holds the data of an earlier cluster")
	m.hub.Remove(t, hosted)
	m.hub.AwaitGone(t, hosted)

	t.Log("With the Secrets restored, a new cluster adopts the data.")
	m.restoreSecrets(t, secrets)
	m.hub.Put(t, strings.Replace(manifest, "name: three", `name: three, annotations: {slipway.dev/adopt: "true"}`, 1))
	m.hub.Await(t, hosted, lifecycle.StateWaiting, "waiting for kube-apiserver")
	require.Equal(t, claimUID, m.hub.Object(t, claim).GetUID())

	m.hub.Remove(t, hosted)
	m.hub.AwaitGone(t, hosted)
	m.hub.Lacks(t, "Namespace "+namespace)
}

func (m management) runHostedExample(t *testing.T) {
	u := m.user.In(t)
	example := m.seed(t, "hosted-powervs.yaml")
	out := u.Run("up", m.hubFlag, "-f", example)
	require.Regexp(t, `kube-state-metrics +add-on +v2\.15\.0 +metrics +Available`, out)
	require.Contains(t, m.inventory(t), "dns_record")

	files := m.filesOf(t, "power")
	require.Equal(t, "replace-me-cloud-controller", string(files["ibmcloud_api_key"]))
	require.Contains(t, string(files["cloud.conf"]), "\ng2VpcName = \"power\"\n")
	require.Regexp(t, `\nclusterID = "sw[0-9a-f]{20}"\n`, string(files["cloud.conf"]))
	require.NotContains(t, fmt.Sprint(m.podsOf(t, "power", "kube-apiserver")[0].Spec.Volumes), "ibmcloud_api_key")
	require.Len(t, m.podsOf(t, "power", "cloud-controller-manager"), 1)

	u.Run("delete", m.hubFlag, "--yes", "-f", example)
	require.Empty(t, m.inventory(t))
	m.hub.Lacks(t, "Namespace "+namespaceOf("power"))
}
