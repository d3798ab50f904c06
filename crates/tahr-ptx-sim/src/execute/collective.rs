//! Shuffles, votes and the other instructions in which threads of a warp meet.
//!
//! A thread offers its operands and waits. It goes on once all live threads of its mask wait at an instruction of the
//! same kind, which need not be the same instruction.

use super::Block;
use super::step::groups;
use super::warp::{Path, State, Warp};
use crate::error::{Error, ErrorKind, Result};
use crate::program::{
    Action, Collective, GARBAGE, Lanes, Meeting, Program, Row, Shuffle, Vote, each_lane, lanes_where,
};

const MASKS: usize = 3;

/// The instruction at which a path waits to meet others.
fn awaited<'a>(program: &'a Program, path: &Path) -> Option<&'a Collective> {
    match &program.code[path.pc.checked_sub(1)?].action {
        Action::Collective(collective) if path.state == State::Meeting => Some(collective),
        _ => None,
    }
}

/// The lane that `lane` reads, if that is within its segment.
fn shuffle_source(mode: Shuffle, lane: usize, operand: u64, control: u64) -> Option<usize> {
    let (lane, operand) = (lane as i32, operand as i32 & 31);
    let (clamp, segment) = (control as i32 & 31, (control >> 8) as i32 & 31);
    let bound = lane & segment | clamp & !segment;
    let source = match mode {
        Shuffle::Up => lane - operand,
        Shuffle::Down => lane + operand,
        Shuffle::Butterfly => lane ^ operand,
        Shuffle::Index => lane & segment | operand & !segment,
    };
    (if mode == Shuffle::Up { source >= bound } else { source <= bound }).then_some(source as usize)
}

/// What `lane` gets from meeting `members`: a value and a flag.
fn outcome(kind: Meeting, [values, operands, controls, _]: &[Row; 4], lane: usize, members: Lanes) -> (u64, bool) {
    let alike = || lanes_where(members, |other| values[other] == values[lane]);
    let value = match kind {
        Meeting::Synchronise => 0,
        Meeting::Shuffle(mode) => {
            return match shuffle_source(mode, lane, operands[lane], controls[lane]) {
                Some(source) => (if members >> source & 1 == 1 { values[source] } else { GARBAGE }, true),
                None => (values[lane], false),
            };
        }
        Meeting::Vote(vote) => {
            let ayes = lanes_where(members, |other| values[other] != 0);
            match vote {
                Vote::All => (ayes == members).into(),
                Vote::Any => (ayes != 0).into(),
                Vote::Uniform => (ayes == 0 || ayes == members).into(),
                Vote::Ballot => ayes.into(),
                Vote::Count => ayes.count_ones().into(),
            }
        }
        Meeting::MatchAny => alike().into(),
        Meeting::MatchAll => return if alike() == members { (members.into(), true) } else { (0, false) },
        Meeting::Reduce(reduction, ty) => {
            each_lane(members).map(|other| values[other]).reduce(|a, b| reduction.apply(ty, a, b)).unwrap_or(0)
        }
    };
    (value, false)
}

impl Block<'_> {
    pub(super) fn offer(&mut self, warp: &mut Warp, path: usize, lanes: Lanes, collective: &Collective) -> Result<()> {
        let frame = warp.paths[path].frame;
        let masks = collective.members.map_or([lanes.into(); 32], |members| self.row(warp, frame, members));
        if let Some(lane) = each_lane(lanes).find(|&lane| masks[lane] >> lane & 1 == 0) {
            let message =
                format!("lane {lane} executes this instruction, but is not in its mask {:#010x}", masks[lane]);
            return Err(self.blame(Error::new(ErrorKind::Undefined, message), warp.first_thread + lane));
        }
        for (index, &operand) in collective.operands.iter().enumerate() {
            let row = self.row(warp, frame, operand);
            each_lane(lanes).for_each(|lane| warp.offers[index][lane] = row[lane]);
        }
        each_lane(lanes).for_each(|lane| warp.offers[MASKS][lane] = masks[lane]);
        let waiting = warp.split(path, lanes);
        warp.paths[waiting].state = State::Meeting;
        self.meet(warp);
        Ok(())
    }

    /// Completes the instruction for each group of threads that is all there.
    pub(super) fn meet(&mut self, warp: &mut Warp) {
        let program = self.program;
        let waiting =
            warp.paths.iter().filter(|path| path.state == State::Meeting).fold(0, |all, path| all | path.lanes);
        for (mask, lanes) in groups(warp.offers[MASKS], waiting) {
            let members = mask as Lanes & warp.live;
            let mut kinds =
                warp.paths.iter().filter(|path| path.lanes & lanes != 0).map(|p| awaited(program, p).map(|c| c.kind));
            let Some(Some(kind)) = kinds.next() else { continue };
            if members != lanes || kinds.any(|other| other != Some(kind)) {
                continue;
            }
            for index in 0..warp.paths.len() {
                let path = warp.paths[index];
                let Some(collective) = awaited(program, &path).filter(|_| path.lanes & lanes != 0) else { continue };
                for lane in each_lane(path.lanes & lanes) {
                    let (value, flag) = outcome(kind, &warp.offers, lane, members);
                    let frame = &mut warp.frames[path.frame];
                    collective.target.into_iter().for_each(|target| frame.set(target, lane, value));
                    collective.flag.into_iter().for_each(|target| frame.set(target, lane, flag.into()));
                }
                let done = warp.split(index, path.lanes & lanes);
                warp.paths[done].state = State::Ready;
            }
            match kind {
                Meeting::Synchronise => {
                    let threads: Vec<_> = warp.threads(lanes).collect();
                    self.races.synchronise(&threads, &threads);
                }
                Meeting::Shuffle(_) => self.counters.shuffles += u64::from(lanes.count_ones()),
                _ => {}
            }
        }
    }
}
