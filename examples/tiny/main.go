// Tiny is a whole implementation of a small language, built on llir and gollc.
//
//	tiny                            read, run and print, a line at a time
//	tiny run primes.tiny            run a file in this process
//	tiny build primes.tiny primes   make an executable, with cc as the linker
//
// The language is a part of Go, so that the standard library can parse and check it: int, bool and
// structs; func, var, if, for and println. x/0 is 0. lower.go turns it into IR.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/llir/llvm/ir"
	"golang.org/x/term"

	"github.com/gollc/gollc"
	"github.com/gollc/gollc/jit"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 0:
		err = repl(os.Stdin)
	case len(args) == 2 && args[0] == "run":
		err = run(args[1])
	case len(args) == 3 && args[0] == "build":
		err = build(args[1], args[2])
	default:
		err = errors.New("usage: tiny | tiny run FILE | tiny build FILE OUTPUT")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// build compiles a file to an object, and has the system's linker add the C library.
func build(path, output string) error {
	module, err := compileFile(path)
	if err != nil {
		return err
	}
	object, err := os.CreateTemp("", "tiny*.o")
	if err != nil {
		return err
	}
	defer os.Remove(object.Name())
	err = gollc.CompileModule(context.Background(), object, module, gollc.Options{Object: true})
	if err := errors.Join(err, object.Close()); err != nil {
		return err
	}
	link := exec.Command("cc", object.Name(), "-o", output)
	link.Stderr = os.Stderr
	return link.Run()
}

func run(path string) error {
	module, err := compileFile(path)
	if err != nil {
		return err
	}
	engine, err := jit.New(jit.Options{})
	if err != nil {
		return err
	}
	_, err = execute(engine, module)
	return errors.Join(err, engine.Close())
}

// execute loads a module and calls its main.
func execute(engine *jit.Engine, module *ir.Module) (*jit.Module, error) {
	loaded, err := engine.LoadModule(context.Background(), module)
	if err != nil {
		return nil, err
	}
	start, err := jit.Func[func() int32](loaded, "main")
	if err == nil {
		start()
	}
	return loaded, err
}

// repl makes a module of each entry, which goes on until its braces are closed.
func repl(input io.Reader) error {
	engine, err := jit.New(jit.Options{})
	if err != nil {
		return err
	}
	var known program
	lines, entry := bufio.NewScanner(input), ""
	for prompt(entry); lines.Scan(); prompt(entry) {
		if entry += lines.Text() + "\n"; strings.Count(entry, "{") > strings.Count(entry, "}") {
			continue
		}
		if err := known.enter(engine, strings.TrimSpace(entry)); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		entry = ""
	}
	if entry != "" {
		err = errors.New("the input ends before a closing brace")
	}
	return errors.Join(err, lines.Err(), engine.Close())
}

func prompt(entry string) {
	switch {
	case !term.IsTerminal(int(os.Stdin.Fd())):
	case entry == "":
		fmt.Print("> ")
	default:
		fmt.Print(". ")
	}
}

// program holds the declarations that later entries can use.
type program struct {
	positions token.FileSet
	files     []*ast.File
}

// enter runs a declaration, an expression or some statements. Only a declaration stays loaded.
func (p *program) enter(engine *jit.Engine, entry string) error {
	const here = "/*line entry:1:1*/"
	source := here + entry
	if words := strings.Fields(entry); len(words) > 0 && !slices.Contains([]string{"func", "type", "var", "const"}, words[0]) {
		source = "func main() { println(" + here + entry + ") }"
		if _, _, err := p.compile(source); err != nil { // then it has no value
			source = "func main() {" + here + entry + "\n}"
		}
	}
	file, module, err := p.compile(source)
	if err != nil {
		return err
	}
	loaded, err := execute(engine, module)
	if err != nil {
		return err
	} else if hasMain(file) {
		return loaded.Close()
	}
	p.files = append(p.files, file)
	return nil
}

func compileFile(path string) (*ir.Module, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, module, err := new(program).compile("/*line " + path + ":1:1*/" + strings.TrimPrefix(string(text), "\uFEFF"))
	if err == nil && !hasMain(file) {
		err = fmt.Errorf("%s has no func main", path)
	}
	return module, err
}

// compile checks some source beside the earlier declarations, and returns IR for the new part alone.
func (p *program) compile(source string) (*ast.File, *ir.Module, error) {
	file, err := parser.ParseFile(&p.positions, "", "package main;"+source, parser.SkipObjectResolution)
	if err != nil {
		return nil, nil, err
	}
	info := &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
		Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
	if _, err := new(types.Config).Check("main", &p.positions, append(p.files, file), info); err != nil {
		return nil, nil, err
	}
	module, err := lower(&p.positions, file, info)
	return file, module, err
}

func hasMain(file *ast.File) bool {
	for _, declaration := range file.Decls {
		if f, ok := declaration.(*ast.FuncDecl); ok && f.Name.Name == "main" {
			return true
		}
	}
	return false
}
