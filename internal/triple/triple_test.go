package triple

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, want := range []Triple{
		{Text: "aarch64", Arch: AArch64, OS: ELF},
		{Text: "x86_64--", Arch: X86_64, OS: ELF},
		{Text: "x86-64-linux-gnu", Arch: X86_64, OS: ELF},
		{Text: "arm64-apple-macos", Arch: AArch64, OS: MacOS},
		{Text: "arm64-apple-macosx14.2.0", Arch: AArch64, OS: MacOS, Version: Version{14, 2}},
		{Text: "x86_64-apple-darwin19.6", Arch: X86_64, OS: MacOS, Version: Version{10, 15}},
		{Text: "arm64-apple-ios17-simulator", Arch: AArch64, OS: IOS, Version: Version{17}, Simulator: true},
		{Text: "aarch64-linux-android24", Arch: AArch64, OS: ELF, Flavor: Android, EmulatedTLS: true},
		{Text: "x86_64-unknown-freebsd14.1", Arch: X86_64, OS: ELF, Flavor: BSD},
		{Text: "x86_64-w64-mingw32", Arch: X86_64, OS: MinGW},
		{Text: "x86_64-pc-windows-gnu", Arch: X86_64, OS: MinGW},
		{Text: "x86_64-pc-windows-gnullvm", Arch: X86_64, OS: MinGW, CompilerRT: true},
		{Text: "x86_64-pc-windows-msvc19.33.0", Arch: X86_64, OS: MSVC},
		{Text: "x86_64-windows", Arch: X86_64, OS: MSVC},
		{Text: "nvptx64-nvidia-gpulibs", Arch: NVPTX64, OS: CUDA},
	} {
		if got, err := Parse(want.Text); got != want || err != nil {
			t.Errorf("Parse(%q) = %+v, %v", want.Text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"aarch64-pc-windows-msvc": "only on x86_64", "x86_64-pc-cygwin": "Windows", "x86_64-pc-windows-elf": "COFF", "i686-linux": "32-bit",
		"x86_64-linux-gnux32": "32-bit", "armv7-none-eabi": "32-bit", "arch64-linux": "did you mean aarch64?",
		"riscv64": "the targets are",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): got %v, want a mention of %q", text, err, want)
		}
	}
}

func TestWithArch(t *testing.T) {
	for _, c := range [][3]string{
		{"x86_64-pc-linux-gnu", "arm64", "aarch64-pc-linux-gnu"},
		{"arm64-apple-macos", "aarch64", "arm64-apple-macos"},
		{"x86_64-apple-darwin", "nvptx64", "nvptx64-nvidia-cuda"},
		{"nvptx64-nvidia-cuda", "x86-64", "x86_64"},
	} {
		if got, err := WithArch(c[0], c[1]); got != c[2] || err != nil {
			t.Errorf("WithArch(%q, %q) = %q, %v", c[0], c[1], got, err)
		}
	}
}
