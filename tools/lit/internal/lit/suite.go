package lit

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Suite runs many tests in parallel and reports on them.
type Suite struct {
	Run      func(ctx context.Context, path string) Result // a Runner's Run or Update
	Workers  int
	Out      io.Writer
	Progress bool // keep a count on the last line of a terminal
	Verbose  bool // show the commands and output of failures
	ShowAll  bool // and of every other test
}

// RunAll returns the results in the order of the tests. If the context ends, it leaves out the tests cut short.
func (s Suite) RunAll(ctx context.Context, tests []string) (results []Result) {
	start := time.Now()
	finished := make([]*Result, len(tests))
	done := make(chan *Result)
	go func() {
		var workers errgroup.Group
		workers.SetLimit(s.Workers)
		for i := 0; i < len(tests) && ctx.Err() == nil; i++ {
			workers.Go(func() error {
				if result := s.Run(ctx, tests[i]); ctx.Err() == nil {
					finished[i] = &result
					done <- &result
				}
				return nil
			})
		}
		_ = workers.Wait() // a test's failure is in its result
		close(done)
	}()
	s.report(done, len(tests))
	for _, r := range finished {
		if r != nil {
			results = append(results, *r)
		}
	}
	s.summarize(results, time.Since(start))
	return results
}

// report shows the results as they come.
func (s Suite) report(done <-chan *Result, total int) {
	count, failures := 0, 0
	for r := range done {
		count++
		s.clearProgress()
		if r.Status.Failed() {
			failures++
		}
		if r.Status.Failed() || s.ShowAll || s.Verbose && r.Status == Unsupported {
			s.printf("%v: %s (%d of %d)\n", r.Status, r.Path, count, total)
			if s.Verbose || s.ShowAll || r.Status == Unresolved {
				s.printf("%s\n", r.Log)
			}
		}
		if s.Progress {
			const width = 30
			s.printf("[%-*s] %d of %d, %d failed", width, strings.Repeat("=", width*count/total), count, total, failures)
		}
	}
	s.clearProgress()
}

func (s Suite) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Out, format, args...) // the exit status still tells the outcome
}

func (s Suite) clearProgress() {
	if s.Progress {
		s.printf("\r\x1b[K")
	}
}

func (s Suite) summarize(results []Result, elapsed time.Duration) {
	var byStatus [Unresolved + 1][]string
	for _, r := range results {
		byStatus[r.Status] = append(byStatus[r.Status], r.Path)
	}
	noun := "tests"
	if len(results) == 1 {
		noun = "test"
	}
	s.printf("%d %s in %.2fs\n", len(results), noun, elapsed.Seconds())
	for status, paths := range byStatus {
		if len(paths) > 0 {
			s.printf("  %-12v %d\n", Status(status), len(paths))
		}
		if len(paths) > 0 && Status(status).Failed() {
			s.printf("    %s\n", strings.Join(paths, "\n    "))
		}
	}
}
