//! One level of fusion: the shift that each loop needs, and the loop that does the rounds of all.

use tahr_dialects::affine::For;
use tahr_ir::{Builder, Ir, Mapping, Op};

use crate::analysis::{Basis, Nest, Obstacle, Overlap};
use crate::transform::Declinable;
use crate::transform::inputs::{Inputs, difference};
use crate::transform::legality::{check_traps, too_deep};
use crate::transform::nests::body_ops;
use crate::transform::overlay::{Member, are_same, can_overlay, common_range, overlay};
use crate::transform::range::{Range, looked_up};

/// How many rounds a loop may lag behind the one before it. Further apart, the two would gain little from each other.
const LONGEST_LAG: i64 = 4;

/// Loops of one block that can be fused.
pub(super) struct Group {
    inputs: Inputs,
    members: Vec<Member>,
    overlaps: Vec<Overlap>,
}

impl Group {
    pub(super) fn new(ir: &Ir, op: For) -> Declinable<Self> {
        let mut inputs = Inputs::default();
        let range = Range::of(ir, op, &mut inputs)?;
        Ok(Self { inputs, members: vec![Member { op, shift: 0, range }], overlaps: Vec::new() })
    }

    pub(super) fn loops(&self) -> Vec<For> {
        self.members.iter().map(|member| member.op).collect()
    }

    pub(super) fn overlaps(&self) -> Vec<Overlap> {
        Overlap::sorted(self.overlaps.clone())
    }

    /// Takes in a later loop. Whether it may overtake the ops between is for the caller to know.
    pub(super) fn add(&mut self, ir: &Ir, op: For) -> Declinable<()> {
        let mut roots: Vec<Op> = self.members.iter().map(|member| *member.op).collect();
        let mut makers = op.walk(ir).flat_map(|inner| inner.operands(ir)).filter_map(|value| value.op(ir));
        if makers.any(|maker| roots.contains(&maker)) {
            return Err(Obstacle::new("it uses a result of the earlier loop"));
        }
        let (range, lead) = (Range::of(ir, op, &mut self.inputs)?, &self.members[0].range);
        if range.step != lead.step {
            return Err(Obstacle::new("the loops have different steps"));
        }
        // The shift with which the loop starts when the first does, and whether it then ends with that too.
        let aligned = lead.first().zip(range.first()).and_then(|(ours, theirs)| difference(ours, theirs)).unwrap_or(0);
        let is_alike = are_same(&range.map(|bound| bound + aligned).upper, &lead.upper);
        let on_grid = |least: i64| least + (aligned - least).rem_euclid(range.step);
        let latest = self.members.iter().map(|member| member.shift).fold(aligned, i64::max);
        let longest = range.constant_count().map_or(LONGEST_LAG, |count| LONGEST_LAG.min((count - 1).max(0) / 2));

        roots.push(*op);
        let (nest, mut least, mut overlaps) = (Nest::of_siblings(ir, &roots), None, Vec::new());
        for dependence in nest.dependences()? {
            let root_of = |access: usize| {
                let outermost = nest.accesses()[access].loops.first().map(|&position| nest.loops()[position].op);
                roots.iter().position(|&root| Some(root) == outermost).ok_or_else(too_deep)
            };
            let (source, sink) = (self.members.get(root_of(dependence.source)?), root_of(dependence.sink)?);
            let Some(source) = source.filter(|_| sink == self.members.len()) else { continue };
            if let Basis::Overlap(overlap) = dependence.basis {
                overlaps.push(overlap);
                continue;
            }
            let needed = nest.distance(dependence, 0, 0).min.and_then(|distance| source.shift.checked_sub(distance));
            let needed = needed.filter(|&needed| needed <= latest + longest * range.step);
            least = least.max(Some(needed.ok_or_else(|| nest.obstacle(ir, dependence))?));
        }
        check_traps(ir, &nest)?;

        let shift =
            if is_alike && least <= Some(aligned) { aligned } else { on_grid(least.unwrap_or(0).max(aligned.min(0))) };
        let member = Member { op, shift, range: range.map(|bound| bound + shift) };
        let members = [&self.members[..], &[member]].concat();
        if !can_overlay(&members) || common_range(&members).constant_count() == Some(0) {
            return Err(Obstacle::new("the loops have no rounds in common that affine bounds can describe"));
        }
        self.members = members;
        self.overlaps.append(&mut overlaps);
        Ok(())
    }

    /// Replaces the loops, which must by now follow one another, and gives the one that they share.
    pub(super) fn merge(self, ir: &mut Ir) -> For {
        let (members, mut mappings) = (&self.members, vec![Mapping::default(); self.members.len()]);
        let b = &mut Builder::before(ir, members[0].op);
        let fused = overlay(b, self.inputs, members, &mut mappings, |b, mappings| {
            for (member, mapping) in members.iter().zip(mappings) {
                body_ops(b, member.op.body(b)).into_iter().for_each(|op| _ = b.copy(op, mapping));
            }
        });
        for (member, mapping) in members.iter().zip(&mappings) {
            let results = looked_up(mapping, member.op.results(b));
            b.replace(member.op, &results);
        }
        fused
    }
}
