package conversation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
)

// InMemory returns a Store that lasts as long as the process. It grows until
// threads are deleted or pruned.
func InMemory() Store {
	return &memory{shelves: map[Owner]*shelf{}, threads: map[string]*entry{}}
}

type memory struct {
	mu      sync.Mutex
	shelves map[Owner]*shelf
	threads map[string]*entry
}

// A shelf holds one owner's threads.
type shelf struct {
	current *entry
	threads []*entry
}

// An entry is one thread. Its times are in Unix nanoseconds.
type entry struct {
	shelf     *shelf
	id, title string
	messages  []*Message
	updated   int64
	version   int64
	token     int64 // 0 while the lease is free
	lapses    int64
	saves     int // the Number of the lease's latest Save
	horizon   int
	stop      bool
}

func (e *entry) running() bool { return e.token != 0 && e.lapses > time.Now().UnixNano() }

func (e *entry) thread() Thread {
	return Thread{
		ID: e.id, Title: e.title, Updated: time.Unix(0, e.updated).UTC(), Version: e.version,
		Horizon: e.horizon, Running: e.running(), Current: e.shelf.current == e,
	}
}

// apply makes c, but for its Release, or changes nothing.
func (e *entry) apply(c Change) error {
	if len(c.Messages) > 0 {
		first := c.Messages[0].Seq
		for i, m := range c.Messages {
			if m.Seq != first+i || first < 1 || first > len(e.messages)+1 {
				return fmt.Errorf("conversation: a message with Seq %d would leave a gap in the thread", m.Seq)
			}
		}
		replaced := copy(e.messages[first-1:], c.Messages)
		e.messages = append(e.messages, c.Messages[replaced:]...)
		if c.Truncate {
			e.messages = slices.Delete(e.messages, first-1+len(c.Messages), len(e.messages))
		}
		e.version++
	}
	e.horizon = cmp.Or(c.Horizon, e.horizon)
	e.title = cmp.Or(e.title, c.Title)
	return nil
}

func (e *entry) window(q Query) []*Message {
	from, to := e.horizon-1, len(e.messages)
	if q.Limit > 0 {
		if q.Before > 0 {
			to = min(to, q.Before-1)
		}
		from = to - q.Limit
	}
	if from = max(from, 0); from >= to {
		return nil
	}
	return slices.Clone(e.messages[from:to])
}

func (e *entry) find(id string) int {
	if id == "" {
		return 0
	}
	for _, m := range slices.Backward(e.messages) {
		if m.ID == id && m.Role == User {
			return m.Seq
		}
	}
	return 0
}

// owned returns owner's thread id, or nil.
func (s *memory) owned(owner Owner, id string) *entry {
	if e := s.threads[id]; e != nil && e.shelf == s.shelves[owner] {
		return e
	}
	return nil
}

func (s *memory) current(owner Owner) *entry {
	if sh := s.shelves[owner]; sh != nil {
		return sh.current
	}
	return nil
}

// add names e and makes it owner's current thread.
func (s *memory) add(owner Owner, e *entry) {
	if e.shelf = s.shelves[owner]; e.shelf == nil {
		// These are often slices of a request's header, which they would keep alive.
		owner.Tenant, owner.User = strings.Clone(owner.Tenant), strings.Clone(owner.User)
		e.shelf = &shelf{}
		s.shelves[owner] = e.shelf
	}
	e.id = uuid.Must(uuid.NewV7()).String()
	e.shelf.current = e
	e.shelf.threads = append(e.shelf.threads, e)
	s.threads[e.id] = e
}

// remove deletes those of owner's threads that are doomed, and counts them.
func (s *memory) remove(owner Owner, doomed func(*entry) bool) int {
	sh := s.shelves[owner]
	before := len(sh.threads)
	sh.threads = slices.DeleteFunc(sh.threads, func(e *entry) bool {
		if !doomed(e) {
			return false
		}
		delete(s.threads, e.id)
		if sh.current == e {
			sh.current = nil
		}
		return true
	})
	if len(sh.threads) == 0 {
		delete(s.shelves, owner)
	}
	return before - len(sh.threads)
}

// edit calls change on owner's thread id, under the lock.
func (s *memory) edit(owner Owner, id string, change func(*entry)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.owned(owner, id)
	if e == nil {
		return ErrNotFound
	}
	change(e)
	return nil
}

func (s *memory) Load(_ context.Context, owner Owner, q Query) (Snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var e *entry
	if q.Thread == "" {
		if e = s.current(owner); e == nil {
			return Snapshot{}, nil
		}
	} else if e = s.owned(owner, q.Thread); e == nil {
		return Snapshot{}, ErrNotFound
	}
	return Snapshot{Thread: e.thread(), Messages: e.window(q), Found: e.find(q.Find)}, nil
}

func (s *memory) Begin(_ context.Context, owner Owner, t Thread, ttl time.Duration, c Change) (Lease, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var e *entry
	if t.ID == "" {
		if s.current(owner) != nil {
			return Lease{}, ErrBusy
		}
		e = &entry{messages: make([]*Message, 0, len(c.Messages)+1)} // room for the reply
	} else if e = s.owned(owner, t.ID); e == nil {
		return Lease{}, ErrNotFound
	} else if e.version != t.Version || e.running() {
		return Lease{}, ErrBusy
	}
	if err := e.apply(c); err != nil {
		return Lease{}, err
	}
	if t.ID == "" {
		s.add(owner, e)
	}
	e.version++
	e.updated = time.Now().UnixNano()
	e.token, e.lapses, e.saves, e.stop = e.version, e.updated+int64(ttl), 0, false
	return Lease{Thread: e.id, Token: e.token, TTL: ttl}, nil
}

func (s *memory) Save(_ context.Context, lease Lease, c Change) (bool, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.threads[lease.Thread]
	if e == nil || e.token == 0 || e.token != lease.Token || c.Number < e.saves {
		return false, ErrLeaseLost
	}
	if err := e.apply(c); err != nil {
		return false, err
	}
	if e.saves = c.Number; c.Release {
		e.token = 0
		e.version++
	} else {
		e.lapses = time.Now().Add(lease.TTL).UnixNano()
	}
	return e.stop, nil
}

func (s *memory) RequestStop(_ context.Context, owner Owner, thread string) error {
	return s.edit(owner, thread, func(e *entry) { e.stop = true })
}

func (s *memory) Threads(_ context.Context, owner Owner, after Thread, limit int) ([]Thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	sh := s.shelves[owner]
	if sh == nil || limit <= 0 {
		return nil, nil
	}
	var threads []Thread
	for _, e := range sh.threads {
		if t := e.thread(); after == (Thread{}) || newestFirst(t, after) > 0 {
			threads = append(threads, t)
		}
	}
	slices.SortFunc(threads, newestFirst)
	return threads[:min(limit, len(threads))], nil
}

func newestFirst(a, b Thread) int {
	return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(b.ID, a.ID))
}

func (s *memory) CreateThread(_ context.Context, owner Owner) (Thread, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := &entry{updated: time.Now().UnixNano()}
	s.add(owner, e)
	return e.thread(), nil
}

func (s *memory) SelectThread(_ context.Context, owner Owner, thread string) error {
	return s.edit(owner, thread, func(e *entry) { e.shelf.current = e })
}

func (s *memory) RenameThread(_ context.Context, owner Owner, thread, title string) error {
	return s.edit(owner, thread, func(e *entry) { e.title = title })
}

func (s *memory) DeleteThread(_ context.Context, owner Owner, thread string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	target := s.owned(owner, thread)
	if target == nil {
		return ErrNotFound
	}
	if target.running() {
		return ErrBusy
	}
	s.remove(owner, func(e *entry) bool { return e == target })
	return nil
}

func (s *memory) Owners(_ context.Context, p Person) ([]Owner, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var owners []Owner
	for owner := range s.shelves {
		if p.Owns(owner) {
			owners = append(owners, owner)
		}
	}
	return owners, nil
}

func (s *memory) EraseThreads(_ context.Context, p Person) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for owner := range s.shelves {
		if p.Owns(owner) {
			s.remove(owner, func(*entry) bool { return true })
		}
	}
	return nil
}

func (s *memory) PruneThreads(_ context.Context, cutoff time.Time) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pruned := 0
	for owner := range s.shelves {
		pruned += s.remove(owner, func(e *entry) bool {
			return time.Unix(0, e.updated).Before(cutoff) && !e.running()
		})
	}
	return pruned, nil
}
