//! Loop domains whose answers are known, as a reader would see them, and texts that must be refused.

use fastrand::Rng;
use terrace_polyhedra::{Affine, Condition, Domain, Set, Undecided};

const SPLIT: &str = "0 <= a < 8 and 0 <= a + 8b < n";

#[test]
fn domains_read_and_print() {
    for (text, printed) in [
        ("{ : }", "{ : }"),
        ("{ S[i', j_1] }", "{ [i', j_1] }"),
        ("[m] -> {[i,j]: 0<=i<n and 0<=j<=i}", "[m, n] -> { [i, j] : 0 <= i < n and 0 <= j <= i }"),
        (
            "{[i,j]: 0 <= i,j < 4 && exists k: i+j = 2k}",
            "{ [i, j] : 0 <= i <= 3 and 0 <= j <= 3 and (i + j) mod 2 = 0 }",
        ),
        ("{[i]: exists (a = floor(i/3), b: i == 3a+1 and 0<=b<i)}", "{ [i] : i > 0 and i mod 3 = 1 }"),
        ("{[i,j]: max(0, i-2) <= j <= min(9, i+2)}", "{ [i, j] : 0 <= j <= 9 and i - 2 <= j <= i + 2 }"),
        ("{[i]: m <= i < n/2; [j]: j = 2^3}", "[m, n] -> { [i] : (m <= i and 2i < n) or i = 8 }"),
        ("{[i]: i != 3}", "{ [i] : i <= 2 or i >= 4 }"),
        ("{[i]: not (i > 0 implies (i + 1) % 2 = 0)}", "{ [i] : i > 0 and (i + 1) mod 2 > 0 }"),
        ("{[i]: i < ceild(n, 8) and i >= -7 mod 3}", "[n] -> { [i] : 8i < n and i >= 2 }"),
        ("{[i, j = 2*i mod 3]}", "{ [i, j] : 2*(i mod 3) = j }"),
    ] {
        assert_eq!(Domain::parse(text).unwrap().to_string(), printed);
    }
}

#[test]
fn a_fault_is_named_and_located() {
    for (text, offset, message) in [
        ("{[i]: i < n*m}", 10, "`n*m` is not affine"),
        ("{[i]: i mod n = 0}", 6, "`i mod n` is not affine"),
        ("{[i]: i < a[0]}", 10, "cannot call or index"),
        ("{[i]: i <", 9, "expected an expression, but found the end"),
        ("{[i]: i}", 7, "expected a comparison"),
        ("{[i] -> [j]}", 5, "this is a map"),
        ("{[i, i]}", 5, "already names"),
        ("{[i]; [i, j]}", 6, "same number of dimensions"),
        ("{[i]: i < 99999999999999999999}", 10, "too large"),
        ("{[i]: i ≤ 3}", 8, "no meaning"),
        (&format!("{{[i]: {}", "(".repeat(999)), 53, "may nest"),
        (&format!("{{[i]: {0}0 < {0}0}}", "0,".repeat(900)), 6, "comparisons"),
    ] {
        let error = Domain::parse(text).unwrap_err();
        assert!(error.offset == offset && error.message.contains(message), "{error:?} is not {offset}: {message}");
    }
}

#[test]
fn projections_are_tidy() {
    for (text, hidden, expected) in [
        (SPLIT, "a", "b >= 0 and 8b < n"),
        (SPLIT, "b", "0 <= a <= 7 and a < n"),
        (SPLIT, "ab", "n > 0"),
        ("0 <= a < 4 and 0 <= a + 4b < 6 and 0 <= a + 4b + 6c < n", "ab", "c >= 0 and 6c < n"),
        ("0 <= a, b < 16 and 0 <= a + 16i < n and 0 <= b + 16j <= a + 16i", "ab", "0 <= j <= i and 16i < n"),
        ("0 <= i < 5 and 0 <= j < 7 and k = j + 7i", "ij", "0 <= k <= 34"),
        ("0 <= i, j < 4 and k = j + 8i", "ij", "0 <= k <= 27 and k mod 8 <= 3"),
        ("0 <= i, j < n and (i + j) mod 2 = 0", "j", "0 <= i < n"),
        ("0 <= i < 3 or 3 <= i < 9 or i = 1", "", "0 <= i <= 8"),
    ] {
        assert_eq!(set(text).project_out(&|name| hidden.contains(name)).unwrap().to_string(), expected);
    }
}

#[test]
fn loops_have_only_the_bounds_that_they_need() {
    for (text, context, expected) in [
        (SPLIT, "0 <= 8b < n", "0 to 7, n - 8b - 1 by 1"),
        (SPLIT, "0 <= 8b < n and n mod 8 = 0", "0 to 7 by 1"),
        ("0 <= 8a < n", "", "0 to floor((n - 1)/8) by 1"),
        ("0 <= a < n and a mod 3 = 1 and a mod 2 = 0", "", "4 to n - 1 by 6"),
        ("0 <= a < n and (a + j) mod 2 = 0", "", "j mod 2 to n - 1 by 2"),
        ("m <= a < n and a mod 2 = 0", "m mod 4 = 1", "m + 1 to n - 1 by 2"),
        ("0 <= a//4 < n", "", "0 to 4n - 1 by 1"),
        ("0 <= a < n and a != 3", "", "0 to n - 1 by 1"),
        ("0 <= a < n", "n <= 0", "0 to -1 by 1"),
    ] {
        let scan = set(text).scan("a", &set(context)).unwrap().unwrap();
        assert_eq!(format!("{} to {} by {}", list(&scan.lower), list(&scan.upper), scan.step), expected);
    }
    assert!(set("a >= 0").scan("a", &Set::universe()).unwrap().is_none());
}

#[test]
fn extents_are_tight() {
    let [a, b] = ["a", "b"].map(Affine::variable);
    for (text, of, keep, expected) in [
        (SPLIT, a.clone() + b.clone() * 8 + 2, "nb", "8b + 2 to 8b + 9, n + 1"),
        (SPLIT, b.clone(), "n", "0 to floor((n - 1)/8)"),
        (SPLIT, a.clone(), "n", "0 to 7, n - 1"),
        (SPLIT, a.clone() + b.clone() * 8, "", "0 to "),
        ("0 <= a < n and 0 <= b < m", a.clone() * 2 + b * 3, "nm", "0 to 3m + 2n - 5"),
        ("0 <= a < n and a mod 3 = 1", a.clone(), "n", "1 to 3*floor((n + 1)/3) - 2"),
        ("0 <= a <= n and a < 2n", a, "n", "0 to n"),
    ] {
        let extent = set(text).extent(&of, &|name| keep.contains(name)).unwrap().unwrap();
        assert_eq!(format!("{} to {}", list(&extent.lower), list(&extent.upper)), expected);
    }
}

#[test]
fn a_sample_is_near_zero() {
    let point = set("-9 <= a <= 9 and a mod 5 = 4 and b > 3 - a").sample().unwrap();
    assert_eq!(point, Some(vec![("a".into(), -1), ("b".into(), 5)]));
}

#[test]
fn an_overflow_is_undecided() {
    let poisoned = Affine::variable("a") * i64::MAX * 2;
    let (bad, good) = (Set::of([Condition::NonNegative(poisoned.clone())]), set(SPLIT));
    assert_eq!((poisoned.as_constant(), poisoned.evaluate(&|_| Some(0))), (None, None));
    assert_eq!([bad.is_empty(), good.is_subset(&bad)], [Err(Undecided); 2]);
    assert!(bad.gist(&good).is_err() && bad.project_out(&|_| true).is_err() && good.subtract(&bad).is_err());
    assert!(bad.scan("a", &good).is_err() && good.extent(&poisoned, &|_| false).is_err());
}

/// Texts with extreme numbers, whole or cut short, must be answered or refused. A sample must be right.
#[test]
fn extreme_texts_never_panic() {
    let numbers = ["1", "2", "3", "4294967296", "3037000499", "4611686018427387904", "9223372036854775807"];
    let shapes = "Na - Nb;N - a;b + N;(a + Nb) mod N;floor((Na - b)/N);-N*ceil(b/N);min(a, N);a/N - N;a;b;N";
    let shapes: Vec<_> = shapes.split(';').collect();
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut comparison = |_| {
            let [left, right] = [(); 2].map(|()| shapes[rng.usize(..shapes.len())]);
            format!("{left} {} {right}", ["<", "<=", "=", ">=", "!="][rng.usize(..5)])
        };
        let shape = Vec::from_iter((0..=seed % 3).map(&mut comparison)).join(" and ");
        let fill = |part: &str| part.replace('N', numbers[rng.usize(..numbers.len())]);
        let text: String = shape.split_inclusive('N').map(fill).collect();
        _ = Set::parse(&text[..rng.usize(..text.len())]);
        let Ok(set) = Set::parse(&text) else { continue };
        _ = (set.to_string(), set.hull(), set.project_out(&|name| name == "a"), set.scan("a", &Set::universe()));
        _ = (set.extent(&Affine::variable("a"), &|name| name == "b"), Set::universe().subtract(&set));
        if let Ok(Some(point)) = set.sample() {
            let inside = set.contains(&|name| Some(point.iter().find(|own| *own.0 == *name)?.1));
            assert_ne!(inside, Some(false), "{text}");
        }
    }
}

fn set(text: &str) -> Set {
    Set::parse(text).unwrap()
}

fn list(ends: &[Affine]) -> String {
    Vec::from_iter(ends.iter().map(Affine::to_string)).join(", ")
}
