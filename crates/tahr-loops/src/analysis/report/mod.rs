//! All that the analysis finds in a program, for people and for tools.

mod dot;
mod json;
mod problems;
mod text;

use rustc_hash::FxHashMap;
use tahr_ir::{Diagnostic, Ir, Op};
use tahr_presburger::{Conjunction, Space, VarKind};

use super::describe::name_of;
use super::regions::identifier;
use super::{Basis, Dependence, Nest, Obstacle, Overlap, Parallelism, Polyhedra, Reduction, Target, outermost_loops};

/// How far up the function around a nest is looked for.
const MOST_ANCESTORS: usize = 256;

/// What `tahr deps` prints. Its [`Display`](std::fmt::Display) form is the text.
///
/// Values have their names if the context that parsed them had `keep_names`.
pub struct Report<'a> {
    ir: &'a Ir,
    nests: Vec<Nest>,
}

impl<'a> Report<'a> {
    /// The report on each outermost loop in `root`.
    pub fn new(ir: &'a Ir, root: Op) -> Self {
        Self { ir, nests: outermost_loops(ir, root).into_iter().map(|op| Nest::new(ir, op)).collect() }
    }

    /// The nests, in the order of the text.
    pub fn nests(&self) -> &[Nest] {
        &self.nests
    }

    /// The warnings about accesses that are [out of bounds](Nest::out_of_bounds).
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.nests.iter().flat_map(|nest| nest.out_of_bounds(self.ir)).collect()
    }

    fn function_of(&self, nest: &Nest) -> Option<&'static str> {
        nest.roots[0].ancestors(self.ir).take(MOST_ANCESTORS).find_map(|op| op.symbol_name(self.ir))
    }

    fn target_name(&self, target: Target) -> String {
        match target {
            Target::Memref(memref) => name_of(self.ir, memref),
            Target::Output => "the output".into(),
            Target::Anything => "anything".into(),
        }
    }

    /// The relation from iterations to elements, if it is known.
    fn subscripts(&self, nest: &Nest, position: usize) -> Option<Polyhedra> {
        let access = &nest.accesses[position];
        let Target::Memref(memref) = access.subscripts.as_ref().map(|_| access.target)? else { return None };
        let name = name_of(self.ir, memref);
        let array = name.strip_prefix(['%', '@']).map_or_else(|| "memref".into(), identifier);
        Some(nest.subscripts(position).named(VarKind::Domain, &format!("S{position}")).named(VarKind::Range, &array))
    }

    fn verdicts(&self, nest: &Nest) -> Vec<Verdict> {
        // For each loop, the updates in memory that it carries; `None` if it carries anything else.
        let mut updates = vec![nest.dependences().ok().map(|_| Vec::new()); nest.loops.len()];
        for dependence in firm(nest) {
            let Some(carrier) = carrying_loop(nest, dependence) else { continue };
            let update = dependence.reduction.map(|reduction| (nest.accesses[dependence.source].target, reduction));
            match (update, &mut updates[carrier]) {
                (Some(update), Some(known)) if !known.contains(&update) => known.push(update),
                (Some(_), _) => {}
                (None, known) => *known = None,
            }
        }
        let verdict = |(position, updates): (usize, Option<Vec<(Target, Reduction)>>)| {
            let carried =
                nest.loops[position].carried.iter().map(|own| Some((name_of(self.ir, own.argument), own.reduction?)));
            let in_memory = |(target, reduction)| Some((self.target_name(target), reduction));
            let reductions = updates.and_then(|updates| updates.into_iter().map(in_memory).chain(carried).collect());
            Verdict { parallelism: nest.parallelism(self.ir, position), reductions: reductions.unwrap_or_default() }
        };
        updates.into_iter().enumerate().map(verdict).collect()
    }
}

/// Whether a loop is parallel.
struct Verdict {
    parallelism: Result<Parallelism, Obstacle>,
    /// If the loop carries nothing but reductions, what each updates.
    reductions: Vec<(String, Reduction)>,
}

/// The accesses of each block, which share a domain.
fn groups(nest: &Nest) -> Vec<Vec<usize>> {
    let (mut groups, mut of_scope) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    for (position, access) in nest.accesses.iter().enumerate() {
        let group = *of_scope.entry(access.scope).or_insert(groups.len());
        groups.resize(groups.len().max(group + 1), Vec::new());
        groups[group].push(position);
    }
    groups
}

/// The dependences that no run-time test can rule out.
fn firm(nest: &Nest) -> impl Iterator<Item = &Dependence> {
    nest.dependences().unwrap_or_default().iter().filter(|dependence| !matches!(dependence.basis, Basis::Overlap(_)))
}

/// The memrefs whose overlap would add dependences.
fn overlaps(nest: &Nest) -> Vec<Overlap> {
    let of =
        |dependence: &Dependence| if let Basis::Overlap(overlap) = dependence.basis { Some(overlap) } else { None };
    Overlap::sorted(nest.dependences().unwrap_or_default().iter().filter_map(of).collect())
}

fn carrying_loop(nest: &Nest, dependence: &Dependence) -> Option<usize> {
    dependence.carrier.map(|depth| nest.accesses[dependence.source].loops[depth])
}

/// The name of each column of a matrix.
fn columns(space: &Space, piece: &Conjunction) -> Vec<String> {
    let variables = (0..space.variables()).map(|column| space.name(column).unwrap_or("_").to_owned());
    variables.chain((0..piece.locals()).map(|local| format!("e{local}"))).chain(["const".to_owned()]).collect()
}
