package action

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/pageact/pageact/stream"
)

// A Status is how a call ended.
type Status = stream.Status

// The statuses.
const (
	Done     = stream.Done
	Refused  = stream.Refused
	Declined = stream.Declined
	Failed   = stream.Failed
	Ended    = stream.Ended // claims nothing either way
)

// Ran tells whether an action's Run was called and did its work.
type Ran string

// The answers.
const (
	No      Ran = "no"
	Yes     Ran = "yes"
	Unknown Ran = "unknown"
)

// A Code is why a call is not done.
type Code string

// The codes. With the last three the call did or may have run; with the rest
// it did not.
const (
	CodeInvalidParams     Code = "INVALID_PARAMS"
	CodeActionUnavailable Code = "ACTION_UNAVAILABLE"
	CodeDenied            Code = "DENIED"
	CodeRefused           Code = "REFUSED"
	CodeDeclined          Code = "DECLINED"
	CodeNotConfirmed      Code = "NOT_CONFIRMED" // lapsed, superseded, or the card changed
	CodeExpectationFailed Code = "EXPECTATION_FAILED"
	CodeFailed            Code = "FAILED"
	CodeInterrupted       Code = "INTERRUPTED"
)

// Result returns the result that has this code. An unknown code is [CodeFailed].
func (c Code) Result(message string) Result {
	r := Result{Code: c, Message: message}
	switch c {
	case CodeInvalidParams, CodeActionUnavailable, CodeDenied, CodeRefused, CodeNotConfirmed:
		r.Status, r.Ran = Refused, No
	case CodeDeclined:
		r.Status, r.Ran = Declined, No
	case CodeExpectationFailed:
		r.Status, r.Ran = Failed, Yes
	case CodeInterrupted:
		r.Status, r.Ran = Ended, Unknown
	default:
		r.Status, r.Ran, r.Code = Failed, Unknown, CodeFailed
	}
	return r
}

// A Result is what happened to a call. Its JSON is what a model, WebMCP and
// MCP read.
type Result struct {
	Status  Status `json:"status"`
	Ran     Ran    `json:"ran"`
	Code    Code   `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	// Fields says what is wrong with each bad parameter.
	Fields map[string]string `json:"fields,omitempty"`
	// Filled names the parameters that the person gave in a form.
	Filled []string `json:"filled,omitempty"`
	// Output is at most 64 KiB. A longer one is replaced by an object that has
	// "truncated" and its start.
	Output json.RawMessage `json:"output,omitempty"`
	// Verified is the description of the Expect that held.
	Verified string   `json:"verified,omitempty"`
	Changed  *Changed `json:"changed,omitempty"`

	// Touches, Link and View are for the page, not the model.
	Touches []string     `json:"-"`
	Link    Link         `json:"-"`
	View    *stream.View `json:"-"`

	value any   // Run's own output
	cause error // the app's own error
}

// JSON returns r as a model reads it.
func (r Result) JSON() string {
	data, _ := marshal(&r) // Output was checked when it was set
	return string(data)
}

// marshal leaves <, > and & as they are: escapes would cost a model tokens.
func marshal(v any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

const maxOutput = 64 << 10

// SetOutput sets r's output to data, which is valid JSON, or to its start if it
// is too long.
func (r *Result) SetOutput(data []byte) {
	r.Output = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	for keep := maxOutput - 128; len(r.Output) > maxOutput; keep = keep * 7 / 8 { // quoting makes it grow
		r.Output, _ = marshal(struct {
			Truncated bool   `json:"truncated"`
			Bytes     int    `json:"bytes"`
			Start     string `json:"start"`
		}{true, len(data), strings.ToValidUTF8(string(data[:min(keep, len(data))]), "")})
	}
}

// An Error is a call that is not done, as [Action.Call] returns it, or a
// sentence that the app wrote for the caller, from [Refuse] or [Invalid]. It
// wraps the error that the app's callback returned, if any.
type Error struct{ Result }

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Refuse returns an error whose sentence the model and the person may read.
// From Run, it asserts that nothing changed.
func Refuse(format string, args ...any) error {
	return &Error{CodeRefused.Result(fmt.Sprintf(format, args...))}
}

// Invalid is a [Refuse] that blames one parameter, so that a form shows the
// sentence beside its field.
func Invalid(field, sentence string) error {
	r := CodeInvalidParams.Result(sentence)
	r.Fields = map[string]string{field: sentence}
	return &Error{r}
}

// translated returns an authored error's result, in the caller's language.
func (e *Error) translated(own func(string) string) Result {
	r := e.Code.Result(own(e.Message))
	r.Fields = maps.Clone(e.Fields)
	for field, sentence := range r.Fields {
		r.Fields[field] = own(sentence)
	}
	return r
}
