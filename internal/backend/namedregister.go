package backend

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// RegisterName returns the name that the metadata argument of llvm.read_register or
// llvm.write_register gives, as in !{!"sp"}.
func (s *Selector) RegisterName(arg ir.Value) string {
	if s.Op(arg) != ir.OpMetadata {
		s.Refuse("a register must be named by metadata")
	}
	text := s.Text(arg)
	if n, err := strconv.ParseUint(strings.TrimPrefix(text, "!"), 10, 32); err == nil {
		if fields := s.Module.Meta.Node(s.Module.Meta.Numbered(uint32(n)), nil).Fields; len(fields) == 1 {
			text = fields[0].Text
		}
	}
	return strings.Trim(text, "!{}\"\x00")
}
