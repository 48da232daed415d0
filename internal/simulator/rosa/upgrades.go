package rosa

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// policy is an upgrade policy of the control plane or of a node pool.
type policy struct {
	Document policyDocument `json:"document"`
	Since    time.Time      `json:"since"`
}

// nextPolicyState holds the state that follows each state of an active policy.
var nextPolicyState = map[string]string{"pending": "scheduled", "scheduled": "started", "started": "completed"}

func (p *policy) isActive() bool {
	_, active := nextPolicyState[p.Document.State.Value]
	return active && p.Document.Version != "" // An automatic policy is pending even with nothing to upgrade to.
}

func listPolicies(c *call) reply {
	var all []policyDocument
	for _, p := range c.cluster.Policies {
		if p.Document.Pool == c.request.PathValue("pool") {
			all = append(all, p.Document)
		}
	}
	return page(c, all)
}

func createPolicy(c *call) reply {
	var d policyDocument
	if rejection := decode(c, &d); rejection != nil {
		return *rejection
	}

	poolID := c.request.PathValue("pool")
	kind := "ControlPlane"
	running := c.cluster.Document.Version
	running.AvailableUpgrades = c.upgradesIn(c.cluster.FormerChannel.or(c.cluster.channel()), running.RawID)
	if p := c.cluster.Pools[poolID]; p != nil {
		kind = "NodePool"
		running = versionDocument{RawID: p.Document.Version.RawID, AvailableUpgrades: c.poolUpgrades(p)}
	}
	hasActivePolicy := slices.ContainsFunc(c.cluster.Policies, func(p *policy) bool {
		return p.isActive() && p.Document.Pool == poolID
	})
	switch {
	case d.Type != kind || d.Pool != poolID || d.ScheduleType != "manual":
		return badRequest("Only a manual policy of the type '%s' can be made here", kind)
	case time.Until(d.NextRun) < 5*time.Minute:
		return badRequest("'next_run' must be at least 5 minutes from now")
	case !slices.Contains(running.AvailableUpgrades, d.Version):
		return badRequest("Version '%s' is not an available upgrade from '%s'", d.Version, running.RawID)
	case hasActivePolicy:
		return badRequest("There is already an upgrade policy")
	}

	gates := slices.DeleteFunc(versionGates(d.Version), func(gate gateDocument) bool {
		return slices.Contains(c.cluster.AgreedGates, gate.ID)
	})
	if minorOf(d.Version) > minorOf(running.RawID) && len(gates) > 0 {
		missing := newErrorDocument(http.StatusBadRequest, "There are missing version gate agreements for this cluster")
		missing.Details = gates
		return jsonReply(http.StatusBadRequest, missing)
	}
	if c.request.URL.Query().Get("dryRun") == "true" {
		return noContent
	}

	d.ID = newID()
	d.State.Value = "pending"
	c.cluster.Policies = append(c.cluster.Policies, &policy{Document: d, Since: time.Now()})
	return jsonReply(http.StatusCreated, d)
}

// versionGates returns the gates that must be agreed to before an upgrade to a minor version.
func versionGates(version string) []gateDocument {
	minor := fmt.Sprint("4.", minorOf(version))
	return []gateDocument{
		{
			link:          link{"VersionGate", "gate-" + minor},
			Description:   "OpenShift " + minor + " removes APIs (a simulated gate).",
			Warning:       "Make sure that nothing uses them.",
			Documentation: "https://docs.simulated.invalid/" + minor,
		},
		{
			link:        link{"VersionGate", "sts-gate-" + minor},
			Description: "OpenShift " + minor + " needs current role policies (a simulated gate).",
			STSOnly:     true,
		},
	}
}

func createGateAgreement(c *call) reply {
	var agreement struct {
		Kind string `json:"kind"`
		Gate link   `json:"version_gate"`
	}
	if rejection := decode(c, &agreement); rejection != nil {
		return *rejection
	}
	isNamed := func(gate gateDocument) bool { return gate.ID == agreement.Gate.ID }
	hasGate := func(version string) bool { return slices.ContainsFunc(versionGates(version), isNamed) }
	if !slices.ContainsFunc(c.state.Prerequisites.Versions, hasGate) {
		return notFound("Version gate", agreement.Gate.ID)
	}
	c.cluster.AgreedGates = append(c.cluster.AgreedGates, agreement.Gate.ID)
	return jsonReply(http.StatusCreated, agreement)
}

func cancelPolicy(c *call) reply {
	id := c.request.PathValue("id")
	i := slices.IndexFunc(c.cluster.Policies, func(p *policy) bool { return p.Document.ID == id })
	if i < 0 {
		return notFound("Upgrade policy", id)
	}
	if c.cluster.Policies[i].Document.State.Value == "started" {
		return badRequest("An upgrade that has started cannot be cancelled")
	}
	c.cluster.Policies = slices.Delete(c.cluster.Policies, i, i+1)
	return noContent
}

// advancePolicies moves each active upgrade policy to its next state. It ignores next_run, so that a simulated upgrade
// does not take minutes.
func (c *cluster) advancePolicies(behavior Behavior) {
	for _, p := range c.Policies {
		if !p.isActive() || time.Since(p.Since) < behavior.Lag {
			continue
		}

		state := &p.Document.State
		state.Value = nextPolicyState[state.Value]
		p.Since = time.Now()
		if state.Value == "completed" && behavior.FailUpgrades {
			state.Value = "failed"
			state.Description = "a node could not be drained"
		}
		c.applyPolicy(p.Document, behavior.Lag)

		if state.Value == "completed" && p.Document.ScheduleType == "automatic" {
			state.Value = "pending"
			p.Document.Version = ""
		}
	}
	c.Policies = slices.DeleteFunc(c.Policies, func(p *policy) bool { return p.Document.State.Value == "completed" })
}

// applyPolicy updates the control plane or the node pool whose upgrade policy has just changed its state.
// The new version is shown only after a lag, when the policy is gone already.
func (c *cluster) applyPolicy(d policyDocument, lag time.Duration) {
	if d.Pool != "" {
		if target := c.Pools[d.Pool]; target != nil && d.State.Value == "completed" {
			target.FormerVersion = former(target.Document.Version.RawID, lag)
			target.Document.Version.RawID = d.Version
			target.Instances = nil // An upgrade replaces all machines.
		}
		return
	}

	switch d.State.Value {
	case "started":
		c.setState("updating")
	case "failed":
		c.setState("ready")
	case "completed":
		c.setState("ready")
		c.FormerVersion = former(c.Document.Version.RawID, lag)
		c.Document.Version.RawID = d.Version
	}
}
