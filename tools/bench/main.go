// Bench compares gollc with LLVM on real programs: Lua, SQLite, zlib, zstd, Duktape, numerical
// kernels and a C++ JSON library.
//
//	go run ./tools/bench [-target T] [-level L] [-flags F] [-bitcode] [-repeat N] [-chart FILE] [program | file.ll ...]
//
// It fetches their sources from Debian, makes IR with clang and keeps it in a cache. It then runs the
// two compilers by turns, checks that their builds print the same, and reports gollc's figures as
// ratios to LLVM's. That is llc, or for unoptimised IR clang, which runs the optimiser too. A file of IR
// is only compiled. Bench needs Debian on x86-64, with dpkg-dev, g++, clang-22, llvm-22 and nlohmann-json3-dev.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

func main() {
	if err := runBench(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runBench(args []string, out io.Writer) (err error) {
	var b bench
	userCache, _ := os.UserCacheDir() // without one, the cache is in the current folder
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.StringVar(&b.gollc, "gollc", "", "the compiler to measure (default: built from this module)")
	flags.StringVar(&b.cache, "cache", filepath.Join(userCache, "gollc-corpus"), "where to keep sources and IR")
	flags.IntVar(&b.repeat, "repeat", 3, "how often to compile each program; it is run three times as often")
	flags.BoolVar(&b.bitcode, "bitcode", false, "give both compilers the programs as bitcode")
	targetName := flags.String("target", "x86_64", "x86_64, x86_64-v3, x86_64-v4 or aarch64")
	levelName := flags.String("level", "O2", "how clang makes the IR: O2, O0, O2g, raw (unoptimised) or typed (clang 14)")
	backEnd := flags.String("flags", "-O2 -filetype=obj", "flags for gollc and llc; clang takes the -O and the kind of output")
	chartFile := flags.String("chart", "", "where to draw the compile times, as SVG")
	if err := flags.Parse(args); err != nil {
		return err
	}
	b.target, b.frontEnd, b.flags = targets[*targetName], levels[level(*levelName)], strings.Fields(*backEnd)
	if b.triple == "" || b.llvm == "" || b.repeat < 1 {
		return errors.New("bad -target, -level or -repeat; see -help")
	}
	chosen, err := choose(flags.Args(), level(*levelName))
	if err != nil {
		return err
	}
	if b.cache, err = filepath.Abs(b.cache); err != nil {
		return err
	}
	b.folder = filepath.Join(b.cache, *targetName, *levelName)
	if b.scratch, err = os.MkdirTemp("", "gollc-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if err := b.setUp(); err != nil {
		return err
	}
	if err := b.report(chosen, out); err != nil || *chartFile == "" {
		return err
	}
	return os.WriteFile(*chartFile, []byte(chart(b.bars, b.peer)), 0o666)
}

func choose(names []string, at level) (chosen []program, err error) {
	if len(names) == 0 {
		chosen = slices.Clone(programs)
	}
	for _, name := range names {
		switch i := slices.IndexFunc(programs, func(p program) bool { return p.name == name }); {
		case i >= 0:
			chosen = append(chosen, programs[i])
		case strings.HasSuffix(name, ".ll"):
			chosen = append(chosen, program{name: filepath.Base(name), module: name})
		default:
			return nil, fmt.Errorf("there is no program named %s", name)
		}
	}
	return slices.DeleteFunc(chosen, func(p program) bool { return p.unsuited == at }), nil
}

func (b *bench) setUp() error {
	b.drivers = filepath.Join(b.scratch, "programs")
	if err := os.CopyFS(b.scratch, drivers); err != nil || b.gollc != "" {
		return err
	}
	b.gollc = filepath.Join(b.scratch, "gollc")
	_, err := run("", "env", "CGO_ENABLED=0", "go", "build", "-o", b.gollc, "github.com/gollc/gollc/cmd/gollc")
	return err
}

// report measures the programs and prints a row for each, and then the geometric means.
func (b *bench) report(chosen []program, out io.Writer) error {
	var failures error
	rows := []string{row("gollc / "+string(b.peer), func(m metric) string { return string(m) })}
	values := map[metric][]float64{}
	for _, p := range chosen {
		fmt.Fprintln(os.Stderr, "measuring", p.name)
		ratios, err := b.measure(&p)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", p.name, err))
			continue
		}
		rows = append(rows, row(p.name, func(m metric) string {
			if r, ok := ratios[m]; ok {
				values[m] = append(values[m], r.value)
				return r.String()
			}
			return ""
		}))
	}
	rows = append(rows, row("geometric mean", func(m metric) string {
		if len(values[m]) == 0 {
			return ""
		}
		return fmt.Sprintf("%.3f", geometricMean(values[m]))
	}))
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	_, err := io.WriteString(table, strings.Join(rows, ""))
	return errors.Join(failures, err, table.Flush())
}

func row(name string, cell func(metric) string) string {
	for _, m := range metrics {
		name += "\t" + cmp.Or(cell(m), "-")
	}
	return name + "\n"
}
