package assistant

import (
	"sync"
	"time"

	"github.com/pageact/pageact/conversation"
)

// rates counts each person's turns in the last minute. A token bucket would
// let twice the limit through in one.
type rates struct {
	perMinute int

	mu sync.Mutex
	// Someone who sent nothing for a whole minute goes with the older map.
	recent, older map[conversation.Owner]*starts
	rotated       time.Time
}

// starts are when a person's turns began, oldest first.
type starts []time.Time

// A ticket is a turn's place in the count, or how long to wait for one.
type ticket struct {
	wait time.Duration

	rates  *rates
	starts *starts
}

func (r *rates) take(owner conversation.Owner) ticket {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	if now.Sub(r.rotated) > time.Minute {
		r.recent, r.older, r.rotated = map[conversation.Owner]*starts{}, r.recent, now
	}
	s := r.recent[owner]
	if s == nil {
		if s = r.older[owner]; s == nil {
			s = new(starts)
		}
		r.recent[owner] = s
	}
	for len(*s) > 0 && now.Sub((*s)[0]) >= time.Minute {
		*s = (*s)[1:]
	}
	if len(*s) >= r.perMinute {
		return ticket{wait: time.Minute - now.Sub((*s)[0])}
	}
	*s = append(*s, now)
	return ticket{rates: r, starts: s}
}

// giveBack uncounts a turn that did not start after all.
func (t ticket) giveBack() {
	if t.rates == nil {
		return
	}
	t.rates.mu.Lock()
	defer t.rates.mu.Unlock()
	*t.starts = (*t.starts)[:max(len(*t.starts)-1, 0)]
}
