package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// metric is something of which less is better.
type metric string

var metrics = []metric{"compile-wall", "compile-cpu", "memory", "run", "size"}

// ratio compares gollc with LLVM. value is the ratio of their best runs; low and high are the extremes
// among the ratios of neighbouring runs.
type ratio struct{ value, low, high float64 }

func (r ratio) String() string {
	if r.low == r.high {
		return fmt.Sprintf("%.3f", r.value)
	}
	return fmt.Sprintf("%.3f (%.3f-%.3f)", r.value, r.low, r.high)
}

// pair holds something of gollc's and the same of LLVM's.
type pair[T any] [2]T

func best(runs []pair[cost], field func(cost) float64) pair[float64] {
	least := pair[float64]{math.Inf(1), math.Inf(1)}
	for _, both := range runs {
		least = pair[float64]{min(least[0], field(both[0])), min(least[1], field(both[1]))}
	}
	return least
}

func compare(runs []pair[cost], field func(cost) float64) ratio {
	least := best(runs, field)
	r := ratio{value: least[0] / least[1], low: math.Inf(1)}
	for _, both := range runs {
		each := field(both[0]) / field(both[1])
		r.low, r.high = min(r.low, each), max(r.high, each)
	}
	return r
}

func geometricMean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}

// alternate runs two commands by turns, so that a slow spell of the machine falls on both.
func alternate(commands pair[[]string], times int) (runs []pair[cost], err error) {
	runs = make([]pair[cost], times)
	for i := range runs {
		for side, command := range commands {
			if runs[i][side], err = run("", command...); err != nil {
				return nil, err
			}
		}
	}
	return runs, nil
}

// bench measures programs of one corpus.
type bench struct {
	corpus
	gollc   string
	flags   []string
	bitcode bool
	repeat  int
	scratch string
	bars    []bar
}

// startUpBound is the size of IR below which LLVM's time is mostly its start-up.
const startUpBound = 500_000

func (b *bench) measure(p *program) (map[metric]ratio, error) {
	module, err := b.module(p)
	if err != nil {
		return nil, err
	}
	input := module
	if b.bitcode {
		input = filepath.Join(b.scratch, "input.bc")
		if _, err := run("", "llvm-as"+b.llvm, module, "-o", input); err != nil {
			return nil, err
		}
	}
	stems := pair[string]{filepath.Join(b.scratch, "gollc-"+p.name), filepath.Join(b.scratch, "llvm-"+p.name)}
	compilers := b.compilers()
	for side, stem := range stems {
		compilers[side] = append(compilers[side], input, "-o", b.output(stem))
	}
	builds, err := alternate(compilers, b.repeat)
	if err != nil {
		return nil, err
	}
	ratios := map[metric]ratio{}
	if info, err := os.Stat(module); p.module != "" || err == nil && info.Size() > startUpBound {
		wall := func(c cost) float64 { return c.wall }
		ratios["compile-wall"], b.bars = compare(builds, wall), append(b.bars, bar{p.name, best(builds, wall)})
		ratios["compile-cpu"] = compare(builds, cpuTime)
		ratios["memory"] = compare(builds, func(c cost) float64 { return c.memory })
	}
	if p.module == "" {
		err = b.measureCode(p, stems, ratios)
	}
	return ratios, err
}

// compilers returns the two commands, less their files.
func (b *bench) compilers() pair[[]string] {
	flags := append(slices.Clone(b.flags), "-relocation-model=pic")
	ours, theirs := append([]string{b.gollc}, flags...), []string{string(b.peer) + b.llvm}
	if b.peer == llc {
		return pair[[]string]{ours, append(theirs, flags...)}
	}
	theirs = append(theirs, "--target="+b.triple, "-w", "-fPIC", "-O2", "-c")
	if !b.writesObjects() {
		theirs = append(theirs, "-S")
	}
	levels := slices.DeleteFunc(flags, func(flag string) bool { return !strings.HasPrefix(flag, "-O") })
	return pair[[]string]{ours, append(theirs, levels...)}
}

func (b *bench) writesObjects() bool { return slices.Contains(b.flags, "-filetype=obj") }

func (b *bench) output(stem string) string {
	if b.writesObjects() {
		return stem + ".o"
	}
	return stem + ".s"
}

func cpuTime(c cost) float64 { return c.cpu }

// measureCode links and runs the two builds of a program, and adds their ratios.
func (b *bench) measureCode(p *program, stems pair[string], ratios map[metric]ratio) (err error) {
	var sizes pair[float64]
	var commands pair[[]string]
	for side, stem := range stems {
		if sizes[side], err = b.link(stem); err != nil {
			return err
		}
		commands[side] = b.command(p, stem)
	}
	runs, err := b.execute(commands)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(runs, func(both pair[cost]) bool { return both[0].output != both[1].output }) {
		return errors.New("the program prints something else than LLVM's build of it")
	}
	size := sizes[0] / sizes[1]
	ratios["run"], ratios["size"] = compare(runs, cpuTime), ratio{size, size, size}
	return nil
}

// execute runs both builds of a program. Time under an emulator means little, so there the count of
// instructions, which needs only one run, stands in for it.
func (b *bench) execute(commands pair[[]string]) ([]pair[cost], error) {
	if b.emulator == nil {
		return alternate(commands, 3*b.repeat)
	}
	plugin := filepath.Join(b.scratch, "count.so")
	if _, err := run("", "gcc", "-shared", "-fPIC", filepath.Join(b.drivers, "count.c"), "-o", plugin); err != nil {
		return nil, err
	}
	var counted pair[cost]
	for side, command := range commands {
		result, err := run("", slices.Concat(b.emulator, []string{"-plugin", plugin}, command)...)
		if err != nil {
			return nil, err
		}
		output, count, _ := strings.Cut(result.output, "instructions executed: ")
		counted[side].output = output
		if counted[side].cpu, err = strconv.ParseFloat(count, 64); err != nil {
			return nil, err
		}
	}
	return []pair[cost]{counted}, nil
}

// link makes an executable from a compiler's output, and returns the size of the module's code.
func (b *bench) link(stem string) (size float64, err error) {
	if !b.writesObjects() { // GNU as 2.40 rejects llc's line tables
		if _, err := run("", "clang"+b.llvm, "--target="+b.triple, "-c", stem+".s", "-o", stem+".o"); err != nil {
			return 0, err
		}
	}
	if _, err := run("", b.triple+"-g++", stem+".o", "-o", stem); err != nil {
		return 0, err
	}
	object, err := elf.Open(stem + ".o")
	if err != nil {
		return 0, err
	}
	for _, section := range object.Sections {
		if strings.HasPrefix(section.Name, ".text") {
			size += float64(section.Size)
		}
	}
	return size, object.Close()
}

func (b *bench) command(p *program, executable string) []string {
	command := []string{executable}
	if p.script != "" {
		command = append(command, filepath.Join(b.drivers, p.script))
	}
	if b.emulator != nil {
		return append(command, "1")
	}
	return append(command, "10")
}
