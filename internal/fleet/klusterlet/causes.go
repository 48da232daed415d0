package klusterlet

import (
	"context"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// signingTimeout is how long a hub may take to issue the certificate for an approved request.
	signingTimeout = time.Minute
	// maxNodesChecked keeps the check cheap. A larger cluster is not judged.
	maxNodesChecked = 100
	hostedAdvice    = "klusterlet.mode: Hosted runs the agent on another cluster"
)

// defaultImageArchitectures are those that Open Cluster Management publishes images for.
var defaultImageArchitectures = []string{"amd64", "arm64"}

// explainPending returns the reason why an agent cannot join, if one is known, and otherwise pending.
func (a agent) explainPending(ctx context.Context, pending error) error {
	if a.adopted() || Joined(a.Managed) {
		return pending
	}
	if a.usesIRSA() {
		pending = a.explainIRSA(pending)
	}
	requests, err := requestsOf(ctx, a.hub.cache, a.Managed.Name)
	if err != nil {
		return err
	}
	if err := checkSigned(requests, time.Now()); err != nil {
		return err
	}

	var nodes corev1.NodeList
	if err := a.host.List(ctx, &nodes, client.Limit(maxNodesChecked)); err != nil || nodes.Continue != "" {
		return pending
	}
	hasDefaultImages := strings.HasPrefix(a.operator().image("registration-operator"), addon.DefaultRegistry+"/")
	if err := checkNodes(nodes.Items, hasDefaultImages); err != nil {
		return err
	}
	return pending
}

// checkSigned stalls if the hub has issued no certificate for a request that was approved a while ago.
func checkSigned(requests []signingRequest, now time.Time) error {
	var unsigned string
	for _, request := range requests {
		if len(request.Status.Certificate) > 0 {
			return nil
		}
		for _, decision := range request.Status.Conditions {
			isApproved := decision.Type == certificatesv1.CertificateApproved
			if isApproved && now.Sub(decision.LastUpdateTime.Time) > signingTimeout {
				unsigned = request.Name
			}
		}
	}
	if unsigned == "" {
		return nil
	}
	return lifecycle.Stalled("NoSigner",
		"the hub has issued no certificate for the approved CertificateSigningRequest %s; "+
			"a hub that signs no client certificates, such as EKS, needs Direct delivery or the driver awsirsa",
		unsigned).CheckAfter(Recheck)
}

// checkNodes returns an error if none of a cluster's Nodes can run the agent.
func checkNodes(nodes []corev1.Node, hasDefaultImages bool) error {
	fitsImages := func(node corev1.Node) bool {
		architecture := node.Labels[corev1.LabelArchStable]
		return architecture == "" || slices.Contains(defaultImageArchitectures, architecture)
	}
	isReady := func(node corev1.Node) bool {
		return !slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Key == corev1.TaintNodeNotReady
		})
	}

	switch {
	case len(nodes) == 0:
		return nil
	case hasDefaultImages && !slices.ContainsFunc(nodes, fitsImages):
		return lifecycle.Stalled("NoImage", "its Nodes are %s, and Open Cluster Management's images are for %s; %s",
			nodes[0].Labels[corev1.LabelArchStable], strings.Join(defaultImageArchitectures, " and "), hostedAdvice,
		).CheckAfter(Recheck)
	case !slices.ContainsFunc(nodes, isReady):
		return lifecycle.Waiting("NoAgent",
			"no Node is ready to run its agent; a network plugin cannot be an add-on here, since add-ons wait for "+
				"the agent; %s", hostedAdvice).CheckAfter(2 * pollInterval)
	}
	return nil
}
