//! Compares every query on named sets with the enumeration of small random ones.

use fastrand::Rng;
use terrace_polyhedra::{Affine, Answer, Bounds, Condition, Set};

const SEEDS: u64 = 150;
const RADIUS: i64 = 3;
const NAMES: [&str; 3] = ["i", "j", "n"];

type Point = [i64; 3];

#[test]
fn floors_and_remainders_keep_their_values() {
    check(|rng| {
        let (a, b, divisor) = (expression(rng, 2), expression(rng, 1), rng.i64(1..9));
        let [floor, ceiling, remainder] =
            [Affine::floor_div, Affine::ceil_div, Affine::modulo].map(|operation| operation(a.clone(), divisor));
        let (substituted, divides) = (a.substitute("i", &b), Condition::divides(divisor, a.clone()));
        for point @ [_, j, n] in grid(2) {
            let own = value(&a, point);
            assert_eq!(value(&floor, point), own.div_euclid(divisor));
            assert_eq!(value(&ceiling, point), -(-own).div_euclid(divisor));
            assert_eq!(value(&remainder, point), own.rem_euclid(divisor));
            assert_eq!(value(&substituted, point), value(&a, [value(&b, point), j, n]));
            assert_eq!(divides.holds(&at(point)), Some(own % divisor == 0));
        }
        Ok(())
    });
}

#[test]
fn a_conjunction_is_tidied_without_a_change() {
    check(|rng| {
        let direction = expression(rng, 0);
        let parallel = |_| comparison(direction.clone() * rng.i64(-2..=2) + rng.i64(-1..5), rng);
        let conditions: Vec<_> = (0..4).map(parallel).collect();
        let all = |point| conditions.iter().all(|condition| condition.holds(&at(point)) == Some(true));
        assert_is(&Set::of(conditions.clone()), all);
        Ok(())
    });
}

#[test]
fn the_algebra_is_exact() {
    check(|rng| {
        let (a, b) = (bounded(rng), unbounded(rng));
        assert_is(&a.intersect(&b)?, |point| has(&a, point) && has(&b, point));
        assert_is(&a.subtract(&b)?, |point| has(&a, point) && !has(&b, point));
        assert_is(&b.simplify()?, |point| has(&b, point));
        assert_eq!(a.is_empty()?, points(&a).is_empty());
        assert_eq!(a.is_subset(&b)?, points(&a).into_iter().all(|point| has(&b, point)));
        assert!(a.is_subset(&a.hull()?)?);
        Ok(())
    });
}

#[test]
fn projection_is_exact() {
    check(|rng| {
        let (set, hides_j) = (bounded(rng), rng.bool());
        let (projection, points) = (set.project_out(&|name| name == "i" || hides_j && name == "j")?, points(&set));
        assert!(!projection.uses("i"));
        assert_is(&projection, |[_, j, n]| points.iter().any(|point| (hides_j || point[1] == j) && point[2] == n));
        Ok(())
    });
}

#[test]
fn a_gist_agrees_inside_its_context() {
    check(|rng| {
        let (set, context) = (unbounded(rng), bounded(rng));
        let (gist, points) = (set.gist(&context)?, points(&context));
        assert!(points.iter().all(|&point| has(&gist, point) == has(&set, point)), "{set} in {context}: {gist}");
        assert_eq!(gist.is_plainly_universe(), points.iter().all(|&point| has(&set, point)));
        Ok(())
    });
}

#[test]
fn ranges_and_samples_are_exact() {
    check(|rng| {
        let (set, of) = (bounded(rng), expression(rng, 1));
        let values: Vec<_> = points(&set).into_iter().map(|point| value(&of, point)).collect();
        let bounds = Bounds { lower: values.iter().copied().min(), upper: values.iter().copied().max() };
        assert_eq!(set.range(&of)?, (!values.is_empty()).then_some(bounds));
        let sample = set.sample()?;
        let inside = sample.map(|point| set.contains(&|name| Some(point.iter().find(|own| *own.0 == *name)?.1)));
        assert_eq!(inside, (!values.is_empty()).then_some(Some(true)));
        Ok(())
    });
}

#[test]
fn a_scan_covers_its_set_and_knows_what_it_visits() {
    check(|rng| {
        let (set, context) = (bounded(rng), unbounded(rng).substitute("i", &Affine::variable("j")));
        let scan = set.scan("i", &context)?.unwrap();
        assert!(!scan.lower.iter().chain(&scan.upper).any(|end| end.uses("i")));
        for point in grid(RADIUS + 1) {
            let first = scan.lower.iter().map(|end| value(end, point)).max().unwrap();
            let last = scan.upper.iter().map(|end| value(end, point)).min().unwrap();
            let visits = (first..=last).contains(&point[0]) && (point[0] - first) % scan.step == 0;
            if has(&context, point) {
                assert_eq!(visits, has(&scan.covered, point), "{set} in {context} at {point:?}");
                assert!(visits || !has(&set, point), "{set} in {context} at {point:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn an_extent_bounds_its_expression() {
    check(|rng| {
        let (set, of) = (bounded(rng), expression(rng, 1));
        let (extent, points) = (set.extent(&of, &|name| name == "n")?, points(&set));
        assert_eq!(extent.is_none(), points.is_empty());
        let Some(extent) = extent else { return Ok(()) };
        for (ends, sign) in [(&extent.lower, 1), (&extent.upper, -1)] {
            assert!(!ends.is_empty() && !ends.iter().any(|end| end.uses("i") || end.uses("j")), "{of} over {set}");
            let is_valid = |end| points.iter().all(|&point| sign * value(end, point) <= sign * value(&of, point));
            assert!(ends.iter().all(is_valid), "{of} over {set}");
        }
        Ok(())
    });
}

#[test]
fn what_is_printed_reads_back() {
    check(|rng| {
        let set = if rng.bool() { bounded(rng) } else { unbounded(rng) };
        assert_is(&Set::parse(&set.to_string()).unwrap(), |point| has(&set, point));
        Ok(())
    });
}

/// Runs a property on each seed. A few may be beyond the budget.
fn check(property: fn(&mut Rng) -> Answer<()>) {
    let undecided = (0..SEEDS).filter(|&seed| property(&mut Rng::with_seed(seed)).is_err()).count();
    assert!(undecided as u64 <= SEEDS / 50, "{undecided} of {SEEDS} are undecided");
}

fn assert_is(set: &Set, expected: impl Fn(Point) -> bool) {
    for point in grid(RADIUS + 1) {
        assert_eq!(has(set, point), expected(point), "{set} at {point:?}");
    }
}

fn expression(rng: &mut Rng, depth: u32) -> Affine {
    let mut sum = Affine::constant(rng.i64(-3..6));
    for name in NAMES {
        sum = sum + Affine::variable(name) * [0, 0, 0, 1, 1, -1, -1, 2, -3, 4][rng.usize(..10)];
    }
    match rng.u32(..5) {
        0 if depth > 0 => sum + expression(rng, depth - 1).floor_div(rng.i64(2..5)) * rng.i64(-2..=2),
        1 if depth > 0 => expression(rng, depth - 1).modulo(rng.i64(2..5)) - rng.i64(0..2),
        _ => sum,
    }
}

fn comparison(affine: Affine, rng: &mut Rng) -> Condition {
    if rng.u32(..4) == 0 { Condition::Zero(affine) } else { Condition::NonNegative(affine) }
}

fn unbounded(rng: &mut Rng) -> Set {
    let piece = |rng: &mut Rng| Set::of((0..rng.u32(1..4)).map(|_| comparison(expression(rng, 1), rng)));
    if rng.u32(..3) == 0 { piece(rng).union(&piece(rng)) } else { piece(rng) }
}

fn bounded(rng: &mut Rng) -> Set {
    let limits = NAMES.map(|name| {
        let [lower, upper] = [rng.i64(-RADIUS..=0), rng.i64(0..=RADIUS)].map(Affine::constant);
        [Condition::at_most(lower, Affine::variable(name)), Condition::at_most(Affine::variable(name), upper)]
    });
    Set::of(limits.into_iter().flatten()).intersect(&unbounded(rng)).unwrap()
}

fn grid(radius: i64) -> impl Iterator<Item = Point> {
    let axis = move || -radius..=radius;
    axis().flat_map(move |i| axis().flat_map(move |j| axis().map(move |n| [i, j, n])))
}

fn points(set: &Set) -> Vec<Point> {
    grid(RADIUS).filter(|&point| has(set, point)).collect()
}

fn at(point: Point) -> impl Fn(&str) -> Option<i64> {
    move |name| NAMES.iter().position(|&own| own == name).map(|index| point[index])
}

fn has(set: &Set, point: Point) -> bool {
    set.contains(&at(point)).unwrap()
}

fn value(affine: &Affine, point: Point) -> i64 {
    affine.evaluate(&at(point)).unwrap()
}
