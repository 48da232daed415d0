package ibm

import (
	"context"
	"slices"

	"github.com/IBM/go-sdk-core/v5/core"
	"github.com/IBM/platform-services-go-sdk/iamidentityv1"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

const (
	serviceIDScope = "serviceids"
	maxIAMPage     = 100
)

// ServiceID is an identity for a program. Its name need not be unique.
type ServiceID struct {
	// IAMID is how policies and API keys refer to it.
	ID, IAMID         string
	Name, Description string
}

func readServiceID(from iamidentityv1.ServiceID) ServiceID {
	return ServiceID{text(from.ID), text(from.IamID), text(from.Name), text(from.Description)}
}

// observeIAM is cloud.Observe for what costs each cluster a dozen calls, and hardly ever changes.
func observeIAM[T any](ctx context.Context, v *View, key string, read func(context.Context) (T, error)) (T, error) {
	value, err := cloud.Observe(ctx, v.View, key, cloud.RareInterval, read)
	return value, unwrapSDK(err)
}

// allIAMPages calls list with each page's token. list returns the URL of the next page.
func allIAMPages[T any](list func(token *string) ([]T, *string, error)) ([]T, error) {
	var all []T
	var token *string
	for {
		items, next, err := list(token)
		all = append(all, items...)
		if err != nil || text(next) == "" {
			return all, err
		}
		token, err = core.GetQueryParam(next, "pagetoken")
		if err != nil || token == nil {
			return all, err
		}
	}
}

// ServiceIDs returns the account's service IDs with a name, or all if that is "". A new one may be missing.
func (v *View) ServiceIDs(ctx context.Context, name string) ([]ServiceID, error) {
	return observeIAM(ctx, v, serviceIDScope+"/"+name, func(ctx context.Context) ([]ServiceID, error) {
		return allIAMPages(func(token *string) ([]ServiceID, *string, error) {
			found, _, err := v.client.identity.ListServiceIdsWithContext(ctx, &iamidentityv1.ListServiceIdsOptions{
				AccountID: &v.Account, Name: orNil(name), Pagesize: new(int64(maxIAMPage)), Pagetoken: token,
			})
			var page []ServiceID
			for _, each := range orEmpty(found).Serviceids {
				page = append(page, readServiceID(each))
			}
			return page, orEmpty(found).Next, err
		})
	})
}

// RereadServiceIDs has the next list call the service.
func (v *View) RereadServiceIDs() { v.Expire(serviceIDScope) }

// ServiceID returns the service ID with an id, or nil. It is not cached.
func (v *View) ServiceID(ctx context.Context, id string) (*ServiceID, error) {
	options := &iamidentityv1.GetServiceIDOptions{ID: &id}
	found, _, err := v.client.identity.GetServiceIDWithContext(v.Context(ctx), options)
	if err != nil {
		return nil, cloud.IgnoreNotFound(unwrapSDK(err))
	}
	v.RereadServiceIDs() // A list has lagged.
	return new(readServiceID(*orEmpty(found))), nil
}

// CreateServiceID creates a service ID, even if one has that name.
func (v *View) CreateServiceID(ctx context.Context, name, description string) (ServiceID, error) {
	var created *iamidentityv1.ServiceID
	err := v.Write(ctx, serviceIDScope, func(ctx context.Context) (err error) {
		created, _, err = v.client.identity.CreateServiceIDWithContext(ctx,
			&iamidentityv1.CreateServiceIDOptions{AccountID: &v.Account, Name: &name, Description: &description})
		return unwrapSDK(err)
	})
	return readServiceID(*orEmpty(created)), err
}

// DescribeServiceID replaces a service ID's description.
func (v *View) DescribeServiceID(ctx context.Context, id, description string) error {
	return v.Write(ctx, serviceIDScope, func(ctx context.Context) error {
		_, _, err := v.client.identity.UpdateServiceIDWithContext(ctx,
			&iamidentityv1.UpdateServiceIDOptions{ID: &id, IfMatch: new("*"), Description: &description})
		return unwrapSDK(err)
	})
}

// DeleteServiceID deletes a service ID with its policies and its API keys. It may be gone already.
func (v *View) DeleteServiceID(ctx context.Context, id ServiceID) error {
	if err := v.deletePolicies(ctx, id); err != nil {
		return err
	}
	return cloud.IgnoreNotFound(v.Write(ctx, serviceIDScope, func(ctx context.Context) error {
		_, err := v.client.identity.DeleteServiceIDWithContext(ctx, &iamidentityv1.DeleteServiceIDOptions{ID: &id.ID})
		return unwrapSDK(err)
	}))
}

// APIKey is an API key of a service ID.
type APIKey struct {
	ID, Name string
	// Value is shown only once, by CreateAPIKey.
	Value string
}

// APIKeys returns the keys of a service ID. A new one may be missing.
func (v *View) APIKeys(ctx context.Context, of ServiceID) ([]APIKey, error) {
	return observeIAM(ctx, v, of.IAMID+"/keys", func(ctx context.Context) ([]APIKey, error) {
		return allIAMPages(func(token *string) ([]APIKey, *string, error) {
			found, _, err := v.client.identity.ListAPIKeysWithContext(ctx, &iamidentityv1.ListAPIKeysOptions{
				AccountID: &v.Account, IamID: &of.IAMID, Pagesize: new(int64(maxIAMPage)), Pagetoken: token,
			})
			var page []APIKey
			for _, each := range orEmpty(found).Apikeys {
				page = append(page, APIKey{ID: text(each.ID), Name: text(each.Name)})
			}
			return page, orEmpty(found).Next, err
		})
	})
}

// HasAPIKey reports whether a key exists, and is one of a service ID's.
func (v *View) HasAPIKey(ctx context.Context, of ServiceID, id string) (bool, error) {
	listed, err := v.APIKeys(ctx, of)
	if err != nil || slices.ContainsFunc(listed, func(key APIKey) bool { return key.ID == id }) {
		return err == nil, err
	}
	found, _, err := v.client.identity.GetAPIKeyWithContext(v.Context(ctx), &iamidentityv1.GetAPIKeyOptions{ID: &id})
	v.Expire(of.IAMID) // The list may have lagged.
	return err == nil && text(orEmpty(found).IamID) == of.IAMID, cloud.IgnoreNotFound(unwrapSDK(err))
}

// CreateAPIKey creates a key whose value IBM Cloud does not keep.
func (v *View) CreateAPIKey(ctx context.Context, of ServiceID, name string) (APIKey, error) {
	var created *iamidentityv1.APIKey
	err := v.Write(ctx, of.IAMID, func(ctx context.Context) (err error) {
		created, _, err = v.client.identity.CreateAPIKeyWithContext(ctx,
			&iamidentityv1.CreateAPIKeyOptions{AccountID: &v.Account, IamID: &of.IAMID, Name: &name})
		return unwrapSDK(err)
	})
	return APIKey{ID: text(orEmpty(created).ID), Name: name, Value: text(orEmpty(created).Apikey)}, err
}

// DeleteAPIKey deletes a key, which may be gone already.
func (v *View) DeleteAPIKey(ctx context.Context, of ServiceID, id string) error {
	return cloud.IgnoreNotFound(v.Write(ctx, of.IAMID, func(ctx context.Context) error {
		_, err := v.client.identity.DeleteAPIKeyWithContext(ctx, &iamidentityv1.DeleteAPIKeyOptions{ID: &id})
		return unwrapSDK(err)
	}))
}
