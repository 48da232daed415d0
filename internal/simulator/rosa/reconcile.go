package rosa

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/slipway-fleet/slipway/internal/simulator/clusters"
)

const (
	tick = 100 * time.Millisecond
	// idleCheckTicks is the number of ticks between checks of an idle cluster's Nodes.
	idleCheckTicks = 50
)

// Run installs, upgrades and uninstalls the clusters in the background, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	started := map[string]bool{}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for id, c := range s.state.Clusters {
			if !started[id] {
				started[id] = true
				running.Go(func() { s.runCluster(ctx, id, c) })
			}
		}
	}, tick)
}

// runCluster reconciles one cluster at every tick, until the cluster is uninstalled or ctx ends.
func (s *Service) runCluster(ctx context.Context, id string, c *cluster) {
	r := &clusterReconciler{Service: s, id: id, cluster: c}
	_ = wait.PollUntilContextCancel(ctx, tick, true, func(ctx context.Context) (bool, error) {
		uninstalled, err := r.reconcile(ctx)
		if uninstalled {
			return true, err
		}
		if err != nil && ctx.Err() == nil && !errors.Is(err, clusters.ErrStarting) {
			slog.Warn("A simulated cluster could not be reconciled", "cluster", id, "error", err)
		}
		return false, nil
	})
}

// clusterReconciler moves one cluster through its states.
type clusterReconciler struct {
	*Service
	id      string
	cluster *cluster
	// admin is nil until the cluster's API server runs.
	admin *rest.Config
	// idleTicks counts the ticks since the last step.
	idleTicks int
}

// reconcile takes the cluster's next step if that is due, and reports whether the cluster is gone.
func (r *clusterReconciler) reconcile(ctx context.Context) (bool, error) {
	r.mu.Lock()
	state := r.cluster.Document.State
	since := r.cluster.Since
	busy := r.cluster.isBusy()
	behavior := *r.behavior(r.cluster.Organization)
	r.mu.Unlock()

	r.idleTicks++
	idle := r.admin != nil && !busy && r.idleTicks < idleCheckTicks
	if behavior.Frozen || time.Since(since) < behavior.Lag || idle {
		return false, nil
	}
	r.idleTicks = 0

	switch {
	case state == "error":
		return false, nil
	case state == "validating":
		return false, r.update(r.validate)
	case state == "uninstalling":
		return r.uninstall(ctx)
	case r.admin == nil:
		return false, r.install(ctx)
	default:
		return false, r.reconcileRunning(ctx, behavior)
	}
}

// uninstall gets nowhere without the cluster's roles.
func (r *clusterReconciler) uninstall(ctx context.Context) (bool, error) {
	c := r.cluster
	r.mu.Lock()
	reason := r.checkRoles(c.Organization, c.Document.AWS)
	r.mu.Unlock()
	if reason != "" {
		return false, nil
	}
	if err := r.clusters.Erase(ctx, r.id); err != nil {
		return false, err
	}
	return true, r.update(func() {
		r.awsAccount(c.Organization, c.Document.AWS.Account).Uninstall(r.id)
		r.state.Uninstalled[r.id] = c.caller
		delete(r.state.Clusters, r.id)
	})
}

// validate starts the install, or fails it if the worker role does not exist.
func (r *clusterReconciler) validate() {
	c := r.cluster
	if c.Document.State != "validating" {
		return
	}
	workerRole := c.Document.AWS.STS.Instances.Worker
	use := roleUse{arn: workerRole, principal: "ec2.amazonaws.com", policy: "ROSAWorkerInstancePolicy"}
	if r.checkRole(c.Organization, use) == "" {
		c.setState("installing")
		return
	}
	c.setState("error")
	c.Document.Status.ErrorCode = "OCM3999"
	c.Document.Status.ErrorMessage = fmt.Sprintf("The worker role '%s' does not exist", workerRole)
}

// install starts the cluster's API server and its proxy. It also runs after a restart of the simulator.
func (r *clusterReconciler) install(ctx context.Context) error {
	c := r.cluster
	admin, err := r.clusters.Ensure(ctx, r.id)
	if err != nil {
		return err
	}
	apiURL, err := r.clusters.ServeProxy(r.id, admin, func(token string) bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return time.Now().Before(c.Tokens[token])
	})
	if err != nil {
		return err
	}

	r.admin = admin
	return r.update(func() {
		c.Document.API.URL = apiURL
		c.Document.Console.URL = "https://console." + c.Document.DomainPrefix + ".simulated.invalid"
		if c.Document.State == "installing" {
			c.setState("ready")
		}
	})
}

// reconcileRunning advances upgrades, issues break-glass credentials, and scales the node pools.
func (r *clusterReconciler) reconcileRunning(ctx context.Context, behavior Behavior) error {
	c := r.cluster
	var nodes []clusters.Node
	err := r.updateCluster(r.id, func() {
		if c.isServing() {
			c.advancePolicies(behavior)
			c.issueBreakGlass(r.clusters.CACert())
		}
		for _, p := range c.Pools {
			p.scale()
			nodes = append(nodes, p.nodes(c.Document.DomainPrefix)...)
		}
	})
	if err != nil {
		return err
	}

	ready, err := clusters.SetNodes(ctx, r.admin, "rosa-"+r.id, nodes)
	if err != nil {
		return err
	}
	return r.updateCluster(r.id, func() {
		maps.DeleteFunc(c.Pools, func(_ string, p *pool) bool { return p.Deleting && len(p.Instances) == 0 })
		for _, p := range c.Pools {
			p.updateStatus(ready)
		}
	})
}

// isBusy reports whether anything is in progress in the cluster.
func (c *cluster) isBusy() bool {
	for _, p := range c.Pools {
		if p.Deleting || p.Document.Status.Message != "" || len(p.Instances) != p.desiredReplicas() {
			return true
		}
	}
	isUnissued := func(d *breakGlassDocument) bool { return d.Status == "created" }
	return c.Document.State != "ready" ||
		slices.ContainsFunc(c.Policies, (*policy).isActive) ||
		slices.ContainsFunc(c.BreakGlass, isUnissued)
}
