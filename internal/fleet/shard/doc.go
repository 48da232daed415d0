// Package shard divides a hub's spokes among the replicas of its manager, so that each spoke has one writer.
//
// Each replica renews a Lease of its own. The holders of those Leases are the members, and [Owner] hashes a cluster's
// name to one of them. A replica follows a change of the members in three steps:
//
//  1. It stops serving the clusters that are no longer its own, and waits for their reconciles to end.
//  2. It publishes the new members in its Lease.
//  3. Once every member has published the same, it starts to serve its new clusters.
//
// So a replica never serves more than its Lease says, and takes a cluster only when no other Lease leaves room for it.
//
// A Lease that is not renewed is deleted by the others. Before that can happen, its holder has stopped writing:
// [Replica.Guard] refuses each write that comes too long after the last renewal. No two clocks are ever compared.
package shard
