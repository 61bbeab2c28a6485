; What a linker adds to a program from static libraries, and no shared library holds. A module that needs
; any of it gets a copy of its own, where its @NAME is @support.NAME.

@support.__dso_handle = constant i8 0
@environ = external global ptr

declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare i32 @__cxa_at_quick_exit(ptr, ptr)
declare i32 @__register_atfork(ptr, ptr, ptr, ptr)
declare ptr @__emutls_get_address(ptr)
declare ptr @dlsym(ptr, ptr)
declare void @exit(i32)

define i32 @support.atexit(ptr %function) nounwind {
  %status = tail call i32 @__cxa_atexit(ptr %function, ptr null, ptr @support.__dso_handle)
  ret i32 %status
}

define i32 @support.at_quick_exit(ptr %function) nounwind {
  %status = tail call i32 @__cxa_at_quick_exit(ptr %function, ptr @support.__dso_handle)
  ret i32 %status
}

define i32 @support.pthread_atfork(ptr %prepare, ptr %parent, ptr %child) nounwind {
  %status = tail call i32 @__register_atfork(ptr %prepare, ptr %parent, ptr %child, ptr @support.__dso_handle)
  ret i32 %status
}

; The description of a thread-local variable has an alignment in its second word. That of a shared
; library's variable has 0 there, between the library and the name, and dlsym finds this thread's copy.
define ptr @support.__emutls_get_address(ptr %description) nounwind {
  %second = getelementptr i64, ptr %description, i64 1
  %alignment = load i64, ptr %second
  %foreign = icmp eq i64 %alignment, 0
  br i1 %foreign, label %theirs, label %ours
theirs:
  %library = load ptr, ptr %description
  %name = getelementptr i64, ptr %description, i64 2
  %native = tail call ptr @dlsym(ptr %library, ptr %name)
  ret ptr %native
ours:
  %emulated = tail call ptr @__emutls_get_address(ptr %description)
  ret ptr %emulated
}

; main never returns to Go, whose runtime is gone in a child that the program has forked.
define void @support.run(ptr %main, i32 %argc, ptr %argv, i32 %mask) nounwind {
  %envp = load ptr, ptr @environ
  %result = call i32 %main(i32 %argc, ptr %argv, ptr %envp)
  %status = and i32 %result, %mask
  call void @exit(i32 %status)
  unreachable
}
