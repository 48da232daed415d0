package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
)

func TestWhatApprovesDeletions(t *testing.T) {
	uninstall := diff.Deletion{ID: "1", Cluster: "prod", AddOn: "db", Uninstall: true}
	approved := uninstall
	approved.Approved = true
	pruned := diff.Deletion{ID: "2", Objects: []string{"Secret old"}, Pruned: true}
	planID := diff.PlanID([]diff.Deletion{uninstall})

	tests := map[string]struct {
		deletions   []diff.Deletion
		yes         bool
		plan, piped string
		refusal     string
	}{
		"nothing to delete":   {},
		"approved earlier":    {deletions: []diff.Deletion{approved}},
		"--yes":               {deletions: []diff.Deletion{uninstall}, yes: true},
		"the plan's ID":       {deletions: []diff.Deletion{uninstall}, plan: planID},
		"a grown plan":        {deletions: []diff.Deletion{uninstall, pruned}, plan: planID, refusal: "no longer"},
		"a piped yes":         {deletions: []diff.Deletion{uninstall}, piped: "y\n", refusal: "--approve " + planID},
		"pruning, piped yes":  {deletions: []diff.Deletion{pruned}, piped: " Yes\n"},
		"pruning, only Enter": {deletions: []diff.Deletion{pruned}, piped: "\n", refusal: errDeclined.Error()},
		"pruning, no answer":  {deletions: []diff.Deletion{pruned}, refusal: "no answer on standard input"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			cmd := &cobra.Command{}
			cmd.SetContext(t.Context())
			cmd.SetIn(strings.NewReader(test.piped))
			cmd.SetErr(io.Discard)
			display := progress.Start(io.Discard)
			defer display.Close()

			flags := approvalFlags{yes: &test.yes, plan: test.plan}
			err := flags.ask(cmd, display, test.deletions)
			if test.refusal == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, test.refusal)
			}
		})
	}
}
