package remote

import (
	"context"
	"errors"
	"path"
	"strings"
	"sync"

	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// Session is a span of time in which one cluster is reachable with one set of credentials.
type Session struct {
	// Context ends with the session, so that no request outlasts a cluster that has stopped answering.
	Context   context.Context //nolint:containedctx // It is the session's lifetime.
	Dynamic   dynamic.Interface
	Metadata  metadata.Interface
	Discovery *discovery.DiscoveryClient
	// CRDs speaks protobuf, in which a large schema costs both sides a fraction of what it does in JSON.
	CRDs crdclient.CustomResourceDefinitionInterface
	// Config makes further clients, which share the session's connection.
	Config *rest.Config

	end context.CancelFunc

	mu sync.Mutex
	// resources holds only the kinds that were asked for.
	// A whole discovery document for each of a thousand spokes would take too much memory.
	resources map[schema.GroupVersionKind]Resource
}

// Resource is where a cluster serves a kind.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
}

// ErrNotServed means that a cluster does not serve a kind.
var ErrNotServed = errors.New("the kind is not served")

func newSession(ctx context.Context, config *rest.Config) (*Session, error) {
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	s := &Session{Config: config, resources: map[schema.GroupVersionKind]Resource{}}
	s.Dynamic, err = dynamic.NewForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}
	s.Metadata, err = metadata.NewForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}
	s.Discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, client)
	if err != nil {
		return nil, err
	}

	inProtobuf := rest.CopyConfig(config)
	inProtobuf.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	extensions, err := crdclient.NewForConfigAndClient(inProtobuf, client)
	if err != nil {
		return nil, err
	}
	s.CRDs = extensions.CustomResourceDefinitions()
	s.Context, s.end = context.WithCancel(ctx)
	return s, nil
}

// Resource finds a kind in one version, and caches the result. It returns ErrNotServed if there is no such kind.
func (s *Session) Resource(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	s.mu.Lock()
	cached, ok := s.resources[kind]
	s.mu.Unlock()
	if ok {
		return cached, nil
	}

	resource, err := s.discover(ctx, kind)
	if err != nil {
		return Resource{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resources[kind] = resource
	return resource, nil
}

// Serves reports whether the cluster says, past the cache, that it serves a kind. With no Kind, any kind will do.
func (s *Session) Serves(ctx context.Context, kind schema.GroupVersionKind) bool {
	_, err := s.discover(ctx, kind)
	return err == nil
}

// HasRemoved reports whether the cluster says, past the cache, that it does not serve a kind in some version.
func (s *Session) HasRemoved(ctx context.Context, kind schema.GroupVersionKind) bool {
	_, err := s.discover(ctx, kind)
	return errors.Is(err, ErrNotServed)
}

func (s *Session) discover(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	location := path.Join("/apis", kind.Group, kind.Version)
	if kind.Group == "" {
		location = path.Join("/api", kind.Version)
	}
	var list metav1.APIResourceList
	err := s.Discovery.RESTClient().Get().AbsPath(location).Do(ctx).Into(&list)
	if err != nil && !apierrors.IsNotFound(err) {
		return Resource{}, err
	}

	for _, served := range list.APIResources {
		isSubresource := strings.Contains(served.Name, "/")
		if (served.Kind == kind.Kind || kind.Kind == "") && !isSubresource {
			return Resource{
				GroupVersionResource: kind.GroupVersion().WithResource(served.Name),
				Kind:                 served.Kind,
				Namespaced:           served.Namespaced,
			}, nil
		}
	}
	return Resource{}, ErrNotServed
}

// AnyResource finds a kind in whichever version the cluster serves now. Only core kinds come from the cache.
func (s *Session) AnyResource(ctx context.Context, kind schema.GroupKind) (Resource, error) {
	if kind.Group == "" {
		return s.Resource(ctx, kind.WithVersion("v1"))
	}

	s.ForgetKind(kind)
	var group metav1.APIGroup
	err := s.Discovery.RESTClient().Get().AbsPath("/apis", kind.Group).Do(ctx).Into(&group)
	if apierrors.IsNotFound(err) {
		return Resource{}, ErrNotServed
	}
	if err != nil {
		return Resource{}, err
	}

	for _, version := range group.Versions {
		resource, err := s.Resource(ctx, kind.WithVersion(version.Version))
		if !errors.Is(err, ErrNotServed) {
			return resource, err
		}
	}
	return Resource{}, ErrNotServed
}

// ForgetKind drops what is known of a kind whose CRD may have changed.
func (s *Session) ForgetKind(kind schema.GroupKind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for known := range s.resources {
		if known.GroupKind() == kind {
			delete(s.resources, known)
		}
	}
}
