// Package rules reads the rule language and encodes it for package match. docs/rewrites.md is its manual.
//
// A line is a rule or a macro:
//
//	name: pattern => result [if correctness guard] [when profit guard]
//	let name(parameters) = text
//
// Each part is written as a Go expression. Every operation works lane by lane, so all the values
// of a rule have one shape, and a type is only a lane type. Types are inferred: whatever the result
// needs and the pattern does not imply becomes a guard, so the matcher never makes an ill-typed node.
package rules
