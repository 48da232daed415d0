// Package rollout decides which clusters get an add-on's new revision next, and when that revision has failed. The
// whole decision is [Next]. It does no I/O and is given the time.
//
// Stages run in order. A stage admits its clusters to the new revision, at most maxConcurrent at a time. It passes once
// they are healthy and have stayed healthy for its soak time. Paused and unreachable clusters are skipped and updated
// later, but a stage in which no cluster has run the revision passes only if it is optional. After the last stage, the
// revision is promoted: it becomes each cluster's last good revision.
//
// A stage may also wait for a manual approval of its revision, and a cluster for its maintenance windows.
//
// The revision fails if it stalls on a cluster, or is not healthy there within the timeout. The rollout then halts, or
// rolls the updated clusters back. It starts again when the add-on changes or somebody asks for a retry.
//
// A rollout changes no cluster itself. It lists admissions in its status, and package assignment turns each admission
// into that cluster's assignment.
package rollout
