package driver

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/gollc/gollc/internal/backend"
	"github.com/gollc/gollc/internal/backend/mir"
	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/view"
)

// This file tells the story of the function that is followed.

// beginStory starts the story, or goes on with the one that an earlier phase began.
func (w *worker) beginStory(g *ir.Global) {
	w.result.Story = cmp.Or(w.result.Story, &view.Story{Function: g.Name})
	w.control.Remarks = regexp.MustCompile("") // which matches every name
}

// follow adds a stage to the story.
func (w *worker) follow(stage Stage, f *ir.Func, code *mir.Func) {
	switch stage {
	case backend.StageLayout, backend.StageFrame, backend.StageExpand, backend.StagePeephole, backend.StageRelax:
		w.trace, code.Trace = nil, &w.trace // the assembly will show what these did
		return
	}
	text := w.render(stage, f, code, &w.trace)
	column := view.NewStage(string(stage), text, w.trace)
	w.trace = nil
	if stage == backend.StageLegalize || stage == backend.StageCombine {
		column.Draw(f)
	}
	w.result.Story.Stages = append(w.result.Story.Stages, column)
}

// listRewrites moves the remarks about f into the story, and keeps those that the user asked for.
func (w *worker) listRewrites(f *ir.Func) {
	origins := map[ir.Pos]ir.Origin{}
	for origin, site := range slices.Backward(f.Sites) {
		origins[site.Pos] = ir.Origin(origin)
	}
	for _, remark := range w.control.TakeRemarks() {
		if remark.Kept == "" {
			w.result.Story.Rewrites = append(w.result.Story.Rewrites, view.Rewrite{Name: string(remark.Name), Origin: origins[remark.Pos]})
		}
		if wanted := w.config.Rewrites.Remarks; wanted != nil && wanted.MatchString(string(remark.Name)) {
			w.current.remarks = append(w.current.remarks, remark)
		}
	}
}
