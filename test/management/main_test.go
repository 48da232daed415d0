//go:build linux

// Package management tests Slipway in a management cluster whose pods really run: the chart's manager, Cluster API's
// managers and the hosted control planes, each with its own command line and under its own role.
package management

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/local"
	"github.com/slipway-fleet/slipway/internal/controlplane/process"
	"github.com/slipway-fleet/slipway/internal/controlplane/workloads"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/chart"
	"github.com/slipway-fleet/slipway/internal/testenv/node"
)

func TestMain(m *testing.M) { node.Main(m) }

// patience bounds a command that rolls out a dozen servers on two cores.
const patience = 10 * time.Minute

// management is a management cluster with Cluster API and Slipway, and simulated clouds.
type management struct {
	hub  *testenv.Hub
	node *node.Node
	user *testenv.User
	// hubFlag points a command at the management cluster.
	hubFlag string
}

// startManagement takes more values for the chart, and says what runs in the place of each image.
func startManagement(t *testing.T, values string, command func(corev1.Container) []string) management {
	t.Helper()
	cluster := node.StartCluster(t)
	m := management{hub: testenv.WithClouds(t, cluster), user: testenv.NewUser(t)}
	m.user.Patience = patience
	kubeconfig := m.user.Write("admin", string(cluster.Kubeconfig(t)))
	m.hubFlag = "--kubeconfig=" + kubeconfig

	cloudEnv := m.hub.CloudEnvironment(t)
	m.user.Env = append(m.user.Env, cloudEnv...)
	m.user.Env = append(m.user.Env, "NO_PROXY="+noProxy)
	proxy, err := url.Parse(valueOf(cloudEnv, "HTTPS_PROXY"))
	require.NoError(t, err)
	m.node = node.Start(t, cluster.API, node.Options{
		Command: command,
		Files:   map[string]string{"/etc/ssl/certs/ca-certificates.crt": valueOf(cloudEnv, "SSL_CERT_FILE")},
	})

	installClusterAPI(t, cluster.API)
	values += fmt.Sprintf(chartValues, node.Expose(t, proxy.Host), noProxy)
	require.NoError(t, chart.NewRelease(t, cluster.API, kubeconfig).Apply(values))
	testenv.Eventually(t, func(t testenv.T) {
		for _, namespace := range managerNamespaces {
			pods := m.pods(t, client.InNamespace(namespace))
			require.Len(t, pods, 1)
			require.True(t, node.IsReady(&pods[0]), namespace)
		}
		require.Zero(t, m.user.Try("", "status", m.hubFlag).Status)
	})
	return m
}

const (
	noProxy     = "10.96.0.1,203.0.113.0/24"
	chartValues = `
replicas: 1
domains: {hosted: true, powervs: true}
env: [{name: HTTPS_PROXY, value: "http://%s"}, {name: NO_PROXY, value: "%s"}]`
)

var managerNamespaces = []string{"capi-system", "capi-kubeadm-bootstrap-system", objectmeta.SystemNamespace}

func valueOf(env []string, name string) string {
	i := slices.IndexFunc(env, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
	return strings.TrimPrefix(env[i], name+"=")
}

// programs returns what runs in the place of each image. The folder "programs" comes from `make programs`.
func programs(t *testing.T) func(corev1.Container) []string {
	t.Helper()
	slipway := testenv.Binary(t)
	built := func(name string) string { return filepath.Join(filepath.Dir(slipway), "programs", name) }
	require.FileExists(t, built("core"), "run `make programs`")
	others := map[string]string{
		path.Base(chart.Image):         slipway + "-manager",
		"cluster-api-controller":       built("core"),
		"kubeadm-bootstrap-controller": built("kubeadm"),
		"proxy-server":                 built("server"),
		"proxy-agent":                  built("agent"),
	}

	return func(container corev1.Container) []string {
		name, tag, _ := strings.Cut(path.Base(container.Image), ":")
		switch name {
		case controlplane.Etcd:
			return slices.Concat([]string{slipway, process.Verb, name}, container.Args)
		case controlplane.APIServer, controlplane.ControllerManager, controlplane.Scheduler:
			// Kubernetes can behave as an earlier minor version, with the APIs and the storage formats of that.
			emulated := "--emulated-version=" + tag[1:strings.LastIndex(tag, ".")]
			return slices.Concat([]string{slipway, process.Verb, name, emulated}, container.Args)
		case cloudControllerImage:
			// The simulator does the cloud controller's work, so its place is used to simulate the kubelets.
			return []string{slipway, process.Verb, local.Kwok, "/etc/slipway/" + controlplane.CloudKubeconfigFile}
		}
		if others[name] == "" {
			return nil
		}
		return slices.Concat([]string{others[name]}, container.Args)
	}
}

const cloudControllerImage = "powervs-cloud-controller-manager"

// up applies manifests as a user does, and waits until they are ready.
func (m management) up(t *testing.T, manifests string, args ...string) testenv.Result {
	t.Helper()
	return m.upWithStatus(t, 0, manifests, args...)
}

func (m management) upWithStatus(t *testing.T, status int, manifests string, args ...string) testenv.Result {
	t.Helper()
	u := m.user.In(t)
	file := u.Write("clusters.yaml", manifests)
	return u.Expect(status, append([]string{"up", m.hubFlag, "--timeout=6m", "-f", file}, args...)...)
}

func (m management) pods(t testenv.T, options ...client.ListOption) []corev1.Pod {
	var pods corev1.PodList
	require.NoError(t, m.hub.List(context.Background(), &pods, options...))
	return pods.Items
}

// namespaceOf returns the namespace in which the control plane of a hosted cluster runs.
func namespaceOf(cluster string) string {
	return workloads.NamespaceOf(client.ObjectKey{Namespace: "default", Name: cluster})
}

// podsOf returns the pods of one component of a cluster's control plane.
func (m management) podsOf(t testenv.T, cluster, component string) []corev1.Pod {
	ofComponent := client.MatchingLabels{workloads.ComponentLabel: component}
	return m.pods(t, client.InNamespace(namespaceOf(cluster)), ofComponent)
}

func (m management) requireNothingForbidden(t *testing.T) {
	t.Helper()
	for _, namespace := range managerNamespaces {
		log := m.node.Logs(t, namespace)
		require.Contains(t, log, "Starting workers")
		require.Empty(t, regexp.MustCompile(`.*is forbidden: User.*`).FindString(log), "a role lacks a permission")
	}
}

func TestAManagementCluster(t *testing.T) {
	m := startManagement(t, "", programs(t))
	t.Run("three replicas", m.runThreeReplicas)
	t.Run("a lost cluster comes back from a snapshot", m.recoverFromSnapshot)
	t.Run("workers on PowerVS", m.runWorkers)
	m.requireNothingForbidden(t)
}
