package abitest_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/abitest"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/driver"
)

var (
	count = flag.Int("signatures", 60, "how many signatures to try on each platform")
	first = flag.Int("seed", 0, "the seed of the first")
	keep  = flag.String("keep", "", "a folder to work in, which keeps the last batch's files; llc's own faults are then logged")
)

// platform is a target of the sweep, and the way to run its code on x86-64 Linux.
type platform struct {
	name, triple, features string
	abitest.Target
	hostFlag string   // what /proc/cpuinfo must list
	compiler string   // of C, and the linker
	emulator []string // if it needs one
	// lacksVAArg says that llc has no va_arg instruction here.
	lacksVAArg bool
	// retarget, if set, turns the platform's assembly into that of AArch64 Linux.
	retarget func(string) string
}

var (
	everywhere = []string{"ccc", "ccc", "ccc", "ccc", "ccc", "ccc", "fastcc", "tailcc", "swiftcc", "swifttailcc",
		"preserve_mostcc", "preserve_nonecc", "ghccc"}
	x86 = abitest.Target{
		Conventions: append(slices.Clone(everywhere), "preserve_allcc", "coldcc", "win64cc", "win64cc", "win64cc"), X86: true, Registers: 14,
		Trash: trash("xorq %%%s, %%%[1]s", "rax rbx rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15", "pxor %%xmm%d, %%xmm%[1]d", "xmm", 16),
	}
	arm = abitest.Target{
		Conventions: append(slices.Clone(everywhere), "aarch64_vector_pcs"), Registers: 26,
		Trash: trash("mov %s, 0", "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x19 x20 x21 x22 x23 x24 x25 x26 x27 x28", "movi v%d.2d, 0", "v", 32),
	}
	// On Darwin, llc saves the registers of preserve_allcc with instructions that do not exist.
	armLinux = abitest.Target{Conventions: append(slices.Clone(arm.Conventions), "preserve_allcc"), Registers: arm.Registers, Trash: arm.Trash}
	windows  = abitest.Target{Conventions: append(slices.Clone(everywhere), "preserve_allcc", "coldcc", "x86_64_sysvcc"), X86: true, Registers: x86.Registers, Trash: x86.Trash}
	qemu     = []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}

	platforms = []platform{
		{name: "x86-sse2", triple: "x86_64-linux-gnu", Target: x86, compiler: "gcc"},
		{name: "x86-avx2", triple: "x86_64-linux-gnu", features: "+avx2,+f16c", Target: x86, hostFlag: "avx2", compiler: "gcc"},
		{name: "x86-avx512", triple: "x86_64-linux-gnu", features: "+avx512bw,+avx512vl", Target: x86, hostFlag: "avx512bw", compiler: "gcc"},
		{name: "x86-windows", triple: "x86_64-pc-windows-gnu", Target: windows, compiler: "x86_64-w64-mingw32-gcc", emulator: []string{"wine"}},
		{name: "arm-linux", triple: "aarch64-linux-gnu", Target: armLinux, compiler: "aarch64-linux-gnu-gcc", emulator: qemu, lacksVAArg: true},
		{name: "arm-darwin", triple: "arm64-apple-macos13", Target: arm, compiler: "aarch64-linux-gnu-gcc", emulator: qemu, retarget: fromDarwin},
	}
)

// trash returns inline assembly that clears some general registers and all vector registers.
func trash(clearGeneral, general, clearVector, vector string, vectors int) string {
	var lines, clobbers []string
	for name := range strings.FieldsSeq(general) {
		lines, clobbers = append(lines, fmt.Sprintf(clearGeneral, name)), append(clobbers, "~{"+name+"}")
	}
	for i := range vectors {
		lines, clobbers = append(lines, fmt.Sprintf(clearVector, i)), append(clobbers, fmt.Sprintf("~{%s%d}", vector, i))
	}
	return fmt.Sprintf(`call void asm sideeffect "%s", "%s,~{cc}"()`, strings.Join(lines, `\0A`), strings.Join(clobbers, ","))
}

var darwinSyntax = []struct {
	pattern *regexp.Regexp
	elf     string
}{
	{regexp.MustCompile(`;.*|\.(loh|build_version|subsections_via_symbols|private_extern)\b.*|@PAGE\b`), ""},
	{regexp.MustCompile(`\.section\s+__TEXT.*`), ".text"},
	{regexp.MustCompile(`\.section\s+__DATA.*`), ".data"},
	{regexp.MustCompile(`([\w.+]+)@PAGEOFF`), ":lo12:$1"},
	{regexp.MustCompile(`([\w.]+)@GOTPAGEOFF`), ":got_lo12:$1"},
	{regexp.MustCompile(`([\w.]+)@GOTPAGE`), ":got:$1"},
}

func fromDarwin(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.ContainsAny(line, ";@") || strings.HasPrefix(strings.TrimSpace(line), ".") {
			for _, rule := range darwinSyntax {
				lines[i] = rule.pattern.ReplaceAllString(lines[i], rule.elf)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// pairings lists who calls whom: the first letter is the caller's side, and the second the callee's, or r
// for our relay to their callee. The first shows whether llc agrees with itself.
var pairings = [...]string{"tt", "oo", "ot", "to", "tr"}

func TestCallsAgreeWithLLVM(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the sweep runs on x86-64 Linux")
	}
	for _, p := range platforms {
		t.Run(p.name, func(t *testing.T) {
			if cpu, _ := os.ReadFile("/proc/cpuinfo"); !bytes.Contains(cpu, []byte(p.hostFlag)) {
				t.Skip("this processor lacks", p.hostFlag)
			}
			testenv.Need(t, slices.Concat([]string{"llc", "llvm-mc", p.compiler}, p.emulator[:min(len(p.emulator), 1)])...)
			s := sweep{T: t, platform: &p, folder: *keep}
			if s.folder == "" {
				s.folder = t.TempDir()
			}
			s.run(p.compiler, "-O1", "-c", "testdata/runner.c", "-o", s.path("runner.o"))
			// Only an optimising llc relies on preserved registers, but it is slow, so few are crowded.
			const batch, crowdedShare = 1000, 15
			for seed, end := *first, *first+*count; seed < end; seed += batch {
				size := min(batch, end-seed)
				crowded := size / crowdedShare
				s.try(seed, crowded, true)
				s.try(seed+crowded, size-crowded, false)
			}
			t.Logf("%d signatures; llc crashes, or disagrees with itself, on %d", *count, s.doubtful)
			if s.doubtful > *count/5 {
				t.Error("too few were compared")
			}
		})
	}
}

type sweep struct {
	*testing.T
	*platform
	folder   string
	doubtful int
}

func (s *sweep) path(name string) string { return filepath.Join(s.folder, name) }

func (s *sweep) write(name, text string) string {
	if err := os.WriteFile(s.path(name), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
	return s.path(name)
}

func (s *sweep) run(tool string, args ...string) string {
	var messages bytes.Buffer
	command := exec.CommandContext(s.Context(), testenv.Tool(s.T, tool), args...)
	command.Stderr = &messages
	out, err := command.Output()
	if err != nil {
		s.Fatalf("%s: %v\n%.2000s", tool, err, &messages)
	}
	return string(out)
}

// object saves a compiler's output as an object for the linker.
func (s *sweep) object(name, output string) string {
	if s.retarget == nil {
		return s.write(name+".o", output)
	}
	s.run("llvm-mc", "-triple=aarch64-linux-gnu", "-mattr=+fullfp16,+bf16", "-filetype=obj", s.write(name+".s", s.retarget(output)), "-o", s.path(name+".o"))
	return s.path(name + ".o")
}

// reference returns llc's side, unless llc crashes on it.
func (s *sweep) reference(signatures []*abitest.Signature, optimise bool) (output string, ok bool) {
	flags := []string{"-mtriple=" + s.triple, "-mattr=" + s.features, "-relocation-model=pic", "-o", "-", "-O1"}
	if !optimise { // the other selectors place some arguments differently
		flags = append(flags[:len(flags)-1], "-O0", "-fast-isel=false", "-global-isel=false")
	}
	if s.retarget == nil {
		flags = append(flags, "-filetype=obj")
	}
	file := s.write("theirs.ll", abitest.Module(&s.Target, abitest.Side{Name: "theirs", NamesAll: s.lacksVAArg}, signatures))
	out, err := exec.CommandContext(s.Context(), testenv.Tool(s.T, "llc"), append(flags, "-disable-symbolication", file)...).Output()
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit && exit.Exited() {
		s.Fatalf("llc: %v\n%.2000s", err, exit.Stderr)
	}
	return string(out), err == nil
}

func (s *sweep) build(signatures []*abitest.Signature, theirs string, level int) string {
	text := abitest.Module(&s.Target, abitest.Side{Name: "ours", Relays: true}, signatures)
	config := driver.Config{Triple: s.triple, Options: backend.Options{OptLevel: level, Features: s.features, Object: s.retarget == nil, Verify: true}}
	ours, err := driver.Compile(s.Context(), driver.Input{Source: driver.Source{Name: s.write("ours.ll", text), Text: text}}, config)
	if err != nil {
		s.Fatal(err)
	}
	program := s.path("sweep.exe")
	s.run(s.compiler, s.path("runner.o"), s.object("ours", string(bytes.Join(ours.Output, nil))), s.object("theirs", theirs), "-o", program)
	return program
}

// execute returns the runner's answer to each request. One that crashes it gets "crashed".
func (s *sweep) execute(program string, requests []string) (answers []string) {
	for words := append(slices.Clone(s.emulator), program); len(answers) < len(requests); {
		command := exec.CommandContext(s.Context(), words[0], words[1:]...)
		command.Stdin, command.Dir = strings.NewReader(strings.Join(requests[len(answers):], "\n")), s.folder
		var out strings.Builder // and no pipe for errors, which Wine's servers would hold open
		command.Stdout = &out
		err := command.Run()
		if answers = append(answers, strings.Fields(out.String())...); err != nil {
			answers = append(answers, "crashed")
		}
	}
	return answers
}

// try checks the signatures of some consecutive seeds.
func (s *sweep) try(seed, count int, crowded bool) {
	if count == 0 {
		return
	}
	var signatures []*abitest.Signature
	var requests []string
	for i := range count {
		signature := abitest.Generate(&s.Target, uint64(seed+i), crowded)
		signatures = append(signatures, signature)
		for _, pairing := range pairings {
			requests = append(requests, fmt.Sprintf("%d %s %x00", i, pairing, signature.Source))
		}
	}
	theirs, ok := s.reference(signatures, crowded)
	if !ok && count == 1 {
		s.doubtful++
		return
	} else if !ok {
		s.try(seed, count/2, crowded)
		s.try(seed+count/2, count-count/2, crowded)
		return
	}
	level := []int{2, 2, 2, 0}[seed/1000%4]
	answers := s.execute(s.build(signatures, theirs, level), requests)
	for i, signature := range signatures {
		for k, pairing := range pairings {
			fault := compare(signature, answers[i*len(pairings)+k])
			if fault == "" {
				continue
			}
			if pairing == "tt" {
				s.doubtful++
				if *keep != "" {
					s.Logf("seed %d, in llc alone: %s\n%s", seed+i, fault, signature)
				}
				fault, pairing = compare(signature, answers[i*len(pairings)+1]), "oo"
			}
			if fault != "" {
				s.Errorf("seed %d, pairing %s: %s\n%s", seed+i, pairing, fault, signature)
			}
			break
		}
	}
}

// compare returns what is wrong with an answer, if anything.
func compare(signature *abitest.Signature, answer string) string {
	seen, err := hex.DecodeString(answer)
	if err != nil || len(seen) < len(signature.Source) {
		return answer
	}
	for i, want := range signature.Source {
		if (seen[i]^want)&signature.Mask[i] != 0 {
			return fmt.Sprintf("%s differs, at byte %d", signature.At(i), i)
		}
	}
	return ""
}
