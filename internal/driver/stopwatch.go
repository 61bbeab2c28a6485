package driver

import "time"

// stopwatch charges the time that passes to stages. It does nothing unless it is enabled.
type stopwatch struct {
	last   time.Time
	totals map[Stage]time.Duration
}

func (s *stopwatch) start(enabled bool) {
	if !enabled {
		return
	}
	s.last = time.Now()
	if s.totals == nil {
		s.totals = map[Stage]time.Duration{}
	}
}

func (s *stopwatch) lap(stage Stage) {
	if s.totals != nil {
		now := time.Now()
		s.totals[stage] += now.Sub(s.last)
		s.last = now
	}
}
