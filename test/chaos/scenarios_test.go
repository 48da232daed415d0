package chaos

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/simulator/amazon"
	"github.com/slipway-fleet/slipway/internal/simulator/ibm"
	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

const ready = lifecycle.StateReady

// fleet rolls an add-on out to a canary and then to production, and changes it. Then it ships a revision that only
// production rejects.
func fleet(t *testing.T) (string, []step) {
	t.Helper()
	f := testenv.NewFleet(t)
	spokes = testenv.SharedCluster(t, "spokes")
	for name, affinity := range map[string]string{"canary": "None", "prod": "Sticky"} {
		spoke := f.Join(name, spokes)
		spoke.Enable("app").InstallNamespace = spoke.Name
		spoke.Entry().Labels = map[string]string{"ring": name}
		spoke.Entry().Variables = []fleetv1.Variable{{Name: "AFFINITY", Value: fleetv1.StringValue(affinity)}}
	}
	ship := func(manifests string) {
		app := f.Define("app", manifests+testenv.ConfigMap("affinity", "{{AFFINITY}}"))
		app.Rollout = &fleetv1.Rollout{
			OnFailure: fleetv1.Rollback,
			Stages:    []fleetv1.Stage{{ClusterSelector: testenv.Selector("ring", "canary")}},
		}
	}
	const service = `---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {sessionAffinity: "{{AFFINITY}}", ports: [{port: 80}]}}
`
	return f.ID, []step{
		{"create", func() {
			ship(testenv.ConfigMap("settings", "1") + testenv.ConfigMap("dropped", "1"))
			f.Ready()
		}},
		{"change", func() {
			ship(testenv.ConfigMap("settings", "2") + testenv.ConfigMap("added", "2"))
			f.Ready()
		}},
		{"fail", func() {
			ship(testenv.ConfigMap("settings", "3") + service)
			f.Expect(lifecycle.StateStalled, "failed on $ID-prod", "rolled back")
		}},
		{"delete", f.Delete},
	}
}

// handOver moves a StatefulSet to another add-on, renames its spoke, and then drops it with an approval.
func handOver(t *testing.T) (string, []step) {
	t.Helper()
	f := testenv.NewFleet(t)
	f.Spec.DeletionPolicy = ""
	spokes = testenv.SharedCluster(t, "spokes")
	spoke := f.Join("old", spokes)
	namespace := f.ID + "-apps"
	const database = `---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: registry.invalid/db:1}]}}}}`
	name := "StatefulSet " + namespace + "/db"
	var uids []types.UID
	return f.ID, []step{
		{"create", func() {
			f.Define("app", testenv.ConfigMap("settings", "1")+database)
			spoke.Enable("app").InstallNamespace = namespace
			f.Ready()
			uids = spoke.UIDs(name)
		}},
		{"move", func() {
			f.Define("app", testenv.ConfigMap("settings", "1"))
			f.Define("data", testenv.ConfigMap("data", "1")+database).DependsOn = []string{f.ID + "-app"}
			spoke.Enable("data").InstallNamespace = namespace
			f.Ready()
			require.Equal(t, uids, spoke.UIDs(name))
		}},
		{"rename", func() {
			entry := spoke.Entry()
			spoke.Name = f.ID + "-new"
			entry.Name = spoke.Name
			f.Ready()
			require.Equal(t, uids, spoke.UIDs(name))
		}},
		{"approve", func() {
			f.Define("data", testenv.ConfigMap("data", "2"))
			f.Apply()
			pending := spoke.AwaitPending("data")
			require.Equal(t, uids, spoke.UIDs(name))
			spoke.Approve(pending.ID)
			f.Ready()
			spoke.Lacks(name)
		}},
		{"uninstall", func() {
			spoke.Disable("data")
			f.Apply()
			pending := spoke.AwaitPending("data")
			spoke.Has("ConfigMap " + namespace + "/data")
			spoke.Approve(pending.ID)
			f.Ready()
		}},
		{"delete", f.Delete},
	}
}

// gitSync follows a repository through a commit that changes two objects, rolls that back by hand, and then approves a
// commit that drops the add-on and a hub object.
func gitSync(t *testing.T) (string, []step) {
	t.Helper()
	f := testenv.NewFleet(t)
	f.Spec.DeletionPolicy = ""
	spokes = testenv.SharedCluster(t, "spokes")
	spoke := f.Join("prod", spokes)
	spoke.Enable("app").InstallNamespace = spoke.Name
	spoke.Entry().Variables = []fleetv1.Variable{testenv.FromSecret("TOKEN", "values")}
	f.Define("app", "../app")
	g := f.InGit()
	ship := func(value string) string {
		g.Write(
			"app/settings.yaml", testenv.ConfigMap("settings", value+" {{TOKEN}}"),
			"hub/values.yaml", gitserver.Secret(f.ID, "values", map[string][]byte{"TOKEN": []byte(value)}),
		)
		return g.Push()
	}
	settings := "ConfigMap " + spoke.Name + "/settings"
	return f.ID, []step{
		{"create", func() {
			commit := ship("1")
			g.Follow("interval: 1s")
			g.Await(commit, ready)
			f.AwaitRevision("app", 1, fleetv1.RevisionSucceeded)
		}},
		{"change", func() {
			g.Await(ship("2"), ready)
			require.Equal(t, "2 2", spokes.Field(t, settings, "data", "value"))
			f.AwaitRevision("app", 2, fleetv1.RevisionSucceeded)
		}},
		{"roll back", func() {
			f.RollBack("app", fleetv1.ManualRollback{Revision: 1})
			f.AwaitRevision("app", 3, fleetv1.RevisionSucceeded)
			require.Equal(t, "1 1", spokes.Field(t, settings, "data", "value"))
		}},
		{"drop", func() {
			spoke.Disable("app")
			spoke.Entry().Variables = nil
			f.RemoveAddOn("app")
			g.Git("rm", "hub/values.yaml")
			commit := g.Push()
			g.Await(commit, lifecycle.StateStalled, "2 deletions")
			spoke.Has(settings)
			g.Approve(commit)
			g.Await(commit, ready)
			spoke.Lacks(settings)
		}},
		{"delete", func() {
			f.Hub.Remove(t, g.Name)
			f.Delete()
		}},
	}
}

// rosa makes a cluster with a pool, and then protects it, upgrades it and resizes the pool.
func rosa(t *testing.T) (string, []step) {
	t.Helper()
	r := testenv.NewFleet(t).WithROSA()
	declare := func(fields string, replicas int) {
		r.Declare(fields)
		size := fmt.Sprintf("replicas: %d,", replicas)
		r.Put(testenv.ROSAPool("web", size, "nodePoolName: web, instanceType: m6i.xlarge"))
		r.Await(ready)
		r.Hub.Await(t, r.Text("ROSAMachinePool $ID/web"), ready, lifecycle.Count(replicas, "node"))
	}
	return r.ID, []step{
		{"create", func() { declare("", 1) }},
		{"change", func() {
			declare("version: 4.18.2", 2)
			testenv.Eventually(t, func(t testenv.T) {
				require.Equal(t, "4.18.2", r.Hub.Field(t, r.ControlPlane, "status", "version"))
			})
		}},
		{"delete", r.Teardown},
	}
}

// rosaAccount takes an empty AWS account to a cluster, and back. The cluster stays in its
// install, whose faults are those of the scenario above.
func rosaAccount(t *testing.T) (string, []step) {
	t.Helper()
	a := testenv.NewFleet(t).WithROSA().WithAWS()
	a.Freeze(true)
	a.SetAWS(func(behavior *amazon.Behavior) { behavior.Lag = 50 * time.Millisecond })
	create := func(manifest, name string) func() {
		return func() {
			a.Put(manifest)
			a.Hub.Await(t, name, ready)
		}
	}
	return a.ID, []step{
		{"link", create(testenv.OCMRoleConfig("deletionPolicy: Delete"), a.OCMRoleConfig)},
		{"roles", create(testenv.RoleConfig("", ""), a.RoleConfig)},
		{"network", create(testenv.Network("availabilityZoneCount: 1"), a.Network)},
		{"cluster", func() {
			a.Put(testenv.ControlPlaneByReference(""))
			a.Await(lifecycle.StateWaiting, "validating")
		}},
		{"delete cluster and network", func() {
			a.Hub.Remove(t, a.Cluster)
			a.Hub.Remove(t, a.Network)
			testenv.Eventually(t, func(t testenv.T) {
				require.Contains(t, a.Hub.Outcome(t, a.ControlPlane).Message, "uninstall")
			})
			a.Freeze(false)
			a.Hub.AwaitGone(t, a.Cluster, a.Network)
		}},
		{"delete roles", func() { a.Delete(a.RoleConfig) }},
		{"unlink", func() {
			a.Delete(a.OCMRoleConfig)
			a.Delete(a.Identity)
		}},
	}
}

// powerVS builds a cluster's infrastructure with an image and a machine, and then replaces the machine.
func powerVS(t *testing.T) (string, []step) {
	t.Helper()
	p := testenv.NewPowerVS(t)
	return p.ID, []step{
		{"create", func() {
			machine := testenv.PowerVSMachine("first", "imageRef: {name: i}")
			p.Put(testenv.PowerVSCluster(testenv.Built+", ignition: {}") + testenv.PowerVSImage("i") + machine)
			p.Await("IBMPowerVSMachine $ID/first", ready)
			p.Await(p.Infra, ready)
		}},
		{"change", func() {
			p.Put(testenv.PowerVSMachine("m", "imageRef: {name: i}"))
			p.Await(p.Machine, ready)
			p.Hub.Remove(t, p.Text("Machine $ID/first"))
			p.Hub.AwaitGone(t, p.Text("Machine $ID/first"))
		}},
		{"delete", p.Teardown},
	}
}

// hosted makes a cluster with a worker, and then gives it another and a wildcard for its ingress.
func hosted(t *testing.T) (string, []step) {
	t.Helper()
	h := testenv.NewHosted(t)
	return h.ID, []step{
		{"create", func() {
			h.Put(testenv.HostedCluster("dns: {baseDomain: example.com}") + testenv.NodePool("node.ova", "replicas: 1"))
			h.Await(h.Pool, ready, "1 node ready")
			h.Await(h.Name, ready)
		}},
		{"change", func() {
			h.HostedAPI().Put(t, testenv.Router)
			h.Put(testenv.HostedCluster(testenv.WithIngress) + testenv.NodePool("node.ova", "replicas: 2"))
			h.Await(h.Pool, ready, "2 nodes ready")
			h.Await(h.Name, ready)
		}},
		{"delete", h.Teardown},
	}
}

// hostedAccount takes an empty IBM Cloud account to a hosted cluster, replaces its keys, and deletes it. The faults of
// its workers are those of the scenario above.
func hostedAccount(t *testing.T) (string, []step) {
	t.Helper()
	h := testenv.NewHosted(t)
	h.SetBehavior(func(behavior *ibm.Behavior) { behavior.Lag = 50 * time.Millisecond })
	declare := func(fields string) func() {
		return func() {
			h.Put(testenv.HostedClusterWithInfra("dns: {baseDomain: example.com}",
				"skipKeys: [storage, image-registry], "+fields))
			h.Await(h.Name, ready)
		}
	}
	return h.ID, []step{{"create", declare("")}, {"rotate", declare("keyRotation: second")}, {"delete", h.Teardown}}
}
