package view

import (
	_ "embed"
	"fmt"
	"html"
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

var (
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// HTML returns a page that needs no other file.
func (s *Story) HTML() string {
	name := html.EscapeString(s.Function)
	out := fmt.Appendf(nil, `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<title>@%s in gollc</title>
<style>%s</style>
<header><h1>@%s</h1><p>Click an instruction to follow it through the stages, or a heading to fold its column.</p></header>
<nav><h2>Rewrites</h2>
`, name, style, name)
	for _, rewrite := range s.Rewrites {
		out = fmt.Appendf(out, "<button%s>%s</button>\n", originAttribute(rewrite.Origin), html.EscapeString(rewrite.Name))
	}
	if len(s.Rewrites) == 0 {
		out = append(out, "<p>None fired.</p>"...)
	}
	out = append(out, "</nav>\n<main>\n"...)
	for i := range s.Stages {
		out = s.Stages[i].appendHTML(out)
	}
	return strings.ToValidUTF8(string(fmt.Appendf(out, "</main>\n<script>%s</script>\n</html>\n", script)), "\uFFFD")
}

func (s *Stage) appendHTML(out []byte) []byte {
	out = fmt.Appendf(out, "<details open><summary>%s</summary><section>\n", html.EscapeString(s.Name))
	for i := range s.Graph {
		out = s.Graph[i].appendSVG(out)
	}
	if s.Graph == nil {
		for _, line := range s.Lines {
			out = fmt.Appendf(out, "<div%s>%s</div>\n", originAttribute(line.Origin), html.EscapeString(line.Text))
		}
	}
	return append(out, "</section></details>\n"...)
}

func originAttribute(origin ir.Origin) string {
	if origin == 0 {
		return ""
	}
	return fmt.Sprintf(` data-origin="%d"`, origin)
}
