package filecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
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
