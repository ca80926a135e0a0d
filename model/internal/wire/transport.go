package wire

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

var defaultClient = &http.Client{Transport: &http.Transport{
	Proxy:               http.ProxyFromEnvironment,
	DialContext:         dial,
	TLSHandshakeTimeout: 10 * time.Second,
	ForceAttemptHTTP2:   true,
	HTTP2:               &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	MaxIdleConnsPerHost: 4096,
	IdleConnTimeout:     90 * time.Second,
	DisableCompression:  true, // a compressor holds deltas back
}}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return pooledConn{conn}, nil
}

// A pooledConn copies a long request through a shared buffer. A plain
// connection, as to a local model or a gateway, would allocate one each time.
type pooledConn struct{ net.Conn }

var copyBuffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func (c pooledConn) ReadFrom(r io.Reader) (int64, error) {
	buf := copyBuffers.Get().(*[64 << 10]byte)
	defer copyBuffers.Put(buf)
	return io.CopyBuffer(struct{ io.Writer }{c.Conn}, r, buf[:])
}
