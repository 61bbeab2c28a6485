// Package planted holds wrong rules, to show that the checker can fail.
package planted

import "github.com/gollc/gollc/internal/ir"

//go:generate go run ../../../../../tools/rulegen

// Apply is the generated matcher.
var Apply = applyRules

// opAndNot stands for a target's own opcode: x &^ y.
const opAndNot = ir.FirstTargetOp
