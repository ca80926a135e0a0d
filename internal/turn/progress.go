package turn

import (
	"sync"
	"time"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/clip"
)

const (
	maxProgress = 200
	// progressEvery bounds what an action that reports in a tight loop adds to the log.
	progressEvery = 200 * time.Millisecond
)

// A progress shows a running call's newest note on its row.
type progress struct {
	turn   *Turn
	stored *conversation.Call

	mu      sync.Mutex
	next    string
	resting *time.Timer
	stopped bool
}

func (p *progress) report(note string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.next = note; p.resting == nil {
		p.show()
	}
}

func (p *progress) show() {
	if p.resting = nil; p.stopped || p.next == "" {
		return
	}
	note := clip.Runes(clip.Line(p.turn.words.Own(p.next)), maxProgress)
	p.turn.update(func() {
		if p.stored.Row != nil {
			row := *p.stored.Row
			row.Note, p.stored.Row = note, &row
		}
	})
	p.next, p.resting = "", time.AfterFunc(progressEvery, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.show()
	})
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped = true; p.resting != nil {
		p.resting.Stop()
	}
}
