package logs

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads a bound of a window: an age (10m, 1h30m, 2d, 1w), an ISO
// date or time (UTC unless it has a zone), or Unix seconds. An empty string
// gives the zero time, which is no bound.
func ParseTime(s string, now time.Time) (time.Time, error) {
	s = strings.TrimSpace(s)
	switch strings.ToLower(s) {
	case "":
		return time.Time{}, nil
	case "now":
		return now, nil
	}
	if age, ok := parseAge(s); ok {
		return now.Add(-age), nil
	}
	if t, ok := parseUnix(s); ok {
		return t, nil
	}
	iso := strings.Replace(strings.ToUpper(s), " ", "T", 1)
	for _, clock := range []string{"", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if t, err := time.Parse(time.DateOnly+clock+zone, iso); err == nil {
				return t.UTC(), nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time: use an age (10m, 1h30m, 2d, 1w), a date (2025-01-31, 2025-01-31T14:00:00Z) or Unix seconds", s)
}

// parseAge is time.ParseDuration with weeks and days. An age is always in the
// past, so a minus sign or "ago" changes nothing.
func parseAge(s string) (time.Duration, bool) {
	s = strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(s, "-"), "ago"), " ", "")
	if s == "" || s == "0" {
		return 0, false
	}
	var age time.Duration
	for _, unit := range []struct {
		suffix string
		hours  int64
	}{{"w", 7 * 24}, {"d", 24}, {"", 1}} {
		term := s
		if unit.suffix != "" {
			count, rest, found := strings.Cut(s, unit.suffix)
			if !found {
				continue
			}
			term, s = count+"h", rest
		} else if s == "" {
			break
		}
		d, err := time.ParseDuration(term)
		if err != nil || d < 0 || int64(d) > int64(math.MaxInt64-age)/unit.hours {
			return 0, false
		}
		age += time.Duration(int64(d) * unit.hours)
	}
	return age, true
}

// parseUnix wants nine or ten digits: a bare 10 is more likely an age that
// lacks its unit than a moment in 1970, and 13 digits are milliseconds.
func parseUnix(s string) (time.Time, bool) {
	whole, fraction, _ := strings.Cut(s, ".")
	sec, err := strconv.ParseUint(whole, 10, 34)
	if err != nil || len(whole) < 9 || len(whole) > 10 || len(fraction) > 9 {
		return time.Time{}, false
	}
	nsec, err := strconv.ParseUint((fraction + "000000000")[:9], 10, 30)
	return time.Unix(int64(sec), int64(nsec)).UTC(), err == nil
}
