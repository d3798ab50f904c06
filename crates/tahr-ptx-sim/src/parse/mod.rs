//! Reads a module, and decodes each instruction as it comes.

mod body;
mod lexer;
mod scope;
mod variable;

use std::collections::BTreeSet;

pub(crate) use body::Syntax;
pub(crate) use lexer::Literal;
use lexer::{Token, Tokens};
pub(crate) use scope::{Scopes, Symbol};
pub(crate) use variable::MOST_LOCAL_BYTES;

use crate::error::{Error, Result, bail};
use crate::launch::{MOST_STATIC_SHARED, static_shared_bytes};
use crate::memory::FUNCTION_WINDOW;
use crate::program::{Action, Builtin, Function, Operand, Program, SharedVariable, Slot};
use crate::types::Space;

/// The functions that the driver supplies, with the sizes of their parameters and results.
const BUILTINS: [(&str, Builtin, &[usize], &[usize]); 4] = [
    ("vprintf", Builtin::Print, &[8, 8], &[4]),
    ("__assertfail", Builtin::AssertFail, &[8, 8, 4, 8, 8], &[]),
    ("malloc", Builtin::Malloc, &[8], &[8]),
    ("free", Builtin::Free, &[8], &[]),
];

struct Parser<'a> {
    tokens: Tokens<'a>,
    scopes: Scopes<'a>,
    version: (u32, u32),
    program: Program,
    /// The function that is being read.
    function: Function,
    /// The functions whose addresses initialise variables.
    functions_in_tables: Vec<usize>,
}

pub(crate) fn parse(text: &str) -> Result<Program> {
    let name = "dynamic shared memory".to_owned();
    let dynamic = SharedVariable { name, address: variable::shared_slot(0), size: 0, alignment: 16 };
    let mut parser = Parser {
        tokens: Tokens::new(text)?,
        scopes: Scopes::new(),
        version: (0, 0),
        program: Program { text: text.to_owned(), shared: vec![dynamic], ..Program::default() },
        function: Function::default(),
        functions_in_tables: Vec::new(),
    };
    parser.header()?;
    while parser.tokens.peek() != Token::End {
        let position = parser.tokens.position();
        parser.item().map_err(|error| error.at(position))?;
    }
    parser.link()
}

fn sizes(slots: &[Slot]) -> Vec<usize> {
    slots.iter().filter_map(|slot| slot.size()).collect()
}

impl Parser<'_> {
    fn header(&mut self) -> Result<()> {
        let tokens = &mut self.tokens;
        let version = |token| {
            let Token::Number(text) = token else { return None };
            text.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()))
        };
        let found = tokens.eat(Token::Directive("version")).then(|| version(tokens.peek())).flatten();
        self.version = found.ok_or_else(|| tokens.expected("'.version MAJOR.MINOR'"))?;
        tokens.advance();

        let chip = |token| {
            let Token::Word(text) = token else { return None };
            text.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
        };
        let found = tokens.eat(Token::Directive("target")).then(|| chip(tokens.peek())).flatten();
        self.program.chip = found.ok_or_else(|| tokens.expected("'.target sm_NN'"))?;
        tokens.advance();
        while tokens.eat_sign(',') {
            tokens.word()?;
        }

        if !(tokens.eat(Token::Directive("address_size")) && tokens.eat(Token::Number("64"))) {
            return Err(tokens.expected("'.address_size 64'"));
        }
        Ok(())
    }

    fn item(&mut self) -> Result<()> {
        let external = self.tokens.eat(Token::Directive("extern"));
        if matches!(self.tokens.peek(), Token::Directive("visible" | "weak" | "common")) {
            self.tokens.advance();
        }
        let Token::Directive(word) = self.tokens.peek() else { return Err(self.tokens.expected("a directive")) };
        if word == "file" {
            self.tokens.skip_line();
            return Ok(());
        }
        self.tokens.advance();
        match (word, Space::named(word)) {
            ("entry" | "func", _) => self.function(word == "entry"),
            ("pragma", _) => self.tokens.skip_past(';'),
            ("section", _) => self.tokens.skip_past('}'),
            (_, Some(space)) => self.variables(space, external),
            _ => bail!("unknown directive '.{word}'"),
        }
    }

    fn function(&mut self, is_kernel: bool) -> Result<()> {
        self.function = Function { is_kernel, frame_alignment: 16, ..Function::default() };
        self.scopes.open()?;
        if !is_kernel {
            self.function.results = self.parameters()?;
        }
        let name = self.tokens.word()?;
        self.function.name = name.to_owned();
        self.function.parameters = self.parameters()?;
        self.tuning()?;

        let signature = |function: &Function| (sizes(&function.parameters), sizes(&function.results));
        let index = match self.scopes.find_from(0, name) {
            Some((_, Symbol::Function(index)))
                if signature(&self.program.functions[index]) == signature(&self.function) =>
            {
                index
            }
            _ => {
                self.scopes.declare_in(0, name, Symbol::Function(self.program.functions.len()))?;
                let Function { parameters, results, .. } = &self.function;
                let builtin = BUILTINS.iter().find(|b| (b.0, b.2, b.3) == (name, &sizes(parameters), &sizes(results)));
                self.program.functions.push(Function {
                    name: name.to_owned(),
                    is_kernel,
                    builtin: builtin.map(|builtin| builtin.1),
                    parameters: parameters.clone(),
                    results: results.clone(),
                    ..Function::default()
                });
                self.program.functions.len() - 1
            }
        };
        if !self.tokens.eat_sign(';') {
            if self.program.functions[index].entry.is_some() {
                bail!("'{name}' is defined twice");
            }
            self.tokens.expect('{')?;
            self.body()?;
            self.program.functions[index] = std::mem::take(&mut self.function);
        }
        self.scopes.end_function();
        Ok(())
    }

    /// The directives between a function's parameters and its body.
    fn tuning(&mut self) -> Result<()> {
        while let Token::Directive(word) = self.tokens.peek() {
            self.tokens.advance();
            match word {
                "maxntid" | "reqntid" => {
                    let mut block = [self.tokens.integer()?, 1, 1];
                    for size in &mut block[1..] {
                        if self.tokens.eat_sign(',') {
                            *size = self.tokens.integer()?;
                        }
                    }
                    match word {
                        "maxntid" => self.function.most_threads = Some(block.into_iter().fold(1, u64::saturating_mul)),
                        _ => self.function.required_block = Some(block),
                    }
                }
                "minnctapersm" | "maxnctapersm" | "maxnreg" => drop(self.tokens.integer()?),
                "noreturn" => {}
                "pragma" => self.tokens.skip_past(';')?,
                _ => bail!("unknown directive '.{word}'"),
            }
        }
        Ok(())
    }

    /// Checks that all that is called exists, and gives each kernel the shared variables of what it may call.
    fn link(self) -> Result<Program> {
        let mut program = self.program;
        for instruction in &program.code {
            if let Action::Call { callee: Operand::Immediate(address), .. } = instruction.action
                && let Some(callee) = program.functions.get(address.wrapping_sub(FUNCTION_WINDOW) as usize)
                && callee.entry.is_none()
                && callee.builtin.is_none()
            {
                let hint = if callee.name.starts_with("__nv_") { " (libdevice is not linked)" } else { "" };
                let message = format!("the function '{}' is called, but not defined{hint}", callee.name);
                return Err(Error::invalid(message).at(instruction.position));
            }
        }
        for index in 0..program.functions.len() {
            let Function { is_kernel: true, entry: Some(entry), .. } = program.functions[index] else { continue };
            let mut pending = [&[index][..], &self.functions_in_tables].concat();
            let (mut reached, mut shared) = (BTreeSet::new(), BTreeSet::from([0]));
            while let Some(next) = pending.pop() {
                if reached.insert(next) {
                    pending.extend(&program.functions[next].used_functions);
                    shared.extend(&program.functions[next].used_shared);
                }
            }
            program.functions[index].used_shared = shared.into_iter().collect();
            let kernel = &program.functions[index];
            let (name, bytes) = (&kernel.name, static_shared_bytes(&program, kernel));
            if bytes > MOST_STATIC_SHARED {
                let message =
                    format!("'{name}' declares {bytes} bytes of shared memory; {MOST_STATIC_SHARED} is the most");
                return Err(Error::invalid(message).at(program.code[entry].position));
            }
        }
        Ok(program)
    }
}
