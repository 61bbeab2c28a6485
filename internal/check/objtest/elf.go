package objtest

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"strings"
)

type elfFile struct {
	*elf.File
	symbols []elf.Symbol // from 1
	names   []string     // of the sections, each different
}

func readELF(file []byte) (contents, error) {
	parsed, err := elf.NewFile(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	f := &elfFile{File: parsed}
	f.symbols, _ = f.Symbols() // there may be no table
	if err := f.nameSections(); err != nil {
		return nil, err
	}
	c := contents{"header": fmt.Sprint(f.FileHeader)}
	for i, s := range f.Sections {
		if err := f.section(c, f.names[i], s); err != nil {
			return nil, err
		}
	}
	for i, s := range f.symbols {
		mapping := s.Name == "$d" || s.Name == "$x"
		if elf.ST_TYPE(s.Info) == elf.STT_SECTION || mapping && f.Sections[s.Section].Flags&elf.SHF_EXECINSTR == 0 {
			continue
		}
		c.add("symbol "+f.symbolName(uint32(i+1)), "%v %v %v in %s at %#x, size %d;",
			elf.ST_BIND(s.Info), elf.ST_TYPE(s.Info), elf.ST_VISIBILITY(s.Other), f.sectionName(s.Section), s.Value, s.Size)
	}
	return c, nil
}

// nameSections tells sections of one name apart by their groups, and then by their order.
func (f *elfFile) nameSections() error {
	f.names = make([]string, len(f.Sections))
	for i, s := range f.Sections {
		if s.Type != elf.SHT_GROUP {
			continue
		}
		members, err := s.Data()
		if err != nil {
			return err
		}
		f.names[i] = fmt.Sprintf(" of %s (%d)", f.symbols[s.Info-1].Name, members[0])
		for at := 4; at < len(members); at += 4 {
			f.names[binary.LittleEndian.Uint32(members[at:])] = f.names[i]
		}
	}
	seen := map[string]int{}
	for i, s := range f.Sections {
		f.names[i] = s.Name + f.names[i]
		if seen[f.names[i]]++; seen[f.names[i]] > 1 {
			f.names[i] += fmt.Sprint(" #", seen[f.names[i]])
		}
	}
	return nil
}

func (f *elfFile) sectionName(i elf.SectionIndex) string {
	if i == elf.SHN_UNDEF || i >= elf.SHN_LORESERVE {
		return i.String()
	}
	return f.names[i]
}

func (f *elfFile) symbolName(number uint32) string {
	if number == 0 {
		return "nothing"
	}
	s := f.symbols[number-1]
	switch {
	case elf.ST_TYPE(s.Info) == elf.STT_SECTION:
		return "the start of " + f.sectionName(s.Section)
	case strings.HasPrefix(s.Name, "$"):
		return fmt.Sprintf("%s at %s+%#x", s.Name, f.sectionName(s.Section), s.Value)
	}
	return s.Name
}

func (f *elfFile) section(c contents, name string, s *elf.Section) (err error) {
	var data []byte
	if s.Type != elf.SHT_NOBITS {
		if data, err = s.Data(); err != nil {
			return err
		}
	}
	switch s.Type {
	case elf.SHT_NULL, elf.SHT_SYMTAB, elf.SHT_STRTAB, elf.SHT_GROUP:
	case elf.SHT_RELA:
		c.add("section "+name, "%v", s.Flags&^elf.SHF_INFO_LINK)
		for ; len(data) > 0; data = data[24:] {
			info := binary.LittleEndian.Uint64(data[8:])
			c.add(fmt.Sprintf("relocation at %s+%#x", f.names[s.Info], binary.LittleEndian.Uint64(data)),
				"type %d of %s%+d;", elf.R_TYPE64(info), f.symbolName(elf.R_SYM64(info)), int64(binary.LittleEndian.Uint64(data[16:])))
		}
	default:
		c.add("section "+name, "%v %v size %d align %d entry %d link %s", s.Type, s.Flags, s.Size, s.Addralign, s.Entsize, f.names[s.Link])
		c["bytes of "+name] = string(data)
	}
	return nil
}
