//! Compares every query with the enumeration of small random sets.

use fastrand::Rng;
use std::collections::BTreeSet;
use terrace_polyhedra::{Bounds, Budget, Constraint, Linear, Polyhedron, Variable};

const SEEDS: u64 = 600;
const RADIUS: i64 = 3;

#[test]
fn emptiness_is_exact() {
    let mut empty = 0;
    for sample in samples() {
        assert_eq!(sample.set.is_empty(&mut ample()), Ok(sample.points.is_empty()), "seed {}", sample.seed);
        empty += u64::from(sample.points.is_empty());
    }
    assert!((SEEDS / 5..SEEDS * 4 / 5).contains(&empty), "{empty} empty sets is a lopsided test");
}

#[test]
fn bounds_are_exact() {
    for Sample { seed, set, points, form, .. } in samples() {
        let values = || points.iter().map(|point| evaluate(&form, point));
        let expected = (!points.is_empty()).then(|| Bounds { lower: values().min(), upper: values().max() });
        assert_eq!(set.bounds(&form, &mut ample()), Ok(expected), "seed {seed}");
    }
}

#[test]
fn a_ray_opens_one_end_of_the_bounds() {
    for Sample { seed, mut set, points, form, .. } in samples() {
        let ray = Linear::from(set.add_variable());
        set.add_inequality(&ray * 3 - &form * 2);
        let lower = points.iter().map(|point| (2 * evaluate(&form, point) + 2).div_euclid(3)).min();
        let expected = lower.map(|_| Bounds { lower, upper: None });
        assert_eq!(set.bounds(&ray, &mut ample()), Ok(expected), "seed {seed}");
    }
}

#[test]
fn the_shadow_contains_the_projection() {
    for Sample { seed, set, points, keep, .. } in samples() {
        let shadow = set.shadow(&keep, &mut ample()).unwrap();
        assert!(shadow.constraints().all(|each| each.form.terms().all(|term| keep.contains(&term.0))), "seed {seed}");
        assert!(points.iter().all(|point| shadow.contains(point)), "seed {seed}");
    }
}

#[test]
fn a_shadow_on_every_variable_is_the_same_set() {
    for Sample { seed, set, points, variables, .. } in samples() {
        let shadow = set.shadow(&variables, &mut ample()).unwrap();
        for mut point in points {
            for index in 0..point.len() {
                point[index] += 1;
                assert_eq!(shadow.contains(&point), set.contains(&point), "seed {seed}");
                point[index] -= 1;
            }
        }
    }
}

#[test]
fn projection_is_exact() {
    for Sample { seed, set, points, keep, .. } in samples() {
        let expected: BTreeSet<Vec<_>> =
            points.iter().map(|point| keep.iter().map(|kept| point[kept.index()]).collect()).collect();
        let candidates = grid(keep.len(), RADIUS + 1);
        let mut found = BTreeSet::new();
        for piece in set.project(&keep, &mut ample()).unwrap() {
            let constraints: Vec<_> = piece.constraints().collect();
            let is_inside = |values: &&Vec<i64>| {
                constraints.iter().all(|constraint| holds(constraint, &keep, values, set.variable_count()))
            };
            let inside: Vec<_> = candidates.iter().filter(is_inside).cloned().collect();
            assert!(!inside.is_empty(), "seed {seed}");
            found.extend(inside);
        }
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn covering_is_exact() {
    let mut undecided = Vec::new();
    for Sample { seed, set, points, form, .. } in samples() {
        let multiples_of = |divisor: i64| {
            let mut case = set.clone();
            let quotient = Linear::from(case.add_variable());
            case.add_equality(quotient * divisor - &form);
            case
        };
        let mut negative = set.clone();
        negative.add_inequality(-&form - 1);
        let expected = points
            .iter()
            .map(|point| evaluate(&form, point))
            .all(|value| value % 2 == 0 || value % 3 == 0 || value < 0);
        let cases = [multiples_of(2), multiples_of(3), negative];
        match set.is_covered_by(&cases, &mut ample()) {
            Ok(is_covered) => assert_eq!(is_covered, expected, "seed {seed}"),
            Err(_) => undecided.push(seed),
        }
    }
    // Giving up is safe, but it must be rare.
    assert!(100 * undecided.len() as u64 <= SEEDS, "{undecided:?}");
}

/// A random subset of a cube, with its points and something to ask about it.
struct Sample {
    seed: u64,
    set: Polyhedron,
    variables: Vec<Variable>,
    points: Vec<Vec<i64>>,
    keep: Vec<Variable>,
    form: Linear,
}

fn samples() -> impl Iterator<Item = Sample> {
    (0..SEEDS).map(sample)
}

fn sample(seed: u64) -> Sample {
    let rng = &mut Rng::with_seed(seed);
    let mut set = Polyhedron::default();
    let mut variables: Vec<_> = (0..rng.u32(1..=3)).map(|_| set.add_variable()).collect();
    for &variable in &variables {
        set.add_inequality(Linear::constant(RADIUS) + variable);
        set.add_inequality(Linear::constant(RADIUS) - variable);
    }
    let keep = variables.iter().copied().filter(|_| rng.bool()).take(2).collect();
    let mut points = grid(variables.len(), RADIUS);
    let size = [1, 3, 7][rng.usize(..3)];
    for _ in 0..rng.u32(0..=2) {
        let (dividend, divisor) = (random_form(rng, &variables, size.min(3)), rng.i64(1..=6));
        points.iter_mut().for_each(|point| point.push(evaluate(&dividend, point).div_euclid(divisor)));
        variables.push(set.floor_div(dividend, divisor));
    }
    for _ in 0..rng.u32(1..=4) {
        let form = random_form(rng, &variables, size);
        // Thin bands are what have rational points but no integer ones.
        let width = rng.bool().then(|| rng.i64(0..=size));
        points.retain(|point| (0..=width.unwrap_or(i64::MAX)).contains(&evaluate(&form, point)));
        match width {
            Some(0) => set.add_equality(form.clone()),
            Some(width) => set.add_inequality(Linear::constant(width) - &form),
            None => {}
        }
        set.add_inequality(form);
    }
    Sample { seed, form: random_form(rng, &variables, 4), set, variables, points, keep }
}

fn random_form(rng: &mut Rng, variables: &[Variable], size: i64) -> Linear {
    let constant = rng.i64(-size..=2 * size);
    Linear::from_terms(variables.iter().map(|&variable| (variable, rng.i64(-size..=size))), constant)
}

fn grid(dimension: usize, radius: i64) -> Vec<Vec<i64>> {
    let (dimension, side) = (dimension as u32, 2 * radius + 1);
    let point = |number: i64| (0..dimension).map(|axis| number / side.pow(axis) % side - radius).collect();
    (0..side.pow(dimension)).map(point).collect()
}

fn evaluate(form: &Linear, point: &[i64]) -> i64 {
    form.terms().fold(form.constant_term(), |sum, (variable, coefficient)| sum + coefficient * point[variable.index()])
}

/// Whether a piece's constraint holds, checking that any variable it does not keep makes it a stride.
fn holds(constraint: &Constraint, keep: &[Variable], values: &[i64], first_new: usize) -> bool {
    let (mut sum, mut stride) = (constraint.form.constant_term(), None);
    for (variable, coefficient) in constraint.form.terms() {
        match keep.iter().position(|&kept| kept == variable) {
            Some(place) => sum += coefficient * values[place],
            None => assert!(
                constraint.is_equality && variable.index() >= first_new && stride.replace(coefficient).is_none()
            ),
        }
    }
    stride.map_or(if constraint.is_equality { sum == 0 } else { sum >= 0 }, |stride| sum % stride == 0)
}

fn ample() -> Budget {
    Budget::new(100_000_000)
}
