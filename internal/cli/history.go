package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/action"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

func newHistory(target *hubFlags) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "history NAME",
		Short: "List the revisions of an add-on",
		Long: `Lists the last 10 changes of an add-on, with when, who, commit, version, clusters and outcome.
The newest comes last.`,
		Example: "  slipway history ingress\n  slipway history ingress -o json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if output != "" && output != "json" {
				return usagef("--output must be json")
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), readTimeout)
			defer cancel()
			s, err := target.connect(ctx)
			if err != nil {
				return err
			}
			hub, err := s.actions(nil)
			if err != nil {
				return err
			}
			record, err := hub.History(ctx, args[0])
			if err != nil {
				return err
			}
			printHistory(cmd.OutOrStdout(), record, output == "json")
			return nil
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "output format: json")
	return cmd
}

// historyJSON is the output of `history -o json`. It may only ever gain fields.
type historyJSON struct {
	AddOn     string                    `json:"addOn"`
	Revisions []fleetv1.RevisionSummary `json:"revisions"`
	Rollbacks []rollbackJSON            `json:"rollbacks"`
}

type rollbackJSON struct {
	Revision int32  `json:"revision"`
	Selector string `json:"selector,omitempty"`
	By       string `json:"by,omitempty"`
}

func printHistory(out io.Writer, record action.History, asJSON bool) {
	all := historyJSON{AddOn: record.Name, Revisions: []fleetv1.RevisionSummary{}, Rollbacks: []rollbackJSON{}}
	for _, entry := range record.Status.Revisions {
		all.Revisions = append(all.Revisions, entry.RevisionSummary)
	}
	for _, each := range record.Spec.Rollbacks {
		rollback := rollbackJSON{Revision: each.Revision, By: each.By}
		if each.ClusterSelector != nil {
			rollback.Selector = metav1.FormatLabelSelector(each.ClusterSelector)
		}
		all.Rollbacks = append(all.Rollbacks, rollback)
	}

	switch {
	case asJSON:
		encoded, _ := json.MarshalIndent(all, "", "  ")
		fmt.Fprintln(out, string(encoded))
	case len(all.Revisions) == 0:
		fmt.Fprintf(out, "No cluster has had add-on %s yet.\n", record.Name)
	default:
		all.printTable(out, record.Holds())
	}
}

func (h historyJSON) printTable(out io.Writer, holds []string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "REVISION\tWHEN\tWHO\tCOMMIT\tVERSION\tCLUSTERS\tOUTCOME")
	var notes []string
	for _, each := range h.Revisions {
		cells := []string{
			strconv.Itoa(int(each.Number)),
			each.Time.Local().Format(time.DateTime),
			each.By,
			git.Short(each.Commit),
			lifecycle.FirstFew(each.Versions),
			action.ClustersOf(each),
			string(each.Outcome),
		}
		for i, cell := range cells {
			cells[i] = cmp.Or(status.Printable(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
		for _, note := range action.NotesOf(each) {
			notes = append(notes, fmt.Sprintf("%d: %s", each.Number, note))
		}
	}
	_ = table.Flush() // A failed write to the standard output has no remedy.

	notes = append(notes, holds...)
	if len(notes) > 0 {
		fmt.Fprintln(out)
	}
	for _, note := range notes {
		fmt.Fprintln(out, status.Printable(note))
	}
}
