package wire

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/model"
)

// A Codec writes one request and reads its reply.
type Codec interface {
	// Encode adds the request's fields to b.
	Encode(b *Body, req *model.Request)
	// Event takes an event of the reply, which is a valid JSON object.
	Event(s *Stream, event gjson.Result) error
	// End gives the Calls, the Finish and what to replay, once s.Ended is set.
	End(s *Stream) (model.Reply, Parts)
}

// maxWait is the longest pause before a retry. A provider that asks for more
// is not retried, so that the person is told, or a fallback is used.
const maxWait = 30 * time.Second

// A step is what outlasts one attempt.
type step struct {
	req   *model.Request
	text  func([]byte)
	reply model.Reply // of the attempt that succeeded
	usage conversation.Usage
	shown bool
	omit  ballast // what the provider has refused
	sent  ballast // what the last attempt held
}

// Ballast is what a request can do without, should the provider refuse it.
type ballast struct{ reasoning, oldFiles, patterns bool }

// Step implements model.Model.
func (c *Client) Step(ctx context.Context, req *model.Request, text func(delta []byte)) (model.Reply, error) {
	if c.invalid != nil {
		return model.Reply{}, c.invalid
	}
	s := step{req: req, text: text}
	err := c.attempt(ctx, &s)
	if err != nil {
		err = c.retry(ctx, &s, err)
	}
	s.reply.Usage, s.reply.Model = s.usage, c.config.Model
	return s.reply, err
}

func (c *Client) retry(ctx context.Context, s *step, err error) error {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 500 * time.Millisecond, MaxInterval: 8 * time.Second, Multiplier: 2, RandomizationFactor: 0.25,
	}
	retries := c.config.MaxRetries
	for ctx.Err() == nil {
		var failed *failure
		if !errors.As(err, &failed) {
			break
		}
		if s.shown || !s.lighten(failed) {
			if s.shown || !failed.transient || retries <= 0 || failed.wait > maxWait {
				return fmt.Errorf("%s: %w", c.dialect.Name, failed.redacted(c.secrets, s.req))
			}
			retries--
			if failed.wait <= 0 {
				failed.wait = pauses.NextBackOff()
			}
			select {
			case <-time.After(failed.wait):
			case <-ctx.Done():
				continue
			}
		}
		if err = c.attempt(ctx, s); err == nil {
			return nil
		}
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return fmt.Errorf("%s: %w", c.dialect.Name, err)
}

// lighten reports whether the request is worth sending again with less in it.
// Without that, one stale signature or unreadable file would end a thread.
func (s *step) lighten(f *failure) bool {
	switch {
	case s.sent.reasoning && f.blamesReasoning():
		s.omit.reasoning = true
	case !s.omit.patterns && f.blamesPatterns():
		s.omit.patterns = true
	case s.sent.oldFiles && f.mayBlameFile():
		s.omit.oldFiles = true
	default:
		return false
	}
	return true
}

func (c *Client) attempt(ctx context.Context, s *step) error {
	codec := c.dialect.NewCodec()
	body := c.newBody(s.omit)
	codec.Encode(body, s.req)
	if body.err != nil {
		return body.err
	}
	body.Raw("}")
	s.sent = body.sent
	binding := body.binding

	x := newExchange(ctx, c.config.Timeout)
	defer x.close()
	if err := x.send(c, body); err != nil {
		return err
	}

	stream := newStream(x, s.text)
	defer stream.release()
	err := stream.read(codec)
	s.shown, s.usage = stream.shown > 0, s.usage.Plus(stream.Usage)
	if err != nil {
		return err
	}
	x.drain()
	return c.conclude(codec, stream, binding, s)
}

func (c *Client) conclude(codec Codec, stream *Stream, bound binding, s *step) error {
	reply, parts := codec.End(stream)
	seen := map[string]bool{}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		if seen[call.ProviderID] {
			call.ProviderID = ""
		}
		seen[call.ProviderID] = true
		if Blank(call.Arguments) {
			call.Arguments = "{}"
		}
		// Some servers report calls that the limit cut as finished.
		if limit := s.req.MaxOutputTokens; limit > 0 && stream.Usage.Output >= limit && !isObject(call.Arguments) {
			reply.Finish = model.Length
		}
	}
	if reply.Finish != "" && len(reply.Calls) > 0 {
		return fmt.Errorf("a step with calls was cut short (%s)", reply.Finish)
	}
	reply.Native = c.native(parts, bound, len(reply.Calls) > 0)
	s.reply = reply
	return nil
}
