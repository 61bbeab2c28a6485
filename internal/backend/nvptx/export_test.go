package nvptx

import (
	"fmt"
	"slices"
	"strings"
)

// CallsOfEveryIntrinsic returns functions that call each intrinsic in the tables, and the given ones,
// if the processor has it and no lower one in the list does.
func CallsOfEveryIntrinsic(above, cpu string, others []string) string {
	lower, _ := findProcessor(above)
	upper, _ := findProcessor(cpu)
	names := others
	for _, f := range slices.Concat(arithmeticIntrinsics[:], conversionIntrinsics[:], threadIntrinsics[:], memoryIntrinsics[:]) {
		names = append(names, spellings(f.name)...)
	}
	var text strings.Builder
	for i, name := range names {
		in := findIntrinsic("nvvm." + name)
		if in.need.sm > upper.sm || in.need.sm <= lower.sm && above != "" || in.retired {
			continue
		}
		var results, params, args []string
		for j, operand := range in.operands {
			t := fmt.Sprint("i", widthOf(operand))
			if space := slices.Index([]string{"[]", "[.global]", "", "[.shared]", "[.const]", "[.local]", 101: "[.param]"}, operand); space >= 0 {
				t = fmt.Sprintf("ptr addrspace(%d)", space)
			}
			switch {
			case j < in.numResults:
				results = append(results, t)
			case operand == "imm":
				args = append(args, "i32 128")
			default:
				params = append(params, fmt.Sprintf("%s %%a%d", t, j))
				args = append(args, params[len(params)-1])
			}
		}
		result := "{" + strings.Join(results, ", ") + "}"
		fmt.Fprintf(&text, "define void @f%d(%s) {\n  %%r = call %s @llvm.nvvm.%s(%s)\n  store %[3]s %%r, ptr null\n  ret void\n}\n",
			i, strings.Join(params, ", "), result, name, strings.Join(args, ", "))
	}
	return text.String()
}

// MatrixIntrinsics lists the members of the families whose rows are computed.
func MatrixIntrinsics() []string {
	names := spellings("{ld,st}matrix.sync.aligned.m8n8.x{1,2,4}{,.trans}.b16.{p0,p3}")
	for _, row := range multiplies {
		names = append(names, spellings(row.name)...)
	}
	for _, pattern := range []string{
		"wmma.{m16n16k16,m32n8k16,m8n32k16}.load.{a,b}.row{,.stride}.{f16,bf16,s8}.p1",
		"wmma.{m16n16k16,m32n8k16}.{load.c,store.d}.col{,.stride}.{f16,f32,s32}.p3f32",
		"wmma.{m16n16k16,m32n8k16,m8n32k16}.mma.row.col.{f16.f16,f32.f16,f32.f32,bf16,s8,u8.satfinite}",
		"wmma.m16n16k8.{load.a.row.tf32.p0,load.b.row.tf32.p0,mma.row.row.tf32}",
		"wmma.m8n8k4.{load.a.row.f64.p0,load.c.row.f64.p0,mma.row.row.f64}",
	} {
		names = append(names, spellings(pattern)...)
	}
	return names
}
