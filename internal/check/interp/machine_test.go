package interp

import (
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/irparse"
)

const prelude = `
@constant = constant i32 7
declare i32 @personality(...)
define void @throws() personality ptr @personality {
  resume { ptr, i32 } { ptr null, i32 9 }
}
define ptr @local() {
  %p = alloca i32
  ret ptr %p
}
define i32 @second(...) {
  %list = alloca [3 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i32
  %v = va_arg ptr %list, i32
  ret i32 %v
}
`

// Generated programs check the rest against lli, but they never misbehave.
func TestOutcomes(t *testing.T) {
	for body, want := range map[string]string{
		"%v = add nsw i32 2147483647, 1":                                                   "poison",
		"%v = shl i32 1, 32":                                                               "poison",
		"%v = fptoui float -1.0 to i32":                                                    "poison",
		"%v = select i1 true, i32 1, i32 poison":                                           "0x1",
		"%v = bitcast <2 x i16> <i16 1, i16 poison> to i32":                                "poison",
		"%p = alloca i32|%v = load i32, ptr %p":                                            "undef",
		"%v = sdiv i32 -2147483648, -1":                                                    "undefined behaviour (overflow in a division)",
		"br i1 poison, label %a, label %a|a:|%v = add i32 0, 0":                            "undefined behaviour (a branch depends on undef or poison)",
		"store i32 1, ptr @constant|%v = add i32 0, 0":                                     "undefined behaviour (a write to a constant)",
		"%p = call ptr @local()|%v = load i32, ptr %p":                                     "undefined behaviour (an access outside any object)",
		"br label %a|a:|%v = add i32 0, 0|br label %a|b:":                                  "exhausted (too many steps)",
		"%v = call i32 (...) @second(i32 4, i32 5)":                                        "0x5",
		"%p = getelementptr inbounds i8, ptr @constant, i64 5|%v = ptrtoint ptr %p to i32": "poison",

		"invoke void @throws() to label %a unwind label %b|a:|unreachable|b:|" +
			"%e = landingpad { ptr, i32 } cleanup|%v = extractvalue { ptr, i32 } %e, 1": "0x9",
	} {
		text := prelude + "define i32 @f() personality ptr @personality {\n" + strings.ReplaceAll(body, "|", "\n") + "\nret i32 %v\n}"
		file, err := irparse.Parse(text, irparse.Options{})
		if err != nil {
			t.Fatal(err)
		}
		m := Machine{MaxSteps: 100, Body: func(g *ir.Global) *ir.Func {
			f := &ir.Func{}
			if err := file.NewBodyReader().Read(g, f); err != nil {
				t.Fatalf("%s: %v", body, err)
			}
			return f
		}}
		if got := m.Run(m.Body(file.Module.ByName["f"])).String(); got != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}
