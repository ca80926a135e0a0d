// Package wire is what the model adapters share: sending a request, retries,
// timeouts, reading events, and making any history one that a provider takes.
// An adapter supplies a [Codec].
package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Config is the part of an adapter's settings that every wire has. The
// adapters document its fields.
type Config struct {
	BaseURL    string
	APIKey     string
	Model      string
	HTTPClient *http.Client
	Header     http.Header
	Extra      map[string]any
	Timeout    time.Duration
	MaxRetries int
}

// A Dialect is what sets one wire apart, at one endpoint.
type Dialect struct {
	// Name starts every error, and every Native's source.
	Name string
	// DefaultURL is the provider's own base URL, which needs a key.
	DefaultURL string
	// Path turns the base URL's path, without a trailing slash, into the endpoint's.
	Path func(base string) string
	// Header holds the wire's own headers.
	Header http.Header
	// KeyHeader carries the key. Empty means a bearer token.
	KeyHeader string
	// AcceptsID reports whether a call can be sent under id.
	AcceptsID func(id string) bool
	// Tool is the JSON before a tool's name, before its schema, and after it.
	Tool [3]string
	// PlainSchemas limits schemas to the keywords that Gemini takes.
	PlainSchemas bool
	// Bound is set if reasoning is valid only after the very prompt that led to it.
	Bound bool
	// NewCodec returns the state of one attempt at a step.
	NewCodec func() Codec
}

// A Client is a model.Model that speaks one Dialect to one endpoint.
type Client struct {
	dialect Dialect
	config  Config
	invalid error

	http    http.Client
	url     url.URL
	header  http.Header
	source  string
	opening []byte   // how every body starts: the model and the extra fields
	secrets []string // what no error may repeat
	tools   toolCache
}

// New returns a Client. A mistake in config comes from Check, and from Step.
func New(config Config, dialect Dialect) *Client {
	config.BaseURL = cmp.Or(strings.TrimSpace(config.BaseURL), dialect.DefaultURL)
	config.APIKey = strings.TrimSpace(config.APIKey)
	config.Model = strings.TrimSpace(config.Model)
	config.Extra = maps.Clone(config.Extra)
	config.Timeout = cmp.Or(config.Timeout, 2*time.Minute)
	config.MaxRetries = cmp.Or(config.MaxRetries, 2)

	c := &Client{dialect: dialect, config: config, http: *cmp.Or(config.HTTPClient, defaultClient)}
	c.http.CheckRedirect = sameOrigin(c.http.CheckRedirect)
	mistakes := []error{c.setURL(), c.setHeader(), c.setOpening()}
	if config.Model == "" {
		mistakes = append(mistakes, errors.New("Config.Model is empty: give the provider's name for the model"))
	}
	if config.Timeout < 0 {
		mistakes = append(mistakes, errors.New("Config.Timeout is negative"))
	}
	if err := errors.Join(mistakes...); err != nil {
		c.invalid = fmt.Errorf("%s: %w", dialect.Name, err)
	}
	return c
}

// Check reports the mistakes in the client's configuration. It sends nothing.
func (c *Client) Check() error { return c.invalid }

// Host returns the lower-case host name in baseURL, or "" if it has none.
func Host(baseURL string) string {
	base, err := url.Parse(strings.TrimSpace(baseURL))
	if err != nil {
		return ""
	}
	return strings.ToLower(base.Hostname())
}

func (c *Client) setURL() error {
	base, err := url.Parse(c.config.BaseURL)
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The URL is left out, since it may hold a key.
		return fmt.Errorf("Config.BaseURL is not an http or https URL, such as %s", c.dialect.DefaultURL)
	}
	base.Path, base.RawPath = c.dialect.Path(strings.TrimRight(base.Path, "/")), ""
	c.url = *base
	c.source = c.dialect.Name + " " + base.Host + base.Path + " " + c.config.Model
	password, _ := base.User.Password()
	c.secrets = append(c.secrets, password)
	for _, values := range base.Query() {
		c.secrets = append(c.secrets, values...)
	}
	keyless := c.config.APIKey == "" && c.config.HTTPClient == nil && len(c.config.Header) == 0
	if keyless && Host(c.config.BaseURL) == Host(c.dialect.DefaultURL) {
		return fmt.Errorf("Config.APIKey is empty, and %s needs one", base.Host)
	}
	return nil
}

func (c *Client) setHeader() error {
	c.header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"pageact"}}
	maps.Copy(c.header, c.dialect.Header)
	if key := c.config.APIKey; key != "" {
		c.secrets = append(c.secrets, key)
		if c.dialect.KeyHeader == "" {
			key = "Bearer " + key
		}
		c.header.Set(cmp.Or(c.dialect.KeyHeader, "Authorization"), key)
	}
	for name, values := range c.config.Header {
		c.header[http.CanonicalHeaderKey(name)] = slices.Clone(values)
		c.secrets = append(c.secrets, values...)
	}
	for name, values := range c.header {
		if strings.ContainsFunc(name+strings.Join(values, ""), unicode.IsControl) {
			return fmt.Errorf("the header %q holds a control character: check Config.APIKey and Config.Header", name)
		}
	}
	return nil
}

func (c *Client) setOpening() error {
	fields := map[string]any{"model": c.config.Model, "stream": true}
	maps.Copy(fields, c.config.Extra)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	if fields["stream"] != true {
		return errors.New(`Config.Extra sets "stream", but replies are always streamed`)
	}
	object, err := json.Marshal(fields)
	if err != nil {
		return fmt.Errorf("Config.Extra is not JSON: %w", err)
	}
	c.opening = object[:len(object)-1]
	return nil
}

var errRedirect = errors.New("refused a redirect: set Config.BaseURL to the final address")

// sameOrigin follows only those redirects that keep the key and the
// conversation where they were sent.
func sameOrigin(next func(*http.Request, []*http.Request) error) func(*http.Request, []*http.Request) error {
	return func(req *http.Request, via []*http.Request) error {
		first := via[0]
		if req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host || req.Method != first.Method || len(via) > 5 {
			return errRedirect
		}
		if next == nil {
			return nil
		}
		return next(req, via)
	}
}
