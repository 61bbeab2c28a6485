package rewrite

import (
	"regexp"
	"slices"

	"github.com/gollc/gollc/internal/ir"
)

// Name identifies a rewrite in statistics, in remarks and on the command line.
type Name string

// Options say which rewrites may fire and what is recorded about them.
type Options struct {
	Stats    bool           // count each rewrite
	Remarks  *regexp.Regexp // if not nil, explain the rewrites whose names match
	Disabled []Name
	Limited  bool // fire no more than Limit rewrites; this bisects only with a single worker
	Limit    int
}

// Remark says that a rewrite fired at a place in the input, or why it did not.
type Remark struct {
	Name Name
	Pos  ir.Pos
	Kept string // the reason for leaving the code alone; empty if the rewrite fired
}

// Message returns the remark without its name and place.
func (r Remark) Message() string {
	if r.Kept == "" {
		return "fired"
	}
	return "kept: " + r.Kept
}

// Control applies Options for one worker. The zero value, like a nil *Control, allows everything
// and records nothing.
type Control struct {
	Options
	Counts  map[Name]int // of the rewrites that fired, if Stats is set
	Stopped []Name       // those of Disabled that would have fired

	fired   int
	remarks []Remark
}

// Allow reports whether a rewrite may fire on v, and if so records that it did. Ask after the
// last test and before the first change.
func (c *Control) Allow(name Name, f *ir.Func, v ir.Value) bool {
	return c.AllowAt(name, f, f.Node(v).Origin)
}

// AllowAt is Allow for a rewrite of machine code, which has an origin but no node.
func (c *Control) AllowAt(name Name, f *ir.Func, origin ir.Origin) bool {
	if c == nil {
		return true
	}
	if slices.Contains(c.Disabled, name) {
		if !slices.Contains(c.Stopped, name) {
			c.Stopped = append(c.Stopped, name)
		}
		return false
	}
	if c.Limited && c.fired >= c.Limit {
		return false
	}
	c.fired++
	if c.Stats {
		if c.Counts == nil {
			c.Counts = map[Name]int{}
		}
		c.Counts[name]++
	}
	c.explainAt(name, f, origin, "")
	return true
}

// Explain records why a rewrite left v alone.
func (c *Control) Explain(name Name, f *ir.Func, v ir.Value, why string) {
	c.explainAt(name, f, f.Node(v).Origin, why)
}

func (c *Control) explainAt(name Name, f *ir.Func, origin ir.Origin, why string) {
	if c == nil || c.Remarks == nil || !c.Remarks.MatchString(string(name)) {
		return
	}
	c.remarks = append(c.remarks, Remark{name, f.Sites[origin].Pos, why})
}

// TakeRemarks returns the remarks made since the last call, in source order and without repeats.
func (c *Control) TakeRemarks() []Remark {
	remarks := InSourceOrder(c.remarks)
	c.remarks = nil
	return remarks
}

// InSourceOrder sorts remarks, and removes the repeats.
func InSourceOrder(remarks []Remark) []Remark {
	if len(remarks) < 2 {
		return remarks
	}
	seen := map[Remark]bool{}
	remarks = slices.DeleteFunc(remarks, func(r Remark) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated
	})
	slices.SortStableFunc(remarks, func(a, b Remark) int { return int(a.Pos) - int(b.Pos) })
	return remarks
}

// Fired returns how many rewrites have fired.
func (c *Control) Fired() int { return c.fired }
