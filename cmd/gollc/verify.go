package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/driver"
	"github.com/gollc/gollc/internal/opt"
)

// verifyRewrites has z3 check what the passes did to each function.
func (j *optJob) verifyRewrites(ctx context.Context, pipeline opt.Pipeline) error {
	stage := func(config driver.Config, pipeline opt.Pipeline) (prove.Stage, error) {
		config.Rewrites.Stats = true
		result, err := driver.Optimize(ctx, j.in, config, pipeline, j.layout)
		var text strings.Builder
		_, _ = result.Output.WriteTo(&text) // a Builder never fails
		return prove.Stage{Text: text.String(), Counts: result.Counts}, err
	}
	before, errBefore := stage(j.Config, opt.Pipeline{Options: opt.Options{PrintsIR: true}})
	after, errAfter := stage(j.Config, pipeline)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	findings, err := prove.Rewrites(prove.Effort/10, before, after, func(limit int) (prove.Stage, error) {
		config := j.Config
		config.Rewrites.Limited, config.Rewrites.Limit = true, limit
		return stage(config, pipeline)
	})
	if err != nil {
		return err
	}
	var counts [prove.Refuted + 1]int
	for _, found := range findings {
		counts[found.Status]++
		switch {
		case found.Status == prove.Unproved:
			j.log.message(j.log.program, magenta, "warning", fmt.Sprintf("@%s is not proved: %s", found.Function, found.Reason))
		case found.Status == prove.Refuted && found.Number == 0:
			j.log.message(j.log.program, red, "error", fmt.Sprintf("@%s is wrong even with -rewrite-limit=0, %s", found.Function, found.Reason))
		case found.Status == prove.Refuted:
			j.log.message(j.log.program, red, "error", fmt.Sprintf("%s makes @%s wrong %s; it is the last rewrite of -rewrite-limit=%d",
				found.Culprit, found.Function, found.Reason, found.Number))
		}
	}
	summary := fmt.Sprintf("%d of %d functions proved", counts[prove.Proved], len(findings))
	if counts[prove.Refuted] > 0 {
		return fmt.Errorf("%s, and %d wrong. That is a bug in gollc; please report it", summary, counts[prove.Refuted])
	}
	j.log.message(j.log.program, blue, "note", summary)
	return nil
}
