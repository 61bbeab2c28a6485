package attr

import "strings"

// stringAttrs lists the attributes with quoted names that LLVM acts on or that front ends write.
var stringAttrs = [...]Row{
	// The processor.
	{"target-cpu", Honoured, ""},
	{"target-features", Honoured, ""},
	{"tune-cpu", Harmless, advice},
	{"prefer-vector-width", Honoured & X86, elsewhere},
	{"min-legal-vector-width", Honoured & X86, elsewhere},
	{"fmv-features", Harmless, earlier},
	{"use-soft-float", Refused & CPUs, elsewhere},

	// Frames and calls.
	{"frame-pointer", Honoured & CPUs, elsewhere},
	{"no-frame-pointer-elim", Harmless, `"frame-pointer" replaced it before LLVM 14`},
	{"stackrealign", Honoured & X86, "the stack of the other targets is always aligned"},
	{"no-realign-stack", Harmless, "a frame that is realigned all the same is still right"},
	{"probe-stack", Honoured & CPUs, elsewhere},
	{"stack-probe-size", Honoured & CPUs, elsewhere},
	{"no-stack-arg-probe", Honoured & X86, elsewhere},
	{"stack-protector-buffer-size", Honoured & CPUs, elsewhere},
	{"split-stack", Refused & CPUs, elsewhere},
	{"warn-stack-size", Honoured & CPUs, elsewhere},
	{"disable-tail-calls", Honoured, ""},
	{"no_caller_saved_registers", Honoured & X86, elsewhere},
	{"no_callee_saved_registers", Honoured & X86, elsewhere},
	{"indirect-tls-seg-refs", Refused & X86, elsewhere},
	{"dontcall-error", Honoured, ""},
	{"dontcall-warn", Honoured, ""},
	{"trap-func-name", Honoured, ""},
	{"no-jump-tables", Honoured, ""},
	{"no-builtins", Honoured, ""},
	{"no-builtin-", Honoured, ""}, // and then the name of a function
	{"nooutline", Harmless, restraint},
	{"null-pointer-is-valid", Refused, ""}, // null_pointer_is_valid replaced it before LLVM 14

	// Sections.
	{"implicit-section-name", Honoured & CPUs, elsewhere},
	{"bss-section", Honoured & CPUs, elsewhere},
	{"data-section", Honoured & CPUs, elsewhere},
	{"rodata-section", Honoured & CPUs, elsewhere},
	{"relro-section", Honoured & CPUs, elsewhere},

	// Floating point.
	{"denormal-fp-math", Honoured & PTX, "describes a mode that the program sets for itself"},
	{"denormal-fp-math-f32", Honoured & PTX, "describes a mode that the program sets for itself"},
	{"approx-func-fp-math", Harmless, licence},
	{"less-precise-fpmad", Harmless, licence},
	{"no-infs-fp-math", Harmless, licence},
	{"no-nans-fp-math", Harmless, licence},
	{"no-signed-zeros-fp-math", Harmless, licence},
	{"no-trapping-math", Harmless, licence},
	{"reciprocal-estimates", Harmless, licence},
	{"unsafe-fp-math", Harmless, licence},

	// Hardening.
	{"zero-call-used-regs", Refused & CPUs, elsewhere},
	{"branch-target-enforcement", Honoured & Arm, elsewhere},
	{"sign-return-address", Honoured & Arm, elsewhere},
	{"sign-return-address-key", Honoured & Arm, elsewhere},
	{"guarded-control-stack", Harmless, "the code needs no change; the module flag marks the file"},
	{"branch-protection-pauth-lr", Refused & Arm, elsewhere},
	{"aarch64-jump-table-hardening", Refused & Arm, elsewhere},
	{"ptrauth-auth-traps", Harmless, adjunct},
	{"ptrauth-calls", Refused & Arm, elsewhere},
	{"ptrauth-indirect-gotos", Refused & Arm, elsewhere},
	{"ptrauth-returns", Refused & Arm, elsewhere},

	// Instrumentation.
	{"instrument-function-entry", Honoured, ""},
	{"instrument-function-exit", Honoured, ""},
	{"instrument-function-entry-inlined", Honoured, ""},
	{"instrument-function-exit-inlined", Honoured, ""},
	{"fentry-call", Refused & CPUs, elsewhere},
	{"mnop-mcount", Harmless, elsewhere},
	{"mrecord-mcount", Harmless, elsewhere},
	{"patchable-function", Refused & CPUs, elsewhere},
	{"patchable-function-entry", Refused & CPUs, elsewhere},
	{"patchable-function-prefix", Refused & CPUs, elsewhere},
	{"patchable-function-entry-section", Harmless, adjunct},
	{"function-instrument", Refused & CPUs, elsewhere},
	{"xray-instruction-threshold", Refused & CPUs, elsewhere},
	{"xray-ignore-loops", Harmless, adjunct},
	{"xray-log-args", Harmless, adjunct},
	{"xray-skip-entry", Harmless, adjunct},
	{"xray-skip-exit", Harmless, adjunct},
	{"statepoint-id", Harmless, adjunct},
	{"statepoint-num-patch-bytes", Harmless, adjunct},
	{"gc-leaf-function", Harmless, adjunct},

	// The modes and state of SME.
	{"aarch64_pstate_sm_enabled", Refused & Arm, elsewhere},
	{"aarch64_pstate_sm_body", Refused & Arm, elsewhere},
	{"aarch64_pstate_sm_compatible", Refused & Arm, elsewhere},
	{"aarch64_za_state_agnostic", Refused & Arm, elsewhere},
	{"aarch64_new_za", Refused & Arm, elsewhere},
	{"aarch64_in_za", Refused & Arm, elsewhere},
	{"aarch64_out_za", Refused & Arm, elsewhere},
	{"aarch64_inout_za", Refused & Arm, elsewhere},
	{"aarch64_preserves_za", Refused & Arm, elsewhere},
	{"aarch64_new_zt0", Refused & Arm, elsewhere},
	{"aarch64_in_zt0", Refused & Arm, elsewhere},
	{"aarch64_out_zt0", Refused & Arm, elsewhere},
	{"aarch64_inout_zt0", Refused & Arm, elsewhere},
	{"aarch64_preserves_zt0", Refused & Arm, elsewhere},
	{"aarch64_expanded_pstate_za", Harmless, adjunct},
	{"aarch64_zt0_undef", Harmless, adjunct},

	// Kernels.
	{"nvvm.blocksareclusters", Honoured & PTX, elsewhere},
	{"nvvm.cluster_dim", Honoured & PTX, elsewhere},
	{"nvvm.grid_constant", Honoured & PTX, elsewhere},
	{"nvvm.maxclusterrank", Honoured & PTX, elsewhere},
	{"nvvm.maxnreg", Honoured & PTX, elsewhere},
	{"nvvm.maxntid", Honoured & PTX, elsewhere},
	{"nvvm.minctasm", Honoured & PTX, elsewhere},
	{"nvvm.reqntid", Honoured & PTX, elsewhere},
	{"nvptx-libcall-callee", Harmless, "only orders the declarations in LLVM's own output"},
	{"uniform-work-group-size", Harmless, promise},

	// For the optimiser.
	{"alloc-family", Harmless, promise},
	{"alloc-variant-zeroed", Harmless, licence},
	{"modular-format", Harmless, licence},
	{"vector-function-abi-variant", Harmless, licence},
	{"llvm.assume", Harmless, promise},
	{"function-inline-cost", Harmless, advice},
	{"function-inline-cost-multiplier", Harmless, advice},
	{"function-inline-threshold", Harmless, advice},
	{"no-inline-line-tables", Harmless, "only makes debug information smaller"},
	{"profile-checksum-mismatch", Harmless, earlier},
	{"profile-sample-accurate", Harmless, earlier},
	{"sample-profile-suffix-elision-policy", Harmless, earlier},
	{"use-sample-profile", Harmless, earlier},

	// Windows and AIX.
	{"allow_direct_access_in_hot_patch_function", Harmless, elsewhere},
	{"marked_for_windows_hot_patching", Harmless, elsewhere},
	{"guard_nocf", Harmless, elsewhere},
	{"loader-replaceable", Harmless, elsewhere},
	{"safeseh", Harmless, elsewhere},
	{"toc-data", Harmless, elsewhere},
}

// asksNothing reports whether the value of a string attribute switches it off.
func asksNothing(name, value string) bool {
	switch value {
	case "0":
		return name != "xray-instruction-threshold"
	case "false", "none", "skip", "xray-never":
		return true
	}
	return false
}

// bindsCaller reports whether a string attribute changes how its function is called. A function that
// works in any of SME's modes is called as usual.
func bindsCaller(name string) bool {
	return name == "aarch64_pstate_sm_enabled" ||
		strings.HasPrefix(name, "aarch64_") && (strings.HasSuffix(name, "_za") || strings.HasSuffix(name, "_zt0")) && !strings.Contains(name, "_new_")
}
