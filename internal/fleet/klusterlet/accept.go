package klusterlet

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

type signingRequest = certificatesv1.CertificateSigningRequest

const (
	identityPrefix = "system:open-cluster-management:"
	// sharedGroup is a group that older agents request in addition to their cluster's own.
	sharedGroup = identityPrefix + "managed-clusters"
)

var clientUsages = sets.New(
	certificatesv1.UsageDigitalSignature,
	certificatesv1.UsageKeyEncipherment,
	certificatesv1.UsageClientAuth,
)

// rejectionReason says why a request is not the bootstrap request of the cluster's own agent, or returns "".
func rejectionReason(request *signingRequest, cluster string) string {
	switch {
	case !serviceaccount.MatchesUsername(bootstrapName, cluster, request.Spec.Username):
		return "it comes from " + request.Spec.Username
	case request.Spec.SignerName != certificatesv1.KubeAPIServerClientSignerName:
		return "it is for the signer " + request.Spec.SignerName
	case !clientUsages.HasAll(request.Spec.Usages...):
		return fmt.Sprintf("it has the usages %q", request.Spec.Usages)
	}

	block, _ := pem.Decode(request.Spec.Request)
	if block == nil {
		return "it cannot be read"
	}

	parsed, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil || parsed.CheckSignature() != nil {
		return "it cannot be read"
	}
	return subjectRejectionReason(parsed, cluster)
}

// subjectRejectionReason says why the requested identity is not that of the cluster's agent, or returns "".
func subjectRejectionReason(parsed *x509.CertificateRequest, cluster string) string {
	group := identityPrefix + cluster
	id, named := strings.CutPrefix(parsed.Subject.CommonName, group+":")
	groups := sets.New(parsed.Subject.Organization...).Delete(sharedGroup)
	switch {
	// An agent id with a colon would form the user name of an add-on.
	case !named || id == "" || strings.Contains(id, ":"):
		return fmt.Sprintf("it asks for the name %q", parsed.Subject.CommonName)
	case !groups.Equal(sets.New(group)):
		return fmt.Sprintf("it asks for the groups %q", parsed.Subject.Organization)
	case len(parsed.DNSNames)+len(parsed.IPAddresses)+len(parsed.EmailAddresses)+len(parsed.URIs) > 0:
		return "it asks for further names"
	}
	return ""
}

// requestsOf returns a cluster's signing requests, sorted by name.
func requestsOf(ctx context.Context, reader client.Reader, cluster string) ([]signingRequest, error) {
	var all certificatesv1.CertificateSigningRequestList
	err := reader.List(ctx, &all, client.MatchingLabels{ocmv1.ClusterNameLabelKey: cluster})
	slices.SortFunc(all.Items, func(a, b signingRequest) int { return strings.Compare(a.Name, b.Name) })
	return all.Items, err
}

// acceptMember accepts a cluster as its driver requires.
func (h *Hub) acceptMember(ctx context.Context, m Member) ([]string, error) {
	switch {
	case m.adopted():
		return nil, nil
	case !m.usesIRSA():
		return h.accept(ctx, m.Managed)
	}

	// There is no signing request. Accepting admits only the IAM role that follows from the Spoke's own ARN.
	if err := AwaitHub(m.Hub); err != nil && !m.Managed.Spec.HubAcceptsClient {
		return nil, err
	}
	return nil, lifecycle.Patch(ctx, h.cache, m.Managed, func() { m.Managed.Spec.HubAcceptsClient = true })
}

// accept approves the requests that the agent made with its bootstrap token, and then accepts the cluster. It returns
// a message for each request that it does not approve.
func (h *Hub) accept(ctx context.Context, managed *ocmv1.ManagedCluster) ([]string, error) {
	requests, err := requestsOf(ctx, h.cache, managed.Name)
	if err != nil {
		return nil, err
	}

	var rejections []string
	verified := meta.IsStatusConditionTrue(managed.Status.Conditions, ocmv1.ManagedClusterConditionJoined)
	for i := range requests {
		request := &requests[i]
		if isForClusterManager(request, managed.Name) {
			continue
		}

		reason := rejectionReason(request, managed.Name)
		decisions := request.Status.Conditions
		switch {
		case len(decisions) > 0:
			if reason == "" && decisions[0].Type == certificatesv1.CertificateApproved {
				verified = true
			}
		case reason != "":
			message := fmt.Sprintf("CertificateSigningRequest %s is not approved, since %s", request.Name, reason)
			rejections = append(rejections, message)
		default:
			if err := h.approve(ctx, request); err != nil {
				return nil, err
			}
			verified = true
		}
	}

	if !verified {
		return rejections, nil
	}
	return rejections, lifecycle.Patch(ctx, h.cache, managed, func() { managed.Spec.HubAcceptsClient = true })
}

// isForClusterManager reports whether a request is an add-on's or a renewal. The cluster manager decides on those.
func isForClusterManager(request *signingRequest, cluster string) bool {
	isRenewal := strings.HasPrefix(request.Spec.Username, identityPrefix+cluster+":")
	return isRenewal || request.Labels[addonv1alpha1.AddonLabelKey] != ""
}

func (h *Hub) approve(ctx context.Context, request *signingRequest) error {
	request.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{
		Type:    certificatesv1.CertificateApproved,
		Status:  corev1.ConditionTrue,
		Reason:  "SlipwayJoin",
		Message: "its requester, signer and subject are those of the spoke's agent",
	}}
	return h.cache.SubResource("approval").Update(ctx, request)
}
