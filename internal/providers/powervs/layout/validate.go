package layout

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

var dhcpServerName = regexp.MustCompile(`^[-a-zA-Z0-9]+$`)

// IsValidDHCPServerName reports whether PowerVS accepts a name for a DHCP server.
func IsValidDHCPServerName(name string) bool { return dhcpServerName.MatchString(name) }

// Check validates what the CRD's schema cannot, since a schema sees no annotations.
// The command line and the controller both call it.
func Check(cluster *powervsv1.IBMPowerVSCluster) field.ErrorList {
	if lookup.IsExternal(cluster) {
		return nil
	}
	if value, set := cluster.Annotations[powervsv1.CreateInfraAnnotation]; set {
		if _, err := strconv.ParseBool(value); err != nil {
			at := annotationPath(powervsv1.CreateInfraAnnotation)
			return field.ErrorList{field.Forbidden(at, `must be "true" or "false"`)}
		}
	}

	errs := slices.Concat(checkInfraFields(cluster), checkDHCPServerName(cluster), checkListenerSelectors(cluster))
	if len(errs) > 0 {
		return errs
	}
	return checkAdoptionList(cluster)
}

// checkInfraFields checks the fields that the create-infra annotation requires, and those that require the annotation.
func checkInfraFields(cluster *powervsv1.IBMPowerVSCluster) field.ErrorList {
	const annotation = "the annotation " + powervsv1.CreateInfraAnnotation + `: "true"`
	spec := cluster.Spec
	fields := []struct {
		name string
		set  bool
		// required is true of a field that the annotation requires.
		required bool
		// standalone is true of a field that has an effect without the annotation.
		standalone bool
	}{
		{name: "zone", set: spec.Zone != "", required: true, standalone: true},
		{name: "resourceGroup", set: spec.ResourceGroup != powervsv1.Reference{}, required: true},
		{name: "vpc", set: spec.VPC != nil, required: true},
		{name: "dhcpServer", set: spec.DHCPServer != nil},
		{name: "vpcSubnets", set: len(spec.VPCSubnets) > 0},
		{name: "vpcSecurityGroups", set: len(spec.VPCSecurityGroups) > 0},
		{name: "transitGateway", set: spec.TransitGateway != powervsv1.TransitGateway{}},
		{name: "loadBalancers", set: len(spec.LoadBalancers) > 0},
		{name: "ignition", set: spec.Ignition != nil},
	}

	var errs field.ErrorList
	createsInfra := lookup.CreatesInfra(cluster)
	for _, f := range fields {
		at := field.NewPath("spec", f.name)
		switch {
		case createsInfra && f.required && !f.set:
			errs = append(errs, field.Required(at, "is required with "+annotation))
		case !createsInfra && f.set && !f.standalone:
			errs = append(errs, field.Forbidden(at, "has no effect without "+annotation))
		}
	}
	return errs
}

// checkDHCPServerName checks the name that a new DHCP server would get, which by default is the cluster's.
func checkDHCPServerName(cluster *powervsv1.IBMPowerVSCluster) field.ErrorList {
	server := DHCPServer(cluster)
	createsServer := lookup.CreatesInfra(cluster) && cluster.Spec.Network == powervsv1.Reference{} && server.ID == ""
	if !createsServer || IsValidDHCPServerName(server.Name) {
		return nil
	}
	at := field.NewPath("spec", "dhcpServer", "name")
	return field.ErrorList{field.Required(at, "is required, since the cluster's name has a dot")}
}

func checkListenerSelectors(cluster *powervsv1.IBMPowerVSCluster) field.ErrorList {
	var errs field.ErrorList
	for i, balancer := range cluster.Spec.LoadBalancers {
		listeners := field.NewPath("spec", "loadBalancers").Index(i).Child("additionalListeners")
		for j, listener := range balancer.AdditionalListeners {
			if _, err := metav1.LabelSelectorAsSelector(&listener.Selector); err != nil {
				errs = append(errs, field.Forbidden(listeners.Index(j).Child("selector"), err.Error()))
			}
		}
	}
	return errs
}

// checkAdoptionList checks that the user lists for adoption only resources that the spec gives by name.
func checkAdoptionList(cluster *powervsv1.IBMPowerVSCluster) field.ErrorList {
	var adoptable []string
	for _, resource := range Resources(cluster) {
		if resource.Given && resource.ID == "" {
			adoptable = append(adoptable, resource.adoptionKey)
		}
	}

	var errs field.ErrorList
	for _, key := range adoptionList(cluster) {
		if !slices.Contains(adoptable, key) {
			choices := cmp.Or(strings.Join(adoptable, ", "), "nothing")
			detail := fmt.Sprintf("lists %q, and the spec gives by name: %s", key, choices)
			errs = append(errs, field.Forbidden(annotationPath(powervsv1.AdoptResourcesAnnotation), detail))
		}
	}
	return errs
}

func annotationPath(key string) *field.Path { return field.NewPath("metadata", "annotations").Key(key) }
