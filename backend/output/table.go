package output

import (
	"cmp"
	"slices"
	"strings"

	"mcpops/backend/plain"
)

// Table returns rows under a header. Tabs part the cells, since padding costs tokens, and
// a column that is empty throughout is left out.
func Table(header []string, rows [][]string) Result {
	var columns []int
	for i := range header {
		if slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" }) {
			columns = append(columns, i)
		}
	}
	var b strings.Builder
	for _, row := range slices.Concat([][]string{header}, rows) {
		for n, i := range columns {
			if n > 0 {
				b.WriteByte('\t')
			}
			b.WriteString(cmp.Or(plain.Line(row[i]), "-"))
		}
		b.WriteByte('\n')
	}
	return Text(b.String())
}
