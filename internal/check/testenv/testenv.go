// Package testenv finds the outside programs that tests use.
//
// A test that lacks a program is skipped on a developer's machine and fails
// when CI=true, so that CI never passes by running less.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// LLVMVersion is the release of LLVM that tests compare gollc with.
const LLVMVersion = "22"

// Find returns the path of a program. LLVM's tools come from LLVMVersion where
// it is installed: "clang" finds clang-22 before an unversioned clang.
func Find(tool string) (path string, ok bool) {
	if path, ok := FindLLVM(tool); ok {
		return path, true
	}
	path, err := exec.LookPath(tool)
	return path, err == nil
}

// FindLLVM returns the path of a program only if it belongs to LLVMVersion.
func FindLLVM(tool string) (path string, ok bool) {
	path, err := exec.LookPath("/usr/lib/llvm-" + LLVMVersion + "/bin/" + tool)
	if err != nil {
		path, err = exec.LookPath(tool + "-" + LLVMVersion)
	}
	return path, err == nil
}

// Tool returns the path of a program, and skips the test if there is none.
func Tool(t testing.TB, tool string) string {
	t.Helper()
	path, ok := Find(tool)
	if !ok {
		Missing(t, tool)
	}
	return path
}

// Need skips the test unless all the programs are installed.
func Need(t testing.TB, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		Tool(t, tool)
	}
}

// Missing skips the test for want of something, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed; .ci/run must install it", what)
	}
	t.Skipf("%s is not installed", what)
}
