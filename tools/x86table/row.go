package main

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// row is an instruction: the forms that have one name.
type row struct {
	opcode, name, intel string
	aliases             []string
	traits, features    []string
	evexFeature         string
	latency             string
	operands            []operand // for selection: those of the first line, with what later lines add
	forms               []form
}

// scheme is a way to encode instructions.
type scheme string

const (
	legacy scheme = "legacy"
	vex    scheme = "vex"
	evex   scheme = "evex"
)

// form is one encoding of a row.
type form struct {
	encoding
	scheme   scheme
	twin     bool // its mnemonic adds a v to the row's
	operands []operand
	widths   string // letters, or "" if no operand follows the width
	traits   []string
	step     string // of a one-byte displacement, or ""
}

var (
	linePattern    = regexp.MustCompile(`^(\S+)\s+((?:\S+,\s+)*\S+)\s+(\S+)(.*)$`)
	latencyPattern = regexp.MustCompile(`^\d+c$`)
	lineTraits     = strings.Fields("legacy vex mmx evex only unmasked er sae unfolded")
	spellingTraits = strings.Fields("sized xy asbyte string indirect latecomer commutes")
	effectTraits   = strings.Fields("commutes keeps compares signs tests reads hidden merges reshapes unaligned latecomer")
)

func newRow(fullName string) *row {
	name, _, _ := strings.Cut(fullName, ".")
	return &row{opcode: opcodeNamed(fullName), name: name, intel: name, latency: "1"}
}

func opcodeNamed(fullName string) string {
	name, variant, _ := strings.Cut(fullName, ".")
	return "op" + capitalized(name) + capitalized(variant)
}

func capitalized(word string) string {
	return strings.ToUpper(word[:min(1, len(word))]) + word[min(1, len(word)):]
}

func featureNamed(word string) string {
	if word == "avx512f" {
		word = "avx512"
	}
	return "feature" + strings.ToUpper(strings.ReplaceAll(word, ".", ""))
}

func (r *row) has(trait string) bool  { return slices.Contains(r.traits, trait) }
func (f *form) has(trait string) bool { return slices.Contains(f.traits, trait) }

func (r *row) addLine(line string) (err error) {
	columns := linePattern.FindStringSubmatch(line)
	if columns == nil {
		return errors.New("a line needs a name, operands and an encoding")
	}
	var f form
	if f.encoding, err = parseEncoding(columns[3]); err != nil {
		return err
	}
	for text := range strings.SplitSeq(columns[2], ",") {
		if text == "-" {
			break
		}
		o, err := parseOperand(strings.TrimSpace(text))
		if err != nil {
			return err
		}
		f.operands = append(f.operands, o)
	}
	ownFeature := false
	for word := range strings.FieldsSeq(columns[4]) {
		if !r.addWord(&f, word) {
			r.features, ownFeature = append(r.features, featureNamed(word)), true
		}
	}
	r.offerToSelection(&f)
	r.addForms(f, ownFeature)
	return nil
}

// addWord takes a word from the end of a line, and reports false if it can only be a feature.
func (r *row) addWord(f *form, word string) bool {
	switch key, value, _ := strings.Cut(word, "="); {
	case key == "intel":
		r.intel = value
	case key == "also":
		r.aliases = append(r.aliases, strings.Split(value, ",")...)
	case key == "by":
		f.step = value
	case key == "evex":
		f.traits, r.evexFeature = append(f.traits, key), featureNamed("avx512"+value)
	case word[0] == '@':
		f.widths = word[1:]
	case latencyPattern.MatchString(word):
		r.latency = strings.TrimSuffix(word, "c")
	case slices.Contains(lineTraits, word):
		f.traits = append(f.traits, word)
	case slices.Contains(spellingTraits, word) || slices.Contains(effectTraits, word):
		r.traits = append(r.traits, word)
	default:
		return false
	}
	return true
}

// offerToSelection notes the registers and memory that a line allows in each place.
func (r *row) offerToSelection(f *form) {
	if r.forms == nil {
		r.operands = make([]operand, len(f.operands))
	}
	if len(f.operands) != len(r.operands) {
		return
	}
	for i, o := range f.operands {
		known := &r.operands[i]
		if r.forms == nil {
			known.access, known.number = o.access, o.number
		}
		if known.register == "" {
			known.register = o.register
		}
		if known.memory == "" && !f.has("unfolded") {
			known.memory, known.spreads = o.memory, o.spreads
		}
	}
}

// addForms adds a line in each of its encodings.
func (r *row) addForms(f form, ownFeature bool) {
	if f.has("mmx") {
		old := f
		old.prefix, old.widths, old.operands = 0, "", nil
		for _, o := range f.operands {
			old.operands = append(old.operands, o.inMMX())
		}
		r.addForm(old, legacy)
	}
	usesVectors := slices.ContainsFunc(f.operands, operand.isVector)
	switch {
	case f.has("only"):
		f.twin = true
	case f.has("vex"):
		f.twin = usesVectors
		r.addForm(f, vex)
	case r.name[0] == 'v' && !f.has("legacy") && !strings.HasPrefix(r.name, "ver"): // verr and verw are older than VEX
		if ownFeature {
			r.addForm(f, vex)
		}
	default:
		r.addForm(f, legacy)
		if usesVectors && !f.has("legacy") {
			f = r.twinOf(f)
			r.addForm(f, vex)
		}
	}
	if f.has("evex") {
		r.addForm(f, evex)
	}
}

// twinOf returns the VEX form of an SSE one, whose first input is an operand of its own.
func (r *row) twinOf(f form) form {
	f.twin = true
	if f.operands[0].access == "+" || r.has("merges") {
		f.operands = slices.Concat(f.operands[:1], f.operands)
		f.operands[0].access, f.operands[1].access = "=", ""
	}
	return f
}

// addForm adds f in one encoding, with the widths that this has.
func (r *row) addForm(f form, s scheme) {
	f.scheme = s
	switch vectorWidths := (map[scheme]string{legacy: "x", vex: "xy", evex: "xyz"})[s]; {
	case !slices.ContainsFunc(f.operands, operand.varies) && f.widths == "":
	case !slices.ContainsFunc(f.operands, func(o operand) bool { return o.isVector() && o.varies() }):
		f.widths = cmp.Or(f.widths, "wlq")
	case f.widths == "":
		f.widths = vectorWidths
	default:
		f.widths = strings.TrimRightFunc(f.widths, func(c rune) bool { return !strings.ContainsRune(vectorWidths, c) })
		if f.widths == "" {
			return
		}
	}
	r.forms = append(r.forms, f)
}

func (r *row) hasForm(test func(f form) bool) bool { return slices.ContainsFunc(r.forms, test) }
