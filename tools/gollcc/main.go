// Gollcc is clang with gollc as its back end, for use as CC or, under a name that ends in ++, as CXX.
//
// It asks clang which jobs a command line stands for. A job that would generate code hands its IR
// to gollc instead, and the others run unchanged, so gollcc need not know the driver's flags.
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
	"slices"
	"strings"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	clang := job{cmp.Or(os.Getenv("GOLLCC_CLANG"), "clang")}
	if strings.HasSuffix(os.Args[0], "++") {
		clang = append(clang, "--driver-mode=g++")
	}
	err := build(ctx, append(clang, os.Args[1:]...))
	stop()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		os.Exit(exit.ExitCode()) // the program has said why
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "gollcc: error:", err)
		os.Exit(1)
	}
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
func compile(ctx context.Context, j job) error {
	frontEnd, flags, err := j.split()
	if err != nil {
		return err
	}
	var module bytes.Buffer
	clang := frontEnd.command(ctx)
	clang.Stdout = &module
	if err := clang.Run(); err != nil {
		return err
	}
	backEnd := slices.Concat(job{cmp.Or(os.Getenv("GOLLCC_GOLLC"), "gollc")}, flags, strings.Fields(os.Getenv("GOLLCC_FLAGS")))
	gollc := backEnd.command(ctx)
	gollc.Stdin = &module
	if err := gollc.Run(); err != nil {
		return fmt.Errorf("gollc, on the IR of %s: %v", j[len(j)-1], err)
	}
	return nil
}
