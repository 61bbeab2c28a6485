package main

import (
	"cmp"
	"log"
	"regexp"
	"slices"
	"strings"
)

// table gathers the rows of instructions.txt.
type table struct {
	rows    map[string]*row
	sizes   map[string][]size
	choices map[string][]choice
	family  []mnemonic // that the next form belongs to
}

type row struct {
	forms  []form
	traits map[string]bool

	generalLatency, vectorLatency uint32
}

// form is one encoding of a row. Its strings are Go.
type form struct {
	bits                     uint32
	shapes, fields, features []string
}

type mnemonic struct {
	name   string
	bits   uint32
	traits []string
}

// size is one meaning of T.
type size struct {
	shape    shape
	bits     uint32
	suffix   string
	features []string
}

// choice is one operand, or the operands of a form once its choices are made.
type choice struct {
	operands []string
	bits     uint32
}

var traitNames = map[string]string{
	"sets": "SetsFlags", "reads": "ReadsFlags", "loads": "Loads", "stores": "Stores", "branches": "Branches", "orders": "Orders",
}

func (t *table) read(words []string, indented bool) {
	switch {
	case indented:
		t.readForm(words)
	case words[0] == "size":
		t.sizes[words[1]] = t.readSizes(words[2:])
	case words[0] == "choice":
		for _, word := range words[2:] {
			operand, bits, _ := strings.Cut(word, "=")
			t.choices[words[1]] = append(t.choices[words[1]], choice{[]string{operand}, number(bits, 16)})
		}
	default:
		names, traits, _ := strings.Cut(strings.Join(words, " "), " | ")
		t.family = nil
		for name := range strings.FieldsSeq(names) {
			t.family = append(t.family, multiply(mnemonic{traits: strings.Fields(traits)}, name)...)
		}
	}
}

func (t *table) readSizes(words []string) (sizes []size) {
	for _, word := range words {
		name, rest, isShape := strings.Cut(word, "=")
		if !isShape {
			if t.sizes[name] == nil {
				log.Fatalf("there is no size %s", name)
			}
			sizes = append(sizes, t.sizes[name]...)
			continue
		}
		parts := strings.Split(rest, ",")
		s := size{shape: readShape(name), bits: number(parts[0], 16)}
		for _, part := range parts[1:] {
			if suffix, ok := strings.CutPrefix(part, "+"); ok {
				s.suffix = suffix
			} else {
				s.features = append(s.features, part)
			}
		}
		sizes = append(sizes, s)
	}
	return sizes
}

var piecePattern = regexp.MustCompile(`^(?:\{(.*?)\}|[^{]+)`)

// multiply returns the mnemonics that begin with stem and go on as text says.
func multiply(stem mnemonic, text string) (all []mnemonic) {
	if text == "" {
		return []mnemonic{stem}
	}
	piece := piecePattern.FindStringSubmatch(text)
	for alternative := range strings.SplitSeq(cmp.Or(piece[1], piece[0]), "|") {
		parts := strings.Split(alternative, ":")
		letters, bits, _ := strings.Cut(parts[0], "=")
		longer := mnemonic{stem.name + letters, stem.bits ^ number(cmp.Or(bits, "0"), 16), slices.Concat(stem.traits, parts[1:])}
		all = append(all, multiply(longer, text[len(piece[0]):])...)
	}
	return all
}

var bitsPattern = regexp.MustCompile(`^[0-9a-f]{8}$`)

func (t *table) readForm(words []string) {
	end := slices.IndexFunc(words, bitsPattern.MatchString)
	if end < 0 {
		log.Fatal("a form needs eight digits of bits")
	}
	var sizes []size
	var features []string
	for _, word := range words[end+1:] {
		if t.sizes[word] == nil {
			features = append(features, word)
		}
		sizes = append(sizes, t.sizes[word]...)
	}
	if sizes == nil {
		sizes = []size{{}}
	}
	for _, m := range t.family {
		for _, s := range sizes {
			for _, c := range t.choose(choice{bits: number(words[end], 16)}, words[:end]) {
				f := form{bits: m.bits ^ s.bits ^ c.bits, features: slices.Concat(features, s.features)}
				t.add(m.name+s.suffix, m.traits, f, c.operands, s.shape)
			}
		}
	}
}

// choose returns every way to go on from made with the given operands.
func (t *table) choose(made choice, operands []string) (all []choice) {
	if len(operands) == 0 || operands[0] == "-" {
		return []choice{made}
	}
	operand := strings.TrimSuffix(operands[0], ",")
	alternatives := []choice{{operands: []string{operand}}}
	if name, ok := strings.CutPrefix(operand, "$"); ok {
		if alternatives = t.choices[name]; alternatives == nil {
			log.Fatalf("there is no choice %s", name)
		}
	}
	for _, c := range alternatives {
		all = append(all, t.choose(choice{slices.Concat(made.operands, c.operands), made.bits ^ c.bits}, operands[1:])...)
	}
	return all
}

func (t *table) add(name string, traits []string, f form, operands []string, size shape) {
	var needs string
	for _, text := range operands {
		o := readOperand(text, size)
		f.shapes, f.fields = append(f.shapes, o.shape), append(f.fields, o.field)
		needs = max(needs, o.feature) // NEON comes after FP, and implies it
	}
	if t.rows[name] == nil {
		t.rows[name] = &row{traits: map[string]bool{}}
	}
	r := t.rows[name]
	longest, latency := &r.generalLatency, uint32(1)
	if needs != "" {
		f.features, longest, latency = append(f.features, needs), &r.vectorLatency, 2
	}
	for _, trait := range traits {
		if traitNames[trait] != "" {
			r.traits[traitNames[trait]] = true
		} else {
			latency = number(trait, 10)
		}
	}
	r.forms, *longest = append(r.forms, f), max(*longest, latency)
}
