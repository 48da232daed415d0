package incluster

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	gitopsv1 "github.com/slipway-fleet/slipway/api/gitops/v1alpha1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// fleetGauges are the counts of one scrape.
type fleetGauges struct {
	spokes, addOns, unhealthy, rollouts, approvals, gitSyncs *prometheus.GaugeVec
}

// newFleetGauges starts each series with a known label at zero, so that a graph tells none from no data.
func newFleetGauges() fleetGauges {
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	g := fleetGauges{
		spokes: gauge("slipway_spokes", "The number of Spokes in a state.", "state"),
		addOns: gauge("slipway_add_ons", "The number of clusters on which an add-on is in a state.", "add_on", "state"),
		unhealthy: gauge("slipway_unhealthy_add_ons",
			"The number of clusters on which an add-on is applied, and has objects that are not healthy.", "add_on"),
		rollouts:  gauge("slipway_rollouts", "The number of add-ons whose latest rollout is in a phase.", "phase"),
		approvals: gauge("slipway_pending_approvals", "The number of approvals that are waited for.", "kind"),
		gitSyncs: gauge("slipway_git_syncs",
			"The number of GitSyncs in a state. One that has applied its latest commit counts as Ready.", "state"),
	}
	for _, state := range []lifecycle.State{
		lifecycle.StateReady, lifecycle.StateWaiting, lifecycle.StateRetrying, lifecycle.StateStalled,
		lifecycle.StatePaused,
	} {
		g.spokes.WithLabelValues(string(state))
		g.gitSyncs.WithLabelValues(string(state))
	}
	for _, phase := range []fleetv1.RolloutPhase{
		fleetv1.RolloutProgressing, fleetv1.RolloutComplete, fleetv1.RolloutHalted, fleetv1.RolloutRollingBack,
		fleetv1.RolloutRolledBack,
	} {
		g.rollouts.WithLabelValues(string(phase))
	}
	for _, kind := range []string{"deletion", "stage", "commit"} {
		g.approvals.WithLabelValues(kind)
	}
	return g
}

func (g fleetGauges) all() []*prometheus.GaugeVec {
	return []*prometheus.GaugeVec{g.spokes, g.addOns, g.unhealthy, g.rollouts, g.approvals, g.gitSyncs}
}

func (g fleetGauges) countSpoke(spoke *fleetv1.Spoke) {
	g.spokes.WithLabelValues(string(lifecycle.Assess(spoke, spoke.Status.Status).State)).Inc()
	for _, addOn := range spoke.Status.AddOns {
		g.addOns.WithLabelValues(addOn.Name, string(addOn.State)).Inc()
		g.unhealthy.WithLabelValues(addOn.Name)
		if addOn.PendingDeletion != nil {
			g.approvals.WithLabelValues("deletion").Inc()
		}
	}
}

func (g fleetGauges) countRollout(rollout *fleetv1.AddOnRollout) {
	if rollout.Status.Phase != "" {
		g.rollouts.WithLabelValues(string(rollout.Status.Phase)).Inc()
	}
	if rollout.Status.PendingApproval != nil {
		g.approvals.WithLabelValues("stage").Inc()
	}
}

func (g fleetGauges) countGitSync(sync *gitopsv1.GitSync) {
	state := lifecycle.Assess(sync, sync.Status.Status).State
	isSynced := meta.IsStatusConditionPresentAndEqual(sync.Status.Conditions, gitopsv1.ConditionSynced,
		metav1.ConditionTrue)
	switch {
	case state == lifecycle.StatePaused:
	case sync.Status.Pending != nil:
		state = lifecycle.StateWaiting
		g.approvals.WithLabelValues("commit").Inc()
	case isSynced:
		state = lifecycle.StateReady // The other metrics cover what it has applied.
	}
	g.gitSyncs.WithLabelValues(string(state)).Inc()
}

// fleetCollector counts at each scrape, so that no series outlives its add-on.
type fleetCollector struct{ mgr ctrl.Manager }

func (fleetCollector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, gauge := range newFleetGauges().all() {
		gauge.Describe(descriptions)
	}
}

func (f fleetCollector) Collect(collected chan<- prometheus.Metric) {
	select {
	case <-f.mgr.Elected():
	default:
		return // Only the leader reports, so that a sum over the replicas counts everything once.
	}
	gauges, err := f.count()
	if err != nil {
		collected <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	for _, gauge := range gauges.all() {
		gauge.Collect(collected)
	}
}

func (f fleetCollector) count() (fleetGauges, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var spokes fleetv1.SpokeList
	var addOns addonv1alpha1.ManagedClusterAddOnList
	var rollouts fleetv1.AddOnRolloutList
	var syncs gitopsv1.GitSyncList
	var errs []error
	for _, list := range []client.ObjectList{&spokes, &addOns, &rollouts, &syncs} {
		errs = append(errs, f.mgr.GetClient().List(ctx, list, client.UnsafeDisableDeepCopy))
	}

	gauges := newFleetGauges()
	for i := range spokes.Items {
		gauges.countSpoke(&spokes.Items[i])
	}
	for i := range addOns.Items {
		if addon.Assess(&addOns.Items[i]).Reason == addon.ReasonUnhealthy {
			gauges.unhealthy.WithLabelValues(addOns.Items[i].Name).Inc()
		}
	}
	for i := range rollouts.Items {
		gauges.countRollout(&rollouts.Items[i])
	}
	for i := range syncs.Items {
		gauges.countGitSync(&syncs.Items[i])
	}
	return gauges, errors.Join(errs...)
}
