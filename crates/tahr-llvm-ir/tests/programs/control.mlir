// Loops, two edges to one block, switches, and calls of every kind.
// OUTPUT: 55 7 9
// OUTPUT: 10 20 30 40
// OUTPUT: 42 6 1

llvm.mlir.global internal constant @three("%d %d %d\n\00")
llvm.mlir.global internal constant @four("%d %d %d %d\n\00")
llvm.func @printf(!llvm.ptr, ...) -> i32

llvm.func internal fastcc @sum_to(%n: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.br ^test(%n, %zero : i32, i32)
^body:
  %one = llvm.mlir.constant(1 : index) : i32
  %next = llvm.sub %i, %one overflow<nsw> : i32
  %more = llvm.add %sum, %i : i32
  llvm.br ^test(%next, %more : i32, i32)
^dead:
  llvm.br ^test(%n, %n : i32, i32)
^test(%i: i32, %sum: i32):
  %go = llvm.icmp "sgt" %i, %zero : i32
  llvm.cond_br %go, ^body, ^done
^done:
  llvm.return %sum : i32
}

llvm.func @choose(%which: i1 {llvm.zeroext}, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %which, ^join(%a : i32), ^join(%b : i32)
^join(%x: i32):
  llvm.return %x : i32
}

llvm.func @"look up"(%key: i32) -> i32 attributes {no_inline} {
  %a = llvm.mlir.constant(10 : i32) : i32
  %b = llvm.mlir.constant(20 : i32) : i32
  %c = llvm.mlir.constant(30 : i32) : i32
  llvm.switch %key : i32, ^other [55: ^join(%a : i32), 7: ^join(%b : i32), 9: ^join(%c : i32), -1: ^other]
^other:
  %d = llvm.mlir.constant(40 : i32) : i32
  llvm.br ^join(%d : i32)
^join(%x: i32):
  llvm.return %x : i32
}

llvm.func @first_argument(%n: i32, ...) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %list = llvm.alloca %one x !llvm.array<4 x i64> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %n : i32
}

llvm.func @main() -> i32 {
  %three = llvm.mlir.addressof @three : !llvm.ptr
  %four = llvm.mlir.addressof @four : !llvm.ptr
  %c0 = llvm.mlir.zero : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c7 = llvm.mlir.constant(7 : i32) : i32
  %c9 = llvm.mlir.constant(9 : i32) : i32
  %c10 = llvm.mlir.constant(10 : i32) : i32
  %c42 = llvm.mlir.constant(42 : i32) : i32
  %yes = llvm.mlir.constant(true) : i1
  %no = llvm.mlir.constant(false) : i1
  %sum = llvm.call fastcc @sum_to(%c10) : (i32) -> i32
  %a = llvm.call @choose(%yes, %c7, %c9) : (i1 {llvm.zeroext}, i32, i32) -> i32
  %choose = llvm.mlir.addressof @choose : !llvm.ptr
  %b = llvm.call %choose(%no, %c7, %c9) : !llvm.ptr, (i1 {llvm.zeroext}, i32, i32) -> i32
  llvm.call @printf(%three, %sum, %a, %b) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32) -> i32

  %k0 = llvm.call @"look up"(%sum) : (i32) -> i32
  %k1 = llvm.call tail @"look up"(%a) : (i32) -> i32
  %k2 = llvm.call @"look up"(%b) : (i32) -> i32
  %k3 = llvm.call @"look up"(%c0) : (i32) -> i32
  llvm.call @printf(%four, %k0, %k1, %k2, %k3) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32, i32) -> i32

  %same = llvm.call @first_argument(%c42, %c1) vararg(!llvm.func<i32 (i32, ...)>) : (i32, i32) -> i32
  %cell = llvm.alloca %c1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
  llvm.store volatile %c7, %cell atomic release {alignment = 4 : i64} : i32, !llvm.ptr
  llvm.atomicrmw _xor %cell, %c1 acq_rel : !llvm.ptr, i32
  llvm.fence syncscope("singlethread") seq_cst
  %six = llvm.load %cell atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %pair = llvm.cmpxchg %cell, %six, %c9 seq_cst monotonic : !llvm.ptr, i32
  %stored = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  %flag = llvm.zext %stored : i1 to i32
  llvm.inline_asm has_side_effects "", "~{memory}" : () -> ()
  llvm.call @printf(%three, %same, %six, %flag) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, i32) -> i32
  llvm.return %c0 : i32
}
