//! The grammar of a command line: words, redirections, pipes and lists. There are no variables or subshells.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

/// When a pipeline of a list runs. All three bind equally, from the left.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::lit) enum When {
    Always,
    OnSuccess,
    OnFailure,
}

pub(in crate::lit) type List = Vec<(When, Vec<Command>)>;

#[derive(Default)]
pub(in crate::lit) struct Command {
    pub(super) words: Vec<Word>,
    /// Each redirected stream's number, and where it leads.
    pub(super) redirections: Vec<(usize, Target)>,
}

#[derive(Default)]
pub(super) struct Word {
    pub text: String,
    /// Whether it has a `*` or `?` outside quotes.
    pub is_glob: bool,
}

pub(super) enum Target {
    Read(String),
    Write(String),
    Append(String),
    Stdout,
}

const OPERATOR_STARTS: &str = "|&;<>";

pub(in crate::lit) fn parse(text: &str) -> Result<List, String> {
    let mut chars = text.chars().peekable();
    let (mut list, mut pipeline, mut when) = (List::new(), Vec::new(), When::Always);
    loop {
        let command = command(&mut chars)?;
        if command.words.is_empty() {
            let is_blank = chars.peek().is_none() && list.is_empty() && pipeline.is_empty();
            return if is_blank && command.redirections.is_empty() {
                Ok(list)
            } else {
                Err("a command is missing".into())
            };
        }
        pipeline.push(command);
        let next = match chars.next() {
            None => None,
            Some('|') if chars.next_if_eq(&'|').is_some() => Some(When::OnFailure),
            Some('|') => continue,
            Some('&') if chars.next_if_eq(&'&').is_some() => Some(When::OnSuccess),
            Some(';') => Some(When::Always),
            Some(_) => return Err("commands cannot run in the background with `&`".into()),
        };
        list.push((when, take(&mut pipeline)));
        let Some(next) = next else { return Ok(list) };
        when = next;
    }
}

fn command(chars: &mut Peekable<Chars>) -> Result<Command, String> {
    let mut command = Command::default();
    loop {
        while chars.next_if(|c| c.is_whitespace()).is_some() {}
        let mut ahead = chars.clone();
        match (ahead.next(), ahead.next()) {
            (Some('&'), Some('>')) => {
                chars.nth(1);
                command.redirections.extend([(1, Target::Write(operand(chars)?)), (2, Target::Stdout)]);
            }
            (None | Some('|' | '&' | ';'), _) => return Ok(command),
            (Some('<' | '>'), _) | (Some('0'..='9'), Some('<' | '>')) => command.redirections.push(redirection(chars)?),
            _ => command.words.push(word(chars)?),
        }
    }
}

fn redirection(chars: &mut Peekable<Chars>) -> Result<(usize, Target), String> {
    let number = chars.next_if(char::is_ascii_digit);
    let mut operator = String::from_iter(chars.next());
    operator.extend(chars.next_if(|&c| c == '>' || c == '&'));
    let operand = operand(chars)?;
    let stream = if number == Some('2') { 2 } else { 1 };
    match (number, &*operator, &*operand) {
        (None, "<", _) => Ok((0, Target::Read(operand))),
        (None | Some('2'), ">", _) => Ok((stream, Target::Write(operand))),
        (None | Some('2'), ">>", _) => Ok((stream, Target::Append(operand))),
        (Some('2'), ">&", "1") => Ok((2, Target::Stdout)),
        // LLVM's lit refuses the others, or reads `>&2` as a file named 2.
        _ => Err(format!("the redirection `{}{operator}{operand}` is not supported", String::from_iter(number))),
    }
}

fn operand(chars: &mut Peekable<Chars>) -> Result<String, String> {
    while chars.next_if(|c| c.is_whitespace()).is_some() {}
    if chars.peek().is_none_or(|&c| OPERATOR_STARTS.contains(c)) {
        return Err("a redirection has no file".into());
    }
    Ok(word(chars)?.text)
}

fn word(chars: &mut Peekable<Chars>) -> Result<Word, String> {
    let mut word = Word::default();
    while let Some(c) = chars.next_if(|&c| !c.is_whitespace() && !OPERATOR_STARTS.contains(c)) {
        match c {
            '"' | '\'' => loop {
                match chars.next().ok_or_else(|| format!("the quote {c} is not closed"))? {
                    end if end == c => break,
                    '\\' if c == '"' => word.text.push(chars.next_if(|&c| c == '"' || c == '\\').unwrap_or('\\')),
                    other => word.text.push(other),
                }
            },
            '\\' => word.text.push(chars.next().unwrap_or('\\')),
            _ => {
                word.is_glob |= c == '*' || c == '?';
                word.text.push(c);
            }
        }
    }
    Ok(word)
}
