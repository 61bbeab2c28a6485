%node = type { i32, %node*, [2 x double] }

; Bitcode lists %outer and the array before the %inner that they contain.
%inner = type { %outer*, i8 }
%outer = type { [2 x %inner], i16 }

@head = global %node zeroinitializer
@part = global %inner zeroinitializer
@whole = global %outer zeroinitializer
@format = constant [3 x i8] c"%d\00"

declare i32 @printf(i8*, ...)
declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture) argmemonly nofree nosync nounwind willreturn
declare i32 @llvm.smax.i32(i32, i32) nofree nosync nounwind readnone speculatable willreturn

define i32 @sum(%node* %list, <2 x float> %v) personality i32 (i8*, ...)* @printf {
entry:
  %slot = alloca %node
  %bytes = bitcast %node* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 32, i8* %bytes)
  %w = fadd fast <2 x float> %v, <float 1.5, float 0x3FB99999A0000000>
  %s = shufflevector <2 x float> %w, <2 x float> undef, <2 x i32> <i32 1, i32 undef>
  br label %loop

loop:
  %at = phi %node* [ %next, %loop ], [ %list, %entry ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %field = getelementptr inbounds %node, %node* %at, i64 0, i32 1
  %next = load atomic %node*, %node** %field acquire, align 8
  %more = call i32 @llvm.smax.i32(i32 %total, i32 -1)
  store volatile i32 %more, i32* getelementptr inbounds (%node, %node* @head, i64 1, i32 0)
  %end = icmp eq %node* %next, null
  br i1 %end, label %out, label %loop, !prof !0

out:
  %0 = invoke i32 (i8*, ...) @printf(i8* nonnull dereferenceable(3) getelementptr ([3 x i8], [3 x i8]* @format, i64 0, i64 0), i32 signext %more) #0
          to label %1 unwind label %pad

1:
  switch i32 %0, label %pick [ i32 4, label %pick ]

pick:
  %2 = select i1 %end, i32 %0, i32 ptrtoint (%node* @head to i32)
  %3 = tail call i32 asm "nop", "=r,0"(i32 %2)
  ret i32 %3

pad:
  %e = landingpad { i8*, i32 } cleanup
  resume { i8*, i32 } %e
}

attributes #0 = { cold "key"="value" }

!0 = !{!"branch_weights", i32 1, i32 99}
