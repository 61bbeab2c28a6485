package assemble

import (
	"strings"

	"github.com/gollc/gollc/internal/mc"
	"github.com/gollc/gollc/internal/triple"
)

// Portable returns assembly that was written for LLVM's assembler, in a form that means the same to GNU as.
// Most needs no change, and keeps its spacing.
func Portable(d *mc.Dialect, text string) string {
	differs := d.Arch == triple.X86_64 && strings.Contains(text, "//") || strings.Contains(text, ".intel_syntax") || strings.Contains(text, ".addrsig")
	if d.Format != mc.ELF || !differs {
		return text
	}
	var lines []string
	for text != "" {
		statement, comment, rest := Cut(d, text)
		switch word, _, _ := strings.Cut(strings.Join(strings.Fields(statement), " "), " "); {
		case strings.TrimSpace(statement) == ".intel_syntax":
			statement = ".intel_syntax noprefix" // GNU as would want a % before each register
		case word == ".addrsig" || word == ".addrsig_sym":
			statement = ""
		}
		if comment != "" {
			statement += d.Comment + " " + strings.TrimSpace(comment)
		}
		lines, text = append(lines, statement), rest
	}
	return strings.Join(lines, "\n")
}
