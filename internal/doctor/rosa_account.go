package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	infrav1 "github.com/slipway-fleet/slipway/api/rosa/infrastructure/v1beta2"
	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/amazon"
	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// connectRedHat checks an object's Red Hat credentials. The view is nil unless they work.
func (c *checker) connectRedHat(ctx context.Context, object client.Object) (api *redhat.View, account redhat.Account) {
	connected := c.check("Red Hat credentials", func() (string, error) {
		var err error
		api, err = c.redHat.View(ctx, object, cloud.Idle)
		if err != nil {
			return "", err
		}
		account, err = api.Account(ctx)
		return "they belong to the organization " + account.Organization, err
	})
	if !connected {
		return nil, account
	}
	return api, account
}

// connectAWS checks an object's AWS identity. The view is nil unless it works.
func (c *checker) connectAWS(
	ctx context.Context, object client.Object, identity *infrav1.IdentityReference, region string,
) *amazon.View {
	var api *amazon.View
	c.check("AWS identity", func() (string, error) {
		var err error
		api, err = c.redHat.Amazon(ctx, object, identity, region, cloud.Idle)
		if err != nil {
			return "", err
		}
		return "it is " + api.Caller.String(), nil
	})
	return api
}

func (c *checker) checkRights(ctx context.Context, api *amazon.View, actions []string) {
	c.check("AWS rights", func() (string, error) {
		forbidden, notAllowed, err := api.Denied(ctx, actions)
		switch {
		case err != nil:
			return "", notChecked(err)
		case len(forbidden) > 0:
			return "", failuref("a policy forbids %s; take that out, or use another identity",
				strings.Join(forbidden, ", "))
		case len(notAllowed) > 0:
			return "", warningf("no policy allows %s on all resources; see that one does on Slipway's",
				strings.Join(notAllowed, ", "))
		}
		return fmt.Sprintf("its policies allow all %d actions to create and to delete", len(actions)), nil
	})
}

// checkName fails for something with a wanted name that no hub has created for the object. Which hub has is left to
// the controller.
func checkName(object client.Object, what string, tags map[string]string, field string) error {
	owner := objectmeta.OwnerFor(cmp.Or(rules.HubOf(tags), "unknown"), object)
	return rules.CheckOwner(owner, what, tags, field)
}

// checkRoles checks the names of roles, and the quotas for those that are missing.
func (c *checker) checkRoles(
	ctx context.Context, api *amazon.View, object client.Object, names []string, providers int,
) {
	var missing int
	namesAreFree := c.check("role names", func() (string, error) {
		for _, name := range names {
			role, err := api.Role(ctx, name)
			if err != nil {
				return "", err
			}
			if role == nil {
				missing++
				continue
			}
			if err := checkName(object, "the role "+name, role.Tags, "prefix"); err != nil {
				return "", err
			}
		}
		return fmt.Sprintf("%d of %s to create", missing, lifecycle.Count(len(names), "role")), nil
	})
	if !namesAreFree || missing == 0 {
		return
	}
	c.check("IAM quotas", func() (string, error) {
		freeRoles, freeProviders, err := api.Room(ctx)
		switch {
		case err != nil:
			return "", notChecked(err)
		case freeRoles < missing:
			return "", failuref("the account has room for %s, and needs %d; in AWS Service Quotas, "+
				"raise \"Roles per account\" of IAM", lifecycle.Count(freeRoles, "role"), missing)
		case freeProviders < providers:
			return "", warningf("the account has 100 OIDC providers or more, which is the default quota")
		}
		return "the account has room for " + lifecycle.Count(freeRoles, "role"), nil
	})
}

func (c *checker) checkRoleConfig(ctx context.Context, config *infrav1.ROSARoleConfig) {
	spec := config.Spec
	redHat, _ := c.connectRedHat(ctx, config)
	if id := spec.OperatorRoleConfig.OIDCID; redHat != nil && id != "" {
		c.check("OIDC configuration", func() (string, error) { return checkOIDCConfig(ctx, redHat, id) })
	}
	api := c.connectAWS(ctx, config, spec.IdentityRef, "")
	if api == nil {
		return
	}
	c.checkRights(ctx, api, rules.RoleConfigActions(spec))
	c.checkRoles(ctx, api, config, slices.Concat(rules.AccountRoleNames(spec), rules.OperatorRoleNames(spec)), 1)
}

func (c *checker) checkOCMRoleConfig(ctx context.Context, config *infrav1.ROSAOCMRoleConfig) {
	redHat, account := c.connectRedHat(ctx, config)
	api := c.connectAWS(ctx, config, config.Spec.IdentityRef, "")
	if redHat == nil || api == nil {
		return
	}
	linked, err := redHat.OCMRole(ctx, api.Caller.AccountID)
	if linked != "" || err != nil {
		c.check("OCM role", func() (string, error) { return linked + " is linked, so nothing is created", err })
		return
	}
	c.checkRights(ctx, api, rules.OCMRoleActions(config.Spec))
	c.checkRoles(ctx, api, config, []string{rules.OCMRoleName(config.Spec, account)}, 0)
}

func (c *checker) checkNetwork(ctx context.Context, network *infrav1.ROSANetwork) {
	api := c.connectAWS(ctx, network, network.Spec.IdentityRef, network.Spec.Region)
	if api == nil {
		return
	}
	c.checkRights(ctx, api, rules.NetworkActions)
	var exists bool
	nameIsFree := c.check("stack", func() (string, error) {
		if _, err := rules.NetworkTemplate(network.Spec); err != nil {
			return "", err
		}
		stack, err := api.Stack(ctx, network.Spec.StackName)
		if stack == nil || err != nil {
			return "its name is free", err
		}
		exists = stack.Phase != amazon.StackNotCreated
		return "it is in the state " + stack.State, checkName(network, "the stack "+stack.Name, stack.Tags, "stackName")
	})
	if !nameIsFree || exists {
		return
	}
	c.check("network quotas", func() (string, error) { return c.checkNetworkQuotas(ctx, api, network) })
}

// neededByNetworks counts what the files' new networks in a network's account and region take together.
func (c *checker) neededByNetworks(
	ctx context.Context, api *amazon.View, like infrav1.ROSANetworkSpec,
) (vpcs, addresses int, _ error) {
	identity := func(spec infrav1.ROSANetworkSpec) infrav1.IdentityReference {
		return *cmp.Or(spec.IdentityRef, &infrav1.IdentityReference{})
	}
	for _, object := range c.objects.typed {
		other, isNetwork := object.(*infrav1.ROSANetwork)
		if !isNetwork || other.Spec.Region != like.Region || identity(other.Spec) != identity(like) {
			continue
		}
		stack, err := api.Stack(ctx, other.Spec.StackName)
		if err != nil {
			return 0, 0, err
		}
		if stack == nil || stack.Phase == amazon.StackNotCreated {
			vpcs++
			addresses += rules.ZoneCount(other.Spec)
		}
	}
	return vpcs, addresses, nil
}

func (c *checker) checkNetworkQuotas(
	ctx context.Context, api *amazon.View, network *infrav1.ROSANetwork,
) (string, error) {
	neededVPCs, neededAddresses, err := c.neededByNetworks(ctx, api, network.Spec)
	if err != nil {
		return "", notChecked(err)
	}
	usedVPCs, usedAddresses, err := api.Usage(ctx)
	if err != nil {
		return "", notChecked(err)
	}

	var findings []string
	for _, each := range []struct {
		noun, title  string
		quota        amazon.Quota
		needed, used int
	}{
		{"VPC", `"VPCs per Region" of VPC`, amazon.VPCQuota, neededVPCs, usedVPCs},
		{"Elastic IP", `"EC2-VPC Elastic IPs" of EC2`, amazon.ElasticIPQuota, neededAddresses, usedAddresses},
	} {
		limit, err := api.Quota(ctx, each.quota)
		if err != nil {
			return "", notChecked(err)
		}
		finding := fmt.Sprintf("%s of %d free", lifecycle.Count(each.needed, each.noun), max(0, limit-each.used))
		if each.used+each.needed > limit {
			return "", failuref("the new networks in %s need %s; in AWS Service Quotas, raise %s",
				network.Spec.Region, finding, each.title)
		}
		findings = append(findings, finding)
	}
	return "the new networks in " + network.Spec.Region + " need " + strings.Join(findings, ", and "), nil
}
