//! Object files and listings.

use cranelift_object::{ObjectBuilder, ObjectModule};
use tahr_ir::{Diagnostics, Location, Module};

use crate::codegen::{Generator, Listing};
use crate::link::Linker;
use crate::program::Program;
use crate::{Options, Target, general_error, support};

pub(crate) fn generator(target: &Target, options: &Options, listing: Listing) -> Result<Generator, Diagnostics> {
    Generator::new(target, options, true, listing).map_err(general_error)
}

pub(crate) fn write_object(program: &Program, generator: &Generator) -> Result<Vec<u8>, Diagnostics> {
    let builder = ObjectBuilder::new(generator.isa.clone(), "tahr", cranelift_module::default_libcall_names());
    let mut object = ObjectModule::new(builder.map_err(general_error)?);
    let mut linker = Linker::link(&mut object, program).map_err(general_error)?;
    let first = program.fillers.iter().copied().chain(program.constructors.iter().map(|function| function.0));
    linker.list_in_section(".init_array", first).map_err(general_error)?;
    // The loader reads this list from its end.
    let last = program.destructors.iter().rev().map(|function| function.0);
    linker.list_in_section(".fini_array", last).map_err(general_error)?;
    object.finish().emit().map_err(general_error)
}

/// A position-independent ELF object.
///
/// It links with the C library alone, having weak definitions of the runtime's simpler functions where it needs them.
pub fn emit_object(module: &Module, target: &Target, options: &Options) -> Result<Vec<u8>, Diagnostics> {
    let generator = generator(target, options, Listing::None)?;
    let mut program = Program::compile(module, &generator)?;
    support::add_fallbacks(&mut program, &generator)?;
    write_object(&program, &generator)
}

fn list(module: &Module, target: &Target, options: &Options, listing: Listing) -> Result<String, Diagnostics> {
    let program = Program::compile(module, &generator(target, options, listing)?)?;
    Ok(program.functions.into_iter().map(|function| function.code.listing).collect::<Vec<_>>().join("\n"))
}

/// The machine instructions of every function. The listing is for people; an assembler cannot read it.
pub fn emit_assembly(module: &Module, target: &Target, options: &Options) -> Result<String, Diagnostics> {
    list(module, target, options, Listing::Instructions)
}

/// The text of [`emit_assembly`], and for each of its lines the location of the op that it came from, if that is known.
pub fn emit_assembly_with_origins(
    module: &Module,
    target: &Target,
    options: &Options,
) -> Result<(String, Vec<Option<Location>>), Diagnostics> {
    let program = Program::compile(module, &generator(target, options, Listing::Instructions)?)?;
    let (mut listings, mut origins) = (Vec::new(), Vec::new());
    for mut code in program.functions.into_iter().map(|function| function.code) {
        // One more for the empty line between functions.
        code.origins.resize(code.listing.lines().count() + 1, None);
        origins.append(&mut code.origins);
        listings.push(code.listing);
    }
    origins.pop();
    Ok((listings.join("\n"), origins))
}

/// Cranelift's IR of every function, as the code generator gets it.
pub fn emit_clif(module: &Module, target: &Target, options: &Options) -> Result<String, Diagnostics> {
    list(module, target, options, Listing::Clif)
}
