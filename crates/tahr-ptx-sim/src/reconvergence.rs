//! Decides where a split warp comes together again.
//!
//! The part of a warp whose next instruction has the lowest rank runs first. Ranks are the postorder of a depth-first
//! search of the reversed flow graph, in which an instruction comes before all that post-dominate it. So threads wait
//! at the join of a branch and at the exit of a loop, wherever the text puts those.

use crate::program::{Action, Instruction};

/// The ranks of one function's instructions, the first of which has the number `entry`.
pub(crate) fn ranks(code: &[Instruction], entry: usize) -> Vec<u32> {
    let end = code.len();
    let mut predecessors = vec![Vec::new(); end + 1];
    for (index, instruction) in code.iter().enumerate() {
        let mut falls_through = instruction.guard.is_some();
        match &instruction.action {
            Action::Branch(target) => predecessors[target - entry].push(index),
            Action::BranchTable { targets, .. } => {
                targets.iter().for_each(|target| predecessors[target - entry].push(index));
            }
            // Threads that leave early are not waited for, so a guarded exit is no way to the end.
            Action::Return | Action::Exit | Action::Trap if !falls_through => predecessors[end].push(index),
            _ => falls_through = true,
        }
        if falls_through {
            predecessors[index + 1].push(index);
        }
    }

    let (mut ranks, mut seen, mut next_rank) = (vec![0; end + 1], vec![false; end + 1], 0);
    // The later roots are loops that only a guarded exit leaves.
    for root in (0..=end).rev() {
        let mut stack = Vec::from_iter((!seen[root]).then_some(root));
        seen[root] = true;
        while let Some(&node) = stack.last() {
            match predecessors[node].pop() {
                Some(next) if !std::mem::replace(&mut seen[next], true) => stack.push(next),
                Some(_) => {}
                None => {
                    ranks[node] = next_rank;
                    next_rank += 1;
                    stack.pop();
                }
            }
        }
    }
    ranks.truncate(end);
    ranks
}
