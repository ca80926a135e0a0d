package assistanttest

import (
	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/conversation"
)

func (c storeCheck) touch(to action.Audience, regions ...string) {
	c.NoError(c.store.Touch(c.ctx, to, regions))
}

func (c storeCheck) counters(of action.Audience) map[string]int64 {
	counters, err := c.store.Counters(c.ctx, of)
	c.NoError(err)
	return counters
}

var feedCases = []storeCase{
	{"each audience counts each region", func(c storeCheck) {
		person, tenant := action.Audience{User: "same"}, action.Audience{Tenant: "same"}
		c.touch(person)
		c.Empty(c.counters(person))
		c.touch(person, "tasks", "*")
		before := c.counters(person)
		c.touch(person, "tasks")
		c.touch(tenant, "posts")
		c.Equal(map[string]int64{"tasks": 1, "*": 1}, before)
		c.Equal(map[string]int64{"tasks": 2, "*": 1}, c.counters(person))
		c.Equal(map[string]int64{"posts": 1}, c.counters(tenant))
	}},
	{"no touch is lost in a race", func(c storeCheck) {
		tenant := action.Audience{Tenant: "north"}
		c.race(nil, func(racer int) error {
			return c.store.Touch(c.ctx, tenant, [][]string{{"a", "b"}, {"b", "a"}}[racer%2])
		})
		c.Equal(map[string]int64{"a": racers, "b": racers}, c.counters(tenant))
	}},
	{"erasing removes only the person's own counters", func(c storeCheck) {
		person := action.Audience{User: "u1"}
		others := []action.Audience{{User: "u2"}, {Tenant: "u1"}, {Tenant: "north"}}
		for _, other := range others {
			c.touch(other, "tasks")
		}
		for _, p := range []conversation.Person{{User: "u1"}, inEveryTenant} {
			c.touch(person, "tasks")
			c.NoError(c.store.EraseCounters(c.ctx, inOneTenant))
			c.NotEmpty(c.counters(person), "an id inside a tenant may be someone else's outside it")
			c.NoError(c.store.EraseCounters(c.ctx, p))
			c.Empty(c.counters(person))
		}
		for _, other := range others {
			c.NotEmpty(c.counters(other))
		}
	}},
}
