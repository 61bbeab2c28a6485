package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/opt"
)

// optJob is `gollc opt`, which stands in for opt.
type optJob struct {
	job
	passes   []string
	layout   string
	noOutput bool
	prove    bool
}

func newOptCommand(log *reporter) *cobra.Command {
	j := &optJob{job: job{log: log}}
	s := j.newCommand("opt", "Run the middle end and print IR", optHelp, j.run)
	flags := s.Flags()
	add := func(pipeline string) error {
		j.passes = append(j.passes, pipeline)
		return nil
	}
	flags.Func("passes", "the passes to run", add)
	flags.Func("p", "the same as -passes", add)
	s.complete("passes", opt.PassNames())
	s.choice("O", []string{"0", "1", "2", "3", "s", "z"}, "run the whole middle end", func(level string) {
		j.passes = append(j.passes, "default<O"+level+">")
	})
	for _, name := range opt.PassNames() {
		s.toggle(name, "the old spelling of -passes="+name, func() error { return add(name) })
		flags.Lookup(name).Hidden = true
	}
	flags.StringVar(&j.layout, "data-layout", "", "a data layout in place of the module's")
	flags.BoolVar(&j.noOutput, "disable-output", false, "write nothing")
	flags.BoolVar(&j.Verify, "verify-each", false, "check the result of the passes")
	flags.BoolVar(&j.prove, "verify-rewrites", false, "have z3 prove what the passes did")
	s.ignore("S", "f", "tbaa", "basic-aa", "scoped-noalias-aa", "enable-new-pm")
	return s.Command
}

func (j *optJob) run(command *cobra.Command) error {
	pipeline, err := opt.ParsePipeline(strings.Join(j.passes, ","))
	if err != nil {
		return err
	}
	j.output = cmp.Or(j.output, standardStream)
	result, err := j.process("", func(in driver.Input) (*driver.Result, error) {
		return driver.Optimize(command.Context(), in, j.Config, pipeline, j.layout)
	})
	j.log.report(result, j.Rewrites.Stats)
	if err == nil && j.prove {
		err = j.verifyRewrites(command.Context(), pipeline)
	}
	if err != nil || j.noOutput {
		return err
	}
	return j.write(j.output, result.Output)
}
