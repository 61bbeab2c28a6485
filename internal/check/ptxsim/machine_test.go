package ptxsim_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/gollc/gollc/internal/check/ptxsim"
)

// The tests of package nvptx also run llc's PTX here, against results that are known by other means.

// run gives each thread its index in %t, and returns what each leaves in %r.
func run(body string, threads int) ([]uint32, error) {
	m, err := ptxsim.Load(`
		.shared .align 4 .b8 tile[256];
		.const .u32 table[2] = {7, 9};
		.global .u64 pointer = generic(table)+4;
		.func callee(.param .b64 x) { ret; }
		.entry k(.param .u64 out) {
			.reg .b32 %t, %r, %x; .reg .b64 %a, %b; .reg .pred %p; .reg .b16 %h;
			mov.u32 %t, %tid.x;` + body + `;
			ld.param.u64 %a, [out]; mad.wide.u32 %a, %t, 4, %a; st.global.b32 [%a], %r;
		}`)
	if err != nil {
		return nil, err
	}
	out, results := m.Allocate(make([]byte, 4*threads)), make([]uint32, threads)
	_, err = m.Run(ptxsim.Launch{Name: "k", Block: ptxsim.Size{threads}, Arguments: [][]byte{binary.LittleEndian.AppendUint64(nil, out)}})
	if err == nil {
		_, err = binary.Decode(m.Buffer(out), binary.LittleEndian, results)
	}
	return results, err
}

func TestResults(t *testing.T) {
	for body, want := range map[string]string{
		"div.rn.f32 %r, 0f3F800000, 0f40400000":                       "3eaaaaab",
		"div.rz.f32 %r, 0f3F800000, 0f40400000":                       "3eaaaaaa",
		"div.rm.f32 %r, 0fBF800000, 0f40400000":                       "beaaaaab",
		"div.rp.f32 %r, 0fBF800000, 0f40400000":                       "beaaaaaa",
		"sqrt.rp.f32 %r, 0f40000000":                                  "3fb504f4",
		"mul.rz.f32 %r, 0f7F000000, 0f7F000000":                       "7f7fffff",
		"mul.rp.f32 %r, 0f00000001, 0f00000001":                       "1",
		"sub.rm.f32 %r, 0f3F800000, 0f3F800000":                       "80000000",
		"add.ftz.f32 %r, 0f00000001, 0f00000001":                      "0",
		"fma.rn.f32 %r, 0f3F800800, 0f3F800800, 0f00000001":           "3f801001", // a tie, but for the addend
		"cvt.rn.f32.u64 %r, 0x8000008000000001":                       "5f000001",
		"cvt.rz.f32.s32 %r, 0x7fffffff":                               "4effffff",
		"cvt.rzi.s32.f32 %r, 0fFF800000":                              "80000000",
		"cvt.sat.f32.f32 %r, 0f7FC00000":                              "0",
		"cvt.rn.f16x2.f32 %r, 0f3F800000, 0f40000000":                 "3c004000",
		"add.cc.u32 %x, -1, 1; addc.u32 %r, 5, 0":                     "6",
		"sub.cc.u32 %x, 0, 1; madc.hi.u32 %r, -1, 2, 10":              "c",
		"ld.global.u64 %a, [pointer]; ld.u32 %r, [%a]":                "9",
		"shfl.sync.up.b32 %r, %t, 1, 0, -1":                           "0 0 1 2",
		"shfl.sync.down.b32 %r, %t, 1, 0x1e1f, -1":                    "1 1 3 3",
		"shfl.sync.bfly.b32 %r, %t, 2, 31, -1":                        "2 3 0 1",
		"shfl.sync.idx.b32 %r, %t, 1, 0x1e1f, -1":                     "1 1 3 3",
		"shfl.sync.up.b32 %x|%p, %t, 2, 0, -1; selp.b32 %r, 1, 0, %p": "0 0 1 1",
		"setp.ne.u32 %p, %t, 1; vote.sync.ballot.b32 %r, %p, -1":      "d d d d",
		"setp.ne.u32 %p, %t, 1; bar.red.popc.u32 %r, 0, %p":           "3 3 3 3",
		"and.b32 %x, %t, 1; match.any.sync.b32 %r, %x, -1":            "5 a 5 a",
		"redux.sync.add.s32 %r, %t, -1":                               "6 6 6 6",
		"mov.b32 %r, 0; setp.lt.u32 %p, %t, 2; @%p activemask.b32 %r": "3 3 0 0",
		"st.shared.b32 [tile], 0; bar.sync 0; red.shared.add.u32 [tile], %t; bar.sync 0; ld.shared.b32 %r, [tile]": "6 6 6 6",
	} {
		got, err := run(body, len(strings.Fields(want)))
		if text := fmt.Sprintf("%x", got); err != nil || text != "["+want+"]" {
			t.Errorf("%s: got %s, %v; want %s", body, text, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	const split = "setp.eq.u32 %p, %t, 0; "
	for body, want := range map[string]string{
		"ld.shared.b32 %r, [tile+2]":                        "misaligned",
		"ld.shared.b32 %r, [tile+256]":                      "past the end",
		"mov.u64 %a, tile; ld.b32 %r, [%a]":                 "out of bounds",
		"cvta.shared.u64 %a, tile; ld.global.b32 %r, [%a]":  "out of bounds",
		"cvta.const.u64 %a, table; st.b32 [%a], 0":          "cannot be written",
		"{ .param .b32 x; call callee, (x); }":              "other parameters",
		split + "@%p bar.sync 0; @!%p bar.sync 0":           "different instructions",
		split + "@%p bar.sync 0; @!%p bar.sync 1":           "waits for ever",
		split + "@%p bar.warp.sync 3; @!%p bar.warp.sync 3": "waits for ever",
		"shfl.sync.up.b32 %r, %t, 1, 0, 1":                  "not in its own mask",
		"lop3.b32 %r, 1, 2, 3, 4":                           "unknown instruction",
	} {
		if _, err := run(body, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

// TestThreadsAreNotInStep shows that a missing barrier changes results.
func TestThreadsAreNotInStep(t *testing.T) {
	const exchange = "mad.wide.u32 %%a, %%t, 4, tile; st.shared.b32 [%%a], %%t; %s xor.b64 %%a, %%a, 4; ld.shared.b32 %%r, [%%a]"
	with, _ := run(fmt.Sprintf(exchange, "bar.sync 0;"), 2)
	without, _ := run(fmt.Sprintf(exchange, ""), 2)
	if fmt.Sprint(with) != "[1 0]" || fmt.Sprint(without) == "[1 0]" {
		t.Errorf("with a barrier: %x; without: %x", with, without)
	}
}
