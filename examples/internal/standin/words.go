package standin

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	opening = regexp.MustCompile(`(?i)^(?:(?:hi|hey|hello|ok|okay|now|also|and|then|actually|please|pls|(?:can|could|would|will) you|i(?: want|['’]d like| would like)(?: you)? to)[,!]? )+`)
	closing = regexp.MustCompile(`(?i)(?:[ .!?,]|,? please|, thanks|, thank you| for me)+$`)
	// A closing quote must end a word, so that an apostrophe is not one.
	quotation = regexp.MustCompile(`^["“„«「'‘](.*?)["”“»」'’](?:$|,? and (["“„«「'‘].*)|, ?(["“„«「'‘].*))`)
	markdown  = regexp.MustCompile("[\\\\`*_\\[\\]<>~]")
)

// bare returns the request in what a person typed.
func bare(words string) string {
	words = strings.Join(strings.Fields(words), " ")
	return closing.ReplaceAllString(opening.ReplaceAllString(words, ""), "")
}

// Items returns the texts in `"one", "two" and "three"`, in any kind of quotes.
// Anything else is one item, as it is, and quoted is false.
func Items(words string) (items []string, quoted bool) {
	for rest := words; rest != ""; {
		match := quotation.FindStringSubmatch(rest)
		if match == nil {
			return []string{words}, false
		}
		items, rest = append(items, match[1]), match[2]+match[3]
	}
	return items, len(items) > 0
}

// Unquote returns words without the quotes around them, if they have any.
func Unquote(words string) string {
	if items, _ := Items(words); len(items) == 1 {
		return items[0]
	}
	return words
}

// Escape keeps text from being read as Markdown.
func Escape(text string) string { return markdown.ReplaceAllString(text, `\$0`) }

// Quote returns text as a reply quotes it.
func Quote(text string) string { return "“" + Escape(text) + "”" }

// Matching returns the items that words name: those whose text is the same, but
// for case and punctuation, or else those that have all of the words.
func Matching[T any](items []T, text func(T) string, words string) []T {
	asked := wordsOf(words)
	var same, partly []T
	for _, item := range items {
		has := wordsOf(text(item))
		lacks := func(word string) bool {
			return !slices.ContainsFunc(has, func(whole string) bool { return whole == word || len(word) > 3 && strings.HasPrefix(whole, word) })
		}
		if slices.Equal(has, asked) {
			same = append(same, item)
		} else if len(asked) > 0 && !slices.ContainsFunc(asked, lacks) {
			partly = append(partly, item)
		}
	}
	if len(same) > 0 {
		return same
	}
	return partly
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}
