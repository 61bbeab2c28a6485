package libcall

import (
	"strings"

	"github.com/gollc/gollc/internal/ir"
)

const (
	returns  = ir.AttrNoUnwind | ir.AttrWillReturn
	anything = ir.Reads | ir.Writes
	heap     = ir.OnHidden | ir.WritesErrno
)

// What the library's functions may do.
var (
	pure           = kind{returns, ir.HintNoFree, 0}
	setsErrno      = kind{returns, ir.HintNoFree, ir.WritesErrno}
	splitsFloat    = kind{returns, ir.HintNoFree, ir.WritesArgs | ir.WritesErrno}
	searches       = kind{returns, ir.HintNoFree, ir.ReadsArgs}
	onArguments    = kind{returns, ir.HintNoFree, ir.OnArgs}
	readsLocale    = kind{returns, ir.HintNoFree, ir.Reads}
	parses         = kind{returns, ir.HintNoFree, ir.Reads | ir.WritesArgs | ir.WritesErrno}
	opaque         = kind{ir.AttrNoUnwind, 0, anything}
	callsBack      = kind{0, 0, anything} // or may be cancelled, which unwinds
	allocates      = kind{returns, ir.HintNoFree | ir.HintAlloc | ir.HintUninitialized, heap}
	allocatesZeros = kind{returns, ir.HintNoFree | ir.HintAlloc | ir.HintZeroed, heap}
	duplicates     = kind{returns, ir.HintNoFree, heap | ir.ReadsArgs}
	reallocates    = kind{returns, ir.HintRealloc, heap | ir.OnArgs}
	frees          = kind{returns, ir.HintFree, heap | ir.OnArgs}
	operatorNew    = kind{0, ir.HintAlloc | ir.HintUninitialized, anything}
	operatorDelete = kind{0, ir.HintFree, anything}
)

// describe returns the description of a function, which is empty if it is not known.
func describe(name string) description {
	switch name {
	case "malloc", "valloc":
		return description{"n:i", allocates}
	case "aligned_alloc", "memalign":
		return description{"n:ii", allocates}
	case "calloc":
		return description{"n:ii", allocatesZeros}
	case "realloc":
		return description{"n:ai", reallocates}
	case "free":
		return description{"v:a", frees}
	case "strdup":
		return description{"n:r", duplicates}
	case "strndup":
		return description{"n:ri", duplicates}
	case "_Znwm", "_Znam", "_Znwy", "_Znay":
		return description{"p:i", operatorNew}
	case "_ZdlPv", "_ZdaPv":
		return description{"v:a", operatorDelete}
	case "_ZdlPvm", "_ZdaPvm", "_ZdlPvy", "_ZdaPvy":
		return description{"v:ai", operatorDelete}

	case "strlen", "wcslen":
		return description{"i:r", searches}
	case "strnlen":
		return description{"i:ri", searches}
	case "strcmp", "strspn", "strcspn":
		return description{"i:rr", searches}
	case "strncmp", "memcmp", "bcmp":
		return description{"i:rri", searches}
	case "strchr", "strrchr":
		return description{"p:Ri", searches}
	case "memchr", "memrchr":
		return description{"p:Rii", searches}
	case "strstr", "strpbrk":
		return description{"p:Rr", searches}
	case "strcpy", "stpcpy":
		return description{"p:Wr", onArguments}
	case "strcat":
		return description{"p:Mr", onArguments}
	case "strncat":
		return description{"p:Mri", onArguments}
	case "strncpy", "stpncpy", "memcpy", "mempcpy", "memmove":
		return description{"p:Wri", onArguments}
	case "memset":
		return description{"p:Wii", onArguments}
	case "bzero":
		return description{"v:wi", onArguments}
	case "bcopy":
		return description{"v:rwi", onArguments}
	case "__memcpy_chk", "__mempcpy_chk", "__memmove_chk", "__strncpy_chk", "__stpncpy_chk":
		return description{"p:Wrii", opaque}
	case "__memset_chk":
		return description{"p:Wiii", opaque}
	case "__strcpy_chk", "__stpcpy_chk":
		return description{"p:Wri", opaque}
	case "__strcat_chk":
		return description{"p:Mri", opaque}
	case "__strncat_chk":
		return description{"p:Mrii", opaque}

	case "strcasecmp", "strcoll":
		return description{"i:rr", readsLocale}
	case "strncasecmp":
		return description{"i:rri", readsLocale}
	case "getenv":
		return description{"p:r", readsLocale}
	case "atoi", "atol", "atoll":
		return description{"i:r", parses}
	case "atof":
		return description{"f:r", parses}
	case "strtol", "strtoul", "strtoll", "strtoull", "__isoc23_strtol", "__isoc23_strtoul", "__isoc23_strtoll", "__isoc23_strtoull":
		return description{"i:Rwi", parses}
	case "strtod", "strtof", "strtold":
		return description{"f:Rw", parses}
	case "abs", "labs", "llabs", "ffs", "ffsl", "ffsll", "isdigit", "isascii", "toascii":
		return description{"i:i", pure}

	case "printf":
		return description{"i:r.", opaque}
	case "sprintf":
		return description{"i:wr.", opaque}
	case "snprintf":
		return description{"i:wir.", opaque}
	case "vsnprintf":
		return description{"i:wirp", opaque}
	case "sscanf", "__isoc99_sscanf":
		return description{"i:rr.", opaque}
	case "fprintf":
		return description{"i:mr.", callsBack}
	case "puts":
		return description{"i:r", callsBack}
	case "putchar":
		return description{"i:i", callsBack}
	case "fputs":
		return description{"i:rm", callsBack}
	case "fputc", "putc":
		return description{"i:im", callsBack}
	case "fwrite":
		return description{"i:riim", callsBack}
	case "fread":
		return description{"i:wiim", callsBack}
	case "fopen":
		return description{"p:rr", callsBack}
	case "read":
		return description{"i:iwi", callsBack}
	case "write":
		return description{"i:iri", callsBack}
	case "stat", "lstat", "stat64", "lstat64":
		return description{"i:rw", opaque}
	case "fstat", "fstat64":
		return description{"i:iw", opaque}
	case "gettimeofday":
		return description{"i:ww", opaque}
	}
	if d := describeMath(name); d.signature != "" || !strings.HasSuffix(name, "f") && !strings.HasSuffix(name, "l") {
		return d
	}
	return describeMath(name[:len(name)-1])
}

// describeMath describes a function of doubles.
func describeMath(name string) description {
	switch name {
	case "fabs", "floor", "ceil", "trunc", "round", "roundeven", "rint", "nearbyint", "cbrt":
		return description{"f:f", pure}
	case "fmin", "fmax", "copysign":
		return description{"f:ff", pure}
	case "sqrt", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
		"exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "logb", "erf", "tgamma":
		return description{"f:f", setsErrno}
	case "pow", "atan2", "fmod", "remainder", "hypot", "fdim":
		return description{"f:ff", setsErrno}
	case "fma":
		return description{"f:fff", setsErrno}
	case "ldexp", "scalbn":
		return description{"f:fi", setsErrno}
	case "lround", "llround", "lrint", "llrint", "ilogb":
		return description{"i:f", setsErrno}
	case "frexp", "modf":
		return description{"f:fw", splitsFloat}
	case "sincos":
		return description{"v:fww", splitsFloat}
	}
	return description{}
}
