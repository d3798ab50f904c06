//! Problems with known answers that random ones seldom reach.

use tahr_presburger::{Budget, Conjunction, Estimate, Int, Optimum, OutOfBudget, Relation, Space};

fn read(text: &str) -> Relation {
    text.parse().unwrap()
}

fn is_empty(text: &str) -> bool {
    let (set, budget) = (read(text), &mut Budget::new(200_000));
    let point = set.sample(budget).unwrap();
    assert!(point.iter().all(|point| set.contains(point, budget).unwrap()));
    point.is_none()
}

#[track_caller]
fn assert_same(actual: &Relation, expected: &str) {
    assert_eq!(actual.is_equal(&read(expected), &mut Budget::default()), Ok(true), "{actual}");
}

#[test]
fn rational_points_do_not_count() {
    assert!(is_empty("{ [x, y] : 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4 }"));
    assert!(!is_empty("{ [x, y] : 27 <= 11x + 13y <= 48 and -10 <= 7x - 9y <= 5 }"));
    // The same, swept along a line and along a ray: branch and bound alone would never end.
    let prism = "27 <= 11x + 13y - 24z <= 45 and -10 <= 7x - 9y + 2z <= 4";
    assert!(is_empty(&format!("{{ [x, y, z] : {prism} }}")));
    assert!(is_empty(&format!("{{ [x, y, z] : {prism} and 2x + 3y + 5z >= 7 }}")));
}

#[test]
fn hard_knapsacks_need_few_steps() {
    // An instance of Aardal and Lenstra. The first sum is the greatest that these coins cannot make.
    let coins = |sum| {
        format!("{{ [a, b, c, d, e] : 12223a + 12224b + 36674c + 61119d + 85569e = {sum} and a, b, c, d, e >= 0 }}")
    };
    assert!(is_empty(&coins(89643481)));
    assert!(!is_empty(&coins(89643482)));
}

#[test]
fn nothing_overflows() {
    let (min, max, budget) = (i64::MIN, i64::MAX, &mut Budget::default());
    let set = Conjunction::from_rows(Space::set(2, 0), 0, [[min, 1, 0]], [[1, 0, min], [-1, 0, max]]);
    assert_eq!(set.is_empty(budget), Ok(true));
    let set = Conjunction::from_rows(Space::set(2, 0), 0, [[min, 1, 0]], [[1, 0, min]]);
    assert_eq!(set.minimum([0, 1, 0], budget), Ok(Optimum::Finite(Int::from(1i128 << 126))));
}

#[test]
fn integers_agree_with_i128() {
    let edges =
        [0, 1, 2, 7, 1 << 31, 1 << 62, (1 << 63) - 1, 1 << 63, (1 << 63) + 1].map(|value: i128| [value, -value]);
    for a in edges.concat() {
        for b in edges.concat() {
            let (x, y) = (Int::from(a), Int::from(b));
            assert_eq!([&x + &y, &x - &y, &x * &y, -&x, x.abs()], [a + b, a - b, a * b, -a, a.abs()].map(Int::from));
            assert_eq!((x.cmp(&y), x.to_i64()), (a.cmp(&b), i64::try_from(a).ok()));
            if b != 0 {
                let floor = (a * b.signum()).div_euclid(b.abs());
                let expected = [floor, floor + i128::from(a % b != 0), a - floor * b].map(Int::from);
                assert_eq!([x.div_floor(&y), x.div_ceil(&y), x.mod_floor(&y)], expected);
                let gcd = x.gcd(&y);
                assert!(gcd > 0 && x.mod_floor(&gcd) == 0 && x.div_floor(&gcd).gcd(&y.div_floor(&gcd)) == 1);
            }
        }
    }
}

#[test]
fn any_budget_gives_the_answer_or_runs_out() {
    let set = read("[N] -> { [x] : exists (a, b : x = 7a + 11b and 0 <= a <= N and b >= 0) }");
    let budget = &mut Budget::unlimited();
    let complement = set.complement(budget).unwrap();
    let needed = u64::MAX - budget.remaining();
    assert_eq!(set.complement(&mut Budget::new(needed)).unwrap().to_string(), complement.to_string());
    for steps in [0, 1, needed / 7, needed / 2, needed - 1] {
        assert_eq!(set.complement(&mut Budget::new(steps)).err(), Some(OutOfBudget));
    }
}

#[test]
fn lexicographic_optima_may_not_exist() {
    let lexmin = |text| read(text).lexmin(&mut Budget::default()).unwrap();
    assert!(matches!(lexmin("[N] -> { [i] : i <= N }"), Optimum::Unbounded));
    assert!(matches!(lexmin("[N] -> { [i, j] : i >= N and j <= i }"), Optimum::Unbounded));
    assert!(matches!(lexmin("[N] -> { [i, j] : 2i = 2N + 1 }"), Optimum::Empty));
    // A part without a least point does no harm where another part comes first.
    assert_same(&lexmin("[N] -> { [N, 0]; [N + 1, j] }").finite().unwrap(), "[N] -> { [N, 0] }");
    assert!(matches!(lexmin("[N] -> { [N, 0] : N > 0; [N + 1, j] }"), Optimum::Unbounded));
}

#[test]
fn coalescing_joins_what_is_convex() {
    for (text, parts) in [
        ("[N] -> { [i, j] : 0 <= i, j < N and (i < j or i = j or i > j) }", 1),
        ("[N] -> { [i] : 0 <= i < N and (i mod 2 = 0 or i mod 2 = 1) }", 1),
        ("{ [i] : i mod 4 = 1 and (0 <= i < 20 or 20 <= i < 40) }", 1),
        ("{ [i, j] : 0 <= i, j <= 9 and (i <= 4 or j <= 4) }", 2),
        ("{ [0, 0]; [1, 2]; [2, 4] }", 1),
        ("[N] -> { [0, j] : 0 <= j <= N; [1, j] : 1 <= j <= N + 1 }", 1),
        ("{ [i] : 0 <= i <= 3 or 5 <= i <= 9 }", 2),
    ] {
        let coalesced = read(text).coalesce(&mut Budget::default()).unwrap();
        assert_same(&coalesced, text);
        assert_eq!(coalesced.parts().len(), parts, "{coalesced}");
    }
}

#[test]
fn the_halo_of_a_block_has_four_plain_sides() {
    let budget = &mut Budget::default();
    let block = read("[N, p, q] -> { [i, j] : floor(i / 64) = p and floor(j / 64) = q }");
    let stencil = read("[N] -> { [i, j] -> [i - 1 : i + 1, j - 1 : j + 1] : 0 < i, j < N }");
    let halo = stencil.apply(&block, budget).unwrap().subtract(&block, budget).unwrap().coalesce(budget).unwrap();
    assert_eq!(halo.parts().iter().map(Conjunction::locals).collect::<Vec<_>>(), [0; 4], "{halo}");
    let inner = halo.intersect(&read("[N, p, q] -> { [i, j] : N = 999 and p = q = 1 }"), budget).unwrap();
    let ring = "63 <= i, j <= 128 and not (64 <= i, j <= 127)";
    assert_same(&inner, &format!("[N, p, q] -> {{ [i, j] : N = 999 and p = q = 1 and {ring} }}"));
}

#[test]
fn dropping_a_stride_is_reported() {
    let shadow = |text: &str| text.parse::<Conjunction>().unwrap().without_locals(&mut Budget::default()).unwrap();
    assert!(matches!(shadow("{ [i] : exists (k : i = 2k and k >= 0) }"), Estimate::Superset(_)));
    assert!(matches!(shadow("{ [i] : exists (k : 2k <= i <= 2k + 1 and k >= 0) }"), Estimate::Exact(_)));
}

#[test]
fn mod_and_floordiv_by_rows() {
    let mut set = Conjunction::universe(Space::relation(1, 1, 0));
    assert_eq!((set.add_mod([1, 0, 2], 5), set.add_floordiv([1, 0, 2], 5)), (3, 2));
    set.add_equality([0, 1, 0, -1, 0]);
    assert_same(&set.into(), "{ [i] -> [(i + 2) mod 5] }");
}

#[test]
fn symbols_match_by_name() {
    let (a, b) = (read("[N, M] -> { [i] : N <= i <= M }"), read("[K, M, N] -> { [i] : i >= N + K }"));
    let both = a.intersect(&b, &mut Budget::default()).unwrap();
    assert_eq!(both.to_string(), "[N, M, K] -> { [i] : N <= i <= M and i >= N + K }");
    let product = Relation::from_domain_and_range(&a, &read("[K] -> { [K, 0] }"), &mut Budget::default()).unwrap();
    assert_same(&product, "[K, M, N] -> { [i] -> [K, 0] : N <= i <= M }");
}

#[test]
fn orders() {
    assert_same(&Relation::identity(2), "{ [i, j] -> [i, j] }");
    assert_same(&Relation::lexicographically_less(2), "{ [i, j] -> [k, l] : i < k or (i = k and j < l) }");
}
