// Package examples holds small programs for gollc. Its test runs the recipes of docs/front-ends.md.
package examples
