package filecheck

import "fmt"

// writeMatches lists what each directive matched, for -v.
func (c *checker) writeMatches() {
	for _, m := range c.marks {
		if m.problem == "" && m.kind != endOfInput {
			c.report.at(m.at, remark, m.name+": expected string found in input")
			c.report.at(place{c.input, m.Start}, note, "found here")
		}
	}
}

// writeDump writes the input, with the directives that matched or failed under each line.
func (c *checker) writeDump() {
	r := c.report
	count := c.input.lineOf(max(0, len(c.input.text)-1)) + 1
	marks := make([][]mark, count)
	shown := make([]bool, count)
	filter := c.dumpFilter.value()
	all := filter == "all" || filter == "" && c.dump.value() == "always"
	for _, m := range c.marks {
		if m.kind == endOfInput {
			continue
		}
		n := min(c.input.lineOf(m.Start), count-1)
		marks[n] = append(marks[n], m)
		if !all && (m.problem != "" || filter == "annotation" || filter == "annotation-full") {
			for i := max(0, n-c.dumpContext); i < count && i-n <= c.dumpContext; i++ {
				shown[i] = true
			}
		}
	}
	r.printf("\nInput was:\n<<<<<<\n")
	for n, line := range c.input.originalLines[:count] {
		if !all && !shown[n] {
			if n == 0 || shown[n-1] {
				r.printf("%6s\n", "...")
			}
			continue
		}
		r.printf("%6d: %s\n", n+1, line)
		for _, m := range marks[n] {
			text, color := fmt.Sprintf("^ %s at line %d", m.name, m.at.source.lineOf(m.at.pos)+1), green
			if m.problem != "" {
				text, color = text+": "+m.problem, red
			}
			r.printf("%8s%s\n", "", r.paint(color, text))
		}
	}
	r.printf(">>>>>>\n")
}
