// Prove has z3 prove the rules of every *.rules file below the given folders, or below the current one.
// It fails if a rule is wrong. Of chosen rules, every instance needs a proof unless -listed names it. Of all
// the rules, 98% do: z3's search on floats varies from run to run, so a new time-out is only reported.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gollc/gollc/internal/check/prove"
	"github.com/gollc/gollc/internal/check/prove/ruleproof"
	"github.com/gollc/gollc/internal/check/smt"
	"github.com/gollc/gollc/internal/rewrite/rules"
)

var (
	only    = flag.String("run", "", "prove only the rules whose place, name or text matches this `regexp`")
	effort  = flag.Int("effort", prove.Effort, "the most `steps` of z3 for one proof")
	listed  = flag.String("listed", "", "a `file` whose table lists the instances that have no proof, which are then not tried")
	jobs    = flag.Int("j", runtime.GOMAXPROCS(0), "how many solvers to run")
	slowest = flag.Int("slow", math.MaxInt, "report the proofs that take more than so many `steps`")
)

// leastProved is the share of all instances that must have a proof.
const leastProved = 0.98

// proof is an instance with its outcome.
type proof struct {
	ruleproof.Instance
	prove.Verdict
	steps int
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "prove:", err)
		os.Exit(1)
	}
}

func run() error {
	if *jobs < 1 {
		return errors.New("-j must be at least 1")
	}
	proofs, err := collect()
	if err != nil {
		return err
	}
	var list []byte
	if *listed != "" {
		if list, err = os.ReadFile(*listed); err != nil {
			return err
		}
	}
	open := slices.DeleteFunc(slices.Clone(proofs), func(p *proof) bool { return isListed(string(list), p) })
	if err := decide(open); err != nil {
		return err
	}
	counts := report(open)
	share := float64(counts[prove.Proved]) / float64(max(len(proofs), 1))
	fmt.Printf("%d of %d instances proved (%.1f%%), %d wrong, %d listed as unproved\n",
		counts[prove.Proved], len(proofs), 100*share, counts[prove.Refuted], len(proofs)-len(open))
	switch all := *only == "" && flag.NArg() == 0; {
	case counts[prove.Refuted] > 0:
		return errors.New("some rules are wrong")
	case counts[prove.Unproved] > 0 && !all:
		return errors.New("some instances have no proof: simplify their rules, or add the rows above to the list")
	case share < leastProved && all:
		return fmt.Errorf("fewer than %g%% are proved", 100*leastProved)
	}
	return nil
}

func collect() (proofs []*proof, err error) {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	visit := func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := entry.Name(); !slices.Contains(flag.Args(), dir) && (name == "testdata" || name == "scratch" || name == ".git") {
			return fs.SkipDir
		}
		all, err := rules.Load(dir)
		for _, rule := range all {
			if !wanted.MatchString(rule.Place + " " + rule.Name + ": " + rule.Text) {
				continue
			}
			instances := ruleproof.Instances(rule)
			if len(instances) == 0 {
				return fmt.Errorf("%s: %s fits no type", filepath.Join(dir, rule.Place), rule.Text)
			}
			for _, instance := range instances {
				proofs = append(proofs, &proof{Instance: instance})
			}
		}
		return err
	}
	roots := flag.Args()
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for _, root := range roots {
		err = errors.Join(err, filepath.WalkDir(root, visit))
	}
	return proofs, err
}

// cell spells a rule for a table in Markdown.
func cell(rule *rules.Rule) string {
	text, _, _ := strings.Cut(rule.Text, " when ")
	return "| `" + strings.ReplaceAll(text, "|", `\|`) + "` | "
}

func isListed(list string, p *proof) bool {
	_, rest, found := strings.Cut(list, cell(p.Rule))
	types, _, _ := strings.Cut(rest, "|")
	return found && slices.Contains(strings.Fields(types), p.String())
}

func decide(proofs []*proof) error {
	// One solver takes all the instances of a rule, so that they do not depend on the other rules or on -j.
	var batches [][]*proof
	for i, p := range proofs {
		if i == 0 || p.Rule != proofs[i-1].Rule {
			batches = append(batches, nil)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], p)
	}
	var taken atomic.Int64
	var group sync.WaitGroup
	faults := make([]error, *jobs)
	for i := range faults {
		group.Go(func() {
			solver, err := smt.Start()
			faults[i] = err
			if err != nil {
				return
			}
			defer solver.Close()
			for n := taken.Add(1); n <= int64(len(batches)) && faults[i] == nil; n = taken.Add(1) {
				faults[i] = decideRule(solver, batches[n-1])
			}
		})
	}
	group.Wait()
	return errors.Join(faults...)
}

func decideRule(solver *smt.Solver, proofs []*proof) (err error) {
	solver.Reset()
	for _, p := range proofs {
		start := solver.Steps
		if p.Verdict, err = p.Prove(solver, *effort); err != nil {
			return fmt.Errorf("%s: %s: %w", p.Rule.Place, p.Rule.Text, err)
		}
		p.steps = solver.Steps - start
	}
	return nil
}

// report prints one counterexample for each wrong rule, and a row for each rule that lacks proofs.
func report(proofs []*proof) (counts [prove.Refuted + 1]int) {
	var unproved []string
	var refuted *rules.Rule
	for i, p := range proofs {
		counts[p.Status]++
		if p.steps > *slowest {
			fmt.Printf("%s: %d steps at %v: %s\n", p.Rule.Place, p.steps, p.Instance, p.Rule.Text)
		}
		if p.Status == prove.Refuted && p.Rule != refuted {
			refuted = p.Rule
			fmt.Printf("%s: wrong at %v: %s\n%s\n\n", p.Rule.Place, p.Instance, p.Rule.Text, p.Reason)
		}
		if p.Status == prove.Unproved {
			unproved = append(unproved, p.String())
		}
		if len(unproved) > 0 && (i+1 == len(proofs) || proofs[i+1].Rule != p.Rule) {
			fmt.Printf("%s%s |\n", cell(p.Rule), strings.Join(unproved, " "))
			unproved = nil
		}
	}
	return counts
}
