//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The test's own executable stands in for the command.
func TestMain(m *testing.M) {
	if os.Getenv("BE_GOLLI") != "" {
		main()
		return
	}
	m.Run()
}

var files = map[string]string{
	"echo.ll": `
@format = constant [8 x i8] c"%s %s \0A\00"
declare i32 @printf(ptr, ...)
declare i32 @getchar()
declare i32 @putchar(i32)
define i32 @main(i32 %argc, ptr %argv) {
  %name = load ptr, ptr %argv
  %second = getelementptr ptr, ptr %argv, i64 1
  %argument = load ptr, ptr %second
  call i32 (ptr, ...) @printf(ptr @format, ptr %name, ptr %argument)
  %c = call i32 @getchar()
  call i32 @putchar(i32 %c)
  ret i32 %argc
}`,
	"goodbye.ll": `
@llvm.global_dtors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @goodbye, ptr null}]
@text = constant [4 x i8] c"bye\00"
declare i32 @puts(ptr)
define void @goodbye() {
  call i32 @puts(ptr @text)
  ret void
}`,
}

func TestCommand(t *testing.T) {
	folder := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	calls := func(function string, argument int) string {
		return fmt.Sprintf("declare i32 @%s(i32)\ndefine void @main() {\n call i32 @%[1]s(i32 %d)\n ret void\n}", function, argument)
	}
	for _, test := range []struct{ args, input, want string }{
		{"echo.ll -O0 two", "x", "echo.ll -O0 \nx|exit status 3"},
		{"-O0 -jit-kind=orc -fake-argv0=name -extra-module goodbye.ll echo.ll one", "y", "name one \nybye\n|exit status 2"},
		{"-O0 -j4 -fake-argv0 -j5 -j 2 -j1 echo.ll -j6", "z", "-j5 -j6 \nz|exit status 2"},
		{"", calls("toupper", 'a'), "|<nil>"},
		{"-extra-module=goodbye.ll -", calls("exit", 7), "bye\n|exit status 7"},
		{"", calls("raise", 13), "|signal: broken pipe"},
		{"", calls("raise", 14), "|signal: alarm clock"},
		{"", calls("missing", 0), "<stdin>:1:13: error: @missing is not defined"},
		{"", "define void @main(double %x) { ret void }", "golli: error: jit: @main must be"},
		{"goodbye.ll", "", "golli: error: jit: goodbye.ll exports no @main"},
		{"absent.ll", "", "golli: error: open absent.ll"},
		{"-dlopen=./absent.so echo.ll", "", "golli: error: jit: ./absent.so"},
		{"-nonsense", "", "golli: error: flag provided but not defined: -nonsense; golli -help lists the flags\n|exit status 1"},
		{"-mattr=+first -mattr=+second -", calls("exit", 0), "golli: warning: '+first' is not"},
		{"-version", "", "golli "},
		{"-help", "", "golli runs"},
	} {
		self, err := os.Executable()
		if err != nil {
			t.Fatal(err)
		}
		command := exec.Command(self, strings.Fields(test.args)...)
		command.Dir, command.Env, command.Stdin = folder, append(os.Environ(), "BE_GOLLI=1"), strings.NewReader(test.input)
		out, err := command.CombinedOutput()
		if got := fmt.Sprintf("%s|%v", out, err); !strings.HasPrefix(got, test.want) {
			t.Errorf("golli %s: got %q, want %q", test.args, got, test.want)
		}
	}
}
