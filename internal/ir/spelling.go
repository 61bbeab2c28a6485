package ir

// The keywords of the enumerations, which the reader and the printer share. A default that has no
// keyword is spelt "".

func (o Ordering) String() string {
	return [...]string{"", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

var rmwNames = [...]string{
	"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin",
	"fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
}

func (op RMW) String() string { return rmwNames[op] }

var linkageNames = [...]string{
	"external", "private", "internal", "available_externally", "linkonce", "linkonce_odr",
	"weak", "weak_odr", "common", "appending", "extern_weak",
}

func (l Linkage) String() string { return linkageNames[l] }

func (v Visibility) String() string { return [...]string{"default", "hidden", "protected"}[v] }

func (m TLSModel) String() string {
	return [...]string{"", "", "localdynamic", "initialexec", "localexec"}[m]
}

func (u UnnamedAddr) String() string { return [...]string{"", "local_unnamed_addr", "unnamed_addr"}[u] }

func (k TailKind) String() string { return [...]string{"", "tail", "musttail", "notail"}[k] }
