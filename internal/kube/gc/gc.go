// Package gc sets how much garbage a long-running process lets pile up.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// A heap may double, as it does by default, until that would take more than headroom.
	maxPercent = 100
	headroom   = 512 << 20
	// minPercent bounds the processor time that collections take.
	minPercent = 28
)

// Limit has garbage collected earlier as the heap grows large. GOGC, if it is set, takes precedence.
func Limit() {
	if os.Getenv("GOGC") == "" {
		afterNextCollection()
	}
}

func afterNextCollection() {
	type marker struct{ _ *int } // A pointer keeps it from being allocated together with objects that live on.
	runtime.AddCleanup(&marker{}, func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(percentFor(live[0].Value.Uint64()))
		afterNextCollection()
	}, struct{}{})
}

func percentFor(liveBytes uint64) int {
	return int(min(max(100*headroom/max(liveBytes, 1), minPercent), maxPercent))
}
