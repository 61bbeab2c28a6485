package main

import (
	"errors"
	"strings"
)

const opening, closing = "{<[", "}>]"

// expandFamily returns the lines that one with lists stands for. Braces advance most slowly.
func expandFamily(line string) ([]string, error) {
	kind := 0
	for kind < len(opening) && !strings.Contains(line, opening[kind:kind+1]) {
		kind++
	}
	if kind == len(opening) {
		return []string{strings.ReplaceAll(line, "|", ",")}, nil
	}
	var choices []string
	for {
		before, rest, found := strings.Cut(line, opening[kind:kind+1])
		if !found {
			break
		}
		list, after, closed := strings.Cut(rest, closing[kind:kind+1])
		items := splitList(list)
		if choices == nil {
			choices = make([]string, len(items))
		}
		if !closed || len(items) != len(choices) {
			return nil, errors.New("the lists in one kind of bracket must be closed, and of one length")
		}
		for i, item := range items {
			choices[i] += before + item
		}
		line = after
	}
	var lines []string
	for _, choice := range choices {
		more, err := expandFamily(choice + line)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	return lines, nil
}

// splitList splits at the commas that are not within another list.
func splitList(list string) []string {
	items, depth := []string{""}, 0
	for _, c := range list {
		switch {
		case strings.ContainsRune(opening, c):
			depth++
		case strings.ContainsRune(closing, c):
			depth--
		case c == ',' && depth == 0:
			items = append(items, "")
			continue
		}
		items[len(items)-1] += string(c)
	}
	return items
}
