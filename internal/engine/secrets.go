package engine

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-eval/assay/internal/prose"
)

// secrets remembers what was taken from the environment, to keep it out of all that
// leaves the package. Servers and programs echo what they are sent, so this is done
// to their words, before those are shortened or quoted.
//
// An error shows no variable's value. Hits lose only credentials, since a variable
// may as well hold the name of an index, which documents are free to mention.
//
// It changes only while an engine is opened.
type secrets struct {
	all, credentials []secret // longest first
	settings         []string // the values that may decide what the answers are
}

// A secret is one spelling of a value, and what to show in its place.
type secret struct{ text, mask string }

// shortestCredential is the length below which a value would turn up in documents
// by chance, where masking it would spoil the text and give the value away.
const shortestCredential = 8

var credentialWords = pattern(`(?i)key|token|secret|pass|pwd|auth|bearer|cred|cookie|session|signature`)

// lookUp returns a variable's value. It is a credential if its name or its label,
// which is the word that introduces it, says so.
func (s *secrets) lookUp(name, label string) (string, error) {
	value, ok := os.LookupEnv(name)
	if value = strings.TrimRight(value, "\r\n"); !ok || value == "" { // CI gives "" for a secret that it withholds
		return "", fmt.Errorf("the environment variable %s is not set, or is empty; export it", name)
	}
	s.add(value, "${"+name+"}", credentialWords().MatchString(name+" "+label))
	if label != passwordLabel {
		s.settings = append(s.settings, value)
	}
	return value, nil
}

// passwordLabel marks what only proves who is asking. A run can resume after it changes.
const passwordLabel = "(password)"

func (s *secrets) add(value, mask string, isCredential bool) {
	if value == "" {
		return
	}
	quoted, inJSON := strconv.Quote(value), escapeJSON(value)
	for _, text := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), escapeURL(value), escapeXML(value),
		quoted[1 : len(quoted)-1], inJSON, strings.ReplaceAll(inJSON, "/", `\/`),
		strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`).Replace(inJSON),
	} {
		s.all = insert(s.all, secret{text, mask})
		if isCredential && len(value) >= shortestCredential {
			s.credentials = insert(s.credentials, secret{text, mask})
		}
	}
}

func insert(list []secret, s secret) []secret {
	if slices.ContainsFunc(list, func(other secret) bool { return other.text == s.text }) {
		return list
	}
	list = append(list, s)
	slices.SortStableFunc(list, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })
	return list
}

func mask(text string, list []secret) string {
	if !slices.ContainsFunc(list, func(s secret) bool { return strings.Contains(text, s.text) }) {
		return text
	}
	var pairs []string
	for _, s := range list {
		pairs = append(pairs, s.text, s.mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// quote returns words from outside as one short line that is fit for an error.
func (s *secrets) quote(text string) string {
	const length = 240
	return prose.Clip(strings.Join(strings.Fields(prose.Clip(mask(text, s.all), 8*length)), " "), length)
}

// clean returns a part of a hit without credentials.
func (s *secrets) clean(text string) string { return mask(text, s.credentials) }
