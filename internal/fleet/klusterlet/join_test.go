package klusterlet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestASpokeWhoseAgentCannotJoinSaysWhy(t *testing.T) {
	s := newScene(t)
	s.spoke.Cluster.Edit(t, "Node node", `{"metadata": {"labels": {"kubernetes.io/arch": "ppc64le"}}}`)
	s.Apply()
	s.Hub.PlayClusterManager(t)
	s.awaitSpoke(t, stalled, "its Nodes are ppc64le", "klusterlet.mode: Hosted")

	s.spoke.Cluster.Edit(t, "Node node", `{"metadata": {"labels": {"kubernetes.io/arch": null}}}`)
	bootstrap := s.agent.Start(t)

	// No controller serves this signer, just as none on EKS serves that of client certificates.
	request, _ := s.agent.Request(t, "unsigned", s.agent.Subject())
	request.Spec.SignerName = "example.com/none"
	require.NoError(t, bootstrap.Create(t.Context(), request))
	request.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{
		Type:           certificatesv1.CertificateApproved,
		Status:         corev1.ConditionTrue,
		LastUpdateTime: metav1.NewTime(time.Now().Add(-time.Hour)),
	}}
	require.NoError(t, s.Hub.SubResource("approval").Update(t.Context(), request))
	s.awaitSpoke(t, stalled, "has issued no certificate", request.Name)

	require.NoError(t, s.Hub.Delete(t.Context(), request))
	s.agent.Join(t, bootstrap)
	s.Ready()
	s.end(t)
}
