package klusterlet

import (
	"context"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

// operatorInstaller returns the installer for the host's klusterlet operator. All agents on the host share that
// operator, so its owner labels name no spoke.
func (a agent) operatorInstaller() installer {
	in := a.host
	in.owner.Name = klusterletName
	return in
}

// lockOperator keeps the last agent that leaves a host from removing the operator while another is being installed.
func (a agent) lockOperator(ctx context.Context, acrossReplicas bool) (unlock func(), err error) {
	stored, _ := a.hub.operatorLocks.LoadOrStore(a.Host.ID, &sync.Mutex{})
	lock, _ := stored.(*sync.Mutex)
	lock.Lock()
	if !acrossReplicas || a.hub.LockAcrossReplicas == nil {
		return lock.Unlock, nil
	}

	release, err := a.hub.LockAcrossReplicas(ctx, "klusterlet-operator-"+objectmeta.Hash(a.Host.ID))
	if err != nil {
		lock.Unlock()
		return nil, err
	}
	return func() {
		release()
		lock.Unlock()
	}, nil
}

// operatorValuesAnnotation marks the Klusterlet of a spoke that has values for the operator.
const operatorValuesAnnotation = "slipway.dev/tunes-operator"

func (m Member) hasOperatorValues() bool {
	return objectmeta.Hash(m.values.OperatorValues) != objectmeta.Hash(addon.OperatorValues{})
}

// primarySpoke names the spoke whose settings the shared operator follows: the oldest that has values for the
// operator or, if none has, the oldest of all.
func (a agent) primarySpoke(ctx context.Context) (string, error) {
	var all operatorv1.KlusterletList
	err := a.host.List(ctx, &all, client.MatchingLabels{objectmeta.HubID: a.host.owner.HubID})
	if ignoreAbsent(err) != nil {
		return "", err
	}
	slices.SortStableFunc(all.Items, func(a, b operatorv1.Klusterlet) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})

	var oldest string
	for i := range all.Items {
		candidate := &all.Items[i]
		name := candidate.Spec.ClusterName
		err := a.hub.cache.Get(ctx, client.ObjectKey{Name: name}, &ocmv1.ManagedCluster{})
		if client.IgnoreNotFound(err) != nil {
			return "", err
		}
		// A Klusterlet without a ManagedCluster was orphaned, and has no Spoke to maintain the operator.
		if apierrors.IsNotFound(err) || candidate.DeletionTimestamp != nil {
			continue
		}

		hasValues := candidate.Annotations[operatorValuesAnnotation] != ""
		if name == a.Spoke.Name {
			hasValues = a.hasOperatorValues()
		}
		if hasValues {
			return name, nil
		}
		if oldest == "" {
			oldest = name
		}
	}

	if a.hasOperatorValues() || oldest == "" {
		return a.Spoke.Name, nil
	}
	return oldest, nil
}

// installOperator applies the shared operator if this spoke is the primary one. Otherwise it only reports values that
// can have no effect.
func (a agent) installOperator(ctx context.Context, adopt bool) error {
	running := &appsv1.Deployment{ObjectMeta: a.operator().objectMeta()}
	if err := a.host.read(ctx, running); err != nil {
		return err
	}
	if a.values.NoOperator {
		return nil
	}
	primary, err := a.primarySpoke(ctx)
	if err != nil {
		return err
	}

	hasValues := a.hasOperatorValues()
	switch {
	case hasValues && !adopt && a.operatorInstaller().isForeign(running):
		return lifecycle.Stalled("Invalid",
			"its klusterlet's values are for an operator that this hub did not install; "+
				"take out those for the operator, or set noOperator",
		).CheckAfter(Recheck)
	case primary == a.Spoke.Name:
		return a.operator().install(ctx, a.operatorInstaller(), adopt)
	case hasValues && running.Annotations[objectmeta.Installed] != objectmeta.Hash(a.operator().deployment()):
		return lifecycle.Waiting("OperatorShared",
			"its klusterlet's operator follows spoke %s, whose values for it differ; "+
				"make them the same, or take them out here",
			primary).CheckAfter(5 * pollInterval)
	}
	return nil
}

// removeOperator removes the shared operator, unless the host still has a Klusterlet.
func (a agent) removeOperator(ctx context.Context, options RemovalOptions) error {
	unlock, err := a.lockOperator(ctx, true)
	if err != nil {
		return err
	}
	defer unlock()

	var others operatorv1.KlusterletList
	if err := a.host.List(ctx, &others, client.Limit(1)); ignoreAbsent(err) != nil {
		return err
	}
	if len(others.Items) > 0 {
		return nil
	}
	return a.operator().remove(ctx, a.operatorInstaller(), options)
}
