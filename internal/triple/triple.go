// Package triple reads target triples, in the long and short forms that LLVM takes.
package triple

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/suggest"
)

// Arch is an instruction set, spelt as in a canonical triple.
type Arch string

// The architectures.
const (
	X86_64  Arch = "x86_64"
	AArch64 Arch = "aarch64"
	NVPTX64 Arch = "nvptx64"
)

// OS is an operating system, as far as it changes code.
type OS string

// The operating systems.
const (
	ELF   OS = "elf" // Linux, the BSDs, and no system at all
	MacOS OS = "macos"
	IOS   OS = "ios"
	CUDA  OS = "cuda"
	MinGW OS = "mingw" // Windows, with GNU's linker and runtime or others like them
	MSVC  OS = "msvc"  // Windows, with Microsoft's
)

// Flavor tells apart the ELF systems whose ABI or C library differs from that of Linux with glibc.
type Flavor uint8

// The flavours. A triple that names no system is taken to have glibc's functions.
const (
	GNU Flavor = iota
	Musl
	Android
	OpenHarmony
	Fuchsia
	OpenBSD
	BSD // the other ones, and Haiku
)

// Version is the oldest release of the system that the code must run on: major, minor and patch.
type Version [3]int

// Triple is a supported target.
type Triple struct {
	Text      string // as it was given
	Arch      Arch
	OS        OS
	Flavor    Flavor
	Version   Version // zero if the triple gives none
	Simulator bool
	// EmulatedTLS says that the loader has no thread-local storage, so the runtime library keeps it.
	EmulatedTLS bool
	// CompilerRT says that MinGW has LLVM's runtime library in place of libgcc.
	CompilerRT bool
}

// IsDarwin reports whether the target is one of Apple's, whose objects are Mach-O.
func (t Triple) IsDarwin() bool { return t.OS == MacOS || t.OS == IOS }

// IsWindows reports whether the target is Windows, whose objects are COFF.
func (t Triple) IsWindows() bool { return t.OS == MinGW || t.OS == MSVC }

// HasGlibc reports whether the C library has GNU's extensions.
func (t Triple) HasGlibc() bool { return t.OS == ELF && t.Flavor == GNU }

// ReservesX18 reports whether the system keeps that register of AArch64 for itself.
func (t Triple) ReservesX18() bool {
	return t.IsDarwin() || t.Flavor == Android || t.Flavor == OpenHarmony || t.Flavor == Fuchsia
}

// GuardOffset returns where the stack protector's secret is from the thread pointer, unless it is in a variable.
func (t Triple) GuardOffset() (offset int64, inThread bool) {
	switch {
	case t.Flavor == Fuchsia && t.Arch == AArch64:
		return -16, true
	case t.Flavor == Fuchsia:
		return 16, true
	}
	return 40, t.Flavor == Android || t.Arch == X86_64 && strings.Contains(t.Text, "linux")
}

func archNames() map[string]Arch {
	return map[string]Arch{
		"x86_64": X86_64, "x86-64": X86_64, "x86_64h": X86_64, "amd64": X86_64,
		"aarch64": AArch64, "arm64": AArch64, "nvptx64": NVPTX64,
	}
}

// Host returns the triple of the machine that gollc runs on. It may be one that [Parse] refuses.
func Host() string {
	arch := runtime.GOARCH
	if known, ok := archNames()[arch]; ok {
		arch = string(known)
	}
	switch runtime.GOOS {
	case "linux":
		return arch + "-unknown-linux-gnu"
	case "darwin":
		return arch + "-apple-macosx"
	case "windows":
		return arch + "-w64-windows-gnu" // the toolchain that cgo uses, and the one with exceptions and debug information
	}
	return arch + "-unknown-" + runtime.GOOS
}

// WithArch returns a triple with its architecture replaced, as -march asks.
func WithArch(text, name string) (string, error) {
	arch, err := parseArch(name)
	if err != nil {
		return "", err
	}
	old, rest, _ := strings.Cut(text, "-")
	switch {
	case archNames()[old] == arch:
		return text, nil
	case arch == NVPTX64:
		return "nvptx64-nvidia-cuda", nil
	case rest == "" || strings.HasPrefix(old, "nvptx"):
		return string(arch), nil
	}
	return string(arch) + "-" + rest, nil
}

// Parse reads a triple. Any part but the architecture may be left out.
func Parse(text string) (Triple, error) {
	parts := strings.Split(strings.Replace(text, "x86-64", "x86_64", 1), "-")
	arch, err := parseArch(parts[0])
	if err != nil {
		return Triple{}, err
	}
	t := Triple{Text: text, Arch: arch, OS: ELF}
	if arch == NVPTX64 {
		t.OS = CUDA
		return t, nil
	}
	for _, part := range parts[1:] {
		if err := t.apply(part); err != nil {
			return Triple{}, fmt.Errorf("unsupported target %q: %w", text, err)
		}
	}
	if t.IsWindows() && arch != X86_64 {
		return Triple{}, fmt.Errorf("unsupported target %q: Windows is supported only on x86_64", text)
	}
	return t, nil
}

func parseArch(name string) (Arch, error) {
	const supported = "the targets are x86_64, aarch64 and nvptx64"
	if arch, ok := archNames()[name]; ok {
		return arch, nil
	}
	narrow := slices.Contains([]string{"x86", "i386", "i486", "i586", "i686", "nvptx", "arm", "arm64_32", "aarch64_32"}, name)
	if narrow || strings.HasPrefix(name, "armv") || strings.HasPrefix(name, "thumb") {
		return "", fmt.Errorf("unsupported target %q: 32-bit targets are not supported; %s", name, supported)
	}
	hint := suggest.Hint(name, slices.Collect(maps.Keys(archNames())))
	return "", fmt.Errorf("unsupported target %q: %s%s", name, supported, hint)
}

var errOtherWindows = errors.New("of Windows and its kin, only x86_64-pc-windows-gnu and x86_64-pc-windows-msvc are supported, with COFF objects")

// apply takes in a vendor, system or environment. Those that change nothing are passed over.
func (t *Triple) apply(part string) error {
	name := strings.TrimRight(part, "0123456789.")
	version := parseVersion(part[len(name):])
	switch name {
	case "darwin":
		t.OS, t.Version = MacOS, macOSOfKernel(version[0])
	case "macos", "macosx":
		t.OS, t.Version = MacOS, version
	case "macho":
		if t.IsWindows() {
			return errOtherWindows
		} else if t.OS == ELF {
			t.OS = MacOS
		}
	case "ios":
		t.OS, t.Version = IOS, version
	case "android":
		t.Flavor, t.EmulatedTLS = Android, version[0] < 29
	case "ohos", "liteos":
		t.Flavor, t.EmulatedTLS = OpenHarmony, true
	case "openbsd":
		t.Flavor, t.EmulatedTLS = OpenBSD, true
	case "freebsd", "netbsd", "dragonfly", "haiku":
		t.Flavor = BSD
	case "fuchsia":
		t.Flavor = Fuchsia
	case "musl":
		t.Flavor = Musl
	case "solaris", "illumos", "ps", "nacl", "hurd", "kfreebsd", "aix", "zos", "pauthtest", "lfi":
		return fmt.Errorf("%s has an ABI of its own, which is not supported", part)
	case "simulator":
		t.Simulator = true
	case "windows", "win", "msvc":
		t.OS = MSVC
	case "mingw":
		t.OS = MinGW
	case "gnu", "gnullvm":
		if t.OS == MSVC {
			t.OS, t.CompilerRT = MinGW, name == "gnullvm"
		}
	case "cygwin", "cygnus", "msys", "uefi", "itanium":
		return errOtherWindows
	case "coff", "elf":
		if t.IsWindows() != (name == "coff") {
			return errOtherWindows
		}
	case "gnux", "muslx", "gnu_ilp":
		return fmt.Errorf("%s has 32-bit pointers, which are not supported", part)
	case "tvos", "watchos", "xros", "visionos", "bridgeos", "driverkit", "macabi":
		return fmt.Errorf("of Apple's systems, only macOS and iOS are supported")
	}
	return nil
}

func parseVersion(text string) (v Version) {
	for i, field := range strings.SplitN(text, ".", len(v)) {
		v[i], _ = strconv.Atoi(field) // like LLVM, read what is not a number as 0
	}
	return v
}

// macOSOfKernel returns the release of macOS that came with a major version of Darwin.
func macOSOfKernel(major int) Version {
	switch {
	case major >= 25:
		return Version{major + 1}
	case major >= 20:
		return Version{major - 9}
	case major >= 4:
		return Version{10, major - 4}
	}
	return Version{}
}
