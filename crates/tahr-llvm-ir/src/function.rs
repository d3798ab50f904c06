//! Functions: their signatures, blocks and branches.
//!
//! A block's arguments become phis. A phi tells its inputs apart by the block that they come from, so when one branch
//! has several edges to a block with arguments, each edge after the first passes through a block of its own.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::llvm::{Br, CondBr, Func, Switch};
use tahr_ir::{Attr, Block, Ir, Op, Result, Value, function};

use crate::spelling::{self, marks, word_if};
use crate::{Emitter, Text};

/// A longer constant gets a name, so that it is not spelled out at each use.
const MAX_INLINE_BYTES: usize = 256;

const FUNCTION_MARKS: [(&str, &str); 7] = [
    ("always_inline", "alwaysinline"),
    ("convergent", "convergent"),
    ("inline_hint", "inlinehint"),
    ("no_inline", "noinline"),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("will_return", "willreturn"),
];

/// The function being written.
pub struct Body<'e, 'a> {
    pub emitter: &'e mut Emitter<'a>,
    pub ir: &'a Ir,
    /// The name of each value, or the text of a constant.
    values: FxHashMap<Value, String>,
    named: usize,
    long_constants: FxHashMap<Value, String>,
    labels: FxHashMap<Block, String>,
    /// For each block, the label that each edge comes from and the values that it brings.
    incoming: FxHashMap<Block, Vec<(String, &'a [Value])>>,
}

/// A way out of a block.
struct Edge<'a> {
    target: Block,
    values: &'a [Value],
    /// The label of the block that it passes through, if it needs one.
    detour: Option<String>,
}

impl<'a> Emitter<'a> {
    pub fn function(&mut self, op: Func) -> Result<String> {
        let (ir, blame) = (self.ir, self.blame(*op));
        let reachable: FxHashSet<_> = op.body(ir).reverse_post_order(ir).into_iter().collect();
        let blocks: Vec<_> = op.body(ir).blocks(ir).filter(|block| reachable.contains(block)).collect();
        let labels = blocks.iter().enumerate().map(|(number, &block)| (block, format!("b{number}"))).collect();
        let (values, long_constants, incoming) = Default::default();
        let mut body = Body { emitter: self, ir, values, named: 0, long_constants, labels, incoming };
        blocks.iter().try_for_each(|&block| body.prepare(block))?;
        let mut text = format!("\n{}", body.signature(op).map_err(blame)?);
        if !blocks.is_empty() {
            text += " {\n";
            blocks.iter().try_for_each(|&block| body.write_block(&mut text, block))?;
            text += "}";
        }
        Ok(text + "\n")
    }
}

impl<'a> Body<'_, 'a> {
    pub fn value(&self, value: Value) -> &str {
        &self.values[&value]
    }

    /// `i32 %v1`.
    pub fn typed(&mut self, value: Value) -> Text {
        Ok(format!("{} {}", self.emitter.ty(value.ty(self.ir))?, self.value(value)))
    }

    /// `i32 %v1, ptr %v2`.
    pub fn all_typed(&mut self, values: &[Value]) -> Text {
        Ok(values.iter().map(|&value| self.typed(value)).collect::<Result<Vec<_>, _>>()?.join(", "))
    }

    fn name(&mut self, value: Value) {
        self.values.insert(value, format!("%v{}", self.named));
        self.named += 1;
    }

    /// Names the block's values and notes its edges, since a use may be written before its definition.
    fn prepare(&mut self, block: Block) -> Result {
        let ir = self.ir;
        block.arguments(ir).iter().for_each(|&argument| self.name(argument));
        for op in block.ops(ir) {
            op.results(ir)
                .iter()
                .try_for_each(|&result| self.prepare_result(result))
                .map_err(self.emitter.blame(op))?;
        }
        for edge in self.edges(block) {
            let source = edge.detour.unwrap_or_else(|| self.labels[&block].clone());
            self.incoming.entry(edge.target).or_default().push((source, edge.values));
        }
        Ok(())
    }

    fn prepare_result(&mut self, result: Value) -> Result<(), String> {
        let ty = result.ty(self.ir);
        let constant =
            self.emitter.constant_attr(result).map(|attr| self.emitter.constant_from(attr, ty)).transpose()?;
        match constant.map(|constant| self.emitter.constant(&constant, ty)).transpose()? {
            Some(text) if text.len() <= MAX_INLINE_BYTES => _ = self.values.insert(result, text),
            long => {
                self.long_constants.extend(long.map(|text| (result, text)));
                self.name(result);
            }
        }
        Ok(())
    }

    fn edges(&self, block: Block) -> Vec<Edge<'a>> {
        let (ir, mut seen) = (self.ir, FxHashSet::default());
        let Some(branch) = block.last(ir) else { return Vec::new() };
        let passed = branch.all_successor_operands(ir);
        let edge = |(position, &target): (usize, &Block)| {
            let values = passed[position];
            let detour =
                (!values.is_empty() && !seen.insert(target)).then(|| format!("{}.{position}", self.labels[&block]));
            Edge { target, values, detour }
        };
        branch.successors(ir).iter().enumerate().map(edge).collect()
    }

    fn signature(&mut self, op: Func) -> Text {
        let (ir, ty) = (self.ir, op.function_type(self.ir));
        let (names, mut params) = (op.body(ir).arguments(ir), Vec::new());
        for (position, &param) in ty.params.iter().enumerate() {
            let attributes =
                self.emitter.parameter_attributes(function::attributes_at(*op, ir, "arg_attrs", position))?;
            let name = word_if(true, names.get(position).map_or("", |&name| self.value(name)));
            params.push(format!("{}{attributes}{name}", self.emitter.ty(param)?));
        }
        params.extend(ty.variadic.then(|| "...".into()));
        let processor = op.target_cpu(ir).map(|name| format!(" \"target-cpu\"={}", spelling::string(name.as_bytes())));
        let words = [
            if op.body(ir).is_empty(ir) { "declare" } else { "define" }.into(),
            spelling::linkage(*op, ir),
            spelling::convention(*op, ir),
            self.emitter.parameter_attributes(function::attributes_at(*op, ir, "res_attrs", 0))?,
            format!(" {} {}", self.emitter.result_type(ty.result)?, spelling::name('@', op.sym_name(ir).0)),
            format!("({})", params.join(", ")),
            spelling::unnamed_address(*op, ir),
            marks(*op, ir, &FUNCTION_MARKS),
            processor.unwrap_or_default(),
            spelling::section(*op, ir, " "),
            spelling::alignment(*op, ir, " ")?,
        ];
        Ok(words.concat())
    }

    fn write_block(&mut self, out: &mut String, block: Block) -> Result {
        let (ir, edges) = (self.ir, self.edges(block));
        *out += &format!("{}:\n", self.labels[&block]);
        for (position, &argument) in block.arguments(ir).iter().enumerate().filter(|_| !block.is_entry(ir)) {
            let phi = self.phi(block, position).map_err(|why| {
                tahr_ir::Diagnostic::error(argument.location(ir), format_args!("this argument {why}"))
            })?;
            *out += &format!("  {} = {phi}\n", self.value(argument));
        }
        for op in block.ops(ir) {
            let Some(line) = self.line(op, &edges).map_err(self.emitter.blame(op))? else { continue };
            let target = op.results(ir).first().map(|&result| format!("{} = ", self.value(result))).unwrap_or_default();
            *out += &format!("  {target}{line}\n");
        }
        for Edge { target, detour, .. } in &edges {
            out.extend(detour.as_ref().map(|label| format!("{label}:\n  br label %{}\n", self.labels[target])));
        }
        Ok(())
    }

    fn phi(&mut self, block: Block, position: usize) -> Text {
        let input = |(label, values): &(String, &[Value])| {
            let value = values.get(position).ok_or("gets no value from one of the branches to its block")?;
            Ok(format!("[ {}, %{label} ]", self.value(*value)))
        };
        let inputs: Vec<_> = self.incoming[&block].iter().map(input).collect::<Result<_, &str>>()?;
        Ok(format!("phi {} {}", self.emitter.ty(block.arguments(self.ir)[position].ty(self.ir))?, inputs.join(", ")))
    }

    /// What follows the name of the op's result, unless it needs no line.
    fn line(&mut self, op: Op, edges: &[Edge]) -> Result<Option<String>, String> {
        let ir = self.ir;
        if let Some(&result) = op.results(ir).first().filter(|&&result| self.emitter.constant_attr(result).is_some()) {
            let Some(text) = self.long_constants.remove(&result) else { return Ok(None) };
            return Ok(Some(format!("freeze {} {text}", self.emitter.ty(result.ty(ir))?)));
        }
        if !op.is::<Br>(ir) && !op.is::<CondBr>(ir) && !op.is::<Switch>(ir) {
            return self.instruction(op);
        }
        let label = |edge: &Edge| format!("label %{}", edge.detour.as_ref().unwrap_or(&self.labels[&edge.target]));
        let labels: Vec<_> = edges.iter().map(label).collect();
        Ok(Some(match op.cast::<Switch>(ir) {
            None if op.is::<Br>(ir) => format!("br {}", labels[0]),
            None => format!("br {}, {}", self.typed(op.operand(ir, 0))?, labels.join(", ")),
            Some(switch) => {
                let (mut text, mut seen) = (
                    format!("switch {}, {} [\n", self.typed(switch.value(ir))?, labels[0]),
                    FxHashSet::<Attr>::default(),
                );
                for (case, label) in switch.cases(ir).into_iter().zip(&labels[1..]) {
                    if !seen.insert(case) {
                        return Err(format!("has two cases for {case}"));
                    }
                    text += &format!("    {}, {label}\n", self.emitter.immediate(case)?);
                }
                text + "  ]"
            }
        }))
    }
}
