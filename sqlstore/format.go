package sqlstore

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/pageact/pageact/conversation"
)

const digestSize = 16

// keyOf joins a digest of each part. Text of any length and content thus
// becomes a short key that no collation can fold.
func keyOf(parts ...string) []byte {
	key := make([]byte, 0, len(parts)*digestSize)
	for _, part := range parts {
		sum := sha256.Sum256([]byte(part))
		key = append(key, sum[:digestSize]...)
	}
	return key
}

// ownerKey starts with the user, so that a person's rows are one range of an index.
func ownerKey(o conversation.Owner) []byte { return keyOf(o.User, o.Tenant, o.Assistant) }

// ownerRange returns bounds that hold the keys of p's owners and no others.
func ownerRange(p conversation.Person) (first, last []byte) {
	first = keyOf(p.User, p.Tenant)
	if p.AllTenants {
		first = keyOf(p.User)
	}
	return first, append(bytes.Clone(first), bytes.Repeat([]byte{0xff}, 3*digestSize-len(first))...)
}

// encode returns v as JSON, gzipped if the server would not take it otherwise.
func (s *Store) encode(v any) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, fmt.Errorf("sqlstore: %w", err)
	}
	body := bytes.TrimSuffix(plain.Bytes(), []byte("\n"))
	if len(body) <= s.maxValue {
		return body, nil
	}
	var packed bytes.Buffer
	// The level is valid, and writes to a buffer do not fail.
	zipper, _ := gzip.NewWriterLevel(&packed, gzip.HuffmanOnly)
	_, _ = zipper.Write(body)
	_ = zipper.Close()
	return packed.Bytes(), s.checkSize(packed.Bytes())
}

// checkSize refuses a value to which MySQL would answer by hanging up.
func (s *Store) checkSize(value []byte) error {
	if len(value) > s.maxValue {
		return fmt.Errorf("sqlstore: a value of %d bytes is over the %d that the server's max_allowed_packet leaves room for", len(value), s.maxValue)
	}
	return nil
}

// decode is the inverse of encode. What it stores in v shares nothing with body.
func decode(body []byte, v any) error {
	if bytes.HasPrefix(body, []byte{0x1f, 0x8b}) {
		unzipper, err := gzip.NewReader(bytes.NewReader(body))
		if err != nil {
			return err
		}
		if body, err = io.ReadAll(unzipper); err != nil {
			return err
		}
	}
	return fastjson.Unmarshal(body, v)
}
