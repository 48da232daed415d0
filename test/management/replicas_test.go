//go:build linux

package management

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/discovery"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/pki"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/testenv"
)

// hostedCluster returns the manifest of a cluster with no machines, with the fields of its controlPlane.
func hostedCluster(name, version, controlPlane string) string {
	return fmt.Sprintf(`---
apiVersion: slipway.dev/v1alpha1
kind: HostedCluster
metadata: {name: %s}
spec: {platform: {type: None}, version: %s, controlPlane: {%s}}
`, name, version, controlPlane)
}

func (m management) runThreeReplicas(t *testing.T) {
	minor := version.MustParseSemantic(m.hub.Version).Minor()
	m.up(t, hostedCluster("three", fmt.Sprintf("v1.%d.0", minor-1), "replicas: 3"))
	cluster := m.user.In(t).Connect("three", m.hubFlag)
	require.Equal(t, fmt.Sprint(minor-1), emulatedMinor(t, cluster))
	writes := startWriter(t, cluster)
	writes.requireNoWriteLost(t)

	t.Log("The API servers reach a webhook on a worker through konnectivity, and in no other way.")
	webhook := startWebhook(t, cluster)
	webhook.requireCalled(t)

	t.Log("The cluster takes writes without etcd's leader and one API server, and gets both back.")
	m.loseOneOfEach(t, writes)
	webhook.requireCalled(t)

	t.Log("An upgrade by one minor version loses no write.")
	m.up(t, hostedCluster("three", m.hub.Version, "replicas: 3"))
	require.Equal(t, fmt.Sprint(minor), emulatedMinor(t, cluster))
	writes.requireNoWriteLost(t)

	t.Log("Nor does the renewal of the certificates.")
	m.renewCertificates(t)
	writes.requireNoWriteLost(t)
	webhook.requireCalled(t)

	t.Log("A snapshot brings back what the cluster held.")
	m.restoreThreeReplicas(t, cluster, writes)
	webhook.requireCalled(t)
	m.requireQuietLogs(t, "three")

	m.user.In(t).Run("down", m.hubFlag, "--yes")
	m.hub.Lacks(t, "Namespace "+namespaceOf("three"))
}

func emulatedMinor(t *testing.T, cluster *testenv.API) string {
	t.Helper()
	info, err := discovery.NewDiscoveryClientForConfigOrDie(cluster.Config).ServerVersion()
	require.NoError(t, err)
	return info.EmulationMinor
}

func (m management) loseOneOfEach(t *testing.T, writes *writer) {
	t.Helper()
	lost := []corev1.Pod{m.etcdLeader(t), m.podsOf(t, "three", controlplane.APIServer)[0]}
	for _, pod := range lost {
		m.node.Crash(t, pod)
	}
	m.hub.Await(t, "HostedCluster default/three", lifecycle.StateWaiting, "waiting for etcd")
	writes.requireNoWriteLost(t)

	for _, pod := range lost {
		require.NoError(t, m.hub.Delete(t.Context(), &pod))
	}
	m.hub.Await(t, "HostedCluster default/three", lifecycle.StateReady)
	writes.requireNoWriteLost(t)
}

func (m management) etcdLeader(t *testing.T) corev1.Pod {
	t.Helper()
	var leader corev1.Pod
	testenv.Eventually(t, func(t testenv.T) {
		for _, member := range m.podsOf(t, "three", controlplane.Etcd) {
			metrics := testenv.Page(t, fmt.Sprint(member.Status.PodIP, ":", controlplane.EtcdHealthPort, "/metrics"))
			if strings.Contains(metrics, "\netcd_server_is_leader 1\n") {
				leader = member
			}
		}
		require.NotEmpty(t, leader.Name)
	})
	return leader
}

// renewCertificates replaces the certificates of etcd and of the API server with ones that are eleven months old.
func (m management) renewCertificates(t *testing.T) {
	t.Helper()
	servers := func(t testenv.T) []types.UID {
		var uids []types.UID
		for _, pod := range append(m.podsOf(t, "three", "etcd"), m.podsOf(t, "three", "kube-apiserver")...) {
			uids = append(uids, pod.UID)
		}
		return uids
	}
	before := servers(t)

	var secret corev1.Secret
	key := client.ObjectKey{Namespace: namespaceOf("three"), Name: "files"}
	require.NoError(t, m.hub.Get(t.Context(), key, &secret))
	cas := controlplane.Files(secret.Data).CAs()
	for name, ca := range map[string]pki.Pair{"etcd": cas.Etcd, "etcd-client": cas.Etcd, "apiserver": cas.Cluster} {
		certificates, err := certutil.ParseCertsPEM(secret.Data[name+".crt"])
		require.NoError(t, err)
		profile := pki.Profile{Name: certificates[0].Subject.CommonName, Hosts: certificates[0].DNSNames}
		for _, address := range certificates[0].IPAddresses {
			profile.Hosts = append(profile.Hosts, address.String())
		}
		aged, err := pki.Issue(ca, profile, pki.Pair{}, time.Now().AddDate(0, -11, 0))
		require.NoError(t, err)
		secret.Data[name+".crt"] = aged.Cert
		secret.Data[name+".key"] = aged.Key
	}
	require.NoError(t, m.hub.Update(t.Context(), &secret))

	// Each wait is for one more pod, since all of them together may take longer than one wait.
	for left := len(before) - 1; left >= 0; left-- {
		testenv.Eventually(t, func(t testenv.T) {
			require.LessOrEqual(t, sets.New(before...).Intersection(sets.New(servers(t)...)).Len(), left)
		})
	}
	m.hub.Await(t, "HostedCluster default/three", lifecycle.StateReady)

	var renewed corev1.Secret
	require.NoError(t, m.hub.Get(context.Background(), key, &renewed))
	for _, name := range []string{"etcd.crt", "etcd-client.crt", "apiserver.crt"} {
		certificates, err := certutil.ParseCertsPEM(renewed.Data[name])
		require.NoError(t, err)
		require.Greater(t, time.Until(certificates[0].NotAfter), 360*24*time.Hour)
	}
}

// requireQuietLogs requires that no server has tried to write to its read-only root.
func (m management) requireQuietLogs(t *testing.T, cluster string) {
	t.Helper()
	logs := m.node.Logs(t, namespaceOf(cluster))
	require.Empty(t, regexp.MustCompile(`.*read-only file system.*`).FindString(logs))
}
