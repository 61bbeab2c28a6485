package apint

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func randomInt(random *rand.Rand, width int) Int {
	x := FromWords(width, []uint64{random.Uint64(), random.Uint64(), random.Uint64(), random.Uint64()})
	return []Int{x, x.AShr(random.IntN(width)), New(width, 0), AllOnes(width), MinSigned(width), MaxSigned(width)}[random.IntN(6)]
}

func TestAgainstExactArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	z := func() *big.Int { return new(big.Int) }
	for _, width := range []int{1, 2, 7, 32, 63, 64, 65, 128, 200} {
		for range 300 {
			x, y, n := randomInt(random, width), randomInt(random, width), random.IntN(width+1)
			ux, uy, sx, sy := x.Big(), y.Big(), x.SignedBig(), y.SignedBig()
			check := func(name string, got Int, want *big.Int) {
				if !got.Equal(FromBig(got.Width(), want)) {
					t.Fatalf("i%d %s(%v, %v), n = %d: got %v, want %v", width, name, x, y, n, got, want)
				}
			}
			overflow := func(name string, got bool, exact *big.Int, read func(Int) *big.Int) {
				if want := read(FromBig(width, exact)).Cmp(exact) != 0; got != want {
					t.Fatalf("i%d %s(%v, %v): overflow is %v", width, name, x, y, got)
				}
			}
			check("add", x.Add(y), z().Add(sx, sy))
			check("sub", x.Sub(y), z().Sub(sx, sy))
			check("mul", x.Mul(y), z().Mul(sx, sy))
			check("mulhigh", x.MulHigh(y), z().Rsh(z().Mul(ux, uy), uint(width)))
			check("mulhighsigned", x.MulHighSigned(y), z().Rsh(z().Mul(sx, sy), uint(width)))
			check("shl", x.Shl(n), z().Lsh(ux, uint(n)))
			check("lshr", x.LShr(n), z().Rsh(ux, uint(n)))
			check("ashr", x.AShr(n), z().Rsh(sx, uint(n)))
			check("sext", x.SExt(width+n), sx)
			check("zext", x.ZExt(width+n), ux)
			if !y.IsZero() {
				check("urem", x.URem(y), z().Rem(ux, uy))
				check("srem", x.SRem(y), z().Rem(sx, sy))
			}
			overflow("uadd", x.UAddOverflows(y), z().Add(ux, uy), Int.Big)
			overflow("usub", x.USubOverflows(y), z().Sub(ux, uy), Int.Big)
			overflow("umul", x.UMulOverflows(y), z().Mul(ux, uy), Int.Big)
			overflow("sadd", x.SAddOverflows(y), z().Add(sx, sy), Int.SignedBig)
			overflow("ssub", x.SSubOverflows(y), z().Sub(sx, sy), Int.SignedBig)
			overflow("smul", x.SMulOverflows(y), z().Mul(sx, sy), Int.SignedBig)
			bytes := make([]byte, (width+7)/8)
			x.PutBytes(bytes)
			check("bytes", FromBytes(width, bytes), ux)
			if x.CompareSigned(y) != sx.Cmp(sy) || x.ReverseBits().TrailingZeros() != x.LeadingZeros() {
				t.Fatalf("i%d %v, %v: wrong order or bit counts", width, x, y)
			}
		}
	}
}
