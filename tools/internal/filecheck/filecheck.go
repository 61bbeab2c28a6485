// Package filecheck checks text against the CHECK lines of a file.
//
// It takes the flags of LLVM's FileCheck and gives the same verdicts; only the
// messages differ. The whole check file is parsed into steps (directive.go,
// pattern.go, number.go) before any is matched (check.go, dag.go). Explaining a
// failure (explain.go, diff.go, dump.go) never changes a verdict. There is no global
// state, so that lit can run many checks in one process.
package filecheck

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
)

// A Status is an exit code.
type Status uint8

const (
	Passed  Status = iota
	Failed         // the input does not match, or a flag is unknown
	Invalid        // the check file is wrong, or a file cannot be read
)

// A Command is one run of FileCheck.
type Command struct {
	Args   []string // without the program's name
	Dir    string   // what relative paths start from; empty for the working directory
	Stdin  io.Reader
	Stderr io.Writer
	Color  bool // the default for --color
}

// Run checks the input and explains any failure.
func (cmd Command) Run() Status {
	out := bufio.NewWriter(cmd.Stderr)
	defer out.Flush()
	r := &reporter{out: out, color: cmd.Color}
	o := new(options)
	operands, err := o.parseFlags(cmd.Args, r)
	if errors.Is(err, flag.ErrHelp) {
		return Passed
	} else if err != nil {
		return Failed
	}

	passed, err := cmd.check(o, operands, r)
	if located, ok := errors.AsType[*syntaxError](err); ok {
		r.at(located.at, fault, located.message)
	} else if err != nil {
		r.say(fault, err.Error())
	}
	switch {
	case err != nil:
		return Invalid
	case !passed:
		return Failed
	}
	return Passed
}

func (cmd Command) check(o *options, operands []string, r *reporter) (passed bool, err error) {
	if err := o.settle(operands); err != nil {
		return false, err
	}
	p := &parser{options: o, report: r, variables: map[string]*variable{}, fragments: map[fragmentKey]*regex.Fragment{}}
	for _, definition := range o.definitions {
		if err := p.define(definition); err != nil {
			return false, fmt.Errorf("-D%s: %w", definition, err)
		}
	}
	predefined := slices.Collect(maps.Values(p.variables))
	checks, err := cmd.read(o.checkFile, o)
	if err != nil {
		return false, err
	}
	steps, err := p.parseFile(checks)
	if err != nil {
		return false, err
	}
	input, err := cmd.read(o.inputFile, o)
	if err != nil {
		return false, err
	}
	if input.text == "" && !o.allowEmpty {
		return false, fmt.Errorf("'%s' is empty; add --allow-empty if it should be", input.name)
	}

	c := &checker{options: o, report: r, input: input, matcher: regex.NewMatcher(input.text, o.ignoreCase), locals: predefined}
	c.marks = make([]mark, 0, len(steps))
	passed = c.run(steps)
	if dump := o.dump.value(); dump == "always" || dump == "fail" && !passed {
		c.writeDump()
	} else if o.verbose {
		c.writeMatches()
	}
	for _, s := range [...]*source{checks, input} {
		if !passed && s.hasOnlyCarriageReturns() {
			r.say(note, fmt.Sprintf("'%s' ends its lines in lone carriage returns, so it counts as one line; use LF or CRLF", s.name))
		}
	}
	return passed, nil
}

// A Request is what a command would check, for tools that write CHECK lines.
type Request struct {
	CheckFile string
	Prefixes  []string
	Input     string
}

// Request reads the command's flags and input, and checks nothing.
func (cmd Command) Request() (Request, error) {
	o := new(options)
	operands, err := o.parseFlags(cmd.Args, &reporter{out: io.Discard})
	if err == nil {
		err = o.settle(operands)
	}
	if err != nil {
		return Request{}, err
	}
	input, err := cmd.read(o.inputFile, o)
	return Request{cmd.path(o.checkFile), o.prefixes, input.original}, err
}

func (cmd Command) path(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(cmd.Dir, name)
}

func (cmd Command) read(name string, o *options) (*source, error) {
	var contents []byte
	var err error
	if name == "-" {
		name = "<stdin>"
		contents, err = io.ReadAll(cmd.Stdin)
	} else {
		contents, err = os.ReadFile(cmd.path(name))
	}
	return newSource(name, string(contents), o.strictWhitespace), err
}
