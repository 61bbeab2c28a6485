// Package debuginfo makes DWARF of a module's debug metadata and of the code that was compiled from it.
//
// Each worker has a [Describer], which is shown a function three times:
//
//  1. After selection (bind, value). Each debug record becomes a binding: from some instruction on, a
//     piece of a variable is a small program over virtual registers and slots.
//  2. After allocation (track). One dataflow finds, at each instruction, the binding in force for each
//     piece and the virtual register in each physical one and slot. A fact holds only if it does on
//     every path, so a variable is right or else has no location. The result is a list of spans.
//  3. Before printing (function, location). Layout and the late passes only copy, move, merge, drop or
//     expand instructions, which [mir.Func.Stamp] lets it follow. It finds the rows of the line table,
//     the ranges of the scopes and the lists of locations, and says where labels are needed.
//
// What it leaves for each function is small and names metadata only by its handle. [Module.Entries] then
// makes the entries of the functions that are live (units), and of all that those lead to (nodes, special).
//
// Invariants:
//   - Nothing here changes the function, but for the origins of its instructions. So -g cannot change the code.
//   - Metadata is decoded only if something leads to it, and is trusted for nothing: a cycle, or a node of
//     the wrong kind, loses information and no more.
//   - No output depends on the values of metadata handles, or on which worker had a function.
package debuginfo
