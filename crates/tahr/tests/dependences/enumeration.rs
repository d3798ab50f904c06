//! The analysis against a list of every pair of accesses that meet.

use std::collections::{BTreeMap, HashMap};

use fastrand::Rng;
use tahr::ir::Module;
use tahr::loops::analysis::{Basis, Condition, Distance, Kind, Nest, assume_no_alias, outermost_loops};

use crate::program::{Event, Program, SYMBOL};

/// For each source, sink and carrier, the pairs of iterations.
type Meetings = BTreeMap<(usize, usize, Option<usize>), Vec<[Vec<i64>; 2]>>;

fn meetings(program: &Program) -> Meetings {
    let mut found = Meetings::new();
    for events in SYMBOL.map(|symbol| program.run(symbol)) {
        let mut before: HashMap<[i64; 3], Vec<&Event>> = HashMap::new();
        for sink in &events {
            let earlier = before.entry(sink.element).or_default();
            for source in earlier.iter().filter(|source| source.is_write || sink.is_write) {
                let around = program.loops_around[source.access].iter().zip(&program.loops_around[sink.access]);
                let common = around.take_while(|(ours, theirs)| ours == theirs).count();
                let carrier = (0..common).find(|&depth| source.iteration[depth] != sink.iteration[depth]);
                let pair = [source.iteration.clone(), sink.iteration.clone()];
                found.entry((source.access, sink.access, carrier)).or_default().push(pair);
            }
            earlier.push(sink);
        }
    }
    found
}

/// Gives how many dependences were exact, and how many there were.
fn compare(rng: &mut Rng, is_scf: bool) -> (usize, usize) {
    let program = Program::random(rng);
    let text = program.text("nest", 0, is_scf);
    let mut module = Module::parse(&tahr::context(), &text, "nest.mlir").unwrap_or_else(|why| panic!("{why}\n{text}"));
    assume_no_alias(&mut module.ir, module.root);
    let (ir, mut expected) = (&module.ir, meetings(&program));
    let over_symbol = outermost_loops(ir, module.root)[0];
    let nest = Nest::new(ir, over_symbol.regions(ir)[0].ops(ir).find(|op| !op.regions(ir).is_empty()).unwrap());

    if nest.accesses().iter().all(|access| access.is_exact) {
        for position in 0..nest.loops().len() {
            let is_carrier = |&(source, _, carrier): &(usize, usize, Option<usize>)| {
                carrier.is_some_and(|depth| program.loops_around[source][depth] == position)
            };
            let is_parallel = nest.parallelism(ir, position).is_ok();
            assert_eq!(is_parallel, !expected.keys().any(is_carrier), "loop {position} of\n{text}");
        }
    }
    let dependences = nest.dependences().unwrap();
    for dependence in dependences {
        let context = format!("{dependence:?} of\n{text}");
        let pairs = expected.remove(&(dependence.source, dependence.sink, dependence.carrier)).unwrap_or_default();
        let is_exact = dependence.basis == Basis::Exact;
        assert!(!is_exact || !pairs.is_empty(), "{context}");
        let [reads_first, reads_last] = [dependence.source, dependence.sink].map(|end| !nest.accesses()[end].is_write);
        assert_eq!((dependence.kind == Kind::Anti, dependence.kind == Kind::Flow), (reads_first, reads_last));

        let range = |from: usize, to: usize| {
            let all = pairs.iter().map(|[source, sink]| sink[to] - source[from]);
            Distance { min: all.clone().min(), max: all.max() }
        };
        let agrees = |found: Distance, real: Distance| match is_exact {
            true => found == real,
            false => pairs.is_empty() || (found.min <= real.min && found.max.is_none_or(|max| Some(max) >= real.max)),
        };
        for (depth, &distance) in dependence.distances.iter().enumerate() {
            assert!(agrees(distance, range(depth, depth)), "{:?} at {depth}, but {context}", range(depth, depth));
        }

        let [from, to] = [dependence.source, dependence.sink].map(|end| rng.usize(..program.loops_around[end].len()));
        assert!(agrees(nest.distance(dependence, from, to), range(from, to)), "from {from} to {to} in {context}");
        let (ours, theirs, bound) = (rng.i64(-2..3), rng.i64(-2..3), rng.i64(-3..4));
        let sums = pairs.iter().map(|[source, sink]| ours * source[from] + theirs * sink[to]);
        let (condition, is_met) = match rng.u8(..3) {
            0 => (Condition::at_least(bound), sums.max() >= Some(bound)),
            1 => (Condition::at_most(bound), sums.min().is_some_and(|least| least <= bound)),
            _ => (Condition::equal_to(bound), sums.into_iter().any(|sum| sum == bound)),
        };
        let condition = [condition.source(from, ours).sink(to, theirs)];
        let is_found = nest.exists(dependence, &condition);
        assert!(is_found == is_met || (is_found && !is_exact), "{condition:?} in {context}");
    }
    assert!(expected.is_empty(), "missed {:?} in\n{text}", expected.keys());
    (dependences.iter().filter(|dependence| dependence.basis == Basis::Exact).count(), dependences.len())
}

fn campaign(seed: u64, is_scf: bool, least_exact_percent: usize) {
    let (rng, programs) = (&mut Rng::with_seed(seed), 300 * crate::effort());
    let (exact, all) =
        (0..programs).map(|_| compare(rng, is_scf)).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    println!("{exact} of {all} dependences are exact");
    assert!(all > programs && exact * 100 >= all * least_exact_percent, "only {exact} of {all} are exact");
}

#[test]
fn affine_nests_have_the_dependences_that_running_them_shows() {
    campaign(1, false, 97);
}

#[test]
fn scf_nests_have_the_dependences_that_running_them_shows() {
    campaign(2, true, 97);
}
