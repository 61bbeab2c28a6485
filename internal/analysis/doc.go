// Package analysis answers questions about a function without changing it: which blocks dominate
// which, where the loops are, how often each block runs, and which bits of a value are known.
//
// Each analysis is a workspace whose zero value is ready and whose memory is reused from one
// function to the next. Its answers hold until the function's edges change.
package analysis
