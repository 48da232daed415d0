package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/fleet/git"
	"github.com/slipway-fleet/slipway/internal/fleet/history"
	"github.com/slipway-fleet/slipway/internal/kube/document"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
	"github.com/slipway-fleet/slipway/internal/kube/objectmeta"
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
			record, _, err := s.readHistory(ctx, args[0])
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

// readHistory returns an add-on's history, with only the rollbacks that are in effect, and the Hub that defines it.
func (s *session) readHistory(ctx context.Context, name string) (*fleetv1.AddOnHistory, *fleetv1.Hub, error) {
	var registered addonv1alpha1.ClusterManagementAddOnList
	if err := s.client.List(ctx, &registered, client.MatchingLabels{objectmeta.HubID: s.hub.ID}); err != nil {
		return nil, nil, err
	}
	var names []string
	for _, each := range registered.Items {
		names = append(names, each.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, nil, fmt.Errorf("there is no add-on named %s%s", name, document.Suggest(name, names))
	}

	hub := &fleetv1.Hub{}
	if err := s.client.Get(ctx, objectmeta.OwnerOf(&registered.Items[i]).Key(), hub); err != nil {
		return nil, nil, err
	}
	record := &fleetv1.AddOnHistory{ObjectMeta: metav1.ObjectMeta{Namespace: hub.Namespace, Name: name}}
	err := s.client.Get(ctx, client.ObjectKeyFromObject(record), record)
	record.Spec.Rollbacks = history.InEffect(record, hub)
	return record, hub, client.IgnoreNotFound(err)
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

func printHistory(out io.Writer, record *fleetv1.AddOnHistory, asJSON bool) {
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
		all.printTable(out)
	}
}

func (h historyJSON) printTable(out io.Writer) {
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
			describeClusters(each),
			string(each.Outcome),
		}
		for i, cell := range cells {
			cells[i] = cmp.Or(status.Printable(cell), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
		notes = append(notes, notesOf(each)...)
	}
	_ = table.Flush() // A failed write to the standard output has no remedy.

	for _, each := range h.Rollbacks {
		subject := "All clusters"
		if each.Selector != "" {
			subject = "The clusters with " + each.Selector
		}
		notes = append(notes,
			fmt.Sprintf("%s are held at revision %d until the definition changes.", subject, each.Revision))
	}
	if len(notes) > 0 {
		fmt.Fprintln(out)
	}
	for _, note := range notes {
		fmt.Fprintln(out, status.Printable(note))
	}
}

func describeClusters(revision fleetv1.RevisionSummary) string {
	const named = 3
	if revision.ClusterCount > named {
		return lifecycle.Count(int(revision.ClusterCount), "cluster")
	}
	return strings.Join(revision.Clusters, ", ")
}

func notesOf(revision fleetv1.RevisionSummary) []string {
	var notes []string
	if revision.RollbackTo != 0 {
		notes = append(notes, fmt.Sprintf("%d: a rollback to revision %d", revision.Number, revision.RollbackTo))
	}
	for _, given := range revision.Approvals {
		notes = append(notes, fmt.Sprintf("%d: stage %d was approved by %s at %s",
			revision.Number, given.Stage, cmp.Or(given.By, "somebody"), given.Time.Local().Format(time.DateTime)))
	}
	if revision.Message != "" {
		notes = append(notes, fmt.Sprintf("%d: %s", revision.Number, revision.Message))
	}
	return notes
}
