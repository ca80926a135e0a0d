package schema

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

const longestMoment = 120

var (
	// clockTime matches the end of a text: what comes before is the date.
	clockTime = regexp.MustCompile(`^(|.*?[^\d:])(\d\d?)` +
		`(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9})0*)?)?)? ?(am|pm|a\.m\.|p\.m\.|uhr)?` +
		` ?(z|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?$`)
	// spokenTime is 15h30, 15時30分 or 15点, to be rewritten with a colon.
	spokenTime = regexp.MustCompile(`(\d) ?[h時时点](?: ?(\d\d?)分?)?`)
)

// moment reads a date, a time of day or both, and spells it as RFC 3339 does.
func (r *reader) moment(format, s string) (string, flaw) {
	if format == formatDate {
		if _, err := time.Parse(time.DateOnly, s); err == nil {
			return s, ""
		}
	} else if t, err := time.Parse(time.RFC3339, s); format == formatDateTime && err == nil && t.Format(time.RFC3339Nano) == s {
		return s, ""
	}
	if s = strings.ToLower(fold(s)); len(s) > longestMoment {
		return "", flaw(format)
	}
	c, hasClock := readClock(s)
	switch {
	case format == formatDate && hasClock:
		// Programs send midnight for a day. Any other time would be lost.
		if c.hour+c.minute+c.second+c.nano > 0 {
			return "", formatDate
		}
		s = c.date
		fallthrough
	case format == formatDate:
		day, problem := r.day(s)
		return day.Format(time.DateOnly), problem
	case !hasClock, format == formatTime && c.date != "":
		return "", flaw(format)
	case format == formatTime:
		t, problem := c.on(r.now().In(r.zone()), r.zone())
		return t.Format("15:04:05.999999999Z07:00"), problem
	}
	day, problem := r.day(c.date)
	if problem == formatDate {
		return "", formatDateTime
	}
	t, clockProblem := c.on(day, r.zone())
	return t.Format(time.RFC3339Nano), cmp.Or(problem, clockProblem)
}

func (r *reader) zone() *time.Location { return cmp.Or(r.Location, time.UTC) }

// A clock is a time of day as it was written.
type clock struct {
	date                       string
	hour, minute, second, nano int
	zone                       *time.Location // nil if none was written
}

func readClock(s string) (clock, bool) {
	s = spokenTime.ReplaceAllStringFunc(s, func(spoken string) string {
		m := spokenTime.FindStringSubmatch(spoken)
		minute := "00" + m[2]
		return m[1] + ":" + minute[len(minute)-2:]
	})
	m := clockTime.FindStringSubmatch(s)
	// A bare number is no time, and "15.30 uhr" must not be read as 30 o'clock.
	if m == nil || m[3] == "" && (m[6] == "" || strings.HasSuffix(m[1], ".")) {
		return clock{}, false
	}
	c := clock{date: m[1], hour: atoi(m[2]), minute: atoi(m[3]), second: atoi(m[4]), nano: atoi((m[5] + "000000000")[:9])}
	if half := m[6]; half != "" && half != "uhr" {
		if c.hour < 1 || c.hour > 12 {
			return clock{}, false
		}
		if c.hour %= 12; half[0] == 'p' {
			c.hour += 12
		}
	}
	hours, minutes := atoi(m[9]), atoi(m[10])
	if offset := hours*3600 + minutes*60; m[8] == "-" {
		c.zone = time.FixedZone("", -offset)
	} else if m[7]+m[8] != "" {
		c.zone = time.FixedZone("", offset)
	}
	return c, c.hour < 24 && c.minute < 60 && c.second < 60 && hours < 24 && minutes < 60
}

// on places c on a day. It refuses a time that a change of the clocks skips or
// repeats.
func (c clock) on(day time.Time, local *time.Location) (time.Time, flaw) {
	in := func(zone *time.Location) time.Time {
		return time.Date(day.Year(), day.Month(), day.Day(), c.hour, c.minute, c.second, c.nano, zone)
	}
	t := in(cmp.Or(c.zone, local))
	_, offset := t.Zone()
	if !t.Equal(in(time.FixedZone("", offset))) || offset%60 != 0 {
		return t, "ambiguousTime"
	}
	for _, near := range []time.Duration{-24 * time.Hour, 24 * time.Hour} {
		if _, other := t.Add(near).Zone(); other != offset {
			if _, then := in(time.FixedZone("", other)).In(t.Location()).Zone(); then == other {
				return t, "ambiguousTime"
			}
		}
	}
	return t, ""
}
