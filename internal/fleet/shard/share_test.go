package shard

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomMembers(random *rand.Rand, count int) []string {
	var members []string
	for range count {
		members = append(members, fmt.Sprintf("slipway-manager-%x_%x", random.Uint32(), random.Uint32()))
	}
	slices.Sort(members)
	return members
}

func TestANewMemberTakesAnEvenShareAndNothingElseMoves(t *testing.T) {
	const clusters = 5000
	random := rand.New(rand.NewPCG(1, 0))
	for count := 2; count <= 10; count++ {
		after := randomMembers(random, count)
		newcomer := after[random.IntN(count)]
		before := slices.DeleteFunc(slices.Clone(after), func(member string) bool { return member == newcomer })

		shares := map[string]int{}
		for i := range clusters {
			cluster := fmt.Sprint("spoke-", i)
			owner := Owner(after, cluster)
			shares[owner]++
			require.Contains(t, []string{newcomer, Owner(before, cluster)}, owner)
		}
		for _, member := range after {
			require.InEpsilon(t, clusters/count, shares[member], 0.15)
		}
	}
}

func TestANarrowedShareKeepsWhatStaysAndGainsNothing(t *testing.T) {
	before := []string{"a", "b", "c"}
	after := []string{"a", "c", "d"}
	whole := share{identity: "a", lists: [][]string{before}}
	narrowed := whole.narrowedTo(after)
	require.True(t, whole.isWhole(before))
	require.False(t, narrowed.isWhole(after))

	for i := range 200 {
		cluster := fmt.Sprint("spoke-", i)
		require.Equal(t, Owner(before, cluster) == "a" && Owner(after, cluster) == "a", narrowed.has(cluster))
		require.False(t, share{identity: "a"}.narrowedTo(after).has(cluster), "a new replica starts with nothing")
	}
}
