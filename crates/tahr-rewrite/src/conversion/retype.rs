//! Converting the ops that only hand values on, by changing their types in place.

use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::interfaces::{Branch, Call, Loop, RegionFlow};
use tahr_ir::{Attr, Builder, Context, DialectDef, InsertPoint, Op, OpDef, Traits, Type};

use super::{Conversion, Converter};

impl Conversion<'_> {
    /// Keeps these ops, but converts the types of their operands, results and block arguments, and a function's
    /// signature. It suits ops that do the same for any type. An op is passed over if one of its types becomes several.
    pub fn retype(&mut self, ops: impl IntoIterator<Item = &'static OpDef>) -> &mut Self {
        ops.into_iter().fold(self, |conversion, def| conversion.add_for(def, retype))
    }

    /// [Retypes](Self::retype) the functions, calls, branches, loops, conditionals and terminators of all dialects, so that a
    /// converted type can flow through a whole program. Patterns that were added before go first.
    pub fn retype_control_flow(&mut self, context: &Context) -> &mut Self {
        let is_control_flow = |def: &&OpDef| {
            [Traits::FunctionLike, Traits::Terminator].iter().any(|&wanted| def.traits.contains(wanted))
                || def.interface::<Call>().is_some()
                || def.interface::<Branch>().is_some()
                || def.interface::<Loop>().is_some()
                || def.interface::<RegionFlow>().is_some()
        };
        self.retype(context.dialects().flat_map(DialectDef::all_ops).filter(is_control_flow))
    }
}

fn retype(op: Op, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let blocks: Vec<_> = op.regions(b).iter().flat_map(|region| region.blocks(b)).collect();
    let values = op.operands(b).iter().chain(op.results(b)).chain(blocks.iter().flat_map(|block| block.arguments(b)));
    let signature = op.has(b, Traits::FunctionLike).then(|| op.attr(b, "function_type")?.as_type()?.as_function());
    let signature = signature.flatten();
    let declared = signature.iter().flat_map(|function| function.inputs.iter().chain(&function.results)).copied();
    let mut changes = false;
    for ty in values.map(|value| value.ty(b)).chain(declared) {
        changes |= c.ty(ty)? != ty;
    }
    changes.then_some(())?;

    // Every type converts, so nothing below fails.
    if let Some(function) = signature {
        let mut convert = |types: &[Type]| types.iter().map(|&ty| c.ty(ty)).collect::<Option<Vec<_>>>();
        let converted = Type::function(&convert(&function.inputs)?, &convert(&function.results)?);
        b.set_attr(op, "function_type", Some(Attr::from(converted)));
    }
    for (position, operand) in c.operands(b, op)?.into_iter().enumerate() {
        b.set_operand(op, position, operand);
    }
    blocks.into_iter().try_for_each(|block| c.convert_arguments(b, block))?;
    let after = InsertPoint::after(b, op);
    for position in 0..op.results(b).len() {
        let result = op.results(b)[position];
        let (old, new) = (result.ty(b), c.ty(result.ty(b))?);
        if old != new {
            let cast = UnrealizedCast::build(&mut b.at(after), &[old], &[result]);
            let as_before = cast.result(b);
            b.replace_uses_if(result, as_before, |_, used| used.user != *cast);
            b.set_type(result, new);
        }
    }
    Some(())
}
