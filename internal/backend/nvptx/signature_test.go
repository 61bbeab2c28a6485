package nvptx_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/internal/check/ptxsim"
)

// A value of a random type is made from the words of an input, one for each of its leaves, and is taken apart
// into those of an output. In between it crosses an interface, so each word must come back cut to its leaf.

// shape is a type.
type shape struct {
	text     string
	bits     int // of a leaf
	members  []*shape
	isVector bool
}

func randomLeaf(random *rand.Rand, odd bool) *shape {
	leaves := []shape{
		{text: "i8", bits: 8}, {text: "i16", bits: 16}, {text: "i32", bits: 32}, {text: "i64", bits: 64}, {text: "i128", bits: 128}, {text: "i1", bits: 1},
		{text: "half", bits: 16}, {text: "bfloat", bits: 16}, {text: "float", bits: 32}, {text: "double", bits: 64}, {text: "fp128", bits: 128},
		{text: "ptr", bits: 64}, {text: "ptr addrspace(3)", bits: 64},
	}
	if bits := []int{4, 7, 12, 24, 33, 48, 65, 96}[random.IntN(8)]; odd && random.IntN(3) == 0 {
		return &shape{text: "i" + strconv.Itoa(bits), bits: bits}
	}
	return &leaves[random.IntN(len(leaves))]
}

func randomShape(random *rand.Rand, depth int, odd bool) *shape {
	switch count := 1 + random.IntN(4); random.IntN(3 + 2*min(depth, 1)) {
	case 0, 1:
		return randomLeaf(random, odd)
	case 2:
		lane, lanes := randomLeaf(random, odd), []int{1, 2, 2, 3, 4, 4, 5, 8, 16}[random.IntN(9)]
		if lane.bits == 1 && !odd {
			return lane
		}
		return &shape{text: fmt.Sprintf("<%d x %s>", lanes, lane.text), members: slices.Repeat([]*shape{lane}, lanes), isVector: true}
	case 3:
		element := randomShape(random, depth-1, odd)
		return &shape{text: fmt.Sprintf("[%d x %s]", count, element.text), members: slices.Repeat([]*shape{element}, count)}
	default:
		s, texts := &shape{}, make([]string, count)
		for i := range texts {
			s.members = append(s.members, randomShape(random, depth-1, odd))
			texts[i] = s.members[i].text
		}
		s.text = "{" + strings.Join(texts, ", ") + "}"
		if random.IntN(4) == 0 {
			s.text = "<" + s.text + ">"
		}
		return s
	}
}

// argument is a parameter or a result.
type argument struct {
	*shape
	extension string
	byVal     int // the alignment, if it is passed so
}

func (a argument) String() string {
	if a.byVal > 0 {
		return fmt.Sprintf("ptr byval(%s) align %d", a.text, a.byVal)
	}
	return a.text + " " + a.extension
}

// shuttle writes the code of one side. The words have 128 bits.
type shuttle struct {
	caller
	word int
	want []byte // for the words taken apart so far, if the input is pattern
}

const wordBytes = 16

var pattern = func() []byte {
	bytes := make([]byte, 1<<16)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes)
	return bytes
}()

func (s *shuttle) nextWord(buffer string) string {
	s.word++
	return s.define("getelementptr i128, ptr addrspace(1) %s, i32 %d", buffer, s.word-1)
}

func (s *shuttle) convert(x, from, to string) string {
	switch {
	case strings.HasPrefix(to, "ptr"):
		return s.define("inttoptr %s %s to %s", from, x, to)
	case strings.HasPrefix(from, "ptr"):
		return s.define("ptrtoint %s %s to %s", from, x, to)
	}
	return s.define("bitcast %s %s to %s", from, x, to)
}

func (s *shuttle) make(t *shape) (x string) {
	if integer := "i" + strconv.Itoa(t.bits); t.members == nil {
		x = s.define("load i128, ptr addrspace(1) %s", s.nextWord("%in"))
		if t.bits < 128 {
			x = s.define("trunc i128 %s to %s", x, integer)
		}
		return s.convert(x, integer, t.text)
	}
	x, format := "poison", "insertvalue %s %s, %s %s, %d"
	if t.isVector {
		format = "insertelement %s %s, %s %s, i32 %d"
	}
	for i, member := range t.members {
		x = s.define(format, t.text, x, member.text, s.make(member), i)
	}
	return x
}

func (s *shuttle) takeApart(t *shape, x, extension string) {
	format := "extractvalue %s %s, %d"
	if t.isVector {
		format = "extractelement %s %s, i32 %d"
	}
	for i, member := range t.members {
		s.takeApart(member, s.define(format, t.text, x, i), "")
	}
	if t.members != nil {
		return
	}
	word, signed := slices.Clone(pattern[wordBytes*s.word:][:wordBytes]), extension == "signext"
	fill := word[(t.bits-1)/8] >> ((t.bits - 1) % 8) & 1
	for bit := t.bits; bit < 8*wordBytes; bit++ {
		word[bit/8] &^= 1 << (bit % 8)
		if signed {
			word[bit/8] |= fill << (bit % 8)
		}
	}
	s.want = append(s.want, word...)
	x = s.convert(x, t.text, "i"+strconv.Itoa(t.bits))
	if t.bits < 128 {
		x = s.define("%s i%d %s to i128", map[bool]string{true: "sext", false: "zext"}[signed], t.bits, x)
	}
	fmt.Fprintf(s, "  store i128 %s, ptr addrspace(1) %s\n", x, s.nextWord("%out"))
}

// crossing is a random call, as the IR of both its sides and the output that they must give.
type crossing struct {
	name           string
	sender, target string
	want           []byte
}

const buffers = "ptr addrspace(1) %in, ptr addrspace(1) %out"

func randomArgument(random *rand.Rand, odd, inMemory bool) argument {
	a := argument{shape: randomShape(random, 2, odd)}
	switch {
	case inMemory && random.IntN(5) == 0:
		a.byVal = 1 << random.IntN(8)
	case a.text[0] == 'i':
		a.extension = []string{"", "signext", "zeroext"}[random.IntN(3)]
	}
	return a
}

func randomCall(seed uint64) crossing {
	random, name := rand.New(rand.NewPCG(seed, 1)), "call"+strconv.FormatUint(seed, 10)
	var sender, target shuttle
	odd, variadic := seed%4 == 3, seed%8 == 2
	types, args, params := []string{"ptr addrspace(1)", "ptr addrspace(1)"}, []string{buffers}, []string{buffers}
	if variadic {
		target.WriteString("  %list = alloca ptr\n  call void @llvm.va_start.p0(ptr %list)\n")
	}
	for i := range random.IntN(5) {
		a, received := randomArgument(random, odd, !variadic), "%a"+strconv.Itoa(i)
		if variadic { // as C promotes them
			a = argument{shape: &[]shape{{text: "i32", bits: 32}, {text: "i64", bits: 64}, {text: "double", bits: 64}}[random.IntN(3)]}
			received = target.define("va_arg ptr %%list, %s", a.text)
		} else {
			params = append(params, a.String()+" "+received)
		}
		x := sender.make(a.shape)
		if a.byVal > 0 {
			slot := sender.define("alloca %s, align %d", a.text, a.byVal)
			fmt.Fprintf(&sender, "  store %s %s, ptr %s, align %d\n", a.text, x, slot, a.byVal)
			x, received = slot, target.define("load %s, ptr %s, align %d", a.text, received, a.byVal)
		}
		args = append(args, a.String()+" "+x)
		target.takeApart(a.shape, received, a.extension)
	}
	result, callee := randomArgument(random, odd, false), "@"+name+"_target"
	returned := result.extension + " " + result.text
	called := returned
	if variadic {
		params, called = append(params, "..."), returned+" ("+strings.Join(types, ", ")+", ...)"
	}
	heading := fmt.Sprintf("%s %s(%s)", returned, callee, strings.Join(params, ", "))
	fmt.Fprintf(&target, "  ret %s %s\n", result.text, target.make(result.shape))
	if seed%8 == 5 {
		callee = sender.define(`call ptr asm "mov.u64 $0, $1;", "=l,l"(ptr %s)`, callee)
	}
	sender.takeApart(result.shape, sender.define("call %s %s(%s)", called, callee, strings.Join(args, ", ")), result.extension)
	return crossing{
		name:   name,
		sender: fmt.Sprintf("declare %s\ndefine ptx_kernel void @%s(%s) {\n%s  ret void\n}\n", heading, name, buffers, &sender),
		target: fmt.Sprintf("define %s {\n%s}\n", heading, &target),
		want:   append(target.want, sender.want...),
	}
}

// check runs a kernel whose last parameters are the buffers.
func (c *crossing) check(m *ptxsim.Machine, name string, arguments ...[]byte) error {
	in, out := m.Allocate(pattern[:len(c.want)]), m.Allocate(make([]byte, len(c.want)))
	if _, err := m.Run(ptxsim.Launch{Name: name, Arguments: append(arguments, pointer(in), pointer(out))}); err != nil {
		return err
	}
	if got := m.Buffer(out); !slices.Equal(got, c.want) {
		return fmt.Errorf("got  %x\nwant %x", got, c.want)
	}
	return nil
}

func link(t *testing.T, modules ...string) *ptxsim.Machine {
	m, err := ptxsim.Load(modules...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// inBatches cuts the seeds into modules, each for one processor and level of optimisation.
func inBatches(count uint64, visit func(seeds []uint64, options gollc.Options)) {
	const batch = 24
	for first := *firstSeed; first < *firstSeed+count; first += batch {
		seeds := make([]uint64, batch)
		for i := range seeds {
			seeds[i] = first + uint64(i)
		}
		visit(seeds, gollc.Options{CPU: []string{"sm_90", "sm_100"}[first/batch%2], Features: "+ptx88", Unoptimized: first/batch%3 == 2})
	}
}

// TestCallsAgreeWithLLC puts each compiler on each side of a call. Where llc disagrees with itself, as where it
// overruns a variable, gollc need only agree with itself.
func TestCallsAgreeWithLLC(t *testing.T) {
	total, compared := 0, 0
	inBatches(*programs, func(seeds []uint64, options gollc.Options) {
		var calls []crossing
		var sources, ours, theirs [2]string
		for _, seed := range seeds {
			c := randomCall(seed)
			calls, sources[0], sources[1] = append(calls, c), sources[0]+c.sender, sources[1]+c.target
		}
		for i, source := range sources {
			ours[i] = must(t)(compile(t, source, options))
			theirs[i] = must(t)(compileWithLLC(t, source, "-mcpu="+options.CPU, "-mattr=+ptx88", "-O1"))
			if err := assemble(t, ours[i], strings.Replace(options.CPU, "sm", "compute", 1)); err != nil {
				t.Error(err)
			}
		}
		reference := link(t, theirs[0], theirs[1])
		pairs := []*ptxsim.Machine{link(t, ours[0], ours[1]), link(t, ours[0], theirs[1]), link(t, theirs[0], ours[1])}
		for _, c := range calls {
			tried := pairs[:1]
			total++
			if c.check(reference, c.name) == nil {
				tried, compared = pairs, compared+1
			}
			for i, m := range tried {
				if err := c.check(m, c.name); err != nil {
					t.Errorf("%s: %v\n%s", []string{"gollc calls gollc", "gollc calls llc", "llc calls gollc"}[i], err, c.sender+c.target)
				}
			}
		}
	})
	t.Logf("llc could be compared on %d of %d", compared, total)
	if compared < total*3/4 {
		t.Fail()
	}
}

// TestKernelsTakeWhatTheHostLaysOut gives each kernel the image that a store leaves in memory.
func TestKernelsTakeWhatTheHostLaysOut(t *testing.T) {
	inBatches(*programs, func(seeds []uint64, options gollc.Options) {
		var kernels []crossing
		var source string
		for _, seed := range seeds {
			var host, kernel shuttle
			a, name, received := randomArgument(rand.New(rand.NewPCG(seed, 2)), true, true), "kernel"+strconv.FormatUint(seed, 10), "%a"
			fmt.Fprintf(&host, "  store %s %s, ptr addrspace(1) %%out\n", a.text, host.make(a.shape))
			if a.byVal > 0 {
				received = kernel.define("load %s, ptr %%a, align %d", a.text, a.byVal)
			}
			kernel.takeApart(a.shape, received, a.extension)
			c := crossing{name: name, want: kernel.want}
			c.target = fmt.Sprintf("define ptx_kernel void @%s(%v %%a, %s) {\n%s  ret void\n}\n", name, a, buffers, &kernel)
			source += c.target + fmt.Sprintf("define ptx_kernel void @%s_host(%s, ptr %%size) {\n%s"+
				"  store ptr getelementptr (%s, ptr null, i32 1), ptr %%size\n  ret void\n}\n", name, buffers, &host, a.text)
			kernels = append(kernels, c)
		}
		m := link(t, must(t)(compile(t, source, options)))
		for _, c := range kernels {
			image, size := m.Allocate(make([]byte, len(pattern))), m.Allocate(make([]byte, 8))
			_, err := m.Run(ptxsim.Launch{Name: c.name + "_host", Arguments: [][]byte{pointer(m.Allocate(pattern)), pointer(image), pointer(size)}})
			if err == nil {
				err = c.check(m, c.name, m.Buffer(image)[:binary.LittleEndian.Uint64(m.Buffer(size))])
			}
			if err != nil {
				t.Errorf("%v\n%s", err, c.target)
			}
		}
	})
}
