package cli

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheLogsOfSeveralReplicasAreNamedAndOneThatFailsHidesNoOther(t *testing.T) {
	open := func(pod string) (io.ReadCloser, error) {
		if pod == "gone" {
			return nil, errors.New("not found")
		}
		return io.NopCloser(strings.NewReader("first\nsecond\n")), nil
	}

	var one, several strings.Builder
	require.NoError(t, mergeLogs(&one, podsOf([]string{"a_1", "a_2"}), open))
	require.Equal(t, "first\nsecond\n", one.String())

	require.ErrorContains(t, mergeLogs(&several, podsOf([]string{"a_1", "gone_2"}), open), "the log of gone")
	require.Equal(t, "[a] first\n[a] second\n", several.String())
}
