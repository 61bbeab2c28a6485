package main

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed programs
var drivers embed.FS

// program is a recipe for one module of IR. When run, it takes the size of its work as its last argument.
type program struct {
	name     string
	module   string   // the user's own IR, which stands in for the rest and is not run
	source   string   // a Debian source package, or ""
	prepare  string   // a shell command to run once in it
	files    []string // patterns within it
	skip     string   // a file that they should not match
	flags    []string
	driver   string // a file in programs/ to compile with it
	script   string // a file in programs/ to give it
	unsuited level  // at which it cannot be built
}

var programs = []program{
	{name: "lua", source: "lua5.4", files: []string{"src/l*.c"}, skip: "luac.c", flags: []string{"-DLUA_USE_POSIX"}, script: "work.lua"},
	{name: "sqlite", source: "sqlite3", prepare: "./configure --disable-tcl && make sqlite3.c", files: []string{"sqlite3.c"},
		flags: []string{"-I."}, driver: "sqlite.c"},
	{name: "zlib", source: "zlib", files: []string{"*.c"}, flags: []string{"-I.", "-DZ_HAVE_UNISTD_H"}, driver: "zlib.c"},
	{name: "zstd", source: "libzstd", files: []string{"lib/common/*.c", "lib/compress/*.c", "lib/decompress/*.c"},
		flags: []string{"-Ilib", "-DZSTD_DISABLE_ASM", "-DZSTD_TRACE=0"}, driver: "zstd.c"},
	{name: "duktape", source: "duktape", files: []string{"src/duktape.c"}, flags: []string{"-Isrc"}, driver: "duktape.c", unsuited: "typed"},
	{name: "numeric", driver: "numeric.c"},
	{name: "json", flags: []string{"-idirafter", "/usr/include"}, driver: "json.cpp"},
}

// level names a way for the front end to make IR.
type level string

// peer is the program of LLVM's that a user would give the same IR to.
type peer string

const (
	llc   peer = "llc"
	clang peer = "clang"
)

type frontEnd struct {
	llvm  string // the suffix of its tools
	flags []string
	peer  peer
}

var levels = map[level]frontEnd{
	"O2":    {"-22", []string{"-O2"}, llc},
	"O0":    {"-22", []string{"-O0"}, llc},
	"O2g":   {"-22", []string{"-O2", "-g"}, llc},
	"raw":   {"-22", []string{"-O2", "-Xclang", "-disable-llvm-passes"}, clang}, // as a simple front end would write it
	"typed": {"-14", []string{"-O2"}, llc},
}

type target struct {
	triple   string
	flags    []string
	emulator []string
}

var targets = map[string]target{
	"x86_64":    {triple: "x86_64-linux-gnu"},
	"x86_64-v3": {triple: "x86_64-linux-gnu", flags: []string{"-march=x86-64-v3"}},
	"x86_64-v4": {triple: "x86_64-linux-gnu", flags: []string{"-march=x86-64-v4", "-mprefer-vector-width=512"}},
	"aarch64":   {triple: "aarch64-linux-gnu", emulator: []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"}},
}

// corpus builds the programs' IR for one target and level, and keeps it between runs.
type corpus struct {
	cache   string
	folder  string // within cache, for this target and level
	drivers string // holds a copy of programs/
	target
	frontEnd
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// module returns the path of a program's IR.
func (c *corpus) module(p *program) (string, error) {
	module := filepath.Join(c.folder, p.name+".ll")
	if p.module != "" || exists(module) {
		return cmp.Or(p.module, module), nil
	}
	if err := os.MkdirAll(c.folder, 0o777); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(c.folder, p.name)
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	tree, files, err := c.sources(p)
	if err != nil {
		return "", err
	}
	link := []string{"llvm-link" + c.llvm, "-S", "-o", filepath.Join(scratch, "all.ll")}
	for i, file := range files {
		part := filepath.Join(scratch, fmt.Sprintf("%d.bc", i))
		compile := slices.Concat([]string{"clang" + c.llvm, "--target=" + c.triple}, c.frontEnd.flags, c.target.flags, p.flags,
			[]string{"-I" + c.drivers, "-w", "-c", "-emit-llvm", file, "-o", part})
		if _, err := run(tree, compile...); err != nil {
			return "", err
		}
		link = append(link, part)
	}
	if _, err := run("", link...); err != nil {
		return "", err
	}
	return module, os.Rename(filepath.Join(scratch, "all.ll"), module)
}

// sources returns the files of a program, and the folder to compile them in.
func (c *corpus) sources(p *program) (tree string, files []string, err error) {
	tree = c.drivers
	if p.source != "" {
		if tree, err = c.unpack(p); err != nil {
			return "", nil, err
		}
	}
	for _, pattern := range p.files {
		matches, _ := filepath.Glob(filepath.Join(tree, pattern)) // the patterns are well formed
		files = append(files, slices.DeleteFunc(matches, func(file string) bool { return filepath.Base(file) == p.skip })...)
	}
	if p.driver != "" {
		files = append(files, filepath.Join(c.drivers, p.driver))
	}
	return tree, files, nil
}

// fetchScript unpacks source package $1 into a folder of that name. It has package lists of its
// own, so that it needs no privileges and leaves the system's alone.
const fetchScript = `set -e
apt() {
	apt-get -oDir::Etc::sourcelist="$PWD/sources.list" -oDir::Etc::sourceparts=- -oDir::State::lists="$PWD/lists" \
		-oDir::Cache::pkgcache= -oDir::Cache::srcpkgcache= "$@"
}
if ! ls lists/*Sources* >/dev/null 2>&1; then
	mkdir -p lists/partial
	mirror=$(sed -n 's/^URIs: *//p' /etc/apt/sources.list.d/debian.sources | head -n 1)
	echo "deb-src ${mirror:-http://deb.debian.org/debian} bookworm main" >sources.list
	apt update
fi
apt source --download-only "$1"
rm -rf "$1"
dpkg-source -x --skip-debianization "$1"_*.dsc "$1"
`

func (c *corpus) unpack(p *program) (string, error) {
	root := filepath.Join(c.cache, "src")
	tree := filepath.Join(root, p.source)
	ready := filepath.Join(tree, ".ready")
	if exists(ready) {
		return tree, nil
	}
	if err := os.MkdirAll(root, 0o777); err != nil {
		return "", err
	}
	script := strings.Join([]string{fetchScript, `cd "$1"`, p.prepare}, "\n")
	if _, err := run(root, "sh", "-c", script, "sh", p.source); err != nil {
		return "", err
	}
	return tree, os.WriteFile(ready, nil, 0o666)
}
