package gollc_test

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/gollc/gollc"
)

const twice = "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n"

func TestConcurrentUse(t *testing.T) {
	results := make([]strings.Builder, 8)
	var group sync.WaitGroup
	for i := range results {
		group.Go(func() {
			if err := gollc.Compile(t.Context(), &results[i], twice, gollc.Options{Triple: "x86_64"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for i := range results {
		if got := results[i].String(); got != results[0].String() || !strings.Contains(got, "twice:") {
			t.Errorf("result %d:\n%s", i, got)
		}
	}
}

func TestFailureWritesNothing(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	var out strings.Builder
	if err := gollc.Compile(cancelled, &out, twice, gollc.Options{Triple: "x86_64"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
	err := gollc.Compile(t.Context(), &out, twice+"define void @bad() {\n  ret i32 0\n}", gollc.Options{Triple: "x86_64"})
	if err == nil || !strings.HasPrefix(err.Error(), "<input>:6:") {
		t.Errorf("a bad function gave %v", err)
	}
	if out.Len() > 0 {
		t.Errorf("wrote %q", &out)
	}
}

func TestWriterFailure(t *testing.T) {
	reader, writer := io.Pipe()
	full := errors.New("full")
	reader.CloseWithError(full)
	if err := gollc.Compile(t.Context(), writer, twice, gollc.Options{Triple: "x86_64"}); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestWarnings(t *testing.T) {
	var warnings []string
	options := gollc.Options{Triple: "x86_64", Features: "+warp", Warn: func(message string) { warnings = append(warnings, message) }}
	err := gollc.Compile(t.Context(), io.Discard, twice+strings.Replace(twice, "twice", "again", 1), options)
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "+warp") {
		t.Errorf("got %q, %v", warnings, err)
	}
}

func TestLink(t *testing.T) {
	bitcode, err := os.ReadFile("internal/irparse/testdata/typed-debug.bc")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	options := gollc.Options{Triple: "x86_64", Link: []gollc.Source{{IR: string(bitcode)}}}
	if err := gollc.Compile(t.Context(), &out, twice, options); err != nil || !strings.Contains(out.String(), "twice:") || !strings.Contains(out.String(), "visit:") {
		t.Errorf("%v\n%s", err, &out)
	}
	options.Link = append(options.Link, gollc.Source{Filename: "again.ll", IR: twice})
	if err := gollc.Compile(t.Context(), io.Discard, twice, options); err == nil || !strings.HasPrefix(err.Error(), "again.ll:1:12: error: @twice is defined in an earlier") {
		t.Errorf("two definitions gave %v", err)
	}
}

func TestObject(t *testing.T) {
	var out bytes.Buffer
	if err := gollc.Compile(t.Context(), &out, twice, gollc.Options{Triple: "aarch64-linux-gnu", Object: true}); err != nil {
		t.Fatal(err)
	}
	file, err := elf.NewFile(bytes.NewReader(out.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := file.Symbols()
	if last := symbols[len(symbols)-1]; file.Machine != elf.EM_AARCH64 || last.Name != "twice" || last.Size != 8 {
		t.Errorf("the object is for %v, and has the symbols %v", file.Machine, symbols)
	}

	out.Reset()
	err = gollc.Compile(t.Context(), &out, twice+`module asm ".incbin"`, gollc.Options{Triple: "x86_64", Object: true})
	if fault, ok := errors.AsType[*gollc.Error](err); !ok || fault.Line != 5 {
		t.Errorf("assembly that needs another assembler gave %v", err)
	}
	if err := gollc.Compile(t.Context(), &out, twice, gollc.Options{Triple: "nvptx64", Object: true}); err == nil || out.Len() > 0 {
		t.Errorf("PTX gave the error %v, and %d bytes", err, out.Len())
	}
}
