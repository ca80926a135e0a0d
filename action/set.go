package action

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/pageact/pageact/conversation"
	"github.com/pageact/pageact/internal/guard"
	"github.com/pageact/pageact/internal/text"
)

// Config is what a [Set] is made of. Only Actions is required.
type Config struct {
	// Name keeps this set's conversations and waiting calls apart from those
	// of other sets in the same store. The default is "assistant".
	Name    string
	Actions []Declaration
	Regions []Region
	Pages   []Page

	// MapError turns the app's own errors into a [Refuse] or an [Invalid]. It
	// returns any other as it is.
	MapError func(error) error
	// Audit is called once for each call that ends, whether or not it ran.
	Audit func(context.Context, Event)
	// Translate replaces a built-in sentence, given its key, or translates one
	// of the app's own labels and refusals, given its text. It returns "" to
	// leave it as it is.
	Translate func(locale, key string) string
	// Feed records what each write touched, for pages that are open elsewhere.
	Feed Feed
	// Logger defaults to [slog.Default].
	Logger *slog.Logger
}

// An Event is the audit record of one call.
type Event struct {
	CallID  string
	Action  string
	Effect  Effect
	Surface Surface
	Caller  Caller
	// Input is the normalised JSON, or nil if the call did not get that far.
	Input []byte
	// Confirmed is whether the person confirmed the call's card.
	Confirmed bool
	Result    Result
	// Duration is how long Run and its checks took.
	Duration time.Duration
}

// A Set is a checked list of actions, with the regions and pages that they
// refer to. It is safe for concurrent use.
type Set struct {
	config  Config
	entries []*entry
	byName  map[string]*entry
	pages   []route
	// everywhere are the regions that no page names.
	everywhere []Region
	// pageless are those that need no record's id from a path. A write that
	// comes from no page, as over MCP, is compared by them.
	pageless []Region
}

// NewSet checks the declarations. Its error lists every mistake, with the
// action, the field and the cure.
func NewSet(config Config) (*Set, error) {
	config.Name = cmp.Or(config.Name, "assistant")
	s := &Set{config: config, byName: map[string]*entry{}}
	if err := errors.Join(s.addRegions(), s.addActions()); err != nil {
		return nil, err
	}
	return s, nil
}

// Owner returns whose conversations and waiting calls ctx may reach.
func (s *Set) Owner(ctx context.Context) conversation.Owner {
	caller := CallerOf(ctx)
	return conversation.Owner{Assistant: s.config.Name, Tenant: caller.Tenant, User: caller.User}
}

// Lookup describes the action name, or returns nil.
func (s *Set) Lookup(name string) *Info {
	if e := s.byName[name]; e != nil {
		return &e.Info
	}
	return nil
}

// Exposed lists the actions that are not kept from surface, whoever calls.
func (s *Set) Exposed(surface Surface) []*Info {
	var infos []*Info
	for _, e := range s.entries {
		if e.Except&surface == 0 {
			infos = append(infos, &e.Info)
		}
	}
	return infos
}

// An Unavailable is an action that the caller may use, but not now.
type Unavailable struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Offer lists what the caller is offered on surface and on the page of ctx,
// in the order declared.
func (s *Set) Offer(ctx context.Context, surface Surface) (offered []*Info, unavailable []Unavailable) {
	ctx = readOnly(ctx)
	page := PageOf(ctx).Name
	offered = make([]*Info, 0, len(s.entries))
	for _, e := range s.entries {
		if e.Except&surface != 0 || len(e.Pages) > 0 && !slices.Contains(e.Pages, page) {
			continue
		}
		if refusal := s.admit(ctx, e); refusal == nil {
			offered = append(offered, &e.Info)
		} else if refusal.Code == CodeActionUnavailable {
			unavailable = append(unavailable, Unavailable{e.Name, refusal.Message})
		}
	}
	return offered, unavailable
}

// Touch tells the pages that the caller's tenant has open, or outside any
// tenant the caller's own, that regions are stale. None means all. Actions do
// this by themselves; call it from the app's other handlers and jobs. Without
// a Feed it does nothing.
func (s *Set) Touch(ctx context.Context, regions ...string) error {
	if s.config.Feed == nil {
		return nil
	}
	caller := CallerOf(ctx)
	if caller.User == "" && caller.Tenant == "" {
		return errors.New("action: Touch needs a caller: use the assistant's Middleware, or action.WithCaller")
	}
	if len(regions) == 0 {
		regions = []string{everything}
	}
	return s.config.Feed.Touch(ctx, caller.Audience(), union(nil, regions))
}

// Audience returns who hears of c's writes.
func (c Caller) Audience() Audience {
	if c.Tenant != "" {
		return Audience{Tenant: c.Tenant}
	}
	return Audience{User: c.User}
}

// Sentences gives this module's packages their words in the caller's language.
func (s *Set) Sentences(ctx context.Context) text.Printer {
	return text.For(CallerOf(ctx).Locale, s.config.Translate)
}

// Logger returns the logger of the set and of what serves it.
func (s *Set) Logger() *slog.Logger {
	if s.config.Logger == nil {
		return slog.Default()
	}
	return s.config.Logger
}

func (s *Set) logFault(ctx context.Context, name, callback string, err error) {
	s.Logger().ErrorContext(ctx, "pageact: a callback failed", "name", name, "callback", callback, "error", err)
}

// authored returns the result that the app wrote for err, if it wrote one.
func (s *Set) authored(ctx context.Context, err error) (Result, bool) {
	authored, ok := errors.AsType[*Error](err)
	if !ok && s.config.MapError != nil {
		authored, ok = errors.AsType[*Error](guard.Do(func() error { return s.config.MapError(err) }))
	}
	if !ok {
		return Result{}, false
	}
	r := authored.translated(s.Sentences(ctx).Own)
	r.cause = err
	return r, true
}
