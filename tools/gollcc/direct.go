package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Starting clang takes longer than compiling a small file. So for the usual command of a build, which makes one
// object of one source, gollcc starts it once: the driver runs the front end itself, and logs that job.

var sourceSuffixes = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".i", ".ii"}

// otherWork start the options with which the driver would do more than that, or derive other names from the object's.
var otherWork = []string{
	"@", "-x", "-E", "-S", "-MJ", "-Wa,", "-Xassembler", "-Xclang", "-emit-", "-save-temps", "--save-temps", "-fsyntax-only", "--analyze", "--precompile",
	"-fno-integrated-", "-no-integrated-", "-ftime-trace", "-gsplit-dwarf", "-fstack-usage", "-fsave-optimization-record", "-flto", "-fmodule",
	"-arch", "-gcodeview", "--output", "--config", "--help", "--version", "-print-", "--print-",
}

// objectOf returns the object that a command makes, if it is one that [compileDirectly] can take.
func objectOf(clang job) (object string, ok bool) {
	var sources []string
	for i, word := range clang[1:] {
		switch {
		case clang[i] == "-o":
			object = word
		case word == "-M" || word == "-MM" || word != "-o" && strings.HasPrefix(word, "-o"):
			return "", false
		case strings.HasPrefix(word, "-") || slices.Contains([]string{"-MF", "-MT", "-MQ", "-I", "-D", "-U", "-include", "-isystem", "-iquote", "-target"}, clang[i]):
		default:
			sources = append(sources, word)
		}
	}
	if len(sources) != 1 || !slices.Contains(sourceSuffixes, filepath.Ext(sources[0])) || !slices.Contains(clang, "-c") {
		return "", false
	}
	if object == "" {
		object = withSuffix(filepath.Base(sources[0]), ".o")
	}
	return object, !clang.instruments() && !clang.hasAny(otherWork...)
}

func withSuffix(path, suffix string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + suffix
}

// dependencyFlags names what -MD would have named after the object.
func dependencyFlags(clang job, object string) (flags []string) {
	if clang.hasAny("-MD", "-MMD") && !clang.hasAny("-MF") {
		flags = append(flags, "-MF", withSuffix(object, ".d"))
	}
	if clang.hasAny("-MD", "-MMD", "-Wp,-MD", "-Wp,-MMD") && !clang.hasAny("-MT", "-MQ") {
		flags = append(flags, "-MQ", object)
	}
	return flags
}

func compileDirectly(ctx context.Context, clang job, object, scratch string) error {
	driver := slices.Concat(clang, dependencyFlags(clang, object), job{"-emit-llvm", "-o", "-"})
	isRaw, log := !clang.wantsPasses(), filepath.Join(scratch, "log")
	if isRaw {
		driver = append(driver, "-Xclang", "-disable-llvm-passes")
	}
	module, err := driver.capture(ctx, "CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE="+log)
	if err != nil {
		return err
	}
	logged, _ := os.ReadFile(log)
	jobs, _ := parsePlan(string(logged))
	if len(jobs) != 1 {
		return errors.New("clang did not say how it compiled the file")
	}
	cc1 := slices.DeleteFunc(jobs[0], func(word string) bool { return word == "-disable-llvm-passes" })
	return finish(ctx, cc1, module, isRaw, []string{"-o", object, "-filetype=obj", "-fallback-assembler=" + cc1[0]})
}
