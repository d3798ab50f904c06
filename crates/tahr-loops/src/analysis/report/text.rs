//! The report as text.

use std::fmt::{self, Display, Formatter};

use super::super::describe::{at, listed};
use super::super::{Basis, Dependence, Nest, Overlap, Polyhedra};
use super::{Report, Verdict, carrying_loop, columns, firm, groups, overlaps};

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (position, nest) in self.nests.iter().enumerate() {
            let function = self.function_of(nest).map(|name| format!(" in @{name}")).unwrap_or_default();
            writeln!(
                f,
                "{}nest{}{function}",
                if position == 0 { "" } else { "\n" },
                at(nest.roots[0].location(self.ir))
            )?;
            groups(nest).iter().try_for_each(|group| self.write_group(f, nest, group))?;
            self.write_dependences(f, nest)?;
            writeln!(f, "  loops")?;
            for (position, verdict) in self.verdicts(nest).iter().enumerate() {
                let (name, place) = (nest.counter_name(position), at(nest.loops[position].op.location(self.ir)));
                writeln!(f, "    {name}{place}: {}", self.verdict_in_words(verdict))?;
            }
        }
        Ok(())
    }
}

fn write_polyhedra(f: &mut Formatter, polyhedra: &Polyhedra) -> fmt::Result {
    for (position, piece) in polyhedra.points.parts().iter().enumerate() {
        let columns = columns(polyhedra.points.space(), piece).join(" ");
        writeln!(f, "    {}columns: {columns}", if position == 0 { "" } else { "or, with " })?;
        piece.to_matrix().lines().try_for_each(|row| writeln!(f, "    {row}"))?;
    }
    writeln!(f, "    {}", polyhedra.points)
}

impl Report<'_> {
    fn write_group(&self, f: &mut Formatter, nest: &Nest, group: &[usize]) -> fmt::Result {
        let note = |is_exact| if is_exact { "" } else { " (approximate)" };
        let (names, scope) = (group.iter().map(|position| format!("S{position}")), nest.accesses[group[0]].scope);
        writeln!(f, "  domain of {}{}", listed(names, ", "), note(nest.scopes[scope].is_exact))?;
        write_polyhedra(f, &nest.domain(group[0]))?;
        for &position in group {
            let is_exact = nest.accesses[position].is_exact;
            writeln!(f, "  {}{}", self.access_in_words(nest, position), note(is_exact))?;
            self.subscripts(nest, position).iter().try_for_each(|relation| write_polyhedra(f, relation))?;
        }
        Ok(())
    }

    pub(super) fn access_in_words(&self, nest: &Nest, position: usize) -> String {
        let access = &nest.accesses[position];
        let (verb, target) = (if access.is_write { "writes" } else { "reads" }, self.target_name(access.target));
        format!("S{position}: {}{} {verb} {target}", access.op.name(self.ir), at(access.op.location(self.ir)))
    }

    fn write_dependences(&self, f: &mut Formatter, nest: &Nest) -> fmt::Result {
        writeln!(f, "  dependences")?;
        match nest.dependences() {
            Ok([]) => writeln!(f, "    none")?,
            Ok(_) => firm(nest).try_for_each(|one| writeln!(f, "    {}", dependence_in_words(nest, one)))?,
            Err(why) => writeln!(f, "    unknown: {why}")?,
        }
        overlaps(nest).iter().try_for_each(|overlap| writeln!(f, "    more if {}", self.overlap_in_words(*overlap)))
    }

    fn overlap_in_words(&self, overlap: Overlap) -> String {
        let [first, second] = overlap.memrefs().map(|memref| super::name_of(self.ir, memref));
        if first == second { format!("{first} overlaps itself") } else { format!("{first} overlaps {second}") }
    }

    fn verdict_in_words(&self, verdict: &Verdict) -> String {
        let each = verdict.reductions.iter().map(|(name, reduction)| format!("{name} ({})", reduction.kind.word()));
        let reductions = format!("carries a reduction on {}", listed(each, ", "));
        match &verdict.parallelism {
            Err(_) if !verdict.reductions.is_empty() => format!("sequential: it {reductions}"),
            Err(why) => format!("sequential: {why}"),
            Ok(parallelism) => {
                let mut words = String::from("parallel");
                if !parallelism.overlaps.is_empty() {
                    let each = parallelism.overlaps.iter().map(|&overlap| self.overlap_in_words(overlap));
                    words += &format!(", unless {}", listed(each, " or "));
                }
                if verdict.reductions.is_empty() { words } else { format!("{words}; it {reductions}") }
            }
        }
    }
}

fn dependence_in_words(nest: &Nest, dependence: &Dependence) -> String {
    let Dependence { source, sink, kind, distances, .. } = dependence;
    let carrier = carrying_loop(nest, dependence).map(|position| format!("carried by {}", nest.counter_name(position)));
    let (carrier, directions) =
        (carrier.unwrap_or("within an iteration".into()), distances.iter().map(|one| one.direction()));
    let mut words = format!("{kind} S{source} -> S{sink}, {carrier}");
    words += &format!(", distance ({}), direction ({})", listed(distances, ", "), listed(directions, ", "));
    words.extend(dependence.reduction.map(|reduction| format!(", reduction ({})", reduction.kind.word())));
    if dependence.basis == Basis::Exact { words } else { words + ", assumed" }
}
