package klusterlet

import (
	"crypto/md5" //nolint:gosec // It makes a name, as Open Cluster Management does.
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// The cluster manager makes a cluster's IAM role from these annotations of its ManagedCluster. An agent sets them only
// if it creates that object, which Slipway does.
const (
	arnAnnotation    = operatorv1.ClusterAnnotationsKeyPrefix + "/managed-cluster-arn"
	suffixAnnotation = operatorv1.ClusterAnnotationsKeyPrefix + "/managed-cluster-iam-role-suffix"
)

// roleSuffix ends the names of the IAM roles of one spoke. The schema has checked both ARNs.
func roleSuffix(hubARN, clusterARN string) string {
	var parts []string
	for _, text := range []string{hubARN, clusterARN} {
		parsed, _ := arn.Parse(text)
		parts = append(parts, parsed.AccountID, strings.TrimPrefix(parsed.Resource, "cluster/"))
	}
	return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, "#")))) //nolint:gosec // See the import.
}

// AnnotateForIRSA gives a ManagedCluster the annotations of the driver awsirsa, if its fleet has that. Once the cluster
// is accepted they cannot change, because the cluster manager would lose track of the IAM role that it has made.
func AnnotateForIRSA(managed *ocmv1.ManagedCluster, hub *fleetv1.Hub, spoke *fleetv1.Spoke) error {
	wanted := map[string]string{}
	if addon.UsesIRSA(hub.Spec.FleetSettings) {
		wanted[arnAnnotation] = spoke.Spec.ClusterARN
		wanted[suffixAnnotation] = roleSuffix(hub.Spec.RegistrationAuth.HubClusterARN, spoke.Spec.ClusterARN)
	}
	if managed.Spec.HubAcceptsClient && managed.Annotations[suffixAnnotation] != wanted[suffixAnnotation] {
		return lifecycle.Stalled("DriverIsFixed",
			"the registration driver and the ARNs cannot change while the cluster is joined; "+
				"change them back, or drop the spoke first")
	}
	delete(managed.Annotations, arnAnnotation)
	delete(managed.Annotations, suffixAnnotation)
	managed.Annotations = lifecycle.Merge(managed.Annotations, wanted)
	return nil
}

// hubDrivers is nil for the default. A list replaces that, so it names csr too, for the hub's other fleets.
func hubDrivers(hub *fleetv1.Hub) []operatorv1.RegistrationDriverHub {
	if !addon.UsesIRSA(hub.Spec.FleetSettings) {
		return nil
	}
	auth := hub.Spec.RegistrationAuth
	config := &operatorv1.AwsIrsaConfig{
		HubClusterArn:          auth.HubClusterARN,
		AutoApprovedIdentities: auth.AutoApprovedARNPatterns,
	}
	return []operatorv1.RegistrationDriverHub{
		{AuthType: operatorv1.CSRAuthType},
		{AuthType: operatorv1.AwsIrsaAuthType, AwsIrsa: config},
	}
}

// checkDriver stalls if a Hub needs a driver that the cluster manager, which may follow other settings, does not have.
func checkDriver(hub *fleetv1.Hub, running *operatorv1.ClusterManager) error {
	if !addon.UsesIRSA(hub.Spec.FleetSettings) {
		return nil
	}
	auth := hub.Spec.RegistrationAuth
	fits := func(driver operatorv1.RegistrationDriverHub) bool {
		if driver.AwsIrsa == nil || driver.AwsIrsa.HubClusterArn != auth.HubClusterARN {
			return false
		}
		patterns := auth.AutoApprovedARNPatterns
		return len(patterns) == 0 || slices.Equal(patterns, driver.AwsIrsa.AutoApprovedIdentities)
	}
	config := running.Spec.RegistrationConfiguration
	if config != nil && slices.ContainsFunc(config.RegistrationDrivers, fits) {
		return nil
	}
	return lifecycle.Stalled("NoDriver",
		"ClusterManager %s has no driver awsirsa with the settings of registrationAuth; "+
			"add it there, or to the oldest Hub if Slipway has installed it",
		running.Name).CheckAfter(30 * pollInterval)
}

// configureIRSA makes an agent log in with its IAM role, and its add-ons with tokens, since EKS signs no certificates.
func (m Member) configureIRSA(registration *operatorv1.RegistrationConfiguration) {
	if !m.usesIRSA() {
		return
	}
	registration.RegistrationDriver = operatorv1.RegistrationDriver{
		AuthType: operatorv1.AwsIrsaAuthType,
		AwsIrsa: &operatorv1.AwsIrsa{
			HubClusterArn:     m.Hub.Spec.RegistrationAuth.HubClusterARN,
			ManagedClusterArn: m.Spoke.Spec.ClusterARN,
		},
	}
	if registration.AddOnKubeClientRegistrationDriver == nil {
		registration.AddOnKubeClientRegistrationDriver = &operatorv1.AddOnRegistrationDriver{AuthType: "token"}
	}
}

func (m Member) usesIRSA() bool { return addon.UsesIRSA(m.Hub.Spec.FleetSettings) }

// explainIRSA adds to the wait for an agent what the user has to have created for it.
func (m Member) explainIRSA(pending error) error {
	return fmt.Errorf("%w; the cluster's AWS account needs the IAM role ocm-managed-cluster-%s",
		pending, m.Managed.Annotations[suffixAnnotation])
}
