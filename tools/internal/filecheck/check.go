package filecheck

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gollc/gollc/tools/internal/filecheck/regex"
)

// A checker matches steps against an input.
type checker struct {
	*options
	report  *reporter
	input   *source
	matcher *regex.Matcher

	bindings []binding   // by part of the directive that the matcher holds
	locals   []*variable // set since the scope began
	marks    []mark      // every match and failure, in the order found
	dags     dagState
}

// A binding is how a part reached the matcher.
type binding struct {
	capture regex.Capture
	number  *big.Int
}

// A mark records where a directive matched or, if it has a problem, where it did not.
type mark struct {
	*directive
	regex.Span
	problem string
}

// A failure is a directive that does not hold.
type failure struct {
	*directive
	problem  string
	searched regex.Span
	found    *regex.Span // the match, if its presence or its line is the problem
}

// A block is the steps up to and including a label, with the input they must match.
type block struct {
	steps     []step
	opener    *directive // the label before the steps, if there is one
	region    regex.Span
	firstMark int
}

// run reports whether the input passes. Labels cut it into blocks, and a
// failure in one block does not stop the next from being checked.
func (c *checker) run(steps []step) bool {
	passed := true
	var b block
	for len(steps) > 0 {
		n := slices.IndexFunc(steps, func(s step) bool { return s.kind == label || s.kind == endOfInput })
		b.steps, steps = steps[:n+1], steps[n+1:]
		b.region, b.firstMark = regex.Span{Start: b.region.End, End: len(c.input.text)}, len(c.marks)
		closer := b.steps[n].directive
		match, f := c.find(closer, b.region)
		if f != nil {
			c.explain(f, nil)
			return false
		}
		b.region.End = match.End
		if b.opener != nil && c.varScope {
			c.endScope()
		}
		if f := c.checkBlock(&b); f != nil {
			c.explain(f, &b)
			passed = false
		}
		b.opener = closer
	}
	return passed
}

func (c *checker) endScope() {
	for _, v := range c.locals {
		if v.name[0] != '$' {
			v.hasText, v.number = false, nil
		}
	}
	c.locals = c.locals[:0]
}

func (c *checker) checkBlock(b *block) (f *failure) {
	rest := b.region
	for _, s := range b.steps {
		if rest.Start, f = c.checkStep(s, rest); f != nil {
			return f
		}
	}
	return nil
}

// checkStep returns where the step's match ends.
func (c *checker) checkStep(s step, region regex.Span) (int, *failure) {
	start, nots, f := c.checkDAGs(s.before, region)
	if f != nil {
		return 0, f
	}
	skipped, rest := regex.Span{Start: start, End: region.End}, regex.Span{Start: start, End: region.End}
	for i := range s.count {
		match, f := c.find(s.directive, rest)
		if f != nil {
			if s.count > 1 {
				f.problem += fmt.Sprintf(" (%d out of %d)", i+1, s.count)
			}
			return 0, f
		}
		if i == 0 {
			skipped.End = match.Start
			if problem := lineProblem(s.kind, c.input.text[start:match.Start]); problem != "" {
				return 0, &failure{s.directive, problem, rest, &regex.Span{Start: match.Start, End: match.End}}
			}
		}
		c.marks = append(c.marks, mark{directive: s.directive, Span: match})
		if i > 0 && match.End == rest.Start {
			break // an empty match repeats for ever, however large the count
		}
		rest.Start = match.End
	}
	return rest.Start, c.checkNots(nots, skipped)
}

// lineProblem says what is wrong with skipping some text to reach a directive's match.
func lineProblem(k kind, skipped string) string {
	if k != next && k != empty && k != same {
		return ""
	}
	breaks := 0
	for i := 0; i < len(skipped) && breaks < 2; i++ {
		if skipped[i] == '\n' || skipped[i] == '\r' {
			breaks++
			if strings.HasPrefix(skipped[i:], "\n\r") || strings.HasPrefix(skipped[i:], "\r\n") {
				i++
			}
		}
	}
	switch {
	case k == same && breaks != 0:
		return "is not on the same line as the previous match"
	case k != same && breaks == 0:
		return "is on the same line as the previous match"
	case k != same && breaks > 1:
		return "is not on the line after the previous match"
	}
	return ""
}

func (c *checker) checkNots(nots []*directive, region regex.Span) *failure {
	for _, d := range nots {
		if err := c.load(d); err != nil {
			return &failure{d, err.Error(), region, nil}
		}
		if match, ok := c.matcher.Find(region); ok {
			return &failure{d, "excluded string found in input", region, &regex.Span{Start: match.Start, End: match.End}}
		}
	}
	return nil
}

const notFound = "expected string not found in input"

// find returns a directive's first match in a region, and sets the variables that it defines.
func (c *checker) find(d *directive, region regex.Span) (regex.Span, *failure) {
	if d.kind == endOfInput {
		return regex.Span{Start: region.End, End: region.End}, nil
	}
	if err := c.load(d); err != nil {
		return region, &failure{d, err.Error(), region, nil}
	}
	match, ok := c.matcher.Find(region)
	if !ok {
		return region, &failure{d, notFound, region, nil}
	}
	c.bind(d)
	if d.kind == empty {
		match.Start++ // the newline belongs to the line before
	}
	return match, nil
}

// load gives the matcher a directive's pattern, with the variables' present values.
func (c *checker) load(d *directive) (err error) {
	m := c.matcher
	m.Reset()
	c.bindings = c.bindings[:0]
	for i := range d.parts {
		var b binding
		switch p := &d.parts[i]; p.kind {
		case textPart:
			m.Literal(p.text)
		case regexPart:
			m.Append(p.regex)
		case defineStringPart, defineNumberPart:
			b.capture = m.Group(p.regex)
		case repeatPart:
			m.Repeat(c.bindings[p.repeats].capture)
		case useStringPart:
			if !p.variable.hasText {
				return undefined(p.variable)
			}
			m.Literal(p.variable.text)
		case useNumberPart:
			if b.number, err = p.number.value.evaluate(); err != nil {
				return err
			}
			text, err := p.number.format.spell(b.number)
			if err != nil {
				return err
			}
			m.Literal(text)
		}
		c.bindings = append(c.bindings, b)
	}
	return nil
}

// bind sets the variables that the directive just matched defines.
func (c *checker) bind(d *directive) {
	for i, b := range c.bindings {
		p := &d.parts[i]
		switch v := p.variable; {
		case p.kind == defineStringPart:
			v.text, v.hasText = c.matcher.Captured(b.capture), true
		case p.kind == defineNumberPart:
			v.number = v.format.read(c.matcher.Captured(b.capture))
		case p.kind == useNumberPart && v != nil:
			v.number = b.number
		default:
			continue
		}
		c.locals = append(c.locals, p.variable)
	}
}
