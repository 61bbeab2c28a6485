package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// A job is a program and its arguments.
type job []string

func (j job) command(ctx context.Context) *exec.Cmd {
	command := exec.CommandContext(ctx, j[0], j[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	return command
}

const quoted = ` "((?:[^"\\]|\\.)*)"`

// parsePlan reads what `clang -###` prints: a line of quoted words for each job, among the driver's
// diagnostics and its version.
func parsePlan(text string) (jobs []job, diagnostics string) {
	line, word, escape := regexp.MustCompile(`(?m)^(?:`+quoted+`)+$`), regexp.MustCompile(quoted), regexp.MustCompile(`\\(.)`)
	for _, words := range line.FindAllString(text, -1) {
		var j job
		for _, match := range word.FindAllStringSubmatch(words, -1) {
			j = append(j, escape.ReplaceAllString(match[1], "$1"))
		}
		jobs = append(jobs, j)
	}
	diagnostic := regexp.MustCompile(`(?m)^.*(?:error|warning|note): .*\n`)
	return jobs, strings.Join(diagnostic.FindAllString(line.ReplaceAllString(text, ""), -1), "")
}

// needsBackEnd reports whether LLVM would generate code for the job, now or when linking.
func (j job) needsBackEnd() bool {
	return len(j) > 1 && j[1] == "-cc1" && slices.ContainsFunc(j, func(word string) bool {
		return word == "-emit-obj" || word == "-S" || strings.HasPrefix(word, "-flto=")
	})
}

// split returns a job that prints IR, and the flags with which gollc finishes the work of j.
// Most options reach gollc within the IR; those named here do not.
func (j job) split() (frontEnd job, flags []string, err error) {
	frontEnd, flags = slices.Clone(j), []string{"-O0"}
	for i, word := range j[:len(j)-1] { // the last word is the source file
		switch name, value, _ := strings.Cut(word, "="); name {
		case "-emit-obj":
			frontEnd[i], flags = "-emit-llvm", append(flags, "-filetype=obj", "-fallback-assembler="+j[0])
		case "-faddrsig":
			flags = append(flags, "-addrsig")
		case "-S":
			frontEnd[i] = "-emit-llvm"
		case "-o":
			frontEnd[i+1], flags = "-", append(flags, "-o", j[i+1])
		case "-O", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Og", "-Ofast":
			flags[0] = "-O2"
		case "-mrelocation-model":
			flags = append(flags, "-relocation-model="+j[i+1])
		case "-mcmodel":
			flags = append(flags, "-code-model="+value)
		case "-ffunction-sections", "-fdata-sections":
			flags = append(flags, "-"+strings.TrimPrefix(word, "-f"))
		case "-x86-asm-syntax":
			flags = append(flags, word)
		case "-flto", "-femulated-tls", "-exception-model", "-fno-use-init-array", "-fno-zero-initialized-in-bss",
			"-fbasic-block-sections", "-fbasic-block-address-map", "-fsplit-machine-functions", "-fstack-size-section",
			"-stack-usage-file", "-split-dwarf-output":
			return nil, nil, fmt.Errorf("%s needs LLVM's back end; build without it", word)
		}
	}
	return frontEnd, flags, nil
}
