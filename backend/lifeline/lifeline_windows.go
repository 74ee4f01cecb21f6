package lifeline

import "os"

// wait has only the parent to go by: Windows tells of a closed pipe only to one who writes to it.
func wait(parent int) {
	if process, err := os.FindProcess(parent); err == nil {
		_, _ = process.Wait()
	}
}
