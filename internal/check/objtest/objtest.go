// Package objtest compares gollc's objects with those that LLVM's assembler makes of gollc's assembly.
//
// Both are read with the standard library, which shares no code with gollc's writers. They must agree on
// every byte of every section, and so on instructions, data, and unwind, exception and line tables; and on
// every relocation, symbol, group and load command. Only the order of sections and symbols may differ.
package objtest

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"unicode"

	"github.com/gollc/gollc/internal/driver"
)

// contents is an object as named facts, each of which is compared by itself.
type contents map[string]string

// add appends to a fact. Only things that have no name of their own share one.
func (c contents) add(name, format string, args ...any) { c[name] += fmt.Sprintf(format, args...) }

func read(file []byte) (contents, error) {
	switch {
	case bytes.HasPrefix(file, []byte("\x7fELF")):
		return readELF(file)
	case bytes.HasPrefix(file, []byte("\x64\x86")):
		return readCOFF(file)
	}
	return readMachO(file)
}

// Compile returns gollc's object for a module, or its assembly.
func Compile(ctx context.Context, source driver.Source, config driver.Config, object bool) ([]byte, error) {
	config.Object = object
	result, err := driver.Compile(ctx, driver.Input{Source: source}, config)
	if err == nil && result.NeedsAssembler {
		err = fmt.Errorf("gollc makes no objects for %s", config.Triple)
	}
	return bytes.Join(result.Output, nil), err
}

// Assemble returns llvm-mc's object for some assembly.
func Assemble(ctx context.Context, llvmMC string, text []byte, flags ...string) ([]byte, error) {
	var messages bytes.Buffer
	command := exec.CommandContext(ctx, llvmMC, append(flags, "-filetype=obj", "-dwarf-version=4", "-fdebug-compilation-dir=/-")...)
	command.Stdin, command.Stderr = bytes.NewReader(text), &messages
	object, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("llvm-mc: %w\n%.2000s", err, &messages)
	}
	return object, nil
}

// Compare returns the ways in which two objects differ.
func Compare(ours, theirs []byte) (differences []string, err error) {
	got, err := read(ours)
	if err != nil {
		return nil, fmt.Errorf("gollc's object: %w", err)
	}
	want, err := read(theirs)
	if err != nil {
		return nil, fmt.Errorf("LLVM's object: %w", err)
	}
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			differences = append(differences, name+": "+describe(got[name], want[name]))
		}
	}
	return differences, nil
}

func describe(got, want string) string {
	const shown = 300
	if max(len(got), len(want)) <= shown && !strings.ContainsFunc(got+want, unicode.IsControl) {
		return fmt.Sprintf("got %q, want %q", got, want)
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	return fmt.Sprintf("%d and %d bytes; at %#x, got % .16x, want % .16x", len(got), len(want), at, got[at:], want[at:])
}
