// Package window decides when maintenance windows are open. It reads no clock.
//
// A schedule is in wall-clock time, and a duration in elapsed time. A start that daylight saving skips comes as much
// later as the clocks have jumped, and one that it repeats counts the first time.
package window

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The manager's image has no zone files.

	"github.com/robfig/cron/v3"
	"k8s.io/utils/lru"

	fleetv1 "github.com/slipway-fleet/slipway/api/fleet/v1beta1"
)

const (
	day = 24 * time.Hour
	// maxJump is more than any zone's clocks jump for daylight saving.
	maxJump = 3 * time.Hour
	// maxSteps bounds the search for a time at which several windows are open.
	maxSteps = 1000
	// maxRecheck bounds a wait, since a timer does not run while a laptop sleeps.
	maxRecheck = time.Minute
)

// parsed caches windows, since loading a zone is slow.
var parsed = lru.New(1024)

type window struct {
	// schedule runs in UTC, whose times stand for those on the zone's clocks.
	schedule cron.Schedule
	duration time.Duration
	zone     *time.Location
}

// Check returns the first invalid field of a window with its problem, or nil.
func Check(given fleetv1.Window) (field string, _ error) {
	_, field, err := parse(given)
	return field, err
}

func parse(given fleetv1.Window) (w window, field string, _ error) {
	cached, _ := parsed.Get(given)
	if known, ok := cached.(window); ok {
		return known, "", nil
	}

	const fields = 5
	var err error
	if len(strings.Fields(given.Schedule)) != fields {
		return w, "schedule", errors.New("needs five fields: minute, hour, day of the month, month and day of the week")
	}
	w.schedule, err = cron.ParseStandard("TZ=UTC " + given.Schedule)
	if err != nil {
		return w, "schedule", fmt.Errorf("is not a cron schedule, in which Sunday is 0: %w", err)
	}
	if w.schedule.Next(time.Unix(0, 0)).IsZero() {
		return w, "schedule", errors.New("names a day that never comes")
	}
	w.duration, err = time.ParseDuration(string(given.Duration))
	if err != nil || w.duration < time.Minute {
		return w, "duration", errors.New("must be at least 1m")
	}
	w.zone, err = time.LoadLocation(given.TimeZone)
	if err != nil || given.TimeZone == "Local" {
		return w, "timeZone", errors.New("is not the name of a time zone, such as Europe/Berlin or UTC")
	}
	parsed.Add(given, w)
	return w, "", nil
}

// opens returns the first time, from now on, at which the window is open.
func (w window) opens(now time.Time) time.Time {
	earliest := now.Add(-w.duration)
	_, offset := earliest.In(w.zone).Zone()
	onClock := earliest.UTC().Add(time.Duration(offset)*time.Second - maxJump)

	var first time.Time
	var firstOnClock time.Time
	for {
		onClock = w.schedule.Next(onClock)
		// A skipped start may come after a later one, so the search goes on a little.
		if onClock.IsZero() || (!first.IsZero() && onClock.Sub(firstOnClock) > maxJump) {
			return first
		}
		start := w.instantOf(onClock)
		switch {
		case !start.After(earliest):
		case !start.After(now):
			return now
		case first.IsZero() || start.Before(first):
			first = start
			firstOnClock = onClock
		}
	}
}

// instantOf returns when the zone's clocks show a time. time.Date leaves that open around a jump.
func (w window) instantOf(onClock time.Time) time.Time {
	withOffsetAt := func(near time.Time) (time.Time, bool) {
		_, offset := near.In(w.zone).Zone()
		instant := onClock.Add(-time.Duration(offset) * time.Second).In(w.zone)
		_, actual := instant.Zone()
		return instant, actual == offset
	}
	before, beforeFits := withOffsetAt(onClock.Add(-day))
	after, afterFits := withOffsetAt(onClock.Add(day))
	if afterFits && !beforeFits {
		return after
	}
	return before
}

// Wait says whether a change has to wait for a window.
type Wait struct {
	Closed bool
	// Until is when the wait ends. It is zero if the windows are never open together.
	Until time.Time
}

// For returns the wait until every list that has any windows has an open one. An invalid window never opens.
func For(now time.Time, lists ...fleetv1.Windows) Wait {
	at := now
	for range maxSteps {
		latest := at
		for _, list := range lists {
			if len(list) == 0 {
				continue
			}
			opens := firstOpening(list, at)
			if opens.IsZero() {
				return Wait{Closed: true}
			}
			if opens.After(latest) {
				latest = opens
			}
		}
		if latest.Equal(now) {
			return Wait{}
		}
		if latest.Equal(at) {
			return Wait{Closed: true, Until: at}
		}
		at = latest
	}
	return Wait{Closed: true}
}

func firstOpening(list fleetv1.Windows, now time.Time) time.Time {
	var first time.Time
	for _, given := range list {
		w, _, err := parse(given)
		if err != nil {
			continue
		}
		opens := w.opens(now)
		if first.IsZero() || (!opens.IsZero() && opens.Before(first)) {
			first = opens
		}
	}
	return first
}

// Recheck returns when to look again.
func (w Wait) Recheck(now time.Time) time.Duration {
	if w.Until.IsZero() {
		return maxRecheck
	}
	return min(w.Until.Sub(now), maxRecheck)
}

// String completes the words "waiting for".
func (w Wait) String() string {
	if w.Until.IsZero() {
		return "a maintenance window, and those of its stage and its spoke are never open together; change one"
	}
	return "the maintenance window that opens on " + w.Until.Format("Mon 2006-01-02 at 15:04 MST")
}
