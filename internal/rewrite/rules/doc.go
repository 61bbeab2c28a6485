// Package rules reads the rule language and turns it into Go. docs/rewrites.md is its manual.
//
// A rule is one line:
//
//	name: pattern => result [if correctness guard] [when profit guard]
//
// Each part is written as a Go expression. Every operation works lane by lane, so all the values
// of a rule have one shape, and a type is only a lane type. Types are inferred: whatever the result
// needs and the pattern does not imply becomes a test in the matcher, which therefore never makes
// an ill-typed or illegal node.
package rules
