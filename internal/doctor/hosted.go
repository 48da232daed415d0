package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	hostedv1 "github.com/slipway-fleet/slipway/api/hosted/v1alpha1"
	powervsv1 "github.com/slipway-fleet/slipway/api/powervs/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/ingress"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/rules"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/lookup"
)

func (c *checker) checkHostedCluster(ctx context.Context, hosted *hostedv1.HostedCluster) {
	if c.ManagementVersion != "" {
		c.check("storage", func() (string, error) { return c.checkStorage(ctx, hosted.Spec.ControlPlane.Storage) })
	}
	platform := hosted.Spec.Platform.PowerVS
	if platform == nil {
		return
	}
	if platform.CreateInfra != nil {
		c.checkCreateInfra(ctx, hosted)
		return
	}
	logIn := func(checkName string, secret hostedv1.SecretReference) *ibm.View {
		return c.logIn(ctx, checkName, client.ObjectKey{Namespace: hosted.Namespace, Name: secret.Name})
	}

	pools := logIn("node pool key", platform.NodePoolManagementCreds)
	var hasWorkspace bool
	if pools != nil {
		hasWorkspace = c.check("workspace", func() (string, error) {
			workspace := powervsv1.Reference{ID: platform.ServiceInstanceID}
			return checkWorkspace(ctx, pools, platform.Zone, workspace, rules.PowerVSReference(platform.Subnet))
		})
	}
	cloudController := logIn("cloud controller key", platform.KubeCloudControllerCreds)
	if cloudController != nil && hasWorkspace {
		c.check("workers", func() (string, error) {
			_, err := cloudController.List(ctx, ibm.VM, placeOf(platform))
			return "the cloud controller may read the workspace's VMs", err
		})
	}
	if cloudController != nil {
		c.checkLoadBalancers(ctx, cloudController, hosted)
	}
	dns := logIn("ingress key", platform.IngressOperatorCloudCreds)
	if dns != nil && ingress.NeedsZoneLookup(hosted) {
		c.checkDNSZone(ctx, dns, hosted)
	}
}

func (c *checker) checkDNSZone(ctx context.Context, view *ibm.View, hosted *hostedv1.HostedCluster) {
	c.check("DNS zone", func() (string, error) {
		zone, err := ingress.LookUpZone(ctx, view, hosted)
		return "the active zone " + zone.ID + " holds " + hosted.Spec.DNS.BaseDomain, err
	})
}

func (c *checker) checkCreateInfra(ctx context.Context, hosted *hostedv1.HostedCluster) {
	builder := &powervsv1.IBMPowerVSCluster{Spec: rules.InfraSpec(hosted)}
	builder.Namespace = hosted.Namespace
	builder.Name = rules.InfraName(hosted)
	view := c.logIn(ctx, "creating key", secretOf(builder))
	if view == nil {
		return
	}
	c.checkInfraToBuild(ctx, view, builder)
	c.checkDNSZone(ctx, view, hosted)

	c.check("service ID quota", func() (string, error) {
		all, err := view.ServiceIDs(ctx, "")
		used := fmt.Sprintf("the key sees %d service IDs, and the default quota is %d", len(all), serviceIDsPerAccount)
		if err == nil && len(all)+len(rules.Consumers) > serviceIDsPerAccount {
			return "", warningf("%s; delete some, or have IBM's support raise the quota", used)
		}
		return used, err
	})
	c.check("policies", func() (string, error) {
		_, err := view.Policies(ctx, ibm.ServiceID{IAMID: "iam-ServiceId-00000000-0000-0000-0000-000000000000"})
		return "the key may read access policies", err
	})
}

// checkLoadBalancers reads what IBM's cloud controller needs for the load balancer of a Service.
func (c *checker) checkLoadBalancers(ctx context.Context, view *ibm.View, hosted *hostedv1.HostedCluster) {
	platform := hosted.Spec.Platform.PowerVS
	c.check("resource group", func() (string, error) {
		group := powervsv1.Reference{Name: platform.ResourceGroup}
		return exists(lookup.Find(ctx, view, ibm.ResourceGroup, ibm.Place{}, group))
	})

	var vpc *ibm.Resource
	found := c.check("VPC", func() (string, error) {
		var err error
		region := ibm.Place{Region: platform.VPC.Region}
		vpc, err = lookup.Find(ctx, view, ibm.VPC, region, powervsv1.Reference{Name: platform.VPC.Name})
		return exists(vpc, err)
	})
	if !found {
		return
	}
	c.check("subnet", func() (string, error) {
		return exists(lookup.Find(ctx, view, ibm.Subnet, vpc.Inside(), powervsv1.Reference{Name: platform.VPC.Subnet}))
	})
	c.check("ports 80 and 443", func() (string, error) {
		group, err := lookup.DefaultSecurityGroup(ctx, view, vpc)
		if err != nil {
			return "", notChecked(err)
		}
		return checkWebPorts(group, hosted.Spec.Ingress != nil)
	})
}

// checkWebPorts cannot know the ports of a Service that an add-on will bring. It is certain of a failure only if the
// cluster publishes a Service, and the group admits no TCP port at all.
func checkWebPorts(group *ibm.Resource, publishes bool) (string, error) {
	all := slices.Collect(maps.Values(group.Rules))
	var closed []string
	for _, port := range []int64{80, 443} {
		if !slices.ContainsFunc(all, func(rule ibm.Rule) bool { return rule.Admits(port) }) {
			closed = append(closed, fmt.Sprint(port))
		}
	}
	if len(closed) == 0 {
		return "the VPC's default " + group.String() + " admits both", nil
	}

	const format = "the VPC's default %s lets no address reach the TCP port %s of a load balancer; add an inbound rule"
	admitsAny := slices.ContainsFunc(all, func(rule ibm.Rule) bool { return rule.Admits(rule.MinPort) })
	if publishes && !admitsAny {
		return "", failuref(format, group, strings.Join(closed, " or "))
	}
	return "", warningf(format, group, strings.Join(closed, " or "))
}

func (c *checker) checkNodePool(ctx context.Context, pool *hostedv1.NodePool) {
	workers := pool.Spec.Platform.PowerVS
	if workers == nil {
		return
	}
	if c.ManagementVersion == "" && !c.Simulated {
		c.check("hub", func() (string, error) { return "", failuref("%s", rules.EmbeddedHubIsUnreachable) })
	}
	var view *ibm.View
	var place ibm.Place
	c.check("system type", func() (string, error) {
		var err error
		view, place, err = c.workspaceOf(ctx, pool)
		if err != nil {
			return "", notChecked(err)
		}
		return checkSystemType(ctx, view, place.Zone, workers.SystemType)
	})
	if view != nil && workers.Image != nil {
		c.check("image", func() (string, error) {
			if place.Parent == "" {
				return "", warningf("a workspace that createInfra builds has no image at first; use imageImport")
			}
			return exists(lookup.Find(ctx, view, ibm.Image, place, rules.PowerVSReference(*workers.Image)))
		})
	}
}

// workspaceOf logs in with the key that creates a pool's VMs, and returns their place.
func (c *checker) workspaceOf(ctx context.Context, pool *hostedv1.NodePool) (*ibm.View, ibm.Place, error) {
	var hosted hostedv1.HostedCluster
	err := c.objects.Get(ctx, client.ObjectKey{Namespace: pool.Namespace, Name: pool.Spec.ClusterName}, &hosted)
	if client.IgnoreNotFound(err) != nil {
		return nil, ibm.Place{}, err
	}
	platform := rules.Platform(&hosted)
	if platform == nil {
		return nil, ibm.Place{}, fmt.Errorf("there is no HostedCluster %s on PowerVS", pool.Spec.ClusterName)
	}

	secret := client.ObjectKey{Namespace: pool.Namespace, Name: platform.NodePoolManagementCreds.Name}
	if platform.CreateInfra != nil {
		secret.Name = platform.CreateInfra.SecretRef.Name
	}
	view, err := c.ibm.View(ctx, secret, cloud.Idle)
	return view, placeOf(platform), err
}

func placeOf(platform *hostedv1.PowerVSPlatform) ibm.Place {
	return ibm.Place{Zone: platform.Zone, Parent: platform.ServiceInstanceID}
}
