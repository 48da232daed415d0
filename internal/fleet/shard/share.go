package shard

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Owner returns the member that serves a cluster, by rendezvous hashing: a cluster moves only to a member that has
// come, or from one that has gone.
func Owner(members []string, cluster string) string {
	var owner string
	var highest uint64
	for _, member := range members {
		score := xxhash.Sum64String(member + "/" + cluster)
		if owner == "" || score > highest {
			owner = member
			highest = score
		}
	}
	return owner
}

// share is the clusters that one replica serves: those that it owns under each of some lists of members. The first
// list is the last one that all members agreed on. With no list, it serves nothing.
type share struct {
	identity string
	lists    [][]string
}

func (s share) has(cluster string) bool {
	for _, members := range s.lists {
		if Owner(members, cluster) != s.identity {
			return false
		}
	}
	return len(s.lists) > 0
}

// narrowedTo returns the part of the share that the replica also owns among other members.
func (s share) narrowedTo(members []string) share {
	if len(s.lists) > 0 {
		s.lists = append(slices.Clip(s.lists), members)
	}
	return s
}

// isWhole reports whether the share has all that the replica owns among some members.
func (s share) isWhole(members []string) bool {
	return len(s.lists) == 1 && slices.Equal(s.lists[0], members)
}
