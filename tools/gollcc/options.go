package main

import (
	"fmt"
	"slices"
	"strings"
)

// Most of clang's options reach gollc within the IR. This file has the rest, as cc1 spells them.

// levels gives gollc's level for each of clang's.
var levels = map[string]string{
	"-O0": "-O0", "-O": "-O1", "-O1": "-O1", "-Og": "-O1", "-O2": "-O2", "-O3": "-O3", "-O4": "-O3", "-Ofast": "-O3", "-Os": "-Os", "-Oz": "-Oz",
}

// renamed are the options that gollc has too. A value after '=' goes with them.
var renamed = map[string]string{
	"-faddrsig": "-addrsig", "-mcmodel": "-code-model", "-ffunction-sections": "-function-sections", "-fdata-sections": "-data-sections",
}

// refused are the options that would change the output, and that only LLVM's back end or assembler acts on.
var refused = []string{
	"-flto", "-ffat-lto-objects", "-fembed-bitcode", "-femulated-tls", "-mtls-size", "-exception-model", "-fno-use-init-array",
	"-fno-zero-initialized-in-bss", "-fbasic-block-sections", "-fbasic-block-address-map", "-fsplit-machine-functions",
	"-fpartition-static-data-sections", "-fstack-size-section", "-stack-usage-file", "-fcall-graph-section", "-fexperimental-call-graph-section",
	"-split-dwarf-output", "--compress-debug-sections", "-fforce-dwarf-frame", "-femit-dwarf-unwind", "-fno-unique-section-names",
	"-fseparate-named-sections", "-falign-loops", "-fveclib", "-fjmc", "-fms-hotpatch", "-opt-record-file", "-fpass-plugin",
	"-mrelax-relocations", "--crel", "--gsframe", "-msse2avx", "-mmapsyms", "-msave-temp-labels", "-as-secure-log-file",
}

// harmlessToLLVM are the values of -mllvm that clang's driver adds by itself, and that only tune LLVM.
var harmlessToLLVM = []string{
	"-treat-scalable-fixed-error-as-warning", "-enable-machine-outliner", "-aarch64-enable-global-merge", "-aarch64-fix-cortex-a53-835769=0",
}

// instrumenting start the options that LLVM's passes carry out, in the driver's spelling or cc1's.
var instrumenting = []string{
	"-fsanitize", "-fprofile-", "-fcs-profile", "-fauto-profile", "-fcoverage-mapping", "-ftest-coverage", "--coverage", "-coverage",
	"-finstrument-function", "-pg", "-fmemory-profile", "-fxray-instrument", "-fpseudo-probe", "-fenable-matrix", "-fobjc-arc",
	"-fwhole-program-vtables", "-fopenmp-targets", "-funique-internal-linkage-names",
}

// wantsPasses reports whether LLVM's passes must run: for instrumentation, or at -O0, where they only
// inline what is always inlined.
func (j job) wantsPasses() bool { return j.level() == "-O0" || j.instruments() }

func (j job) instruments() bool { return j.hasAny(instrumenting...) }

func (j job) level() string {
	for _, word := range slices.Backward(j) {
		if level, ok := levels[word]; ok {
			return level
		}
	}
	return "-O0"
}

// backEndFlags returns gollc's flags for the options of a cc1 job that do not reach the IR.
func (j job) backEndFlags() (flags []string, err error) {
	flags = []string{j.level()}
	for i, word := range j[:len(j)-1] {
		name, _, _ := strings.Cut(word, "=")
		switch next := j[i+1]; {
		case renamed[name] != "":
			flags = append(flags, renamed[name]+word[len(name):])
		case name == "-mrelocation-model":
			flags = append(flags, "-relocation-model="+next)
		case name == "-mllvm" && strings.HasPrefix(next, "-x86-asm-syntax"):
			flags = append(flags, next)
		case name == "-mllvm" && !(job{next}).hasAny(harmlessToLLVM...):
			return nil, fmt.Errorf("-mllvm %s needs LLVM's back end; build without the option that asks for it", next)
		case name == "-enable-tlsdesc" && strings.HasPrefix(j[slices.Index(j, "-triple")+1], "x86"), // AArch64 has no other way
			slices.Contains(refused, name) && word != "-fembed-bitcode=off" && word != "-fveclib=none" && word != "-mrelax-relocations=yes":
			return nil, fmt.Errorf("%s needs LLVM's back end; build without it", word)
		}
	}
	return flags, nil
}
