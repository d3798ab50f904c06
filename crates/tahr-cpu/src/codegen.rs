//! Runs Cranelift on one function.

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function, UserExternalNameRef, UserFuncName};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::{Context, FinalizedMachReloc, FinalizedRelocTarget};
use tahr_ir::{Diagnostic, Location, Result};

use crate::emit::{Machine, Reference, References};
use crate::wide::Extension;
use crate::{Options, Target, UnsupportedTarget};

/// The deepest nest of loops that is optimised.
const MAX_OPTIMIZED_DEPTH: usize = 32;

/// The text that is kept of each function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listing {
    None,
    Clif,
    /// Cranelift's own account of the machine instructions.
    Instructions,
}

/// A place in code that is to hold an address.
pub(crate) struct Relocation {
    pub offset: u32,
    pub kind: Reloc,
    pub target: Reference,
    pub addend: i64,
    /// The op that first needed the address.
    pub location: Location,
}

/// The machine code of one function.
#[derive(Default)]
pub(crate) struct Code {
    pub bytes: Vec<u8>,
    pub alignment: u64,
    pub relocations: Vec<Relocation>,
    pub listing: String,
    /// Where each line of a listing of instructions came from.
    pub origins: Vec<Option<Location>>,
}

/// Cranelift, set up for a target.
pub(crate) struct Generator {
    pub machine: Machine,
    /// Makes machine code, and leaves the order of instructions as it finds it.
    pub isa: OwnedTargetIsa,
    /// Optimises before that, if it was asked for.
    optimizer: Option<OwnedTargetIsa>,
    /// What loops over wide vectors are compiled to, if not by Cranelift.
    pub extension: Option<Extension>,
    pub listing: Listing,
}

impl Generator {
    pub fn new(
        target: &Target,
        options: &Options,
        position_independent: bool,
        listing: Listing,
    ) -> Result<Self, UnsupportedTarget> {
        // The verifier allows the tags of a listing only on calls.
        let isa = target.isa(false, position_independent, listing != Listing::Instructions)?;
        let optimizer = options.optimize.then(|| target.isa(true, position_independent, true)).transpose()?;
        let extension = target.extension(options.max_vector_bits).filter(|_| options.optimize);
        let machine = Machine { x86: target.is_x86(), has_fma: isa.has_native_fma() };
        Ok(Self { machine, isa, optimizer, extension, listing })
    }

    pub fn optimizes(&self) -> bool {
        self.optimizer.is_some()
    }

    pub fn compile(
        &self,
        name: &str,
        location: Location,
        (function, references): (Function, References),
    ) -> Result<Code> {
        let failed = |error: cranelift_codegen::CodegenError| {
            Diagnostic::error(location, format_args!("Cranelift cannot compile '{name}': {error:?}"))
        };
        let (mut context, control) = (Context::for_function(function), &mut ControlPlane::default());
        if !is_shallow(&mut context) {
            crate::tune::demote_to_frame(&mut context.func);
        } else if let Some(optimizer) = &self.optimizer {
            context.optimize(&**optimizer, control).map_err(failed)?;
            crate::tune::tune(&mut context);
        } else {
            crate::tune::copy_constants_to_users(&mut context.func);
        }
        let mut code = Code::default();
        if self.listing == Listing::Clif {
            context.func.name = UserFuncName::testcase(name);
            let legend =
                references.list.iter().enumerate().map(|(index, used)| format!("; u0:{index} is {}\n", used.0));
            code.listing = format!("{}{}", legend.collect::<String>(), context.func.display());
        }
        if self.listing == Listing::Instructions {
            context.set_disasm(true);
            crate::origins::tag(&mut context.func);
        }
        context.compile(&*self.isa, control).map_err(|error| failed(error.inner))?;
        let compiled = context.take_compiled_code().expect("it has just been compiled");
        let relocation = |reloc: &FinalizedMachReloc| {
            let (target, location) = match reloc.target {
                FinalizedRelocTarget::ExternalName(ExternalName::User(name)) => {
                    references.list[context.func.params.user_named_funcs()[name].index as usize].clone()
                }
                FinalizedRelocTarget::ExternalName(ExternalName::LibCall(call)) => {
                    (Reference::Symbol(tahr_ir::intern(&cranelift_module::default_libcall_names()(call))), location)
                }
                _ => unreachable!("the translation names nothing else"),
            };
            Relocation { offset: reloc.offset, kind: reloc.kind, target, addend: reloc.addend, location }
        };
        code.relocations = compiled.buffer.relocs().iter().map(relocation).collect();
        code.alignment = compiled.buffer.alignment.max(self.isa.function_alignment().preferred).into();
        code.bytes = compiled.code_buffer().to_vec();
        if let Some(instructions) = &compiled.vcode {
            let listing = format!("{name}:\n{}", tidy(instructions, &context.func, &references));
            (code.listing, code.origins) = references.origins.untag(&listing);
        }
        Ok(code)
    }
}

/// Whether the loops nest little enough for the optimiser, which takes the square of their depth for each instruction.
fn is_shallow(context: &mut Context) -> bool {
    context.flowgraph();
    context.compute_loop_analysis();
    context.func.layout.blocks().all(|block| context.loop_analysis.loop_level(block).level() <= MAX_OPTIMIZED_DEPTH)
}

/// Cranelift's listing without its notes to itself, and with names in place of their numbers.
fn tidy(listing: &str, function: &Function, references: &References) -> String {
    let name_of = |line: &str| {
        let (before, rest) = line.split_once("userextname")?;
        let (number, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit())?);
        let name = function.params.user_named_funcs().get(UserExternalNameRef::from_u32(number.parse().ok()?))?;
        let (before, after) = (before.trim_end_matches("User("), after.trim_start_matches(')'));
        Some(format!("{before}{}{after}\n", references.list[name.index as usize].0))
    };
    let mut is_in_note = false;
    let lines = listing.lines().filter(|line| {
        // A tag goes with the line before it.
        if crate::origins::tag_in(line).is_none() {
            is_in_note = matches!(line.split_whitespace().next(), Some("unwind" | "uninit"));
        }
        !is_in_note
    });
    lines.map(|line| name_of(line).unwrap_or_else(|| format!("{line}\n"))).collect()
}

/// The code of [`Reference::VariadicThunk`]: `mov al, 8`, then `jmp [rsp + 8 + offset]`.
pub(crate) fn variadic_thunk(offset: u32) -> Code {
    let bytes = [&[0xb0, 0x08, 0xff, 0xa4, 0x24][..], &(offset + 8).to_le_bytes()].concat();
    Code { bytes, alignment: 16, ..Code::default() }
}
