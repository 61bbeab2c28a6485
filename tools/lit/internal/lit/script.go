package lit

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A script is what a test file asks for.
type script struct {
	path        string
	commands    []command
	xfail       bool
	unsupported string   // the line that rules the test out here
	missing     []string // the programs which that line wants
}

// A command is a RUN line, with its continuations and after substitution.
type command struct {
	line int
	text string
}

func (c command) parse() (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(c.text), "")
}

// A keyword starts a line that lit reads.
type keyword string

const (
	runKeyword         keyword = "RUN:"
	defineKeyword      keyword = "DEFINE:"
	redefineKeyword    keyword = "REDEFINE:"
	requiresKeyword    keyword = "REQUIRES:"
	unsupportedKeyword keyword = "UNSUPPORTED:"
	xfailKeyword       keyword = "XFAIL:"
	endKeyword         keyword = "END."
)

// An entry is a keyword and the text after it.
type entry struct {
	line    int
	keyword keyword
	text    string
}

// cutKeyword finds the first keyword in a line, wherever it stands.
func cutKeyword(line string) (found keyword, rest string) {
	first := len(line)
	for _, k := range [...]keyword{runKeyword, defineKeyword, redefineKeyword, requiresKeyword, unsupportedKeyword, xfailKeyword, endKeyword} {
		if i := strings.Index(line, string(k)); i >= 0 && i < first {
			first, found, rest = i, k, line[i+len(k):]
		}
	}
	return found, strings.TrimSpace(rest)
}

// lineEnding returns what ends a text's lines. A lone CR does so only where there is no LF.
func lineEnding(text string) string {
	switch {
	case strings.Contains(text, "\r\n"):
		return "\r\n"
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		return "\r"
	}
	return "\n"
}

const byteOrderMark = "\ufeff"

// normalize drops a byte-order mark, and ends each line with LF.
func normalize(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), lineEnding(text), "\n")
}

// readEntries joins each line that ends in a backslash to the next with the same keyword.
func readEntries(path string) ([]entry, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var entries []entry
	continued, number := false, 0
	for line := range strings.Lines(normalize(string(text))) {
		number++
		keyword, rest := cutKeyword(line)
		if strings.Contains(rest, "\r") {
			return nil, fmt.Errorf("%s:%d: error: the line holds a carriage return; end all lines in the same way", path, number)
		}
		if keyword == endKeyword && rest == "" || continued && keyword != "" && keyword != entries[len(entries)-1].keyword {
			break
		}
		if keyword == "" || keyword == endKeyword {
			continue
		}
		if !continued {
			entries = append(entries, entry{line: number, keyword: keyword})
		}
		rest, continued = strings.CutSuffix(substituteLine(rest, number), `\`)
		last := &entries[len(entries)-1]
		last.text = strings.TrimSpace(last.text + " " + rest)
	}
	if continued {
		last := entries[len(entries)-1]
		return nil, fmt.Errorf(`%s:%d: error: the line ends in \, but no %s line continues it`, path, last.line, last.keyword)
	}
	return entries, nil
}

// readScript reads the test at an absolute path, whose temporary files go in dir.
func readScript(path, dir string) (*script, error) {
	entries, err := readEntries(path)
	if err != nil {
		return nil, err
	}
	s := &script{path: path}
	subs := newSubstitutions(path, dir)
	var commandError error // of no account in a test that is meant for somewhere else
	for _, e := range entries {
		located := func(err error) error { return fmt.Errorf("%s:%d: error: %s %w", path, e.line, e.keyword, err) }
		switch e.keyword {
		case runKeyword:
			if err := s.addCommand(e, subs); err != nil {
				commandError = errors.Join(commandError, located(err))
			}
		case defineKeyword, redefineKeyword:
			err = subs.define(e.text, e.keyword == redefineKeyword)
		default:
			err = s.addConditions(e)
		}
		if err != nil {
			return nil, located(err)
		}
	}
	if len(s.commands) == 0 {
		return nil, fmt.Errorf("%s: error: the test has no RUN line; files that tests only read belong in a folder named Inputs", path)
	}
	if s.unsupported != "" {
		return s, nil
	}
	return s, commandError
}

func (s *script) addCommand(e entry, subs *substitutions) error {
	text, err := subs.expand(e.text)
	c := command{e.line, text}
	s.commands = append(s.commands, c)
	if err == nil {
		_, err = c.parse()
	}
	return err
}

func (s *script) addConditions(e entry) error {
	for text := range strings.SplitSeq(e.text, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		if e.keyword == xfailKeyword && text == "*" {
			s.xfail = true
			continue
		}
		holds, missing, err := evaluate(text)
		switch {
		case err != nil:
			return err
		case e.keyword == xfailKeyword:
			s.xfail = s.xfail || holds
		case e.keyword == unsupportedKeyword && holds, e.keyword == requiresKeyword && !holds:
			s.unsupported = string(e.keyword) + " " + e.text
			s.missing = append(s.missing, missing...)
		}
	}
	return nil
}
