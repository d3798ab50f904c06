// Formatting on a GPU, for the message of a failed check. Each function writes at an address, and gives the next one.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @__assertfail(!llvm.ptr, !llvm.ptr, i32, !llvm.ptr, i64)

// Moves on only if the byte is wanted.
func.func private @__arey_byte(%at: !llvm.ptr, %byte: i8, %is_wanted: i1) -> !llvm.ptr {
  llvm.store %byte, %at : i8, !llvm.ptr
  %step = arith.extui %is_wanted : i1 to i64
  %next = llvm.getelementptr %at[%step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  return %next : !llvm.ptr
}

func.func private @__arey_text(%start: !llvm.ptr, %text: !llvm.ptr) -> !llvm.ptr {
  %zero = arith.constant 0 : i8
  cf.br ^next(%start, %text : !llvm.ptr, !llvm.ptr)
^next(%at: !llvm.ptr, %from: !llvm.ptr):
  %byte = llvm.load %from : !llvm.ptr -> i8
  %goes_on = arith.cmpi ne, %byte, %zero : i8
  %after = func.call @__arey_byte(%at, %byte, %goes_on) : (!llvm.ptr, i8, i1) -> !llvm.ptr
  %rest = llvm.getelementptr %from[1] : (!llvm.ptr) -> !llvm.ptr, i8
  cf.cond_br %goes_on, ^next(%after, %rest : !llvm.ptr, !llvm.ptr), ^done
^done:
  return %after : !llvm.ptr
}

// The number of digits, which is 0 for 0.
func.func private @__arey_length(%number: i64) -> i32 {
  %zero = arith.constant 0 : i64
  %ten = arith.constant 10 : i64
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^next(%number, %none : i64, i32)
^next(%rest: i64, %count: i32):
  %is_left = arith.cmpi ne, %rest, %zero : i64
  %higher = arith.divui %rest, %ten : i64
  %more = arith.addi %count, %one : i32
  cf.cond_br %is_left, ^next(%higher, %more : i64, i32), ^done
^done:
  return %count : i32
}

// An unsigned number with at least %least digits, of which the last %fraction come after a point.
func.func private @__arey_digits(%start: !llvm.ptr, %number: i64, %least: i32, %fraction: i32) -> !llvm.ptr {
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i64
  %digit_zero = arith.constant 48 : i8
  %point = arith.constant 46 : i8
  %own = func.call @__arey_length(%number) : (i64) -> i32
  %digits = arith.maxsi %own, %least : i32
  %has_point = arith.cmpi ne, %fraction, %none : i32
  %points = arith.extui %has_point : i1 to i32
  %length = arith.addi %digits, %points : i32
  %left = scf.for %from_end = %none to %length step %one iter_args(%rest = %number) -> i64 : i32 {
    %is_there = arith.cmpi eq, %from_end, %fraction : i32
    %is_point = arith.andi %is_there, %has_point : i1
    %last = arith.remui %rest, %ten : i64
    %low = arith.trunci %last : i64 to i8
    %digit = arith.addi %low, %digit_zero : i8
    %byte = arith.select %is_point, %point, %digit : i8
    %following = arith.subi %length, %from_end : i32
    %position = arith.subi %following, %one : i32
    %at = llvm.getelementptr %start[%position] : (!llvm.ptr, i32) -> !llvm.ptr, i8
    llvm.store %byte, %at : i8, !llvm.ptr
    %higher = arith.divui %rest, %ten : i64
    %next = arith.select %is_point, %rest, %higher : i64
    scf.yield %next : i64
  }
  %end = llvm.getelementptr %start[%length] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  return %end : !llvm.ptr
}

func.func private @__arey_integer(%start: !llvm.ptr, %number: i64, %is_signed: i1, %least: i32) -> !llvm.ptr {
  %zero = arith.constant 0 : i64
  %none = arith.constant 0 : i32
  %minus = arith.constant 45 : i8
  %has_top_bit = arith.cmpi slt, %number, %zero : i64
  %is_negative = arith.andi %has_top_bit, %is_signed : i1
  %negated = arith.subi %zero, %number : i64
  %magnitude = arith.select %is_negative, %negated, %number : i64
  %at = func.call @__arey_byte(%start, %minus, %is_negative) : (!llvm.ptr, i8, i1) -> !llvm.ptr
  %end = func.call @__arey_digits(%at, %magnitude, %least, %none) : (!llvm.ptr, i64, i32, i32) -> !llvm.ptr
  return %end : !llvm.ptr
}

// A float, with as many significant digits as the power of ten %least has.
func.func private @__arey_float(%start: !llvm.ptr, %number: f64, %least: f64) -> !llvm.ptr {
  %zero = arith.constant 0 : i64
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %true = arith.constant true
  %minus = arith.constant 45 : i8
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %nothing = arith.constant 0.0 : f64
  %bits = arith.bitcast %number : f64 to i64
  %is_negative = arith.cmpi slt, %bits, %zero : i64
  %at = func.call @__arey_byte(%start, %minus, %is_negative) : (!llvm.ptr, i8, i1) -> !llvm.ptr
  %size = llvm.intr.fabs(%number) : (f64) -> f64
  %is_finite = arith.cmpf olt, %size, %infinity : f64
  cf.cond_br %is_finite, ^finite, ^word
^word:
  // The bytes of "nan" and of "inf".
  %nan = arith.constant 0x6E616E : i32
  %inf = arith.constant 0x666E69 : i32
  %is_nan = arith.cmpf uno, %size, %size : f64
  %word = arith.select %is_nan, %nan, %inf : i32
  llvm.store %word, %at {alignment = 1 : i64} : i32, !llvm.ptr
  %after_word = llvm.getelementptr %at[3] : (!llvm.ptr) -> !llvm.ptr, i8
  return %after_word : !llvm.ptr
^finite:
  %unit = arith.constant 1.0 : f64
  %is_zero = arith.cmpf oeq, %size, %nothing : f64
  cf.cond_br %is_zero, ^write(%zero, %none : i64, i32), ^scale(%size, %unit, %none : f64, f64, i32)

// Finds the exponent at which the digits are a whole number. Powers up to 1e22 are exact, so most numbers round once.
^scale(%base: f64, %power: f64, %exponent: i32):
  %ten = arith.constant 10.0 : f64
  %last_exact = arith.constant 1.0e22 : f64
  %shrinks = arith.cmpf oge, %size, %least : f64
  %smaller = arith.divf %base, %power : f64
  %larger = arith.mulf %base, %power : f64
  %scaled = arith.select %shrinks, %smaller, %larger : f64
  %limit = arith.mulf %least, %ten : f64
  %is_high = arith.cmpf oge, %scaled, %limit : f64
  %is_low = arith.cmpf olt, %scaled, %least : f64
  %goes_on = arith.select %shrinks, %is_high, %is_low : i1
  %restarts = arith.cmpf oeq, %power, %last_exact : f64
  %next_base = arith.select %restarts, %scaled, %base : f64
  %kept = arith.select %restarts, %unit, %power : f64
  %next_power = arith.mulf %kept, %ten : f64
  %up = arith.addi %exponent, %one : i32
  %down = arith.subi %exponent, %one : i32
  %next_exponent = arith.select %shrinks, %up, %down : i32
  cf.cond_br %goes_on, ^scale(%next_base, %next_power, %next_exponent : f64, f64, i32), ^round
^round:
  %rounded = llvm.intr.roundeven(%scaled) : (f64) -> f64
  %whole = arith.fptoui %rounded : f64 to i64
  cf.br ^trim(%whole, %exponent : i64, i32)
^trim(%untrimmed: i64, %shift: i32):
  %radix = arith.constant 10 : i64
  %last = arith.remui %untrimmed, %radix : i64
  %ends_in_zero = arith.cmpi eq, %last, %zero : i64
  %is_shifted = arith.cmpi ne, %shift, %none : i32
  %trims = arith.andi %ends_in_zero, %is_shifted : i1
  %trimmed = arith.divui %untrimmed, %radix : i64
  %next_shift = arith.addi %shift, %one : i32
  cf.cond_br %trims, ^trim(%trimmed, %next_shift : i64, i32), ^write(%untrimmed, %shift : i64, i32)

// The number is %digits * 10^%place.
^write(%digits: i64, %place: i32):
  %smallest_plain = arith.constant -4 : i32
  %letter = arith.constant 101 : i8
  %length = func.call @__arey_length(%digits) : (i64) -> i32
  %after_first = arith.subi %length, %one : i32
  %magnitude = arith.addi %place, %after_first : i32
  %is_huge = arith.cmpi sgt, %place, %none : i32
  %is_tiny = arith.cmpi slt, %magnitude, %smallest_plain : i32
  %has_exponent = arith.ori %is_huge, %is_tiny : i1
  %plain_fraction = arith.subi %none, %place : i32
  %fraction = arith.select %has_exponent, %after_first, %plain_fraction : i32
  %count = arith.addi %fraction, %one : i32
  %after_digits = func.call @__arey_digits(%at, %digits, %count, %fraction) : (!llvm.ptr, i64, i32, i32) -> !llvm.ptr
  cf.cond_br %has_exponent, ^exponent, ^done(%after_digits : !llvm.ptr)
^exponent:
  %after_letter = func.call @__arey_byte(%after_digits, %letter, %true) : (!llvm.ptr, i8, i1) -> !llvm.ptr
  %wide = arith.extsi %magnitude : i32 to i64
  %after_exponent = func.call @__arey_integer(%after_letter, %wide, %true, %one) : (!llvm.ptr, i64, i1, i32) -> !llvm.ptr
  cf.br ^done(%after_exponent : !llvm.ptr)
^done(%end: !llvm.ptr):
  return %end : !llvm.ptr
}
