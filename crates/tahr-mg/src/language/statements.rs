//! Statements, names and calls of `def`s.

use rustc_hash::FxHashMap;
use tahr_dialects::{arith, func, tensor};
use tahr_ir::{
    Attr, Block, Builder, Context, Diagnostic, Diagnostics, FlatSymbol, InsertPoint, Location, Module, Result,
    Severity, Type, Value, suggestion,
};

use super::operand::{Meaning, Operand, check_limits};
use super::syntax::{Head, Name, Parser, Step};
use super::{Purpose, builtins, operators, symbols};
use crate::build;
use crate::dialect::shapes::{Shown, meet, shape_of};

/// After so many errors the rest of a file is not read. Each may search all names for a suggestion.
const MAX_ERRORS: usize = 100;

/// Why a line was given up.
enum Stop {
    Error(Diagnostic),
    /// It uses a name whose own line had the error.
    Consequence,
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// What each name stands for; `None` if its line had an error.
type Scope<'a, T> = FxHashMap<&'a str, Option<T>>;

struct Function<'a> {
    op: func::Func,
    parameters: Vec<Name<'a>>,
}

struct Translator<'a> {
    purpose: Purpose,
    keep_names: bool,
    /// The end of `@main`'s block is where statements go, and just before `@main` is where functions go.
    main: (func::Func, Block),
    variables: Scope<'a, Meaning>,
    functions: Scope<'a, Function<'a>>,
    /// The name and the parameters of the `def` that is being translated.
    inside: Option<(&'a str, FxHashMap<&'a str, Meaning>)>,
    stack: Vec<Operand>,
    warnings: Vec<Diagnostic>,
}

pub(super) fn translate(
    context: &Context,
    text: &str,
    start: Location,
    purpose: Purpose,
) -> Result<Module, Diagnostics> {
    let mut module = Module::new(start);
    let top = InsertPoint::End(module.body());
    let b = &mut Builder::new(&mut module.ir, top, start);
    let main = func::Func::define(b, "main", &[], &[Type::i32()]);
    let body = main.body(b).entry(b).expect("a definition has a block");
    let mut translator = Translator {
        purpose,
        keep_names: context.keep_names,
        main: (main, body),
        variables: Scope::default(),
        functions: Scope::default(),
        inside: None,
        stack: Vec::new(),
        warnings: Vec::new(),
    };
    let (mut parser, mut errors) = (Parser::new(text, start), Vec::new());
    while !parser.is_done() {
        match translator.line(&mut parser, &mut b.at_end(body)) {
            Err(Stop::Error(error)) if errors.len() == MAX_ERRORS => {
                errors.push(Diagnostic::error(error.location(), "too many errors; the rest of the file was not read"));
                break;
            }
            Err(Stop::Error(error)) => errors.push(error),
            Ok(()) | Err(Stop::Consequence) => {}
        }
        parser.next_line();
    }
    Diagnostics(errors).into_result()?;
    if purpose != Purpose::Library {
        let b = &mut b.at_end(body);
        let success = arith::integer(b, Type::i32(), 0);
        func::Return::build(b, &[success]);
    } else if translator.functions.is_empty() {
        return Err(Diagnostic::error(start, "a library holds a program's functions, but this has no 'def'").into());
    } else {
        b.erase(main);
    }
    module.warnings = translator.warnings;
    Ok(module)
}

impl<'a> Translator<'a> {
    fn line(&mut self, parser: &mut Parser<'a>, b: &mut Builder) -> Result<(), Stop> {
        self.inside = None;
        match parser.head()? {
            None => Ok(()),
            Some(Head::Let(name)) => {
                let meaning = self.binding(parser, b);
                if let Ok(Meaning::Tensor(value)) = meaning {
                    self.keep_name(b, value, name);
                }
                self.variables.insert(name.text, meaning.as_ref().ok().cloned());
                meaning.map(drop)
            }
            Some(Head::Print(location)) => {
                let value = self.expression(parser, b)?.tensor("'print'", b)?;
                b.location = location;
                crate::Print::build(b, value);
                Ok(())
            }
            Some(Head::Def(name)) => {
                if let Some(Some(first)) = self.functions.get(name.text) {
                    let error = Diagnostic::error(name.location, format_args!("'{}' is defined twice", name.text));
                    return Err(error.with_note(first.op.location(b), "the first definition is here").into());
                }
                let function = self.definition(name, parser, b);
                let entry = self.functions.entry(name.text).or_default();
                function.map(|function| *entry = Some(function))
            }
        }
    }

    fn keep_name(&self, b: &mut Builder, value: Value, name: Name) {
        if self.keep_names && value.source_name(b).is_none() {
            b.set_source_name(value, name.text);
        }
    }

    fn binding(&mut self, parser: &mut Parser<'a>, b: &mut Builder) -> Result<Meaning, Stop> {
        parser.binding()?;
        let operand = self.expression(parser, b)?;
        match operand.meaning {
            Meaning::Scalar(_) | Meaning::Tensor(_) => Ok(operand.meaning),
            _ => Err(operand.is_not("'let'", "a tensor or a scalar", b).into()),
        }
    }

    fn definition(&mut self, name: Name<'a>, parser: &mut Parser<'a>, b: &mut Builder) -> Result<Function<'a>, Stop> {
        let parameters = parser.parameters()?;
        parameters.iter().try_for_each(|parameter| check_limits(&parameter.shape, parameter.name.location))?;
        let inputs: Vec<_> = parameters.iter().map(|parameter| build::tensor(&parameter.shape)).collect();
        let parameters: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
        (b.point, b.location) = (InsertPoint::Before(*self.main.0), name.location);
        let op = func::Func::define(b, &self.symbol(name)?, &inputs, &[]);
        let body = op.body(b).entry(b).expect("a definition has a block");
        let mut arguments = FxHashMap::default();
        for (parameter, argument) in parameters.iter().zip(body.arguments(b).to_vec()) {
            b.set_argument_location(argument, parameter.location);
            self.keep_name(b, argument, *parameter);
            if arguments.insert(parameter.text, Meaning::Tensor(argument)).is_some() {
                let message = format_args!("'{}' has two parameters named '{}'", name.text, parameter.text);
                return Err(Diagnostic::error(parameter.location, message).into());
            }
        }
        (self.inside, b.point) = (Some((name.text, arguments)), InsertPoint::End(body));
        let result = self.expression(parser, b)?.tensor("the result of a 'def'", b)?;
        b.location = name.location;
        func::Return::build(b, &[result]);
        let signature = Type::function(&inputs, &[result.ty(b)]);
        b.set_attr(op, "function_type", Some(signature.into()));
        match self.purpose {
            Purpose::Module => {}
            Purpose::Program => b.set_attr(op, "sym_visibility", Some(Attr::string("private"))),
            Purpose::Library => {
                let written = |ty: Type| format!("tensor[{}]", Shown(ty.shape().unwrap_or_default()));
                let declared =
                    parameters.iter().zip(inputs).map(|(name, ty)| format!("{}: {}", name.text, written(ty)));
                let list = declared.collect::<Vec<_>>().join(", ");
                let comment = format!("{}({list}) -> {}; the caller frees it", name.text, written(result.ty(b)));
                b.set_attr(op, "tahr.header_comment", Some(Attr::string(comment)));
                b.set_attr(op, "llvm.emit_c_interface", Some(Attr::unit()));
            }
        }
        Ok(Function { op, parameters })
    }

    fn symbol(&mut self, Name { text, location }: Name) -> Result<String> {
        let symbol = if self.purpose == Purpose::Program { symbols::private(text) } else { symbols::public(text) };
        if self.purpose == Purpose::Library && !text.is_ascii() {
            return Err(Diagnostic::error(location, format_args!("a library's names must be ASCII, unlike '{text}'")));
        } else if self.purpose == Purpose::Library && symbol != text {
            let message = format_args!("'{text}' could clash with a name in C or C++, so it is exported as '{symbol}'");
            self.warnings.push(Diagnostic::new(Severity::Warning, location, message));
        }
        Ok(symbol)
    }

    fn expression(&mut self, parser: &mut Parser<'a>, b: &mut Builder) -> Result<Operand, Stop> {
        self.stack.clear();
        for &(step, location) in parser.body()? {
            let count = match step {
                Step::Number(_) | Step::Variable(_) => 0,
                Step::Negate | Step::Group => 1,
                Step::Binary(_) => 2,
                Step::Call(_, count) | Step::List(count) | Step::Brackets(count) => count,
            };
            let first = self.stack.len() - count;
            let operands = &self.stack[first..];
            b.location = location;
            let meaning = match step {
                Step::Number(value) => Meaning::Scalar(value),
                Step::Variable(name) => self.variable(name, location)?,
                Step::Negate => operators::negate(b, &operands[0])?,
                Step::Binary(operator) => operators::binary(b, operator, &operands[0], &operands[1])?,
                Step::Call(name, _) => self.call(b, name, operands)?,
                Step::Group => self.stack.swap_remove(first).meaning,
                Step::List(_) => operators::list(b, operands)?,
                Step::Brackets(_) => operators::brackets(b, operands)?,
            };
            let location = if let Step::Binary(_) = step { self.stack[first].location } else { location };
            self.stack.truncate(first);
            self.stack.push(Operand { meaning, location });
        }
        Ok(self.stack.pop().expect("an expression leaves one operand"))
    }

    fn variable(&self, name: &str, location: Location) -> Result<Meaning, Stop> {
        let parameters = self.inside.as_ref().map(|(_, parameters)| parameters);
        let is_visible = |meaning: &Meaning| parameters.is_none() || matches!(meaning, Meaning::Scalar(_));
        if let Some(argument) = parameters.and_then(|parameters| parameters.get(name)) {
            return Ok(argument.clone());
        }
        let hint = match self.variables.get(name) {
            Some(Some(meaning)) if is_visible(meaning) => return Ok(meaning.clone()),
            Some(None) => return Err(Stop::Consequence),
            Some(Some(_)) => "; a 'def' does not see the tensors outside it, so make this a parameter".to_owned(),
            None if self.functions.contains_key(name) || builtins::names().any(|builtin| builtin == name) => {
                format!("; the function of that name is called as {name}(...)")
            }
            None => {
                let outer = self.variables.iter().filter(|(_, meaning)| meaning.as_ref().is_none_or(is_visible));
                let inner = parameters.into_iter().flat_map(|parameters| parameters.keys());
                suggestion(name, outer.map(|(name, _)| name).chain(inner).copied())
            }
        };
        Err(Diagnostic::error(location, format_args!("unknown name '{name}'{hint}")).into())
    }

    fn call(&self, b: &mut Builder, name: &str, arguments: &[Operand]) -> Result<Meaning, Stop> {
        if let Some(function) = self.functions.get(name) {
            return Ok(function.as_ref().ok_or(Stop::Consequence)?.call(b, name, arguments)?);
        } else if let Some(result) = builtins::call(b, name, arguments) {
            return Ok(result?);
        }
        let hint = match (suggestion(name, self.functions.keys().copied().chain(builtins::names())), &self.inside) {
            (_, Some((own, _))) if *own == name => "; a 'def' cannot call itself".to_owned(),
            (hint, _) if hint.is_empty() => "; only functions that are defined above can be called".to_owned(),
            (hint, _) => hint,
        };
        Err(Diagnostic::error(b.location, format_args!("unknown function '{name}'{hint}")).into())
    }
}

impl Function<'_> {
    fn call(&self, b: &mut Builder, name: &str, arguments: &[Operand]) -> Result<Meaning> {
        let (signature, location) = (self.op.function_type(b), b.location);
        builtins::check_count(name, signature.inputs.len(), arguments, location)?;
        let mut values = Vec::with_capacity(arguments.len());
        for ((argument, &ty), parameter) in arguments.iter().zip(&signature.inputs).zip(&self.parameters) {
            let wanted = ty.shape().expect("a parameter is a ranked tensor");
            let fits = |given: &[i64]| {
                given.len() == wanted.len()
                    && given.iter().zip(wanted).all(|(&given, &wanted)| meet(given, wanted).is_some())
            };
            // A size that is checked at run time is reported at its argument.
            b.location = argument.location;
            values.push(match argument.meaning {
                Meaning::Tensor(value) if value.ty(b) == ty => value,
                Meaning::Tensor(value) if fits(shape_of(b, value)) => tensor::Cast::emit(b, ty, value),
                _ => {
                    let user = format_args!("the parameter '{}' of '{name}'", parameter.text);
                    let error = argument.is_not(user, format_args!("tensor[{}]", Shown(wanted)), b);
                    return Err(error.with_note(parameter.location, "the parameter is here"));
                }
            });
        }
        b.location = location;
        let callee = FlatSymbol(self.op.sym_name(b).0);
        Ok(Meaning::Tensor(func::Call::build(b, &signature.results, &values, callee).outputs(b)[0]))
    }
}
