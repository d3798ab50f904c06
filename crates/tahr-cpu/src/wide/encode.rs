//! Lays out blocks and constants, and encodes them.

use std::fmt::Write;

use iced_x86::{Code, Encoder, Formatter, GasFormatter, Instruction, Register};

use super::allocate::{Allocated, RealBlock};

/// The most instructions of a loop's header that are copied to its end, so that a round takes one jump.
const MAX_COPIED: usize = 6;
const LOOP_ALIGNMENT: usize = 32;
const CONSTANT_ALIGNMENT: usize = 64;

/// The recommended instructions that do nothing, of 1 to 8 bytes.
const NOPS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];

/// The function once over. No instruction's length depends on an address, so a second go has them all right.
#[derive(Default)]
struct Layout {
    bytes: Vec<u8>,
    /// Where each block starts, and then the constants.
    starts: Vec<u64>,
    instructions: Vec<Instruction>,
}

/// The header whose test a block repeats, in place of jumping back to it.
fn copied_header(blocks: &[RealBlock], position: usize) -> Option<&RealBlock> {
    let next = blocks[position].next.filter(|&next| next <= position && blocks[position].branch.is_none());
    Some(&blocks[next?]).filter(|header| header.branch.is_some() && header.instructions.len() <= MAX_COPIED)
}

impl Layout {
    fn new(function: &Allocated, starts: &[u64]) -> Option<Self> {
        let (blocks, mut layout, mut encoder) = (&function.blocks, Self::default(), Encoder::new(64));
        let repeated = |position| Some(copied_header(blocks, position)?.branch?.1);
        let loop_starts: Vec<_> = (0..blocks.len()).filter_map(repeated).collect();
        for (position, block) in blocks.iter().enumerate() {
            layout.align(if loop_starts.contains(&position) { LOOP_ALIGNMENT } else { 1 });
            layout.starts.push(layout.bytes.len() as u64);
            let header = copied_header(blocks, position);
            let (mut branch, mut next) = (header.unwrap_or(block).branch, header.unwrap_or(block).next);
            if let Some((jump, _)) = branch.filter(|branch| branch.1 == position + 1) {
                (branch, next) = (Some((jump.negate_condition_code(), next?)), Some(position + 1));
            }
            let onward = next.filter(|&next| next != position + 1).map(|next| (Code::Jmp_rel32_64, next));
            let jumps = branch.into_iter().chain(onward);
            let jumps = jumps.map(|(jump, target)| Instruction::with_branch(jump, starts[target]).ok());
            let straight = block.instructions.iter().chain(header.into_iter().flat_map(|header| &header.instructions));
            for instruction in straight.copied().map(Some).chain(jumps) {
                let mut instruction = instruction?;
                if instruction.memory_base() == Register::RIP {
                    instruction.set_memory_displacement64(starts[blocks.len()] + instruction.memory_displacement64());
                }
                instruction.set_ip(layout.bytes.len() as u64);
                let encoded = encoder.encode(&instruction, instruction.ip());
                debug_assert!(encoded.is_ok(), "{instruction}: {encoded:?}");
                encoded.ok()?;
                layout.bytes.extend(encoder.take_buffer());
                layout.instructions.push(instruction);
            }
        }
        layout.align(CONSTANT_ALIGNMENT);
        layout.starts.push(layout.bytes.len() as u64);
        layout.bytes.extend(function.constants);
        Some(layout)
    }

    fn align(&mut self, alignment: usize) {
        while !self.bytes.len().is_multiple_of(alignment) {
            let missing = alignment - self.bytes.len() % alignment;
            self.bytes.extend(NOPS[missing.min(NOPS.len()) - 1]);
        }
    }

    fn listing(&self, name: &str) -> String {
        let (mut text, mut formatter) = (format!("{name}:\n"), GasFormatter::new());
        let options = formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_uppercase_hex(false);
        options.set_branch_leading_zeros(false);
        for instruction in &self.instructions {
            _ = write!(text, "{:6x}  ", instruction.ip());
            formatter.format(instruction, &mut text);
            text.push('\n');
        }
        text
    }
}

/// The machine code, with a listing if it is given a name.
pub(super) fn encode(function: &Allocated, name: Option<&str>) -> Option<crate::codegen::Code> {
    let draft = Layout::new(function, &vec![0; function.blocks.len() + 1])?;
    let layout = Layout::new(function, &draft.starts)?;
    let listing = name.map(|name| layout.listing(name)).unwrap_or_default();
    let alignment = CONSTANT_ALIGNMENT as u64;
    Some(crate::codegen::Code { bytes: layout.bytes, alignment, listing, ..Default::default() })
}
