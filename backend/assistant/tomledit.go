package assistant

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// statement is a table header or a key with its value, and where it stands in the text.
type statement struct {
	path       []string // from the root
	tableDepth int      // how much of path comes from the table that it stands in
	start, end int      // of a header, only its key
	valueStart int
	comments   []string // inside its value
	header     bool
	inBraces   bool // it stands in an inline table
	hasBraces  bool // its value is an inline table
}

// statements lists those of a valid text, in order.
func statements(text string) []statement {
	var (
		list  []statement
		table []string
	)
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Comment:
		case unstable.KeyValue:
			list = appendKeyValue(list, text, node, table, false)
		default:
			s := readKey(node, nil)
			table, s.tableDepth, s.header = s.path, len(s.path), true
			list = append(list, s)
		}
	}
	return list
}

func readKey(node *unstable.Node, table []string) statement {
	s := statement{path: slices.Clone(table), tableDepth: len(table)}
	for keys := node.Key(); keys.Next(); {
		key := keys.Node()
		if len(s.path) == len(table) {
			s.start = int(key.Raw.Offset)
		}
		s.path, s.end = append(s.path, string(key.Data)), int(key.Raw.Offset+key.Raw.Length)
	}
	return s
}

func appendKeyValue(list []statement, text string, node *unstable.Node, table []string, inBraces bool) []statement {
	s := readKey(node, table)
	s.valueStart = len(text) - len(strings.TrimLeft(text[s.end:], " \t="))
	s.end = int(node.Raw.Offset + node.Raw.Length)
	s.inBraces, s.hasBraces = inBraces, node.Value().Kind == unstable.InlineTable
	s.comments = commentsIn(node.Value())
	list = append(list, s)
	for children := node.Value().Children(); s.hasBraces && children.Next(); {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			list = appendKeyValue(list, text, child, s.path, true)
		}
	}
	return list
}

func commentsIn(node *unstable.Node) (comments []string) {
	if node.Kind == unstable.Comment {
		comments = []string{string(node.Data)}
	}
	for children := node.Children(); children.Next(); {
		comments = append(comments, commentsIn(children.Node())...)
	}
	return comments
}

// sharedDepth counts the leading keys that two paths have in common.
func sharedDepth(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// setTOML gives a path of bare keys a value. A new key goes beside its nearest
// relative, in the same form. With none, its first tableDepth keys become a new table.
func setTOML(text string, path []string, tableDepth int, value string) string {
	eol := "\n"
	if strings.Contains(text, "\r\n") {
		eol = "\r\n"
	}
	var braces, relative *statement
	nearest := tableDepth
	for _, s := range statements(text) {
		shared := sharedDepth(s.path, path)
		switch {
		case !s.header && slices.Equal(s.path, path):
			// The comments of a list move to its top.
			if items, isList := strings.CutPrefix(value, "["); isList && len(s.comments) > 0 {
				value = strings.Join(slices.Concat([]string{"["}, s.comments, []string{items}), eol+"  ")
			}
			return text[:s.valueStart] + value + text[s.end:]
		case s.hasBraces && shared == len(s.path):
			braces = &s
		case !s.inBraces && shared >= nearest && shared >= s.tableDepth:
			relative, nearest = &s, shared
		}
	}
	assignment := func(depth int) string { return strings.Join(path[depth:], ".") + " = " + value }

	switch {
	case braces != nil:
		// At the front, where no comment or trailing comma can be in the way.
		at, comma := braces.valueStart+1, ","
		if strings.TrimSpace(text[at:braces.end]) == "}" {
			comma = ""
		}
		return text[:at] + " " + assignment(len(braces.path)) + comma + text[at:]
	case relative != nil:
		at := endOfLine(text, relative.end)
		line := text[startOfLine(text, relative.start):]
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		return text[:at] + eol + indent + assignment(relative.tableDepth) + text[at:]
	case text != "":
		text = strings.TrimSuffix(text, eol) + eol + eol
	}
	return text + "[" + strings.Join(path[:tableDepth], ".") + "]" + eol + assignment(tableDepth) + eol
}

// removeTOML cuts everything at and below a path. Comments on lines of their own stay.
func removeTOML(text string, path []string) string {
	// From back to front, so that earlier offsets hold.
	for _, s := range slices.Backward(statements(text)) {
		if sharedDepth(s.path, path) < len(path) || s.inBraces && s.tableDepth >= len(path) {
			continue
		}
		if s.inBraces {
			text = cutFromBraces(text, s)
			continue
		}
		before := text[:startOfLine(text, s.start)]
		_, after, _ := strings.Cut(text[s.end:], "\n")
		// The blank line above a table goes with it.
		if s.header && (strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n")) {
			before = before[:startOfLine(before, len(before)-1)]
		}
		text = before + after
	}
	return text
}

// cutFromBraces cuts a statement of an inline table, with the comma after it or else the one before.
func cutFromBraces(text string, s statement) string {
	before := strings.TrimRight(text[:s.start], " \t")
	if after, ok := strings.CutPrefix(strings.TrimLeft(text[s.end:], " \t"), ","); ok {
		return before + after
	}
	return strings.TrimSuffix(before, ",") + text[s.end:]
}

func startOfLine(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}

func endOfLine(text string, offset int) int {
	if n := strings.IndexAny(text[offset:], "\r\n"); n >= 0 {
		return offset + n
	}
	return len(text)
}
