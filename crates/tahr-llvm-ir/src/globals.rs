//! Global variables, and the lists of functions that run before and after `main`.

use std::rc::Rc;

use tahr_dialects::llvm::{Global, Linkage};
use tahr_ir::{Attr, Result};

use crate::constants::Constant;
use crate::spelling::{self, marks, word_if};
use crate::{Emitter, Text};

impl Emitter<'_> {
    pub fn global(&mut self, op: Global) -> Result<String> {
        let value = match (op.value(self.ir), op.initializer(self.ir).entry(self.ir)) {
            (Some(attr), _) => {
                Some(Rc::new(self.constant_from(attr, op.global_type(self.ir)).map_err(self.blame(*op))?))
            }
            (None, Some(block)) => self.initial_value(block)?,
            (None, None) => None,
        };
        self.global_line(op, value.as_deref()).map_err(self.blame(*op))
    }

    fn global_line(&mut self, op: Global, value: Option<&Constant>) -> Text {
        let (ir, ty) = (self.ir, op.global_type(self.ir));
        let value = match (value, op.linkage(ir)) {
            (_, Linkage::ExternWeak) | (None, Linkage::External) => String::new(),
            (Some(value), _) => self.constant(value, ty)?,
            (None, Linkage::Common) => "zeroinitializer".into(),
            (None, _) => "undef".into(),
        };
        let words = [
            word_if(value.is_empty() && op.linkage(ir) == Linkage::External, "external"),
            spelling::linkage(*op, ir),
            marks(*op, ir, &[("thread_local_", "thread_local")]),
            spelling::unnamed_address(*op, ir),
            spelling::address_space(op.addr_space(ir).unsigned_abs()),
            marks(*op, ir, &[("externally_initialized", "externally_initialized")]),
            format!(" {} {}", if op.constant(ir) { "constant" } else { "global" }, self.ty(ty)?),
            word_if(true, &value),
            spelling::section(*op, ir, ", "),
            spelling::alignment(*op, ir, ", ")?,
        ];
        Ok(format!("{} ={}\n", spelling::name('@', op.sym_name(ir).0), words.concat()))
    }

    /// LLVM has one list of each kind, so those of all ops are joined.
    pub fn constructors_and_destructors(&self) -> String {
        const ENTRY: &str = "{ i32, ptr, ptr }";
        let (ir, mut text) = (self.ir, String::new());
        let address = |attr: &Attr| attr.as_symbol().map_or("null".into(), |path| spelling::name('@', path[0]));
        for kind in ["ctors", "dtors"] {
            let mut entries = Vec::new();
            for op in
                self.module.body().ops(ir).filter(|op| op.name(ir).strip_prefix("llvm.mlir.global_") == Some(kind))
            {
                let list = |name| op.attr(ir, name).and_then(Attr::as_array).unwrap_or_default();
                for ((function, priority), data) in list(kind).iter().zip(list("priorities")).zip(list("data")) {
                    let priority = priority.as_i64().unwrap_or_default();
                    entries.push(format!(
                        "{ENTRY} {{ i32 {priority}, ptr {}, ptr {} }}",
                        address(function),
                        address(data)
                    ));
                }
            }
            if !entries.is_empty() {
                let (count, entries) = (entries.len(), entries.join(", "));
                text += &format!("@llvm.global_{kind} = appending global [{count} x {ENTRY}] [{entries}]\n");
            }
        }
        text
    }
}
