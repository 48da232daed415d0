package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1alpha1 "github.com/slipway-fleet/slipway/api/fleet/v1alpha1"
	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/cli/seeds"
	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/embedded/home"
	"github.com/slipway-fleet/slipway/internal/embedded/hub"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/kubeconfig"
	"github.com/slipway-fleet/slipway/internal/simulator"
)

// seedClouds creates in a simulation the cloud resources that the files expect to exist.
func seedClouds(ctx context.Context, s *session, set manifest.Set) error {
	supervisor, err := hub.Connect(*s.home)
	if err != nil {
		return err
	}

	// The machines and images in these files may belong to clusters from earlier files.
	var objects []*unstructured.Unstructured
	for _, kind := range []string{manifest.KindPowerVSCluster, manifest.KindHostedCluster} {
		earlier := &unstructured.UnstructuredList{}
		earlier.SetGroupVersionKind(manifest.Kinds[kind].ListKind())
		if err := s.client.List(ctx, earlier); err != nil {
			return err
		}
		for i := range earlier.Items {
			objects = append(objects, &earlier.Items[i])
		}
	}
	for _, object := range set.Objects {
		objects = append(objects, object.Unstructured)
	}
	return simulator.NewClient(supervisor.Simulator()).Seed(ctx, seeds.For(objects))
}

// seedKubeconfigs creates in a simulation the kubeconfigs of the clusters that Slipway does not create.
func seedKubeconfigs(ctx context.Context, s *session, set manifest.Set) error {
	for _, object := range set.Objects {
		for _, access := range accessesOf(object) {
			location, inSecret := addon.LocateKubeconfig(object.GetNamespace(), access)
			if !inSecret || providesKubeconfig(set.Refs(), location.Secret) {
				continue
			}
			if err := ensurePlaceholderKubeconfig(ctx, s.applier(), location); err != nil {
				return err
			}
		}
	}
	return nil
}

// seedForGitSyncs does for each newly applied commit what `up` does for its files. It records the commits in seeded,
// and reports whether there was any.
func seedForGitSyncs(
	ctx context.Context, s *session, syncs []status.GitSync, seeded map[manifest.Ref]string,
) (bool, error) {
	found := false
	for _, sync := range syncs {
		if !s.hub.Simulated || seeded[sync.Ref()] == sync.Commit {
			continue
		}
		set, err := s.applier().Applied(ctx, sync)
		if err != nil {
			return false, err
		}
		if err := seedClouds(ctx, s, set); err != nil {
			return false, err
		}
		if err := seedKubeconfigs(ctx, s, set); err != nil {
			return false, err
		}
		seeded[sync.Ref()] = sync.Commit
		found = true
	}
	return found, nil
}

// accessesOf returns how the hub reaches each spoke of a Spoke or a FleetConfig.
func accessesOf(object manifest.Object) []fleetv1.Access {
	var accesses []fleetv1.Access
	switch object.Kind.Kind {
	case manifest.KindSpoke:
		accesses = append(accesses, manifest.As[fleetv1.Spoke](object.Unstructured).Spec.Access)
	case manifest.KindFleetConfig:
		for _, spoke := range manifest.As[fleetv1alpha1.FleetConfig](object.Unstructured).Spec.Spokes {
			accesses = append(accesses, spoke.Access)
		}
	}
	return accesses
}

// providesKubeconfig reports whether the files have a kubeconfig Secret, or the cluster that will get that Secret.
func providesKubeconfig(files []manifest.Ref, secret client.ObjectKey) bool {
	cluster := clusterOfKubeconfig(secret)
	return slices.ContainsFunc(files, func(ref manifest.Ref) bool {
		isCluster := manifest.Kinds[ref.Kind].Stage == manifest.Clusters && ref == manifest.RefAt(ref.Kind, cluster)
		return isCluster || ref == manifest.RefAt(manifest.KindSecret, secret)
	})
}

func clusterOfKubeconfig(secret client.ObjectKey) client.ObjectKey {
	return client.ObjectKey{Namespace: secret.Namespace, Name: strings.TrimSuffix(secret.Name, "-kubeconfig")}
}

// placeholderName names the cluster and the context in a placeholder kubeconfig, which is stored in a Secret.
const placeholderName = "stand-in"

// ensurePlaceholderKubeconfig creates the Secret that `import` or the user would provide outside a simulation, unless
// a Cluster will provide it. Its server address is made up, and gets a simulated cluster like any other address.
func ensurePlaceholderKubeconfig(ctx context.Context, applier apply.Hub, location addon.KubeconfigLocation) error {
	at := location.Secret
	err := applier.Get(ctx, clusterOfKubeconfig(at), &clusterv1.Cluster{})
	if !apierrors.IsNotFound(err) {
		return err
	}

	contextName := cmp.Or(location.Context, placeholderName)
	server := fmt.Sprintf("https://%s.%s.simulated.invalid", at.Name, at.Namespace)
	content, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{placeholderName: {Server: server}},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: placeholderName}},
		CurrentContext: contextName,
	})
	if err != nil {
		return err
	}

	if err := applier.EnsureNamespace(ctx, at.Namespace); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(applier.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: at.Namespace, Name: at.Name},
		Data:       map[string][]byte{location.Key: content},
	}))
}

// simulatedKubeconfig swaps a stored kubeconfig for that of the simulated cluster at its address, if there is one, so
// that a kubeconfig from a simulation cannot reach a real cluster.
func simulatedKubeconfig(ctx context.Context, h home.Home, stored []byte) ([]byte, error) {
	config, err := kubeconfig.Parse(stored, "")
	if err != nil {
		return nil, fmt.Errorf("its kubeconfig %w", err)
	}
	supervisor, err := hub.Connect(h)
	if err != nil {
		return nil, err
	}
	simulated, err := simulator.NewClient(supervisor.Simulator()).SimulatedCluster(ctx, config.Host)
	if err != nil {
		return nil, err
	}
	if len(simulated) == 0 {
		return stored, nil
	}
	return simulated, nil
}
