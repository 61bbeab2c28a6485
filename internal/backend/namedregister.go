package backend

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

// RegisterName returns the name that the metadata argument of llvm.read_register or
// llvm.write_register gives, as in !{!"sp"}.
func (s *Selector) RegisterName(arg ir.Value) string {
	if n := s.Node(arg); n.Op == ir.OpMetadataNode {
		if fields := s.Module.Meta.Node(ir.MD(n.Aux), nil).Fields; len(fields) == 1 && fields[0].Kind == ir.MDString {
			return strings.TrimRight(fields[0].Text, "\x00")
		}
	}
	s.Refuse(`a register must be named by metadata such as !{!"sp"}`)
	return ""
}
