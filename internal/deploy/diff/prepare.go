package diff

import (
	"context"

	"github.com/slipway-fleet/slipway/internal/deploy/apply"
	"github.com/slipway-fleet/slipway/internal/deploy/manifest"
)

// Prepared is a change that has passed every check, and of which nothing has been written. `up` and a GitSync both
// carry one out, once its deletions are approved.
type Prepared struct {
	Writes apply.Plan
	// Pruning is nil if nothing is pruned from the hub.
	Pruning *apply.Removal
	// Report has the deletions, and leaves out what would be created and updated on the clusters.
	Report Report

	options Options
}

// Prepare works out what some writes and a pruning would delete on the clusters. It fails with document.Problems if
// the controllers would refuse the files.
func Prepare(
	ctx context.Context, set manifest.Set, writes apply.Plan, pruning *apply.Removal, options Options,
) (Prepared, error) {
	var toPrune []apply.Deletion
	if pruning != nil {
		toPrune = pruning.List()
	}
	report, err := Removals(ctx, set, writes, toPrune, options)
	if err == nil && len(report.Refusals) > 0 {
		err = report.Refusals
	}
	return Prepared{Writes: writes, Pruning: pruning, Report: report, options: options}, err
}

// Write writes the objects. The caller then sends the approvals, and finishes the pruning.
func (p Prepared) Write(ctx context.Context) error {
	return p.options.Hub.ExecuteTogether(ctx, p.Writes, p.Report.Affected, p.Pruning, p.options.Policy)
}

// SplitDeletions returns the deletions that can be approved before the pruning, and those whose Spokes are created only
// after it.
func (p Prepared) SplitDeletions() (beforePruning, afterPruning []Deletion) {
	for _, deletion := range p.Report.Deletions {
		if deletion.AfterPruning {
			afterPruning = append(afterPruning, deletion)
		} else {
			beforePruning = append(beforePruning, deletion)
		}
	}
	return beforePruning, afterPruning
}
