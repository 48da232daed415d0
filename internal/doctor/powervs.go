package doctor

import (
	"context"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

// IBM's default quotas. Its support can raise them, so reaching one is only a warning.
const (
	gatewaysPerAccount   = 10
	gatewaysPerRegion    = 5
	vpcsPerRegion        = 10
	serviceIDsPerAccount = 2000
)

// logIn checks the API key in a Secret, or the hub's own if that has no name. It returns nil unless the key works.
func (c *checker) logIn(ctx context.Context, checkName string, secret client.ObjectKey) *ibm.View {
	var view *ibm.View
	c.check(checkName, func() (string, error) {
		var err error
		view, err = c.ibm.View(ctx, secret, cloud.Idle)
		if err != nil {
			return "", err
		}
		return "it belongs to the account " + view.Account, nil
	})
	return view
}

func secretOf(cluster *powervsv1.IBMPowerVSCluster) client.ObjectKey {
	return client.ObjectKey{Namespace: cluster.Namespace, Name: lookup.SecretOf(cluster)}
}

func (c *checker) checkPowerVSCluster(ctx context.Context, cluster *powervsv1.IBMPowerVSCluster) {
	if lookup.IsExternal(cluster) {
		return
	}
	view := c.logIn(ctx, "API key", secretOf(cluster))
	if view == nil {
		return
	}
	spec := cluster.Spec
	if !lookup.CreatesInfra(cluster) {
		workspace := lookup.WorkspaceOf(spec.Workspace)
		if workspace != (powervsv1.Reference{}) {
			c.check("workspace", func() (string, error) {
				return checkWorkspace(ctx, view, spec.Zone, workspace, spec.Network)
			})
		}
		return
	}
	c.checkInfraToBuild(ctx, view, cluster)
}

func (c *checker) checkInfraToBuild(ctx context.Context, view *ibm.View, cluster *powervsv1.IBMPowerVSCluster) {
	spec := cluster.Spec
	c.check("zone", func() (string, error) {
		return spec.Zone + " has a Power Edge Router", lookup.CheckEdgeRouter(ctx, view, spec.Zone)
	})
	c.check("resource group", func() (string, error) {
		return exists(lookup.Find(ctx, view, ibm.ResourceGroup, ibm.Place{}, spec.ResourceGroup))
	})
	c.check("VPC quota", func() (string, error) {
		all, err := view.List(ctx, ibm.VPC, ibm.Place{Region: spec.VPC.Region})
		if err != nil {
			return "", err
		}
		return checkQuota(all, layout.VPC(cluster), vpcsPerRegion, "VPCs in "+spec.VPC.Region)
	})
	c.check("transit gateway quota", func() (string, error) { return checkGatewayQuota(ctx, view, cluster) })
	if spec.Ignition != nil {
		c.check("Object Storage", func() (string, error) {
			_, err := view.List(ctx, ibm.Storage, ibm.Place{})
			return "the key may list the account's instances", err
		})
	}
}

func exists(resource *ibm.Resource, err error) (string, error) {
	if err != nil {
		return "", withCure(err)
	}
	return "the " + resource.String() + " exists", nil
}

// withCure adds what to do to the error of a lookup that has found nothing.
func withCure(err error) error {
	if outcome, _ := lifecycle.OutcomeOf(err); outcome.Reason == rules.ReasonNotFound {
		return fmt.Errorf("%w; create it, correct the file, or give the API key access to it", err)
	}
	return err
}

// checkWorkspace checks a workspace that has to exist, and its network if one is given.
func checkWorkspace(
	ctx context.Context, view *ibm.View, zone string, reference, network powervsv1.Reference,
) (string, error) {
	workspace, err := lookup.ReadyWorkspace(ctx, view, zone, reference)
	if err != nil {
		return "", withCure(err)
	}
	if err := rules.CheckZone(workspace, zone); err != nil {
		return "", err
	}
	if network == (powervsv1.Reference{}) {
		return exists(workspace, nil)
	}
	found, err := lookup.Find(ctx, view, ibm.Network, workspace.Inside(), network)
	if err != nil {
		return "", withCure(err)
	}
	return fmt.Sprintf("the %s is in %s, and has the %s", workspace, workspace.Zone, found), nil
}

func checkGatewayQuota(ctx context.Context, view *ibm.View, cluster *powervsv1.IBMPowerVSCluster) (string, error) {
	all, err := view.List(ctx, ibm.Gateway, ibm.Place{})
	if err != nil {
		return "", err
	}
	wanted := layout.Gateway(cluster)
	if _, err := checkQuota(all, wanted, gatewaysPerAccount, "transit gateways"); err != nil {
		return "", err
	}
	region := cluster.Spec.VPC.Region
	isElsewhere := func(gateway ibm.Resource) bool { return gateway.Location != region }
	inRegion := slices.DeleteFunc(slices.Clone(all), isElsewhere)
	return checkQuota(inRegion, wanted, gatewaysPerRegion, "transit gateways in "+region)
}

// checkQuota warns if a resource does not exist yet, and others have used up the quota.
func checkQuota(existing []ibm.Resource, wanted layout.Named, quota int, what string) (string, error) {
	isWanted := func(resource ibm.Resource) bool { return resource.Name == wanted.Name }
	if wanted.ID != "" || slices.ContainsFunc(existing, isWanted) {
		return wanted.Key() + " is not created, so it needs no quota", nil
	}
	used := fmt.Sprintf("the API key sees %d %s, and the default quota is %d", len(existing), what, quota)
	if len(existing) >= quota {
		return "", warningf("%s; delete one, or have IBM's support raise the quota", used)
	}
	return used, nil
}

// checkMachine checks a machine, or the template of some.
func (c *checker) checkMachine(ctx context.Context, object client.Object, spec powervsv1.IBMPowerVSMachineSpec) {
	c.check("system type", func() (string, error) {
		cluster := c.powerVSClusterOf(object)
		if cluster == nil {
			return "", warningf("not checked: the files do not say which IBMPowerVSCluster it belongs to")
		}
		view, err := c.ibm.View(ctx, secretOf(cluster), cloud.Idle)
		if err != nil {
			return "", notChecked(err)
		}
		zone := cluster.Spec.Zone
		if zone == "" {
			place, err := lookup.Workspace(ctx, view, spec.Workspace, cluster)
			if err != nil {
				return "", withCure(err)
			}
			zone = place.Zone
		}
		return checkSystemType(ctx, view, zone, spec.SystemType)
	})
}

// powerVSClusterOf follows the references from a machine or its template, or returns nil.
func (c *checker) powerVSClusterOf(object client.Object) *powervsv1.IBMPowerVSCluster {
	namespace := object.GetNamespace()
	users := slices.Concat(
		c.objects.references(namespace, "MachineDeployment", "template.spec.infrastructureRef"),
		c.objects.references(namespace, "Machine", "infrastructureRef"),
	)
	all := inFiles[*powervsv1.IBMPowerVSCluster](c.objects, namespace)
	for _, cluster := range all {
		clusterName := c.objects.clusterWith("infrastructureRef", cluster)
		uses := func(user reference) bool {
			return user.target == object.GetName() && user.clusterName() == clusterName
		}
		if len(all) == 1 || slices.ContainsFunc(users, uses) {
			return cluster
		}
	}
	return nil
}

func checkSystemType(ctx context.Context, view *ibm.View, zone, wanted string) (string, error) {
	datacenter, err := view.Datacenter(ctx, zone)
	if err != nil {
		return "", notChecked(err)
	}
	chosen, err := rules.ChooseSystemType(wanted, zone, datacenter.Systems)
	if err != nil {
		return "", err
	}
	if chosen == "s922" || chosen == "e980" {
		return "", warningf("%s is a Power9 system, which IBM has closed to new VMs; "+
			"choose a later type, or a zone with one", chosen)
	}
	return zone + " offers " + chosen, nil
}
