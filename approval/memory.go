package approval

import (
	"bytes"
	"context"
	"maps"
	"sync"
	"time"

	"github.com/pageact/pageact/conversation"
)

// sweepEvery spaces the passes that drop what has lapsed.
const sweepEvery = time.Minute

// InMemory returns a Store that lasts as long as the process.
func InMemory() Store {
	return &memory{calls: map[ownedKey]conversation.Wait{}, receipts: map[ownedKey]reservation{}}
}

type memory struct {
	mu       sync.Mutex
	calls    map[ownedKey]conversation.Wait
	receipts map[ownedKey]reservation
	swept    time.Time
}

type ownedKey struct {
	owner conversation.Owner
	key   string
}

type reservation struct {
	Receipt
	expires time.Time
}

func lapsed(expires time.Time) bool { return !time.Now().Before(expires) }

func (s *memory) sweep() {
	if time.Since(s.swept) < sweepEvery {
		return
	}
	s.swept = time.Now()
	maps.DeleteFunc(s.calls, func(_ ownedKey, w conversation.Wait) bool { return lapsed(w.Expires) })
	maps.DeleteFunc(s.receipts, func(_ ownedKey, r reservation) bool { return lapsed(r.expires) })
}

func (s *memory) Hold(_ context.Context, owner conversation.Owner, w conversation.Wait) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	s.calls[ownedKey{owner, w.ID}] = w
	return nil
}

func (s *memory) Claim(_ context.Context, owner conversation.Owner, id string) (conversation.Wait, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	w, held := s.calls[ownedKey{owner, id}]
	delete(s.calls, ownedKey{owner, id})
	if !held || lapsed(w.Expires) {
		return conversation.Wait{}, ErrNotWaiting
	}
	return w, nil
}

func (s *memory) Reserve(_ context.Context, owner conversation.Owner, key, digest string, expires time.Time) (*Receipt, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sweep()
	if r, taken := s.receipts[ownedKey{owner, key}]; taken && !lapsed(r.expires) {
		return &Receipt{Digest: r.Digest, Response: bytes.Clone(r.Response)}, nil
	}
	s.receipts[ownedKey{owner, key}] = reservation{Receipt{Digest: digest}, expires}
	return nil, nil
}

func (s *memory) Fulfil(_ context.Context, owner conversation.Owner, key string, response []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if response == nil {
		delete(s.receipts, ownedKey{owner, key})
	} else if r, taken := s.receipts[ownedKey{owner, key}]; taken {
		r.Response = bytes.Clone(response)
		s.receipts[ownedKey{owner, key}] = r
	}
	return nil
}

func (s *memory) Calls(_ context.Context, p conversation.Person) ([]conversation.Wait, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var waiting []conversation.Wait
	for k, w := range s.calls {
		if p.Owns(k.owner) && !lapsed(w.Expires) {
			waiting = append(waiting, w)
		}
	}
	return waiting, nil
}

func (s *memory) EraseCalls(_ context.Context, p conversation.Person) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.calls, func(k ownedKey, _ conversation.Wait) bool { return p.Owns(k.owner) })
	maps.DeleteFunc(s.receipts, func(k ownedKey, _ reservation) bool { return p.Owns(k.owner) })
	return nil
}
