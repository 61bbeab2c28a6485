//go:build linux

package jit_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/triple"
	"github.com/gollc/gollc/jit"
)

// session is an engine whose errors end the test.
type session struct {
	testing.TB
	*jit.Engine
	notes []int32 // what the code has given to @note
}

func start(t testing.TB, options jit.Options) *session {
	t.Helper()
	engine, err := jit.New(options)
	s := &session{TB: t, Engine: engine}
	s.check(err)
	t.Cleanup(func() { s.check(engine.Close()) })
	s.check(engine.Define("note", func(n int32) { s.notes = append(s.notes, n) }))
	return s
}

func (s *session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *session) load(source string) *jit.Module {
	s.Helper()
	m, err := s.Load(s.Context(), "a.ll", source)
	s.check(err)
	return m
}

func (s *session) refuses(err error, want string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		s.Errorf("got error %v, want %q", err, want)
	}
}

func (s *session) refusesToLoad(source, want string) {
	s.Helper()
	_, err := s.Load(s.Context(), "a.ll", source)
	s.refuses(err, want)
}

func (s *session) noted(want ...int32) {
	s.Helper()
	if !slices.Equal(s.notes, want) {
		s.Errorf("the code noted %v, want %v", s.notes, want)
	}
	s.notes = nil
}

func function[F any](s *session, m *jit.Module, name string) F {
	s.Helper()
	f, err := jit.Func[F](m, name)
	s.check(err)
	return f
}

func funcError[F any](m *jit.Module, name string) error {
	_, err := jit.Func[F](m, name)
	return err
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

// clang returns the IR of C++ source.
func clang(t *testing.T, source string, flags ...string) string {
	t.Helper()
	flags = append(flags, "--target="+strings.Replace(triple.Host(), "-unknown", "", 1), "-xc++", "-std=c++17", "-c", "-emit-llvm", "-", "-o", "-")
	command := exec.Command(testenv.Tool(t, "clang"), flags...)
	command.Stdin, command.Stderr = strings.NewReader(source), os.Stderr
	bitcode, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(bitcode)
}

// passesBothWays sends each value from Go through IR to Go, and back.
func passesBothWays[T comparable](t *testing.T, irType, attribute string, values ...T) {
	t.Helper()
	s := start(t, jit.Options{})
	s.check(s.Define("host", func(_ int8, x T) T { return x }))
	pass := function[func(T) T](s, s.load(fmt.Sprintf(`
declare %[2]s %[1]s @host(i8, %[1]s %[2]s)
define %[2]s %[1]s @pass(%[1]s %[2]s %%x) {
  %%y = call %[2]s %[1]s @host(i8 1, %[1]s %[2]s %%x)
  ret %[1]s %%y
}`, irType, attribute)), "pass")
	for _, x := range values {
		equal(t, pass(x), x)
	}
}

func TestTypes(t *testing.T) {
	type celsius float32
	type truth bool
	passesBothWays(t, "i1", "", truth(true), false)
	passesBothWays(t, "i8", "signext", int8(-128), 127)
	passesBothWays(t, "i16", "zeroext", uint16(65535))
	passesBothWays(t, "i32", "", int32(-1<<31))
	passesBothWays(t, "i64", "", uint64(1<<64-1))
	passesBothWays(t, "float", "", celsius(-1.5))
	passesBothWays(t, "double", "", 1e300, -0.25)
	passesBothWays(t, "ptr", "", new(int), nil)
	passesBothWays(t, "ptr", "", unsafe.Pointer(new(int)))
}

func TestOnlyTheLowestBitIsTruth(t *testing.T) {
	s := start(t, jit.Options{})
	s.check(s.Define("host", func(b bool) { equal(t, b, false) }))
	odd := function[func(int) bool](s, s.load(`
declare void @host(i1)
define i1 @odd(i64 %n) {
  %bit = trunc i64 %n to i1
  call void @host(i1 %bit)
  ret i1 %bit
}`), "odd")
	equal(t, odd(6), false)
}

func TestArgumentsOnTheStack(t *testing.T) {
	type many = func(int8, int, int, int, int, int, int, int, int16, int32, float64, float64, float64, float64, float64, float64, float64, float64, float32, float64) float64
	s := start(t, jit.Options{})
	s.check(s.Define("host", many(func(a int8, _, _, _, _, _, _, h int, i int16, j int32, k, _, _, _, _, _, _, _ float64, y float32, z float64) float64 {
		equal(t, fmt.Sprint(a, h, i, j, k, y), "-1 8 -9 10 11 19")
		return z
	})))
	var params []string
	for i, name := range strings.Fields("i8 i64 i64 i64 i64 i64 i64 i64 i16 i32" + strings.Repeat(" double", 8) + " float double") {
		params = append(params, fmt.Sprintf("%s %%p%d", name, i))
	}
	m := s.load(fmt.Sprintf("declare double @host(%[1]s)\ndefine double @f(%[1]s) {\n %%r = call double @host(%[1]s)\n ret double %%r\n}", strings.Join(params, ", ")))
	equal(t, function[many](s, m, "f")(-1, 2, 3, 4, 5, 6, 7, 8, -9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20), 20)
}

func TestSystemLibraries(t *testing.T) {
	s := start(t, jit.Options{})
	s.check(s.Define("descending", func(a, b *int32) int32 { return *b - *a }))
	m := s.load(`
@environ = external dso_local global ptr
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @descending(ptr, ptr)
declare dso_local double @cbrt(double)
declare extern_weak void @absent()
define void @sort(ptr %items, i64 %count) {
  call void @qsort(ptr %items, i64 %count, i64 4, ptr @descending)
  ret void
}
define double @root(double %x) {
  %r = tail call double @cbrt(double %x)
  ret double %r
}
define i64 @wide(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = sext i64 %y to i128
  %high = shl i128 %a, 64
  %q = sdiv i128 %high, %b
  %r = trunc i128 %q to i64
  ret i64 %r
}
define i64 @count(ptr %p) "target-features"="` + map[string]string{"arm64": "+outline-atomics"}[runtime.GOARCH] + `" {
  %old = atomicrmw add ptr %p, i64 1 seq_cst
  ret i64 %old
}
define ptr @firstVariable() {
  %list = load ptr, ptr @environ
  %first = load ptr, ptr %list
  ret ptr %first
}
define ptr @nothing() { ret ptr @absent }`)
	items := []int32{2, 3, 1}
	function[func([]int32, int)](s, m, "sort")(items, len(items))
	equal(t, [3]int32(items), [3]int32{3, 2, 1})
	equal(t, function[func(float64) float64](s, m, "root")(8), 2)
	equal(t, function[func(int, int) int](s, m, "wide")(3, 1<<62), 12)
	equal(t, function[func(*int) int](s, m, "count")(new(5)), 5)
	equal(t, function[func() string](s, m, "firstVariable")(), os.Environ()[0])
	equal(t, function[func() uintptr](s, m, "nothing")(), 0)
}

func TestSharedLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "libplugin.so")
	gcc := exec.Command(testenv.Tool(t, strings.Replace(triple.Host(), "-unknown", "", 1)+"-gcc"), "-shared", "-fPIC", "-xc", "-", "-o", path)
	gcc.Stdin = strings.NewReader("__thread int level = 5; int rand(void) { return level; }")
	if out, err := gcc.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	s := start(t, jit.Options{Libraries: []string{path}})
	raise := function[func() int32](s, s.load(`
@level = external thread_local global i32
declare i32 @rand()
define i32 @raise() {
  %old = atomicrmw add ptr @level, i32 1 monotonic
  %new = call i32 @rand()
  ret i32 %new
}`), "raise")
	onNewThread(func() {
		equal(t, raise(), 6)
		onNewThread(func() { equal(t, raise(), 6) })
		equal(t, raise(), 7)
	})
	_, err := jit.New(jit.Options{Libraries: []string{path + ".missing"}})
	s.refuses(err, "libplugin.so.missing")
}

// onNewThread runs work on a thread that no other work of its kind has used, and which ends afterwards.
func onNewThread(work func()) {
	var group sync.WaitGroup
	group.Go(func() { runtime.LockOSThread(); work() })
	group.Wait()
}

func TestThreadLocals(t *testing.T) {
	s := start(t, jit.Options{})
	first := s.load("@level = thread_local(localexec) global i32 5, align 64")
	raise := function[func() int32](s, s.load(`
@level = external thread_local global i32
define i32 @raise() {
  %old = atomicrmw add ptr @level, i32 1 monotonic
  ret i32 %old
}`), "raise")
	onNewThread(func() {
		equal(t, raise(), 5)
		onNewThread(func() { equal(t, raise(), 5) })
		equal(t, raise(), 6)
	})
	_, err := jit.Var[int32](first, "level")
	s.refuses(err, "thread-local")
}

func TestSignaturesAreChecked(t *testing.T) {
	s := start(t, jit.Options{})
	m := s.load(`
@variable = global i32 0
@pair = global {i64, i64} zeroinitializer
@other = alias i32 (i32), ptr @plain
define i32 @plain(i32 %x) { ret i32 %x }
define void @narrow(i8 zeroext %x) { ret void }
define ptr @pointer() { ret ptr null }
define void @variadic(...) { ret void }
define void @aggregate({i64, i64} %x) { ret void }
define void @copied(ptr byval(i64) %x) { ret void }
define fastcc void @fast() { ret void }
define internal void @hidden() { ret void }`)
	equal(t, function[func(int32) uint32](s, m, "other")(7), 7)
	s.refuses(funcError[func(int) int32](m, "plain"), "parameter 1 is i32; use int32 or uint32")
	s.refuses(funcError[func(int32) float32](m, "plain"), "the result is i32")
	s.refuses(funcError[func(int32)](m, "plain"), "the result is i32")
	s.refuses(funcError[func() int32](m, "plain"), "the parameters [i32]")
	s.refuses(funcError[func(int32) (int32, error)](m, "plain"), "one result")
	s.refuses(funcError[int](m, "plain"), "not the type of a function")
	s.refuses(funcError[func(int8)](m, "narrow"), "i8 zeroext; use uint8")
	s.refuses(funcError[func(uint8) int](m, "narrow"), "no result")
	s.refuses(funcError[func() []byte](m, "pointer"), "use a pointer")
	s.refuses(funcError[func()](m, "variadic"), "variadic")
	s.refuses(funcError[func([2]int)](m, "aggregate"), "no Go type stands for { i64, i64 }")
	s.refuses(funcError[func(*int)](m, "copied"), "byval")
	s.refuses(funcError[func()](m, "fast"), "fastcc")
	s.refuses(funcError[func()](m, "hidden"), "a.ll exports no @hidden")
	s.refuses(funcError[func()](m, "pointr"), "did you mean pointer?")
	s.refuses(funcError[func()](m, "variable"), "not a function")

	_, err := jit.Var[float32](m, "variable")
	s.refuses(err, "use int32 or uint32")
	_, err = jit.Var[[3]int](m, "pair")
	s.refuses(err, "has 24 bytes, and @pair has 16")
	_, err = jit.Var[int](m, "plain")
	s.refuses(err, "not a variable")

	s.refuses(s.Define("f", 1), "must be a function")
	s.refuses(s.Define("f", (func())(nil)), "not nil")
	s.refuses(s.Define("f", func([]int) {}), "a parameter cannot be []int")
	s.refuses(s.Define("f", func() string { return "" }), "the result cannot be string")
}

func TestRefusals(t *testing.T) {
	const constructor = `
@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 65535, ptr @run, ptr null}]
define void @run() {
  call void @note(i32 1)
  ret void
}
`
	s := start(t, jit.Options{})
	_, err := s.Load(t.Context(), "a.ll", "@p = global ptr @notes\ndeclare void @notes()\ndeclare void @note(i32)"+constructor)
	if fault, ok := errors.AsType[*gollc.Error](err); !ok || fault.Line != 2 {
		t.Errorf("got %#v, want an error on line 2", err)
	}
	s.refuses(err, "@notes is not defined by a module, the host or a shared library; did you mean note?")
	for source, want := range map[string]string{
		"declare void @note(i64)" + constructor:                                           "a.ll:1:14: error: Go's func(int32) does not fit @note: parameter 1 is i64",
		"@note = external global i32\n@p = global ptr @note":                              "is a Go function",
		"@p = global ptr @run\ndeclare void @run()":                                       "@run is not defined", // the failures left nothing behind
		`target triple = "nvptx64-nvidia-cuda"`:                                           "cannot run here",
		`target triple = "x86_64-apple-macos"`:                                            "cannot run here",
		`module asm ".section .both,\22awx\22"`:                                           "both writable and executable",
		`module asm ".section .tdata"`:                                                    "thread-local",
		`@p = global ptr null, section ".ctors"`:                                          "would not be run",
		"@f = ifunc void (), ptr @pick\ndefine ptr @pick() { ret ptr null }":              "ifunc",
		"@huge = global [1152921504606846976 x i8] zeroinitializer":                       "cannot map",
		"@near = global i8 trunc (i64 ptrtoint (ptr @puts to i64) to i8)\n" + declarePuts: "out of reach",
		"define void @f() { ret i32 0 }":                                                  "a.ll:1:",
	} {
		s.refusesToLoad(source, want)
	}
	s.noted()
	_, err = s.LoadModule(t.Context(), nil)
	s.refuses(err, "nil")
}

const declarePuts = "declare i32 @puts(ptr)"

func TestConstructorsAndDestructors(t *testing.T) {
	source := `
@llvm.global_ctors = appending global [3 x {i32, ptr, ptr}] [
  {i32, ptr, ptr} {i32 65535, ptr @register, ptr null}, {i32, ptr, ptr} {i32 1000, ptr @n2, ptr null}, {i32, ptr, ptr} {i32 200, ptr @n1, ptr null}]
@llvm.global_dtors = appending global [2 x {i32, ptr, ptr}] [{i32, ptr, ptr} {i32 200, ptr @n5, ptr null}, {i32, ptr, ptr} {i32 65535, ptr @n4, ptr null}]
declare void @note(i32)
declare i32 @atexit(ptr)
define internal void @register() {
  call i32 @atexit(ptr @n3)
  ret void
}`
	for n := 1; n <= 5; n++ {
		source += fmt.Sprintf("\ndefine internal void @n%d() {\n call void @note(i32 %[1]d)\n ret void\n}", n)
	}
	s := start(t, jit.Options{})
	first := s.load(source)
	s.noted(1, 2)
	s.load(source)
	s.noted(1, 2)
	s.check(first.Close())
	s.noted(3, 4, 5)
	s.check(first.Close())
	s.check(s.Close())
	s.noted(3, 4, 5)
}

func TestLaterDefinitionsHideEarlierOnes(t *testing.T) {
	s := start(t, jit.Options{})
	version := func(n int) *jit.Module { return s.load(fmt.Sprintf("define i32 @version() { ret i32 %d }", n)) }
	ask := func() (*jit.Module, func() int32) {
		m := s.load("declare i32 @version()\ndefine i32 @ask() {\n %v = call i32 @version()\n ret i32 %v\n}")
		return m, function[func() int32](s, m, "ask")
	}
	version(1)
	_, early := ask()
	second := version(2)
	user, late := ask()
	equal(t, [2]int32{early(), late()}, [2]int32{1, 2})

	s.refuses(second.Close(), "is linked with")
	equal(t, late(), 2)
	s.check(user.Close())
	s.check(second.Close())
	_, last := ask()
	equal(t, last(), 1)
}

func TestWeakAndCommon(t *testing.T) {
	const source = `
@weak = weak dso_local global i32 %d
@common = common dso_local global i32 0, align 4
define linkonce_odr dso_local void @inline() noinline { ret void }
define ptr @bump() {
  atomicrmw add ptr @weak, i32 1 monotonic
  atomicrmw add ptr @common, i32 1 monotonic
  ret ptr @inline
}
!llvm.module.flags = !{!0}
!0 = !{i32 7, !"PIE Level", i32 2}`
	s := start(t, jit.Options{})
	first, second := s.load(fmt.Sprintf(source, 10)), s.load(fmt.Sprintf(source, 20))
	equal(t, function[func() uintptr](s, first, "bump")(), function[func() uintptr](s, second, "bump")())
	for name, want := range map[string]int32{"weak": 12, "common": 2} {
		got, err := jit.Var[int32](second, name)
		s.check(err)
		equal(t, *got, want)
	}
	s.refuses(first.Close(), "is linked with")
	s.refusesToLoad("@weak = global i32 0", "load this module before it")
	s.refusesToLoad("@common = common global i64 0", "load the larger first")
}

func TestClosing(t *testing.T) {
	s := start(t, jit.Options{})
	var m *jit.Module
	s.check(s.Define("inside", func() {
		s.refuses(m.Close(), "is running")
		s.check(s.load("@loadedWhileRunning = global i8 0").Close())
	}))
	m = s.load("declare void @inside()\ndefine void @f() {\n call void @inside()\n ret void\n}")
	f := function[func()](s, m, "f")
	f()
	s.check(s.Close())

	equal(t, funcError[func()](m, "f"), jit.ErrClosed)
	equal(t, s.Define("g", func() {}), jit.ErrClosed)
	_, err := s.Load(t.Context(), "", "")
	equal(t, err, jit.ErrClosed)
	defer func() {
		err, _ := recover().(error)
		equal(t, errors.Is(err, jit.ErrClosed), true)
	}()
	f()
}

func TestPanicPassesThroughLoadedCode(t *testing.T) {
	s := start(t, jit.Options{})
	s.check(s.Define("fail", func() { panic("from Go") }))
	f := function[func()](s, s.load("declare void @fail()\ndefine void @f() {\n call void @fail()\n ret void\n}"), "f")
	defer func() { equal(t, recover(), "from Go") }()
	f()
}

func TestGoFunctionsOutnumberCallbacks(t *testing.T) {
	for range 2100 {
		engine, err := jit.New(jit.Options{})
		if err = errors.Join(err, engine.Define("f", func() {}), engine.Close()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCPlusPlus(t *testing.T) {
	const shared = `
extern "C" void note(int);
struct Guard { int n; ~Guard() { note(n); } };
struct Failure { int code; };
inline int next() { static int count; return ++count; }
void fail();
`
	s := start(t, jit.Options{})
	s.load(clang(t, shared+"Guard forever{9}; void fail() { Guard g{1}; throw Failure{next()}; }", "-O2", "-g"))
	catcher := clang(t, shared+`extern "C" int attempt() { try { Guard g{2}; fail(); } catch (Failure &f) { return 10*f.code + next(); } return 0; }`)
	for _, want := range []int32{12, 34} { // the unwinder must forget the first copy
		m := s.load(catcher)
		equal(t, function[func() int32](s, m, "attempt")(), want)
		s.noted(1, 2)
		s.check(m.Close())
	}
	s.check(s.Close())
	s.noted(9)
}

func TestPersonalityTiesNoModulesTogether(t *testing.T) {
	const source = `
declare i32 @__gcc_personality_v0(...)
declare void @note(i32)
define void @f() personality ptr @__gcc_personality_v0 {
  invoke void @note(i32 1) to label %done unwind label %pad
pad:
  %exception = landingpad {ptr, i32} cleanup
  call void @note(i32 2)
  resume {ptr, i32} %exception
done:
  ret void
}`
	s := start(t, jit.Options{})
	first := s.load(source)
	s.load(source)
	s.check(first.Close())
}

// A thread may end long after Close, and the destructors of its variables must still be there.
func TestThreadOutlivesModule(t *testing.T) {
	s, destroyed := start(t, jit.Options{}), make(chan struct{})
	s.check(s.Define("destroyed", func() { close(destroyed) }))
	m := s.load(clang(t, `
extern "C" {
void destroyed();
long read(int, void *, long);
int pthread_create(long *, void *, void *(*)(void *), void *);
}
struct Guard { ~Guard() { destroyed(); } };
static void *wait(void *file) { thread_local Guard guard; char c; read((long)file, &c, 1); return 0; }
extern "C" int spawn(void *file) { long thread; return pthread_create(&thread, 0, wait, file); }`))
	reader, writer, err := os.Pipe()
	s.check(err)
	defer reader.Close()
	equal(t, function[func(uintptr) int32](s, m, "spawn")(reader.Fd()), 0)
	s.check(s.Close())
	s.check(writer.Close())
	<-destroyed
}

func TestLayout(t *testing.T) {
	for _, model := range []int{1, 3, 4} { // small, medium and large
		s := start(t, jit.Options{})
		m := s.load(fmt.Sprintf(`
@aligned = global [100000 x i8] zeroinitializer, align 1048576
@first = constant i32 1, section "items"
@second = constant i32 2, section "items"
@__start_items = external global i8
@__stop_items = external global i8
@table = constant [2 x ptr] [ptr @bounds, ptr @aligned]
declare void @note(i32)
define ptr @bounds() {
  %%size = sub i64 ptrtoint (ptr @__stop_items to i64), ptrtoint (ptr @__start_items to i64)
  %%short = trunc i64 %%size to i32
  call void @note(i32 %%short)
  ret ptr @aligned
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Code Model", i32 %d}`, model))
		aligned := function[func() uintptr](s, m, "bounds")()
		s.noted(8)
		table, err := jit.Var[[2]uintptr](m, "table")
		s.check(err)
		equal(t, table[1], aligned)
		equal(t, aligned%(1<<20), 0)
		equal(t, [2]string{accessAt(t, table[0]), accessAt(t, aligned)}, [2]string{"r-xp", "rw-p"})
		// QEMU lists code and the constants after it as one mapping.
		if got := accessAt(t, uintptr(unsafe.Pointer(table))); got != "r--p" && (got != "r-xp" || runtime.GOARCH != "arm64") {
			t.Errorf("the constants are %s", got)
		}
	}
}

func accessAt(t *testing.T, address uintptr) string {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err == nil && start <= address && address < end {
			return access
		}
	}
	return "unmapped"
}

func TestCloseUnmaps(t *testing.T) {
	s := start(t, jit.Options{})
	m := s.load("define ptr @self() { ret ptr @self }")
	address := function[func() uintptr](s, m, "self")()
	s.check(m.Close())
	if access := accessAt(t, address); access == "r-xp" {
		t.Error("the code is still there")
	}
}

func TestConcurrentUse(t *testing.T) {
	s := start(t, jit.Options{})
	s.load("define i64 @twice(i64 %x) {\n %y = add i64 %x, %x\n ret i64 %y\n}")
	var group sync.WaitGroup
	for n := range 100 {
		group.Go(func() {
			m, err := s.Load(t.Context(), "", fmt.Sprintf("declare i64 @twice(i64)\ndefine i64 @f() {\n %%y = call i64 @twice(i64 %d)\n ret i64 %%y\n}", n))
			if err == nil {
				equal(t, function[func() int](s, m, "f")(), 2*n)
				err = m.Close()
			}
			equal(t, err, nil)
		})
	}
	group.Wait()
}
