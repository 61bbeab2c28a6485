package lit

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck"
	"mvdan.cc/sh/v3/interp"
)

func (in invocation) stdin() io.Reader {
	if in.Stdin == nil {
		return strings.NewReader("")
	}
	return in.Stdin
}

func (in invocation) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(in.Dir, name)
}

func (sh *shell) fileCheck(in invocation) error {
	cmd := filecheck.Command{Args: in.args[1:], Dir: in.Dir, Stdin: in.stdin(), Stderr: in.Stderr}
	for _, variable := range in.env {
		if flags, ok := strings.CutPrefix(variable, "FILECHECK_OPTS="); ok {
			cmd.Args = append(strings.Fields(flags), in.args[1:]...)
		}
	}
	if sh.record != nil {
		request, err := cmd.Request()
		if err != nil {
			return in.fail(2, "%v", err)
		}
		sh.record(request)
	} else if status := cmd.Run(); status != filecheck.Passed {
		return interp.ExitStatus(status)
	}
	return nil
}

// not succeeds if its command fails in an orderly way or, with --crash, if it crashes.
func (sh *shell) not(ctx context.Context, in invocation) error {
	inner := in
	inner.args = in.args[1:]
	wantCrash := len(inner.args) > 0 && inner.args[0] == "--crash"
	if wantCrash {
		inner.args = inner.args[1:]
	}
	if len(inner.args) == 0 {
		return in.fail(2, "expected a command")
	}
	err := sh.dispatch(ctx, inner)
	status, exited := errors.AsType[interp.ExitStatus](err)
	_, crashed := errors.AsType[crash](err)
	switch {
	case err == nil && sh.record != nil: // FileCheck has given no verdict
		return nil
	case err == nil:
		return interp.ExitStatus(1)
	case !exited || status == notFound || crashed && !wantCrash:
		return err
	case wantCrash && !crashed:
		return interp.ExitStatus(1)
	}
	return nil
}

// count succeeds if its input has the given number of lines.
func count(in invocation) error {
	want, err := strconv.Atoi(strings.Join(in.args[1:], " "))
	if err != nil {
		return in.fail(2, "expected a number of lines")
	}
	input, err := io.ReadAll(in.stdin())
	if err != nil {
		return in.fail(2, "%v", err)
	}
	if got := bytes.Count(input, []byte("\n")); got != want {
		return in.fail(1, "expected %d lines, got %d", want, got)
	}
	return nil
}

var partHeader = regexp.MustCompile(`(?m)^(?://|.)--- (.*)\n?`)

// splitFile writes each part of a file, headed `;--- name`, into a folder.
func splitFile(in invocation) error {
	if len(in.args) != 3 {
		return in.fail(2, "expected a file and a folder")
	}
	text, err := os.ReadFile(in.path(in.args[1]))
	if err != nil {
		return in.fail(1, "%v", err)
	}
	parts := partHeader.Split(string(text), -1)
	for i, header := range partHeader.FindAllSubmatch(text, -1) {
		name := string(bytes.TrimSpace(header[1]))
		if !filepath.IsLocal(name) {
			return in.fail(1, "part '%s' would lie outside the folder", name)
		}
		path := filepath.Join(in.path(in.args[2]), name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(parts[i+1]), 0o666)); err != nil {
			return in.fail(1, "%v", err)
		}
	}
	return nil
}
