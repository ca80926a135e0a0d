// Package text holds every built-in sentence that a person or a model reads.
//
// Each file in catalog/ maps a key to its sentence in each language. Keys
// start with their file's name. Languages other than English are
// model-translated.
package text

import (
	"embed"
	"encoding/json"
	"maps"
	"strings"
	"sync"

	"golang.org/x/text/language"
)

// Languages are those that every sentence has. The first is the default.
var Languages = []string{"en", "zh", "es", "fr", "de", "ja", "ar"}

//go:embed catalog/*.json
var files embed.FS

var catalog = sync.OnceValue(func() map[string]map[string]string {
	all := map[string]map[string]string{}
	entries, _ := files.ReadDir("catalog") // embedded, so it is there
	for _, entry := range entries {
		data, _ := files.ReadFile("catalog/" + entry.Name())
		var area map[string]map[string]string
		if err := json.Unmarshal(data, &area); err != nil {
			panic("text: " + entry.Name() + ": " + err.Error())
		}
		maps.Copy(all, area)
	}
	return all
})

// A Printer gives sentences in one locale. The zero Printer gives English.
type Printer struct {
	locale, language string
	override         func(locale, key string) string
}

// For returns the Printer of a BCP 47 locale. If override is not nil, it is
// asked first, and returns "" to leave a sentence as it is. It gets the locale
// in one spelling, such as pt-BR for pt_br, and en for none.
func For(locale string, override func(locale, key string) string) Printer {
	p := Printer{locale: Languages[0], override: override}
	if locale == "" {
		return p
	}
	tag, err := language.Parse(locale)
	base, _ := tag.Base()
	p.language = base.String()
	if override != nil && err == nil {
		p.locale = tag.String()
	}
	return p
}

// Say returns the built-in sentence key. Pairs are a placeholder's name, then
// its value: Say("chat.long", "max", "4000") fills {max}.
func (p Printer) Say(key string, pairs ...string) string {
	sentence := p.overridden(key)
	if sentence == "" {
		byLanguage := catalog()[key]
		if sentence = byLanguage[p.language]; sentence == "" {
			sentence = byLanguage[Languages[0]]
		}
	}
	if len(pairs) == 0 {
		return sentence
	}
	braced := make([]string, len(pairs))
	for i := 0; i+1 < len(pairs); i += 2 {
		braced[i], braced[i+1] = "{"+pairs[i]+"}", pairs[i+1]
	}
	return strings.NewReplacer(braced...).Replace(sentence)
}

// Own returns one of the host's own labels, translated if the host does so.
func (p Printer) Own(label string) string {
	if translated := p.overridden(label); translated != "" {
		return translated
	}
	return label
}

// All returns the sentences whose keys have one of the prefixes, by key.
func (p Printer) All(prefixes ...string) map[string]string {
	all := map[string]string{}
	for key := range catalog() {
		for _, prefix := range prefixes {
			if strings.HasPrefix(key, prefix) {
				all[key] = p.Say(key)
			}
		}
	}
	return all
}

func (p Printer) overridden(key string) (sentence string) {
	if p.override == nil || key == "" {
		return ""
	}
	// The built-in sentence is a sound answer when the host's hook panics.
	defer func() { _ = recover() }()
	return p.override(p.locale, key)
}
