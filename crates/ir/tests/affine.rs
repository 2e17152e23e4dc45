//! Checks that whatever reshapes an affine expression or map keeps its value, on seeded random ones.

use fastrand::Rng;
use terrace_ir::Context;
use terrace_ir::affine::Operator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use terrace_ir::affine::{AffineExpr, AffineMap, IntegerSet};
use terrace_ir::parse::parse_attribute;

const DIMS: usize = 3;
const SYMBOLS: usize = 2;

#[test]
fn building_and_simplifying_keep_the_value() {
    let mut changed = 0;
    for (seed, mut rng) in seeds(5000) {
        let written = expression(&mut rng, 4);
        let (built, simplified) = (build(&written), build(&written).simplified());
        changed += usize::from(simplified != built);
        for _ in 0..8 {
            let point = point(&mut rng);
            let value = |expr: &AffineExpr| expr.evaluate(&point[..DIMS], &point[DIMS..]).unwrap();
            assert_eq!(value(&built), value(&written), "seed {seed}: {written} is not {built} at {point:?}");
            assert_eq!(value(&simplified), value(&built), "seed {seed}: {built} is not {simplified} at {point:?}");
            assert!(value(&built).unsigned_abs().is_multiple_of(built.largest_known_divisor()), "seed {seed}: {built}");
        }
    }
    assert!(changed > 500, "only {changed} expressions were simplified");
}

#[test]
fn linear_coefficients_give_the_value() {
    for (seed, mut rng) in seeds(2000) {
        let (expr, point) = (build(&expression(&mut rng, 3)), point(&mut rng));
        if let Some(row) = expr.linear_coefficients(DIMS, SYMBOLS) {
            let value = row.iter().zip(point.iter().chain(&[1])).map(|(coefficient, input)| coefficient * input).sum();
            assert_eq!(expr.evaluate(&point[..DIMS], &point[DIMS..]), Some(value), "seed {seed}: {expr}");
        }
    }
}

#[test]
fn a_composition_applies_one_map_after_the_other() {
    for (seed, mut rng) in seeds(1000) {
        let (outer, inner) = (random_map(&mut rng), random_map(&mut rng));
        let (point, outer_symbols) = (point(&mut rng), point(&mut rng).split_off(DIMS));
        let expected = outer.evaluate(&[&inner.evaluate(&point).unwrap()[..], &outer_symbols].concat());
        let inputs = [&point[..DIMS], &outer_symbols, &point[DIMS..]].concat();
        assert_eq!(outer.compose(&inner).evaluate(&inputs), expected, "seed {seed}");
    }
}

#[test]
fn compression_undoes_a_shift() {
    for (seed, mut rng) in seeds(500) {
        let compress = |map| AffineMap::compress_unused_symbols(&AffineMap::compress_unused_dims(&[map])).remove(0);
        let (map, mut point) = (random_map(&mut rng), point(&mut rng));
        let (expected, mut used) = (map.evaluate(&point), map.used_inputs().into_iter());
        point.retain(|_| used.next() == Some(true));
        let shifted = map.shift_dims(rng.usize(..=DIMS), 2).shift_symbols(rng.usize(..=SYMBOLS), 1);
        assert_eq!(compress(shifted).evaluate(&point), expected, "seed {seed}");
    }
}

#[test]
fn a_permutation_and_its_inverse_cancel() {
    for (seed, mut rng) in seeds(100) {
        let mut order: Vec<_> = (0..rng.usize(..6)).collect();
        rng.shuffle(&mut order);
        let map = AffineMap::permutation(&order).unwrap();
        assert!(map.inverse_permutation().unwrap().compose(&map).is_identity(), "seed {seed}");
        assert_eq!(map.dim_positions(), Some(order));
    }
    assert_eq!(AffineMap::permutation(&[0, 0]), None);
    assert_eq!(AffineMap::permutation(&[1, 2]), None);
}

#[test]
fn projections_are_recognised() {
    let (minor, broadcast) = (map("(d0, d1, d2) -> (d1, d2)"), map("(d0, d1, d2) -> (d2, 0)"));
    assert!(minor.is_minor_identity() && minor.is_projected_permutation() && !minor.is_permutation());
    assert!(!broadcast.is_projected_permutation() && broadcast.is_projected_permutation_with_zeros());
    assert_eq!(AffineMap::identity(3).minor_sub_map(2), minor);
    assert_eq!(minor.major_sub_map(5), minor);
    assert_eq!(minor.inverse_permutation(), None);
    assert_eq!(minor.inverse_with_zeros(), map("(d0, d1) -> (0, d0, d1)"));
    assert_eq!(minor.permute(&['a', 'b', 'c']), Some(vec!['b', 'c']));
}

#[test]
fn simplification_reaches_the_usual_forms() {
    for (before, after) in [
        ("d1 + s0 + d0 * 2 - d1", "d0 * 2 + s0"),
        ("(d0 * 4 + 4) ceildiv 8", "(d0 + 1) ceildiv 2"),
        ("d0 mod 4 + (d0 floordiv 4) * 4", "d0"),
        ("(d0 - d0 mod 8) mod 4", "0"),
        ("(d0 * s0 + s0) floordiv s0", "d0 + 1"),
        ("(d0 - d0 mod s0) mod s0", "0"),
    ] {
        let [before, after] = [before, after].map(|expr| map(&format!("(d0, d1)[s0] -> ({expr})")));
        assert_eq!(before.simplified().to_string(), after.to_string());
    }
}

#[test]
fn simplification_gives_up_before_overflow_or_explosion() {
    let (d0, d1) = (AffineExpr::Dim(0), AffineExpr::Dim(1));
    let huge = (&d0 * i64::MAX + &d1) * 2;
    assert_eq!(huge.simplified(), huge);
    let nested = (3..100).fold(d0, |inner, modulus| (inner * 2 + &d1) % (modulus * 2 + 1));
    assert_eq!(nested.simplified(), nested);
}

#[test]
fn the_empty_set_survives_substitution() {
    let set = IntegerSet::empty(1, 0).substitute(&[AffineExpr::Symbol(0)], 0, 1);
    assert!(set.is_canonical_empty());
    assert_eq!((set.equality_count(), set.inequality_count(), set.contains(&[0])), (1, 0, Some(false)));
}

fn seeds(count: u64) -> impl Iterator<Item = (u64, Rng)> {
    (0..count).map(|seed| (seed, Rng::with_seed(seed)))
}

fn map(text: &str) -> AffineMap {
    let ctx = Context::new(&[]);
    parse_attribute(&ctx, &format!("affine_map<{text}>")).unwrap().as_affine_map(&ctx).unwrap().clone()
}

/// Dimensions of either sign, and symbols that are positive, since they may be divisors.
fn point(rng: &mut Rng) -> Vec<i64> {
    (0..DIMS + SYMBOLS).map(|position| rng.i64(if position < DIMS { -40..40 } else { 1..9 })).collect()
}

/// An expression to which no rule has been applied.
fn expression(rng: &mut Rng, depth: u32) -> AffineExpr {
    let symbol = AffineExpr::symbol(rng.usize(..SYMBOLS));
    if depth == 0 || rng.u8(..8) == 0 {
        let dim = AffineExpr::dim(rng.usize(..DIMS));
        return rng.choice([dim, AffineExpr::Dim(0), symbol, 12.into()]).unwrap();
    }
    let operator = rng.choice([Add, Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv]).unwrap();
    let rhs = match operator {
        Add => expression(rng, depth - 1),
        _ if rng.u8(..4) == 0 => symbol,
        Mul => rng.i64(-4..=8).into(),
        _ => rng.choice([1, 2, 3, 4, 4, 8]).unwrap().into(),
    };
    AffineExpr::Binary(operator, [expression(rng, depth - 1), rhs].into())
}

/// The same expression, put together by the operators that simplify as they go.
fn build(expr: &AffineExpr) -> AffineExpr {
    expr.as_binary().map_or(expr.clone(), |(operator, lhs, rhs)| AffineExpr::binary(operator, build(lhs), build(rhs)))
}

fn random_map(rng: &mut Rng) -> AffineMap {
    AffineMap::new(DIMS, SYMBOLS, (0..DIMS).map(|_| build(&expression(rng, 2))))
}
