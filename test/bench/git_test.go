package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/testenv"
	"github.com/slipway-fleet/slipway/internal/testenv/gitserver"
)

const fleetInGit = `
{apiVersion: fleetconfig.open-cluster-management.io/v1alpha1, kind: FleetConfig, metadata: {name: fleet}, spec: {
  addOns: [{name: app, manifests: ../app, clusterSelector: {}}], spokeSelector: {}}}`

// BenchmarkCommit measures the time from a GitSync being told of a commit until the add-on that the commit
// changes is Available on three hosted clusters, and the GitSync is ready. Its baseline is `up` of the same change.
func BenchmarkCommit(b *testing.B) {
	const sync = "GitSync default/sync"
	repository := gitserver.New(b)
	manifests := func(value string) (text string) {
		for i := range 20 {
			text += testenv.ConfigMap(fmt.Sprint("object-", i), value)
		}
		return text
	}
	repository.Commit("hub/fleet.yaml", fleetInGit, "app/objects.yaml", manifests("first"))
	var clusters string
	for i := range 3 {
		clusters += fmt.Sprintf("---\n{apiVersion: slipway.dev/v1alpha1, kind: HostedCluster, "+
			"metadata: {name: c%d}, spec: {platform: {type: None}}}\n", i)
	}

	byHand := testenv.NewUser(b)
	byHand.Run("up", "-f", byHand.Write("clusters.yaml", clusters), "-f", repository.Dir+"/hub")
	u := testenv.NewUser(b)
	login := gitserver.Secret("default", "git", repository.Login())
	u.Run("up", "-f", u.Write("all.yaml", clusters+login+fmt.Sprintf(`---
{apiVersion: slipway.dev/v1alpha1, kind: GitSync, metadata: {name: sync},
  spec: {url: %q, path: hub, interval: 24h, secretRef: {name: git}}}`, repository.URL)))
	hub := u.Connect()

	var fromGit, fromUp time.Duration
	for round := 0; b.Loop(); round++ {
		commit := repository.Commit("app/objects.yaml", manifests(fmt.Sprint(round)))
		began := time.Now()
		hub.Edit(b, sync, fmt.Sprintf(`{"metadata":{"annotations":{"slipway.dev/pushed":"%d"}}}`, round))
		require.Eventually(b, func() bool {
			return hub.Outcome(b, sync).Message == "commit "+commit[:8]+" is applied and healthy"
		}, testenv.Timeout, 10*time.Millisecond)
		fromGit += time.Since(began)

		began = time.Now()
		byHand.Run("up", "-f", repository.Dir+"/hub")
		fromUp += time.Since(began)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fromGit.Seconds()/float64(b.N), "commit-s")
	b.ReportMetric(fromUp.Seconds()/float64(b.N), "up-s")
}
