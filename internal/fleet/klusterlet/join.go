package klusterlet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
	ocmv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/fleet/addon"
	"github.com/slipway-fleet/slipway/internal/fleet/remote"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
)

const (
	// AdoptedAnnotation marks a ManagedCluster that was joined before its Spoke existed, and stays joined when the
	// Spoke is deleted. Its value is Claimed until the cluster is verified to be the Spoke's.
	AdoptedAnnotation = "slipway.dev/adopted"
	// agentTimeout bounds the work on a cluster that has stopped answering.
	agentTimeout = 30 * time.Second
)

// Member is a spoke, with what the hub knows of it.
type Member struct {
	Spoke *fleetv1.Spoke
	// Hub is empty if the Hub no longer exists.
	Hub     *fleetv1.Hub
	Managed *ocmv1.ManagedCluster
	// Host runs the agent. It equals Cluster unless the mode is Hosted.
	Cluster, Host remote.State
	// Kubeconfig is the stored kubeconfig of Cluster.
	Kubeconfig []byte

	values addon.Values
}

func (m Member) settings() fleetv1.Klusterlet {
	return ptr.Deref(m.Spoke.Spec.Klusterlet, fleetv1.Klusterlet{})
}

func (m Member) adopted() bool { return m.Managed.Annotations[AdoptedAnnotation] != "" }

// agent manages a member's klusterlet during one call of Join or Unjoin.
type agent struct {
	Member
	hub *Hub
	// host installs on the cluster that runs the agent.
	host installer
}

func (h *Hub) installerFor(cluster remote.State, m Member) (installer, error) {
	config := *cluster.Session.Config
	config.Timeout = agentTimeout // Discovery takes no context.
	return newInstaller(&config, h.installer.owner.HubID, m.Spoke.Name)
}

// withAgent runs work with a context that ends at the timeout, or when the connection to the host closes.
func (h *Hub) withAgent(ctx context.Context, m Member, work func(context.Context, agent) error) error {
	ctx, cancel := context.WithTimeout(ctx, agentTimeout)
	defer cancel()
	stop := context.AfterFunc(m.Host.Session.Context, cancel)
	defer stop()

	host, err := h.installerFor(m.Host, m)
	if err != nil {
		return err
	}
	return work(ctx, agent{Member: m, hub: h, host: host})
}

// IdentityUnverified reports whether a ManagedCluster may belong to another cluster that only shares the Spoke's name.
func IdentityUnverified(managed *ocmv1.ManagedCluster) bool {
	return managed.Annotations[AdoptedAnnotation] == Claimed
}

// Joined reports whether a cluster's agent has ever joined the hub.
func Joined(managed *ocmv1.ManagedCluster) bool {
	return !IdentityUnverified(managed) && hasCondition(managed, ocmv1.ManagedClusterConditionJoined)
}

func connected(managed *ocmv1.ManagedCluster) bool {
	return Joined(managed) && hasCondition(managed, ocmv1.ManagedClusterConditionAvailable)
}

func hasCondition(managed *ocmv1.ManagedCluster, conditionType string) bool {
	return meta.IsStatusConditionTrue(managed.Status.Conditions, conditionType)
}

// AwaitHub returns an error while a Hub, which may be nil, is waiting for its cluster manager.
func AwaitHub(hub *fleetv1.Hub) error {
	if hub == nil || hub.Status.Delivery != fleetv1.DeliveryKlusterlet {
		return nil
	}
	if meta.IsStatusConditionTrue(hub.Status.Conditions, addon.ConditionInitialized) {
		return nil
	}
	return lifecycle.Waiting("HubNotReady", "waiting for the cluster manager of Hub %s", hub.Name)
}

// healthCheck records when an agent was found healthy, and the hash of its settings at that time.
type healthCheck struct {
	hash string
	at   time.Time
}

// settingsHash covers everything that the agent's installation depends on.
func (m Member) settingsHash() string {
	return objectmeta.Hash([]string{
		m.Cluster.ID,
		m.Host.ID,
		string(m.Managed.UID),
		m.Spoke.Annotations[objectmeta.ReconcileRequest],
		objectmeta.Hash(m.Kubeconfig),
		objectmeta.Hash(m.Hub.Spec.HubCluster),
		objectmeta.Hash(m.Hub.Spec.RegistrationAuth),
		objectmeta.Hash(m.Spoke.Spec.SpokeKlusterletSettings),
		objectmeta.Hash(m.Spoke.Spec.Labels),
		objectmeta.Hash(m.values),
	})
}

// Join installs or upgrades a reachable cluster's agent, and accepts it. It returns nil once the agent is connected.
func (h *Hub) Join(ctx context.Context, m Member) error {
	rejections, err := h.acceptMember(ctx, m)
	if err != nil {
		return err
	}
	m.values, err = h.valuesOf(ctx, m.Spoke)
	if err != nil {
		return err
	}

	hash := m.settingsHash()
	if h.recentlyHealthy(m.Spoke.Name, hash) && connected(m.Managed) {
		return nil
	}

	// Forget the last check first. A change that is reverted halfway would otherwise look like no change.
	h.healthy.Delete(m.Spoke.Name)
	err = h.withAgent(ctx, m, func(ctx context.Context, a agent) error { return a.join(ctx) })
	if len(rejections) > 0 && errors.As(err, new(*lifecycle.Error)) {
		return fmt.Errorf("%w; %s", err, lifecycle.FirstFew(rejections))
	}
	if err != nil {
		return err
	}
	h.healthy.Store(m.Spoke.Name, healthCheck{hash: hash, at: time.Now()})
	return nil
}

func (h *Hub) recentlyHealthy(cluster, settingsHash string) bool {
	stored, _ := h.healthy.Load(cluster)
	last, _ := stored.(healthCheck)
	return last.hash == settingsHash && time.Since(last.at) < Recheck
}

func (a agent) join(ctx context.Context) error {
	running, err := a.ensureKlusterlet(ctx)
	if err != nil {
		return err
	}
	if !a.Host.HasNodes && !connected(a.Managed) {
		return lifecycle.Waiting("NoAgent",
			"waiting for the cluster to have a node on which its agent can run").CheckAfter(Recheck)
	}
	if err := a.awaitOperator(ctx, running); err != nil {
		return a.explainPending(ctx, err)
	}
	if err := awaitConnection(a.Managed); err != nil {
		return a.explainPending(ctx, err)
	}
	return nil
}

// ensureKlusterlet installs the Klusterlet, or checks the one of an adopted cluster, and returns its current state.
func (a agent) ensureKlusterlet(ctx context.Context) (*operatorv1.Klusterlet, error) {
	running, err := a.find(ctx)
	if err != nil {
		return nil, err
	}
	if a.adopted() {
		return running, a.checkExisting(ctx, running)
	}
	if err := a.install(ctx, running); err != nil {
		return nil, err
	}
	return a.find(ctx)
}

func (a agent) awaitOperator(ctx context.Context, running *operatorv1.Klusterlet) error {
	degraded := []string{operatorv1.ConditionRegistrationDesiredDegraded}
	if !connected(a.Managed) {
		degraded = append(degraded, operatorv1.ConditionHubConnectionDegraded)
	}
	degraded = append(degraded, operatorv1.ConditionWorkDesiredDegraded)

	status := running.Status
	return a.operator().await(ctx, a.host, running, status.ObservedGeneration, status.Conditions, degraded...)
}

// awaitConnection returns nil if the agent is connected to the hub, and otherwise says how far it has come.
func awaitConnection(managed *ocmv1.ManagedCluster) error {
	var message string
	available := meta.FindStatusCondition(managed.Status.Conditions, ocmv1.ManagedClusterConditionAvailable)
	switch {
	case connected(managed):
		return nil
	case available != nil && Joined(managed):
		message = "waiting for its agent: " + available.Message
	case managed.Spec.HubAcceptsClient:
		message = "waiting for its agent to report to the hub"
	default:
		message = "waiting for its agent to ask the hub for a certificate"
	}
	return lifecycle.Waiting("AgentPending", "%s", message).CheckAfter(5 * pollInterval)
}

// find returns the member's Klusterlet, which may not exist yet. It ignores those hosted there for other clusters.
func (a agent) find(ctx context.Context) (*operatorv1.Klusterlet, error) {
	if a.Hosted() {
		return a.findHosted(ctx)
	}
	running := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: klusterletName}}
	return running, a.host.read(ctx, running)
}

// checkExisting verifies that an agent which somebody else installed is the Spoke's, and records that it is.
func (a agent) checkExisting(ctx context.Context, running *operatorv1.Klusterlet) error {
	if running.Spec.ClusterName != a.Spoke.Name {
		return lifecycle.Stalled("NameTaken",
			"ManagedCluster %s exists, and this cluster has no Klusterlet for it; "+
				"drop the spoke, and choose another name or delete that",
			a.Spoke.Name).CheckAfter(Recheck)
	}
	if !a.Managed.Spec.HubAcceptsClient {
		return lifecycle.Stalled("NotAccepted",
			"it was joined by somebody else, and has not been accepted; run `clusteradm accept`, or unjoin it")
	}

	settings := a.Spoke.Spec.SpokeKlusterletSettings.DeepCopy()
	if a.Hosted() {
		// These two settings are allowed: they only say where to find the agent.
		settings.Klusterlet.Mode = ""
		settings.Klusterlet.ManagedClusterKubeconfig = nil
	}
	const reason = "has no effect on a klusterlet that this hub did not install"
	if err := addon.RefuseKlusterletSettings(settings, field.NewPath("spec"), reason).Stall(); err != nil {
		return err
	}
	return lifecycle.Patch(ctx, a.hub.cache, a.Managed, func() { a.Managed.Annotations[AdoptedAnnotation] = "true" })
}

// install applies the operator, the agent's namespace and Secrets, and the Klusterlet.
func (a agent) install(ctx context.Context, running *operatorv1.Klusterlet) error {
	adopt := a.host.isForeign(running)
	// Once the cluster has joined, a foreign Klusterlet was adopted by another hub. Taking it back would start a fight.
	if adopt && (!objectmeta.Adopts(a.Spoke) || Joined(a.Managed)) {
		return lifecycle.Stalled("AlreadyJoined",
			"the cluster has a Klusterlet, for the name %s, that is not this spoke's; "+
				"unjoin it, or take it over with the annotation %s: \"true\"",
			running.Spec.ClusterName, objectmeta.Adopt).CheckAfter(30 * pollInterval)
	}
	// The hub is upgraded before its agents.
	if err := AwaitHub(a.Hub); err != nil {
		return err
	}

	// An agent that has joined has a Klusterlet, which keeps the operator in place.
	unlock, err := a.lockOperator(ctx, !Joined(a.Managed))
	if err != nil {
		return err
	}
	defer unlock()
	if err := a.installOperator(ctx, adopt && !a.Hosted()); err != nil {
		return err
	}

	agentNamespace := a.agentNamespace(running)
	if err := a.host.applyAll(ctx, adopt, []client.Object{namespace(agentNamespace)}); err != nil {
		return err
	}
	if err := a.syncSecrets(ctx, agentNamespace, adopt); err != nil {
		return err
	}
	return a.host.ensureOwned(ctx, a.klusterlet(running))
}

// syncSecrets writes each of the agent's Secrets even if another fails, so that rotated credentials still arrive.
// It returns the first error.
func (a agent) syncSecrets(ctx context.Context, agentNamespace string, adopt bool) error {
	pullSecretErr := a.syncPullSecret(ctx, adopt)
	bootstrapErr := a.bootstrap(ctx, agentNamespace)
	kubeconfigErr := a.copyKubeconfigToHost(ctx, agentNamespace)

	if pullSecretErr != nil {
		return pullSecretErr
	}
	if bootstrapErr != nil {
		return bootstrapErr
	}
	return kubeconfigErr
}
