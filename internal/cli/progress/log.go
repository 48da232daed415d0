package progress

import (
	"fmt"
	"time"

	"github.com/slipway-fleet/slipway/internal/deploy/status"
	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

// stepLog is what the log knows about one step.
type stepLog struct {
	// current is the step's latest line, which it has had from the time since.
	current string
	since   time.Time
	// printed is the step's last line in the log.
	printed string
}

// logChanges prints the steps that have changed. It leaves out brief waits, and steps that were ready all along.
func (d *Display) logChanges(now time.Time) {
	var changed []status.Step
	for _, step := range d.steps {
		entry := d.logged[step.Name]
		text := line(step)
		if entry.current != text {
			entry.current = text
			entry.since = now
		}

		briefWait := step.State == lifecycle.StateWaiting && now.Sub(entry.since) < minWaitToLog
		readyAllAlong := step.State == lifecycle.StateReady && entry.printed == "" && step.Message == ""
		if entry.printed != text && !briefWait && !readyAllAlong {
			entry.printed = text
			changed = append(changed, step)
		}
		d.logged[step.Name] = entry
	}
	for _, step := range status.GroupSteps(changed) {
		d.log(now, line(step))
	}
}

func (d *Display) logReminder(now time.Time) {
	pending := Pending(d.steps)
	if len(pending) > 0 && now.Sub(d.lastLogged) >= reminderInterval {
		d.log(now, "still waiting for "+Summary(pending))
	}
}

func (d *Display) log(now time.Time, text string) {
	d.lastLogged = now
	fmt.Fprintf(d.out, "[%5s] %s\n", d.elapsed(), text)
}
