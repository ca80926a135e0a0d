package wire

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pageact/pageact/model"
)

// A failure is an error from the provider or the connection. Its words are
// not ours, so it leaves the package only when redacted.
type failure struct {
	status    int
	kind      string // the provider's type and code
	message   string
	cause     error
	transient bool
	wait      time.Duration // the pause that the provider asked for
}

func (f *failure) Unwrap() error { return f.cause }

func (f *failure) Error() string {
	status := ""
	if f.status != 0 {
		status = strings.TrimSpace(fmt.Sprint(f.status, " ", http.StatusText(f.status)))
	}
	return strings.Join(slices.DeleteFunc([]string{status, f.kind, f.message}, Blank), ": ")
}

// Failure returns the error that an event reports inside a 200.
func Failure(event gjson.Result) error { return describe(0, event) }

func refusal(resp *http.Response, body string) error {
	f := describe(resp.StatusCode, parseLoosely(body))
	if should, err := strconv.ParseBool(resp.Header.Get("X-Should-Retry")); err == nil && f.cause == nil {
		f.transient = should
	}
	if wait, err := time.ParseDuration(resp.Header.Get("Retry-After-Ms") + "ms"); err == nil {
		f.wait = max(wait, 1)
	} else if wait, err := time.ParseDuration(resp.Header.Get("Retry-After") + "s"); err == nil {
		f.wait = max(wait, 1)
	} else if at, err := http.ParseTime(resp.Header.Get("Retry-After")); err == nil {
		f.wait = time.Until(at)
	}
	return f
}

// parseLoosely reads an error body, which may be plain text or a web page.
func parseLoosely(body string) gjson.Result {
	if valid(body) {
		return gjson.Parse(body)
	}
	if strings.Contains(body, "<") {
		return gjson.Result{}
	}
	return gjson.Result{Type: gjson.String, Str: body}
}

// describe reads the many shapes in which providers report an error.
func describe(status int, body gjson.Result) *failure {
	if body.IsArray() { // Gemini
		body = body.Get("0")
	}
	if inner := body.Get("error"); inner.IsObject() || inner.Str != "" {
		body = inner
	}
	code := body.Get("code")
	f := &failure{status: status, kind: strings.TrimSpace(strings.Join(slices.Compact([]string{body.Get("type").Str, code.Str}), " ")), message: body.Str}
	for _, path := range []string{"message", "detail", "detail.0.msg", "message.detail.0.msg"} {
		f.message = cmp.Or(f.message, body.Get(path).Str)
	}
	if upstream := body.Get("metadata.raw").Str; upstream != "" { // OpenRouter
		f.message += ": " + gjson.Get(upstream, "error.message").Str
	}
	if number := int(code.Int()); status == 0 && number >= 400 && number < 600 {
		f.status = number
	}

	switch {
	case f.status != http.StatusTooManyRequests && f.mentions(overflows...), f.status == http.StatusRequestEntityTooLarge:
		f.cause = model.ErrContextLength
	case f.mentions("insufficient_quota"):
	case f.status == 0:
		f.transient = f.mentions("overloaded", "server_error", "api_error", "rate_limit", "timeout")
	default:
		f.transient = f.status >= 500 || slices.Contains([]int{408, 409, 429}, f.status)
	}
	return f
}

// overflows are the ways in which providers say that a prompt is too long.
var overflows = []string{
	"context_length_exceeded", "context length", "context window", "context_window_exceeded", "context size",
	"context limit", "prompt is too long", "input is too long", "maximum prompt length", "maximum model length",
	"exceeds the maximum number of tokens", "reduce the length of the messages", "exceeded model token limit",
}

func (f *failure) mentions(phrases ...string) bool {
	said := strings.ToLower(f.kind + " " + f.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
}

func (f *failure) rejectsContent() bool {
	return f.cause == nil && slices.Contains([]int{400, 415, 422}, f.status)
}

func (f *failure) blamesReasoning() bool {
	return f.rejectsContent() && f.mentions("thinking", "signature", "encrypted", "reasoning", "different conversation")
}

// blamesPatterns knows llama.cpp, which makes a grammar of each schema, and
// refuses the whole request over a pattern that it cannot express.
func (f *failure) blamesPatterns() bool {
	return f.mentions("schema conversion failed", "pattern must start with")
}

// mayBlameFile is broad, as servers that take no files seldom say just that.
func (f *failure) mayBlameFile() bool {
	return f.rejectsContent() || f.status != 0 && f.mentions("image", "content[]")
}

const (
	maxMessage = 400
	// quoteLength is how many bytes in common make a message a quotation.
	quoteLength = 12
)

// redacted returns f bounded, and without what it quotes of the secrets or of
// the conversation: validators repeat their input, and some servers the key.
func (f *failure) redacted(secrets []string, req *model.Request) error {
	private := append(slices.Clone(secrets), req.Note)
	for _, m := range req.Messages {
		private = append(private, m.Text)
		for _, call := range m.Calls {
			private = append(private, call.Arguments, call.Result)
		}
	}
	clean := *f
	clean.kind, clean.message = redact(f.kind, secrets), redact(f.message, private)
	if errors.Is(f, model.ErrContextLength) {
		clean.cause = nil
		return fmt.Errorf("%w: %w", model.ErrContextLength, &clean)
	}
	return &clean
}

func redact(message string, private []string) string {
	message = message[:min(len(message), maxMessage)]
	const hidden = 0xff // never in UTF-8
	masked := []byte(message)
	for _, text := range private {
		width := min(len(text), quoteLength)
		for i := 0; width >= 4 && i+width <= len(message); i++ {
			if strings.Contains(text, message[i:i+width]) {
				for j := range width {
					masked[i+j] = hidden
				}
			}
		}
	}
	return strings.Join(strings.Fields(strings.ToValidUTF8(string(masked), "[…]")), " ")
}
