package nvptx

import (
	"strconv"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/mc/text"
)

// annotations are the numbers that !nvvm.annotations gives to one global, by key.
type annotations map[string][]int64

func (a annotations) first(key string) int64 {
	if values := a[key]; len(values) > 0 {
		return values[0]
	}
	return 0
}

func (u *unit) readAnnotations() {
	meta := u.module.Meta
	if meta == nil {
		return
	}
	u.annotations = map[*ir.Global]annotations{}
	for _, id := range meta.Named("nvvm.annotations") {
		fields := meta.Node(id, nil).Fields
		if len(fields) == 0 || fields[0].Kind != ir.MDGlobal {
			continue
		}
		g := fields[0].Global
		if u.annotations[g] == nil {
			u.annotations[g] = annotations{}
		}
		for i := 1; i+1 < len(fields); i += 2 {
			key, values := fields[i].Text, fields[i+1:i+2]
			if values[0].Kind == ir.MDRef {
				values = meta.Node(values[0].Node, nil).Fields
			}
			for _, value := range values {
				u.annotations[g][key] = append(u.annotations[g][key], value.Int)
			}
		}
	}
}

// launchBounds prints the directives that follow a kernel's parameters.
func (u *unit) launchBounds(w *text.Writer, g *ir.Global) {
	for _, bound := range [...]struct {
		directive, key string
		axes           string // the suffixes of an annotation that has one for each axis
		sm             version
	}{
		{".reqntid", "reqntid", "x y z", 0},
		{".maxntid", "maxntid", "x y z", 0},
		{".minnctapersm", "minctasm", "", 0},
		{".maxnreg", "maxnreg", "", 0},
		{".reqnctapercluster", "cluster_dim", "_x _y _z", 90},
		{".maxclusterrank", "maxclusterrank", "", 90},
	} {
		values := u.launchBound(g, bound.key, strings.Split(bound.axes, " "))
		if len(values) == 0 {
			continue
		}
		if why := u.demand(level{sm: bound.sm}); why != "" {
			panic(ir.Errorf(g.Pos, "nvvm.%s %s", bound.key, why))
		}
		if bound.key == "cluster_dim" {
			w.Str("\n.explicitcluster")
			if values[0] == 0 { // the launch gives the size
				continue
			}
		}
		w.Byte('\n').Str(bound.directive)
		for i, value := range values {
			if i > 0 {
				w.Byte(',')
			}
			w.Byte(' ').Int(value)
		}
	}
	if _, ok := g.Attrs.Strings["nvvm.blocksareclusters"]; ok {
		if why := u.demand(level{sm: 90, ptx: 90}); why != "" {
			panic(ir.Errorf(g.Pos, "nvvm.blocksareclusters %s", why))
		}
		w.Str("\n.blocksareclusters")
	}
}

// launchBound returns the numbers of one launch bound, from an attribute or else from annotations.
func (u *unit) launchBound(g *ir.Global, key string, axes []string) (values []int64) {
	if text, ok := g.Attrs.Strings["nvvm."+key]; ok {
		for field := range strings.SplitSeq(text, ",") {
			value, err := strconv.ParseUint(strings.TrimSpace(field), 0, 31)
			if err != nil || len(values) == len(axes) {
				panic(ir.Errorf(g.Pos, "nvvm.%s takes up to %d numbers, not %q", key, len(axes), text))
			}
			values = append(values, int64(value))
		}
		return values
	}
	for i, axis := range axes {
		if given := u.annotations[g][key+axis]; len(given) > 0 {
			for len(values) < i {
				values = append(values, 1)
			}
			values = append(values, given[0])
		}
	}
	return values
}

// bound tells the optimiser the range of a special register, from the limits of the machine and of a kernel's launch.
func (g *generator) bound(f *ir.Func, v ir.Value) {
	call := f.Call(v)
	name, ok := strings.CutPrefix(string(call.Intrinsic), "nvvm.read.ptx.sreg.")
	name, letter, _ := strings.Cut(name, ".")
	axis := strings.Index("xyz", letter)
	if !ok || axis < 0 || f.Type(v) != ir.I32 {
		return
	}
	least, most := uint64(1), [...]uint64{1<<31 - 1, 65535, 65535}[axis] // of the extent
	switch name {
	case "ctaid", "nctaid":
	case "laneid":
		most = 32
	case "tid", "ntid":
		least, most = g.blockExtent(f.Global, axis)
	default:
		return
	}
	bounds := ir.Bounds{Lo: 0, Hi: most}
	if name[0] == 'n' {
		bounds = ir.Bounds{Lo: least, Hi: most + 1}
	}
	if stated := call.Result.Range; stated.Lo < stated.Hi && stated.Lo < bounds.Hi && bounds.Lo < stated.Hi {
		bounds = ir.Bounds{Lo: max(bounds.Lo, stated.Lo), Hi: min(bounds.Hi, stated.Hi)}
	}
	call.Result.Range = bounds
	call.Result.Attr |= ir.AttrNoUndef
}

// blockExtent returns how many threads a block that runs a function may have along an axis.
func (u *unit) blockExtent(g *ir.Global, axis int) (least, most uint64) {
	least, most = 1, [...]uint64{1024, 1024, 64}[axis]
	if !u.symbols[g.ID].kernel {
		return least, most
	}
	axes := []string{"x", "y", "z"}
	if required := append(u.launchBound(g, "reqntid", axes), 1, 1); len(required) > 2 && required[axis] > 0 {
		return uint64(required[axis]), uint64(required[axis])
	}
	if limits := u.launchBound(g, "maxntid", axes); len(limits) > 0 { // only their product binds
		product := uint64(1)
		for _, limit := range limits {
			product *= min(uint64(limit), most)
		}
		if product > 0 {
			most = min(most, product)
		}
	}
	return least, most
}
