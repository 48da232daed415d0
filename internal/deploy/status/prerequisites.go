package status

import (
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	apimeta "github.com/slipway-fleet/slipway/api/meta"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
	"github.com/slipway-fleet/slipway/internal/providers/rosa/access"
)

// Prerequisite is something in a cloud that clusters need and may share: roles or a network.
type Prerequisite struct {
	Status
	Kind string `json:"kind"`
	// Warning names what a lost reply may have left.
	Warning string `json:"warning,omitempty"`
}

func (o hubObjects) prerequisiteRows() []Prerequisite {
	var rows []Prerequisite
	add := func(kind string, obj client.Object, status apimeta.Status) *Prerequisite {
		ref := manifest.RefTo(kind, obj)
		row := Prerequisite{Kind: kind, Status: Status{Name: ref.Name, Namespace: ref.Namespace, root: ref}}
		row.dependencies = sets.New(ref)
		row.setOutcome(assess(obj, status))
		if kind != manifest.KindROSANetwork {
			for _, secret := range access.Secrets(obj) {
				row.dependencies.Insert(manifest.RefAt(manifest.KindSecret, secret))
			}
		}
		rows = append(rows, row)
		return &rows[len(rows)-1]
	}

	for _, role := range sortedByKey(o.rosa.ocmRoles) {
		add(manifest.KindROSAOCMRoleConfig, role, role.Status.Status)
	}
	for _, config := range sortedByKey(o.rosa.roleConfigs) {
		row := add(manifest.KindROSARoleConfig, config, config.Status.Status)
		if len(config.Status.UnclaimedOIDCIDs) > 0 {
			row.Warning = access.DescribeUnclaimed(config.Status.UnclaimedOIDCIDs)
		}
	}
	for _, network := range sortedByKey(o.rosa.networks) {
		add(manifest.KindROSANetwork, network, network.Status.Status)
	}
	return rows
}
