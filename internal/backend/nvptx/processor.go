package nvptx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/backend/nvptx/nvvm"
	"github.com/gollc/gollc/internal/ir"
)

// version numbers a processor or a release of PTX, without the dot: 90 is sm_90 or PTX 9.0.
type version int

func (v version) String() string { return fmt.Sprintf("%d.%d", v/10, v%10) }

// level is a processor together with a release of PTX.
type level struct {
	sm     version
	suffix string // "a" or "f": the instructions that only this processor or its family has
	ptx    version
}

// processors gives each processor with the first release of PTX that knows it.
var processors = [...]level{
	{20, "", 32}, {21, "", 32}, {30, "", 32}, {32, "", 40}, {35, "", 32}, {37, "", 41},
	{50, "", 40}, {52, "", 41}, {53, "", 42}, {60, "", 50}, {61, "", 50}, {62, "", 50},
	{70, "", 60}, {72, "", 61}, {75, "", 63}, {80, "", 70}, {86, "", 71}, {87, "", 74}, {88, "", 90}, {89, "", 78},
	{90, "", 78}, {90, "a", 80},
	{100, "", 86}, {100, "a", 86}, {100, "f", 88}, {101, "", 86}, {101, "a", 86}, {101, "f", 88},
	{103, "", 88}, {103, "a", 88}, {103, "f", 88}, {110, "", 90}, {110, "a", 90}, {110, "f", 90},
	{120, "", 87}, {120, "a", 87}, {120, "f", 88}, {121, "", 88}, {121, "a", 88}, {121, "f", 88},
}

const defaultProcessor = "sm_75"

// Catalogue lists what -mcpu and -mattr may name.
type Catalogue struct{}

// CPUNames lists the processors.
func (Catalogue) CPUNames() []string {
	var names []string
	for _, p := range processors {
		names = append(names, p.name())
	}
	return names
}

// FeatureNames lists the releases of PTX that brought a processor, and the processors.
func (c Catalogue) FeatureNames() []string {
	var names []string
	for _, p := range processors {
		names = append(names, "ptx"+strconv.Itoa(int(p.ptx)))
	}
	slices.Sort(names)
	return append(slices.Compact(names), c.CPUNames()...)
}

func (l level) name() string { return "sm_" + strconv.Itoa(int(l.sm)) + l.suffix }

func findProcessor(name string) (level, bool) {
	number, _ := strings.CutPrefix(name, "sm_")
	digits := strings.TrimRight(number, "af")
	sm, _ := strconv.Atoi(digits)
	i := slices.IndexFunc(processors[:], func(p level) bool { return p.sm == version(sm) && p.suffix == number[len(digits):] })
	if i < 0 || number == name {
		return level{}, false
	}
	return processors[i], true
}

// firstPTX returns the oldest release that knows the processor.
func (l level) firstPTX() version {
	p, _ := findProcessor(l.name())
	return p.ptx
}

func (l level) check() error {
	if l.ptx != 0 && l.ptx < l.firstPTX() {
		return fmt.Errorf("PTX %v does not know %s; use -mattr=+ptx%d or later", l.ptx, l.name(), l.firstPTX())
	}
	return nil
}

// raise takes on the processor of another level if it is the later, and likewise its PTX.
func (l *level) raise(other level) {
	if other.sm > l.sm || other.sm == l.sm && l.suffix == "" {
		l.sm, l.suffix = other.sm, other.suffix
	}
	l.ptx = max(l.ptx, other.ptx)
}

// readLevel reads a processor's name and a list of features, either of which may be empty.
func (t *target) readLevel(cpu, features string) (l level) {
	if p, ok := findProcessor(cpu); ok {
		l.sm, l.suffix = p.sm, p.suffix
	} else if cpu != "" && cpu != "generic" {
		t.warn("'" + cpu + "' is not a recognized processor for this target (ignoring processor)")
	}
	for item := range strings.SplitSeq(features, ",") {
		item = strings.TrimSpace(item)
		name := strings.TrimLeft(item, "+-")
		digits, isPTX := strings.CutPrefix(name, "ptx")
		ptx, err := strconv.ParseUint(digits, 10, 8)
		p, isProcessor := findProcessor(name)
		switch {
		case item == "" || item[0] == '-' && (isPTX || isProcessor):
		case isPTX && err == nil:
			l.ptx = max(l.ptx, version(ptx))
		case isProcessor:
			l.raise(level{sm: p.sm, suffix: p.suffix})
		default:
			t.warn("'" + item + "' is not a recognized feature for this target (ignoring feature)")
		}
	}
	return l
}

// levelOf settles on one level for the module: the flags', else the highest that a function names.
func (t *target) levelOf(m *ir.Module) (level, error) {
	var stated level
	seen := map[*ir.FuncAttrs]bool{}
	for _, g := range m.Globals {
		if g.Function != nil && !g.Library && !seen[g.Attrs] {
			seen[g.Attrs] = true
			stated.raise(t.readLevel(g.Attrs.Strings["target-cpu"], g.Attrs.Strings["target-features"]))
		}
	}
	l := t.flagged
	if l.sm == 0 {
		if stated.sm == 0 {
			p, _ := findProcessor(defaultProcessor)
			stated.sm = p.sm
		}
		l.sm, l.suffix = stated.sm, stated.suffix
	}
	l.ptx = cmp.Or(l.ptx, max(stated.ptx, l.firstPTX()))
	return l, l.check()
}

// has reports whether an instruction is there for the taking.
func (l level) has(sm, ptx version) bool { return l.sm >= sm && l.ptx >= ptx }

// namesLanes reports whether a shuffle or a vote must name the threads that take part.
func (l level) namesLanes() bool { return l.has(70, 64) }

// standsInFor reports whether a processor has all the instructions of another.
func (l level) standsInFor(other level) bool {
	sm := l.sm
	if sm == 101 && other.suffix != "" { // it was renamed
		sm = 110
	}
	switch other.suffix {
	case "a":
		return sm == other.sm && l.suffix == "a"
	case "f":
		return sm >= other.sm && sm/10 == other.sm/10 && l.suffix != ""
	}
	return sm >= other.sm
}

// demandAny is demand for the needs of an intrinsic.
func (u *unit) demandAny(need nvvm.Need) string {
	var best level
	for word := range strings.FieldsSeq(string(need)) {
		digits := strings.TrimRight(word, "af")
		major, minor, isRelease := strings.Cut(digits, ".")
		number, _ := strconv.Atoi(major)
		switch p := (level{version(number), word[len(digits):], best.ptx}); {
		case isRelease:
			best.ptx = max(best.ptx, 10*p.sm+version(minor[0]-'0'))
		case best.sm == 0, p.suffix == "" && p.sm > best.sm, p.suffix != "" && u.standsInFor(p):
			best = p
		}
	}
	return u.demand(best)
}

// demand makes sure of something that the input cannot do without, and returns why it cannot be had,
// or "". Unless -mattr fixed the release of PTX, the module's rises to meet it.
func (u *unit) demand(need level) string {
	switch {
	case !u.standsInFor(need):
		return fmt.Sprintf("needs %s, but the target is %s; use -mcpu=%[1]s", need.name(), u.name())
	case need.ptx <= u.ptx:
		return ""
	case u.flagged.ptx != 0:
		return fmt.Sprintf("needs PTX %v, but the target is PTX %v; use -mattr=+ptx%[1]d", need.ptx, u.ptx)
	}
	u.mutex.Lock()
	defer u.mutex.Unlock()
	u.raisedPTX = max(u.raisedPTX, need.ptx)
	return ""
}
