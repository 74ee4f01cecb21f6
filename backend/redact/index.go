package redact

import "slices"

const (
	// manyValues is where one pass over a line beats a search for each value.
	manyValues = 32
	// headLen is the length of the shortest known value.
	headLen = 4
)

// index finds which of many known values a line holds, in a time that does not grow with their number.
type index struct {
	// starts has a bit for the hash of each value's head, and spares most lookups.
	starts  [1 << 10]uint64
	lengths map[string][]int // of the values with that head
	values  map[string]knownValue
}

func newIndex(values []knownValue) *index {
	x := &index{lengths: map[string][]int{}, values: make(map[string]knownValue, len(values))}
	for _, v := range values {
		head := v.text[:headLen]
		if x.values[v.text] = v; !slices.Contains(x.lengths[head], len(v.text)) {
			x.lengths[head] = append(x.lengths[head], len(v.text))
		}
		word, bit := slot(head)
		x.starts[word] |= bit
	}
	return x
}

func slot(head string) (word uint32, bit uint64) {
	hash := (uint32(head[0]) | uint32(head[1])<<8 | uint32(head[2])<<16 | uint32(head[3])<<24) * 2654435761 >> 16
	return hash / 64, 1 << (hash % 64)
}

// candidates returns the known values that are worth looking for in a line.
func (m *Masker) candidates(line string) (found []knownValue) {
	if len(m.values) < manyValues {
		return m.values
	}
	m.indexed.Do(func() { m.index = newIndex(m.values) })
	for ; len(line) >= headLen; line = line[1:] {
		if word, bit := slot(line); m.index.starts[word]&bit == 0 {
			continue
		}
		for _, n := range m.index.lengths[line[:headLen]] {
			if v, ok := m.index.values[line[:min(n, len(line))]]; ok && !slices.Contains(found, v) {
				found = append(found, v)
			}
		}
		// A line that is full of values gains nothing from going on.
		if len(found) >= manyValues {
			return m.values
		}
	}
	return found
}
