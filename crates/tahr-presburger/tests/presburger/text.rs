//! isl's notation and the matrix form.

use tahr_presburger::{Budget, Conjunction, Relation, Space, VarKind};

use crate::isl::Isl;

/// Each text, and what is printed for it.
const SPELLINGS: &[(&str, &str)] = &[
    ("[M, N] -> { S[i, j] : 0 <= i < M && 0 <= j <= i }", "[M, N] -> { S[i, j] : 0 <= i < M and 0 <= j <= i }"),
    ("{ S[i] -> A[i + 1, j = 2 * i] }", "{ S[i] -> A[o0, j] : o0 = i + 1 and j = 2i }"),
    ("{ [i] -> [i'] : i' > i } # later", "{ [i] -> [i'] : i' > i }"),
    ("{ [i = 0:9, 3:] }", "{ [i, i1] : 0 <= i <= 9 and i1 >= 3 }"),
    ("[a, b] -> { [i] : max(a, 0) <= i < min(b, 9) }", "[a, b] -> { [i] : i >= a and 0 <= i < b and i <= 8 }"),
    ("{ [i] : i % 4 = 1 }", "{ [i] : 4*floor(i/4) = i - 1 }"),
    ("{ [i] : exists k : i = 3k }", "{ [i] : 3*floor(i/3) = i }"),
    ("{ [i] : floord(i, 4) = 2 }", "{ [i] : 8 <= i <= 11 }"),
    ("{ [i] : ceild(i, 4) = 2 }", "{ [i] : 5 <= i <= 8 }"),
    ("{ [i] : i // 4 >= 2 }", "{ [i] : i >= 8 }"),
    ("{ [i] : [i / 4] <= 2 }", "{ [i] : i <= 11 }"),
    ("{ [i] : 2i mod 3 = 4 and i = 2 }", "{ [i] : i = 2 }"),
    ("{ [i] : -i mod 3 = -1 and i = 1 }", "{ [i] : i = 1 }"),
    ("{ [i] -> [(i)/2] }", "{ [i] -> [o0] : 2o0 = i }"),
    ("{ [i] : (i + 1) >= 3 and (i <= 4) }", "{ [i] : 2 <= i <= 4 }"),
    ("{ [i] : i != 0 }", "{ [i] : i < 0 or i > 0 }"),
    ("{ [i] : i >= 0 implies i >= 5 }", "{ [i] : i < 0 or i >= 5 }"),
    ("{ [i] : not (i >= 0) }", "{ [i] : i < 0 }"),
    ("{ [1]; [2] }", "{ [i0] : i0 = 1 or i0 = 2 }"),
    ("{ [i] : 1 = 0 }", "{ [i] : false }"),
    ("{ [] -> [] : true }", "{ [] -> [] }"),
    ("{ [i] : i >= 123456789012345678901234567890 }", "{ [i] : i >= 123456789012345678901234567890 }"),
];

#[test]
fn spellings() {
    for (text, printed) in SPELLINGS {
        let relation: Relation = text.parse().unwrap_or_else(|error| panic!("{error} in {text}"));
        let tidy = relation.coalesce(&mut Budget::default()).unwrap();
        assert!([relation.to_string(), tidy.to_string()].contains(&printed.to_string()), "{relation} for {text}");
    }
}

#[test]
#[ignore = "needs isl"]
fn oracle_spellings_mean_the_same_to_isl() {
    let isl = Isl::load();
    for (text, printed) in SPELLINGS {
        let [a, b] = [text, printed].map(|text| isl.map(text).expect(text));
        assert_eq!(a.compare("isl_map_is_equal", &b), Some(true), "{text}");
    }
}

#[test]
fn awkward_names_are_mended() {
    let space = Space::relation(2, 2, 2).with_names(["%i", "min", "%i", "", "0", "0"]);
    let mut part = Conjunction::universe(space.with_tuple_name(VarKind::Range, "@a.b"));
    part.add_inequality([1, 2, 3, 4, 5, 6, 7]);
    let text = part.to_string();
    assert_eq!(text, "[_0, __0] -> { [_i, _min] -> _a_b[_i', o1] : 4o1 >= -_i - 2_min - 3_i' - 5_0 - 6__0 - 7 }");
    assert_eq!(text.parse::<Conjunction>().unwrap().to_matrix(), part.to_matrix());
}

#[test]
fn errors_say_where() {
    for (text, message) in [
        ("", "1:1: expected `{`, found the end"),
        ("{ [i] : i >= 0", "1:15: expected `}`, found the end"),
        ("{ [i] } x", "1:9: expected the end, found `x`"),
        ("{ [i] : i }", "1:11: expected a comparison, found `}`"),
        ("{ [i] :\n i ≥ 0 }", "2:4: unexpected '≥'"),
        ("{ [i, j] : i * j = 0 }", "1:14: one side of a product must be a number"),
        ("{ [i] : i mod 0 = 0 }", "1:15: expected a positive number, found `0`"),
        ("{ [i] : exists (k : i = k) and k = 0 }", "1:32: unknown name `k`"),
        ("[N, N] -> { [] }", "1:5: the symbol `N` is declared twice"),
        ("{ A[i]; B[i] }", "1:9: all parts of a union must have the same tuples"),
        ("{ [[i] -> [j]] }", "1:4: nested tuples are not supported"),
    ] {
        assert_eq!(text.parse::<Relation>().unwrap_err().to_string(), message);
    }
    let union = "{ [0]; [2] }".parse::<Conjunction>();
    assert_eq!(union.unwrap_err().message, "expected one conjunction, found a union of 2");
    for (text, message) in [
        ("1 0 > 0", "1:7: a row must end in `= 0` or `>= 0`"),
        ("1 >= 0", "1:1: expected 2 numbers, found 1"),
        ("1 2 3 = 0\n 1 2 = 0", "2:2: expected 3 numbers, found 2"),
        ("1 - = 0", "1:3: expected a number, found `-`"),
    ] {
        assert_eq!(Conjunction::from_matrix(Space::set(1, 0), text).unwrap_err().to_string(), message);
    }
}

#[test]
fn huge_texts_meet_a_limit() {
    let error = |condition: String| format!("{{ [i] : {condition} }}").parse::<Relation>().unwrap_err().message;
    for opening in ["(", "-", "2*", "not ", "floor(", "min(i, ", "exists k : ", "true implies "] {
        assert_eq!(error(opening.repeat(10_000) + "i = 0"), "nested more than 64 deep", "{opening}");
    }
    for piece in ["(i < 0 or i > 9) and ", "min(i, 0) + "] {
        assert_eq!(error(piece.repeat(100) + "i = 0"), "the text up to here is too complex for the budget");
    }
    assert_eq!(error(format!("i{} = 0", " // 2".repeat(5000))), "more than 1000 variables and divisions");
    assert_eq!(error(format!("exists {}k : true", "k, ".repeat(5000))), "more than 1000 variables");
}

#[test]
fn damaged_texts_do_not_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut read, mut refused) = (0, 0);
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| SPELLINGS[rng.usize(..SPELLINGS.len())].0);
        match [&a[..rng.usize(..=a.len())], &b[rng.usize(..=b.len())..]].concat().parse::<Relation>() {
            Ok(relation) => {
                assert_eq!(relation.is_equal(&relation.to_string().parse().unwrap(), &mut Budget::default()), Ok(true));
                read += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(read > 100 && refused > 100);
}
