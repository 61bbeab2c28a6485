package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gollc/gollc/internal/suggest"
)

// flagSet adds the kinds of flag that pflag lacks.
type flagSet struct{ *cobra.Command }

// choice adds a flag that takes one of a few words.
func (s flagSet) choice(name string, words []string, usage string, set func(string)) {
	s.Flags().Func(name, usage, func(word string) error {
		if err := checkWord(word, words); err != nil {
			return err
		}
		set(word)
		return nil
	})
	s.complete(name, words)
}

func checkWord(word string, words []string) error {
	if slices.Contains(words, word) {
		return nil
	}
	if hint := suggest.Closest(word, words); hint != "" && len(word) > 1 {
		return fmt.Errorf("did you mean %s?", hint)
	}
	return errors.New("use one of " + strings.Join(words, ", "))
}

func (s flagSet) complete(name string, words []string) {
	// This fails only for a flag that does not exist or has its completions already.
	_ = s.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// list adds a flag that takes items between commas, and may be repeated.
func (s flagSet) list(name, usage string, add func(string) error) {
	s.Flags().Func(name, usage, func(items string) error {
		for item := range strings.SplitSeq(items, ",") {
			if err := add(item); err != nil {
				return err
			}
		}
		return nil
	})
}

// toggle adds a yes-or-no flag that does something when it is yes.
func (s flagSet) toggle(name, usage string, turnOn func() error) {
	s.Flags().BoolFunc(name, usage, func(text string) error {
		on, err := strconv.ParseBool(text)
		if err != nil {
			return errNotBoolean
		}
		if on {
			return turnOn()
		}
		return nil
	})
}

var errNotBoolean = errors.New("use true or false")

// count adds a flag that takes a number from 0 up.
func (s flagSet) count(name, usage string, set func(int)) {
	s.Flags().Func(name, usage, func(text string) error {
		n, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return errors.New("use a whole number")
		}
		set(int(n))
		return nil
	})
}

// ignore adds yes-or-no flags of LLVM's that change nothing here.
func (s flagSet) ignore(names ...string) {
	for _, name := range names {
		s.Flags().Bool(name, false, "accepted for LLVM's sake; changes nothing")
		s.Flags().Lookup(name).Hidden = true
	}
}
