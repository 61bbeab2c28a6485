package combine

import "github.com/gollc/gollc/internal/rewrite"

// Rewrites lists the names of the package's rewrites.
var Rewrites = []rewrite.Name{}
