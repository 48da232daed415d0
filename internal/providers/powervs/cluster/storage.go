package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/slipway-fleet/slipway/internal/cloud"
	"github.com/slipway-fleet/slipway/internal/cloud/ibm"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/layout"
	"github.com/slipway-fleet/slipway/internal/providers/powervs/rules"
)

const conditionStorageReady = "COSInstanceCreated"

// ensureStorage provides the bucket for the machines' Ignition files, and the key that signs their URLs.
func (c *clusterReconcile) ensureStorage(ctx context.Context) error {
	if c.object.Spec.Ignition == nil {
		return nil
	}
	create := func(ctx context.Context, request ibm.CreateRequest) (string, error) {
		return c.tracker.Cloud.CreateStorage(ctx, request, c.resourceGroupID)
	}
	want := c.desired(ibm.Storage, ibm.Place{}, layout.Storage(c.object))
	instance, err := c.tracker.Ensure(ctx, want, c.ifMayBuild(create))
	c.setStatus(&c.object.Status.CosInstance, instance)
	if err != nil {
		return c.setCondition(conditionStorageReady, err)
	}

	name := layout.Named{Name: layout.StorageKeyName(objectmeta.OwnerFor(c.HubID, c.object))}
	want = c.desired(ibm.StorageKey, instance.Inside(), name)
	want.TaggedVia = instance.ID
	key, keyErr := c.tracker.Ensure(ctx, want, c.ifMayBuild(c.tracker.Cloud.CreateStorageKey))
	c.setStatus(&c.object.Status.CosKey, key)
	return c.setCondition(conditionStorageReady, keyErr, c.ensureBucket(ctx, instance))
}

// ensureBucket creates a bucket only in the cluster's own instance, with which it is deleted.
func (c *clusterReconcile) ensureBucket(ctx context.Context, instance *ibm.Resource) error {
	bucket := layout.Bucket(c.object, instance.ID)
	existing, err := c.tracker.Cloud.Buckets(ctx, instance.ID, bucket.Region)
	if err != nil || slices.Contains(existing, bucket.Pool) || c.tracker.ReadOnly() {
		return err
	}
	if !c.tracker.Owns(instance) {
		return lifecycle.Stalled(rules.ReasonNotFound, "%s is not Slipway's to change, and has no bucket %s; "+
			"create it, or correct spec.cosInstance.bucketName", instance, bucket.Pool)
	}

	err = c.tracker.Cloud.CreateBucket(ctx, bucket)
	if cloud.FailureOf(err).Code == "BucketAlreadyExists" {
		return lifecycle.Stalled("NameTaken", "somebody else has a bucket named %s; set spec.cosInstance.bucketName",
			bucket.Pool)
	}
	if err != nil {
		return fmt.Errorf("creating the bucket %s: %w", bucket.Pool, err)
	}
	return lifecycle.Waiting("Provisioning", "creating the bucket %s", bucket.Pool)
}

// emptyStorage deletes the cluster's bucket, and keeps an instance that holds anything but Ignition files.
func (c *clusterReconcile) emptyStorage(ctx context.Context, instance *ibm.Resource) error {
	view := c.tracker.Cloud
	bucket := layout.Bucket(c.object, instance.ID)
	view.Reread(ibm.BucketObject, bucket)
	buckets, err := view.Buckets(ctx, instance.ID, bucket.Region)
	if err != nil || len(buckets) == 0 {
		return err
	}
	for _, name := range buckets {
		if name != bucket.Pool {
			return rules.KeepError("it holds the bucket " + name)
		}
	}

	objects, err := view.List(ctx, ibm.BucketObject, bucket)
	if err != nil {
		return err
	}
	for i := range objects {
		if !layout.IsIgnitionKey(objects[i].Name) {
			return rules.KeepError("it holds " + objects[i].String())
		}
	}
	for i := range objects {
		if err := view.Delete(ctx, objects[i].Ref); err != nil {
			return err
		}
	}
	return view.DeleteBucket(ctx, bucket)
}
