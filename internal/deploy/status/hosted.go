package status

import (
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/providers/hosted/ingress"
)

func (o hubObjects) hostedParts() []part {
	var parts []part
	for at, hosted := range o.hosted {
		p := part{
			ref:          manifest.RefAt(manifest.KindHostedCluster, at),
			reconcilable: true,
			outcome:      assess(hosted, hosted.Status.Status),
			cluster:      at.Name,
			clusterType:  "Hosted",
			conditions:   hosted.Status.Conditions,
		}
		for _, secret := range ingress.Secrets(hosted) {
			p.inputs = append(p.inputs, manifest.RefAt(manifest.KindSecret, secret))
		}
		parts = append(parts, p)
	}

	for _, pool := range sortedByKey(o.pools) {
		p := part{
			ref:          manifest.RefTo(manifest.KindNodePool, pool),
			reconcilable: true,
			cluster:      pool.Spec.ClusterName,
			clusterType:  "Hosted",
		}
		shown := Pool{Name: pool.Name, Version: pool.Status.Version, Nodes: pool.Status.ReadyReplicas}
		parts = append(parts, p.asPool(shown, assess(pool, pool.Status.Status)))
	}

	for at, controlPlane := range o.controlPlanes {
		parts = append(parts, part{
			ref:         manifest.RefAt(manifest.KindHostedControlPlane, at),
			outcome:     assess(controlPlane, controlPlane.Status.Status),
			cluster:     o.clusterOf(manifest.KindHostedControlPlane, controlPlane),
			clusterType: "Hosted",
			version:     controlPlane.Status.Version,
			conditions:  controlPlane.Status.Conditions,
		})
	}
	return parts
}
