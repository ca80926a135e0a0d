package action

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pageact/pageact/internal/guard"
	"github.com/pageact/pageact/internal/sitepath"
)

const (
	// writeTimeout bounds a write that outlives the request that asked for it.
	writeTimeout = 10 * time.Minute
	// feedTimeout keeps a slow feed from holding back a result.
	feedTimeout = 5 * time.Second
)

// Call runs a, which must be in set, as the caller of ctx and through the whole
// pipeline. A gated action runs with no card, since the app's own code decided;
// from another action's callback it is refused.
//
// Unless the call is done, the error is an *[Error], which says whether it ran.
func (a *Action[In, Out]) Call(ctx context.Context, set *Set, in In) (out Out, err error) {
	if e := set.byName[a.Name]; e == nil || e.source != Declaration(a) {
		return out, &Error{CodeActionUnavailable.Result(set.Sentences(ctx).Say("call.unknown"))}
	}
	arguments, err := marshal(in)
	if err != nil {
		return out, &Error{*set.refusal(ctx, a.Name, "Call", CodeInvalidParams, err)}
	}
	r := set.Prepare(ctx, Request{Name: a.Name, Surface: Go, Arguments: arguments}).Run(ctx)
	if r.Status != Done {
		err = &Error{r}
	}
	return as[Out](r.value), err
}

// Run is the second half of the pipeline. It runs nothing if the call was
// refused, still waits for the person, or has already ended.
func (c *Call) Run(ctx context.Context) Result {
	if c.ended.Swap(true) {
		return CodeRefused.Result(c.set.Sentences(ctx).Say("call.notRun"))
	}
	if c.Refusal == nil && (c.in == nil || c.Waits()) {
		c.refuse(CodeNotConfirmed, c.set.Sentences(ctx).Say("call.notConfirmed"))
	}
	var r Result
	var took time.Duration
	if c.Refusal != nil {
		r = *c.Refusal
	} else {
		start := time.Now()
		r = c.execute(ctx)
		took = time.Since(start)
	}
	c.audit(ctx, r, took)
	if parent := frameOf(ctx).running; parent != nil {
		parent.reported.add(r.Status, r.Ran != No && c.Effect != Read, r.Touches)
	}
	if len(c.Asked) > 0 && c.Form == nil && c.Input != nil {
		c.withhold(ctx, &r)
	}
	return r
}

func (c *Call) execute(ctx context.Context) Result {
	e, writes := c.entry, c.Effect != Read
	if writes && c.surface != Assistant && c.surface != Go { // those two choose the context themselves
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
		defer cancel()
	}
	var before *snapshot
	if writes && c.surface != Go {
		before = c.set.snapshot(ctx, e.touches)
	}
	out, err := guard.Get(func() (any, error) {
		return e.run(context.WithValue(ctx, frameKey{}, &frame{readOnly: !writes, running: c}), c.in)
	})
	r := c.outcome(ctx, err)
	if err == nil {
		r.value = out
		c.present(ctx, &r)
	}
	if r.Ran == No {
		return r
	}
	if r.Status == Done && e.expect != nil {
		c.verify(ctx, &r)
	}
	if before != nil {
		r.Changed = compare(before, c.set.snapshot(ctx, e.touches))
	}
	if len(r.Touches) > 0 && c.set.config.Feed != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), feedTimeout)
		defer cancel()
		if err := guard.Do(func() error { return c.set.Touch(ctx, r.Touches...) }); err != nil {
			c.set.logFault(ctx, c.Name, "Feed", err)
		}
	}
	return r
}

// outcome decides what happened, from Run's error and from what was reported.
func (c *Call) outcome(ctx context.Context, err error) Result {
	said := &c.reported
	said.mu.Lock()
	defer said.mu.Unlock()
	r := Result{Status: Done, Ran: Yes}
	switch {
	case err != nil:
		r = c.failure(ctx, err)
	case !c.entry.reports:
	case said.status == Refused:
		r = CodeRefused.Result(c.set.Sentences(ctx).Say("call.notRun"))
	case said.status == Failed:
		r = CodeFailed.Result(c.set.Sentences(ctx).Say("call.failed"))
	case said.status == "":
		r.Status = Ended
	}
	if r.Ran == No && said.wrote { // "nothing changed" is not true of a call that has called a write
		r = CodeFailed.Result(c.set.Sentences(ctx).Say("call.failed"))
		r.cause = err
	}
	if r.Ran != No {
		r.Touches = said.touches
		if !c.entry.reports || r.Ran == Unknown && len(r.Touches) == 0 {
			r.Touches = union(c.entry.touches, said.touches)
		}
	}
	return r
}

func (c *Call) failure(ctx context.Context, err error) Result {
	r, authored := c.set.authored(ctx, err)
	switch {
	case authored && r.Ran == No:
		return r
	case ctx.Err() != nil:
		r = CodeInterrupted.Result(c.set.Sentences(ctx).Say("call.interrupted"))
	default:
		c.set.logFault(ctx, c.Name, "Run", err)
		r = CodeFailed.Result(c.set.Sentences(ctx).Say("call.failed"))
	}
	r.cause = err
	return r
}

// present adds the output, table and link. A fault here leaves the call done.
func (c *Call) present(ctx context.Context, r *Result) {
	if _, none := r.value.(None); !none && r.value != nil && c.surface != Go {
		if err := guard.Do(func() error { return c.encodeOutput(ctx, r) }); err != nil {
			c.set.logFault(ctx, c.Name, "output", err)
			r.Message = c.set.Sentences(ctx).Say("call.noOutput")
		}
	}
	if c.entry.link == nil {
		return
	}
	link, err := guard.Get(func() (Link, error) { return c.entry.link(readOnly(ctx), c.in, r.value), nil })
	if link.URL != "" && !sitepath.Safe(link.URL) {
		err = errors.New("the link is not a plain path on this site")
	}
	if err != nil {
		c.set.logFault(ctx, c.Name, "Link", err)
	} else if link.URL != "" {
		r.Link = link
	}
}

func (c *Call) encodeOutput(ctx context.Context, r *Result) error {
	if c.entry.table != nil {
		return c.tabulate(ctx, r)
	}
	data, err := marshal(r.value)
	if err == nil {
		r.SetOutput(data)
	}
	return err
}

// verify polls the expectation. An error counts as "not yet".
func (c *Call) verify(ctx context.Context, r *Result) {
	ctx, cancel := context.WithTimeout(readOnly(ctx), c.entry.within)
	defer cancel()
	var fault error
	for pause := 10 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 100*time.Millisecond) {
		holds, err := guard.Get(func() (bool, error) { return c.entry.expect(ctx, c.in, r.value) })
		if holds && err == nil {
			r.Verified = c.set.Sentences(ctx).Own(c.entry.expectation)
			return
		}
		fault = cmp.Or(fault, err)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	if fault != nil {
		c.set.logFault(ctx, c.Name, "Expect", fault)
	}
	words := c.set.Sentences(ctx)
	r.Status, r.Code, r.Link = Failed, CodeExpectationFailed, Link{}
	r.Message = words.Say("call.unverified", "expected", words.Own(c.entry.expectation))
}

func (c *Call) audit(ctx context.Context, r Result, took time.Duration) {
	if c.set.config.Audit == nil || c.entry == nil {
		return
	}
	err := guard.Do(func() error {
		c.set.config.Audit(context.WithoutCancel(ctx), Event{
			CallID: c.id, Action: c.Name, Effect: c.Effect, Surface: c.surface, Caller: CallerOf(ctx),
			Input: c.Input, Confirmed: c.confirmed, Result: r, Duration: took,
		})
		return nil
	})
	if err != nil {
		c.set.logFault(ctx, c.Name, "Audit", err)
	}
}
