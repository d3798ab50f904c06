//! Integer ops at the edges of each width.

use crate::sheet::Sheet;

const WIDTHS: [u32; 8] = [1, 8, 16, 24, 32, 48, 64, 128];

fn binary(sheet: &mut Sheet, width: u32, a: &str, b: &str) {
    let ty = format!("i{width}");
    for name in ["add", "sub", "mul", "and", "or", "xor"] {
        sheet.integer(width, format!("llvm.{name} {a}, {b} : {ty}"));
    }
    for name in ["slt", "ult", "eq"] {
        sheet.integer(1, format!("llvm.icmp \"{name}\" {a}, {b} : {ty}"));
    }
}

/// The ops whose right operand must be in some range.
fn restricted(sheet: &mut Sheet, width: u32, a: &str, amount: &str, divisor: &str) {
    for name in ["shl", "lshr", "ashr"] {
        sheet.integer(width, format!("llvm.{name} {a}, {amount} : i{width}"));
    }
    for name in ["udiv", "urem", "sdiv", "srem"].into_iter().take(if width == 1 { 2 } else { 4 }) {
        sheet.integer(width, format!("llvm.{name} {a}, {divisor} : i{width}"));
    }
}

fn intrinsics(sheet: &mut Sheet, width: u32, [a, b, c]: &[String; 3], amount: &str) {
    let ty = format!("i{width}");
    for name in ["sadd", "uadd", "ssub", "usub"] {
        sheet.integer(width, format!("llvm.intr.{name}.sat({a}, {b}) : ({ty}, {ty}) -> {ty}"));
    }
    for name in ["sshl", "ushl"] {
        sheet.integer(width, format!("llvm.intr.{name}.sat({a}, {amount}) : ({ty}, {ty}) -> {ty}"));
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        let pair = format!("!llvm.struct<({ty}, i1)>");
        let both = sheet.op(format!("\"llvm.intr.{name}.with.overflow\"({a}, {b}) : ({ty}, {ty}) -> {pair}"));
        sheet.integer(1, format!("llvm.extractvalue {both}[1] : {pair} // {name}"));
    }
    for name in ["absi", "ctlz", "cttz", "ctpop"] {
        sheet.integer(width, format!("math.{name} {a} : {ty}"));
    }
    for name in ["bitreverse", "bswap"].into_iter().take(if width.is_multiple_of(16) { 2 } else { 1 }) {
        sheet.integer(width, format!("llvm.intr.{name}({a}) : ({ty}) -> {ty}"));
    }
    for name in ["fshl", "fshr"] {
        sheet.integer(width, format!("llvm.intr.{name}({a}, {b}, {c}) : ({ty}, {ty}, {ty}) -> {ty}"));
    }
    sheet.integer(8, format!("llvm.intr.scmp({a}, {b}) : ({ty}, {ty}) -> i8"));
    for float in ["f16", "bf16", "f32", "f64"] {
        for name in ["sitofp", "uitofp"] {
            sheet.float(float, 0, format!("llvm.{name} {a} : {ty} to {float}"));
        }
    }
}

fn sheet(width: u32) -> Sheet {
    let top = 1u64 << (width.min(64) - 1);
    let edges =
        [0, 1, 2, 7, top - 1, top, top + 1, u64::MAX, u64::MAX - 2, 0x9e37_79b9_7f4a_7c15, 0x0101_0000_0101_0001];
    let (mut sheet, ty) = (Sheet::new(Sheet::pairs(&edges)), format!("i{width}"));
    let constant = |sheet: &mut Sheet, value: i64| {
        sheet.op(format!("llvm.mlir.constant({} : {ty}) : {ty}", if width == 1 { value & 1 } else { value }))
    };
    let mut operands = ["%a64", "%b64", "%c64"].map(|word| sheet.resize(word, 64, width));
    if width == 128 {
        let shift = constant(&mut sheet, 64);
        operands = [[0, 2], [2, 1], [1, 0]].map(|[high, low]| {
            let high = sheet.op(format!("llvm.shl {}, {shift} : {ty}", operands[high]));
            sheet.op(format!("llvm.or {high}, {} : {ty}", operands[low]))
        });
    }
    let [a, b, _] = &operands;
    let [zero, one, minus_one, minus_three, four, bits] =
        [0, 1, -1, -3, 4, width.into()].map(|value| constant(&mut sheet, value));
    let [near_a, near_b] = [(a, &minus_three), (b, &four)].map(|(x, k)| sheet.op(format!("llvm.add {x}, {k} : {ty}")));
    let amount = sheet.op(format!("llvm.urem {b}, {bits} : {ty}"));
    let [is_zero, is_minus_one] =
        [&zero, &minus_one].map(|bad| sheet.op(format!("llvm.icmp \"eq\" {b}, {bad} : {ty}")));
    let is_bad = sheet.op(format!("llvm.or {is_zero}, {is_minus_one} : i1"));
    let divisor = sheet.op(format!("llvm.select {is_bad}, {one}, {b} : i1, {ty}"));

    // Constants are folded as the instructions are written.
    for (left, right) in [(a, b), (&near_a, &near_b), (&near_a, &four), (&minus_one, b), (&minus_three, &four)] {
        binary(&mut sheet, width, left, right);
    }
    restricted(&mut sheet, width, a, &amount, &divisor);
    if width > 1 {
        [&near_a, &minus_three].into_iter().for_each(|left| restricted(&mut sheet, width, left, &four, &four));
    }
    for name in ["ne", "sle", "sgt", "sge", "ule", "ugt", "uge"] {
        sheet.integer(1, format!("llvm.icmp \"{name}\" {a}, {b} : {ty}"));
    }
    for name in ["minsi", "maxsi", "minui", "maxui"] {
        sheet.integer(width, format!("arith.{name} {a}, {b} : {ty}"));
    }
    for other in WIDTHS.into_iter().filter(|&other| other != width) {
        sheet.integer(
            other,
            format!("llvm.{} {near_a} : {ty} to i{other}", if other < width { "trunc" } else { "sext" }),
        );
    }
    if width <= 64 {
        intrinsics(&mut sheet, width, &operands, &amount);
    }
    sheet
}

pub fn sheets() -> impl Iterator<Item = Sheet> {
    WIDTHS.into_iter().map(sheet)
}

#[test]
fn integer_ops_give_what_the_cpu_gives() {
    sheets().for_each(|sheet| sheet.check(&["sm_61"]));
}
