"""Usage: declarations.py LIBLLVM

Prints a module that declares each NVVM intrinsic of an LLVM library, an overloaded one at several types.
"""

import re
import sys
from ctypes import CDLL, c_char_p, c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

# The first pattern that is found in a name gives its sets of overloaded types.
OVERLOADS = {
    r"atomic.*gen\.f": ["f32 p0", "f64 p0"],
    r"atomic\.": ["i32 p0"],
    r"fabs\.ftz": ["f32", "f16", "v2f16"],
    r"fabs": ["f32", "f64", "f16", "v2f16", "bf16", "v2bf16"],
    r"ex2\.approx\.ftz": ["f32", "bf16", "v2bf16"],
    r"ex2": ["f32", "f16", "v2f16"],
    r"flo\.": ["i32", "i64"],
    r"fsh": ["i32"],
    r"ldu.*i$": ["i32 p1"],
    r"ldu.*f$": ["f32 p1"],
    r"ldu": ["p0 p1"],
    r"tensormap\.replace": ["p1", "p3"],
    r"prefetch": ["p0", "p4", "p101"],
    r"wmma": ["p0", "p1", "p3"],
    r"matrix": ["p0", "p3"],
    r"texsurf": ["p1"],
    r"addrspace|move": ["p0 p0"],
    r"": ["p0"],
}


def main(library: Path) -> None:
    llvm = CDLL(str(library))

    def call(name: str, result: type, *arguments: object) -> Any:
        function = getattr(llvm, f"LLVM{name}")
        function.restype = result
        value = function(*arguments)
        return c_void_p(value) if result is c_void_p else value

    def type_named(name: str) -> c_void_p:
        if name.startswith("v2"):
            return call("VectorType", c_void_p, type_named(name[2:]), 2)
        kind = {"f16": "Half", "bf16": "BFloat", "f32": "Float", "f64": "Double"}.get(name, "Pointer" if name[0] == "p" else "Int")
        return call(f"{kind}TypeInContext", c_void_p, context, int(name.lstrip("bfip")))

    context = call("ContextCreate", c_void_p)
    module = call("ModuleCreateWithNameInContext", c_void_p, b"", context)
    for name in sorted(set(re.findall(rb"llvm\.nvvm\.[\w.]+", library.read_bytes()))):
        if number := call("LookupIntrinsicID", c_uint, name, c_size_t(len(name))):
            choices = next(sets for pattern, sets in OVERLOADS.items() if re.search(pattern, name.decode()))
            for choice in choices if call("IntrinsicIsOverloaded", c_uint, number) else [""]:
                types = [type_named(word) for word in choice.split()]
                call("GetIntrinsicDeclaration", c_void_p, module, number, (c_void_p * len(types))(*types), c_size_t(len(types)))
    print(call("PrintModuleToString", c_char_p, module).decode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
