package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// spareSmallHeaps collects no heap before it has reached 18 MB. At Go's 4 MB, a
// short run spends a fifth of its time collecting.
func spareSmallHeaps() {
	const smallest, usual = 18 << 20, 4 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	var tune func(struct{})
	tune = func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		// Go collects at live × (1 + percent/100), or at usual × percent/100 if that is more.
		percent := min(100*smallest/usual, 100*smallest/max(1, int(live[0].Value.Uint64()))-100)
		debug.SetGCPercent(max(percent, 100))
		runtime.AddCleanup(new([64]byte), tune, struct{}{}) // runs after the next collection
	}
	tune(struct{}{})
}
