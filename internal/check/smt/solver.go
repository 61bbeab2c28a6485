package smt

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/apint"
)

// Answer says whether a formula can be true.
type Answer uint8

// The answers.
const (
	Undecided Answer = iota // the effort ran out
	Impossible
	Possible
)

// Solver is one running z3.
type Solver struct {
	Steps int // the effort spent so far

	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
	isOpen  bool           // the last formula is still asserted
	counted int            // the steps since z3 was reset
	known   map[*Term]bool // the unknowns of the last formula
}

// Start runs z3 from the PATH.
func Start() (*Solver, error) {
	s := &Solver{command: exec.Command("z3", "-in")}
	in, errIn := s.command.StdinPipe()
	out, errOut := s.command.StdoutPipe()
	if err := errors.Join(errIn, errOut, s.command.Start()); err != nil {
		return nil, fmt.Errorf("proofs need the solver z3: %w", err)
	}
	s.in, s.out = in, bufio.NewReader(out)
	return s, nil
}

// Close ends the program.
func (s *Solver) Close() error { return errors.Join(s.in.Close(), s.command.Wait()) }

// Reset makes the answers that follow independent of what was asked before. It takes some milliseconds.
func (s *Solver) Reset() { s.isOpen = false }

// Check decides a formula. The effort counts z3's own steps, a few million to the second, so the
// answer does not depend on the machine.
func (s *Solver) Check(formula *Term, effort int) (Answer, error) {
	if formula.IsFalse() {
		return Impossible, nil
	}
	start := "(pop)"
	if !s.isOpen {
		start, s.isOpen, s.counted = "(reset)", true, 0
	}
	s.known = map[*Term]bool{}
	reply, err := s.ask(fmt.Sprintf("%s(push)%s(assert %s)(set-option :rlimit %d)(check-sat-using %s)(set-option :rlimit 0)(get-info :rlimit)",
		start, s.declare(formula), formula, effort, formula.tactic()))
	reply, spent, _ := strings.Cut(reply, "\n(:rlimit ")
	counted, _ := strconv.Atoi(strings.TrimSuffix(spent, ")"))
	s.Steps, s.counted = s.Steps+counted-s.counted, counted
	switch {
	case err != nil:
		return Undecided, err
	case reply == "unsat":
		return Impossible, nil
	case reply == "sat":
		return Possible, nil
	case strings.HasSuffix(reply, "unknown") || strings.Contains(reply, "resource limit") || strings.Contains(reply, "canceled"):
		return Undecided, nil
	}
	return Undecided, fmt.Errorf("z3 answered: %s", reply)
}

// Value returns a bit-vector's value in the example that made the last formula Possible. The
// variables that the formula did not mention are zero.
func (s *Solver) Value(t *Term) (apint.Int, error) {
	for _, u := range t.Terms() {
		if u.declared && !s.known[u] && u.Width > 0 {
			t = t.Substitute(u, u.Number(0))
		} else if u.declared && !s.known[u] && u.Sort == Bool {
			t = t.Substitute(u, t.builder.Bool(false))
		}
	}
	reply, err := s.ask("(eval " + t.String() + " :completion true)")
	if x, ok := new(big.Int).SetString(strings.Replace(reply, "#", "0", 1), 0); ok {
		return apint.FromBig(t.Width, x), err
	}
	return apint.New(t.Width, 0), errors.Join(err, fmt.Errorf("z3 answered: %s", reply))
}

func (s *Solver) ask(commands string) (string, error) {
	const end = "end of reply"
	go fmt.Fprintf(s.in, "%s(echo %q)\n", commands, end) // a failure to write shows as one to read
	var reply strings.Builder
	for {
		line, err := s.out.ReadString('\n')
		if err != nil {
			return "", fmt.Errorf("z3 stopped: %w", err)
		}
		if strings.Contains(line, end) {
			return strings.TrimSpace(reply.String()), nil
		}
		reply.WriteString(line)
	}
}

// tactic names the plainest means that decides t. For numbers, z3's own have steps that are limited by time.
func (t *Term) tactic() string {
	tactic := "qfbv"
	for _, u := range t.Terms() {
		switch {
		case u.Sort == Int:
			return "(then simplify propagate-values solve-eqs smt)"
		case u.Sort == Real:
			return "qfnra-nlsat"
		case u.Op == "forall" || u.Sort != Bool && u.Width == 0:
			return "default"
		case u.declared && len(u.Args) > 0:
			tactic = "qfufbv"
		}
	}
	return tactic
}

func (s *Solver) declare(t *Term) string {
	var out strings.Builder
	var names []string
	for _, u := range t.Terms() {
		s.known[u] = true
		if u.declared && !slices.Contains(names, u.Op) {
			names = append(names, u.Op)
			fmt.Fprintf(&out, "(declare-fun %s (", u.Op)
			for _, arg := range u.Args {
				fmt.Fprintf(&out, "%s ", arg.Sort)
			}
			fmt.Fprintf(&out, ") %s)", u.Sort)
		}
	}
	return out.String()
}

// String returns t in SMT-LIB, naming each of its terms once.
func (t *Term) String() string {
	var out strings.Builder
	names := map[*Term]string{}
	var name func(*Term) string
	name = func(u *Term) string {
		if u = u.spelt(); len(u.Args) == 0 {
			return u.Op
		}
		if names[u] != "" {
			return names[u]
		}
		text := u.Op
		if u.Op == "forall" {
			text += " ("
			for _, v := range u.bound {
				text += fmt.Sprintf("(%s %s)", v.Op, v.Sort)
			}
			text += ") " + u.Args[0].String()
		} else {
			for _, arg := range u.Args {
				text += " " + name(arg)
			}
		}
		names[u] = fmt.Sprint("t", len(names))
		fmt.Fprintf(&out, "(let ((%s (%s)))", names[u], text)
		return names[u]
	}
	last := name(t)
	return out.String() + " " + last + strings.Repeat(")", len(names))
}
