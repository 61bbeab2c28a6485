package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/opt"
	"github.com/gollc/gollc/internal/view"
)

// fileType is the value of -filetype.
type fileType string

const (
	assemblyFile fileType = "asm"
	objectFile   fileType = "obj"
	noFile       fileType = "null"
)

// compileJob is the main command, which stands in for llc.
type compileJob struct {
	job
	fileType  fileType
	assembler string
	fallback  string // the assembler for what gollc's own does not take
	libdevice string
	verbose   bool

	dumpHTML, viewDAG string // the name of a function
}

func (j *compileJob) setLevel(name string) {
	level, _ := opt.LevelNamed(name)
	j.OptLevel, j.SizeLevel = int(level), opt.O0
	if level > opt.O3 {
		j.OptLevel, j.SizeLevel = 2, level
	}
}

func newCompileCommand(log *reporter) *cobra.Command {
	j := &compileJob{job: job{log: log}, fileType: assemblyFile}
	j.OptLevel = 2
	s := j.newCommand("gollc", "Compile LLVM IR to assembly", compileHelp, j.run)
	flags := s.Flags()
	s.choice("O", []string{"0", "1", "2", "3", "s", "z"}, "how hard to optimise", j.setLevel)
	s.choice("filetype", []string{"asm", "obj", "null"}, "what to write", func(word string) { j.fileType = fileType(word) })
	flags.StringVar(&j.assembler, "assembler", "", "an outside assembler to make the object file")
	flags.StringVar(&j.fallback, "fallback-assembler", "", "the same, only for assembly that gollc's own does not take")
	flags.BoolVar(&j.AddressSignificance, "addrsig", false, "tell the linker which addresses matter, in an ELF object")
	flags.StringVar(&j.libdevice, "libdevice", "", "CUDA's libdevice, as bitcode or text")
	flags.BoolVar(&j.verbose, "asm-verbose", true, "write comments")
	flags.BoolVar(&j.Verify, "verify-machineinstrs", false, "check each stage's result")
	s.choice("stop-after", stageNames(), "write the functions as a stage leaves them", func(name string) { j.StopAfter = driver.Stage(name) })
	flags.StringVar(&j.dumpHTML, "dump-html", "", "write FUNC.html, with every stage of a function")
	flags.StringVar(&j.viewDAG, "view-dag", "", "write FUNC.dot, a function's DAG for Graphviz")
	s.ignore("global-isel", "fast-isel", "dwarf-directory", "asm-show-inst", "relax-elf-relocations", "x86-relax-relocations",
		"enable-unsafe-fp-math", "enable-no-nans-fp-math", "enable-no-infs-fp-math", "enable-no-trapping-fp-math", "enable-misched", "disable-post-ra")
	s.count("global-isel-abort", "accepted for LLVM's sake; changes nothing", func(int) {})
	flags.Lookup("global-isel-abort").Hidden = true
	return s.Command
}

func (j *compileJob) run(command *cobra.Command) error {
	if j.CPU == "help" || j.Features == "help" {
		return j.listChoices(command.OutOrStdout())
	}
	j.Terse = !j.verbose
	if j.StopAfter != "" && j.fileType == objectFile {
		return errors.New("-stop-after leaves nothing to assemble; drop -filetype=obj")
	}
	j.dumpHTML, j.viewDAG = strings.TrimPrefix(j.dumpHTML, "@"), strings.TrimPrefix(j.viewDAG, "@")
	j.Follow = cmp.Or(j.dumpHTML, j.viewDAG)
	if j.dumpHTML != "" && j.viewDAG != "" && j.dumpHTML != j.viewDAG {
		return errors.New("-dump-html and -view-dag must name the same function")
	}
	if j.output == "" {
		j.output = j.defaultOutput()
	}
	j.Object = j.fileType == objectFile && j.assembler == ""
	result, err := j.compile(command.Context())
	j.log.report(result, j.Rewrites.Stats)
	if result.Story != nil {
		err = cmp.Or(err, j.writeViews(result.Story)) // they may explain an error
	}
	switch {
	case err != nil && result.NeedsAssembler:
		result.Output, err = j.assembleElsewhere(command.Context(), result.Triple, err)
	case err == nil && (result.NeedsAssembler || j.fileType == objectFile && !j.Object):
		result.Output, err = runAssembler(cmp.Or(j.assembler, j.fallback), result, os.Stderr)
	}
	if err != nil || j.fileType == noFile {
		return err
	}
	return j.write(j.output, result.Output)
}

func (j *compileJob) compile(ctx context.Context) (*driver.Result, error) {
	return j.process(j.libdevice, func(in driver.Input) (*driver.Result, error) { return driver.Compile(ctx, in, j.Config) })
}

// defaultOutput names the output as llc does: a.ll gives a.s or a.o beside it.
func (j *compileJob) defaultOutput() string {
	if j.input == standardStream || j.fileType == noFile || j.StopAfter != "" {
		return standardStream
	}
	stem := j.input
	if extension := filepath.Ext(stem); extension == ".ll" || extension == ".bc" {
		stem = strings.TrimSuffix(stem, extension)
	}
	if j.fileType == objectFile {
		return stem + ".o"
	}
	return stem + ".s"
}

// writeViews writes into the current folder, under as much of the function's name as is safe there.
func (j *compileJob) writeViews(story *view.Story) error {
	const maxLength = 100
	stem := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return r
	}, story.Function[:min(len(story.Function), maxLength)])
	for _, file := range []struct{ flag, name, text string }{
		{j.dumpHTML, stem + ".html", story.HTML()}, {j.viewDAG, stem + ".dot", story.Dot()},
	} {
		if file.flag == "" || file.text == "" {
			continue
		}
		if err := j.write(file.name, driver.Text{[]byte(file.text)}); err != nil {
			return err
		}
		j.log.message(j.log.program, blue, "note", "wrote "+file.name)
	}
	return nil
}

// listChoices answers -mcpu=help and -mattr=help alike, as llc does.
func (j *compileJob) listChoices(w io.Writer) error {
	t, err := j.ChooseTriple("")
	if err != nil {
		return err
	}
	target, err := driver.TargetFor(t)
	if err != nil {
		return err
	}
	const answer = `Available CPUs for %[1]s:

  %[2]s

Available features for %[1]s:

  %[3]s

+feature turns one on and -feature turns it off, as in -mattr=+a,-b.
`
	known := target.Catalogue()
	_, err = fmt.Fprintf(w, answer, t.Arch, strings.Join(known.CPUNames(), "\n  "), strings.Join(known.FeatureNames(), "\n  "))
	return err
}
