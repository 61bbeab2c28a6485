package objtest

import (
	"bytes"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"strings"
)

// Some of a Mach-O file's bytes are addresses, so sections must come in the same order there.
func readMachO(file []byte) (contents, error) {
	f, err := macho.NewFile(bytes.NewReader(file))
	if err != nil {
		return nil, err
	}
	c := contents{"header": fmt.Sprint(f.Cpu, f.SubCpu, f.Type, f.Flags)}
	for _, load := range f.Loads {
		const dataInCode = 0x29
		raw, unknown := load.(macho.LoadBytes)
		if le := binary.LittleEndian; unknown && le.Uint32(raw) == dataInCode {
			c["data in code"] = string(file[le.Uint32(raw[8:]):][:le.Uint32(raw[12:])])
		} else if unknown {
			c.add(fmt.Sprintf("load command %#x", le.Uint32(raw)), "%s", raw[4:])
		}
	}
	var symbols []macho.Symbol
	if f.Symtab != nil {
		symbols = f.Symtab.Syms
	}
	for i, s := range symbols {
		if strings.HasPrefix(s.Name, "ltmp") {
			symbols[i].Name = fmt.Sprint("the start of section ", s.Sect)
		} else {
			c.add("symbol "+s.Name, "type %#x, description %#x, in %d at %#x;", s.Type, s.Desc, s.Sect, s.Value)
		}
	}
	for i, s := range f.Sections {
		name := s.Seg + "," + s.Name
		c.add("section "+name, "number %d at %#x, size %d align %d flags %#x", i+1, s.Addr, s.Size, s.Align, s.Flags)
		var data []byte
		if s.Offset != 0 {
			data = bytes.Clone(file[s.Offset:][:s.Size])
		}
		for _, r := range s.Relocs {
			if f.Cpu == macho.CpuArm64 && macho.RelocTypeARM64(r.Type) == macho.ARM64_RELOC_POINTER_TO_GOT {
				clear(data[r.Addr:][:1<<r.Len]) // LLVM leaves a stray number here, which linkers ignore
			}
			target := fmt.Sprint(r.Value)
			if r.Extern {
				target = symbols[r.Value].Name
			}
			c.add(fmt.Sprintf("relocation at %s+%#x", name, r.Addr), "type %d of %s, size %d, relative %v;", r.Type, target, 1<<r.Len, r.Pcrel)
		}
		c["bytes of "+name] = string(data)
	}
	return c, nil
}
