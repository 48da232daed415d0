package ingress

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	corev1 "k8s.io/api/core/v1"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

// checkPorts reports in a condition whether the VPC lets traffic reach the ingress Service's load balancer.
// It returns an error only if it is certain that none does.
func (s *ingressSync) checkPorts(ctx context.Context, service *corev1.Service) error {
	if len(service.Spec.Ports) == 0 {
		return nil
	}

	conditions := &s.hosted.Status.Conditions
	view, group, err := s.defaultSecurityGroup(ctx)
	if err != nil {
		lifecycle.SetCondition(s.hosted, conditions, conditionPortsOpen, metav1.ConditionUnknown, "NotChecked",
			"the VPC's default security group cannot be read with the cloud controller's key: "+err.Error())
		return nil
	}

	anyOpen, closed := rules.CheckPorts(service, group)
	closed = cloud.Classify(view.View, closed)
	lifecycle.SetOutcome(s.hosted, conditions, conditionPortsOpen, closed)
	if anyOpen {
		return nil
	}
	return closed
}

// defaultSecurityGroup returns the group that the cloud controller's load balancers are in.
func (s *ingressSync) defaultSecurityGroup(ctx context.Context) (*ibm.View, *ibm.Resource, error) {
	view, err := s.APIKeys.View(ctx, s.secretName(s.platform.KubeCloudControllerCreds), s.freshness)
	if err != nil {
		return nil, nil, err
	}
	region := ibm.Place{Region: s.platform.VPC.Region}
	vpc, err := lookup.Find(ctx, view, ibm.VPC, region, powervsv1.Reference{Name: s.platform.VPC.Name})
	if err != nil {
		return nil, nil, err
	}
	group, err := lookup.DefaultSecurityGroup(ctx, view, vpc)
	return view, group, err
}
