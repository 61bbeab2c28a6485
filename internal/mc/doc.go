// Package mc is machine code with nothing left to decide: instructions that are rows of a CPU's
// table, data, symbols, sections and unwind steps. It knows nothing of IR.
//
// The compiler and the assembler both describe a file by calling a stream, and a writer turns those
// calls into text or into an object. So a construct is lowered once, whatever the output. Each worker
// has a stream of its own and fills one piece for each function; the serial end only joins pieces.
package mc
