package main

import (
	"context"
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

// capture runs the job with more of an environment, and returns its output.
func (j job) capture(ctx context.Context, environment ...string) ([]byte, error) {
	command := j.command(ctx)
	command.Env, command.Stdout = append(os.Environ(), environment...), nil
	return command.Output()
}

// hasAny reports whether some word starts in one of the given ways.
func (j job) hasAny(starts ...string) bool {
	return slices.ContainsFunc(j, func(word string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(word, start) })
	})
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

// source returns the file that a cc1 job compiles.
func (j job) source() string { return j[len(j)-1] }

// frontEnd returns a job like j that prints bitcode instead. With isRaw, LLVM's passes do not run on it.
func (j job) frontEnd(isRaw bool) job {
	changed := slices.Clone(j)
	for i, word := range j[:len(j)-1] {
		switch word {
		case "-emit-obj", "-S":
			changed[i] = "-emit-llvm-bc"
		case "-o":
			changed[i+1] = "-"
		}
	}
	if isRaw {
		return slices.Insert(changed, 2, "-disable-llvm-passes")
	}
	return changed
}

// output returns the flags with which gollc writes what j would have.
func (j job) output() []string {
	flags := []string{"-o", j[slices.Index(j, "-o")+1]}
	if slices.Contains(j, "-emit-obj") {
		return append(flags, "-filetype=obj", "-fallback-assembler="+j[0])
	}
	return flags
}
