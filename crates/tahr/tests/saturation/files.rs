//! Files of rules: their errors, and the examples of the manual.

use tahr::ir::algebra::RuleSet;
use tahr::rewrite::saturate::Rules;

use crate::common::{in_project, tahr};

fn read(text: &str) -> Result<Rules, String> {
    let mut rules = Rules::default();
    rules.add(&tahr::context(), &RuleSet::new("r", text)).map(|()| rules).map_err(|error| error.to_string())
}

#[test]
fn errors_say_where_and_what() {
    let cases = [
        ("version 2", "r:1:9: error: these rules are in version 2 of the language, but only 1 is known"),
        ("rule a: arith.adi(%a, 0) -> %a", "r:1:9: error: there is no op 'arith.adi'; did you mean 'arith.addi'?"),
        ("rule a: arith.addi(%a) -> %a", "r:1:9: error: 'arith.addi' takes 2 operands, but has 1"),
        ("rule a: arith.addi(%a, 0) -> %b", "r:1:30: error: '%b' is not in the pattern or an earlier 'let'"),
        ("rule a: arith.addi(%a, 0) <-> %a", "r:1:31: error: a pattern must be an op"),
        ("rule a: arith.addi(%a, 0) %a", "r:1:27: error: expected '->' or '<->'"),
        ("rule a: memref.load(%a) -> %a", "r:1:9: error: a rule takes pure ops with one result and no region"),
        ("rule a: arith.cmpi(%a, %a) -> 1", "r:1:9: error: 'arith.cmpi' needs the property 'predicate'"),
        ("rule a: arith.addi(%a, 0) -> %a needs nsz", "r:1:9: error: the rule needs fastmath flags, but no op"),
        ("rule a: arith.negf(%a) -> %a needs fast", "r:1:36: error: expected one of reassoc, nnan"),
        (
            "rule a: arith.negf(%a) -> %a if widt(%a) == 1",
            "r:1:33: error: there is no function 'widt'; did you mean 'width'?",
        ),
        ("rule a: arith.addi(%a, #b + 1) -> %a", "r:1:24: error: a pattern cannot compute"),
        ("rule a for f in arith.negf, arith.addf: f(%a) -> %a", "r:1:41: error: 'arith.addf' takes 2 operands"),
        ("rule a: arith.negf(%a) -> %a\r\nrule a: arith.negf(%a) -> %a", "r:2:6: error: there is already a rule 'a'"),
    ];
    for (text, expected) in cases {
        let error = read(text).err().unwrap_or_default();
        assert!(error.starts_with(expected) && error.ends_with('^'), "{text}\n{error}");
    }
}

#[test]
fn deep_and_cut_off_rules_get_errors() {
    for opening in ["arith.negf(", "(", "-", "[", "abs(", "(not "] {
        let error = read(&format!("rule a: arith.negf(%a) -> {}", opening.repeat(100_000))).err().unwrap();
        assert!(error.contains("more than 200 parts"), "{opening}: {error}");
    }
    let whole =
        "rule a for f in mg.exp, mg.log: f(%p = mg.permute(%a: !t) {permutation = [1, 0]}) -> %a if rank(!t) == 2";
    let readable = (1..=whole.len()).filter(|&length| read(&whole[..length]).is_ok()).count();
    assert_eq!(readable, 5, "only cuts at the end of the result or of an expression are whole rules");
}

#[test]
fn a_missing_file_is_named() {
    let error = tahr(&["opt", "--saturate=rules=nowhere.rules"], "").failed(1);
    assert!(error.contains("cannot read the rules in 'nowhere.rules'"), "{error}");
}

#[test]
fn the_manual_has_rules_that_can_be_read() {
    let manual = std::fs::read_to_string(in_project("docs/saturation.md")).unwrap();
    let examples: Vec<_> = manual.split("```rules\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!examples.is_empty());
    examples.into_iter().for_each(|text| assert!(read(text).unwrap().iter().count() > 0));
}
