package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// drainTime is how long a finished reply may take to end its HTTP body, which
// is what lets the connection be used again.
const drainTime = 100 * time.Millisecond

// An exchange is one HTTP request, and a reader of its response that gives up
// on silence.
type exchange struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	trace  httptrace.ClientTrace
	url    url.URL
	resp   *http.Response
	eof    bool

	timeout time.Duration
	started time.Time
	heard   atomic.Int64 // when bytes last came, as a duration since started

	mu      sync.Mutex
	timer   *time.Timer
	body    *Body // nil once it is back in its pool
	readers []*bytes.Reader
	written int // how many of the readers the transport is done with
}

var errSilent = errors.New("the provider was silent")

func newExchange(ctx context.Context, timeout time.Duration) *exchange {
	x := &exchange{timeout: timeout, started: time.Now()}
	x.trace.WroteRequest = x.wrote
	x.ctx, x.cancel = context.WithCancelCause(httptrace.WithClientTrace(ctx, &x.trace))
	x.mu.Lock()
	defer x.mu.Unlock()
	x.timer = time.AfterFunc(timeout, x.checkSilence)
	return x
}

// checkSilence runs once a timeout, so that reading never touches the timer.
func (x *exchange) checkSilence() {
	x.mu.Lock()
	defer x.mu.Unlock()
	left := time.Duration(x.heard.Load()) + x.timeout - time.Since(x.started)
	if left <= 0 {
		x.cancel(fmt.Errorf("%w for %s", errSilent, x.timeout))
	} else if x.ctx.Err() == nil {
		x.timer.Reset(left)
	}
}

// send takes body over, and returns once a good response has begun.
func (x *exchange) send(c *Client, body *Body) error {
	resp, err := c.http.Do(x.request(c, body))
	x.recycle()
	if err != nil {
		return x.explain(err)
	}
	x.resp = resp
	x.heard.Store(int64(time.Since(x.started)))
	if resp.StatusCode != http.StatusOK {
		// What could be read is enough: the status says the rest.
		message, _ := io.ReadAll(io.LimitReader(x, 64<<10))
		return refusal(resp, string(message))
	}
	return nil
}

func (x *exchange) request(c *Client, body *Body) *http.Request {
	x.body, x.url = body, c.url
	req := (&http.Request{Method: http.MethodPost}).WithContext(x.ctx)
	req.URL, req.Header, req.ContentLength, req.GetBody = &x.url, c.header, int64(len(body.buf)), x.open
	if c.config.HTTPClient != nil { // whose transport may change the header, as it may the URL
		req.Header = c.header.Clone()
	}
	req.Body, _ = x.open() // cannot fail before recycle
	return req
}

// open returns a reader of the request. It is a plain bytes.Reader because,
// for any other type, net/http sends the headers in a packet of their own.
func (x *exchange) open() (io.ReadCloser, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.body == nil {
		return nil, http.ErrBodyReadAfterClose
	}
	reader := bytes.NewReader(x.body.buf)
	x.readers = append(x.readers, reader)
	return io.NopCloser(reader), nil
}

func (x *exchange) wrote(info httptrace.WroteRequestInfo) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if info.Err == nil {
		x.written++
	}
}

// recycle frees the request's buffer, unless a transport may still read it.
func (x *exchange) recycle() {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.written != len(x.readers) {
		return
	}
	for _, reader := range x.readers {
		reader.Reset(nil)
	}
	x.body.release()
	x.body = nil
}

func (x *exchange) Read(p []byte) (int, error) {
	n, err := x.resp.Body.Read(p)
	x.heard.Store(int64(time.Since(x.started)))
	if errors.Is(err, io.EOF) {
		x.eof = true
	} else if err != nil {
		err = x.explain(err)
	}
	return n, err
}

// explain turns an error of the connection into one of ours.
func (x *exchange) explain(err error) error {
	if cause := context.Cause(x.ctx); errors.Is(cause, errSilent) {
		return cause
	}
	if located := (*url.Error)(nil); errors.As(err, &located) {
		err = located.Err // the URL may hold a key
	}
	var untrusted *tls.CertificateVerificationError
	lasting := errors.Is(err, errRedirect) || errors.Is(err, http.ErrSchemeMismatch) || errors.As(err, &untrusted)
	return &failure{message: err.Error(), cause: err, transient: !lasting}
}

func (x *exchange) drain() {
	if x.eof || x.resp.ProtoMajor > 1 {
		return
	}
	timer := time.AfterFunc(drainTime, func() { x.cancel(nil) })
	defer timer.Stop()
	_, _ = io.CopyN(io.Discard, x.resp.Body, 64<<10) // a failure costs only the connection
}

func (x *exchange) close() {
	if x.resp != nil {
		x.resp.Body.Close()
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.cancel(nil)
	x.timer.Stop()
}
