package irparse

import (
	"errors"
	"flag"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/llir/llvm/asm"
	llvm "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/gollc/gollc/internal/ir"
)

var samples = flag.String("samples", "", "a pattern of more .ll files for the readers to agree on")

// compareWithLLIR checks that whatever llir is trusted to read gives what the native reader does, and
// reports whether it was trusted.
func compareWithLLIR(t *testing.T, src string) (trusted bool) {
	t.Helper()
	for _, keepText := range []bool{false, true} {
		file, err := Parse(src, Options{KeepText: keepText, Parser: LLIR})
		if err != nil || !file.LacksLines {
			continue
		}
		if text, err := printFile(file); err == nil {
			sameText(t, text, mustReprint(t, src, Options{KeepText: keepText, Parser: Native}))
			trusted = true
		}
	}
	return trusted
}

// forbidLogging fails the test if llir writes to the standard logger.
func forbidLogging(t *testing.T) {
	var logged strings.Builder
	log.SetOutput(&logged)
	t.Cleanup(func() {
		log.SetOutput(os.Stderr)
		if logged.Len() > 0 {
			t.Errorf("llir says: %.300s", logged.String())
		}
	})
}

func TestLLIRAgreesWithText(t *testing.T) {
	forbidLogging(t)
	if !compareWithLLIR(t, sample(t, "typed.ll")) {
		t.Error("llir does not read typed.ll")
	}
	paths, _ := filepath.Glob(*samples)
	trusted := 0
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			if src, _ := os.ReadFile(path); compareWithLLIR(t, string(src)) {
				trusted++
			}
		})
	}
	t.Logf("llir read %d of %d samples", trusted, len(paths))
}

func TestLLIRIsNotTrustedWithWhatItChanges(t *testing.T) {
	forbidLogging(t)
	for _, body := range []string{
		"store i32 s0xFF, i32* %p",
		"fadd double 0x7FF8000000000123, 0.0",
		"fadd float 0.1, 0.0",
		"fadd half 0.1, 0.0",
		"fadd double 1.0e999999999, 0.0",
		"atomicrmw add i32* %p, i32 1 monotonic, align 2",
		"zext i16 %x to i64",
		"store i32 0, i32* %p, align 0",
		"call i32 (...) @f(i32* %p, i32 %x)",
		`call void asm unwind "", ""()`,
		"getelementptr <2 x i8>, <2 x i8>* null, i32 0, i32 1",
		"getelementptr %T, %T* null, i32 0, i32 0, i32 1",
		"load i8, i8* getelementptr (<2 x i8>, <2 x i8>* getelementptr (<2 x i8>, <2 x i8>* null, i32 1), i32 0, i32 1)",
	} {
		src := "%T = type { <2 x i8> }\ndefine i32 @f(i32* %p, i32 %x) {\n" + body + "\nret i32 0\n}"
		if file, _ := Parse(src, Options{}); file.LacksLines {
			t.Errorf("llir reads %s", body)
		}
	}
}

func printModule(m *llvm.Module) (string, error) {
	file, err := Open([]Input{{Module: m}}, Options{KeepText: true})
	text := ""
	if err == nil {
		text, err = printFile(file)
	}
	if fault, ok := errors.AsType[*ir.Error](err); ok {
		_, place := file.Locate(fault.Pos)
		return "", errors.New(place.Within + ": " + fault.Message)
	}
	return text, err
}

func TestDebugInformationInMemory(t *testing.T) {
	src := sample(t, "typed-debug.ll")
	m, err := asm.ParseString("", src)
	if err != nil {
		t.Fatal(err)
	}
	text, err := printModule(m)
	if err != nil {
		t.Fatal(err)
	}
	sameText(t, text, mustReprint(t, src, Options{KeepText: true, Parser: Native}))
}

func TestFloatsAreRounded(t *testing.T) {
	forbidLogging(t)
	for _, test := range []struct {
		t    *types.FloatType
		x    float64
		want string
	}{
		{types.Float, 0.1, "float 0x3FB99999A0000000"},
		{types.Float, 1e300, "float 0x7FF0000000000000"},
		{types.Half, 0.1, "half 0xH2E66"},
		{types.Half, 2049, "half 0xH6800"},
		{types.Half, 2051, "half 0xH6802"},
		{types.Half, -65520, "half 0xHFC00"},
		{types.Half, 0x1p-25, "half 0xH0000"},
		{types.Half, 0x1.1p-25, "half 0xH0001"},
		{types.Half, math.NaN(), "half 0xH7E00"},
		{types.X86_FP80, -1.5, "x86_fp80 0xKBFFFC000000000000000"},
		{types.X86_FP80, 0, "x86_fp80 0xK00000000000000000000"},
		{types.FP128, 3, "fp128 0xL00000000000000004000800000000000"},
	} {
		m := llvm.NewModule()
		m.NewGlobalDef("", constant.NewFloat(test.t, test.x))
		if text, err := printModule(m); strings.TrimSpace(text) != "@0 = global "+test.want {
			t.Errorf("%v gives %s%v; want %s", test.x, text, err, test.want)
		}
	}
}

func TestFaultsInMemory(t *testing.T) {
	one := constant.NewInt(types.I32, 1)
	for want, spoil := range map[string]func(m *llvm.Module, b *llvm.Block){
		"@f, block %b, instruction 1: an instruction is nil, or the block lacks a terminator": func(_ *llvm.Module, b *llvm.Block) { b.Term = nil },
		"@f, block %b, instruction 1 (%r = add): an operand is not defined in this function": func(_ *llvm.Module, b *llvm.Block) {
			b.NewAdd(llvm.NewParam("stray", types.I32), one).SetName("r")
		},
		"@f, block %b, instruction 1 (add): an operand is not defined before this use": func(_ *llvm.Module, b *llvm.Block) {
			sum := &llvm.InstAdd{Y: one}
			sum.X, b.Insts = sum, append(b.Insts, sum)
		},
		"@f, block %b, instruction 2 (fadd): fadd takes floating-point numbers": func(_ *llvm.Module, b *llvm.Block) { b.NewFAdd(b.NewAdd(one, one), one) },
		"@f, block %b, instruction 1 (br): this names a block that is not in":   func(_ *llvm.Module, b *llvm.Block) { b.NewBr(llvm.NewBlock("stray")) },
		"@f, block %b, instruction 1 (call): the global @stray is not in":       func(_ *llvm.Module, b *llvm.Block) { b.NewCall(llvm.NewFunc("stray", types.Void)) },
		"@f: @f is defined or declared twice":                                   func(m *llvm.Module, _ *llvm.Block) { m.NewGlobalDef("f", one) },
		"@g: a type holds itself": func(m *llvm.Module, _ *llvm.Block) {
			node := types.NewStruct(types.I32)
			node.Fields[0] = node
			m.NewGlobal("g", node)
		},
		"@g: a constant holds itself": func(m *llvm.Module, _ *llvm.Block) {
			sum := constant.NewAdd(one, one)
			m.NewGlobalDef("g", sum)
			sum.X = sum
		},
		"@g: a type is nested more than 1000 levels deep, or has more than": func(m *llvm.Module, _ *llvm.Block) {
			pair := types.NewStruct()
			for range 100 {
				pair = types.NewStruct(pair, pair)
			}
			m.NewGlobal("g", pair)
		},
	} {
		m := llvm.NewModule()
		b := m.NewFunc("f", types.Void).NewBlock("b")
		b.NewRet(nil)
		spoil(m, b)
		if _, err := printModule(m); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

// fieldsOf lists every part of a module that can be set.
func fieldsOf(x reflect.Value, seen map[any]bool, fields []reflect.Value) []reflect.Value {
	if x.CanSet() && x.Kind() != reflect.Struct {
		fields = append(fields, x)
	}
	switch x.Kind() {
	case reflect.Pointer:
		if x.IsNil() || seen[x.Interface()] {
			return fields
		}
		seen[x.Interface()] = true
		fallthrough
	case reflect.Interface:
		return fieldsOf(x.Elem(), seen, fields)
	case reflect.Slice:
		for i := range x.Len() {
			fields = fieldsOf(x.Index(i), seen, fields)
		}
	case reflect.Struct:
		for i := range x.NumField() {
			if x.Type().Field(i).IsExported() {
				fields = fieldsOf(x.Field(i), seen, fields)
			}
		}
	}
	return fields
}

var spoilings = flag.Int("spoilings", 400, "how many damaged inputs of each kind to try")

// TestAnyModuleGivesAResultOrAnError sets one part of a module at a time to nothing, to a number, or to
// another part, which makes cycles too.
func TestAnyModuleGivesAResultOrAnError(t *testing.T) {
	forbidLogging(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"typed.ll", "typed-debug.ll"} {
		m, err := asm.ParseString("", sample(t, name))
		if err != nil {
			t.Fatal(err)
		}
		fields := fieldsOf(reflect.ValueOf(m), map[any]bool{}, nil)
		for range *spoilings {
			field := fields[random.IntN(len(fields))]
			old := reflect.New(field.Type()).Elem()
			old.Set(field)
			field.SetZero()
			for range random.IntN(4) * 20 {
				other := fields[random.IntN(len(fields))]
				if other.Kind() == reflect.Interface && !other.IsNil() {
					other = other.Elem()
				}
				if other.Type().AssignableTo(field.Type()) {
					field.Set(other)
				} else if field.CanUint() {
					field.SetUint(random.Uint64() >> random.IntN(64))
				}
			}
			if text, err := printModule(m); err == nil && text == "" {
				t.Error("there is neither a result nor an error")
			}
			field.Set(old)
		}
	}
}
