package backend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gollc/gollc/internal/ir"
	"github.com/gollc/gollc/internal/suggest"
)

// Features is a set of the features that a target acts on, which numbers them itself.
type Features uint64

// Has reports whether every feature in want is in the set.
func (f Features) Has(want Features) bool { return f&want == want }

// Feature is a name that -mattr or "target-features" may give.
type Feature struct {
	Name string
	Bit  Features
	// Implies holds the features that it builds on directly. Turning it on turns them on, and
	// turning one of them off turns it off.
	Implies Features
}

// CPU is a group of processors that have the same features.
type CPU struct {
	Names    string // separated by spaces
	Features Features
}

// FeatureTable lists a target's features and processors.
type FeatureTable struct {
	Features []Feature
	// Ignored names the features that exist but change no code, separated by spaces.
	Ignored string
	CPUs    []CPU
}

// Name returns the name of the first feature in the set, for a message.
func (t *FeatureTable) Name(set Features) string {
	for _, feature := range t.Features {
		if feature.Bit&set != 0 {
			return feature.Name
		}
	}
	return ""
}

// CPUNames lists the processors, for -mcpu=help.
func (t *FeatureTable) CPUNames() []string {
	var names []string
	for _, cpu := range t.CPUs {
		names = append(names, strings.Fields(cpu.Names)...)
	}
	slices.Sort(names)
	return names
}

// FeatureNames lists the features, for -mattr=help.
func (t *FeatureTable) FeatureNames() []string {
	names := strings.Fields(t.Ignored)
	for _, feature := range t.Features {
		names = append(names, feature.Name)
	}
	slices.Sort(names)
	return names
}

// withImplied adds everything that the set builds on.
func (t *FeatureTable) withImplied(set Features) Features {
	for before := ^set; before != set; {
		before = set
		for _, feature := range t.Features {
			if set&feature.Bit != 0 {
				set |= feature.Implies
			}
		}
	}
	return set
}

// without removes a feature and everything that builds on it.
func (t *FeatureTable) without(set, removed Features) Features {
	for _, feature := range t.Features {
		if t.withImplied(feature.Bit)&removed != 0 {
			set &^= feature.Bit
		}
	}
	return set
}

func hasWord(words, word string) bool {
	for candidate := range strings.FieldsSeq(words) {
		if candidate == word {
			return true
		}
	}
	return false
}

// FeatureReader settles the features of one function after another. It belongs to one worker.
//
// As in llc, a function's "target-cpu" wins over -mcpu, and -mattr over its "target-features".
type FeatureReader struct {
	Table      *FeatureTable
	Options    *Options
	DefaultCPU string

	known map[featureRequest]Features
}

// featureRequest is what a function's attributes ask for.
type featureRequest struct{ cpu, features string }

// Of returns the features for a function with the given attributes, or for the module if nil.
func (r *FeatureReader) Of(attrs *ir.FuncAttrs) Features {
	var asked featureRequest
	if attrs != nil {
		asked = featureRequest{attrs.Strings["target-cpu"], attrs.Strings["target-features"]}
	}
	set, ok := r.known[asked]
	if !ok {
		set = r.apply(r.ofCPU(cmp.Or(asked.cpu, r.Options.CPU, r.DefaultCPU)), asked.features+","+r.Options.Features)
		if r.known == nil {
			r.known = map[featureRequest]Features{}
		}
		r.known[asked] = set
	}
	return set
}

func (r *FeatureReader) ofCPU(name string) Features {
	for _, cpu := range r.Table.CPUs {
		if hasWord(cpu.Names, name) {
			return r.Table.withImplied(cpu.Features)
		}
	}
	r.warn("'%s' is not a recognized processor for this target (ignoring processor)%s", name, suggest.Hint(name, r.Table.CPUNames()))
	return r.ofCPU(r.DefaultCPU)
}

// apply changes set by a list such as "+avx2,-fma", from left to right.
func (r *FeatureReader) apply(set Features, list string) Features {
	var on []Feature // several may share a bit, which stays until the last is turned off
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		name, off := strings.CutPrefix(strings.TrimPrefix(strings.ToLower(item), "+"), "-")
		switch i := slices.IndexFunc(r.Table.Features, func(f Feature) bool { return f.Name == name }); {
		case i >= 0 && off:
			on = slices.DeleteFunc(on, func(f Feature) bool { return f.Name == name })
			if bit := r.Table.Features[i].Bit; !slices.ContainsFunc(on, func(f Feature) bool { return f.Bit == bit }) {
				set = r.Table.without(set, bit)
			}
		case i >= 0:
			on = append(on, r.Table.Features[i])
			set = r.Table.withImplied(set | r.Table.Features[i].Bit | r.Table.Features[i].Implies)
		case item != "" && !hasWord(r.Table.Ignored, name):
			r.warn("'%s' is not a recognized feature for this target (ignoring feature)%s", item, suggest.Hint(name, r.Table.FeatureNames()))
		}
	}
	return set
}

func (r *FeatureReader) warn(format, name, hint string) {
	if r.Options.Warn != nil {
		r.Options.Warn(fmt.Sprintf(format, name, hint))
	}
}
