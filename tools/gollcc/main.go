// Gollcc is clang's front end with gollc behind it, for use as CC or, under a name that ends in ++, as CXX.
//
// It asks clang which jobs a command line stands for. A job that would generate code hands its IR,
// unoptimised, to gollc instead, and the others run unchanged, so gollcc need know few of the driver's flags.
//
// The environment may name the programs, in GOLLCC_CLANG and GOLLCC_GOLLC, and give gollc more
// flags, in GOLLCC_FLAGS.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	clang := job{findClang()}
	if strings.HasSuffix(os.Args[0], "++") {
		clang = append(clang, "--driver-mode=g++")
	}
	err := build(ctx, append(clang, os.Args[1:]...))
	stop()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		os.Exit(exit.ExitCode()) // the program has said why
	} else if missing, ok := errors.AsType[*exec.Error](err); ok && (missing.Name == "clang" || missing.Name == "gollc") {
		fmt.Fprintf(os.Stderr, "gollcc: error: %s is not on the PATH; install it, or name it in GOLLCC_%s\n", missing.Name, strings.ToUpper(missing.Name))
		os.Exit(1)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "gollcc: error:", err)
		os.Exit(1)
	}
}

// findClang returns the user's choice, or else clang, or else the newest clang-NN whose IR gollc reads.
func findClang() string {
	const newest, oldest = 22, 14
	if name := os.Getenv("GOLLCC_CLANG"); name != "" {
		return name
	}
	for version, name := newest, "clang"; version >= oldest-1; version, name = version-1, fmt.Sprint("clang-", version) {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return "clang"
}

func build(ctx context.Context, clang job) error {
	if slices.Contains(clang, "-###") {
		return clang.command(ctx).Run()
	}
	scratch, err := os.MkdirTemp("", "gollcc")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	if object, ok := objectOf(clang); ok {
		return compileDirectly(ctx, clang, object, scratch)
	}

	var plan bytes.Buffer
	ask := slices.Insert(slices.Clone(clang), 1, "-###").command(ctx)
	ask.Env, ask.Stdout, ask.Stderr = append(os.Environ(), "TMPDIR="+scratch), nil, &plan
	err = ask.Run()
	jobs, diagnostics := parsePlan(plan.String())
	if !slices.ContainsFunc(jobs, job.needsBackEnd) {
		return clang.command(ctx).Run()
	}
	fmt.Fprint(os.Stderr, diagnostics)
	for _, j := range jobs {
		switch {
		case err != nil:
			return err
		case j.needsBackEnd():
			err = compile(ctx, j)
		default:
			err = j.command(ctx).Run()
		}
	}
	return err
}

// compile holds the IR until the front end has succeeded, since gollc would take the empty output of a
// failure for an empty module.
func compile(ctx context.Context, cc1 job) error {
	if _, err := cc1.backEndFlags(); err != nil {
		return err
	}
	isRaw := !cc1.wantsPasses()
	module, err := cc1.frontEnd(isRaw).capture(ctx)
	if err != nil {
		return err
	}
	return finish(ctx, cc1, module, isRaw, cc1.output())
}

// finish has gollc compile what a cc1 job made.
func finish(ctx context.Context, cc1 job, module []byte, isRaw bool, output []string) error {
	flags, err := cc1.backEndFlags()
	if err == nil && isRaw && bytes.Contains(module, []byte("llvm.coro.")) { // only LLVM's passes split coroutines
		module, err = slices.Insert(cc1.frontEnd(false), 2, "-w").capture(ctx)
	}
	if err != nil {
		return err
	}
	var messages bytes.Buffer
	gollc := slices.Concat(job{cmp.Or(os.Getenv("GOLLCC_GOLLC"), "gollc")}, flags, output, strings.Fields(os.Getenv("GOLLCC_FLAGS"))).command(ctx)
	gollc.Stdin, gollc.Stderr = bytes.NewReader(module), &messages
	err = gollc.Run()
	if messages.Len() > 0 { // the user knows the source, and never sees the IR
		os.Stderr.Write(regexp.MustCompile(`(?m)^(<stdin>[:0-9]*|gollc):`).ReplaceAllLiteral(messages.Bytes(), []byte(cc1.source()+":")))
	}
	if err != nil {
		return fmt.Errorf("gollc, on the IR of %s: %v", cc1.source(), err)
	}
	return nil
}
