package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// CheckPorts reports whether a security group admits any of a Service's TCP ports. The error names the closed ones.
func CheckPorts(service *corev1.Service, group *ibm.Resource) (anyOpen bool, err error) {
	groupRules := slices.Collect(maps.Values(group.Rules))
	var closed []string
	for _, port := range service.Spec.Ports {
		admits := func(rule ibm.Rule) bool { return rule.Admits(int64(port.Port)) }
		switch {
		case port.Protocol != corev1.ProtocolTCP:
		case slices.ContainsFunc(groupRules, admits):
			anyOpen = true
		default:
			closed = append(closed, strconv.Itoa(int(port.Port)))
		}
	}

	if len(closed) == 0 {
		return anyOpen, nil
	}
	return anyOpen, lifecycle.Stalled("PortClosed",
		"the VPC's default %s lets no address reach Service %s/%s on the TCP port %s; add an inbound rule",
		group, service.Namespace, service.Name, strings.Join(closed, " or "))
}
