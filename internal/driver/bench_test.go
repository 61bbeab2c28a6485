package driver

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"
)

var benchInput = flag.String("ir", "", "a module for the benchmarks, in place of a generated one")

// BenchmarkStages compiles a module with one worker, and reports the time of each stage.
func BenchmarkStages(b *testing.B) {
	source, triples := sampleModule(500), []string(nil)
	for _, target := range Targets {
		triples = append(triples, string(target.Arch))
	}
	if *benchInput != "" {
		text, err := os.ReadFile(*benchInput)
		if err != nil {
			b.Fatal(err)
		}
		source, triples = string(text), []string{""}
	}
	for _, triple := range triples {
		b.Run(triple, func(b *testing.B) {
			config, totals := configFor(triple, 1), map[Stage]time.Duration{}
			config.TimePasses = true
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				result, err := Compile(b.Context(), Input{Source: Source{Text: source}}, config)
				if err != nil {
					b.Fatal(err)
				}
				for stage, spent := range result.Times {
					totals[stage] += spent
				}
			}
			for stage, spent := range totals {
				b.ReportMetric(1000*spent.Seconds()/float64(b.N), string(stage)+"-ms/op")
			}
		})
	}
}

// Workspaces are reused, so a further function costs only its header and its text, and the bodies that the optimiser keeps.
func TestAllocationsPerFunction(t *testing.T) {
	checkAllocations(t, "double %x) local_unnamed_addr {", 12)
	checkAllocations(t, "double %x) {", 24)
}

func checkAllocations(t *testing.T, header string, limit float64) {
	const functions = 120
	for _, target := range Targets {
		allocations := func(source string) float64 {
			source = strings.ReplaceAll(source, "double %x) {", header)
			return testing.AllocsPerRun(1, func() {
				if _, err := Compile(t.Context(), Input{Source: Source{Text: source}}, configFor(string(target.Arch), 1)); err != nil {
					t.Fatal(err)
				}
			})
		}
		each := (allocations(sampleModule(2*functions)) - allocations(sampleModule(functions))) / functions
		if t.Logf("%s: %.1f allocations for each function", target.Arch, each); each > limit {
			t.Errorf("the limit is %v", limit)
		}
	}
}
