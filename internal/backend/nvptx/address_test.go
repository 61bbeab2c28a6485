package nvptx_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/check/ptxsim"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/rewrite"
)

// indexer writes accesses whose indices are x + y + a constant, in every order and spelling. It knows the values,
// so it can give each step the flags that are true of it. Some x are so large that some indices wrap.
type indexer struct {
	caller
	*rand.Rand
	x, y uint32
}

// number is a value of the function and what it will be.
type number struct {
	name  string
	value uint32
}

func (w *indexer) add(a, b number) number {
	op, sum := "add", a.value+b.value
	if a.value&b.value == 0 && w.IntN(2) == 0 {
		return number{w.define("or disjoint i32 %s, %s", a.name, b.name), sum}
	}
	if sum >= a.value && w.IntN(8) > 0 {
		op += " nuw"
	}
	if int64(int32(sum)) == int64(int32(a.value))+int64(int32(b.value)) && w.IntN(8) > 0 {
		op += " nsw"
	}
	return number{w.define("%s i32 %s, %s", op, a.name, b.name), sum}
}

// body returns the code of void(array, x, y), whose elements are 1 << shift bytes apart.
func (w *indexer) body(extension string, shift int) string {
	total, addresses := "7", []string{}
	for step := range 70 {
		c := uint32(w.IntN(20) - 4)
		terms := []number{{"%x", w.x}, {"%y", w.y}, {fmt.Sprint(int32(c)), c}}
		w.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		index := w.add(w.add(terms[0], terms[1]), terms[2])
		op := extension
		if int32(index.value) >= 0 && w.IntN(4) == 0 {
			op = "zext nneg"
		}
		address := w.define("getelementptr [%d x i8], ptr addrspace(1) %%array, i64 %s", 1<<shift, w.define("%s i32 %s to i64", op, index.name))
		element, align := 8<<shift, min(max(uint64(index.value&-index.value), 1), 4)<<shift
		addresses = append(addresses, fmt.Sprintf("ptr addrspace(1) %s, align %d", address, align))
		if w.IntN(3) == 0 {
			addresses = append(addresses, addresses[w.IntN(len(addresses))])
		}
		if place := addresses[len(addresses)-1]; step%16 < 10 {
			loaded := w.define("zext i%d %s to i64", element, w.define("load i%d, %s", element, place))
			total = w.define("xor i64 %s, %s", w.define("mul i64 %s, 33", total), loaded)
		} else {
			fmt.Fprintf(w, "  store i%d %s, %s\n", element, w.define("trunc i64 %s to i%d", w.define("add i64 %s, %d", total, step), element), place)
		}
	}
	return w.String()
}

// TestAddressRewrites compares memory with what the code leaves at -O0. An index that wraps lands in another buffer.
func TestAddressRewrites(t *testing.T) {
	counts := map[rewrite.Name]int{}
	for seed := *firstSeed; seed < *firstSeed+2**programs; seed++ {
		w := indexer{Rand: rand.New(rand.NewPCG(seed, 4))}
		w.y = []uint32{0, 16, 3, math.MaxUint32 - 15}[w.IntN(4)]
		w.x = []uint32{4096, 1 << 31, 0}[w.IntN(3)] - 4*uint32(w.IntN(5)) - w.y
		extension, shift, first := "zext", w.IntN(3), uint64(w.x+w.y)
		if w.IntN(2) == 0 {
			extension, first = "sext", uint64(int32(first))
		}
		source := "define void @f(ptr addrspace(1) %array, i32 %x, i32 %y) local_unnamed_addr {\n" + w.body(extension, shift) + "  ret void\n}\n"
		var memories [2][]byte
		for i, level := range []int{0, 2} {
			config := driver.Config{Triple: "nvptx64", Options: backend.Options{OptLevel: level}, Rewrites: rewrite.Options{Stats: true}}
			result, err := driver.Compile(t.Context(), driver.Input{Source: driver.Source{Text: source}}, config)
			if err != nil {
				t.Fatal(err)
			}
			for name, count := range result.Counts {
				counts[name] += count
			}
			var ptx strings.Builder
			_, _ = result.Output.WriteTo(&ptx)
			m, buffers := link(t, ptx.String()), make([]uint64, 9)
			for j := range buffers {
				buffers[j] = m.Allocate(pattern[256*j:][:256])
			}
			arguments := [][]byte{pointer(buffers[4] + 64 - first<<shift), pointer(uint64(w.x))[:4], pointer(uint64(w.y))[:4]}
			if _, err := m.Run(ptxsim.Launch{Name: "f", Arguments: arguments}); err != nil {
				t.Fatalf("seed %d at -O%d: %v\n%s", seed, level, err, source)
			}
			for _, buffer := range buffers {
				memories[i] = append(memories[i], m.Buffer(buffer)...)
			}
		}
		if !slices.Equal(memories[0], memories[1]) {
			t.Fatalf("seed %d: the memory differs\n%s", seed, source)
		}
	}
	for _, name := range []rewrite.Name{"peel-offset", "share-index", "rebase-address", "recompute-index", "merge-accesses"} {
		t.Log(name, counts[name])
		if counts[name] < 20 {
			t.Errorf("%s fired only %d times", name, counts[name])
		}
	}
}
