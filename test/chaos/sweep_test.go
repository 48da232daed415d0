// Package chaos injects faults. Its sweep records a clean run of each scenario, and then replays the scenario until
// each write and each watch of that run has had its fault.
package chaos

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
)

var (
	sample = flag.Int("sample", 0, "run only so many replays of each kind in each scenario")
	only   = flag.String("fault", "", "inject only the faults whose names match this regular expression")
	seed   = flag.Uint64("seed", 1, "chooses the sample, and which faults share a replay")
	shards = flag.Uint("shards", 1, "how many processes share the faults")
	shard  = flag.Uint("shard", 1, "which of those this is, from 1")
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestFleet(t *testing.T)         { sweep(t, fleet) }
func TestHandOver(t *testing.T)      { sweep(t, handOver) }
func TestGitSync(t *testing.T)       { sweep(t, gitSync) }
func TestROSA(t *testing.T)          { sweep(t, rosa) }
func TestROSAAccount(t *testing.T)   { sweep(t, rosaAccount) }
func TestPowerVS(t *testing.T)       { sweep(t, powerVS) }
func TestHosted(t *testing.T)        { sweep(t, hosted) }
func TestHostedAccount(t *testing.T) { sweep(t, hostedAccount) }

func TestFleetOnThreeReplicas(t *testing.T)    { sweepOn(t, 3, fleet) }
func TestHandOverOnThreeReplicas(t *testing.T) { sweepOn(t, 3, handOver) }

func sweep(t *testing.T, run scenario) {
	t.Helper()
	sweepOn(t, 1, run)
}

func sweepOn(t *testing.T, replicas int, run scenario) {
	t.Helper()
	clean := play(t, run, replicas, nil, nil)
	require.NotEmpty(t, clean.states[0], "the clean run has made nothing that a replay could be compared with")
	require.Empty(t, clean.states[len(clean.states)-1], "the clean run has left something behind")

	for _, kind := range []faultKind{crash, lost, lag} {
		replays := replaysFor(chosen(t, clean.faults(kind)))
		if *sample > 0 {
			replays = replays[:min(*sample, len(replays))]
		}
		for i, faults := range replays {
			t.Run(fmt.Sprint(kind, "/", i+1), func(t *testing.T) {
				t.Log("faults:", faults)
				replay := play(t, run, replicas, faults, clean.states)
				for _, f := range faults {
					if replay.injected.Has(f) {
						t.Log("recovered from", f)
					} else {
						t.Log("never reached", f)
					}
				}
				if replay.injected.Len() == 0 {
					t.Skip("the run ended well, and came to none of its faults")
				}
			})
		}
	}
}

// isOurs assigns faults to shards by name, since the clean runs of two shards differ a little.
func isOurs(name string) bool { return uint(crc32.ChecksumIEEE([]byte(name)))%*shards+1 == *shard }

// inOneShard is for a test that has no faults to share.
func inOneShard(t *testing.T) {
	t.Helper()
	if !isOurs(t.Name()) {
		t.Skip("another shard runs it")
	}
}

// chosen returns this shard's faults among those that -fault selects, in the order of the seed.
func chosen(t *testing.T, faults []fault) []fault {
	t.Helper()
	selected, err := regexp.Compile(*only)
	require.NoError(t, err)
	faults = slices.DeleteFunc(faults, func(f fault) bool {
		return !selected.MatchString(f.String()) || !isOurs(f.String())
	})
	random := rand.New(rand.NewPCG(*seed, 0))
	random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}
