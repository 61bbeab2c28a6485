package prove

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/ir/printer"
	"github.com/gollc/gollc/internal/irparse"
	"github.com/gollc/gollc/internal/rewrite"
)

// Stage is a module as IR, with the counts of the rewrites that led to it.
type Stage struct {
	Text   string
	Counts map[rewrite.Name]int
}

func (s Stage) fired() (total int) {
	for _, count := range s.Counts {
		total += count
	}
	return total
}

// Finding is what became of one function.
type Finding struct {
	Function string
	Verdict
	// If the change is refuted, Culprit is the first rewrite after which it is wrong, and Number counts
	// that among the module's. They are zero if the fault needs no named rewrite.
	Culprit rewrite.Name
	Number  int
}

// Rewrites checks each function of a module that is still there after a change. upTo makes the
// change again, with no more than so many rewrites.
func Rewrites(effort int, before, after Stage, upTo func(limit int) (Stage, error)) (findings []Finding, err error) {
	solver, err := smt.Start()
	if err != nil {
		return nil, err
	}
	defer solver.Close()
	names, originals, err := read(before)
	if err != nil {
		return nil, err
	}
	_, changed, err := read(after)
	judge := func(name string, bodies map[string]*ir.Func) Verdict {
		if err != nil || bodies[name] == nil || len(bodies[name].Params) != len(originals[name].Params) {
			return Verdict{Unproved, "its type has changed"}
		}
		if printer.Dump(originals[name]) == printer.Dump(bodies[name]) {
			return Verdict{Status: Proved}
		}
		solver.Reset()
		verdict, errProof := Functions(solver, effort, originals[name], bodies[name])
		err = errProof
		return verdict
	}
	stages := map[int]Stage{}
	stageAt := func(limit int) Stage {
		if _, ok := stages[limit]; !ok && err == nil {
			stages[limit], err = upTo(limit)
		}
		return stages[limit]
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return changed[name] == nil }) {
		found := Finding{Function: name, Verdict: judge(name, changed)}
		if found.Status == Refuted {
			found.Number = sort.Search(after.fired(), func(limit int) bool {
				_, bodies, errRead := read(stageAt(limit))
				err = cmp.Or(err, errRead)
				verdict := judge(name, bodies)
				if verdict.Status == Refuted {
					found.Verdict = verdict
				}
				return verdict.Status == Refuted
			})
		}
		if found.Number > 0 {
			earlier, later := stageAt(found.Number-1).Counts, stageAt(found.Number).Counts
			for _, culprit := range slices.Sorted(maps.Keys(later)) {
				if later[culprit] > earlier[culprit] {
					found.Culprit = culprit
				}
			}
		}
		findings = append(findings, found)
	}
	return findings, err
}

// read returns the functions that a module defines. One without a name is known by its position.
func read(s Stage) (names []string, bodies map[string]*ir.Func, err error) {
	file, err := irparse.Parse(s.Text, irparse.Options{})
	if err != nil {
		return nil, nil, err
	}
	bodies = map[string]*ir.Func{}
	for _, g := range file.Module.Globals {
		if g.Kind == ir.GlobalFunction && g.Defined {
			name := cmp.Or(g.Name, fmt.Sprint(len(names)))
			names, bodies[name] = append(names, name), &ir.Func{}
			err = errors.Join(err, file.NewBodyReader().Read(g, bodies[name]))
		}
	}
	return names, bodies, err
}
