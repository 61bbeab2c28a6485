package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gollc/gollc/internal/backend/emit"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/rewrite"
)

// newCommand returns a command that has the flags of j.
func (j *job) newCommand(use, short, help string, run func(*cobra.Command) error) flagSet {
	s := flagSet{&cobra.Command{
		Use: use, Short: short, Args: cobra.ArbitraryArgs,
		ValidArgsFunction: cobra.FixedCompletions([]string{"ll", "bc"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, args []string) error {
			if j.wantsVersion {
				return printVersion(command.OutOrStdout())
			}
			j.input = standardStream
			if len(args) > 0 {
				j.input, j.others = args[0], args[1:]
			}
			return j.profiled(func() error { return run(command) })
		},
	}}
	s.SetFlagErrorFunc(flagError)
	setHelp(s.Command, help)
	flags := s.Flags()
	flags.BoolP("help", "h", false, "print this help")
	flags.BoolVar(&j.wantsVersion, "version", false, "print the version and the targets")
	flags.StringVar(&j.output, "o", "", "the output file; - for standard output")
	flags.StringVar(&j.Triple, "mtriple", "", "the target")
	s.complete("mtriple", []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "x86_64-apple-macos", "arm64-apple-macos", "nvptx64"})
	s.count("j", "how many functions to compile at once", func(n int) { j.Jobs = n })
	s.choice("parser", []string{"auto", "native", "llir"}, "which reader to use", func(word string) {
		j.Parser = map[string]irparse.Parser{"auto": irparse.Auto, "native": irparse.Native, "llir": irparse.LLIR}[word]
	})
	flags.BoolVar(&j.IgnoreOptNone, "ignore-optnone", false, "optimise functions that are marked optnone")
	flags.BoolVar(&j.TimePasses, "time-passes", false, "report the time spent in each stage")
	flags.StringVar(&j.cpuProfile, "cpuprofile", "", "write a profile for go tool pprof")
	j.addTargetFlags(s)
	j.addRewriteFlags(s)
	j.addPrintFlags(s)
	s.ignore("opaque-pointers", "enable-tbaa", "disable-verify")
	return s
}

// addTargetFlags adds llc's flags for the target. Tools pass them to opt too, whose costs depend on the processor.
func (j *job) addTargetFlags(s flagSet) {
	flags := s.Flags()
	flags.StringVar(&j.Arch, "march", "", "the architecture, in place of the triple's")
	s.complete("march", []string{"x86-64", "aarch64", "nvptx64"})
	flags.StringVar(&j.CPU, "mcpu", "", "the processor")
	s.list("mattr", "features to turn on or off", func(feature string) error {
		j.Features = strings.TrimPrefix(j.Features+","+feature, ",")
		return nil
	})
	s.choice("relocation-model", []string{"pic", "static", "dynamic-no-pic"}, "whether code is position-independent", func(model string) {
		j.Shared, j.Static = model == "pic", model != "pic"
	})
	models := []string{emit.SmallModel: "small", emit.MediumModel: "medium", emit.LargeModel: "large"}
	s.choice("code-model", models, "how far code and data may spread", func(model string) {
		j.CodeModel = emit.CodeModel(slices.Index(models, model))
	})
	s.choice("frame-pointer", []string{"all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"}, "which functions keep a frame pointer",
		func(policy string) { j.FramePointer = policy })
	s.choice("fp-contract", []string{"fast", "on", "off"}, "when to fuse a multiplication and an addition", func(mode string) { j.FPContract = mode })
	s.choice("x86-asm-syntax", []string{"att", "intel"}, "the dialect of x86 assembly", func(syntax string) { j.IntelSyntax = syntax == "intel" })
	flags.BoolVar(&j.NoSignedZeros, "enable-no-signed-zeros-fp-math", false, "ignore the sign of zero")
	flags.BoolVar(&j.FunctionSections, "function-sections", false, "give each function its own section")
	flags.BoolVar(&j.DataSections, "data-sections", false, "give each variable its own section")
	flags.BoolVar(&j.ShortPointers, "nvptx-short-ptr", false, "use 32-bit shared, constant and local pointers")
	flags.BoolVar(&j.RelaxedAtomics, "nvptx-relaxed-atomics", false, "make every atomicrmw relaxed, as CUDA's atomicAdd is")
}

func (j *job) addRewriteFlags(s flagSet) {
	s.Flags().BoolVar(&j.Rewrites.Stats, "stats", false, "count each rewrite")
	s.Flags().Func("remarks", "say where rewrites fired, or why not", func(pattern string) (err error) {
		j.Rewrites.Remarks, err = regexp.Compile(pattern)
		return err
	})
	s.Flags().Lookup("remarks").NoOptDefVal = "."
	s.list("disable-rewrite", "turn rewrites off by name", func(name string) error {
		j.Rewrites.Disabled = append(j.Rewrites.Disabled, rewrite.Name(name))
		return nil
	})
	s.count("rewrite-limit", "stop rewriting after so many", func(n int) { j.Rewrites.Limited, j.Rewrites.Limit = true, n })
}

func (j *job) addPrintFlags(s flagSet) {
	names := stageNames()
	for _, pass := range driver.Passes() {
		names = append(names, string(pass))
	}
	s.list("print-after", "print each function after these stages or passes", func(name string) error {
		j.Show = append(j.Show, driver.Stage(name))
		return checkWord(name, names)
	})
	s.complete("print-after", names)
	s.toggle("print-after-all", "print each function after every stage", func() error {
		j.Show = slices.Clone(driver.Stages[:])
		return nil
	})
	s.list("filter-print-funcs", "print only these functions", func(name string) error {
		j.Functions = append(j.Functions, strings.TrimPrefix(name, "@"))
		return nil
	})
}

func stageNames() (names []string) {
	for _, stage := range driver.Stages {
		names = append(names, string(stage))
	}
	return names
}
