package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/slipway-fleet/slipway/internal/kube/lifecycle"
)

var stateSymbols = map[lifecycle.State]string{
	lifecycle.StateReady:    "✓",
	lifecycle.StateWaiting:  "·",
	lifecycle.StateRetrying: "!",
	lifecycle.StateStalled:  "✗",
	lifecycle.StatePaused:   "‖",
}

// IsTerminal reports whether out is a terminal on which the cursor can be moved.
func IsTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// redraw never draws more than fits, because lines that wrap or scroll away cannot be replaced.
func (d *Display) redraw() {
	width, height := d.size()
	room := max(1, height-2)
	pending := Pending(d.steps)
	shown := d.grouped
	if len(shown) > room {
		shown = Pending(shown)
		shown = shown[:min(room, len(shown))]
	}

	var lines []string
	for _, step := range shown {
		lines = append(lines, stateSymbols[step.State]+" "+line(step))
	}
	if len(pending) > 0 {
		done := len(d.steps) - len(pending)
		lines = append(lines, fmt.Sprintf("  %d of %d done, %s", done, len(d.steps), d.elapsed()))
	}

	var frame strings.Builder
	for _, text := range lines {
		if utf8.RuneCountInString(text) >= width {
			text = string([]rune(text)[:max(0, width-2)]) + "…"
		}
		frame.WriteString(text + "\n")
	}
	d.erase()
	fmt.Fprint(d.out, frame.String())
	d.drawn = len(lines)
}

// erase moves the cursor up to the first drawn line, and clears the screen from there.
func (d *Display) erase() {
	if d.drawn > 0 {
		fmt.Fprintf(d.out, "\x1b[%dA\r\x1b[J", d.drawn)
	}
	d.drawn = 0
}
