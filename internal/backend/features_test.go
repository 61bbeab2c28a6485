package backend

import (
	"slices"
	"testing"

	"github.com/gollc/gollc/internal/ir"
)

func TestFeatureReader(t *testing.T) {
	const base, wide, fused, count Features = 1, 2, 4, 8
	table := &FeatureTable{
		Features: []Feature{{"fused", fused, wide}, {"wide", wide, base}, {"base", base, 0}, {"count", count, 0}, {"tally", count, 0}},
		Ignored:  "quiet",
		CPUs:     []CPU{{"generic old", base}, {"new", fused | count}},
	}
	for _, test := range []struct {
		name                    string
		mcpu, mattr, cpu, attrs string
		want                    Features
		warnings                int
	}{
		{name: "default", want: base},
		{name: "implied", mattr: "+fused", want: base | wide | fused},
		{name: "dependents go too", mcpu: "new", mattr: "-wide", want: base | count},
		{name: "the function's processor wins", mcpu: "new", cpu: "old", want: base},
		{name: "mattr wins", mattr: "-count", attrs: "+count,+quiet,+wide", want: base | wide},
		{name: "a shared bit stays", attrs: "+count,-tally", want: base | count},
		{name: "until both are off", attrs: "+count,+tally,-count", mattr: "-tally", want: base},
		{name: "unknown names", mcpu: "z80", attrs: "+warp", want: base, warnings: 2},
	} {
		var warnings []string
		options := &Options{CPU: test.mcpu, Features: test.mattr, Warn: func(m string) { warnings = append(warnings, m) }}
		reader := FeatureReader{Table: table, Options: options, DefaultCPU: "generic"}
		attrs := &ir.FuncAttrs{Strings: map[string]string{"target-cpu": test.cpu, "target-features": test.attrs}}
		got := []Features{reader.Of(attrs), reader.Of(attrs)}
		if !slices.Equal(got, []Features{test.want, test.want}) || len(warnings) != test.warnings {
			t.Errorf("%s: got %b and warnings %q, want %b", test.name, got, warnings, test.want)
		}
	}
}
