package incluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/slipway-fleet/slipway/internal/kube/features"
	"github.com/slipway-fleet/slipway/internal/kube/managerinfo"
)

func profileObject() *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: managerinfo.ConfigMapKey.Namespace,
			Name:      managerinfo.ConfigMapKey.Name,
		},
	}
}

func hasClusterAPI(hub client.Client) (bool, error) {
	kind := clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind)
	_, err := hub.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return false, nil
	}
	return err == nil, err
}

// effectiveGates returns what can run on this cluster. Without Cluster API, that is at most the fleet domain.
func (s settings) effectiveGates(clusterAPIInstalled bool) features.Gates {
	if !clusterAPIInstalled {
		return features.Gates{Without: ^(s.domains & features.Fleet)}
	}
	gates, _ := s.gates.ApplyTo(features.Gates{}) // Over fails only if a stored gate is turned off.
	gates.Without = ^(s.domains | features.ClusterAPI)
	return gates
}

// resolveProfile works out what can run here, and the hub's id. The first replica to create the ConfigMap decides
// the id.
func (s settings) resolveProfile(ctx context.Context, hub client.Client) (managerinfo.Profile, error) {
	installed, err := hasClusterAPI(hub)
	if err != nil {
		return managerinfo.Profile{}, err
	}
	randomID := strings.ToLower(rand.Text()[:16])
	profile := managerinfo.Profile{HubID: cmp.Or(s.hubID, randomID), Gates: s.effectiveGates(installed)}
	profile.AdminNamespaces = s.limits.Tenancy.AdminNamespaces

	stored := profileObject()
	stored.Data = profile.Data()
	if err := hub.Create(ctx, stored); !apierrors.IsAlreadyExists(err) {
		return profile, err
	}

	if err := hub.Get(ctx, managerinfo.ConfigMapKey, stored); err != nil {
		return profile, err
	}
	profile.HubID = managerinfo.Of(stored).HubID
	if profile.HubID == "" {
		return profile, fmt.Errorf(
			"ConfigMap %s has no key id; restore it, or delete it and give --hub-id", managerinfo.ConfigMapKey)
	}
	if s.hubID != "" && s.hubID != profile.HubID {
		return profile, fmt.Errorf(
			"this hub has the id %s, which is in the owner labels of all that it has created; it cannot become %s",
			profile.HubID, s.hubID)
	}
	return profile, nil
}

// publishProfile keeps the leader's profile in the ConfigMap. Once Cluster API is installed it ends the process, so
// that the restarted manager runs the providers.
func publishProfile(hub client.Client, profile managerinfo.Profile) manager.RunnableFunc {
	publish := func(ctx context.Context) {
		stored := profileObject()
		_, err := controllerutil.CreateOrUpdate(ctx, hub, stored, func() error {
			stored.Data = profile.Data()
			return nil
		})
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Could not publish the hub's profile")
		}
	}

	return func(ctx context.Context) error {
		err := wait.PollUntilContextCancel(ctx, 30*time.Second, true, func(ctx context.Context) (bool, error) {
			publish(ctx)
			installed, _ := hasClusterAPI(hub)
			return installed && !profile.Gates.Has(features.ClusterAPI), nil
		})
		if err != nil {
			return nil // The manager is stopping.
		}
		return errors.New("starting again, since Cluster API has been installed")
	}
}
