// Package analysis answers questions about a function without changing it: which blocks dominate
// which, where the loops are, how often each block runs, and what a value may be: its bits, its range, its
// class if it is a float, and whether it is poison.
//
// Each analysis of control flow is a workspace whose zero value is ready and whose memory is reused from one
// function to the next. Its answers hold until the function's edges change.
package analysis
