package rules_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/cloud/redhat"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/rules"
)

func inChannel(channel string, upgrades ...string) *redhat.Cluster {
	return liveCluster(us, func(c *redhat.Cluster) {
		c.Spec.Channel = channel
		c.AvailableUpgrades = upgrades
		c.AvailableChannels = []string{"eus-4.18", "eus-4.20", "fast-4.20", "fast-4.19", "stable-4.18", "stable-4.19"}
	})
}

func TestChooseChannel(t *testing.T) {
	for name, test := range map[string]struct {
		wanted, specChannel string
		live                *redhat.Cluster
		want, wantErr       string
	}{
		"a patch":                  {wanted: "4.18.9", live: inChannel("stable-4.18")},
		"a patch, with no channel": {wanted: "4.18.9", live: inChannel("")},
		"offered already":          {wanted: v19, live: inChannel("", v19)},
		"in the channel already":   {wanted: v19, live: inChannel("stable-4.19")},
		"the next minor version":   {wanted: v19, live: inChannel("stable-4.18"), want: "stable-4.19"},
		"with no channel":          {wanted: v19, live: inChannel(""), want: "stable-4.19"},
		"the lowest that has it":   {wanted: "4.19.0-rc.1", live: inChannel("fast-4.18"), want: "fast-4.19"},
		"between two of eus":       {wanted: v19, live: inChannel("eus-4.18"), want: "eus-4.20"},
		"too far ahead":            {wanted: v20, live: inChannel("stable-4.18"), wantErr: "channel stable-4.20"},
		"pinned": {
			wanted:      v19,
			specChannel: "stable-4.18",
			live:        inChannel("stable-4.18"),
			wantErr:     "set spec.channel to stable-4.19",
		},
	} {
		t.Run(name, func(t *testing.T) {
			needed := rules.NeedsChannel(test.wanted, test.live)
			require.Equal(t, test.want+test.wantErr != "", needed)
			if needed {
				got, err := rules.ChooseChannel(test.wanted, test.specChannel, test.live)
				requireError(t, test.wantErr, err)
				require.Equal(t, test.want, got)
			}
		})
	}
}

func TestANewChannelIsWaitedForOnlyAWhile(t *testing.T) {
	live := inChannel("stable-4.19")
	requireError(t, "Waiting/Upgrading", rules.AwaitChannel(v19, live, now, now.Add(time.Minute)))
	requireError(t, "", rules.AwaitChannel(v19, live, now, now.Add(6*time.Minute)))
	requireError(t, "", rules.AwaitChannel(v19, inChannel("stable-4.19", v19), now, now))
	requireError(t, "", rules.AwaitChannel(live.Spec.Version, live, now, now))
}
