//! Text as people save it, and text that is deep, long or broken. These run on a test thread's small stack.

use tahr::ir::{Location, MAX_NESTING};
use tahr::mg::{Purpose, translate};

use crate::{printed, tahr_on};

fn translated(text: &str) -> Result<String, String> {
    let (context, start) = (tahr::context(), Location::file("a.mg", 1, 1));
    let module = translate(&context, text, start, Purpose::Module).map_err(|errors| errors.to_string())?;
    module.verify(&context).unwrap();
    Ok(module.to_string())
}

const PLAIN: &str = "# A comment.\ndef f(x: tensor[?x2]) = -x * 1e-3\nlet a = [[1, -2]]\n\nprint f(a) - a\n";

#[test]
fn other_ways_to_save_a_text_mean_the_same() {
    let wanted = translated(PLAIN);
    assert!(wanted.is_ok());
    let replacements = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \n  "),
        (" ", "\t"),
        (" ", "\u{a0}"),
        ("-", "\u{2212}"),
        ("?x", "? × "),
    ];
    let changed = replacements.map(|(old, new)| PLAIN.replace(old, new));
    for text in changed.into_iter().chain([format!("\u{feff}{PLAIN}"), PLAIN.trim_end().into()]) {
        assert_eq!(translated(&text), wanted, "{text:?}");
    }
    let wide: Vec<_> = "\u{feff}print [[1]]\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(printed(&tahr_on(&["run"], wide).ok())[0].data, [1.0]);
    assert_eq!(translated("\r\n\r\nprint x\r\n").unwrap_err(), "a.mg:3:7: error: unknown name 'x'");
}

#[test]
fn deep_and_long_expressions_are_read() {
    let nest =
        |open: &str, close: &str, depth| format!("let a = [[1]]\nprint {}a{}", open.repeat(depth), close.repeat(depth));
    for (open, close) in [("(", ")"), ("relu(", ")"), ("a + (", ")"), ("-", ""), ("", " @ a")] {
        assert!(translated(&nest(open, close, 10_000)).is_ok());
    }
    for (open, close) in [("[", "]"), ("(", ",)"), ("(", "")] {
        assert!(translated(&nest(open, close, 10_000)).is_err());
    }
    assert!(translated(&nest("(", ")", MAX_NESTING + 1)).unwrap_err().contains("brackets nest more than"));
}

#[test]
fn errors_are_limited() {
    let errors = translated(&"print unknown\n".repeat(10_000)).unwrap_err();
    assert_eq!(errors.lines().count(), 101);
    assert!(errors.ends_with("a.mg:101:7: error: too many errors; the rest of the file was not read"));
}

#[test]
fn a_damaged_program_is_translated_or_refused() {
    let program = "def f(a: tensor[?x2], b: tensor[2x1]) = ge(a @ b, 0) / col_mean(-a)\nlet k = 2.5e0 # é\n\
        let c = permute(reshape(f([[1, k], [3, 4]], [[1], [2]]), 2, 1, 2), 2, 0, 1)\nprint contract(c, (0, 1), c, (1, 0))";
    assert!(translated(program).is_ok());
    for (position, old) in program.char_indices() {
        for new in ["", "0", "1", "?", "(", ")", "[", "]", ",", "-", "c", "\n", "é", "9999999999999999999"] {
            let damaged = [&program[..position], new, &program[position + old.len_utf8()..]].concat();
            assert!(translated(&damaged).err().is_none_or(|errors| errors.starts_with("a.mg:")), "{damaged}");
        }
    }
}
