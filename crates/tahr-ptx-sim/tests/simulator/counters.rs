//! The counts of memory traffic.

use tahr_ptx_sim::{Counters, Device, Error, ErrorKind, Launch};

use crate::harness::{assert_fails, run, try_run, upload};

const PRODUCT: &str = include_str!("../programs/product.ptx");

#[test]
fn transactions_are_the_sectors_that_a_warp_touches() {
    for (stride, start, sectors) in
        [(0, 0, 1), (4, 0, 4), (4, 4, 5), (-4, 124, 4), (8, 0, 8), (32, 0, 32), (128, 0, 32)]
    {
        let body = format!("mov.u64 %d0, data; mad.wide.s32 %d0, %t, {stride}, %d0; ld.global.u32 %r, [%d0+{start}];");
        let counters = try_run(32, ".global .align 4 .b8 data[4096];", &body).unwrap().counters;
        let loads = (counters.global_loads, counters.global_load_bytes, counters.global_load_transactions);
        assert_eq!(loads, (32, 128, sectors), "{stride}");
        assert_eq!((counters.global_stores, counters.global_store_transactions), (32, 8));
    }
}

#[test]
fn bank_conflicts_are_the_extra_passes() {
    for (stride, ty, conflicts) in [
        (0, "u32", 0),
        (1, "u8", 0),
        (4, "u32", 0),
        (8, "u32", 1),
        (128, "u32", 31),
        (132, "u32", 0),
        (8, "u64", 0),
        (16, "u64", 2),
    ] {
        let body = format!(
            ".shared .align 8 .b8 s[4224]; mov.u32 %r, s; mad.lo.u32 %r, %t, {stride}, %r; st.shared.{ty} [%r], 1;"
        );
        let counters = run(32, &body).counters;
        assert_eq!((counters.shared_stores, counters.bank_conflicts), (32, conflicts), "{stride} {ty}");
    }
}

#[test]
fn only_branches_that_split_a_warp_diverge() {
    let count = |bound| run(96, &format!("setp.lt.u32 %p, %t, {bound}; @%p bra over; neg.s32 %r, %t; over:")).counters;
    assert_eq!((count(32).divergent_branches, count(33).divergent_branches), (0, 1));
    assert_eq!(count(0).instructions - count(64).instructions, 2);
}

/// Multiplies a[i][k] = i - k by b[k][j] = k - j, and checks every element. No sum needs rounding.
fn multiply(text: &str) -> Result<Counters, Error> {
    let mut device = Device::default();
    let matrix = |f: fn(i32, i32) -> i32| (0..1 << 16).flat_map(move |at| (f(at / 256, at % 256) as f32).to_le_bytes());
    let (a, b) = (upload(&mut device, matrix(|i, k| i - k)), upload(&mut device, matrix(|k, j| k - j)));
    let (kernel, c) = (device.load(text)?.kernel("product")?, device.allocate(4 << 16)?);
    let [a, b, result] = [a, b, c].map(u64::to_le_bytes);
    let counters =
        device.launch(&kernel, Launch::new([16, 16, 1], [16, 16, 1]), &[&a, &b, &result], &mut Vec::new())?;
    let mut bytes = vec![0; 4 << 16];
    device.read(c, &mut bytes)?;
    let (sum, sum_of_squares) = (32640, 5_559_680);
    for (at, &element) in (0..).zip(bytes.as_chunks().0) {
        let (i, j) = (at / 256, at % 256);
        assert_eq!(f32::from_le_bytes(element), ((i + j) * sum - 256 * i * j - sum_of_squares) as f32, "{i} {j}");
    }
    Ok(counters)
}

#[test]
fn a_tiled_product_is_right_and_loads_each_element_sixteen_times() {
    let counters = multiply(PRODUCT).unwrap();
    assert_eq!((counters.global_loads, counters.global_load_transactions), (32 << 16, 4 << 16));
    assert_eq!((counters.shared_loads, counters.bank_conflicts, counters.barriers), (2 << 24, 0, 256 * 32));
}

#[test]
fn a_tiled_product_needs_its_second_barrier() {
    assert_fails(multiply(&PRODUCT.replace("bar.sync 0; //", "//")), ErrorKind::Race, "'tiles'");
}
