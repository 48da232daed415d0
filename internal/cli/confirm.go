package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/slipway-fleet/slipway/internal/cli/progress"
	"github.com/slipway-fleet/slipway/internal/deploy/diff"
)

var errDeclined = errors.New("nothing was changed")

func listDeletions(display *progress.Display, lines []string) {
	display.Clear()
	display.Say("This deletes:\n  %s", strings.Join(lines, "\n  "))
}

// confirm lists deletions, and returns nil if the user agrees to them. The answer may come from a pipe.
func confirm(cmd *cobra.Command, display *progress.Display, yes bool, deletions []string) error {
	listDeletions(display, deletions)
	if yes {
		return nil
	}
	answer, err := prompt(cmd)
	if err != nil {
		return err
	}
	if answer == "" {
		fmt.Fprintln(cmd.ErrOrStderr())
		return usagef("there is no answer on standard input, so nothing was changed; pass --yes")
	}
	return requireYes(answer)
}

// prompt asks whether to go on. It returns the answer with its line break, so that "" means the end of the input.
func prompt(cmd *cobra.Command) (string, error) {
	fmt.Fprint(cmd.ErrOrStderr(), "Go on? [y/N] ")
	// Ctrl-C cannot interrupt the read, so that runs in a goroutine.
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answers <- answer
	}()
	select {
	case <-cmd.Context().Done():
		return "", cmd.Context().Err()
	case answer := <-answers:
		return answer, nil
	}
}

func requireYes(answer string) error {
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes":
		return nil
	}
	return errDeclined
}

func isTerminal(in io.Reader) bool {
	file, isFile := in.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// approvalFlags approve, in advance, the deletions that need approval.
type approvalFlags struct {
	yes  *bool
	plan string
}

// add adds --approve to a command. yes is the variable of the --yes flag that the command has already.
func (f *approvalFlags) add(cmd *cobra.Command, yes *bool) {
	f.yes = yes
	cmd.Flags().StringVar(&f.plan, "approve", "",
		"approve the deletions only if they still match this plan `ID`, which diff prints")
	cmd.MarkFlagsMutuallyExclusive("yes", "approve")
}

// ask lists deletions, and returns nil if the user approves them or has approved them already.
func (f *approvalFlags) ask(cmd *cobra.Command, display *progress.Display, deletions []diff.Deletion) error {
	if !slices.ContainsFunc(deletions, func(each diff.Deletion) bool { return !each.Approved }) {
		return nil
	}
	// Like `delete`, --prune takes its answer from a pipe too. Other deletions need a terminal or a flag.
	onlyPruned := !slices.ContainsFunc(deletions, func(each diff.Deletion) bool { return !each.Pruned })
	if f.plan == "" && (*f.yes || onlyPruned || isTerminal(cmd.InOrStdin())) {
		return confirm(cmd, display, *f.yes, diff.Describe(deletions))
	}

	listDeletions(display, diff.Describe(deletions))
	id := diff.PlanID(deletions)
	switch f.plan {
	case id:
		return nil
	case "":
		return fmt.Errorf("these deletions need an approval, and there is no terminal to ask on, "+
			"so nothing was changed; undo the change, or pass --approve %s (or --yes)", id)
	}
	return fmt.Errorf("the deletions are no longer those of plan %s, so nothing was changed; "+
		"to approve the ones above, pass --approve %s", f.plan, id)
}
