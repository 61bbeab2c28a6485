package lit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/tools/internal/filecheck"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// A shell runs one test. Its directory and variables last from one RUN line to the next.
type shell struct {
	*Runner
	record func(filecheck.Request)
	log    transcript
}

// A transcript collects the output of a pipeline's commands, up to a limit.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
	room  int
}

// outputLimit is for each RUN line.
const outputLimit = 1 << 20

func (t *transcript) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.room > 0 {
		t.text.Write(p[:min(len(p), t.room)])
		if t.room -= len(p); t.room <= 0 {
			t.text.WriteString("\n(output cut short)\n")
		}
	}
	return len(p), nil
}

// note adds a line of lit's own, and renews the limit.
func (t *transcript) note(format string, args ...any) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	fmt.Fprintf(&t.text, format+"\n", args...)
	t.room = outputLimit
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// run returns the error of the first command that fails.
func (sh *shell) run(ctx context.Context, s *script, dir string) error {
	interpreter, err := interp.New(interp.Dir(dir), interp.Params("-o", "pipefail"), interp.StdIO(nil, &sh.log, &sh.log),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return sh.exec }))
	if err != nil {
		return err
	}
	for _, c := range s.commands {
		file, err := c.parse()
		if err != nil {
			return err
		}
		sh.log.note("# %s:%d\n%s", s.path, c.line, sh.pasteable(c))
		if err = interpreter.Run(ctx, file); err == nil {
			err = ctx.Err()
		}
		if err != nil {
			sh.log.note("# %v, in %s", err, interpreter.Dir)
			return err
		}
	}
	return nil
}

// resolve returns the words that start a program which RUN lines name.
func (sh *shell) resolve(name string) []string {
	switch name {
	case "llc", "gollc":
		return []string{sh.Gollc}
	case "opt":
		return []string{sh.Gollc, "opt"}
	case "FileCheck":
		return []string{sh.FileCheck}
	case "qemu-aarch64":
		return []string{name, "-L", "/usr/aarch64-linux-gnu"} // the cross compiler's libraries
	}
	if path, ok := testenv.FindLLVM(name); ok && !strings.Contains(name, "/") {
		return []string{path}
	}
	return []string{name}
}

// pasteable returns a command as a person's shell would need it.
func (sh *shell) pasteable(c command) string {
	file, _ := c.parse() // the caller has parsed it once
	syntax.Walk(file, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			sh.respell(stmt)
		}
		return true
	})
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, file) // a Builder takes every write
	return strings.TrimSpace(text.String())
}

// respell turns `not` into the shell's own negation, and a program's name into what it stands for.
func (sh *shell) respell(stmt *syntax.Stmt) {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return
	}
	if call.Args[0].Lit() == "not" && len(call.Args) > 1 {
		if call.Args = call.Args[1:]; call.Args[0].Lit() == "--crash" && len(call.Args) > 1 {
			call.Args = call.Args[1:]
		}
		stmt.Cmd = &syntax.Subshell{Stmts: []*syntax.Stmt{{Negated: true, Cmd: call}}}
		return
	}
	i := slices.IndexFunc(call.Args, func(w *syntax.Word) bool {
		first, isLiteral := w.Parts[0].(*syntax.Lit)
		return w.Lit() != "env" && (!isLiteral || !strings.Contains(first.Value, "="))
	})
	if i < 0 || call.Args[i].Lit() == "" {
		return
	}
	if words := sh.resolve(call.Args[i].Lit()); len(words) > 1 || words[0] != call.Args[i].Lit() {
		for j := range words {
			words[j] = quote(words[j])
		}
		call.Args[i].Parts = []syntax.WordPart{&syntax.Lit{Value: strings.Join(words, " ")}}
	}
}

// An invocation is a simple command about to run.
type invocation struct {
	interp.HandlerContext
	args []string
	env  []string
}

// fail explains why a command fails.
func (in invocation) fail(status interp.ExitStatus, format string, args ...any) error {
	_, _ = fmt.Fprintf(in.Stderr, "%s: %s\n", in.args[0], fmt.Sprintf(format, args...)) // it fails either way
	return status
}

// A crash is an end that `not` does not take for the failure it expects.
type crash struct{ interp.ExitStatus }

func (c crash) Unwrap() error { return c.ExitStatus }

// A missingTool is an optional program that a test has tried to run.
type missingTool string

func (m missingTool) Error() string { return string(m) + " is not installed" }

// isOptional reports whether a test may use a program without naming it in
// REQUIRES. For others, a misspelling must fail the test and not skip it.
func isOptional(name string) bool {
	return slices.Contains(strings.Fields(`gcc g++ as ld nm objdump readelf gdb clang clang++ lli llvm-as llvm-mc llvm-objdump
		llvm-readelf llvm-dwarfdump ld.lld ld64.lld llc-22 opt-22 aarch64-linux-gnu-gcc aarch64-linux-gnu-g++ aarch64-linux-gnu-as
		qemu-aarch64 qemu-x86_64 ptxas cuobjdump nvdisasm`), name)
}

func (sh *shell) exec(ctx context.Context, args []string) error {
	in := invocation{HandlerContext: interp.HandlerCtx(ctx), args: args}
	for name, v := range in.Env.Each {
		if v.Exported && v.Kind == expand.String {
			in.env = append(in.env, name+"="+v.Str)
		}
	}
	return sh.dispatch(ctx, in)
}

func (sh *shell) dispatch(ctx context.Context, in invocation) error {
	switch in.args[0] {
	case "FileCheck":
		return sh.fileCheck(in)
	case "not":
		return sh.not(ctx, in)
	case "count":
		return count(in)
	case "split-file":
		return splitFile(in)
	case "env":
		n := slices.IndexFunc(in.args[1:], func(arg string) bool { return !strings.Contains(arg, "=") }) + 1
		if n > 0 && !strings.HasPrefix(in.args[n], "-") {
			in.env, in.args = append(in.env, in.args[1:n]...), in.args[n:]
			return sh.dispatch(ctx, in)
		}
	}
	return sh.spawn(ctx, in)
}

func (sh *shell) spawn(ctx context.Context, in invocation) error {
	args := append(sh.resolve(in.args[0]), in.args[1:]...)
	path, err := interp.LookPathDir(in.Dir, in.Env, args[0])
	if err != nil && isOptional(in.args[0]) {
		return missingTool(in.args[0])
	} else if err != nil {
		return in.fail(notFound, "%v", err)
	}
	cmd := exec.CommandContext(ctx, path, args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = in.Dir, in.env, in.Stdin, in.Stdout, in.Stderr
	cmd.WaitDelay = 10 * time.Second
	cancelWithChildren(cmd)
	err = cmd.Run()
	exit, ran := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return nil
	case !ran:
		return in.fail(notFound, "%v", err)
	case !exit.Exited():
		_ = in.fail(0, "%v", exit.ProcessState)
		return crash{128 + interp.ExitStatus(signalOf(exit.ProcessState))}
	case args[0] == sh.Gollc && exit.ExitCode() > 1: // Go's status for a panic
		return crash{interp.ExitStatus(exit.ExitCode())}
	}
	return interp.ExitStatus(exit.ExitCode())
}

// notFound is the shell's status for a program that it cannot start.
const notFound interp.ExitStatus = 127

func signalOf(state *os.ProcessState) int {
	return int(state.Sys().(syscall.WaitStatus).Signal())
}
