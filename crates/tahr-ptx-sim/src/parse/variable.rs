//! Declarations of registers, variables and parameters.

use super::lexer::{Token, Tokens};
use super::{Parser, Symbol};
use crate::error::{Result, bail};
use crate::memory::{FUNCTION_WINDOW, PARAMETER_WINDOW, SHARED_SLOT_BITS};
use crate::program::{GlobalVariable, Operand, SharedVariable, Slot};
use crate::types::{Space, Type};

const LARGEST_VARIABLE: usize = 1 << 30;
const LARGEST_ALIGNMENT: u64 = 1 << 16;
const MOST_SHARED_VARIABLES: usize = 2047;
pub(crate) const MOST_LOCAL_BYTES: usize = 512 << 10;
const MOST_PARAMETER_BYTES: usize = 32764;
/// The unused bytes after a local variable, in which a small overrun is caught.
const LOCAL_GAP: usize = 64;

/// What stands between the state space and the names.
#[derive(Clone, Copy)]
struct Element {
    ty: Type,
    count: usize,
    alignment: usize,
}

struct Declaration<'a> {
    name: &'a str,
    element: Element,
    /// The first may be 0, for `[]`.
    dimensions: Vec<usize>,
    size: usize,
}

fn element(tokens: &mut Tokens) -> Result<Element> {
    let (mut ty, mut count, mut alignment, mut is_pointer) = (None, 1, None, false);
    while let Token::Directive(word) = tokens.peek() {
        tokens.advance();
        match word {
            "align" => match tokens.integer()? {
                bytes if !bytes.is_power_of_two() || bytes > LARGEST_ALIGNMENT => bail!("{bytes} is not an alignment"),
                // After `.ptr` it describes what is pointed to.
                _ if is_pointer => {}
                bytes => alignment = Some(bytes as usize),
            },
            "v2" => count = 2,
            "v4" => count = 4,
            "ptr" => is_pointer = true,
            _ if is_pointer && Space::named(word).is_some() => {}
            _ if ty.is_none() && Type::named(word).is_some() => ty = Type::named(word),
            _ => bail!("'.{word}' is not known in a declaration"),
        }
    }
    let ty = ty.ok_or_else(|| tokens.expected("a type"))?;
    Ok(Element { ty, count, alignment: alignment.unwrap_or(ty.bytes() * count) })
}

fn declaration<'a>(tokens: &mut Tokens<'a>, element: Element) -> Result<Declaration<'a>> {
    let (name, mut dimensions, mut size) = (tokens.word()?, Vec::new(), element.ty.bytes() * element.count);
    if element.ty == Type::PREDICATE {
        bail!("a predicate must be a register");
    }
    while tokens.eat_sign('[') {
        let unsized_first = dimensions.is_empty() && tokens.peek() == Token::Sign(']');
        let length = if unsized_first { 0 } else { tokens.integer()? as usize };
        tokens.expect(']')?;
        size = size.saturating_mul(length.max(1));
        dimensions.push(length);
        if size > LARGEST_VARIABLE || dimensions.len() > 16 {
            bail!("the variable '{name}' is too large");
        }
    }
    Ok(Declaration { name, element, size: if dimensions.contains(&0) { 0 } else { size }, dimensions })
}

impl<'a> Parser<'a> {
    /// The rest of a `.reg` statement.
    pub(super) fn registers(&mut self) -> Result<()> {
        let Element { ty, count, .. } = element(&mut self.tokens)?;
        let symbol = Symbol::Register { ty, elements: count };
        loop {
            let name = self.tokens.word()?;
            if self.tokens.eat_sign('<') {
                self.scopes.declare_family(name, self.tokens.integer()?, symbol)?;
                self.tokens.expect('>')?;
            } else {
                self.scopes.declare(name, symbol)?;
            }
            if !self.tokens.eat_sign(',') {
                return self.tokens.expect(';');
            }
        }
    }

    /// The rest of a statement that declares variables.
    pub(super) fn variables(&mut self, space: Space, external: bool) -> Result<()> {
        let element = element(&mut self.tokens)?;
        loop {
            let declaration = declaration(&mut self.tokens, element)?;
            match space {
                Space::Shared => self.shared(&declaration, external)?,
                _ if external => bail!("'{}' is .extern, and there is no module to link it with", declaration.name),
                Space::Global | Space::Constant => self.global(declaration, space)?,
                _ if self.scopes.depth() == 0 => bail!("a {} variable must be inside a function", space.name()),
                _ => drop(self.local(&declaration, space)?),
            }
            if !self.tokens.eat_sign(',') {
                return self.tokens.expect(';');
            }
        }
    }

    /// A list of parameters or results, if one follows.
    pub(super) fn parameters(&mut self) -> Result<Vec<Slot>> {
        let mut slots = Vec::new();
        if self.tokens.eat_sign('(') {
            while !self.tokens.eat_sign(')') {
                if !slots.is_empty() {
                    self.tokens.expect(',')?;
                }
                let position = self.tokens.position();
                slots.push(self.parameter(slots.last()).map_err(|error| error.at(position))?);
            }
        }
        Ok(slots)
    }

    fn parameter(&mut self, previous: Option<&Slot>) -> Result<Slot> {
        if !self.function.is_kernel && self.tokens.eat(Token::Directive("reg")) {
            let (Element { ty, count, .. }, name) = (element(&mut self.tokens)?, self.tokens.word()?);
            self.scopes.declare(name, Symbol::Register { ty, elements: count })?;
            return match self.scopes.registers(name, &mut self.function) {
                Some((_, registers)) if count == 1 => Ok(Slot::Register(registers[0], ty.bytes())),
                _ => bail!("'{name}' cannot be a parameter"),
            };
        }
        if !self.tokens.eat(Token::Directive("param")) {
            return Err(self.tokens.expected("'.param'"));
        }
        let element = element(&mut self.tokens)?;
        let declaration = declaration(&mut self.tokens, element)?;
        if !self.function.is_kernel {
            return self.local(&declaration, Space::Parameter);
        }
        let end = if let Some(Slot::Memory { offset, size }) = previous { offset + size } else { 0 };
        let (offset, size) = (end.next_multiple_of(element.alignment), declaration.size);
        let most = if self.version >= (8, 1) && self.program.chip >= 70 { MOST_PARAMETER_BYTES } else { 4352 };
        if offset + size > most {
            bail!("a kernel's parameters may take {most} bytes at most");
        }
        let address = Operand::Immediate(PARAMETER_WINDOW + offset as u64);
        self.scopes.declare(declaration.name, Symbol::Variable { space: Space::Parameter, address, size })?;
        Ok(Slot::Memory { offset, size })
    }

    fn local(&mut self, &Declaration { name, element, size, .. }: &Declaration<'a>, space: Space) -> Result<Slot> {
        let function = &mut self.function;
        let offset = function.frame_size.next_multiple_of(element.alignment);
        if offset + size > MOST_LOCAL_BYTES {
            bail!("a thread may have {MOST_LOCAL_BYTES} bytes of local memory at most");
        }
        function.frame_size = offset + size + if space == Space::Local { LOCAL_GAP } else { 0 };
        function.frame_alignment = function.frame_alignment.max(element.alignment);
        function.locals.push((offset..offset + size, name.to_owned()));
        self.scopes.declare(name, Symbol::Variable { space, address: Operand::Local(offset as u64), size })?;
        Ok(Slot::Memory { offset, size })
    }

    fn shared(&mut self, &Declaration { name, element, size, .. }: &Declaration<'a>, external: bool) -> Result<()> {
        let shared = &mut self.program.shared;
        // MLIR declares its dynamic shared memory as a static byte, and counts on the rest lying after it.
        let external = external || (size <= 1 && name.starts_with("__dynamic_shmem__"));
        if !external {
            if shared.len() > MOST_SHARED_VARIABLES {
                bail!("a module may have {MOST_SHARED_VARIABLES} shared variables at most");
            }
            // It is aligned as declared and no better, so that an access that needs more is caught.
            let skew = if element.alignment < 16 { element.alignment as u64 } else { 0 };
            let address = shared_slot(shared.len()) + skew;
            shared.push(SharedVariable { name: name.to_owned(), address, size, alignment: element.alignment });
        }
        let address = Operand::Immediate(shared[if external { 0 } else { shared.len() - 1 }].address);
        self.scopes.declare(name, Symbol::Variable { space: Space::Shared, address, size })
    }

    fn global(
        &mut self,
        Declaration { name, element, mut dimensions, size }: Declaration<'a>,
        space: Space,
    ) -> Result<()> {
        let address = Operand::Global(self.program.globals.len(), 0);
        self.scopes.declare(name, Symbol::Variable { space, address, size })?;
        let constant = space == Space::Constant;
        let mut variable = GlobalVariable { name: name.into(), size, constant, initial: vec![], addresses: vec![] };
        if self.tokens.eat_sign('=') {
            dimensions.extend((element.count > 1).then_some(element.count));
            let end = self.initialiser(&mut variable, element.ty, &dimensions, 0)?;
            variable.size = size.max(end);
        }
        self.program.globals.push(variable);
        Ok(())
    }

    /// Reads the value of the part of `variable` at `offset`, and gives the end of that part.
    fn initialiser(
        &mut self,
        variable: &mut GlobalVariable,
        ty: Type,
        shape: &[usize],
        offset: usize,
    ) -> Result<usize> {
        let Some((&length, inner)) = shape.split_first() else {
            let bits = match self.tokens.peek() {
                Token::Word(_) if ty.bits == 64 => match self.initial_address()? {
                    Operand::Immediate(address) => address,
                    address => {
                        variable.addresses.push((offset, address));
                        0
                    }
                },
                _ => self.tokens.literal()?.bits(ty)?,
            };
            variable.initial.resize(offset, 0);
            variable.initial.extend(&bits.to_le_bytes()[..ty.bytes()]);
            return Ok(offset + ty.bytes());
        };
        let (stride, mut count) = (inner.iter().product::<usize>() * ty.bytes(), 0);
        self.tokens.expect('{')?;
        while !self.tokens.eat_sign('}') {
            if count > 0 {
                self.tokens.expect(',')?;
            }
            if stride == 0 || (length != 0 && count == length) || offset + count * stride > LARGEST_VARIABLE {
                bail!("'{}' has more values than room", variable.name);
            }
            self.initialiser(variable, ty, inner, offset + count * stride)?;
            count += 1;
        }
        Ok(offset + count * stride)
    }

    /// `name`, or `generic(name)`, with any offset.
    fn initial_address(&mut self) -> Result<Operand> {
        let mut name = self.tokens.word()?;
        if name == "generic" && self.tokens.eat_sign('(') {
            name = self.tokens.word()?;
            self.tokens.expect(')')?;
        }
        match self.scopes.find(name) {
            Some(Symbol::Variable { address: Operand::Global(index, _), .. }) => {
                Ok(Operand::Global(index, self.tokens.offset()?))
            }
            Some(Symbol::Function(index)) => {
                self.functions_in_tables.push(index);
                Ok(Operand::Immediate(FUNCTION_WINDOW + index as u64))
            }
            _ => bail!("'{name}' is not a global variable or a function"),
        }
    }
}

/// The address in the middle of a shared variable's slot.
pub(super) fn shared_slot(index: usize) -> u64 {
    (2 * index as u64 + 1) << (SHARED_SLOT_BITS - 1)
}
