package access

import (
	"cmp"
	"context"

	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/record"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

// FindCluster returns the cluster that a control plane's record names, or else the one with specName, whoever owns it.
// It returns nil only if there is none, and an error if the credentials merely may not see it.
func FindCluster(
	ctx context.Context, api *redhat.View, stored record.Record, specName string,
) (*redhat.Cluster, error) {
	account, err := api.Account(ctx)
	if err != nil {
		return nil, err
	}
	if err := rules.CheckOrganization(stored, account.Organization); err != nil {
		return nil, err
	}

	var live *redhat.Cluster
	if stored.ClusterID != "" {
		live, err = api.Cluster(ctx, stored.ClusterID)
	} else {
		live, err = api.FindCluster(ctx, cmp.Or(stored.Name, specName))
	}
	if live != nil || err != nil {
		return live, err
	}

	doubt := rules.CheckAbsence(stored, account.ID)
	if doubt == nil || stored.ClusterID == "" {
		return nil, doubt
	}
	gone, err := api.IsDeprovisioned(ctx, stored.ClusterID)
	if gone || err != nil {
		return nil, err
	}
	return nil, doubt
}
