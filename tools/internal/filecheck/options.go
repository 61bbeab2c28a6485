package filecheck

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
)

type options struct {
	checkFile        string
	inputFile        string
	prefixes         []string
	commentPrefixes  []string
	defaultPrefix    bool
	definitions      []string
	implicitNot      []string
	fullLines        bool
	strictWhitespace bool
	ignoreCase       bool
	varScope         bool
	allowEmpty       bool
	allowUnused      bool
	allowOverlap     bool
	verbose          bool
	dump             choice
	dumpFilter       choice
	dumpContext      int
}

// A choice is a flag with a list of values. If it is repeated, the earliest in the list wins.
type choice struct {
	values []string
	rank   int // counted from 1; 0 if the flag was not given
}

func (c *choice) value() string {
	if c.rank == 0 {
		return ""
	}
	return c.values[c.rank-1]
}

func (c *choice) set(value string) error {
	rank := slices.Index(c.values, value) + 1
	if rank == 0 {
		return fmt.Errorf("expected one of %v", c.values)
	}
	if c.rank == 0 || rank < c.rank {
		c.rank = rank
	}
	return nil
}

// parseFlags returns the arguments that are not flags, which may stand among them.
func (o *options) parseFlags(args []string, r *reporter) (operands []string, err error) {
	flags := flag.NewFlagSet("FileCheck", flag.ContinueOnError)
	flags.SetOutput(r.out)
	flags.Usage = func() {}
	each := func(list *[]string) func(string) error {
		return func(s string) error { *list = append(*list, s); return nil }
	}
	commaSeparated := func(list *[]string) func(string) error {
		return func(s string) error { *list = append(*list, strings.Split(s, ",")...); return nil }
	}
	o.dump.values = []string{"help", "always", "fail", "never"}
	o.dumpFilter.values = []string{"all", "annotation-full", "annotation", "error"}
	flags.StringVar(&o.inputFile, "input-file", "-", "the `file` to check")
	flags.Func("check-prefix", "read directives with this `prefix` (default CHECK)", each(&o.prefixes))
	flags.Func("check-prefixes", "a comma-separated `list` of prefixes", commaSeparated(&o.prefixes))
	flags.Func("comment-prefixes", "a `list` of prefixes that hide the rest of a line (default COM,RUN)", commaSeparated(&o.commentPrefixes))
	flags.Func("D", "define a variable: `NAME=text` or #NAME=expression", each(&o.definitions))
	flags.Func("implicit-check-not", "forbid this `pattern` between all matches", each(&o.implicitNot))
	flags.BoolVar(&o.fullLines, "match-full-lines", false, "make each match cover a whole line")
	flags.BoolVar(&o.strictWhitespace, "strict-whitespace", false, "tell spaces and tabs apart, and count them")
	flags.BoolVar(&o.ignoreCase, "ignore-case", false, "match letters in either case")
	flags.BoolVar(&o.varScope, "enable-var-scope", false, "forget variables without a $ at each label")
	flags.BoolVar(&o.allowEmpty, "allow-empty", false, "accept an empty input")
	flags.BoolVar(&o.allowUnused, "allow-unused-prefixes", false, "accept prefixes that no directive has")
	flags.BoolVar(&o.allowOverlap, "allow-deprecated-dag-overlap", false, "let the matches of -DAG directives overlap")
	flags.Func("dump-input", "`when` to print the annotated input: always, fail or never", o.dump.set)
	flags.Func("dump-input-filter", "which `lines` to dump: all, annotation or error", o.dumpFilter.set)
	flags.IntVar(&o.dumpContext, "dump-input-context", 5, "how many `lines` to dump around those")
	flags.BoolVar(&r.color, "color", r.color, "colour the messages")
	flags.BoolVar(&o.verbose, "v", false, "show every match")
	flags.BoolVar(&o.verbose, "vv", false, "the same as -v")

	args = separateDefinitions(flags, args)
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		operands = append(operands, flags.Arg(0))
	}
	if errors.Is(err, flag.ErrHelp) || o.dump.value() == "help" {
		r.printf("Usage: FileCheck [flags] CHECK-FILE < INPUT\n")
		flags.PrintDefaults()
		return nil, flag.ErrHelp
	}
	return operands, err
}

// separateDefinitions rewrites -DNAME=text as -D NAME=text, unless it is another flag's value.
func separateDefinitions(flags *flag.FlagSet, args []string) (separated []string) {
	isValue := false
	for _, arg := range args {
		name := strings.TrimLeft(arg, "-")
		isFlag := !isValue && name != arg
		if isFlag && len(name) > 1 && name[0] == 'D' {
			separated = append(separated, "-D", name[1:])
			continue
		}
		separated, isValue = append(separated, arg), false
		if f := flags.Lookup(name); isFlag && f != nil {
			valueName, _ := flag.UnquoteUsage(f)
			isValue = valueName != ""
		}
	}
	return separated
}

// settle takes the check file from the operands, supplies the default prefixes and checks them all.
func (o *options) settle(operands []string) error {
	if len(operands) != 1 {
		return fmt.Errorf("expected one check file, got %d; see --help", len(operands))
	}
	o.checkFile = operands[0]
	if o.defaultPrefix = o.prefixes == nil; o.defaultPrefix {
		o.prefixes = []string{"CHECK"}
	}
	if o.commentPrefixes == nil {
		o.commentPrefixes = []string{"COM", "RUN"}
	}
	all := slices.Concat(o.prefixes, o.commentPrefixes)
	for i, prefix := range all {
		if prefix == "" || span(prefix, isWordByte) != len(prefix) {
			return fmt.Errorf("prefix '%s' must be made of letters, digits, hyphens and underscores", prefix)
		}
		if slices.Contains(all[:i], prefix) {
			return fmt.Errorf("prefix '%s' must be unique among check and comment prefixes", prefix)
		}
	}
	return nil
}
