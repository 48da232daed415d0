package gitsync

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// hubFor returns the hub as a GitSync may write to it.
func (r *reconciler) hubFor(sync *gitopsv1.GitSync) (apply.Hub, error) {
	hub := apply.Hub{Client: r.direct, Gates: r.Gates, Tenancy: r.Tenancy}.For(sync)
	account := sync.Spec.ServiceAccountName
	if account == "" && r.Tenancy.Enforced {
		return hub, lifecycle.Stalled("NoServiceAccount", "in a management cluster, a GitSync needs a "+
			"serviceAccountName; name a ServiceAccount of %s that may write the repository's objects", sync.Namespace)
	}
	if account == "" {
		return hub, nil
	}

	config := rest.CopyConfig(r.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: serviceaccount.MakeUsername(sync.Namespace, account)}
	asAccount, err := client.New(config, client.Options{Scheme: r.direct.Scheme(), Mapper: r.direct.RESTMapper()})
	namespaces := sets.New(sync.Namespace)
	for _, object := range sync.Status.Objects {
		namespaces.Insert(object.Namespace)
	}
	hub.Client = accountClient{Client: asAccount, manager: r.direct, namespaces: sets.List(namespaces.Delete(""))}
	// An embedded hub has no teams otherwise, and there the account is all that says whose files these are.
	hub.Tenancy.Enforced = true
	if !r.Tenancy.Enforced {
		hub.Tenancy.AdminNamespaces = []string{"default"}
	}
	return hub, err
}

// accountClient writes as a ServiceAccount, dry runs included. It reads as the manager, since a plan has to see the
// whole hub to be safe. What the manager may not read, it reads as the account.
type accountClient struct {
	client.Client
	manager client.Reader
	// namespaces are where the account has written.
	namespaces []string
}

func (c accountClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, o ...client.GetOption) error {
	if err := c.manager.Get(ctx, key, obj, o...); !apierrors.IsForbidden(err) {
		return err
	}
	return c.Client.Get(ctx, key, obj, o...)
}

// List leaves out what neither may list. The account cannot have applied that, or else cannot prune it.
func (c accountClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	for _, reader := range []client.Reader{c.manager, c.Client} {
		if err := reader.List(ctx, list, options...); !apierrors.IsForbidden(err) {
			return err
		}
	}
	if new(client.ListOptions).ApplyOptions(options).Namespace != "" {
		return nil
	}

	var all []runtime.Object
	for _, namespace := range c.namespaces {
		part, _ := list.DeepCopyObject().(client.ObjectList)
		err := c.Client.List(ctx, part, append(slices.Clip(options), client.InNamespace(namespace))...)
		if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
		items, err := meta.ExtractList(part)
		if err != nil {
			return err
		}
		all = append(all, items...)
	}
	return meta.SetList(list, all)
}
