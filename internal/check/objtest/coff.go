package objtest

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
)

type coffFile struct {
	*pe.File
	names []string // of the sections, each different
}

func readCOFF(file []byte) (contents, error) {
	parsed, err := pe.NewFile(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	f := &coffFile{File: parsed, names: make([]string, len(parsed.Sections))}
	c := contents{"header": fmt.Sprint(f.Machine, f.Characteristics)}
	f.nameSections()
	for i := 0; i < len(f.COFFSymbols); i += 1 + int(f.COFFSymbols[i].NumberOfAuxSymbols) {
		const weakExternal, weakTagField = 105, 0
		s := &f.COFFSymbols[i]
		if f.isSection(s) {
			continue
		}
		c.add("symbol "+f.symbolName(s), "class %d, type %#x, at %s;", s.StorageClass, s.Type, f.place(s, 0))
		if s.StorageClass == weakExternal {
			tag := binary.LittleEndian.Uint32(f.COFFSymbols[i+1].Name[weakTagField:])
			c.add("symbol "+f.symbolName(s), " or else %s", f.symbolName(&f.COFFSymbols[tag]))
		}
	}
	for i, s := range f.Sections {
		if err := f.section(c, f.names[i], s); err != nil {
			return nil, err
		}
	}
	return c, nil
}

const coffStatic = 3

func (f *coffFile) isSection(s *pe.COFFSymbol) bool {
	return s.StorageClass == coffStatic && s.NumberOfAuxSymbols > 0 && s.SectionNumber > 0
}

func (f *coffFile) symbolName(s *pe.COFFSymbol) string {
	name, _ := s.FullName(f.StringTable) // a fault shows as a difference
	return name
}

// nameSections tells comdats apart by their first symbols, and associated sections by their partners.
func (f *coffFile) nameSections() {
	const associative = 5
	comdats := make([]*pe.COFFSymbolAuxFormat5, len(f.Sections))
	for i := 0; i < len(f.COFFSymbols); i += 1 + int(f.COFFSymbols[i].NumberOfAuxSymbols) {
		switch s := &f.COFFSymbols[i]; {
		case f.isSection(s):
			comdats[s.SectionNumber-1], _ = f.COFFSymbolReadSectionDefAux(i)
		case s.SectionNumber > 0 && f.names[s.SectionNumber-1] == "" && s.StorageClass != coffStatic:
			f.names[s.SectionNumber-1] = f.symbolName(s)
		}
	}
	keys := append([]string{""}, f.names...)
	for i, comdat := range comdats {
		f.names[i] = f.Sections[i].Name
		switch comdat.Selection {
		case 0:
		case associative:
			f.names[i] += " with " + keys[comdat.SecNum]
		default:
			f.names[i] += fmt.Sprintf(" of %s (%d)", keys[i+1], comdat.Selection)
		}
	}
}

func (f *coffFile) place(s *pe.COFFSymbol, offset int64) string {
	if s.SectionNumber <= 0 {
		return fmt.Sprintf("%d%+#x", s.SectionNumber, int64(s.Value)+offset)
	}
	return fmt.Sprintf("%s%+#x", f.names[s.SectionNumber-1], int64(s.Value)+offset)
}

func (f *coffFile) section(c contents, name string, s *pe.Section) (err error) {
	const alignBits, align4, address64 = 0xf << 20, 3 << 20, 1
	if s.Size == 0 {
		return nil // LLVM always makes .text, .data and .bss
	}
	c.add("section "+name, "flags %#x size %d align %#x", s.Characteristics&^alignBits, s.Size, max(s.Characteristics&alignBits, align4))
	var data []byte
	if s.Offset != 0 {
		if data, err = s.Data(); err != nil {
			return err
		}
	}
	for _, r := range s.Relocs {
		if r.Type == 0 {
			continue // it holds the number of the others
		}
		field, symbol := data[r.VirtualAddress:][:4], &f.COFFSymbols[r.SymbolTableIndex]
		addend := int64(int32(binary.LittleEndian.Uint32(field)))
		if r.Type == address64 {
			field = field[:8]
			addend = int64(binary.LittleEndian.Uint64(field))
		}
		target := fmt.Sprintf("%s%+d", f.symbolName(symbol), addend)
		clear(field)
		if symbol.StorageClass == coffStatic {
			target = f.place(symbol, addend)
		}
		c.add(fmt.Sprintf("relocation at %s+%#x", name, r.VirtualAddress), "type %d of %s;", r.Type, target)
	}
	c["bytes of "+name] = string(data)
	return nil
}
