//! Seeded random nests, on memrefs that overlap in some calls.
//! `TAHR_SEEDS=100..1000 cargo test --test offload random` runs a long campaign.

use crate::random::Random;
use crate::{Simulated, nests, offloaded, on_cpu, program};

#[test]
fn random_nests_keep_their_results() {
    let (seeds, mut launching) = (crate::common::seeds(0..18), 0);
    for seed in seeds.clone() {
        let program = program::around(&[&nests::kernel(&mut Random::new(seed))])
            .replace("return %all1", "vector.print %h0 : i64\nreturn %all1")
            .replace("%case = 0 to 144", "%case = 0 to 144 step 11");
        let simulated = match seed % 3 {
            0 => Simulated::new(&["-O0"], &program),
            1 => Simulated::new(&["-O1"], &offloaded("max-blocks=1", &program)),
            _ => Simulated::new(&["-O3"], &program),
        };
        assert_eq!(simulated.output, on_cpu(&program), "seed {seed}:\n{program}");
        assert_eq!(simulated.count("allocate"), simulated.count("free"), "seed {seed}");
        launching += usize::from(simulated.count("launch") > 0);
    }
    println!("{launching} of {} programs launched a kernel", seeds.clone().count());
    assert!(launching * 3 >= seeds.count(), "only {launching} programs launched a kernel");
}
