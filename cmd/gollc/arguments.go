package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gollc/gollc/internal/suggest"
)

// expandResponseFiles replaces each @file with the words in the file.
func expandResponseFiles(args []string, depth int) ([]string, error) {
	const maxDepth = 10
	expanded := []string{} // cobra takes nil to mean os.Args
	for _, arg := range args {
		path, ok := strings.CutPrefix(arg, "@")
		if !ok {
			expanded = append(expanded, arg)
			continue
		}
		text, err := os.ReadFile(path)
		switch {
		case errors.Is(err, os.ErrNotExist):
			expanded = append(expanded, arg) // as in llc, it may be a file's own name
			continue
		case err != nil:
			return nil, fileError("read", path, err)
		case depth == maxDepth:
			return nil, fmt.Errorf("the response file %s includes itself", path)
		case slices.Contains(text, 0):
			return nil, fmt.Errorf("the response file %s is not UTF-8 text", path)
		}
		words, err := expandResponseFiles(splitWords(strings.TrimPrefix(string(text), "\uFEFF")), depth+1)
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}

// splitWords splits at white space, minding quotes and backslashes as GNU tools do.
func splitWords(text string) (words []string) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case len(word) > 0:
			words, word = append(words, string(word)), nil
		}
	}
	if len(word) > 0 {
		words = append(words, string(word))
	}
	return words
}

// respell turns LLVM's spellings of flags (-name value, -O2) into cobra's (--name=value).
func respell(command *cobra.Command, args []string) ([]string, error) {
	respelt := []string{}
	if len(args) > 0 {
		if slices.Contains([]string{"completion", "help", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd}, args[0]) {
			return args, nil
		}
		if sub, _, err := command.Find(args[:1]); err == nil && sub != command {
			command, respelt, args = sub, append(respelt, args[0]), args[1:]
		}
	}
	var files []string
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			files = append(files, args...)
			break
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			files = append(files, arg)
			continue
		}
		name, value, hasValue := splitFlag(arg)
		flag := command.Flags().Lookup(name)
		switch {
		case flag == nil:
			return nil, unknownFlag(command, name)
		case hasValue:
		case flag.NoOptDefVal != "":
			value = flag.NoOptDefVal
		case len(args) == 0:
			return nil, fmt.Errorf("-%s needs a value", name)
		default:
			value, args = args[0], args[1:]
		}
		respelt = append(respelt, "--"+name+"="+value)
	}
	return slices.Concat(respelt, []string{"--"}, files), nil
}

func splitFlag(arg string) (name, value string, hasValue bool) {
	name, value, hasValue = strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	if name == "h" {
		return "help", value, hasValue
	}
	attached := len(name) == 2 && name[0] == 'O' || len(name) > 1 && name[0] == 'j' && strings.Trim(name[1:], "0123456789") == ""
	if attached && !hasValue {
		return name[:1], name[1:], true
	}
	return name, value, hasValue
}

func unknownFlag(command *cobra.Command, name string) error {
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "-"+flag.Name) })
	hint := cmp.Or(suggest.Hint("-"+name, names), "; "+command.CommandPath()+" -help lists the flags")
	return fmt.Errorf("unknown flag -%s%s", name, hint)
}

// flagError restates pflag's complaint about a value in the user's spelling.
func flagError(_ *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		cause := invalid.Unwrap()
		if invalid.GetFlag().Value.Type() == "bool" {
			cause = errNotBoolean
		}
		return fmt.Errorf("bad value %q for -%s: %w", invalid.GetValue(), invalid.GetFlag().Name, cause)
	}
	return err
}
