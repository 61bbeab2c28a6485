package lit

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// llc heads a function with the comment `@name`, after its label unless it is PTX.
	functionHead = regexp.MustCompile(`^(.*?)\s*(?:#|//|;) @("[^"]*"|\S+)$`)
	functionEnd  = regexp.MustCompile(`^\.?Lfunc_end\d+:|^\s*\.(cfi_endproc|size)\b|-- End function`)
	// The numbers of constants change whenever a function is added before theirs.
	constantLabel = regexp.MustCompile(`\.?LCPI\d+_\d+`)
)

// describeAssembly returns checks for the defined functions in x86-64, AArch64 or PTX assembly.
func describeAssembly(lines []string, defined map[string]bool) map[string][]check {
	functions := map[string][]check{}
	previous := 0 // the line after the last label, where FileCheck will start to look for the next
	for i := 0; i < len(lines); i++ {
		head := functionHead.FindStringSubmatch(lines[i])
		if head == nil || !defined[strings.Trim(head[2], `"`)] {
			continue
		}
		name := strings.Trim(head[2], `"`)
		body := lines[i+1:]
		if end := slices.IndexFunc(body, functionEnd.MatchString); end >= 0 {
			body = body[:end]
		}
		label, anchor, labelLine := head[1], "{{^}}", i
		i += len(body)
		if label == "_"+name+":" {
			label, anchor = label[1:], "{{^_}}"
		}
		if brace := slices.Index(body, "{"); brace >= 0 && !strings.HasSuffix(label, ":") {
			// In PTX the comment stands before the signature or after it, and the body starts at a brace.
			label, anchor, body = name+"(", "{{ }}", body[brace:]
			for labelLine += brace; labelLine > previous && !strings.Contains(lines[labelLine], label); {
				labelLine--
			}
		} else if len(body) > 0 && strings.TrimSpace(body[0]) == ".cfi_startproc" {
			body = body[1:]
		}
		if !slices.ContainsFunc(lines[previous:labelLine], func(line string) bool { return strings.Contains(line, label) }) {
			anchor = ""
		}
		previous = labelLine + 1
		checks := []check{{"-LABEL", " " + anchor + literal(label)}}
		for _, line := range body {
			pattern := constantLabel.ReplaceAllLiteralString(literal(line), `{{\.?LCPI[0-9]+_[0-9]+}}`)
			if pattern != "" {
				checks = append(checks, bodyCheck(len(checks) > 1, line, pattern))
			} else if len(checks) > 1 {
				checks = append(checks, check{suffix: "-EMPTY"})
			}
		}
		functions[name] = checks
	}
	return functions
}
