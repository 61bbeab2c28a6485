package filecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// explain reports a failure. Its block is nil if the failure is a missing label.
func (c *checker) explain(f *failure, b *block) {
	r := c.report
	r.at(f.at, fault, f.name+": "+f.problem)
	for _, value := range values(f.directive) {
		r.say(note, value)
	}
	where := regex.Span{Start: f.searched.Start, End: f.searched.Start}
	if f.kind != not {
		r.at(place{c.input, f.searched.Start}, note, "scanning from here")
	}
	if f.found != nil {
		where = *f.found
		r.at(place{c.input, where.Start}, note, "found here")
	} else if pos, ok := c.nearestLine(f.directive, f.searched); ok {
		where = regex.Span{Start: pos, End: pos}
		r.at(place{c.input, pos}, note, "the nearest line is")
	}
	if b != nil && f.kind != not {
		c.writeDiff(f, b)
	}
	c.marks = append(c.marks, mark{f.directive, where, f.problem})
}

// value returns what a use of a variable stands for now.
func (p *part) value() (string, bool) {
	switch p.kind {
	case useStringPart:
		return p.variable.text, p.variable.hasText
	case useNumberPart:
		text, err := p.number.spell()
		return text, err == nil
	}
	return "", false
}

func values(d *directive) (notes []string) {
	for _, p := range d.parts {
		if value, ok := p.value(); ok {
			if text := fmt.Sprintf("with %q equal to %q", p.text, value); !slices.Contains(notes, text) {
				notes = append(notes, text)
			}
		}
	}
	return notes
}

// nearestLine returns the line in the region that has the most pairs of
// adjacent bytes in common with the known text of a pattern, for its length.
func (c *checker) nearestLine(d *directive, region regex.Span) (pos int, ok bool) {
	var known strings.Builder
	for _, p := range d.parts {
		text, _ := p.value()
		if p.kind == textPart {
			text = p.text
		}
		known.WriteString(text)
	}
	wanted := regex.Fold(known.String())
	pairs := map[string]int{} // to the last line that had the pair
	for i := 2; i <= len(wanted); i++ {
		pairs[wanted[i-2:i]] = -1
	}
	best, start := 0.2, region.Start // anything less alike is noise
	for line := range strings.Lines(regex.Fold(c.input.text[region.Start:region.End])) {
		shared := 0
		for i := 2; i <= len(line); i++ {
			if last, ok := pairs[line[i-2:i]]; ok && last != start {
				pairs[line[i-2:i]] = start
				shared++
			}
		}
		if likeness := 2 * float64(shared) / float64(len(wanted)+len(line)); likeness > best {
			best, pos, ok = likeness, start+span(line, isBlank), true
		}
		start += len(line)
	}
	return pos, ok
}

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
	restore := saveVariables(b.from(f.directive))
	rest := window
	for _, d := range b.from(f.directive) {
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
