// Lit runs tests that carry their own commands in RUN lines, as LLVM's lit
// does, and can rewrite their CHECK lines. See docs/lit.md.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gollc/gollc/tools/lit/internal/lit"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

type options struct {
	suite             lit.Suite
	gollc, junit      string
	filter, filterOut string
	seconds           float64
	update            bool
}

var errTestsFailed = errors.New("some tests failed")

func main() {
	o := options{suite: lit.Suite{Out: os.Stdout, Progress: term.IsTerminal(int(os.Stdout.Fd()))}}
	cmd := &cobra.Command{
		Use:           "lit [flags] FILE|FOLDER...",
		Short:         "Run the RUN lines of tests, with llc as gollc and opt as gollc opt",
		Args:          cobra.MinimumNArgs(1),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          func(cmd *cobra.Command, paths []string) error { return o.run(cmd.Context(), paths) },
	}
	flags := cmd.Flags()
	flags.IntVarP(&o.suite.Workers, "workers", "j", runtime.GOMAXPROCS(0), "how many tests to run at once")
	flags.BoolVarP(&o.suite.Verbose, "verbose", "v", false, "show the commands and output of failing tests")
	flags.BoolVarP(&o.suite.ShowAll, "show-all", "a", false, "show the commands and output of all tests")
	flags.BoolP("succinct", "s", true, "name only the failing tests, as is always done without -a")
	flags.StringVar(&o.filter, "filter", "", "run only tests whose path matches this `regex`")
	flags.StringVar(&o.filterOut, "filter-out", "", "leave out tests whose path matches this `regex`")
	flags.Float64Var(&o.seconds, "timeout", 120, "the `seconds` that one test may take; 0 for no limit")
	flags.StringVar(&o.junit, "xunit-xml-output", "", "write JUnit XML to this `file`")
	flags.BoolVar(&o.update, "update", false, "rewrite the CHECK lines of each function first")
	flags.StringVar(&o.gollc, "gollc", "", "the compiler's `path` (default: built from source within its module, else found on PATH)")

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := cmd.ExecuteContext(ctx)
	stop()
	if errors.Is(err, errTestsFailed) {
		os.Exit(1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "lit: error:", err)
		os.Exit(2)
	}
}

func (o *options) run(ctx context.Context, paths []string) error {
	if o.suite.Workers < 1 {
		return errors.New("-j must be at least 1")
	}
	tests, err := o.selectTests(paths)
	if err != nil {
		return err
	}
	runner, err := o.newRunner(ctx)
	if err != nil {
		return err
	}
	o.suite.Run = runner.Run
	if o.update {
		o.suite.Run = runner.Update
	}
	results := o.suite.RunAll(ctx, tests)
	if o.junit != "" {
		var report bytes.Buffer
		if err := errors.Join(lit.WriteJUnit(&report, results), os.WriteFile(o.junit, report.Bytes(), 0o666)); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(results, func(r lit.Result) bool { return r.Status.Failed() }) {
		return errTestsFailed
	}
	return context.Cause(ctx)
}

func (o *options) selectTests(paths []string) (tests []string, err error) {
	wanted, errWanted := regexp.Compile(o.filter)
	unwanted, errUnwanted := regexp.Compile(o.filterOut)
	if err := errors.Join(errWanted, errUnwanted); err != nil {
		return nil, err
	}
	for _, path := range paths {
		found, err := lit.Discover(path)
		if err != nil {
			return nil, err
		}
		for _, test := range found {
			if wanted.MatchString(test) && (o.filterOut == "" || !unwanted.MatchString(test)) {
				tests = append(tests, test)
			}
		}
	}
	if len(tests) == 0 {
		return nil, errors.New("found no tests")
	}
	return tests, nil
}

func (o *options) newRunner(ctx context.Context) (*lit.Runner, error) {
	r := &lit.Runner{Gollc: "gollc", FileCheck: "filecheck", Timeout: time.Duration(o.seconds * float64(time.Second))}
	if o.gollc != "" {
		path, err := exec.LookPath(o.gollc)
		if err == nil {
			r.Gollc, err = filepath.Abs(path)
		}
		return r, err
	}
	module, _ := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Path}} {{.Dir}}").Output() // empty outside a module
	if root, ok := strings.CutPrefix(strings.TrimSpace(string(module)), "github.com/gollc/gollc "); ok {
		return r, r.Build(ctx, root)
	}
	return r, nil
}
