//! Overflow, budgets and unusual input, with a few sets whose answers are known.

use fastrand::Rng;
use terrace_polyhedra::{Bounds, Budget, Linear, Polyhedron, Undecided, Variable};

#[test]
fn forms_are_canonical() {
    let (_, [x, y]) = universe();
    let form = Linear::from_terms([(y, 2), (x, 1), (y, -2), (x, 2)], 5);
    assert_eq!(form, Linear::from(x) * 3 + 5);
    assert_eq!((form.coefficient(x), form.coefficient(y), form.terms().count()), (3, 0, 1));
    assert_eq!(&form + -&form, Linear::default());
}

#[test]
fn an_overflow_poisons_every_query() {
    let (set, [x]) = universe();
    let huge = Linear::from(x) * i64::MAX;
    for form in [&huge + x, &huge * 2, -(-&huge - x), Linear::constant(i64::MIN) - 1, &huge + x - &huge] {
        assert_eq!(set.bounds(&form, &mut Budget::default()), Err(Undecided));
        let mut set = set.clone();
        set.add_inequality(Linear::constant(-1));
        set.add_inequality(form);
        assert_eq!(answers(&set, x, Budget::default()), [false; 4]);
    }
}

#[test]
fn a_divisor_must_be_positive() {
    for divisor in [0, -1, i64::MIN] {
        let (mut set, [x]) = universe();
        set.floor_div(x.into(), divisor);
        assert_eq!(answers(&set, x, Budget::default()), [false; 4]);
    }
}

#[test]
fn membership_is_exact_beyond_128_bits() {
    let (mut set, variables) = universe::<4>();
    set.add_inequality(Linear::from_terms(variables.map(|variable| (variable, i64::MAX)), 0));
    assert!(set.contains(&[i64::MAX; 4]));
    assert!(!set.contains(&[i64::MIN; 4]));
    assert!(!set.contains(&[1]));
}

#[test]
fn extreme_coefficients_never_lose_a_point() {
    let values = [0, 0, 1, -1, 2, -3, 1 << 31, -(1 << 32) - 1, 1 << 62, i64::MAX, -i64::MAX, i64::MIN];
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let mut pick = || values[rng.usize(..values.len())];
        let (mut set, variables) = universe::<3>();
        // The origin satisfies all of these.
        for _ in 0..=seed % 4 {
            let constant = pick().saturating_abs();
            set.add_inequality(Linear::from_terms(variables.map(|variable| (variable, pick())), constant));
        }
        if seed % 3 == 0 {
            set.add_equality(Linear::from_terms(variables.map(|variable| (variable, pick())), 0));
        }
        let budget = || Budget::new(5000);
        assert_ne!(set.is_empty(&mut budget()), Ok(true));
        assert!(set.shadow(&variables[..1], &mut budget()).ok().is_none_or(|shadow| shadow.contains(&[0])));
        assert!(!set.project(&variables[..1], &mut budget()).is_ok_and(|pieces| pieces.is_empty()));
        if let Ok(bounds) = set.bounds(&variables[0].into(), &mut budget()) {
            assert!(bounds.is_some_and(|bounds| bounds.lower.unwrap_or(0) <= 0 && bounds.upper.unwrap_or(0) >= 0));
        }
    }
}

#[test]
fn a_small_budget_gives_no_answer_rather_than_a_wrong_one() {
    // Pugh's example of a set with rational points and no integer ones.
    let (mut set, [x, y]) = universe();
    for (a, b, constant) in [(11, 13, -27), (-11, -13, 45), (7, -9, 10), (-7, 9, 4)] {
        set.add_inequality(Linear::from_terms([(x, a), (y, b)], constant));
    }
    assert_eq!(answers(&set, x, Budget::new(0)), [false; 4]);
    assert!((0..2000).step_by(7).all(|steps| set.is_empty(&mut Budget::new(steps)) != Ok(false)));
    assert_eq!(set.is_empty(&mut Budget::default()), Ok(true));
}

#[test]
fn a_dense_system_exhausts_the_budget() {
    let mut rng = Rng::with_seed(1);
    let (mut set, variables) = universe::<12>();
    for _ in 0..60 {
        set.add_inequality(Linear::from_terms(variables.map(|variable| (variable, rng.i64(-9..=9))), 50));
    }
    assert_eq!(answers(&set, variables[0], Budget::default()), [false; 4]);
}

#[test]
fn a_variable_from_elsewhere_is_unconstrained() {
    let (_, [_, foreign]) = universe();
    let set = Polyhedron::default();
    assert_eq!(set.bounds(&foreign.into(), &mut Budget::default()), Ok(Some(Bounds { lower: None, upper: None })));
    assert_eq!(answers(&set, foreign, Budget::default()), [true; 4]);
}

#[test]
fn a_tiled_and_flattened_subscript_is_cheap_however_large() {
    let (mut set, [i, j]) = universe();
    for variable in [i, j] {
        set.add_inequality(variable.into());
        set.add_inequality(Linear::constant(99_999) - variable);
    }
    let flat = Linear::from(i) * 100_000 + j;
    let tile = set.floor_div(flat.clone(), 4096);
    let bounds = |form: Linear| set.bounds(&form, &mut Budget::new(20_000));
    let up_to = |upper| Ok(Some(Bounds { lower: Some(0), upper: Some(upper) }));
    assert_eq!(bounds(tile.into()), up_to(9_999_999_999 / 4096));
    assert_eq!(bounds(flat - Linear::from(tile) * 4096), up_to(4095));
}

fn universe<const N: usize>() -> (Polyhedron, [Variable; N]) {
    let mut set = Polyhedron::default();
    let variables = std::array::from_fn(|_| set.add_variable());
    (set, variables)
}

/// Whether each of the four queries is decided.
fn answers(set: &Polyhedron, variable: Variable, budget: Budget) -> [bool; 4] {
    [
        set.is_empty(&mut budget.clone()).is_ok(),
        set.shadow(&[variable], &mut budget.clone()).is_ok(),
        set.project(&[variable], &mut budget.clone()).is_ok(),
        set.bounds(&variable.into(), &mut budget.clone()).is_ok(),
    ]
}
