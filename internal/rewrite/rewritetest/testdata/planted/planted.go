// Package planted holds wrong rules, to show that the checker can fail.
package planted

//go:generate go run ../../../../../tools/rulegen

// Apply is the generated matcher.
var Apply = applyRules
