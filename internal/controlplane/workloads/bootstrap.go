package workloads

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
	"github.com/slipway-fleet/slipway/internal/kube/unreachable"
)

const (
	bootstrapTimeout = 10 * time.Second
	// bootstrapInterval bounds how long it takes to notice a new address of the load balancer, or an object that was
	// deleted in the hosted cluster.
	bootstrapInterval = 5 * time.Minute
)

// bootstrapResult records the last successful bootstrap of a hosted cluster.
type bootstrapResult struct {
	// hash covers the inputs. If it changes, the bootstrap is repeated.
	hash string
	// instance is the UID of the cluster's kube-system namespace.
	instance string
	at       time.Time
}

// bootstrap creates, in the hosted cluster, the objects through which its workers reach the control plane. It connects
// at the public address, which verifies that address too.
//
// It returns the control plane's State.Instance. If only the DNS lookup fails, it returns the last known instance
// together with the error.
func (s *controlPlaneSync) bootstrap(ctx context.Context) (string, error) {
	public := s.build.public
	var agent []client.Object
	if s.spec.Workers {
		agent = s.build.konnectivityAgent()
	}

	data := string(s.namespace.UID) + s.namespace.Annotations[revisionAnnotation]
	hash := objectmeta.Hash([]string{data, public.Server(), objectmeta.Hash(agent)})
	stored, _ := s.bootstrapped.Load(s.spec.ID)
	last, _ := stored.(bootstrapResult)
	if last.hash == hash && time.Since(last.at) < bootstrapInterval && last.at.After(lifecycle.LastRequestTime(ctx)) {
		return last.instance, nil
	}

	ctx, cancel := context.WithTimeout(ctx, bootstrapTimeout)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", public.Host)
	if err != nil {
		return last.instance, fmt.Errorf("its address cannot be looked up: %w", err)
	}
	if !slices.ContainsFunc(addresses, func(address netip.Addr) bool { return address.Unmap().Is4() }) {
		message := public.Host + " does not resolve to an IPv4 address; give the control plane's service one"
		return "", &notServingError{message: message, terminal: true}
	}

	objects := append(slices.Clone(agent), kubernetesEndpoints(addresses, public.Port))
	instance, err := installInCluster(ctx, s.build.files[controlplane.AdminKubeconfigFile], objects)
	if err != nil {
		cause, _ := unreachable.Explain(err)
		return "", fmt.Errorf("its API server runs, but cannot be used at %s: %s", public.Server(), cause)
	}
	s.bootstrapped.Store(s.spec.ID, bootstrapResult{hash: hash, instance: instance, at: time.Now()})
	return instance, nil
}

// installInCluster applies the objects that have changed, and returns the UID of the cluster's kube-system namespace.
func installInCluster(ctx context.Context, adminKubeconfig []byte, objects []client.Object) (string, error) {
	config, err := kubeconfig.Parse(adminKubeconfig, "")
	if err != nil {
		return "", err
	}
	config.Timeout = bootstrapTimeout
	cluster, err := client.New(config, client.Options{})
	if err != nil {
		return "", err
	}

	for _, object := range objects {
		live, _ := object.DeepCopyObject().(client.Object)
		if err := cluster.Get(ctx, client.ObjectKeyFromObject(object), live); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		hash := objectmeta.Hash(object)
		if live.GetAnnotations()[objectmeta.Installed] == hash {
			continue
		}
		if err := lifecycle.Install(ctx, cluster, object, hash); err != nil {
			return "", err
		}
	}

	var system corev1.Namespace
	err = cluster.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
	return string(system.UID), err
}

// kubernetesEndpoints builds the endpoints of the Service "kubernetes". The API server's own reconciler would publish
// the address of its pod, which no worker can reach.
func kubernetesEndpoints(addresses []netip.Addr, port int32) *discoveryv1.EndpointSlice {
	slice := &discoveryv1.EndpointSlice{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceDefault,
			Name:      "kubernetes",
			Labels: map[string]string{
				discoveryv1.LabelServiceName: "kubernetes",
				discoveryv1.LabelManagedBy:   "slipway.dev",
			},
		},
		AddressType: discoveryv1.AddressTypeIPv4,
		Ports:       []discoveryv1.EndpointPort{{Name: new("https"), Port: &port}},
	}

	slices.SortFunc(addresses, netip.Addr.Compare)
	for _, address := range addresses {
		address = address.Unmap()
		if address.Is4() && address.IsGlobalUnicast() {
			slice.Endpoints = append(slice.Endpoints, discoveryv1.Endpoint{
				Addresses:  []string{address.String()},
				Conditions: discoveryv1.EndpointConditions{Ready: new(true)},
			})
		}
	}
	return slice
}
