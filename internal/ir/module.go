package ir

// Module is what the functions of one file share.
type Module struct {
	SourceFilename string
	Triple         string
	TriplePos      Pos
	Layout         *Layout
	Asm            []string // module asm, a line each
	AsmPos         []Pos    // of each line; that of its input if it has none of its own
	Types          Types
	Globals        []*Global          // by GlobalID: variables, aliases, ifuncs and functions, each in source order
	ByName         map[string]*Global // all but the numbered ones

	// Consts holds the constants that globals refer to. It has no blocks.
	Consts Func

	// Meta gives access to metadata, which is parsed only when asked for.
	Meta MetadataSource

	Notes ModuleNotes
}

// GlobalID is an index into [Module.Globals].
type GlobalID uint32

// GlobalKind says what a global name stands for.
type GlobalKind uint8

// The kinds of global.
const (
	GlobalVariable GlobalKind = iota
	GlobalFunction
	GlobalAlias
	GlobalIFunc
)

// Linkage is a global's linkage.
type Linkage uint8

// The linkages.
const (
	External Linkage = iota
	Private
	Internal
	AvailableExternally
	LinkOnce
	LinkOnceODR
	Weak
	WeakODR
	Common
	Appending
	ExternWeak
)

// IsLocal reports whether the name is invisible outside the module.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// IsInterposable reports whether the linker may pick a definition that behaves differently.
func (l Linkage) IsInterposable() bool {
	return l == LinkOnce || l == Weak || l == Common || l == ExternWeak
}

// Visibility is a global's visibility.
type Visibility uint8

// The visibilities.
const (
	DefaultVisibility Visibility = iota
	Hidden
	Protected
)

// TLSModel says whether and how a variable is thread-local. Later models are more specific.
type TLSModel uint8

// The models of thread-local storage.
const (
	NotThreadLocal TLSModel = iota
	GeneralDynamic
	LocalDynamic
	InitialExec
	LocalExec
)

// UnnamedAddr says where a global's address is insignificant.
type UnnamedAddr uint8

// The degrees of unnamed_addr.
const (
	NamedAddr UnnamedAddr = iota
	LocalUnnamedAddr
	GlobalUnnamedAddr
)

// Comdat is a group of sections that the linker keeps or drops together.
type Comdat struct {
	Name      string
	Selection string // any, exactmatch, largest, nodeduplicate or samesize
}

// Global is a variable, function, alias or ifunc.
type Global struct {
	ID       GlobalID
	Kind     GlobalKind
	Name     string // unescaped and without the @
	Numbered bool   // written @7: Name holds the digits, and the symbol has no name of its own
	Pos      Pos
	Defined  bool // it has a body, an initialiser, an aliasee or a resolver

	Linkage     Linkage
	Visibility  Visibility
	DSOLocal    bool // stated, or implied by linkage or visibility
	TLS         TLSModel
	UnnamedAddr UnnamedAddr
	Space       AddrSpace
	Section     string
	Comdat      *Comdat
	HasAlign    bool
	Align       Align
	DLLStorage  string // dllimport, dllexport or ""
	Partition   string
	Notes       GlobalNotes
	// AttachmentSource may be nil. It is a function since bitcode puts a definition's metadata after its body.
	AttachmentSource func() []Attachment

	Type Type  // of the value; a function type for a function
	Init Value // in Module.Consts: the initialiser, aliasee or resolver

	Constant              bool
	ExternallyInitialized bool
	CodeModel             string
	VariableAttrs         *FuncAttrs // or nil
	// Unescaped says that the optimiser has seen every use of a variable's address, and none keeps it.
	Unescaped bool

	// Library marks a definition from the library, which is emitted only if something refers to it.
	Library bool

	*Function // nil unless Kind is GlobalFunction
}

// IsEmitted reports whether the module supplies g's definition to the linker.
func (g *Global) IsEmitted() bool { return g.Defined && g.Linkage != AvailableExternally }

// IsFixed reports whether g is a variable that always holds its initialiser.
func (g *Global) IsFixed() bool {
	return g.Kind == GlobalVariable && g.Constant && g.Defined && !g.ExternallyInitialized && !g.Linkage.IsInterposable()
}

// Function is the part of a [Global] that only functions have. The body is read separately.
type Function struct {
	Conv   CallConv
	Attrs  *FuncAttrs // never nil
	Result ParamAttrs
	Params []ParamAttrs // one for each parameter
	GC     string

	Personality, Prefix, Prologue Value // in Module.Consts, or NoValue

	// TakenBlocks holds the labels that a blockaddress names, anywhere in the module.
	TakenBlocks []string
	// BodySize is the length of the body's text, an estimate of the work that it will take.
	BodySize int
}
