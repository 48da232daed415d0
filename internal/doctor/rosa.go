package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rosav1 "github.com/slipway-fleet/slipway/api/rosa/controlplane/v1beta2"
	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// rosaCluster holds the checks of a ROSAControlPlane whose credentials work.
type rosaCluster struct {
	*rosav1.ROSAControlPlane
	api *redhat.View
	// account is the AWS account that the cluster is built in.
	account string
}

func (c *checker) checkROSA(ctx context.Context, controlPlane *rosav1.ROSAControlPlane) {
	api, _ := c.connectRedHat(ctx, controlPlane)
	if api == nil {
		return
	}
	existing, err := api.FindCluster(ctx, controlPlane.Spec.RosaClusterName)
	if err != nil {
		c.check("cluster", func() (string, error) { return "", err })
		return
	}
	if existing != nil {
		// A new home takes it over, even though its version may no longer be offered.
		c.check("cluster", func() (string, error) { return "it exists, so nothing is created for it", nil })
		return
	}

	r := &rosaCluster{ROSAControlPlane: controlPlane.DeepCopy(), api: api}
	if !c.resolveReferences(ctx, r) {
		return
	}
	installer, _ := arn.Parse(r.Spec.InstallerRoleARN)
	r.account = installer.AccountID

	hasIdentity := c.check("AWS identity", func() (string, error) { return c.checkAWSIdentity(ctx, r) })
	if r.account != "" {
		c.check("OCM role", func() (string, error) { return r.checkOCMRole(ctx, c.objects) })
		c.check("billing account", func() (string, error) { return r.checkBilling(ctx) })
	}
	c.check("version", func() (string, error) { return r.checkVersion(ctx) })
	if r.Spec.ROSARoleConfigRef == nil {
		c.check("OIDC configuration", func() (string, error) { return checkOIDCConfig(ctx, api, r.Spec.OIDCID) })
	}
	if r.Spec.ROSANetworkRef == nil {
		c.check("subnets", func() (string, error) { return r.checkSubnets(ctx) })
	}
	if hasIdentity {
		c.check("vCPU quota", func() (string, error) { return c.checkVCPUQuota(ctx, r.ROSAControlPlane) })
	}
}

// resolveReferences fills in what is known by now of the roles and the network that a control plane refers to.
func (c *checker) resolveReferences(ctx context.Context, r *rosaCluster) bool {
	resolve := func(kind string, reference *rosav1.Reference, into client.Object, fill func() error) bool {
		return reference == nil || c.check(kind, func() (string, error) {
			err := c.objects.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: reference.Name}, into)
			if apierrors.IsNotFound(err) {
				return "", failuref("%s is neither in the files nor on the hub; add it", reference.Name)
			}
			if err != nil {
				return "", err
			}
			return "the cluster uses " + reference.Name, fill()
		})
	}

	var config infrav1.ROSARoleConfig
	hasRoles := resolve("ROSARoleConfig", r.Spec.ROSARoleConfigRef, &config, func() error {
		rules.WithRoles(&r.Spec, &config)
		return nil
	})
	var network infrav1.ROSANetwork
	hasNetwork := resolve("ROSANetwork", r.Spec.ROSANetworkRef, &network, func() error {
		network.Status.Subnets = make([]infrav1.ZoneSubnets, rules.ZoneCount(network.Spec))
		return rules.WithNetwork(&r.Spec, &network)
	})
	return hasRoles && hasNetwork
}

// checkAWSIdentity also finds the account of roles that are still to be created.
func (c *checker) checkAWSIdentity(ctx context.Context, r *rosaCluster) (string, error) {
	creator, err := c.redHat.Creator(ctx, r.ROSAControlPlane)
	r.account = cmp.Or(r.account, creator.Account)
	return "the cluster is created as " + creator.ARN, err
}

func (r *rosaCluster) checkOCMRole(ctx context.Context, files *objects) (string, error) {
	if configs := inFiles[*infrav1.ROSAOCMRoleConfig](files, ""); len(configs) > 0 {
		return "ROSAOCMRoleConfig " + configs[0].Name + " links one", nil
	}
	linked, err := r.api.HasOCMRole(ctx, r.account)
	if err != nil {
		return "", notChecked(err)
	}
	if !linked {
		return "", failuref("%s", rules.NoOCMRole(r.account))
	}
	return "one in the AWS account " + r.account + " is linked to the organization", nil
}

func (r *rosaCluster) checkBilling(ctx context.Context) (string, error) {
	billing, err := r.api.Billing(ctx)
	if err != nil {
		return "", notChecked(err)
	}
	wanted := cmp.Or(r.Spec.BillingAccount, r.account)
	if !slices.Contains(billing.Accounts, wanted) {
		linked := cmp.Or(strings.Join(billing.Accounts, ", "), "none")
		return "", failuref("the AWS account %s is not linked for billing (linked: %s); enable ROSA in its AWS "+
			"console and link it there, or set spec.billingAccount", wanted, linked)
	}
	if billing.AllowedClusters > 0 && billing.Clusters >= billing.AllowedClusters {
		return "", warningf("the organization has %d of its %d clusters; ask Red Hat for more, or delete one",
			billing.Clusters, billing.AllowedClusters)
	}
	return "the AWS account " + wanted + " is linked to the organization", nil
}

func (r *rosaCluster) checkVersion(ctx context.Context) (string, error) {
	group := redhat.ChannelGroup(r.Spec)
	offered, err := r.api.Version(ctx, r.Spec.Version, group)
	if err != nil {
		return "", err
	}
	return r.Spec.Version + " is offered in " + cmp.Or(r.Spec.Channel, group), rules.CheckOffered(r.Spec, offered)
}

func checkOIDCConfig(ctx context.Context, api *redhat.View, id string) (string, error) {
	found, err := api.OIDCConfig(ctx, id)
	if err != nil {
		return "", notChecked(err)
	}
	if found == nil {
		return "", failuref("the organization has no OIDC configuration %s; "+
			"`rosa list oidc-config` shows those that it has", id)
	}
	return id + " exists", nil
}

func (r *rosaCluster) checkSubnets(ctx context.Context) (string, error) {
	if r.Spec.InstallerRoleARN == "" {
		return "", warningf("not checked, since Red Hat lists them with the installer role, which is yet to be created")
	}
	subnets, err := r.api.Subnets(ctx, r.Spec, r.account)
	if err != nil {
		return "", warningf("not checked, since Red Hat cannot list them with the installer role: %v; "+
			"see that the role exists, and trusts Red Hat", err)
	}
	found := lifecycle.Count(len(r.Spec.Subnets), "subnet") + " in " + strings.Join(r.Spec.AvailabilityZones, ", ")
	return found + ", as the installer role sees them", checkSubnets(r.Spec, subnets)
}

func (c *checker) checkVCPUQuota(ctx context.Context, controlPlane *rosav1.ROSAControlPlane) (string, error) {
	quota, err := c.redHat.VCPUQuota(ctx, controlPlane)
	if err != nil {
		return "", notChecked(err)
	}
	needed := neededVCPUs(controlPlane.Spec, c.rosaPools(controlPlane))
	if quota < needed {
		return "", failuref("the workers need %d vCPUs, and the account may run %d in %s; in AWS Service Quotas, "+
			"raise \"Running On-Demand Standard instances\" of EC2", needed, quota, controlPlane.Spec.Region)
	}
	return fmt.Sprintf("the workers need %d of %d vCPUs; those of other instances are not counted", needed, quota), nil
}

// rosaPools returns the pools that the files have for a control plane.
func (c *checker) rosaPools(controlPlane *rosav1.ROSAControlPlane) []rosaPool {
	clusterName := c.objects.clusterWith("controlPlaneRef", controlPlane)
	owners := c.objects.references(controlPlane.Namespace, "MachinePool", "template.spec.infrastructureRef")
	var pools []rosaPool
	for _, owner := range owners {
		for _, pool := range inFiles[*infrav1.ROSAMachinePool](c.objects, controlPlane.Namespace) {
			if owner.target == pool.Name && owner.clusterName() == clusterName {
				pools = append(pools, rosaPool{ROSAMachinePoolSpec: pool.Spec, replicas: owner.replicas()})
			}
		}
	}
	return pools
}
