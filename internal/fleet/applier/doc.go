// Package applier puts one add-on on one cluster, keeps it there, and removes it. It also previews all of that for
// the command line. Direct and Klusterlet delivery differ in one step: who applies the objects.
//
// Start with Run, in run.go: Sync installs, upgrades and repairs an add-on, and Remove takes it off its cluster.
// A Run is made of small parts, which applier.go wires together. These only read, and Preview uses them too:
//
//	renderer        renders a revision for the cluster
//	desiredState    knows which objects every add-on of the cluster wants
//	planner         compares a rendering with the cluster, and finds what is to be taken over from other tools
//	dryRunner       has the cluster try a plan
//	ownRules        finds the add-on's own admission rules behind a refusal
//	inspector       reads the facts that an object's deletion depends on
//	removalPlanner  asks package plan what happens to the objects that an add-on no longer has
//
// These write, to the cluster or to the add-on's inventory:
//
//	installer       takes a revision through the steps below, in order
//	claimer         settles which add-on applies an object that several have
//	objectWriter    applies objects; agentWriter has the cluster's agent apply them
//	update          applies one object, after it has settled who owns the fields that have to go or stay
//	hookRunner      runs one hook; chartHooks runs a chart's hooks around an apply
//	snapshotter     records what the cluster has, for a rollback
//	approver        blocks deletions until they are approved
//	pruner          hands over or removes the objects that an add-on no longer has
//	deleter         deletes, keeps or releases each of those objects
//	uninstaller     takes the whole add-on through approver, hookRunner and pruner
//	spokeHandOver   moves an add-on to its cluster's next spoke
//
// # Where a deletion is decided
//
// Package plan decides, and this package only gathers its inputs and carries out the result:
//
//  1. removalPlanner.classify asks plan.Cluster.SplitDropped whether another add-on wants the object.
//  2. inspector.inspect reads the object, and plan.Decide says whether it is deleted, kept or released.
//  3. approver.approve asks plan.RequestFor whether the deletion needs an approval.
//  4. deleter.removeObject repeats step 2 just before it deletes the object by its UID.
//
// The only other objects of an add-on that are ever deleted are replaced at once: a hook's object, by hookRunner, and
// an object with an immutable field that has to change, by objectWriter.deleteToReplace, which takes steps 2 to 4 too.
package applier
