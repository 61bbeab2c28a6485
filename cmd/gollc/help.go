package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gollc/gollc/internal/driver"
)

const compileHelp = `gollc optimises LLVM IR and compiles it for x86-64, AArch64 or PTX. It takes llc's flags.
The inputs, text or bitcode, are linked into one module.

Usage: gollc [flags] [a.ll b.bc]    gollc opt -help     gollc completion SHELL

  gollc hello.ll && gcc hello.s
  gollc -mtriple=nvptx64 -mcpu=sm_90 kernel.ll -o - | ptxas -arch=sm_90 -

Output
  -o FILE                  default: input.s or input.o; - is standard output
  -filetype=asm|obj|null   -assembler=CMD makes obj with an outside assembler; -addrsig
  -O0 -O1 -O2 -O3 -Os -Oz  default -O2; -ignore-optnone optimises clang -O0 code
  -j N                     functions to compile at once; default: all cores
Target
  -mtriple=TRIPLE          default: the module's, else this machine's; -march=ARCH
  -mcpu=CPU|native|help    -mattr=+FEATURE,-FEATURE|help
  -relocation-model=pic|static   -code-model=small|medium|large   -x86-asm-syntax=att|intel
  -function-sections   -data-sections   -frame-pointer=all|non-leaf|none
  -fp-contract=fast|on|off   -enable-no-signed-zeros-fp-math   -asm-verbose=false
  -libdevice=FILE.bc       CUDA's maths; -nvptx-short-ptr -nvptx-relaxed-atomics
Looking inside (stages: read simplify legalize combine select regalloc layout
                frame expand peephole relax print)
  -print-after=STAGE   -print-after-all   -stop-after=STAGE   -filter-print-funcs=F
  -dump-html=FUNC          every stage side by side; -view-dag=FUNC for Graphviz
  -stats   -remarks[=REGEXP]   -disable-rewrite=NAME   -rewrite-limit=N
  -time-passes   -cpuprofile=FILE   -verify-machineinstrs   -parser=native|llir
  -version
`

const optHelp = `gollc opt runs the middle end on LLVM IR and prints the result. It takes opt's flags.

Usage: gollc opt [flags] [a.ll b.bc]

  gollc opt -S -passes=instcombine a.ll
  gollc opt -S -O2 -stats a.ll -o b.ll

Passes
  -passes=PASS,...         such as sroa, inline, instcombine, gvn, simplifycfg, licm
                           and loop-vectorize; the error for an unknown one lists all
  -O1 -O2 -O3 -Os -Oz      the whole optimiser, as gollc runs it
  -ignore-optnone          optimise functions that are marked optnone
Input and output
  -o FILE                  default: standard output; always text, as with -S
  -disable-output   -data-layout=LAYOUT   -parser=native|llir   -j N
  -mtriple=TRIPLE   -mcpu=CPU   -mattr=+FEATURE   choose the target's costs
Looking inside
  -print-after=PASS   -stats   -remarks[=REGEXP]   -disable-rewrite=NAME   -rewrite-limit=N
  -time-passes   -cpuprofile=FILE   -verify-each   -version
  -verify-rewrites         have z3 prove what the passes did to each function
`

// setHelp gives a command a fixed text, and leaves cobra's own subcommands with cobra's.
func setHelp(command *cobra.Command, text string) {
	generated := command.HelpFunc()
	command.SetHelpFunc(func(asked *cobra.Command, args []string) {
		if asked != command {
			generated(asked, args)
			return
		}
		_, _ = io.WriteString(asked.OutOrStdout(), text) // cobra gives no way to fail
	})
}

func printVersion(w io.Writer) error {
	text := driver.Version("gollc") + "\n  Registered Targets:\n"
	for _, target := range driver.Targets {
		text += fmt.Sprintf("    %-8s - %s\n", target.Arch, target.Description)
	}
	_, err := io.WriteString(w, text)
	return err
}
