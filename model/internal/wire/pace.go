package wire

import "time"

const (
	// restTime is just under the frame in which a page's stream merges words anyway.
	restTime = 15 * time.Millisecond
	// restlessTime is how long reading goes on without rests after one gained nothing.
	restlessTime = 20 * restTime
)

// A pacer lets the words of a fast model gather in the connection, so that a
// frame of them costs one wake-up and one read. The zero pacer never rests.
type pacer struct {
	// trusted is set if a short read means that nothing more has arrived.
	trusted bool
	from    time.Time // the first moment at which to rest
	drained time.Time // when the last read came back short, or else zero
	rested  bool
	events  int // since the last read
}

// wait comes before each read, once the first words have been shown.
func (p *pacer) wait() {
	if !p.trusted || p.drained.IsZero() {
		p.rested = false
		return
	}
	switch {
	case p.from.IsZero(): // a reply that is there all at once never rests
		p.from = p.drained.Add(restTime)
	case p.rested && p.events < 2: // the model is slower than the frame
		p.from = p.drained.Add(restlessTime)
	}
	if p.rested = !p.drained.Before(p.from); p.rested {
		time.Sleep(restTime - time.Since(p.drained))
	}
}

// read notes whether a read filled its buffer.
func (p *pacer) read(full bool) {
	if p.events, p.drained = 0, (time.Time{}); !full {
		p.drained = time.Now()
	}
}
