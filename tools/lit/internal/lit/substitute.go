package lit

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxNesting bounds recursion in conditions and substitutions.
const maxNesting = 1000

var (
	lineReference = regexp.MustCompile(`%%|%\(line *(?:([-+]) *(\d+))?\)`)
	definition    = regexp.MustCompile(`^(%\{[A-Za-z_][-\w:]*\})\s*=\s*(.*)$`)
)

// substituteLine replaces %(line), %(line+n) and %(line-n).
func substituteLine(text string, line int) string {
	return lineReference.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "%%" {
			return reference
		}
		groups := lineReference.FindStringSubmatch(reference)
		offset, _ := strconv.Atoi(groups[1] + groups[2]) // 0 if there is none
		return strconv.Itoa(line + offset)
	})
}

// substitutions give the words that begin with % their meaning.
type substitutions struct {
	paths   []namedPath
	macros  map[string]string // expanded where they are used
	depth   int
	command strings.Builder
}

type namedPath struct{ name, path string }

func newSubstitutions(test, dir string) *substitutions {
	folder, base := filepath.Dir(test), filepath.Base(test)
	temp := filepath.Join(dir, base+".tmp")
	return &substitutions{
		paths: []namedPath{
			{"%s", test}, {"%S", folder}, {"%p", folder}, {"%t", temp}, {"%T", dir}, {"%basename_t", base},
			{"%/s", test}, {"%/S", folder}, {"%/p", folder}, {"%/t", temp}, {"%/T", dir},
		},
		macros: map[string]string{"%{pathsep}": ":", "%{fs-sep}": "/", "%ptxas-verify": "ptxas -c -o %t.cubin -"},
	}
}

func (s *substitutions) define(text string, again bool) error {
	groups := definition.FindStringSubmatch(text)
	if groups == nil {
		return errors.New("expected %{name} = text")
	}
	name := groups[1]
	if _, defined := s.macros[name]; defined && !again {
		return fmt.Errorf("%s is already defined; use a REDEFINE line", name)
	} else if !defined && again {
		return fmt.Errorf("%s is not defined; use a DEFINE line", name)
	}
	s.macros[name] = groups[2]
	return nil
}

func (s *substitutions) expand(text string) (string, error) {
	s.command.Reset()
	_, err := s.write(text, true, false)
	return s.command.String(), err
}

// write adds text to the command, or only skips it if it is not live. In a
// branch of %if it stops after the closing %} and returns the rest.
func (s *substitutions) write(text string, live, inBranch bool) (rest string, err error) {
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > maxNesting {
		return "", errors.New("a substitution is defined in terms of itself")
	}
	for text != "" && err == nil {
		n := 1
		switch {
		case inBranch && strings.HasPrefix(text, "%}"):
			return text[2:], nil
		case strings.HasPrefix(text, "%if "):
			text, err = s.writeIf(text[len("%if "):], live)
			continue
		case strings.HasPrefix(text, "%%"):
			n = 2
		case text[0] == '%' && live:
			var replaced bool
			if text, replaced, err = s.writeName(text); replaced {
				continue
			}
		}
		if live {
			s.command.WriteByte(text[0])
		}
		text = text[n:]
	}
	if inBranch && err == nil {
		err = errors.New("a branch of %if has no closing %}")
	}
	return "", err
}

// writeIf handles `condition %{ text %} %else %{ text %}`.
func (s *substitutions) writeIf(text string, live bool) (rest string, err error) {
	condition, rest, ok := strings.Cut(text, "%{")
	if !ok {
		return "", errors.New("%if has no %{")
	}
	holds, _, err := evaluate(strings.TrimSpace(condition))
	if err != nil {
		return "", err
	}
	if rest, err = s.write(rest, live && holds, true); err != nil {
		return "", err
	}
	otherwise, ok := strings.CutPrefix(strings.TrimSpace(rest), "%else")
	if !ok {
		return rest, nil
	}
	if otherwise, ok = strings.CutPrefix(strings.TrimSpace(otherwise), "%{"); !ok {
		return "", errors.New("%else has no %{")
	}
	return s.write(otherwise, live && !holds, true)
}

// writeName replaces the macro or path that text starts with, if there is one.
func (s *substitutions) writeName(text string) (rest string, replaced bool, err error) {
	for name, value := range s.macros {
		if rest, ok := strings.CutPrefix(text, name); ok {
			_, err := s.write(value, true, false)
			return rest, true, err
		}
	}
	for _, p := range s.paths {
		if rest, ok := strings.CutPrefix(text, p.name); ok {
			// Closing any open quotation keeps a path with odd characters one word wherever it stands.
			path := quote(p.path)
			if path != p.path {
				open := openQuote(s.command.String())
				path = open + path + open
			}
			s.command.WriteString(path)
			return rest, true, nil
		}
	}
	return text, false, nil
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // fails only on NUL, which no path holds
	return quoted
}

// openQuote returns the quotation mark that is open at the end of a command, if any.
func openQuote(command string) (open string) {
	for i := 0; i < len(command); i++ {
		switch c := command[i : i+1]; {
		case c == open:
			open = ""
		case c == `\` && open != "'":
			i++
		case open == "" && (c == "'" || c == `"`):
			open = c
		}
	}
	return open
}
