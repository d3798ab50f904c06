//! Transfers that run beside the program.

use tahr_ir::constraints::{ANY, MEMREF};
use tahr_ir::{Diagnostic, Ir, OpState, Parser, Printer, Result, Type, Value, ensure, ops};

use super::{DIALECT, absorb_casts, print_element, verify_indices};

ops! {
    /// Starts to copy a run of elements. The operands are the source and its indices, the target and its indices, the
    /// number of elements, the tag and its indices, and perhaps a stride with the number of elements in each.
    ///
    /// ```mlir
    /// memref.dma_start %from[%i], %to[%i], %count, %tag[] : memref<8xf32>, memref<8xf32, 1>, memref<i32>
    /// ```
    op DmaStart = "memref.dma_start" {
        operands: { inputs*: ANY },
        parse: parse_start,
        print: print_start,
        verify: |op: DmaStart, ir| op.parts(ir).map(drop),
        canonicalize: [absorb_casts],
    }

    /// Waits for the transfer that was started with a tag.
    op DmaWait = "memref.dma_wait" {
        operands: { tagMemRef: MEMREF, tagIndices* = Type::index(), numElements = Type::index() },
        format: "$tagMemRef `[` $tagIndices `]` `,` $numElements attr-dict `:` type($tagMemRef)",
        verify: |op: DmaWait, ir| verify_indices(*op, ir, op.tag_mem_ref(ir), op.tag_indices(ir)),
        canonicalize: [absorb_casts],
    }
}

/// A memref and its indices.
type Element<'a> = (Value, &'a [Value]);

struct Transfer<'a> {
    source: Element<'a>,
    target: Element<'a>,
    count: Value,
    tag: Element<'a>,
    stride: &'a [Value],
}

impl DmaStart {
    fn parts(self, ir: &Ir) -> Result<Transfer<'_>> {
        let mut rest = self.inputs(ir);
        let source = self.take_element(ir, &mut rest, "source")?;
        let target = self.take_element(ir, &mut rest, "target")?;
        let count = self.take_indices(ir, &mut rest, 1, "number of elements")?[0];
        let tag = self.take_element(ir, &mut rest, "tag")?;
        ensure!(matches!(rest.len(), 0 | 2), self, ir, "takes two operands for a stride or none, not {}", rest.len());
        let length = rest.len();
        Ok(Transfer { source, target, count, tag, stride: self.take_indices(ir, &mut rest, length, "stride")? })
    }

    fn take_element<'a>(self, ir: &Ir, rest: &mut &'a [Value], what: &str) -> Result<Element<'a>> {
        let found = rest.split_off_first().and_then(|&memref| Some((memref, memref.ty(ir).as_memref()?)));
        let (memref, ty) = found.ok_or_else(|| self.error(ir, format_args!("needs a ranked memref as its {what}")))?;
        Ok((memref, self.take_indices(ir, rest, ty.shape.len(), what)?))
    }

    fn take_indices<'a>(self, ir: &Ir, rest: &mut &'a [Value], count: usize, what: &str) -> Result<&'a [Value]> {
        let indices = rest.split_off(..count).filter(|indices| indices.iter().all(|index| index.ty(ir).is_index()));
        indices.ok_or_else(|| self.error(ir, format_args!("needs {count} operands of type index for its {what}")))
    }
}

fn parse_start(p: &mut Parser, state: &mut OpState) -> Result {
    let element = |p: &mut Parser| -> Result<_> { Ok((p.operand()?, p.between("[", "]", Parser::operands)?)) };
    let source = element(p)?;
    p.expect(",")?;
    let mut target = element(p)?;
    p.expect(",")?;
    target.1.push(p.operand()?);
    p.expect(",")?;
    let mut tag = element(p)?;
    let stride = if p.eat(",") { p.separated(Parser::operand)? } else { Vec::new() };
    if !matches!(stride.len(), 0 | 2) {
        return Err(Diagnostic::error(state.location, "a stride is two values: a distance and a number of elements"));
    }
    tag.1.extend(stride);
    p.attr_dict(state)?;
    p.expect(":")?;
    let types = p.types()?;
    if types.len() != 3 {
        return Err(Diagnostic::error(
            state.location,
            "expected three types: the source's, the target's and the tag's",
        ));
    }
    for ((memref, indices), ty) in [source, target, tag].into_iter().zip(types) {
        p.add_operands(state, &[memref], &[ty])?;
        p.add_operands_of_type(state, &indices, Type::index())?;
    }
    Ok(())
}

fn print_start(op: DmaStart, p: &mut Printer) {
    let Ok(Transfer { source, target, count, tag, stride }) = op.parts(p.ir()) else { return };
    print_element(p, " ", source.0, source.1);
    print_element(p, ", ", target.0, target.1);
    p.text(", ");
    p.value(count);
    print_element(p, ", ", tag.0, tag.1);
    p.text(if stride.is_empty() { "" } else { ", " });
    p.values(stride);
    p.attr_dict(op, &[]);
    p.text(" : ");
    p.types_of(&[source.0, target.0, tag.0]);
}
