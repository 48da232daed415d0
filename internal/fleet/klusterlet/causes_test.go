package klusterlet

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAnApprovedRequestThatGetsNoCertificateStalls(t *testing.T) {
	approvedAt := time.Now()
	var approved signingRequest
	approved.Name = "edge-1"
	approved.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{
		{Type: certificatesv1.CertificateApproved, LastUpdateTime: metav1.NewTime(approvedAt)},
	}
	signed := approved
	signed.Status.Certificate = []byte("certificate")
	later := approvedAt.Add(2 * time.Minute)

	require.NoError(t, checkSigned([]signingRequest{approved}, approvedAt.Add(time.Second)))
	require.NoError(t, checkSigned([]signingRequest{{}}, later))
	require.NoError(t, checkSigned([]signingRequest{approved, signed}, later))
	require.ErrorContains(t, checkSigned([]signingRequest{approved}, later), "such as EKS")
}

func TestNodesThatCannotRunTheAgentAreNamed(t *testing.T) {
	node := func(architecture string, taints ...corev1.Taint) corev1.Node {
		labels := map[string]string{corev1.LabelArchStable: architecture}
		return corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.NodeSpec{Taints: taints}}
	}
	power := node("ppc64le")
	unready := node("amd64", corev1.Taint{Key: corev1.TaintNodeNotReady})

	require.NoError(t, checkNodes(nil, true))
	require.NoError(t, checkNodes([]corev1.Node{power, node("arm64")}, true))
	require.NoError(t, checkNodes([]corev1.Node{power}, false))
	require.ErrorContains(t, checkNodes([]corev1.Node{power}, true), "its Nodes are ppc64le")
	require.ErrorContains(t, checkNodes([]corev1.Node{unready}, true), "network plugin")
}
