// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import "strings"

// Closest returns the candidate nearest to word, or "" if none is near enough to be a likely slip.
// Of equally near ones it returns the first in alphabetical order.
func Closest(word string, candidates []string) string {
	best, limit := "", min(len(word)/3+1, 4)
	for _, candidate := range candidates {
		if len(word)-len(candidate) > limit || len(candidate)-len(word) > limit {
			continue
		}
		d := Distance(strings.ToLower(word), strings.ToLower(candidate))
		if d < limit || d == limit && (best == "" || candidate < best) {
			best, limit = candidate, d
		}
	}
	return best
}

// Hint returns "; did you mean X?" for the closest candidate, or "" if there is none.
func Hint(word string, candidates []string) string {
	if best := Closest(word, candidates); best != "" {
		return "; did you mean " + best + "?"
	}
	return ""
}

// Distance counts the insertions, deletions, substitutions and swaps of neighbours from a to b.
func Distance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			substitute := old[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
