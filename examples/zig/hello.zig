const std = @import("std");

fn area(side: u32) error{Overflow}!u32 {
    return std.math.mul(u32, side, side);
}

pub fn main() !void {
    var total: u33 = 0;
    for (1..11) |side| total += try area(@intCast(side));
    var buffer: [8192]u8 = undefined;
    const line = try std.fmt.bufPrint(&buffer, "area {d}, caught {any}\n", .{ total, area(1 << 20) });
    _ = try std.posix.write(1, line);
}
