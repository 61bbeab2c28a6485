package irparse

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/gollc/gollc/internal/check/testenv"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/ir/verify"
)

func sample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// eachBody reads and verifies the whole file.
func eachBody(file *File, visit func(*ir.Func)) error {
	if err := verify.Module(file.Module); err != nil {
		return err
	}
	var f ir.Func
	var v verify.Verifier
	r := file.NewBodyReader()
	for _, g := range file.Module.Globals {
		if g.Kind != ir.GlobalFunction || !g.Defined {
			continue
		}
		if err := r.Read(g, &f); err != nil {
			return err
		}
		if err := v.Func(&f); err != nil {
			return err
		}
		visit(&f)
	}
	return nil
}

func printFile(file *File) (string, error) {
	var p printer.Printer
	bodies := make([]*printer.Body, len(file.Module.Globals))
	if err := eachBody(file, func(f *ir.Func) { bodies[f.Global.ID] = p.Body(f) }); err != nil {
		return "", err
	}
	return string(printer.Module(nil, file.Module, bodies)), nil
}

func reprint(src string, options Options) (string, error) {
	file, err := Parse(src, options)
	if err != nil {
		return "", err
	}
	return printFile(file)
}

func mustReprint(t *testing.T, src string, options Options) string {
	t.Helper()
	text, err := reprint(src, options)
	if err != nil {
		t.Fatalf("%v, at: %.80s", err, src[err.(*ir.Error).Pos:])
	}
	return text
}

func mustRead(t *testing.T, src, function string) *ir.Func {
	t.Helper()
	file, err := Parse(src, Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := new(ir.Func)
	if err := file.NewBodyReader().Read(file.Module.ByName[function], f); err != nil {
		t.Fatal(err)
	}
	return f
}

func sameText(t *testing.T, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i, line := range gotLines {
		if line != wantLines[i] {
			t.Fatalf("line %d:\n got %s\nwant %s", i+1, line, wantLines[i])
		}
	}
}

func TestPrintsWhatItReads(t *testing.T) {
	for _, name := range []string{"modern.ll", "metadata.ll"} {
		src := sample(t, name)
		sameText(t, mustReprint(t, src, Options{KeepText: true}), src)
	}
}

func TestLLVMReadsWhatItPrints(t *testing.T) {
	opt := testenv.Tool(t, "opt")
	for _, name := range []string{"modern.ll", "metadata.ll", "typed.ll"} {
		command := exec.Command(opt, "-disable-output")
		command.Stdin = strings.NewReader(mustReprint(t, sample(t, name), Options{KeepText: true}))
		if out, err := command.CombinedOutput(); err != nil || len(out) > 0 {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestLayoutOfTheTextDoesNotMatter(t *testing.T) {
	src := sample(t, "modern.ll")
	var bare []string
	for line := range strings.Lines(src) {
		if code, _, _ := strings.Cut(line, "  ; preds"); !strings.HasPrefix(line, ";") {
			bare = append(bare, strings.TrimSpace(code))
		}
	}
	for name, untidy := range map[string]string{
		"CRLF":           strings.ReplaceAll(src, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(src, "\n", "\r"),
		"BOM":            "\uFEFF" + src,
		"one line":       strings.Join(bare, " "),
		"line comments":  strings.Join(bare, " ; } \" { ) /* blockaddress(@no, %such)\n\t"),
		"block comments": strings.Join(bare, "/* ; } \"\n} ) */"),
	} {
		t.Run(name, func(t *testing.T) {
			for _, options := range []Options{{KeepText: true}, {}} {
				sameText(t, mustReprint(t, untidy, options), mustReprint(t, src, options))
			}
		})
	}
}

func TestLibrary(t *testing.T) {
	const src = `
%T = type { i8 }
@secret = internal global %T zeroinitializer
declare i32 @wanted() #0
define i32 @own() { %r = call i32 @wanted() ret i32 %r }
attributes #0 = { cold }`
	const library = `
%T = type { i32 }
@secret = private global %T { i32 7 }
define i32 @wanted() #0 { %r = load i32, ptr @secret, !note !0 call i32 @own() ret i32 %r }
define i32 @own() { ret i32 0 }
attributes #0 = { alwaysinline }
!0 = !{}`
	file, err := Open([]Input{{Text: src}, {Name: "library", Text: library, Library: true}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	wanted, own := file.Module.ByName["wanted"], file.Module.ByName["own"]
	if !wanted.Library || !wanted.Defined || wanted.Linkage != ir.Internal || wanted.Attrs.Attr != ir.AttrAlwaysInline || own.Library {
		t.Errorf("wanted is %+v and own is %+v", wanted, own)
	}
	if name, place := file.Locate(wanted.Pos); name != "library" || place.Line != 4 || place.Column != 12 {
		t.Errorf("wanted is at %s, %+v", name, place)
	}
	text, err := printFile(file)
	if err != nil || !strings.Contains(text, "load i32, ptr @secret.1") || strings.Contains(text, "ret i32 0") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestWhatTheCompilerSees(t *testing.T) {
	src := sample(t, "modern.ll")
	f := mustRead(t, src, "control")
	for i, want := range []uint32{6, 1, 8} {
		if got := f.Block(f.Entry()).Succs[i].Weight; got != want {
			t.Errorf("edge %d has weight %d, want %d", i, got, want)
		}
	}
	if f.Block(f.Order[1]).Taken != 1 || len(f.Global.TakenBlocks) != 1 {
		t.Errorf("taken blocks: %q", f.Global.TakenBlocks)
	}
	m := f.Module
	if flag := m.Flag("Debug Info Version"); flag.Kind != ir.MDInt || flag.Int != 3 {
		t.Errorf("the module flag is %+v", flag)
	}
	g := m.ByName["arithmetic"]
	if !g.Attrs.Has(ir.AttrReadOnly) || g.Attrs.Strings["frame-pointer"] != "all" || g.Attrs.StackAlign != 4 ||
		g.Params[2].Attr != ir.AttrByVal|ir.AttrAlign|ir.AttrNoCapture || m.SizeOf(g.Params[2].Type) != 16 {
		t.Errorf("attributes: %+v, %+v", g.Attrs, g.Params[2])
	}

	f = mustRead(t, src, "debugged")
	for origin, want := range []uint32{1: 8, 2: 9} {
		if line := f.Module.Meta.Location(f.Sites[origin].Loc).Line; line != want {
			t.Errorf("instruction %d is on line %d, want %d", origin, line, want)
		}
	}
	if at := src[f.Sites[1].Pos:]; !strings.HasPrefix(at, "add i32 %x, 1, !dbg") {
		t.Errorf("the first instruction is at %.20q", at)
	}
}

func TestCallsInheritAttributes(t *testing.T) {
	f := mustRead(t, `declare void @g(i8 signext) nounwind
		define void @f() { call void @g(i8 1) call void @g(i16 1) ret void }`, "f")
	first := f.Block(f.Entry()).First
	if call := f.Call(first); !call.Has(ir.AttrNoUnwind) || !call.Args[0].Has(ir.AttrSignExt) {
		t.Errorf("a direct call has %+v", call)
	}
	if call := f.Call(f.Next(first)); call.Attr != 0 || call.Args[0].Attr != 0 {
		t.Errorf("a call of another type has %+v", call)
	}
}

func TestBodiesAreReadAtOnce(t *testing.T) {
	src := sample(t, "modern.ll")
	file, err := Parse(src, Options{KeepText: true})
	if err != nil {
		t.Fatal(err)
	}
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			if text, err := printFile(file); text != src {
				t.Errorf("another text, and error %v", err)
			}
		})
	}
	workers.Wait()
}
