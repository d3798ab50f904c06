//! Which op each line of a listing came from.
//!
//! Source locations survive Cranelift's optimiser but are not in its listing. Debug tags are in the listing but do not
//! survive the optimiser. So the one becomes the other in between.

use cranelift_codegen::ir::{DebugTag, Function, SourceLoc};
use tahr_ir::Location;

/// The locations that a function's [`SourceLoc`]s are positions in. While it is empty, none is kept.
#[derive(Default)]
pub(crate) struct Origins(Vec<Location>);

impl Origins {
    pub fn starting_at(function: Location) -> Self {
        Self(vec![function])
    }

    /// What marks an instruction as coming from `location`.
    pub fn mark(&mut self, location: Location) -> SourceLoc {
        match self.0.last() {
            None => return SourceLoc::default(),
            Some(&last) if last != location => self.0.push(location),
            Some(_) => {}
        }
        SourceLoc::new(self.0.len() as u32 - 1)
    }

    /// A function's listing without its tags, and the origin of each line that is left. The first is its heading.
    pub fn untag(&self, listing: &str) -> (String, Vec<Option<Location>>) {
        let (mut text, mut origins) = (String::new(), Vec::new());
        for line in listing.lines() {
            if let (Some(position), Some(origin)) = (tag_in(line), origins.last_mut()) {
                *origin = self.0.get(position).copied();
            } else {
                text.extend([line, "\n"]);
                origins.push(self.0.first().copied().filter(|_| origins.is_empty()));
            }
        }
        (text, origins)
    }
}

/// Tags each instruction with its mark. One that the optimiser made takes the mark of the next, which mostly uses it.
pub(crate) fn tag(function: &mut Function) {
    for block in function.layout.blocks().collect::<Vec<_>>() {
        let mut mark = None;
        for instruction in function.layout.block_insts(block).rev().collect::<Vec<_>>() {
            mark = Some(function.srcloc(instruction)).filter(|own| !own.is_default()).or(mark);
            function.debug_tags.set(instruction, mark.map(|mark| DebugTag::User(mark.bits())));
        }
    }
}

/// The mark in a line such as `; ^-- debug @ Pre: [User(7)]`.
pub(crate) fn tag_in(line: &str) -> Option<usize> {
    line.strip_prefix("  ; ^-- debug @ ")?.split_once("User(")?.1.strip_suffix(")]")?.parse().ok()
}
