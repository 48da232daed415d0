package apply_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
)

func TestFilesFindTheirOwnSet(t *testing.T) {
	ours := manifest.Ref{Kind: "FleetConfig", Namespace: "web", Name: "fleet"}
	theirs := manifest.Ref{Kind: "FleetConfig", Namespace: "data", Name: "fleet"}
	cluster := manifest.Ref{Kind: "HostedCluster", Namespace: "web", Name: "dev"}
	shared := manifest.Ref{Kind: "Secret", Namespace: "data", Name: "registry"}
	members := map[manifest.Ref]string{theirs: "data/fleet", shared: "data/fleet", cluster: "web/dev"}
	for want, files := range map[string][]manifest.Ref{
		"web/fleet":  {shared, ours},
		"web/dev":    {ours, cluster},
		"data/fleet": {shared},
	} {
		assert.Equal(t, want, apply.SetFor(files, members))
	}
}
