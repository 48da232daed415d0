package redhat

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// Account is the user or the service account that the credentials belong to.
type Account struct {
	ID string
	// Organization is the id of its organization. An account need not see all clusters of that.
	Organization string
	// ExternalID is the number under which Red Hat's customers know the organization.
	ExternalID string
}

// Account returns the credentials' account. The request also activates a new service account.
func (v *View) Account(ctx context.Context) (Account, error) {
	c := v.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.account.ID != "" {
		return c.account, nil
	}

	found, err := getFromAccounts[struct {
		ID           string
		Organization struct {
			ID         string
			ExternalID string `json:"external_id"`
		}
	}](v.Context(ctx), c, "/current_account")
	if err != nil {
		return Account{}, err
	}
	if found.ID == "" || found.Organization.ID == "" {
		return Account{}, fmt.Errorf("%s does not say which organization the credentials belong to", c.base.Host)
	}
	c.account = Account{ID: found.ID, Organization: found.Organization.ID, ExternalID: found.Organization.ExternalID}
	return c.account, nil
}

// IsDeprovisioned reports whether a cluster's subscription, which outlives it, says that the cluster is gone.
func (v *View) IsDeprovisioned(ctx context.Context, clusterID string) (bool, error) {
	search := func(ctx context.Context) (bool, error) {
		byCluster, err := searchEquals("cluster_id", clusterID)
		if err != nil {
			return false, err
		}
		query := url.Values{"search": {byCluster + " AND status = 'Deprovisioned'"}}
		found, err := getFromAccounts[struct{ Total int }](ctx, v.client, "/subscriptions?"+query.Encode())
		return found.Total > 0, err
	}
	return cloud.Observe(ctx, v.View, clusterID+"/deprovisioned", cloud.IdleInterval, search)
}

// getFromAccounts reads from the accounts service by hand, because the SDK's package for these few calls is as large
// as the package for all the others.
func getFromAccounts[T any](ctx context.Context, c *Client, path string) (T, error) {
	var document T
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "/api/accounts_mgmt/v1"+path, nil)
	if err != nil {
		return document, err
	}
	response, err := c.RoundTrip(request)
	if err != nil {
		return document, err
	}
	defer response.Body.Close()

	if err := json.NewDecoder(response.Body).Decode(&document); err != nil {
		return document, fmt.Errorf("the answer of %s to GET %s: %w", c.base.Host, request.URL.Path, err)
	}
	return document, nil
}
