//! A block's barriers, and the reports of threads that wait in vain.

use super::Block;
use super::warp::{Path, State, Warp};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::program::{Action, Barrier, Lanes, Vote, each_lane, lanes_where};

pub(super) const BARRIERS: usize = 16;

/// Who has reached a barrier since it last opened.
#[derive(Default)]
pub(super) struct Arrivals {
    threads: Vec<usize>,
    /// The count that the instruction gave, if it is not for the whole block.
    expected: Option<usize>,
    /// Counts are in whole warps, so the lanes that a block's last warp lacks arrive with it.
    absent: usize,
    votes: usize,
}

impl Block<'_> {
    pub(super) fn arrive(&mut self, warp: &mut Warp, path: usize, lanes: Lanes, barrier: &Barrier) -> Result<()> {
        let Path { frame, pc, .. } = warp.paths[path];
        let uniform = |operand| self.row(warp, frame, operand)[lanes.trailing_zeros() as usize] as usize;
        let (number, expected) = (uniform(barrier.number), barrier.threads.map(uniform));
        if number >= BARRIERS {
            bail!(Undefined, "barrier {number} does not exist: a block has {BARRIERS}");
        }
        if let Some(count) = expected.filter(|&count| count == 0 || count % 32 != 0) {
            bail!(Undefined, "a barrier's count of threads must be a positive multiple of 32, but is {count}");
        }
        let elsewhere = |other: &&Path| matches!(other.state, State::Barrier(_)) && other.pc != pc;
        if let Some(other) =
            warp.paths.iter().find(elsewhere).filter(|_| barrier.aligned && self.options.check_barriers)
        {
            let (thread, line) = (self.describe_thread(warp.leader(other.lanes)), self.waiting_line(other));
            bail!(Deadlock, "barrier deadlock: {thread} of the same warp waits at another barrier, at PTX line {line}");
        }
        let votes = barrier.reduction.map_or(0, |(_, _, operand)| {
            let row = self.row(warp, frame, operand);
            lanes_where(lanes, |lane| row[lane] != 0).count_ones()
        });

        let arrivals = &mut self.barriers[number];
        arrivals.threads.extend(warp.threads(lanes));
        arrivals.expected = expected;
        arrivals.absent += if lanes & 1 == 1 { warp.present.count_zeros() as usize } else { 0 };
        arrivals.votes += votes as usize;
        if barrier.waits {
            let waiting = warp.split(path, lanes);
            warp.paths[waiting].state = State::Barrier(number);
        } else {
            // The barrier may open now, before anyone else arrives.
            warp.slice = 0;
        }
        Ok(())
    }

    fn waiting_line(&self, path: &Path) -> u32 {
        self.program.code[path.pc - 1].position.line
    }

    /// Opens each barrier that all its threads have reached, and says whether there was one.
    pub(super) fn release_barriers(&mut self, warps: &mut [Warp]) -> Result<bool> {
        let mut released = false;
        for number in 0..BARRIERS {
            let arrivals = &self.barriers[number];
            let count = arrivals.threads.len();
            let live = || warps.iter().map(|warp| warp.live.count_ones() as usize).sum();
            if count == 0
                || count + arrivals.expected.map_or(0, |_| arrivals.absent) < arrivals.expected.unwrap_or_else(live)
            {
                continue;
            }
            if arrivals.expected.is_none() && count < self.launch.threads() && self.options.check_barriers {
                return Err(self.deadlock(warps));
            }
            self.release(number, warps);
            released = true;
        }
        Ok(released)
    }

    fn release(&mut self, number: usize, warps: &mut [Warp]) {
        let Arrivals { threads, expected, votes, .. } = std::mem::take(&mut self.barriers[number]);
        let mut waited = Vec::new();
        for warp in warps {
            for path in warp.paths.iter_mut().filter(|path| path.state == State::Barrier(number)) {
                path.state = State::Ready;
                if expected.is_some() {
                    waited.extend(each_lane(path.lanes).map(|lane| warp.first_thread + lane));
                }
                if let Action::Barrier(Barrier { reduction: Some((vote, target, _)), .. }) =
                    self.program.code[path.pc - 1].action
                {
                    let result = match vote {
                        Vote::All => (votes == threads.len()).into(),
                        Vote::Any => (votes > 0).into(),
                        _ => votes as u64,
                    };
                    each_lane(path.lanes).for_each(|lane| warp.frames[path.frame].set(target, lane, result));
                }
            }
        }
        match expected {
            None => self.races.synchronise_all(),
            Some(_) => self.races.synchronise(&threads, &waited),
        }
        self.counters.barriers += 1;
    }

    /// Says where the block's threads are, when none of them can go on.
    pub(super) fn deadlock(&self, warps: &[Warp]) -> Error {
        // The count of threads at each instruction, and the first of them.
        let mut places: Vec<(&Path, u32, usize)> = Vec::new();
        for (warp, path) in warps.iter().flat_map(|warp| warp.paths.iter().map(move |path| (warp, path))) {
            match places.iter_mut().find(|place| (place.0.pc, place.0.state) == (path.pc, path.state)) {
                Some(place) => place.1 += path.lanes.count_ones(),
                None => places.push((path, path.lanes.count_ones(), warp.leader(path.lanes))),
            }
        }
        let describe = |&(path, count, first): &(&Path, u32, usize)| {
            let what = match path.state {
                State::Barrier(number) => format!("at barrier {number}"),
                _ => "for others of their warp".to_owned(),
            };
            format!(
                "{count} wait {what} at PTX line {}, {} first",
                self.waiting_line(path),
                self.describe_thread(first)
            )
        };
        let mut parts: Vec<_> = places.iter().take(4).map(describe).collect();
        let exited = self.launch.threads() - places.iter().map(|place| place.1 as usize).sum::<usize>();
        parts.extend((exited > 0).then(|| format!("{exited} have left the kernel without reaching it")));
        let message = format!("barrier deadlock: of {} threads, {}", self.launch.threads(), parts.join("; "));
        let position = places.first().map(|place| self.program.code[place.0.pc - 1].position);
        Error::new(ErrorKind::Deadlock, message).at(position.unwrap_or_default())
    }
}
