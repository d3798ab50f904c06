//! PTX from clang, whose right answers come from the host.

use std::env;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tahr_ptx_sim::{Device, Launch, Module};

use crate::harness::{random_numbers, read, upload};

/// Chips, and further flags.
const TARGETS: [(&str, &str); 4] =
    [("sm_61", "-O2"), ("sm_80", "-O0"), ("sm_80", "-O3 -gline-tables-only"), ("sm_90", "-O2")];

fn clang(source: &str) -> Command {
    let path = env::var_os("LLVM_PREFIX").map_or("clang-22".into(), |prefix| PathBuf::from(prefix).join("bin/clang"));
    let mut command = Command::new(path);
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"));
    command.args(["-w", "-fwrapv", "-ffp-contract=off", "-x", source]);
    command
}

fn output(command: &mut Command, input: &[u8]) -> String {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("clang 22 is missing");
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn load(device: &mut Device, file: &str, (chip, flags): (&str, &str)) -> Module {
    let mut clang = clang("cuda");
    clang.args(["--cuda-device-only", "--cuda-feature=+ptx80", "-nocudainc", "-nocudalib", "-S", "-o", "-", file]);
    let text = output(clang.arg(format!("--cuda-gpu-arch={chip}")).args(flags.split(' ')), &[]);
    device.load(&text).unwrap_or_else(|error| panic!("{chip} {flags}: {error}"))
}

fn run(
    device: &mut Device,
    module: &Module,
    name: &str,
    launch: Launch,
    inputs: u64,
) -> Result<Vec<u64>, tahr_ptx_sim::Error> {
    let count = (launch.grid[0] * launch.block[0]) as usize;
    let out = device.allocate(8 * count)?;
    device.launch(&module.kernel(name)?, launch, &[&inputs.to_le_bytes(), &out.to_le_bytes()], &mut Vec::new())?;
    Ok(read(device, out, count))
}

/// Words whose top bits are also edge cases or near neighbours as floats of each width.
fn words(count: usize) -> Vec<u64> {
    const TOPS: [u64; 12] = [0, 1, 0x10, 0x80, 0x3c00, 0x3f80, 0x3ff0, 0x4330, 0x7c00, 0x7f80, 0x7fef, 0x7ff0];
    let mut random = random_numbers();
    let mut word = |_| {
        let (choice, bits) = (random() >> 8, random());
        let top = (TOPS[choice as usize / 8 % 12] << 48) | (bits & 1 << 63);
        match choice % 8 {
            0 => top,
            1 => top.wrapping_sub(1),
            2 | 3 => top | bits >> 12,
            4 => bits >> (bits % 64),
            5 => (bits as i8).cast_unsigned().into(),
            6 => (f64::from(bits as i16) / 8.0).to_bits(),
            _ => bits,
        }
    };
    (0..count).map(&mut word).collect()
}

#[test]
#[ignore = "needs clang 22"]
fn oracle_clang_ptx_computes_what_the_host_does() {
    const COUNT: usize = 2048;
    let (folder, inputs) = (tempfile::tempdir().unwrap(), words(3 * COUNT));
    let (host, bytes) = (folder.path().join("host"), Vec::from_iter(inputs.iter().flat_map(|word| word.to_le_bytes())));
    output(clang("c++").args(["-frounding-math", "-fno-exceptions", "scalars.cu", "-lm", "-o"]).arg(&host), &[]);
    let answers = output(&mut Command::new(host), &bytes);
    assert!(answers.lines().count() > 40);

    let (mut device, mut wrong) = (Device::default(), Vec::new());
    let address = upload(&mut device, bytes);
    for target in TARGETS {
        let module = load(&mut device, "scalars.cu", target);
        for (name, answers) in answers.lines().map(|line| line.split_once(' ').unwrap()) {
            let expected: Vec<_> = answers.split(' ').map(|word| u64::from_str_radix(word, 16).unwrap()).collect();
            match run(&mut device, &module, name, Launch::new([COUNT as u32 / 64, 1, 1], [64, 1, 1]), address) {
                Ok(results) => wrong.extend((0..COUNT).find(|&at| results[at] != expected[at]).map(|at| {
                    format!(
                        "{target:?} {name}{:x?} is {:x}, not {:x}",
                        &inputs[3 * at..][..3],
                        results[at],
                        expected[at]
                    )
                })),
                Err(error) => wrong.push(format!("{target:?} {error}")),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The result of one thread, from its block's numbers.
fn cooperative_answer(name: &str, block: &[u64], thread: usize) -> u64 {
    let warp = &block[thread / 32 * 32..][..32];
    let odd = |numbers: &[u64]| numbers.iter().map(|number| number % 2).sum::<u64>();
    match name {
        "prefix_sums" => block[..=thread].iter().fold(0, |sum, &number| sum.wrapping_add(number)),
        "sorted" => *block.to_vec().select_nth_unstable(thread).1,
        "warp_sums" => warp.iter().fold(0u32, |sum, &number| sum.wrapping_add(number as u32)).into(),
        "odd_ones_before" => odd(&warp[..thread % 32]) + 100 * odd(block),
        "histogram" => 3 * block.iter().filter(|&number| number % 8 == block[thread] % 8).count() as u64,
        _ => block[thread ^ 1],
    }
}

#[test]
#[ignore = "needs clang 22"]
fn oracle_clang_ptx_cooperates() {
    let (mut device, inputs) = (Device::default(), words(256));
    let address = upload(&mut device, inputs.iter().flat_map(|word| word.to_le_bytes()));
    let launch = Launch::new([2, 1, 1], [128, 1, 1]).with_shared_bytes(1024);
    for target in TARGETS {
        let module = load(&mut device, "cooperation.cu", target);
        for name in ["prefix_sums", "sorted", "warp_sums", "odd_ones_before", "histogram", "pairs_swapped"] {
            let results =
                run(&mut device, &module, name, launch, address).unwrap_or_else(|error| panic!("{target:?} {error}"));
            let expected = inputs.chunks(128).flat_map(|block| (0..128).map(|at| cooperative_answer(name, block, at)));
            assert_eq!(results, expected.collect::<Vec<_>>(), "{target:?} {name}");
        }
    }
}
