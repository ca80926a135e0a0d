package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/pageact/pageact/internal/e2e/chatclient"
)

var scripts = []string{"say", "save", "save,save", "send", "save,send", "send+save", "send+send,save", "save+send,send"}

// A person has one conversation. Each of their requests goes to either replica.
type person struct {
	*cluster
	name string
	dice *rand.Rand

	// What they sent and saw, for the judge.
	turns     []*turn
	confirmed map[string]bool            // their decision, by the card's nonce
	rows      map[string]map[string]bool // each status shown, by call id
	cuts      int
	repeats   int
}

// A turn is one message, and what the person knows of it.
type turn struct {
	id, text string
	accepted bool
	// finished is set if they saw the reply to its end.
	finished bool
}

// converse sends a new message, and sees it through as a client would: after a
// failure or a cut it posts again, resumes, or reloads.
func (p *person) converse(ctx context.Context) {
	t := &turn{id: fmt.Sprintf("%s-%d", p.name, len(p.turns))}
	t.text = plan(t.id, scripts[p.dice.IntN(len(scripts))])
	p.turns = append(p.turns, t)
	message := chatclient.Message(t.id, t.text)

	body, retries := message, 0
	for deadline := time.Now().Add(patience); ctx.Err() == nil; {
		if time.Now().After(deadline) {
			p.t.Errorf("%s never ended", t.id)
			return
		}
		reply := p.post(ctx, body)
		if t.accepted = t.accepted || reply.Status == http.StatusOK; t.accepted && reply.End == "" && (reply.Status == http.StatusConflict || p.dice.IntN(2) == 0) {
			reply = p.catchUp(ctx)
		}
		switch reply.End {
		case "stop":
			t.finished = true
			return
		case "tool-calls":
			if p.dice.IntN(12) == 0 { // they ignore the cards
				return
			}
			body = p.answer(reply.Cards)
		case "error":
			if retries++; retries > 2 {
				return
			}
			body = message
			p.repeats++
		default:
			time.Sleep(100 * time.Millisecond)
			p.repeats++
		}
	}
}

func (p *person) answer(cards []chatclient.Card) string {
	answers := map[string]bool{}
	for _, card := range cards {
		if _, decided := p.confirmed[card.Title]; !decided {
			p.confirmed[card.Title] = p.dice.IntN(4) > 0
		}
		answers[card.Approval] = p.confirmed[card.Title]
	}
	return chatclient.Answers(answers)
}

// post now and then sends body to both replicas at once, as a double click or a proxy's retry does.
func (p *person) post(ctx context.Context, body string) *chatclient.Reply {
	ctx, cancel := p.bounded(ctx)
	defer cancel()
	which := p.dice.IntN(2)
	if p.dice.IntN(10) == 0 {
		p.repeats++
		twin := make(chan *chatclient.Reply)
		go func() { twin <- p.replicas[1-which].as(p.name).Post(ctx, body).All() }()
		defer func() { p.see(<-twin) }()
	}
	return p.read(p.replicas[which].as(p.name).Post(ctx, body))
}

// catchUp resumes the turn if it runs, and otherwise reloads.
func (p *person) catchUp(ctx context.Context) *chatclient.Reply {
	ctx, cancel := p.bounded(ctx)
	defer cancel()
	client := p.replicas[p.dice.IntN(2)].as(p.name)
	if reply := client.Resume(ctx); reply.Status != http.StatusNoContent {
		return p.read(reply)
	}
	reply := client.Transcript(ctx)
	switch p.see(reply); {
	case reply.Status != http.StatusOK || reply.JSON.Get("running").Bool():
	case len(reply.Cards) > 0:
		reply.End = "tool-calls"
	case reply.JSON.Get("outcome").Str == "failed":
		reply.End = "error"
	default:
		reply.End = "stop"
	}
	return reply
}

// bounded is a proxy's timeout. Some are short enough to leave a paused replica.
func (p *person) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, p.settings.Lease<<p.dice.IntN(4)/2)
}

// read hangs up on one stream in eight.
func (p *person) read(reply *chatclient.Reply) *chatclient.Reply {
	defer p.see(reply)
	if p.dice.IntN(8) > 0 {
		return reply.All()
	}
	for range p.dice.IntN(16) {
		reply.Next()
	}
	if reply.Close(); reply.Status == http.StatusOK && reply.End == "" {
		p.cuts++
	}
	return reply
}

func (p *person) see(reply *chatclient.Reply) {
	for id, status := range reply.Rows {
		note(p.rows, id, status)
	}
}
