// Command write writes a release of the clusterctl provider, for `make dist`.
package main

import (
	"flag"
	"log"

	"github.com/slipway-fleet/slipway/internal/clusterctl"
)

func main() {
	var release clusterctl.Release
	flag.StringVar(&release.Chart, "chart", "", "folder of the Helm chart")
	flag.StringVar(&release.Version, "version", "", "semantic version of the release")
	flag.StringVar(&release.Image, "image", "", "default image of the manager")
	dir := flag.String("to", ".", "folder of the repository")
	flag.Parse()

	if err := release.Write(*dir); err != nil {
		log.Fatal(err)
	}
}
