package ibm

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/IBM/platform-services-go-sdk/resourcecontrollerv2"
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/slipway-fleet/slipway/internal/cloud"
)

// The catalogue's ids of Cloud Object Storage, and of the plan that Cluster API's IBM Cloud provider uses.
const (
	storageService = "dff97f5c-bc5e-4455-b470-411c3edbe49c"
	storagePlan    = "1e4e33e4-cfa6-4f12-9016-be594a6d5f87"
)

func (v *View) listStorage(ctx context.Context, _ Place) ([]Resource, error) {
	all, err := v.listInstances(ctx, storageService, "")
	for i := range all {
		all[i].Zone = "" // It is global.
	}
	return all, err
}

func (v *View) getStorage(ctx context.Context, ref Ref) (Resource, error) {
	instance, err := v.getInstance(ctx, ref)
	instance.Zone = ""
	return instance, err
}

// CreateStorage creates an instance of Cloud Object Storage.
func (v *View) CreateStorage(ctx context.Context, request CreateRequest, resourceGroup string) (string, error) {
	options := &resourcecontrollerv2.CreateResourceInstanceOptions{
		Name:           &request.Name,
		Target:         new("global"),
		ResourceGroup:  &resourceGroup,
		ResourcePlanID: new(storagePlan),
		Tags:           request.OwnerTags.tags(),
	}
	return v.create(ctx, Storage, request, func(ctx context.Context) (*string, error) {
		created, _, err := v.client.controller.CreateResourceInstanceWithContext(ctx, options)
		return orEmpty(created).GUID, err
	})
}

func readStorageKey(from *resourcecontrollerv2.ResourceKey) Resource {
	return newResource(from.GUID, from.Name, nil, from.State, from.CreatedAt)
}

func (v *View) allStorageKeys(ctx context.Context, instance string) ([]resourcecontrollerv2.ResourceKey, error) {
	options := &resourcecontrollerv2.ListResourceKeysForInstanceOptions{ID: &instance}
	pager, err := v.client.controller.NewResourceKeysForInstancePager(options)
	if err != nil {
		return nil, err
	}
	return pager.GetAllWithContext(ctx)
}

func (v *View) listStorageKeys(ctx context.Context, place Place) ([]Resource, error) {
	all, err := v.allStorageKeys(ctx, place.Parent)
	return readAll(all, readStorageKey), err
}

func (v *View) getStorageKey(ctx context.Context, ref Ref) (Resource, error) {
	options := &resourcecontrollerv2.GetResourceKeyOptions{ID: &ref.ID}
	found, _, err := v.client.controller.GetResourceKeyWithContext(ctx, options)
	return readStorageKey(orEmpty(found)), err
}

// CreateStorageKey creates HMAC credentials that may only read the instance that the request's place is in.
func (v *View) CreateStorageKey(ctx context.Context, request CreateRequest) (string, error) {
	options := &resourcecontrollerv2.CreateResourceKeyOptions{
		Name:       &request.Name,
		Source:     &request.Parent,
		Role:       new("crn:v1:bluemix:public:cloud-object-storage::::serviceRole:ObjectReader"),
		Parameters: &resourcecontrollerv2.ResourceKeyPostParameters{},
	}
	options.Parameters.SetProperty("HMAC", true)
	return v.create(ctx, StorageKey, request, func(ctx context.Context) (*string, error) {
		created, _, err := v.client.controller.CreateResourceKeyWithContext(ctx, options)
		return orEmpty(created).GUID, err
	})
}

func (v *View) removeStorageKey(ctx context.Context, ref Ref) error {
	options := &resourcecontrollerv2.DeleteResourceKeyOptions{ID: &ref.ID}
	_, err := v.client.controller.DeleteResourceKeyWithContext(ctx, options)
	return err
}

// hmacOf reads a key's secret when it is needed, so that the hub stores none.
func (v *View) hmacOf(ctx context.Context, instance, keyID string) (aws.Credentials, error) {
	all, err := v.allStorageKeys(v.Context(ctx), instance)
	if err != nil {
		return aws.Credentials{}, unwrapSDK(err)
	}
	var hmac struct {
		ID     string `json:"access_key_id"`
		Secret string `json:"secret_access_key"`
	}
	i := slices.IndexFunc(all, func(key resourcecontrollerv2.ResourceKey) bool { return text(key.GUID) == keyID })
	if i >= 0 {
		content, _ := json.Marshal(orEmpty(all[i].Credentials).GetProperty("cos_hmac_keys"))
		_ = json.Unmarshal(content, &hmac)
	}
	if hmac.ID == "" || hmac.Secret == "" {
		return aws.Credentials{}, &cloud.Error{Reason: "IBM Cloud does not show the secret of the Object Storage key " +
			keyID + "; give the API key the roles Administrator and Manager on Object Storage"}
	}
	return aws.Credentials{AccessKeyID: hmac.ID, SecretAccessKey: hmac.Secret}, nil
}
