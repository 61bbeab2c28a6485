package lit

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/gollc/gollc/internal/check/testenv"
)

// platformFeatures describe gollc and the host. Any other feature is the name
// of a program, and holds if that is installed.
func platformFeatures() []string {
	arch := strings.NewReplacer("amd64", "x86_64", "arm64", "aarch64").Replace(runtime.GOARCH)
	triple := arch + "-unknown-" + runtime.GOOS + "-gnu"
	if runtime.GOOS == "darwin" {
		triple = strings.Replace(arch, "aarch64", "arm64", 1) + "-apple-darwin"
	}
	features := []string{
		"shell", "native", "default_triple", "system-" + runtime.GOOS, arch + "-" + runtime.GOOS, "target=" + triple,
		"x86-registered-target", "aarch64-registered-target", "nvptx-registered-target",
	}
	if cpu.X86.HasAVX2 {
		features = append(features, "host-avx2")
	}
	if cpu.X86.HasAVX512VBMI2 && cpu.X86.HasAVX512VAES && cpu.X86.HasAVX512GFNI { // Ice Lake, Zen 4 and later
		features = append(features, "host-avx512")
	}
	return features
}

// describesPlatform reports whether a feature is like those above, which no installation would supply.
func describesPlatform(feature string) bool {
	return strings.HasPrefix(feature, "system-") || strings.HasPrefix(feature, "host-") || strings.HasPrefix(feature, "target=") ||
		strings.HasSuffix(feature, "-linux") || strings.HasSuffix(feature, "-darwin") || strings.HasSuffix(feature, "-registered-target")
}

var conditionToken = regexp.MustCompile(`(?:[-+=.\w]+|\{\{.+?\}\})+|&&|\|\||\S`)

// A condition is an expression over features with !, &&, || and parentheses.
type condition struct {
	tokens  []string
	missing []string
	valid   bool
}

// evaluate also returns the programs that the condition names and that are not installed.
func evaluate(text string) (holds bool, missing []string, err error) {
	c := condition{tokens: conditionToken.FindAllString(text, -1)}
	if c.valid = len(c.tokens) < maxNesting; c.valid {
		holds = c.or()
	}
	if !c.valid || len(c.tokens) > 0 {
		return false, nil, fmt.Errorf("'%s' is not a condition; use &&, || and ! on features", text)
	}
	return holds, c.missing, nil
}

func (c *condition) eat(token string) bool {
	found := len(c.tokens) > 0 && c.tokens[0] == token
	if found {
		c.tokens = c.tokens[1:]
	}
	return found
}

func (c *condition) or() bool {
	holds := c.and()
	for c.eat("||") {
		holds = c.and() || holds
	}
	return holds
}

func (c *condition) and() bool {
	holds := c.operand()
	for c.eat("&&") {
		holds = c.operand() && holds
	}
	return holds
}

func (c *condition) operand() bool {
	switch {
	case c.eat("!"):
		return !c.operand()
	case c.eat("("):
		holds := c.or()
		c.valid = c.eat(")") && c.valid
		return holds
	case c.eat("true"):
		return true
	case c.eat("false"):
		return false
	case len(c.tokens) == 0 || strings.ContainsAny(c.tokens[0][:1], `&|)*,/\}`):
		c.valid = false
		return false
	}
	feature := c.tokens[0]
	c.tokens = c.tokens[1:]
	if strings.Contains(feature, "{{") {
		pattern, err := regexp.Compile(`^\Q` + strings.NewReplacer("{{", `\E(?:`, "}}", `)\Q`).Replace(feature) + `\E$`)
		c.valid = c.valid && err == nil
		return c.valid && slices.ContainsFunc(platformFeatures(), pattern.MatchString)
	}
	if slices.Contains(platformFeatures(), feature) {
		return true
	}
	_, installed := testenv.Find(feature)
	if !installed && !describesPlatform(feature) {
		c.missing = append(c.missing, feature)
	}
	return installed
}
