//! Calls of functions, intrinsics and assembly.

use tahr_dialects::llvm::{self, AsmDialect, Call, CallIntrinsic, InlineAsm, TailCallKind};
use tahr_ir::{Attr, Op, Value, function};

use crate::function::Body;
use crate::spelling::{self, marks, word_if};
use crate::{Emitter, Text};

/// The attributes of parameters that are spelled as in the dialect, without `llvm.`.
const PARAMETER_ATTRIBUTES: &[&str] = &[
    "align",
    "byref",
    "byval",
    "dereferenceable",
    "dereferenceable_or_null",
    "elementtype",
    "inalloca",
    "inreg",
    "nest",
    "noalias",
    "nofree",
    "nonnull",
    "noundef",
    "readnone",
    "readonly",
    "returned",
    "signext",
    "sret",
    "writeonly",
    "zeroext",
];

/// The properties that an intrinsic takes as further arguments, in their order.
const IMMEDIATES: &[&str] = &[
    "is_zero_poison",
    "is_int_min_poison",
    "bit",
    "len",
    "isVolatile",
    "rw",
    "hint",
    "cache",
    "rows",
    "columns",
    "lhs_rows",
    "lhs_columns",
    "rhs_columns",
    "pos",
    "prob",
    "failureKind",
];

/// How the names start of the intrinsics that only carry information, and have no result.
const NOTES: &[&str] = &["dbg.", "experimental.noalias.", "invariant.end"];

/// How the names start of those whose arguments do not follow the pattern.
const IRREGULAR: &[&str] = &["experimental.constrained.", "invariant.start", "ssa.copy"];

impl Emitter<'_> {
    /// What a dictionary of `arg_attrs` or `res_attrs` says, each word after a space.
    pub fn parameter_attributes(&mut self, dictionary: Option<Attr>) -> Text {
        let mut text = String::new();
        for &(name, value) in dictionary.and_then(Attr::as_dictionary).unwrap_or_default() {
            let name = name.strip_prefix("llvm.").unwrap_or(name);
            text += &match (value.as_type(), value.as_i64()) {
                _ if !PARAMETER_ATTRIBUTES.contains(&name) => continue,
                (Some(ty), _) => format!(" {name}({})", self.ty(ty)?),
                (_, Some(number)) => format!(" {name}({number})"),
                _ => format!(" {name}"),
            };
        }
        Ok(text)
    }

    /// A number with its type.
    pub fn immediate(&mut self, attr: Attr) -> Text {
        let ty = attr.ty().ok_or_else(|| format!("needs a number, not {attr}"))?;
        let constant = self.constant_from(attr, ty)?;
        Ok(format!("{} {}", self.ty(ty)?, self.constant(&constant, ty)?))
    }
}

impl Body<'_, '_> {
    /// The line for `op`, or none if it needs none; but nothing at all if it is no call.
    pub fn call(&mut self, op: Op) -> Option<Result<Option<String>, String>> {
        let ir = self.ir;
        let line = if let Some(name) = op.name(ir).strip_prefix("llvm.intr.") {
            let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
            match is_among(NOTES) {
                true => return Some(Ok(None)),
                false => (!is_among(IRREGULAR)).then(|| self.intrinsic(op, name))?,
            }
        } else if op.attr(ir, "op_bundle_tags").and_then(Attr::as_array).is_some_and(|tags| !tags.is_empty()) {
            Err("has operand bundles, which cannot be written as LLVM IR here".into())
        } else if let Some(call) = op.cast::<CallIntrinsic>(ir) {
            let arguments = self.arguments(op, call.args(ir), "arg_attrs");
            arguments.and_then(|arguments| self.plain_call(op, &spelling::name('@', call.intrin(ir)), &arguments))
        } else if let Some(assembly) = op.cast::<InlineAsm>(ir) {
            self.assembly(assembly)
        } else {
            self.function_call(op.cast(ir)?)
        };
        Some(line.map(Some))
    }

    /// Each value with its type, and with the attributes that the op has for it in `list`.
    fn arguments(&mut self, op: Op, values: &[Value], list: &str) -> Result<Vec<String>, String> {
        let argument = |(position, &value): (usize, &Value)| {
            let attributes = self.emitter.parameter_attributes(function::attributes_at(op, self.ir, list, position))?;
            Ok(format!("{}{attributes} {}", self.emitter.ty(value.ty(self.ir))?, self.value(value)))
        };
        values.iter().enumerate().map(argument).collect()
    }

    fn plain_call(&mut self, op: Op, callee: &str, arguments: &[String]) -> Text {
        Ok(format!("call{} {} {callee}({})", spelling::flags(op, self.ir), self.result_type(op)?, arguments.join(", ")))
    }

    fn function_call(&mut self, op: Call) -> Text {
        let ir = self.ir;
        let ty = match op.var_callee_type(ir) {
            Some(variadic) => self.emitter.function_type(variadic)?,
            None => self.result_type(*op)?,
        };
        let (callee, space) = match op.target(ir) {
            Some(pointer) => (self.value(pointer).into(), llvm::address_space(pointer.ty(ir))),
            None => (spelling::name('@', op.callee(ir).map_or("", |callee| callee.0)), None),
        };
        let words = [
            word_if(op.tail_call_kind(ir) != TailCallKind::None, op.tail_call_kind(ir).word()),
            format!(" call{}{}", spelling::flags(*op, ir), spelling::convention(*op, ir)),
            self.emitter.parameter_attributes(function::attributes_at(*op, ir, "res_attrs", 0))?,
            spelling::address_space(space.unwrap_or(0)),
            format!(" {ty} {callee}({})", self.arguments(*op, op.arguments(ir), "arg_attrs")?.join(", ")),
            marks(
                *op,
                ir,
                &[("convergent", "convergent"), ("no_inline", "noinline"), ("always_inline", "alwaysinline")],
            ),
        ];
        Ok(words.concat().split_off(1))
    }

    fn assembly(&mut self, op: InlineAsm) -> Text {
        let ir = self.ir;
        let words = marks(*op, ir, &[("has_side_effects", "sideeffect"), ("is_align_stack", "alignstack")])
            + &word_if(op.asm_dialect(ir) == Some(AsmDialect::Intel), "inteldialect");
        let [text, constraints] = [op.asm_string(ir), op.constraints(ir).as_bytes()].map(spelling::string);
        let arguments = self.arguments(*op, op.inputs(ir), "operand_attrs")?;
        self.plain_call(*op, &format!("asm{words} {text}, {constraints}"), &arguments)
    }

    fn intrinsic(&mut self, op: Op, name: &str) -> Text {
        let ir = self.ir;
        // The operands after an assumption's condition are bundles of further hints.
        let operands = if name == "assume" { &op.operands(ir)[..1] } else { op.operands(ir) };
        let mut arguments = self.arguments(op, operands, "arg_attrs")?;
        let is_read = matches!(name, "masked.load" | "masked.gather");
        if is_read || matches!(name, "masked.store" | "masked.scatter") {
            let (position, alignment) = (usize::from(!is_read), spelling::alignment(op, ir, " ")?);
            let address = operands[position];
            arguments[position] = format!("{}{alignment} {}", self.emitter.ty(address.ty(ir))?, self.value(address));
            if is_read && operands.len() == 2 {
                arguments.push(format!("{} poison", self.result_type(op)?));
            }
        }
        for slot in IMMEDIATES.iter().filter_map(|name| op.def(ir).property_slot(name)) {
            arguments.extend(op.properties(ir)[slot].map(|attr| self.emitter.immediate(attr)).transpose()?);
        }
        let name = match name {
            "vastart" => "va_start",
            "vacopy" => "va_copy",
            "vaend" => "va_end",
            _ => name,
        };
        self.plain_call(op, &format!("@llvm.{name}"), &arguments)
    }
}
