//! Reading rules. The tokens, types and attributes are MLIR's, so the core's parser does the small work.

mod expressions;

use rustc_hash::FxHashSet;
use tahr_ir::algebra::{FastMathProperty, RuleSet};
use tahr_ir::{Context, Diagnostic, Location, OpDef, Parser, PropertyDef, Result, TokenKind, intern, suggestion};

use super::family::Family;
use super::{Clause, Datum, Expr, Rule, Setting, Slot, Term, TermKind, check, is_flags};

/// The newest version of the language, and that of a file that names none.
const VERSION: u32 = 1;

/// The most terms and operands of expressions in one rule. It bounds all recursion on a rule.
const MAX_PARTS: usize = 200;

pub fn rules(context: &Context, set: &RuleSet) -> Result<Vec<Rule>> {
    let p = Parser::new(context, set.text, Location::file(set.name, 1, 1));
    let mut reader = Reader { p, context, set, variables: Vec::new(), parts: 0, family: None };
    reader.version()?;
    let (mut rules, mut names) = (Vec::new(), FxHashSet::default());
    while !reader.p.at_kind(TokenKind::End) {
        let directions = reader.rule()?;
        let Rule { name, location, .. } = directions[0];
        if !names.insert(name) {
            return Err(Diagnostic::error(location, format_args!("there is already a rule '{name}'")));
        }
        rules.extend(directions);
    }
    Ok(rules)
}

struct Reader<'a> {
    p: Parser<'a>,
    context: &'a Context,
    set: &'a RuleSet<'a>,
    /// The variables of the current rule, with their sigils.
    variables: Vec<&'a str>,
    parts: usize,
    family: Option<Family<'a>>,
}

impl<'a> Reader<'a> {
    fn version(&mut self) -> Result {
        if !self.p.eat("version") {
            return Ok(());
        }
        let (location, version) = (self.p.location(), self.p.integer::<u32>()?);
        if version != VERSION {
            let message = format!("these rules are in version {version} of the language, but only {VERSION} is known");
            return Err(Diagnostic::error(location, message));
        }
        Ok(())
    }

    /// Takes a rule, and gives its one or two directions for each op of its family.
    fn rule(&mut self) -> Result<Vec<Rule>> {
        (self.variables, self.parts) = (Vec::new(), 0);
        self.p.expect("rule")?;
        let (location, name) = (self.p.location(), intern(self.p.keyword()?));
        self.family = if self.p.eat("for") { Some(self.family()?) } else { None };
        self.p.expect(":")?;
        let pattern = self.term()?;
        let goes_both_ways = self.p.eat("<");
        if !self.p.eat("->") {
            return Err(self.p.expected("'->' or '<->'"));
        }
        let result = self.term()?;
        let (mut clauses, mut needs) = (Vec::new(), 0);
        while !self.p.at("rule") && !self.p.at_kind(TokenKind::End) {
            if self.p.eat("if") {
                clauses.push(Clause::If(self.expression()?));
            } else if self.p.eat("let") {
                clauses.push(self.definition()?);
            } else if self.p.eat("needs") {
                needs = self.p.separated(flag)?.into_iter().fold(needs, |all, flag| all | flag);
            } else {
                return Err(self
                    .p
                    .error(format_args!("expected 'if', 'let', 'needs' or 'rule', found {}", self.p.peek())));
            }
        }
        let mut rules = vec![Rule { name, location, pattern, result, clauses, needs, variables: self.variables.len() }];
        if goes_both_ways {
            let forward = rules[0].clone();
            rules.push(Rule { pattern: forward.result, result: forward.pattern, ..forward });
        }
        if let Some(family) = &self.family {
            rules = family.expand(&rules)?;
        }
        rules.iter().try_for_each(|rule| check::rule(rule, &self.variables))?;
        Ok(rules)
    }

    /// Takes `f in some.op, other.op`.
    fn family(&mut self) -> Result<Family<'a>> {
        if self.p.peek().text.contains('.') {
            return Err(self.p.expected("a name without a dot"));
        }
        let (name, mut members) = (self.p.keyword()?, Vec::new());
        self.p.expect("in")?;
        while members.is_empty() || self.p.eat(",") {
            self.count_part()?;
            members.push(self.op_name()?);
        }
        Ok(Family { name, members, uses: Vec::new() })
    }

    fn definition(&mut self) -> Result<Clause> {
        if !self.at_variable() {
            return Err(self.p.expected("a name such as '#count' or '!type'"));
        }
        let slot = self.variable()?;
        self.p.expect("=")?;
        Ok(Clause::Let(slot, self.expression()?))
    }

    /// Whether `#name` or `!name` is next. With a dot, that would be a dialect's attribute or type.
    fn at_variable(&self) -> bool {
        matches!(self.p.peek().kind, TokenKind::Hash | TokenKind::Bang) && !self.p.peek().text.contains('.')
    }

    fn variable(&mut self) -> Result<Slot> {
        let name = self.p.peek().text;
        if name.contains('-') {
            return Err(self.p.error("a variable's name cannot have a '-' in it; put a space before the sign"));
        }
        self.p.advance();
        Ok(self.variables.iter().position(|&known| known == name).unwrap_or_else(|| {
            self.variables.push(name);
            self.variables.len() - 1
        }))
    }

    fn count_part(&mut self) -> Result {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(self.p.error(format_args!("this rule has more than {MAX_PARTS} parts, which is the limit")));
        }
        Ok(())
    }

    /// Takes items with commas between them, after the opening bracket.
    fn items<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.p.eat(close) {
            if !items.is_empty() && !self.p.eat(",") {
                return Err(self.p.expected(format_args!("',' or '{close}'")));
            }
            items.push(tahr_ir::with_stack(|| item(self))?);
        }
        Ok(items)
    }

    fn term(&mut self) -> Result<Term> {
        self.count_part()?;
        let location = self.p.location();
        let mut name = None;
        if self.p.at_kind(TokenKind::Value) && self.p.peek_second().text == "=" {
            name = Some(self.variable()?);
            self.p.advance();
        }
        let token = self.p.peek();
        let kind = match token.kind {
            TokenKind::Value => TermKind::Value(self.variable()?),
            TokenKind::Word if token.text.contains('.') => self.op()?,
            _ if self.family.as_ref().is_some_and(|family| family.name == token.text) => self.member(location)?,
            _ if self.p.eat("_") => TermKind::Any,
            _ => TermKind::Constant(self.sum()?),
        };
        let ty = if self.p.eat(":") { Some(self.primary()?) } else { None };
        Ok(Term { kind, name, ty, location })
    }

    fn op_name(&mut self) -> Result<&'static OpDef> {
        let (location, name) = (self.p.location(), self.p.keyword()?);
        self.context.op(name).ok_or_else(|| {
            let known = self.context.dialects().flat_map(|dialect| dialect.all_ops()).map(|def| def.name);
            Diagnostic::error(location, format_args!("there is no op '{name}'{}", suggestion(name, known)))
        })
    }

    /// Takes a use of the family's name in the term at `location`.
    fn member(&mut self, location: Location) -> Result<TermKind> {
        self.p.advance();
        self.p.expect("(")?;
        let operands = self.items(")", Self::term)?;
        let family = self.family.as_mut().expect("the rule has a family");
        family.uses.push(location);
        Ok(TermKind::Op(family.members[0], operands, Vec::new()))
    }

    fn op(&mut self) -> Result<TermKind> {
        let (location, def) = (self.p.location(), self.op_name()?);
        self.p.expect("(")?;
        let operands = self.items(")", Self::term)?;
        let mut settings = vec![Setting::Default; def.properties.len()];
        if self.p.eat("{") {
            self.items("}", |reader| reader.setting(def, &mut settings))?;
        }
        check::op(def, operands.len(), &settings, location)?;
        Ok(TermKind::Op(def, operands, settings))
    }

    fn setting(&mut self, def: &OpDef, settings: &mut [Setting]) -> Result {
        let (location, name) = (self.p.location(), self.p.keyword()?);
        let fail = |message: String| Err(Diagnostic::error(location, message));
        let Some(slot) = def.property_slot(name) else {
            let hint = suggestion(name, def.properties.iter().map(|property| property.name));
            return fail(format!("'{}' has no property '{name}'{hint}", def.name));
        };
        let property = &def.properties[slot];
        if is_flags(def, property) {
            return fail(format!("a term cannot name the flags '{name}'; a rule asks for fastmath flags with 'needs'"));
        } else if !matches!(settings[slot], Setting::Default) {
            return fail(format!("the property '{name}' is given twice"));
        }
        self.p.expect("=")?;
        settings[slot] = if self.p.eat("_") { Setting::Any } else { Setting::Is(self.property_value(property)?) };
        Ok(())
    }

    fn property_value(&mut self, property: &PropertyDef) -> Result<Expr> {
        let (location, kind) = (self.p.location(), self.p.peek().kind);
        let is_word = kind == TokenKind::String || (kind == TokenKind::Word && self.p.peek_second().text != "(");
        let value = if is_word { Expr::Literal(Datum::Attr(property.parse(&mut self.p)?)) } else { self.sum()? };
        let Expr::Literal(literal) = value else { return Ok(value) };
        let unfit =
            || Diagnostic::error(location, format_args!("the property '{}' cannot have this value", property.name));
        literal.to_property(property).map(|attr| Expr::Literal(Datum::Attr(attr))).ok_or_else(unfit)
    }
}

fn flag(p: &mut Parser) -> Result<u32> {
    let words = FastMathProperty::WORDS;
    let position = words.iter().position(|word| p.eat(word));
    let unknown = || p.error(format_args!("expected one of {}, found {}", words.join(", "), p.peek()));
    position.map(|position| 1 << position).ok_or_else(unknown)
}
