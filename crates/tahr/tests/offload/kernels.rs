//! The benchmark's kernels, at small sizes that no tile divides.

use crate::common::in_project;
use crate::{Simulated, on_cpu};

/// The program with other sizes. It prints the bits of its checksums, and not its time.
fn reduced(name: &str, sizes: &[(&str, &str)]) -> String {
    let text = std::fs::read_to_string(in_project(&format!("benches/kernels/{name}.mlir"))).unwrap();
    let size = regex::Regex::new(r"(to |mod |<|x)(\d+)").unwrap();
    let smaller = |found: &regex::Captures| {
        format!("{}{}", &found[1], sizes.iter().find(|size| size.0 == &found[2]).map_or(&found[2], |size| size.1))
    };
    size.replace_all(&text, smaller).replace("vector.print %seconds : f64", "")
}

#[test]
fn kernels_keep_their_bits() {
    let matrices = [
        ("500", "16"),
        ("550", "20"),
        ("600", "17"),
        ("650", "21"),
        ("700", "19"),
        ("750", "35"),
        ("800", "18"),
        ("900", "12"),
    ];
    for (name, sizes) in [
        ("atax", &[("3800", "37"), ("4200", "41")][..]),
        ("conv2d", &[("48", "2"), ("64", "3"), ("112", "7"), ("114", "9")]),
        ("covariance", &matrices),
        ("doitgen", &[("100", "2"), ("110", "3"), ("130", "17")]),
        ("gemm", &matrices),
        ("jacobi_2d", &[("2000", "12"), ("1999", "11")]),
        ("lu", &matrices),
        ("mvt", &[("4000", "70")]),
        ("seidel_2d", &[("1000", "12"), ("999", "11")]),
        ("softmax", &[("4096", "5"), ("2048", "45")]),
        ("sum_relu", &[("4096", "50"), ("40000", "9")]),
        ("syrk", &matrices),
        ("trmm", &matrices),
        ("two_mm", &matrices),
    ] {
        let flagged = reduced(name, sizes);
        let (expected, strict) = (on_cpu(&flagged), flagged.replace("fastmath<reassoc,contract>", ""));
        assert_eq!(Simulated::new(&["-O0"], &flagged).output, expected, "{name} at -O0");
        assert_eq!(Simulated::new(&["-O3"], &strict).output, expected, "{name} at -O3");
        let numbers = |output: &str| Vec::from_iter(output.lines().map(|bits| f64::from_bits(bits.parse().unwrap())));
        let (reordered, expected) = (numbers(&Simulated::new(&["-O1"], &flagged).output), numbers(&expected));
        let is_near = |(x, y): (&f64, &f64)| (x - y).abs() <= 1e-5 * y.abs();
        assert!(reordered.len() == expected.len() && reordered.iter().zip(&expected).all(is_near), "{name}");
    }
}

#[test]
fn a_stencil_stays_on_the_device_for_all_its_steps() {
    for level in ["-O0", "-O3"] {
        let run = Simulated::new(&[level], &reduced("jacobi_2d", &[("2000", "12"), ("1999", "11")]));
        assert_eq!(["launch", "copy to_device", "copy to_host"].map(|event| run.count(event)), [42, 0, 2]);
    }
}

#[test]
fn an_ordered_row_sum_reads_consecutive_addresses() {
    let program = reduced("mvt", &[("4000", "128")]);
    let transactions =
        |options| Simulated::new(&["-O1"], &crate::offloaded(options, &program)).total("global_load_transactions");
    let (staged, direct) = (transactions("keep-bits"), transactions("keep-bits tile=false"));
    assert!(2 * staged < direct, "{staged} against {direct}");
}
