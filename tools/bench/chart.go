package main

import (
	"fmt"
	"html"
	"strings"
)

// bar is the best time of each compiler on one module, in seconds.
type bar struct {
	name    string
	seconds pair[float64]
}

// chart draws a pair of bars for each module, as SVG.
func chart(bars []bar, against peer) string {
	const left, longest, thickness, pitch = 70, 480, 15, 42
	compilers := pair[struct{ name, colour string }]{{"gollc", "#007d9c"}, {string(against), "#b0b0b0"}}
	var slowest float64
	for _, b := range bars {
		slowest = max(slowest, b.seconds[0], b.seconds[1])
	}
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="660" height="%d" font-family="sans-serif" font-size="13">`+"\n", len(bars)*pitch+10)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	for i, b := range bars {
		top := 10 + i*pitch
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-8, top+thickness+4, html.EscapeString(b.name))
		for side, compiler := range compilers {
			y, length := top+side*thickness, longest*b.seconds[side]/slowest
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`, left, y, length, thickness-1, compiler.colour)
			fmt.Fprintf(&svg, `<text x="%.1f" y="%d">%s %.2f s</text>`+"\n", left+length+6, y+thickness-3, compiler.name, b.seconds[side])
		}
	}
	return svg.String() + "</svg>\n"
}
