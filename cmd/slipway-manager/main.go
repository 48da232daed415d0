// Command slipway-manager runs Slipway's controllers in a management cluster.
package main

import (
	"os"

	"github.com/slipway-fleet/slipway/internal/controlplane"
	"github.com/slipway-fleet/slipway/internal/controlplane/snapshot"
	"github.com/slipway-fleet/slipway/internal/manager/incluster"
)

func main() {
	// The pods of hosted control planes run this same image for their snapshots.
	if len(os.Args) > 1 && os.Args[1] == controlplane.SnapshotCommand {
		os.Exit(snapshot.Main(os.Args[2:]))
	}
	os.Exit(incluster.Main(os.Args[1:]))
}
