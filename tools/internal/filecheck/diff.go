package filecheck

import (
	"slices"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// A diff covers this much of a block, around the failure.
const (
	directivesBefore = 12
	directivesAfter  = 40
	linesAfter       = 200
	diffContext      = 4
)

// writeDiff compares a block's directives with its input, line by line.
func (c *checker) writeDiff(f *failure, b *block) {
	in := c.input
	matched := c.marks[b.firstMark:]
	first := in.lineOf(b.region.Start)
	var expected []string
	if len(matched) > directivesBefore {
		matched = matched[len(matched)-directivesBefore:]
		first = in.lineOf(min(matched[0].Start, f.searched.Start))
	} else if b.opener != nil {
		expected = append(expected, in.line(first))
	}
	first = max(first, in.lineOf(f.searched.Start)-linesAfter)
	last := in.lineOf(max(b.region.End-1, f.searched.Start))
	window := regex.Span{Start: f.searched.Start, End: b.region.End}
	if limit := in.lineOf(window.Start) + linesAfter; last > limit {
		last, window.End = limit, in.lineStarts[limit+1]
	}

	// A directive that matches some line is written as that line, so that only true differences show.
	seen := map[int]bool{}
	if len(expected) > 0 {
		seen[first] = true
	}
	expect := func(match regex.Span) {
		if n := in.lineOf(match.Start); !seen[n] && n >= first {
			seen[n], expected = true, append(expected, in.line(n))
		}
	}
	for _, m := range slices.SortedFunc(slices.Values(matched), func(a, b mark) int { return a.Start - b.Start }) {
		expect(m.Span)
	}
	remaining := b.from(f.directive)
	restore := saveVariables(remaining)
	rest := window
	for _, d := range remaining {
		match, miss := c.find(d, rest)
		if miss != nil && d != f.directive {
			match, miss = c.find(d, window)
		}
		if miss != nil || d == f.directive && (f.found == nil || seen[in.lineOf(match.Start)]) {
			expected = append(expected, d.text)
			continue
		}
		expect(match)
		if d.kind != dag {
			rest.Start = match.End
		}
	}
	restore()
	var actual []string
	for n := first; n <= last; n++ {
		actual = append(actual, in.line(n))
	}

	title := "expected (-) against actual (+)"
	if b.opener != nil {
		title += " after '" + b.opener.text + "'"
	}
	c.report.say(note, title+":")
	c.report.diff(expected, actual, first)
}

// from returns a few of the block's positive directives, beginning with d.
func (b *block) from(d *directive) (directives []*directive) {
	for _, s := range b.steps {
		for _, e := range append(slices.Clip(s.before), s.directive) {
			if (e == d || directives != nil) && e.kind != not && e.kind != endOfInput && len(directives) < directivesAfter {
				directives = append(directives, e)
			}
		}
	}
	return directives
}

// saveVariables returns a function that undoes what matching the directives does to variables.
func saveVariables(directives []*directive) (restore func()) {
	saved := map[*variable]variable{}
	for _, d := range directives {
		for _, p := range d.parts {
			if p.variable != nil {
				saved[p.variable] = *p.variable
			}
		}
	}
	return func() {
		for v, old := range saved {
			*v = old
		}
	}
}

// diff writes the difference between two lists of lines, numbering the actual ones from after line.
func (r *reporter) diff(expected, actual []string, line int) {
	var lines []string
	codes := map[string]rune{}
	encode := func(list []string) (encoded []rune) {
		for _, text := range list {
			if _, ok := codes[text]; !ok {
				codes[text], lines = rune(len(lines)), append(lines, text)
			}
			encoded = append(encoded, codes[text])
		}
		return encoded
	}
	for _, change := range diffmatchpatch.New().DiffMainRunes(encode(expected), encode(actual), false) {
		run := []rune(change.Text)
		for i, code := range run {
			text := shorten(strings.TrimLeft(lines[code], blanks))
			if change.Type == diffmatchpatch.DiffDelete {
				r.printf("%6s %s\n", "", r.paint(red, "- "+text))
				continue
			}
			line++
			switch hidden := len(run) > 3*diffContext && i >= diffContext && i < len(run)-diffContext; {
			case hidden && i == diffContext:
				r.printf("%6s   (%d more lines)\n", "...", len(run)-2*diffContext)
			case hidden:
			case change.Type == diffmatchpatch.DiffInsert:
				r.printf("%6d %s\n", line, r.paint(green, "+ "+text))
			default:
				r.printf("%6d   %s\n", line, text)
			}
		}
	}
}
