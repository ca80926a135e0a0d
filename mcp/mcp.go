// Package mcp serves a set of actions as MCP tools, over streamable HTTP.
//
//	mux.Handle("/mcp", mcp.Handler(a.Actions(), mcp.Config{Identify: fromToken}))
//
// Each request lists or runs what its caller may do, through the same pipeline
// as the assistant's calls. MCP cannot show a card, so a gated action is never
// listed or run. Nothing is kept between requests, so any replica can answer.
package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/action"
	"github.com/pageact/pageact/internal/guard"
	"github.com/pageact/pageact/internal/jsonlimit"
)

// maxBatch bounds the work of one request: the SDK runs a batch all at once.
const maxBatch = 32

// Config says who calls, and how the server presents itself. Only Identify is
// required.
type Config struct {
	// Identify returns the caller that a request's token names. A caller with no
	// User gets 401. An [action.Refuse] gets 403 and its sentence; any other
	// error is logged and gets 500.
	Identify func(*http.Request) (action.Caller, error)

	// Name and Version are what clients show. They default to "pageact" and "1".
	Name, Version string
	// Instructions tell a client's model what the tools are for.
	Instructions string
	// ResourceMetadata is the URL of the app's OAuth protected resource metadata
	// (RFC 9728). A 401 names it, so that a client can find where to sign in.
	ResourceMetadata string
	// CrossOrigin checks requests from browsers. The default trusts no other origin.
	CrossOrigin *http.CrossOriginProtection
}

type handler struct {
	set       *action.Set
	config    Config
	challenge string
	transport http.Handler
}

// Handler serves the actions of set that are not kept from [action.MCP]. It
// answers at whatever path it is given. It panics if set or Identify is nil.
func Handler(set *action.Set, config Config) http.Handler {
	if set == nil || config.Identify == nil {
		panic("mcp: Handler needs a Set, and a Config.Identify that returns the caller whom a request's token names")
	}
	if config.CrossOrigin == nil {
		config.CrossOrigin = http.NewCrossOriginProtection()
	}
	h := &handler{set: set, config: config, challenge: "Bearer"}
	if config.ResourceMetadata != "" {
		h.challenge += " resource_metadata=" + strconv.Quote(config.ResourceMetadata)
	}
	server := newServer(set, config)
	h.transport = sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless:                    true,
		PropagateRequestCancellation: true,
		MaxRequestBodyBytes:          jsonlimit.MaxBody,
		// The SDK's check refuses every request from a reverse proxy on loopback.
		// mayBeRebound takes its place.
		DisableLocalhostProtection: true,
	})
	return h
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if h.config.CrossOrigin.Check(r) != nil || mayBeRebound(r) {
		h.refuse(w, r, http.StatusForbidden, "http.crossSite")
		return
	}
	caller, err := guard.Get(func() (action.Caller, error) { return h.config.Identify(r) })
	refusal, refused := errors.AsType[*action.Error](err)
	switch {
	case refused:
		writeRefusal(w, http.StatusForbidden, h.set.Sentences(r.Context()).Own(refusal.Message))
	case err != nil:
		h.set.Logger().ErrorContext(r.Context(), "pageact: Identify failed", "error", err)
		h.refuse(w, r, http.StatusInternalServerError, "http.fault")
	case caller.User == "":
		w.Header().Set("WWW-Authenticate", h.challenge)
		h.refuse(w, r, http.StatusUnauthorized, "http.signedOut")
	default:
		h.serve(w, r.WithContext(action.WithCaller(r.Context(), caller)))
	}
}

// serve gives the SDK a request whose body is within the limits.
func (h *handler) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, jsonlimit.MaxBody))
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		h.refuse(w, r, http.StatusRequestEntityTooLarge, "http.tooLarge")
	case err != nil || len(body) > 0 && !jsonlimit.Valid(body):
		h.refuse(w, r, http.StatusBadRequest, "http.malformed")
	case gjson.GetBytes(body, "#").Int() > maxBatch:
		h.refuse(w, r, http.StatusRequestEntityTooLarge, "http.tooLarge")
	default:
		r.Body = io.NopCloser(bytes.NewReader(body))
		h.transport.ServeHTTP(w, r)
	}
}

// mayBeRebound reports whether r has the shape of DNS rebinding: a page that
// looks same-origin under a name for which it has shown no certificate.
func mayBeRebound(r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || origin.Scheme != "http" || origin.Hostname() == "localhost" {
		return false
	}
	if _, err := netip.ParseAddr(origin.Hostname()); err == nil {
		return false // an address needs no DNS
	}
	return origin.Host == r.Host
}

func (h *handler) refuse(w http.ResponseWriter, r *http.Request, status int, key string) {
	writeRefusal(w, status, h.set.Sentences(r.Context()).Say(key))
}

func writeRefusal(w http.ResponseWriter, status int, sentence string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"message": sentence}) // a client that has gone needs no answer
}
