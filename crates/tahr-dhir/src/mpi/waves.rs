//! Grouping the tasks that can run at the same time.
//!
//! An exchange makes a node wait for those that send to it. Tasks that share one exchange do not wait for each other.

use rustc_hash::FxHashSet;
use tahr_dialects::memref;
use tahr_ir::{Ir, Op};
use tahr_loops::analysis::may_alias;
use tahr_presburger::{Budget, Conjunction, Space};

use crate::dialect::{Mode, Part, Task, parts_of};
use crate::facts::{Facts, Survey};

/// How many tasks one that is not of their group is compared with.
const MOST_COMPARED: usize = 64;

/// `tasks` are in the order of the text. A wave's tasks are on different nodes, and may all move to its last.
pub(super) fn form(ir: &Ir, survey: &Survey, tasks: &[Task]) -> Vec<Vec<Task>> {
    let is_free = |task: Task| task.target(ir).is_some() && !survey.inside(ir, *task).any(Facts::ROOT);
    let (mut waves, mut nodes, mut members) =
        (Vec::<Vec<Task>>::new(), FxHashSet::default(), FxHashSet::<Op>::default());
    let mut is_one_group = true;
    for &task in tasks {
        let wave = waves.last().map_or(&[][..], Vec::as_slice);
        let uses_wave = |op: Op| {
            op.walk(ir).flat_map(|op| op.operands(ir)).any(|used| used.op(ir).is_some_and(|op| members.contains(&op)))
        };
        let can_be_passed = |op: Op| {
            op.regions(ir).is_empty() && (op.has_no_effects(ir) || op.is::<memref::Alloc>(ir)) && !uses_wave(op)
        };
        let is_with = |other: &Task| task.group(ir).is_some() && task.group(ir) == other.group(ir);
        // A group starts a wave of its own, which then has room for all of it.
        let starts_group = task.group(ir).is_some() && !wave.last().is_some_and(is_with);
        let joins = wave.last().is_some_and(|last| {
            let mut between = std::iter::successors(last.next(ir), |op| op.next(ir)).take_while(|&op| op != *task);
            last.block(ir) == task.block(ir)
                && is_free(*last)
                && is_free(task)
                && !starts_group
                && !nodes.contains(&task.target(ir))
                && between.all(can_be_passed)
                && !uses_wave(*task)
                && ((is_one_group && is_with(last))
                    || (wave.len() <= MOST_COMPARED && wave.iter().all(|&other| !conflict(ir, task, other))))
        });
        is_one_group = !joins || (is_one_group && wave.last().is_some_and(is_with));
        match waves.last_mut().filter(|_| joins) {
            Some(wave) => wave.push(task),
            None => {
                (nodes, members) = Default::default();
                waves.push(vec![task]);
            }
        }
        nodes.insert(task.target(ir));
        members.insert(*task);
    }
    waves
}

fn conflict(ir: &Ir, first: Task, second: Task) -> bool {
    let (ours, theirs) = (parts_of(*first, ir), parts_of(*second, ir));
    let meet = |a: &Part, b: &Part| (a.mode != Mode::Reads || b.mode != Mode::Reads) && may_meet(ir, a, b);
    ours.iter().any(|a| theirs.iter().any(|b| meet(a, b)))
}

fn may_meet(ir: &Ir, first: &Part, second: &Part) -> bool {
    let is_dense = first.memref.ty(ir).as_memref().is_some_and(|ty| ty.layout.is_none());
    if first.memref != second.memref || first.symbols != second.symbols || !is_dense {
        return may_alias(ir, first.memref, second.memref);
    }
    let mut both = Conjunction::universe(Space::set(first.rank(ir), first.symbols.len()));
    first.rows.iter().chain(&second.rows).for_each(|row| both.add_inequality(row.iter().copied()));
    both.is_empty(&mut Budget::new(10_000)) != Ok(true)
}
