package irparse

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/di"
)

// The files of bitcode in testdata are the texts of the same names, assembled by llvm-as 22 or, if they
// have typed pointers, by llvm-as 14. After changing a text, assemble it again.
var bitcodeSamples = []string{"modern", "metadata", "typed", "typed-debug"}

// withoutSourceName drops the line that llvm-as adds.
func withoutSourceName(text string) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "source_filename") }), "")
}

func TestBitcodeReadsAsItsText(t *testing.T) {
	for _, name := range bitcodeSamples {
		t.Run(name, func(t *testing.T) {
			options := Options{KeepText: true, Parser: Native}
			got, want := mustReprint(t, sample(t, name+".bc"), options), mustReprint(t, sample(t, name+".ll"), options)
			sameText(t, withoutSourceName(got), withoutSourceName(want))
		})
	}
}

// wide.zig says how its bitcode is made.
func TestZigsWideIntegers(t *testing.T) {
	text := mustReprint(t, sample(t, "wide.bc"), Options{KeepText: true})
	for _, want := range []string{", 18446744073709551615\n", ", -3\n", ", 9223372036854775808\n"} {
		if !strings.Contains(text, want) {
			t.Errorf("there is no %q in:\n%s", want, text)
		}
	}
}

// A function's own metadata comes after its body, and is found whether or not that has been read.
func TestAttachmentsOfAnUnreadBody(t *testing.T) {
	file, err := Parse(sample(t, "typed-debug.bc"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	m := file.Module
	if node := m.Meta.Node(m.ByName["visit"].Attached("dbg"), nil); node.Kind != di.KindSubprogram || node.Field(di.Name).Text != "visit" {
		t.Errorf("@visit has %+v", node)
	}
}

func TestFaultsInBitcode(t *testing.T) {
	good := sample(t, "modern.bc")
	const wrapper = "\xDE\xC0\x17\x0B\x00\x00\x00\x00\x14\x00\x00\x00"
	for want, data := range map[string]string{
		"ends without a module":     good[:4],
		"is cut short":              good[:len(good)/2],
		"more than one module":      good + good,
		"bitcode outside the file":  wrapper + "\x00\x00\x01\x00\x00\x00\x00\x00" + good,
		"wrapper holds no bitcode":  wrapper + "\x04\x00\x00\x00\x00\x00\x00\x00text",
		"a block should start here": good[:4] + strings.Repeat("\xFF", 16),
	} {
		if _, err := reprint(data, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// checkAnyBitcode checks that data is refused at some place, or else can be printed.
func checkAnyBitcode(t *testing.T, data string) {
	for _, keepText := range []bool{false, true} {
		file, err := Parse(data, Options{KeepText: keepText})
		if err == nil {
			err = catching(func() (err error) {
				file.Module.Meta.Files()
				_, err = printFile(file)
				return err
			})
		}
		if fault, ok := errors.AsType[*ir.Error](err); ok {
			file.Locate(fault.Pos)
		} else if err != nil {
			t.Errorf("the error has no place: %v", err)
		}
	}
}

// catching returns the fault in a node that is decoded late.
func catching(work func() error) (err error) {
	defer ir.Catch(&err)
	return work()
}

func TestDamagedBitcode(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, name := range bitcodeSamples {
		good := sample(t, name+".bc")
		for range *spoilings {
			data := []byte(good)
			for range 1 + random.IntN(3) {
				data[4+random.IntN(len(data)-4)] ^= 1 << random.IntN(8)
			}
			checkAnyBitcode(t, string(data))
		}
		for size := 4; size < len(good); size += 7 {
			checkAnyBitcode(t, good[:size])
		}
	}
}

func FuzzBitcode(f *testing.F) {
	for _, name := range bitcodeSamples {
		f.Add(sample(f, name+".bc")[4:])
	}
	f.Fuzz(func(t *testing.T, data string) { checkAnyBitcode(t, "BC\xC0\xDE"+data) })
}
