package schema

import (
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// The validator computes with exact fractions, so 1e999999999 must not reach it.
const (
	maxDigits   = 100
	maxExponent = 400
	plainDigits = 40 // beyond these, a number is written with an exponent
)

// canonicalNumber returns the one JSON spelling of a decimal such as "+04.50e1".
func canonicalNumber(s string) (json.Number, flaw) {
	if len(s) < plainDigits && allDigits(s) && s[0] != '0' {
		return json.Number(s), ""
	}
	sign, s := cutSign(s)
	exponent := "0"
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s, exponent = s[:i], s[i+1:]
	}
	whole, fraction, _ := strings.Cut(s, ".")
	if _, power := cutSign(exponent); !allDigits(whole+fraction) || !allDigits(power) {
		return "", "number"
	}
	digits := strings.TrimLeft(whole+fraction, "0")
	shift, err := strconv.ParseInt(exponent, 10, 30)
	point := len(digits) - len(fraction) + int(shift) // how many digits stand before the point
	switch digits = strings.TrimRight(digits, "0"); {
	case digits == "":
		return "0", ""
	case err != nil || len(digits) > maxDigits || point > maxExponent || point < -maxExponent:
		return "", "precision"
	case point > plainDigits || point < -plainDigits:
		digits = strings.TrimSuffix(digits[:1]+"."+digits[1:], ".") + "e" + strconv.Itoa(point-1)
	case point >= len(digits):
		digits += strings.Repeat("0", point-len(digits))
	case point > 0:
		digits = digits[:point] + "." + digits[point:]
	default:
		digits = "0." + strings.Repeat("0", -point) + digits
	}
	return json.Number(sign + digits), ""
}

func cutSign(s string) (sign, rest string) {
	if rest, negative := strings.CutPrefix(s, "-"); negative {
		return "-", rest
	}
	return "", strings.TrimPrefix(s, "+")
}

// fractional reports whether a canonical number has digits after the point.
func fractional(number json.Number) bool {
	s := string(number)
	return strings.Contains(s, "e-") || strings.Contains(s, ".") && !strings.Contains(s, "e")
}

// number returns the value that n's Go type will hold for given.
func (r *reader) number(n *Node, given json.Number) any {
	number, problem := canonicalNumber(string(given))
	switch {
	case n.Type == typeInteger && (problem == "number" || fractional(number)):
		return r.fail("integer")
	case problem != "":
		return r.fail(string(problem))
	case n.Type == typeBoolean && (number == "0" || number == "1"):
		return number == "1"
	case n.goType == nil || n.decodes:
		return number
	}
	var err error
	switch zero := reflect.Zero(n.goType); {
	case zero.CanInt():
		_, err = strconv.ParseInt(string(number), 10, n.goType.Bits())
	case zero.CanUint():
		_, err = strconv.ParseUint(string(number), 10, n.goType.Bits())
	case zero.CanFloat():
		return r.float(number, n.goType.Bits())
	case zero.Kind() == reflect.Interface:
		return r.float(number, 64)
	}
	if err == nil {
		return number
	}
	least, most := integerRange(n.goType)
	if number[0] == '-' {
		return r.fail("minimum", tighter(n.Minimum, least))
	}
	return r.fail("maximum", tighter(n.Maximum, most))
}

// tighter returns the declared limit if it is within the Go type's.
func tighter(declared json.Number, builtIn string) string {
	if declared != "" && len(declared) <= len(builtIn) {
		return string(declared)
	}
	return builtIn
}

// float rounds a long fraction as decoding would, so that the rounded value is
// the one validated. It refuses what would lose more than its last decimals.
func (r *reader) float(number json.Number, bits int) any {
	f, err := strconv.ParseFloat(string(number), bits)
	held, _ := canonicalNumber(strconv.FormatFloat(f, 'g', -1, bits))
	coarse := math.Abs(f) >= 1<<52 || bits == 32 && math.Abs(f) >= 1<<23 // it holds no fractions
	if err != nil || held != number && (f == 0 || coarse) {
		return r.fail("precision")
	}
	return held
}

var (
	// twoWays is one mark before three digits: a thousand, or a fraction.
	twoWays = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// oddlyGrouped may be a fraction, or groups of four, as in China.
	oddlyGrouped = regexp.MustCompile(`^[1-9]\d*,\d{3,4}$`)
	// grouped is in threes, or as in India: 12,34,567.
	grouped = regexp.MustCompile(`^[1-9](?:\d{0,2}(?:_\d{3})+|\d?(?:_\d{2})+_\d{3})$`)
)

// spelledNumber reads a number that was typed as text.
func (r *reader) spelledNumber(n *Node, s string) any {
	if exact, _ := canonicalNumber(s); exact != "" && (n.quoted || slices.Contains(n.Enum, any(json.Number(s)))) {
		return r.number(n, exact) // the schema itself spells it so
	}
	sign, s := cutSign(fold(s))
	if twoWays.MatchString(s) {
		hasComma := strings.Contains(s, ",")
		// Where the comma is the decimal mark, programs and the English
		// still write the other way, so the locale proves nothing.
		if comma, known := decimalComma(r.Locale); comma || hasComma && !known {
			return r.fail("ambiguousNumber")
		}
		s = strings.ReplaceAll(s, ",", "")
	} else if oddlyGrouped.MatchString(s) {
		if comma, _ := decimalComma(r.Locale); !comma {
			return r.fail("ambiguousNumber")
		}
	}
	whole, fraction := s, ""
	if i := strings.LastIndexAny(s, ".,٫"); i >= 0 {
		mark := "٫"
		if s[i] == '.' || s[i] == ',' {
			mark = s[i : i+1]
		}
		if strings.Count(s, mark) == 1 { // a mark that repeats is for groups
			whole, fraction = s[:i], "."+s[i+len(mark):]
		}
	}
	if i := strings.IndexAny(whole, ".,' ٬"); i >= 0 {
		mark := "٬"
		if !strings.HasPrefix(whole[i:], mark) {
			mark = whole[i : i+1]
		}
		if !strings.Contains(whole, "_") && grouped.MatchString(strings.ReplaceAll(whole, mark, "_")) {
			whole = strings.ReplaceAll(whole, mark, "")
		} else {
			whole = "?"
		}
	}
	if strings.HasPrefix(whole, "-") || strings.HasPrefix(whole, "+") {
		whole = "?"
	}
	return r.number(n, json.Number(sign+whole+fraction))
}

// decimalComma reports whether locale writes one and a half as 1,5.
func decimalComma(locale string) (comma, known bool) {
	tag, err := language.Parse(locale)
	if err != nil || tag.IsRoot() {
		return false, false
	}
	return strings.Contains(message.NewPrinter(tag).Sprintf("%.1f", 1.5), ","), true
}
