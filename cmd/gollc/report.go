package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/rewrite"
)

// style is a terminal's escape sequence, without its frame.
type style string

const (
	bold    style = "1"
	red     style = "1;31"
	green   style = "1;32"
	blue    style = "1;34"
	magenta style = "1;35"
)

// reporter writes everything that is not the output.
type reporter struct {
	program string
	out     *os.File
	colour  bool
}

func newReporter(program string, out *os.File) *reporter {
	return &reporter{program, out, os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && term.IsTerminal(int(out.Fd()))}
}

func (r *reporter) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(r.out, format, args...) // there is nowhere else to complain
}

func (r *reporter) paint(s style, text string) string {
	if !r.colour {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

func (r *reporter) message(place string, s style, severity, text string) {
	r.printf("%s %s %s\n", r.paint(bold, place+":"), r.paint(s, severity+":"), text)
}

func (r *reporter) failure(err error) {
	if d, ok := errors.AsType[*driver.Diagnostic](err); ok {
		r.message(d.Place(), red, string(d.Severity), d.Message)
		if line, caret := d.Excerpt(); line != "" {
			r.printf("%s\n%s\n", line, r.paint(green, caret))
		}
		return
	}
	r.message(r.program, red, "error", err.Error())
	if bug, ok := errors.AsType[*driver.InternalError](err); ok {
		if os.Getenv("GOLLC_TRACE") != "" {
			r.printf("%s", bug.Stack)
		}
		r.printf("This is a bug in gollc. Please report it with the input, the command line, and what\n" +
			"the same command prints with GOLLC_TRACE=1 in its environment.\n")
	}
}

// report writes what a run has to say beside its output and its error.
func (r *reporter) report(result *driver.Result, stats bool) {
	for _, warning := range result.Warnings {
		r.message(r.program, magenta, "warning", warning)
	}
	for _, s := range result.Snapshots {
		r.printf("; *** @%s after %s ***\n%s\n", s.Function, s.Stage, s.Text)
	}
	for _, remark := range result.Remarks {
		r.message(remark.Place(), blue, string(remark.Severity), remark.Message)
	}
	if stats {
		r.counts(result.Counts)
	}
	if result.Times != nil {
		r.times(result.Times)
	}
}

func (r *reporter) counts(counts map[rewrite.Name]int) {
	mostFirst := func(a, b rewrite.Name) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(counts), mostFirst) {
		r.printf("%8d %s\n", counts[name], name)
	}
}

func (r *reporter) times(times map[driver.Stage]time.Duration) {
	var total time.Duration
	for _, spent := range times {
		total += spent
	}
	row := func(name driver.Stage, spent time.Duration) {
		r.printf("%10.1f ms %5.1f%%  %s\n", 1000*spent.Seconds(), 100*spent.Seconds()/max(total, 1).Seconds(), name)
	}
	for _, stage := range append([]driver.Stage{driver.StageModule}, driver.Stages[:]...) {
		spent, ran := times[stage]
		var parts []driver.Stage
		if stage == driver.StageSimplify {
			parts = slices.DeleteFunc(driver.Passes(), func(pass driver.Stage) bool { return times[pass] == 0 })
		}
		for _, part := range parts {
			spent += times[part]
		}
		if ran {
			row(stage, spent)
		}
		for _, part := range parts {
			row("  "+part, times[part])
		}
	}
	row("total, over all workers", total)
}
