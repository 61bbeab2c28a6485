// zig build-obj wide.zig -O ReleaseSmall -target x86_64-linux -fno-emit-bin -femit-llvm-bc
export fn wide(x: i128) i128 {
    return (x ^ 0xffff_ffff_ffff_ffff) *% -3 | 0x8000_0000_0000_0000;
}
