package assemble

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/mc/text"
	"github.com/gollc/gollc/internal/triple"
)

// Portable returns assembly that was written for LLVM's assembler, in a form that means the same to GNU as.
// Most needs no change, and keeps its spacing. cpu and set respell the instructions that do.
func Portable(scope *mc.Scope, source string, cpu CPU, set mc.InstructionSet) string {
	if scope.Format == mc.MachO {
		return source
	}
	x86 := scope.Arch == triple.X86_64
	changed := x86 && strings.Contains(source, "//")
	var lines []string
	for rest := source; rest != ""; {
		var statement, comment string
		statement, comment, rest = Cut(&scope.Dialect, rest)
		written := statement
		switch words := strings.Fields(strings.ToLower(statement)); {
		case len(words) == 0:
		case len(words) == 1 && words[0] == ".intel_syntax":
			statement = ".intel_syntax noprefix" // GNU as would want a % before each register
		case words[0] == ".addrsig" || words[0] == ".addrsig_sym" || words[0] == ".seh_startepilogue" || words[0] == ".seh_endepilogue":
			statement = ""
		case !x86 && mayBeLLVMsOwn(words):
			out := text.NewStream(scope, set, nil)
			p := Parser{Out: out, Scope: scope}
			p.Begin(mc.Section{})
			if p.Assemble(statement, cpu) == nil && p.labels == 0 && !p.Ordered {
				statement = strings.TrimSuffix(string(out.Buf), "\n")
			}
		}
		changed = changed || !slices.Equal(strings.Fields(statement), strings.Fields(written))
		if comment != "" {
			statement += scope.Comment + " " + strings.TrimSpace(comment)
		}
		lines = append(lines, statement)
	}
	if !changed {
		return source
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\t")
}

// mayBeLLVMsOwn picks the AArch64 instructions that have spellings which only LLVM takes: add.4s v0, v1, v2;
// mov v0.4s, v1.4s; fmov d0, #0.0. Others are left alone, since a name may need a feature where
// the number that the author wrote does not.
func mayBeLLVMsOwn(words []string) bool {
	stem, arrangement, _ := strings.Cut(words[0], ".")
	switch {
	case len(words) == 1 || stem == "" || stem == "b" || stem == "bc" || strings.Contains(words[0], ":"):
		return false
	case stem == "mov":
		return arrangement != "" || words[1][0] == 'v'
	}
	return arrangement != "" || stem == "fmov"
}
