// Package bench measures the plugin beside its baselines. Run it with `make bench`.
package bench

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"mcpops/e2e/harness"
)

func TestMain(m *testing.M) {
	wanted := flag.Bool("figures", false, "take the figures, which needs some minutes on a quiet machine")
	flag.Parse()
	if !*wanted {
		return
	}
	fmt.Fprintf(os.Stdout, "%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	row("FIGURE", "MEASURED", "BASELINE", "GOAL", "")
	harness.Main(m)
}

func row(name, measured, baseline, goal, verdict string) {
	fmt.Fprintf(os.Stdout, "%-36s %10s   %-36s %-30s %s\n", name, measured, baseline, goal, verdict)
}

type quantity interface{ size | time.Duration }

// size is a number of bytes.
type size int

const (
	kb size = 1 << 10
	mb size = 1 << 20
)

func format[Q quantity](q Q) string {
	n := float64(q)
	_, isSize := any(q).(size)
	switch {
	case isSize && n < float64(mb):
		return fmt.Sprintf("%.1f KB", n/float64(kb))
	case isSize:
		return fmt.Sprintf("%.1f MB", n/float64(mb))
	default:
		return fmt.Sprintf("%.2f ms", n/float64(time.Millisecond))
	}
}

// figure is a measurement, a baseline from the same run, and the most that the goal allows.
type figure[Q quantity] struct {
	name, against, goal       string
	measured, baseline, limit Q
}

// report prints the figure. A miss does not fail the run: it may be the machine's.
func (f figure[Q]) report() {
	baseline, goal, verdict := "", format(f.limit), "met"
	if f.against != "" {
		baseline = format(f.baseline) + " " + f.against
	}
	if f.goal != "" {
		goal += " (" + f.goal + ")"
	}
	if f.measured > f.limit {
		verdict = "MISSED"
	}
	row(f.name, format(f.measured), baseline, "<= "+goal, verdict)
}
