// Package lit runs tests that carry their own commands in RUN lines, as LLVM's
// lit does, and rewrites their CHECK lines.
//
// A test is read into a script (script.go, substitute.go, features.go) and run
// by an embedded shell (shell.go) in a temporary folder of its own, which is
// kept only if the test fails. Nothing is written beside a test, except that
// Update replaces the test itself.
package lit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gollc/gollc/tools/internal/filecheck"
)

// A Runner runs tests, any number at once.
type Runner struct {
	Gollc     string        // the program that llc and opt stand for
	FileCheck string        // what printed commands call FileCheck; tests run it in this process
	Timeout   time.Duration // for each test; 0 for none
}

// A Status is how a test ended.
type Status uint8

const (
	Pass Status = iota
	XFail
	Unsupported
	Fail
	XPass
	Timeout
	Unresolved // the test file itself is wrong
)

func (s Status) String() string {
	return [...]string{"PASS", "XFAIL", "UNSUPPORTED", "FAIL", "XPASS", "TIMEOUT", "UNRESOLVED"}[s]
}

// Failed reports whether the status fails a run.
func (s Status) Failed() bool { return s >= Fail }

// A Result is the outcome of one test.
type Result struct {
	Path    string
	Status  Status
	Log     string   // the commands with their output, or why the test did not run
	Missing []string // programs for want of which the test is Unsupported
	Elapsed time.Duration
}

// Build compiles gollc and FileCheck from the module at root into its bin
// folder, and makes the runner use them.
func (r *Runner) Build(ctx context.Context, root string) error {
	bin, err := filepath.Abs(filepath.Join(root, "bin"))
	if err != nil {
		return err
	}
	r.Gollc, r.FileCheck = filepath.Join(bin, "gollc"), filepath.Join(bin, "filecheck")
	build := exec.CommandContext(ctx, "go", "build", "-o", bin+"/", "github.com/gollc/gollc/cmd/...", "./tools/filecheck")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building gollc: %w\n%s", err, output)
	}
	return nil
}

// Discover lists the tests at a path. In a folder they are the .ll and .test
// files, and the other sources that have a RUN line, outside folders named Inputs.
func Discover(root string) (tests []string, err error) {
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []string{root}, nil
	}
	// The separator makes WalkDir follow a root that is a link.
	root += string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := entry.Name()
		switch hidden := strings.HasPrefix(name, "."); {
		case entry.IsDir() && (hidden || name == "Inputs" || name == "Output"):
			return fs.SkipDir
		case entry.IsDir() || hidden:
			return nil
		}
		switch filepath.Ext(name) {
		case ".ll", ".test":
			tests = append(tests, path)
		case ".c", ".cc", ".cpp", ".cu", ".mir", ".ptx", ".rs", ".s", ".txt":
			text, err := os.ReadFile(path)
			if bytes.Contains(text, []byte("RUN:")) {
				tests = append(tests, path)
			}
			return err
		}
		return nil
	})
	return tests, err
}

// Run runs the test in a file.
func (r *Runner) Run(ctx context.Context, path string) Result {
	return r.run(ctx, path, nil)
}

// run gives FileCheck's inputs to record, if there is one, and then checks nothing.
func (r *Runner) run(ctx context.Context, path string, record func(filecheck.Request)) Result {
	start := time.Now()
	if r.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.Timeout)
		defer cancel()
	}
	result, err := r.execute(ctx, path, record)
	if err != nil {
		result = Result{Status: Unresolved, Log: err.Error() + "\n"}
	}
	result.Path, result.Elapsed = path, time.Since(start)
	return result
}

func (r *Runner) execute(ctx context.Context, path string, record func(filecheck.Request)) (result Result, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return result, err
	}
	dir, err := os.MkdirTemp("", "lit-")
	if err != nil {
		return result, err
	}
	defer func() {
		if err != nil || !result.Status.Failed() {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	s, err := readScript(path, dir)
	if err != nil {
		return result, err
	}
	if s.unsupported != "" {
		return Result{Status: Unsupported, Log: s.unsupported + "\n", Missing: s.missing}, nil
	}

	sh := &shell{Runner: r, record: record}
	failure := sh.run(ctx, s, dir)
	result.Log = sh.log.String()
	missing, isMissing := errors.AsType[missingTool](failure)
	switch {
	case failure == nil && s.xfail:
		result.Status = XPass
		result.Log += "the test passes, but has an XFAIL line\n"
	case failure == nil:
		result.Status = Pass
	case ctx.Err() != nil:
		result.Status = Timeout
		result.Log += fmt.Sprintf("stopped; the time limit is %v\n", r.Timeout)
	case isMissing:
		result = Result{Status: Unsupported, Log: missing.Error() + "\n", Missing: []string{string(missing)}}
	case s.xfail:
		result.Status = XFail
	default:
		result.Status = Fail
	}
	return result, nil
}
