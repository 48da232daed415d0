package gc

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestALargeHeapGetsLessRoomForGarbage(t *testing.T) {
	for mebibytes, want := range map[uint64]int{0: 100, 512: 100, 1024: 50, 4096: 28} {
		require.Equal(t, want, percentFor(mebibytes<<20), mebibytes)
	}
}
