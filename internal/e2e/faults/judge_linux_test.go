package faults

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/sqlstore"
)

// judge holds all that the store, the model and the people were told against the ledger.
func (c *cluster) judge(people []*person) {
	t := c.t
	store, err := sqlstore.Open(t.Context(), c.postgres.db, sqlstore.PostgreSQL)
	require.NoError(t, err)
	c.provider.mu.Lock()
	defer c.provider.mu.Unlock()

	figures := map[string]int{"provider failures": c.provider.failures}
	byKey, byNonce, byCall := map[string]bool{}, map[string]bool{}, map[string]bool{}
	confirmed := map[string]bool{}
	for _, p := range people {
		for nonce, yes := range p.confirmed {
			confirmed[nonce] = yes
		}
	}
	for _, r := range c.ledger() {
		assert.False(t, byKey[r.Key], "%s ran twice", r.Key)
		assert.True(t, r.Action != "send" || confirmed[r.Nonce], "%s ran unconfirmed", r.Key)
		byKey[r.Key], byNonce[r.Nonce], byCall[r.CallID] = true, true, true
		figures["runs of "+r.Action]++
	}
	for nonce, said := range c.provider.told {
		assert.False(t, said["no"] && byNonce[nonce], "the model was told that %s did not run", nonce)
		assert.False(t, said["yes"] && !byNonce[nonce], "the model was told that %s ran", nonce)
	}

	stored := map[string]bool{}
	for _, p := range people {
		for id, shown := range p.rows {
			assert.False(t, (shown["refused"] || shown["declined"]) && byCall[id], "%s was shown that %s did not run", p.name, id)
			assert.False(t, shown["done"] && !byCall[id], "%s was shown that %s ran", p.name, id)
		}
		owner := conversation.Owner{Assistant: "assistant", User: p.name}
		snapshot, err := store.Load(t.Context(), owner, conversation.Query{Limit: 1 << 20})
		require.NoError(t, err)
		for _, m := range snapshot.Messages {
			for _, call := range m.Calls {
				said := gjson.Get(call.Result, "ran").Str
				truthful := said == "unknown" || said == "yes" && byCall[call.ID] || said == "no" && !byCall[call.ID]
				assert.True(t, truthful, "%s has the result %q", call.Arguments, call.Result)
				stored[call.ID] = true
				if figures["results that say "+said]++; said == "unknown" && byCall[call.ID] {
					figures["results that say unknown, and ran"]++
				}
			}
		}
		p.judgeWords(snapshot.Messages, figures)
		figures["clients cut"] += p.cuts
		figures["requests repeated"] += p.repeats
	}
	for id := range byCall {
		assert.True(t, stored[id], "%s ran, and is in no history", id)
	}
	assert.Positive(t, figures["runs of save"])
	assert.Positive(t, figures["runs of send"])
	t.Logf("%v", figures)
}

// judgeWords checks that each accepted message is stored once and in order,
// with all of the reply if the person saw it finish.
func (p *person) judgeWords(messages []*conversation.Message, figures map[string]int) {
	var sent, kept []string
	replies := map[string]string{}
	for _, m := range messages {
		if m.Role == conversation.User {
			kept = append(kept, m.Text)
		} else {
			replies[kept[len(kept)-1]] += m.Text
		}
	}
	for _, turn := range p.turns {
		if turn.accepted {
			sent = append(sent, turn.text)
			figures["messages accepted"]++
		}
		if turn.finished {
			assert.True(p.t, strings.HasSuffix(replies[turn.text], finished(turn.id)), "the reply to %s is stored as %q", turn.id, replies[turn.text])
			figures["replies seen to finish"]++
		}
	}
	assert.Equal(p.t, sent, kept)
}
