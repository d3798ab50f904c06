//! Leftmost-longest search with captures and back-references.
//!
//! POSIX wants the longest match, and within it each atom as long as possible from left to right. The `regex` crate's
//! front end prefers the first alternative instead and has no back-references. So each atom gets a lazy DFA that lists
//! every place where it can end, and a depth-first walk joins them, longest first. The walk never repeats a state,
//! which keeps it linear in the text unless a back-reference is pending. Atoms such as `.*` recur, and compile once.

use std::borrow::Cow;
use std::ops::Range;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, MatchKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// One element of a pattern whose variables are already substituted.
#[derive(Clone)]
pub(super) enum Step<'a> {
    Text(Cow<'a, [u8]>),
    /// An index from [`Searcher::compile`].
    Regex(usize),
    Open(usize),
    Close(usize),
    BackReference(usize),
}

pub(super) struct Found {
    pub range: Range<usize>,
    pub captures: Vec<Range<usize>>,
}

/// The compiled atoms of one check file.
pub(super) struct Searcher {
    ignore_case: bool,
    indices: FxHashMap<String, usize>,
    automata: Vec<(DFA, Cache)>,
}

/// A place in the walk: step, position, and which choice of pending back-referenced text led there.
type Visit = (usize, usize, usize);

struct Walk<'a> {
    steps: &'a [Step<'a>],
    text: &'a [u8],
    referenced: Vec<bool>,
    last_reference: usize,
    captures: Vec<Range<usize>>,
    choices: usize,
    visited: FxHashSet<Visit>,
    scanned: FxHashSet<(Visit, LazyStateID, usize)>,
}

impl Searcher {
    pub fn new(ignore_case: bool) -> Self {
        Self { ignore_case, indices: FxHashMap::default(), automata: Vec::new() }
    }

    pub fn compile(&mut self, regex: &str) -> Result<usize, String> {
        if let Some(&index) = self.indices.get(regex) {
            return Ok(index);
        }
        let dfa = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true))
            .syntax(syntax::Config::new().unicode(false).utf8(false).case_insensitive(self.ignore_case))
            .thompson(thompson::Config::new().utf8(false).nfa_size_limit(Some(1 << 24)))
            .build(regex)
            .map_err(|_| "the regular expression is too large")?;
        let cache = dfa.create_cache();
        self.indices.insert(regex.into(), self.automata.len());
        self.automata.push((dfa, cache));
        Ok(self.automata.len() - 1)
    }

    pub fn find(&mut self, steps: &[Step], text: &[u8]) -> Result<Option<Found>, String> {
        let groups = steps.iter().filter(|step| matches!(step, Step::Open(_))).count();
        let mut walk = Walk {
            steps,
            text,
            referenced: vec![false; groups],
            last_reference: 0,
            captures: vec![0..0; groups],
            choices: 0,
            visited: FxHashSet::default(),
            scanned: FxHashSet::default(),
        };
        for (index, step) in steps.iter().enumerate() {
            if let Step::BackReference(group) = *step {
                walk.referenced[group] = true;
                walk.last_reference = index;
            }
        }
        let first_text = match steps.first() {
            Some(Step::Text(first)) if !self.ignore_case => Some(memchr::memmem::Finder::new(first)),
            _ => None,
        };
        let mut start = 0;
        while start <= text.len() {
            if let Some(finder) = &first_text {
                let Some(skip) = finder.find(&text[start..]) else { break };
                start += skip;
            }
            if let Some(found) = self.longest_from(&mut walk, start)? {
                return Ok(Some(found));
            }
            // Forgetting is always safe, and bounds memory on long inputs and under back-references.
            if text.get(start) == Some(&b'\n') || walk.choices > 1 << 12 {
                walk.visited.clear();
                walk.scanned.clear();
                walk.choices = 0;
            }
            start += 1;
        }
        Ok(None)
    }

    fn longest_from(&mut self, walk: &mut Walk, start: usize) -> Result<Option<Found>, String> {
        let mut best: Option<Found> = None;
        let mut stack: Vec<Visit> = vec![(0, start, 0)];
        while let Some((index, at, mut choice)) = stack.pop() {
            if index > walk.last_reference {
                choice = 0;
            }
            let literal: &[u8] = match walk.steps.get(index) {
                None => {
                    if best.as_ref().is_none_or(|best| at > best.range.end) {
                        best = Some(Found { range: start..at, captures: walk.captures.clone() });
                    }
                    continue;
                }
                Some(&Step::Regex(regex)) => {
                    if walk.visited.insert((index, at, choice)) {
                        self.push_ends(regex, walk, (index, at, choice), &mut stack)?;
                    }
                    continue;
                }
                Some(step @ &(Step::Open(group) | Step::Close(group))) => {
                    let capture = &mut walk.captures[group];
                    *(if matches!(step, Step::Open(_)) { &mut capture.start } else { &mut capture.end }) = at;
                    if walk.referenced[group] {
                        walk.choices += 1;
                        choice = walk.choices;
                    }
                    &[]
                }
                Some(Step::Text(text)) => text,
                Some(&Step::BackReference(group)) => &walk.text[walk.captures[group].clone()],
            };
            // LLVM compares back-references exactly, even when it ignores case elsewhere.
            let ignore_case = self.ignore_case && matches!(walk.steps[index], Step::Text(_));
            let here = walk.text.get(at..at + literal.len());
            if here.is_some_and(|here| if ignore_case { here.eq_ignore_ascii_case(literal) } else { here == literal }) {
                stack.push((index + 1, at + literal.len(), choice));
            }
        }
        Ok(best)
    }

    /// Pushes every end of the atom, shortest first, so that the longest is tried first.
    fn push_ends(&mut self, regex: usize, walk: &mut Walk, from: Visit, stack: &mut Vec<Visit>) -> Result<(), String> {
        const GAVE_UP: &str = "the regular expression is too complex";
        let (index, start, choice) = from;
        let (dfa, cache) = &mut self.automata[regex];
        let input = Input::new(walk.text).range(start..).anchored(Anchored::Yes);
        let mut state = dfa.start_state_forward(cache, &input).map_err(|_| GAVE_UP)?;
        for at in start..=walk.text.len() {
            // The DFA reports a match one byte late.
            let next = match walk.text.get(at) {
                Some(&byte) => dfa.next_state(cache, state, byte),
                None => dfa.next_eoi_state(cache, state),
            };
            state = next.map_err(|_| GAVE_UP)?;
            if state.is_dead() || !walk.scanned.insert(((index, at, choice), state, cache.clear_count())) {
                break;
            }
            if state.is_match() {
                stack.push((index + 1, at, choice));
            }
        }
        Ok(())
    }
}
