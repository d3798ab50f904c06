//! Finds the encoding of a mnemonic that takes some operands, in iced-x86's tables.

use std::sync::LazyLock;

use iced_x86::{Code, EncodingKind, Mnemonic, OpCodeOperandKind as Kind};
use rustc_hash::FxHashMap;

use super::Extension;
use super::code::{Bank, Operand, Step};

static FORMS: LazyLock<FxHashMap<Mnemonic, Vec<Code>>> = LazyLock::new(|| {
    let mut forms = FxHashMap::<_, Vec<_>>::default();
    Code::values().for_each(|code| forms.entry(code.mnemonic()).or_default().push(code));
    forms
});

/// The register that may stand in a place, and whether memory may.
fn admits(kind: Kind) -> (Option<Bank>, bool) {
    match kind {
        Kind::r32_reg | Kind::r32_rm | Kind::r32_opcode | Kind::r32_vvvv => (Some(Bank::Word32), false),
        Kind::r64_reg | Kind::r64_rm | Kind::r64_opcode | Kind::r64_vvvv => (Some(Bank::Word64), false),
        Kind::xmm_reg | Kind::xmm_rm | Kind::xmm_vvvv | Kind::xmm_is4 => (Some(Bank::Xmm), false),
        Kind::ymm_reg | Kind::ymm_rm | Kind::ymm_vvvv | Kind::ymm_is4 => (Some(Bank::Ymm), false),
        Kind::zmm_reg | Kind::zmm_rm | Kind::zmm_vvvv => (Some(Bank::Zmm), false),
        Kind::k_reg | Kind::k_rm | Kind::k_vvvv => (Some(Bank::Mask), false),
        Kind::r32_or_mem => (Some(Bank::Word32), true),
        Kind::r64_or_mem => (Some(Bank::Word64), true),
        Kind::xmm_or_mem => (Some(Bank::Xmm), true),
        Kind::ymm_or_mem => (Some(Bank::Ymm), true),
        Kind::zmm_or_mem => (Some(Bank::Zmm), true),
        Kind::k_or_mem => (Some(Bank::Mask), true),
        _ => (None, kind == Kind::mem),
    }
}

fn bank(operand: &Operand) -> Option<Bank> {
    match *operand {
        Operand::Result(bank) => Some(bank),
        Operand::Reg(register) => Some(register.bank),
        _ => None,
    }
}

fn fits(kind: Kind, operand: &Operand) -> bool {
    match (*operand, kind) {
        (Operand::Immediate(value), Kind::imm8) => u8::try_from(value).is_ok(),
        (Operand::Immediate(value), Kind::imm32 | Kind::imm32sex64) => i32::try_from(value).is_ok(),
        (Operand::Immediate(_), _) => kind == Kind::imm64,
        (Operand::Memory(_) | Operand::Constant(_), _) => admits(kind).1,
        _ => admits(kind).0 == bank(operand),
    }
}

impl Step {
    /// The instruction, if the extension has it. The registers must say how much memory is meant.
    pub fn new(extension: Extension, mnemonic: Mnemonic, operands: &[Operand]) -> Option<Self> {
        let has_vectors = operands.iter().filter_map(bank).any(|bank| bank.class() == Bank::Xmm.class());
        let has_masks = operands.iter().any(|operand| bank(operand) == Some(Bank::Mask));
        let is_encodable = |encoding| match encoding {
            // Only EVEX reaches the upper 16 vector registers.
            _ if has_vectors && extension == Extension::Avx512 => encoding == EncodingKind::EVEX,
            EncodingKind::VEX => !has_masks || extension == Extension::Avx512,
            _ => encoding == EncodingKind::Legacy,
        };
        let takes_operands = |code: &&Code| {
            let (form, kinds) = (code.op_code(), code.op_code().op_kinds());
            let all_fit = kinds.len() == operands.len() && kinds.iter().zip(operands).all(|(&kind, it)| fits(kind, it));
            all_fit && form.mode64() && is_encodable(form.encoding())
        };
        let code = *FORMS.get(&mnemonic)?.iter().find(takes_operands)?;
        Some(Self { code, operands: operands.into(), mask: None })
    }
}
