//! Calls of functions, of intrinsics by name and of assembly.

use std::ops::Range;

use tahr_ir::interfaces::{self, Branch, DynamicEffects};
use tahr_ir::{Attr, DenseI32, FlatSymbol, Ir, LocationKind, Op, Property, Result, SymbolTables, Type, Value, ensure};

use super::attrs::rules::{ACCESS_GROUPS, ALIAS_SCOPES, DICTIONARIES, MEMORY_EFFECTS, STRINGS, TBAA_TAGS};
use super::attrs::{AsmDialect, schemas};
use super::call_syntax::{parse_call, parse_intrinsic, print_call, print_intrinsic};
use super::types::constraints::VALUE;
use super::unwinding::Landingpad;
use super::{CConv, DIALECT, FastMath, Func, FuncType, TailCallKind, is_ptr};
use crate::segments;

tahr_ir::ops! {
    family Calling {
        results: { returned?: VALUE },
        properties: {
            op_bundle_sizes: DenseI32 = DenseI32::default(), op_bundle_tags?: &'static [Attr] where STRINGS,
            arg_attrs?: &'static [Attr] where DICTIONARIES, res_attrs?: &'static [Attr] where DICTIONARIES,
        },
    }
    family OfFunction: Calling {
        operands: { callee_operands*: VALUE },
        properties: { callee?: FlatSymbol, var_callee_type?: &'static FuncType, CConv: CConv = CConv::C },
        parse: parse_call,
        print: print_call,
    }

    /// Calls the function `callee`, or without one the pointer that is the first operand. A call of a variadic
    /// function states its type in `var_callee_type`. [`call`](super::call) and its kin build it.
    ///
    /// ```mlir
    /// %y = llvm.call @sqrt(%x) : (f64) -> f64
    /// %z = llvm.call %pointer(%x) : !llvm.ptr, (f64) -> f64
    /// ```
    op Call = "llvm.call": OfFunction {
        operands: { op_bundle_operands*: VALUE },
        properties: {
            fastmathFlags: FastMath = FastMath::NONE, TailCallKind: TailCallKind = TailCallKind::None,
            memory_effects?: Attr where MEMORY_EFFECTS, convergent?: (), no_unwind?: (), will_return?: (),
            no_inline?: (), always_inline?: (), inline_hint?: (), access_groups?: Attr where ACCESS_GROUPS,
            alias_scopes?: Attr where ALIAS_SCOPES, noalias_scopes?: Attr where ALIAS_SCOPES,
            tbaa?: Attr where TBAA_TAGS,
        },
        interfaces: [interfaces::Call { callee: |op, ir| op.attr(ir, "callee"), arguments: argument_range }],
        verify: verify_call,
        verify_symbols: verify_callee,
    }
    /// A call that goes on in `normalDest`, or in `unwindDest` if an exception comes through it.
    ///
    /// ```mlir
    /// llvm.invoke @may_throw(%x) to ^first unwind ^second : (i32) -> ()
    /// ```
    op Invoke = "llvm.invoke": OfFunction {
        operands: { normalDestOperands*: VALUE, unwindDestOperands*: VALUE, op_bundle_operands*: VALUE },
        successors: { normalDest, unwindDest },
        properties: { branch_weights?: DenseI32 },
        traits: [Terminator],
        interfaces: [Branch { taken: |_, _, _| None, ..Branch::CONDITIONAL }],
        verify: verify_invoke,
    }
    /// Calls one of LLVM's intrinsics by its name.
    ///
    /// ```mlir
    /// %larger = llvm.call_intrinsic "llvm.smax"(%x, %y) : (i32, i32) -> i32
    /// ```
    op CallIntrinsic = "llvm.call_intrinsic": Calling {
        operands: { args*: VALUE, op_bundle_operands*: VALUE },
        properties: { intrin: &'static str, fastmathFlags: FastMath = FastMath::NONE },
        parse: parse_intrinsic,
        print: print_intrinsic,
        verify: verify_intrinsic,
    }
    /// Assembly for the target, with LLVM's constraints on its operands.
    op InlineAsm = "llvm.inline_asm" {
        operands: { inputs*: VALUE },
        results: { res?: VALUE },
        properties: {
            asm_string: &'static [u8], constraints: &'static str, has_side_effects?: (), is_align_stack?: (),
            tail_call_kind: TailCallKind = TailCallKind::None, asm_dialect?: AsmDialect,
            operand_attrs?: &'static [Attr],
        },
        interfaces: [DynamicEffects(assembly_effects)],
        format: "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
                 (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)?
                 (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints operands
                 `:` functional-type(operands, results)",
        verify: verify_assembly,
    }
}

impl Call {
    /// The pointer that an indirect call calls.
    pub fn target(self, ir: &Ir) -> Option<Value> {
        self.callee_operands(ir).first().copied().filter(|_| self.callee(ir).is_none())
    }

    /// The values that the function gets.
    pub fn arguments(self, ir: &Ir) -> &[Value] {
        &self.operands(ir)[argument_range(*self, ir)]
    }
}

/// Which operands of a call or an invocation are the arguments.
pub(super) fn argument_range(op: Op, ir: &Ir) -> Range<usize> {
    let end = op.operand_range(ir, 0).end;
    usize::from(op.attr(ir, "callee").is_none()).min(end)..end
}

/// Checks the operand bundles, which are an op's last named operand.
pub(super) fn verify_bundles(op: Op, ir: &Ir) -> Result {
    let count = op.attr(ir, "op_bundle_tags").and_then(Attr::as_array).map_or(0, <[_]>::len);
    segments::verify(op, ir, "op_bundle_sizes", op.operand_group(ir, op.def(ir).operands.len() - 1), count)
}

fn verify_call(op: Op, ir: &Ir) -> Result {
    if op.attr(ir, "callee").is_none() {
        let is_pointer = op.operand_group(ir, 0).first().is_some_and(|target| is_ptr(target.ty(ir)));
        ensure!(is_pointer, op, ir, "needs a 'callee', or a pointer as its first operand");
    }
    if let Some(ty) = op.attr(ir, "var_callee_type").and_then(<&FuncType>::from_attr) {
        ensure!(ty.variadic, op, ir, "has a 'var_callee_type' that is not variadic");
        verify_fit(op, ir, ty)?;
    }
    verify_bundles(op, ir)
}

fn verify_fit(op: Op, ir: &Ir, callee: &FuncType) -> Result {
    let found = ir.types(&op.operands(ir)[argument_range(op, ir)]);
    let fits = if callee.variadic { found.starts_with(&callee.params) } else { found == callee.params };
    let ty = || Type::from(callee.clone());
    ensure!(fits, op, ir, "passes {found:?} to a function of type {}", ty());
    let results = ir.types(op.results(ir));
    ensure!(results == callee.result.as_slice(), op, ir, "expects {results:?} from a function of type {}", ty());
    Ok(())
}

fn verify_callee(op: Call, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let Some(FlatSymbol(name)) = op.callee(ir) else { return Ok(()) };
    let callee = super::symbols::find(*op, ir, tables, name)?;
    let ty = ["function_type", "i_func_type", "alias_type"].into_iter().find_map(|property| callee.attr(ir, property));
    let ty = ty.and_then(<&FuncType>::from_attr);
    let ty = ty.ok_or_else(|| op.error(ir, format_args!("calls @{name}, which is a '{}'", callee.name(ir))))?;
    ensure!(!ty.variadic || op.var_callee_type(ir).is_some(), op, ir, "needs 'vararg(...)', as @{name} is variadic");
    if op.location(ir) == tahr_ir::Location::unknown()
        && callee.cast::<Func>(ir).is_some_and(|f| !f.body(ir).is_empty(ir))
    {
        let caller = op.ancestors(ir).find(|around| around.is::<Func>(ir));
        let both = has_subprogram(callee, ir) && caller.is_some_and(|caller| has_subprogram(caller, ir));
        ensure!(!both, op, ir, "needs a location, as it joins two functions with debug information");
    }
    verify_fit(*op, ir, ty)
}

fn has_subprogram(function: Op, ir: &Ir) -> bool {
    matches!(function.location(ir).kind(), LocationKind::Fused(_, Some(scope)) if schemas::DI_SUBPROGRAM.has(*scope))
}

fn verify_invoke(op: Invoke, ir: &Ir) -> Result {
    verify_call(*op, ir)?;
    let lands = op.unwind_dest(ir).first(ir).is_some_and(|first| first.is::<Landingpad>(ir));
    ensure!(lands, op, ir, "must unwind to a block that starts with 'llvm.landingpad'");
    super::control::verify_weights(*op, ir)
}

fn verify_intrinsic(op: CallIntrinsic, ir: &Ir) -> Result {
    ensure!(op.intrin(ir).starts_with("llvm."), op, ir, "needs a name that starts with 'llvm.'");
    verify_bundles(*op, ir)
}

/// Assembly that is not marked may still reach memory through a pointer or by a constraint.
fn assembly_effects(op: Op, ir: &Ir) -> Option<Vec<tahr_ir::Effect>> {
    let op = op.cast::<InlineAsm>(ir)?;
    let reaches_memory =
        op.constraints(ir).contains(['m', '*']) || op.inputs(ir).iter().any(|input| is_ptr(input.ty(ir)));
    (!op.has_side_effects(ir) && !reaches_memory).then(Vec::new)
}

fn verify_assembly(op: InlineAsm, ir: &Ir) -> Result {
    ensure!(op.tail_call_kind(ir) != TailCallKind::MustTail, op, ir, "cannot be a 'musttail' call");
    Ok(())
}
