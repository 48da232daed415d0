// Package progress shows what a command is waiting for: redrawn on a terminal, and as plain lines anywhere else.
package progress

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

const (
	// minWaitToLog is how long a step has to wait before the log gets a line about it.
	minWaitToLog = 500 * time.Millisecond
	// reminderInterval keeps a log from falling silent, which people and CI systems take for a hang.
	reminderInterval = 30 * time.Second
	tickInterval     = 250 * time.Millisecond
)

// Display shows steps until it is closed. It is safe for concurrent use.
type Display struct {
	out   io.Writer
	start time.Time
	// size returns the terminal's columns and rows. It is nil if out is not a terminal.
	size    func() (width, height int)
	stop    chan struct{}
	stopped sync.WaitGroup

	mu    sync.Mutex
	steps []status.Step
	// grouped holds the steps as a terminal shows them, with each cause once.
	grouped []status.Step
	// drawn is the number of lines on the terminal that the next redraw replaces.
	drawn int
	// logged and lastLogged record what has been printed, and when, if out is not a terminal.
	logged     map[string]stepLog
	lastLogged time.Time
}

// Start begins a display on out.
func Start(out io.Writer) *Display {
	d := &Display{
		out:        out,
		start:      time.Now(),
		stop:       make(chan struct{}),
		logged:     map[string]stepLog{},
		lastLogged: time.Now(),
	}
	if file, ok := out.(*os.File); ok && IsTerminal(out) {
		d.size = func() (int, int) {
			width, height, _ := term.GetSize(int(file.Fd()))
			return cmp.Or(width, 80), cmp.Or(height, 24)
		}
	}
	d.stopped.Go(d.tickUntilClosed)
	return d
}

func (d *Display) tickUntilClosed() {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-d.stop:
			return
		case now := <-ticker.C:
			d.tick(now)
		}
	}
}

// Show replaces the steps.
func (d *Display) Show(steps ...status.Step) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.steps = steps
	if d.size != nil {
		d.grouped = status.GroupSteps(steps)
		d.redraw()
		return
	}
	d.logChanges(time.Now())
}

// Clear takes the steps off the terminal, to make room for other output.
func (d *Display) Clear() { d.Show() }

// Say prints a line that is not redrawn.
func (d *Display) Say(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	fmt.Fprintf(d.out, format+"\n", args...)
}

// Close stops the display, and takes the steps off the terminal.
func (d *Display) Close() {
	close(d.stop)
	d.stopped.Wait()
	d.Clear()
}

func (d *Display) tick(now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.size != nil {
		d.redraw()
		return
	}
	d.logChanges(now)
	d.logReminder(now)
}

func (d *Display) elapsed() time.Duration { return time.Since(d.start).Truncate(time.Second) }

func line(step status.Step) string {
	message := cmp.Or(step.Message, strings.ToLower(string(step.State)))
	if step.State != lifecycle.StateReady && step.State != lifecycle.StateWaiting {
		message = strings.ToLower(string(step.State)) + ": " + message
	}
	return status.Printable(step.Name + ": " + message)
}

// Pending returns the steps that are not ready.
func Pending(steps []status.Step) []status.Step {
	return slices.DeleteFunc(slices.Clone(steps), func(step status.Step) bool {
		return step.State == lifecycle.StateReady
	})
}

// Summary gives the first cause with its steps, and counts the other causes.
func Summary(steps []status.Step) string {
	steps = status.GroupSteps(steps)
	summary := status.Printable(steps[0].Name + ": " + steps[0].Message)
	if len(steps) > 1 {
		summary += fmt.Sprintf(" (and %d more)", len(steps)-1)
	}
	return summary
}
