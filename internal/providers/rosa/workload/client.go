// Package workload talks to a ROSA cluster's own API server, rather than to the Red Hat API: it logs in, checks
// kubeconfigs and lists Nodes.
package workload

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/unreachable"
)

const (
	timeout   = 10 * time.Second
	poolLabel = "hypershift.openshift.io/nodePool"
)

// ErrRejected means that the cluster does not accept a password or a kubeconfig.
var ErrRejected = lifecycle.Waiting("LoginPending", "waiting for the cluster to accept its administrator's login")

// Check returns nil if a kubeconfig works, both for its user and for delivering add-ons.
func Check(ctx context.Context, kubeconfigData []byte) error {
	for _, parse := range []parseFunc{kubeconfig.Parse, kubeconfig.ParseForDelivery} {
		cluster, err := connect(parse, kubeconfigData)
		if err != nil {
			return err
		}
		if _, err := cluster.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{}); err != nil {
			return classify(err)
		}
	}
	return nil
}

// Nodes describes the Nodes of a pool.
type Nodes struct {
	// ProviderIDs are sorted, and include the Nodes that are not ready.
	ProviderIDs []string
	Unready     int
}

// ListNodes lists a pool's Nodes. Their pool label is "<prefix>-<pool>", where the prefix is the cluster's name or its
// domain prefix.
func ListNodes(ctx context.Context, kubeconfigData []byte, pool string, prefixes ...string) (Nodes, error) {
	cluster, err := connect(kubeconfig.Parse, kubeconfigData)
	if err != nil {
		return Nodes{}, err
	}
	list, err := cluster.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: poolSelector(pool, prefixes)})
	if err != nil {
		return Nodes{}, classify(err)
	}

	var nodes Nodes
	for _, node := range list.Items {
		if node.Spec.ProviderID == "" || node.DeletionTimestamp != nil {
			continue
		}
		nodes.ProviderIDs = append(nodes.ProviderIDs, node.Spec.ProviderID)
		if !slices.ContainsFunc(node.Status.Conditions, isReady) {
			nodes.Unready++
		}
	}
	slices.Sort(nodes.ProviderIDs)
	return nodes, nil
}

func poolSelector(pool string, prefixes []string) string {
	var values []string
	for _, prefix := range prefixes {
		value := prefix + "-" + pool
		if len(validation.IsValidLabelValue(value)) == 0 {
			values = append(values, value)
		}
	}
	return fmt.Sprintf("%s in (%s)", poolLabel, strings.Join(values, ","))
}

func isReady(condition corev1.NodeCondition) bool {
	return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
}

type parseFunc = func(content []byte, contextName string) (*rest.Config, error)

func connect(parse parseFunc, kubeconfigData []byte) (*kubernetes.Clientset, error) {
	config, err := parse(kubeconfigData, "")
	if err != nil {
		return nil, ErrRejected
	}
	config.Timeout = timeout
	config.UserAgent = "slipway"
	return kubernetes.NewForConfig(config)
}

// classify turns a failed request into ErrRejected, or into an error that says why the cluster cannot be reached.
func classify(err error) error {
	if apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
		return ErrRejected
	}
	cause, _ := unreachable.Explain(err)
	return lifecycle.Retrying("ClusterUnreachable", "the hub cannot reach the cluster's API server: %s", cause)
}
