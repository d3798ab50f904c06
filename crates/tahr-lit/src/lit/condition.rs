//! The boolean expressions of `REQUIRES:`, `UNSUPPORTED:` and `XFAIL:`.

use crate::FileCheck;

const MAX_NESTING: usize = 100;

pub(super) fn evaluate(text: &str, features: &[String]) -> Result<bool, String> {
    let mut parser = Parser { rest: text, features };
    let value = parser.any(0)?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.expected("`&&`, `||` or `,`")) }
}

struct Parser<'a> {
    rest: &'a str,
    features: &'a [String],
}

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} before `{rest}`"),
        }
    }

    fn any(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.all(depth)?;
        while self.eat("||") {
            value |= self.all(depth)?;
        }
        Ok(value)
    }

    fn all(&mut self, depth: usize) -> Result<bool, String> {
        let mut value = self.operand(depth)?;
        while self.eat("&&") {
            value &= self.operand(depth)?;
        }
        Ok(value)
    }

    fn operand(&mut self, depth: usize) -> Result<bool, String> {
        if depth > MAX_NESTING {
            Err(format!("the condition nests more than {MAX_NESTING} deep"))
        } else if self.eat("!") {
            Ok(!self.operand(depth + 1)?)
        } else if self.eat("(") {
            let value = self.any(depth + 1)?;
            if self.eat(")") { Ok(value) } else { Err(self.expected("`)`")) }
        } else {
            self.feature()
        }
    }

    fn feature(&mut self) -> Result<bool, String> {
        let start = self.rest;
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-+=._".contains(c));
            let Some((_, rest)) = self.rest.strip_prefix("{{").and_then(|rest| rest.split_once("}}")) else { break };
            self.rest = rest;
        }
        match &start[..start.len() - self.rest.len()] {
            "" => Err(self.expected("a feature")),
            "true" => Ok(true),
            // A name with `{{regex}}` parts is a FileCheck pattern that must match a whole feature.
            name if name.contains("{{") => {
                match FileCheck::default().check(format!("CHECK: {{{{^}}}}{name}{{{{$}}}}"), self.features.join("\n")) {
                    Err(crate::CheckError::Invalid(_)) => Err(format!("`{name}` has a bad regular expression")),
                    result => Ok(result.is_ok()),
                }
            }
            name => Ok(self.features.iter().any(|feature| feature == name)),
        }
    }
}
