package filecheck

import (
	"index/suffixarray"
	"slices"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
)

// Each directive of a -DAG group searches from the group's start, which is
// quadratic. In a large group an index of the input says where to look instead.
const (
	largeGroup     = 256
	fewOccurrences = 64
)

type dagState struct {
	// takenUntil holds, for each byte in a -DAG match, where that match ends.
	// Later groups start past it, so it is never cleared.
	takenUntil []int
	index      *suffixarray.Index
}

// checkDAGs matches the groups of -DAG directives before a step, and the -NOT
// directives before each group. It returns where the last group ends, and the
// -NOT directives after it.
func (c *checker) checkDAGs(directives []*directive, region regex.Span) (end int, nots []*directive, f *failure) {
	cut := func(k kind) (run []*directive) {
		n := 0
		for n < len(directives) && directives[n].kind == k {
			n++
		}
		run, directives = directives[:n], directives[n:]
		return run
	}
	for {
		nots = cut(not)
		group := cut(dag)
		if len(group) == 0 {
			return region.Start, nots, nil
		}
		covered, f := c.checkGroup(group, region)
		if f == nil {
			f = c.checkNots(nots, regex.Span{Start: region.Start, End: covered.Start})
		}
		if f != nil {
			return 0, nil, f
		}
		region.Start = covered.End
	}
}

// checkGroup gives each directive the first match that overlaps none before it,
// and returns the span from the first match to the last.
func (c *checker) checkGroup(group []*directive, region regex.Span) (regex.Span, *failure) {
	if c.dags.takenUntil == nil {
		c.dags.takenUntil = make([]int, len(c.input.text))
	}
	covered := regex.Span{Start: region.End, End: region.Start}
	resume := map[string]int{} // where the last directive with each fixed pattern matched
	for _, d := range group {
		if err := c.load(d); err != nil {
			return covered, &failure{d, err.Error(), region, nil}
		}
		rest := region
		fixed := !d.literal && !slices.ContainsFunc(d.parts, func(p part) bool { return p.kind == useStringPart || p.kind == useNumberPart })
		if fixed {
			rest.Start = max(rest.Start, resume[d.text])
		}
		if len(group) >= largeGroup {
			rest.Start = c.earliestLine(d, rest)
		}
		match, problem := c.findUntaken(rest)
		if problem != "" {
			return covered, &failure{d, problem, region, nil}
		}
		c.bind(d)
		c.marks = append(c.marks, mark{directive: d, Span: match})
		for i := match.Start; i < match.End && !c.allowOverlap; i++ {
			c.dags.takenUntil[i] = match.End
		}
		if fixed && match.Start < match.End && !c.allowOverlap {
			resume[d.text] = match.End
		}
		covered = regex.Span{Start: min(covered.Start, match.Start), End: max(covered.End, match.End)}
	}
	return covered, nil
}

func (c *checker) findUntaken(rest regex.Span) (match regex.Span, problem string) {
	for problem = notFound; ; problem = "every match overlaps that of an earlier -DAG directive" {
		match, ok := c.matcher.Find(rest)
		if !ok {
			return match, problem
		}
		taken := c.dags.takenUntil[match.Start:match.End]
		i := slices.IndexFunc(taken, func(end int) bool { return end != 0 })
		if i < 0 {
			return match, ""
		}
		rest.Start = taken[i]
	}
}

// earliestLine returns a position in the region before which d cannot match:
// the start of the first line that holds some rare text of its pattern.
func (c *checker) earliestLine(d *directive, region regex.Span) int {
	for _, p := range d.parts {
		if p.regex != nil && p.regex.Multiline() || p.kind == useStringPart && strings.Contains(p.variable.text, "\n") {
			return region.Start
		}
	}
	text := c.matcher.Text()
	if c.dags.index == nil {
		c.dags.index = suffixarray.New([]byte(text))
	}
	earliest := region.Start
	for _, p := range d.parts {
		if p.kind != textPart {
			continue
		}
		if c.ignoreCase {
			p.text = regex.Fold(p.text)
		}
		found := c.dags.index.Lookup([]byte(p.text), fewOccurrences)
		if len(found) == fewOccurrences {
			continue
		}
		first := region.End
		for _, pos := range found {
			if pos >= region.Start {
				first = min(first, pos)
			}
		}
		earliest = max(earliest, region.Start+strings.LastIndexByte(text[region.Start:first], '\n')+1)
	}
	return earliest
}
