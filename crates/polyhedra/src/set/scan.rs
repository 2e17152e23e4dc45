//! Symbolic bounds: of a loop that covers a set, and of an expression over one.

use super::condition::{conjoin, inverse, residue};
use super::intervals::Intervals;
use super::simplify::tighten;
use super::solver::Solver;
use super::{Affine, Answer, Condition, Piece, Set};
use crate::Undecided;
use num_integer::Integer;

/// A loop from the greatest of `lower` to the least of `upper`, inclusive.
#[derive(Clone, Debug)]
pub struct Scan {
    /// Where the loop may start. Each is a value that the stride allows.
    pub lower: Vec<Affine>,
    /// The values that it must not pass.
    pub upper: Vec<Affine>,
    /// The distance between iterations.
    pub step: i64,
    /// Exactly what the loop visits: its bounds and stride as conditions.
    pub covered: Set,
}

/// Inclusive bounds of an expression, each valid wherever its set has a point. None is redundant, and
/// constants come first.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Extent {
    /// The lower bounds. The greatest is the minimum if the projection is convex.
    pub lower: Vec<Affine>,
    /// The upper bounds. The least is the maximum if the projection is convex.
    pub upper: Vec<Affine>,
}

/// The variable that stands for the expression of an extent. No text can name it.
const VALUE: &str = "#";

impl Set {
    /// A loop over a name that covers the set, when the other names are fixed and in a context. No
    /// bound is redundant there. An empty set gives a loop with no iterations.
    ///
    /// Gives `None` if a side has no bound that holds in every piece.
    pub fn scan(&self, name: &str, context: &Set) -> Answer<Option<Scan>> {
        if context.uses(name) {
            return self.intersect(context)?.scan(name, &context.project_out(&|own| own == name)?);
        }
        let solver = &mut Solver::default();
        let hull = match &self.pieces[..] {
            [piece] => Some(piece.clone()),
            _ => solver.hull(&self.intersect(context)?.pieces)?,
        };
        let known: &[Condition] = if let [only] = &context.pieces[..] { only } else { &[] };
        let nothing = || {
            let [lower, upper] = [0, -1].map(|end| vec![Affine::constant(end)]);
            Ok(Some(Scan { lower, upper, step: 1, covered: Set::empty() }))
        };
        let Some(hull) = hull.and_then(|hull| tighten(&hull, known)) else { return nothing() };
        if solver.is_subset(&Set { pieces: vec![hull.clone()] }.intersect(context)?.pieces, &[])? {
            return nothing();
        }
        let stride = Stride::of(&hull, name)?;
        let strided = Set::of([stride.condition(name)]);
        let limits = solver.limits(&hull, name)?;
        let Some(limits) = solver.prune(limits, &context.intersect(&strided)?.pieces)? else { return nothing() };
        let [lower, upper] = ends(&limits, name, &Intervals::new(known.iter()));
        if lower.is_empty() || upper.is_empty() {
            return Ok(None);
        }
        let lower = solver.align(lower, 1, &stride, &context.pieces)?;
        let variable = || Affine::variable(name);
        let from = lower.iter().map(|end| Condition::at_most(end.clone(), variable()));
        let to = upper.iter().map(|end| Condition::at_most(variable(), end.clone()));
        let covered = Set::of(from.chain(to).chain([stride.condition(name)]));
        Ok(Some(Scan { lower, upper: checked(upper)?, step: stride.step, covered }))
    }

    /// The bounds of an expression in terms of the names that `keep` accepts, or `None` if the set is
    /// empty. A side that is unbounded has none.
    pub fn extent(&self, of: &Affine, keep: &dyn Fn(&str) -> bool) -> Answer<Option<Extent>> {
        let solver = &mut Solver::default();
        let graph = [Condition::equal(Affine::variable(VALUE), of.clone())];
        let mut image = Vec::new();
        for piece in &self.pieces {
            image.extend(solver.project(&[&piece[..], &graph].concat(), &|name| name != VALUE && !keep(name))?);
        }
        let hull = match &image[..] {
            [piece] => tighten(piece, &[]),
            _ => solver.hull(&image)?,
        };
        let Some(hull) = hull else { return Ok(None) };
        if solver.is_empty(&hull)? {
            return Ok(None);
        }
        let (stride, limits) = (Stride::of(&hull, VALUE)?, solver.limits(&hull, VALUE)?);
        // A bound need only be the tightest where the set has a point.
        let apart = hull.iter().filter(|condition| !condition.affine().uses(VALUE));
        let known = solver.project(&limits, &|name| name == VALUE)?.pop().unwrap_or_default();
        let mut context = [conjoin(apart.cloned().chain(known)).unwrap_or_default()];
        context[0].push(stride.condition(VALUE));
        let Some(limits) = solver.prune(limits, &context)? else { return Ok(None) };
        context[0].pop();
        let [lower, upper] = ends(&limits, VALUE, &Intervals::new(context[0].iter()));
        let lower = solver.align(lower, 1, &stride, &context)?;
        Ok(Some(Extent { lower, upper: solver.align(upper, -1, &stride, &context)? }))
    }
}

impl Solver {
    /// Inequalities that follow from a piece and mention a name, but not under a floor.
    fn limits(&mut self, piece: &[Condition], name: &str) -> Answer<Piece> {
        let is_plain = |condition: &Condition| !condition.affine().terms().iter().any(|term| term.0.buries(name));
        let mut plain: Piece = piece.iter().filter(|condition| is_plain(condition)).cloned().collect();
        if plain.len() < piece.len() {
            let involved: Piece = piece.iter().filter(|condition| condition.affine().uses(name)).cloned().collect();
            let rows = self.rows(&involved)?;
            let keep = self.select(&|term| !term.buries(name));
            let shadow = self.polyhedron(rows, &keep).shadow(&keep, &mut self.budget)?;
            plain.extend(self.conditions(&shadow, &keep)?);
        }
        let limits = plain.iter().filter(|condition| condition.affine().uses(name));
        Ok(limits.flat_map(Condition::halves).map(Condition::NonNegative).collect())
    }

    /// Moves lower bounds up (or upper bounds down, if `sign` is -1) to values that a stride allows.
    fn align(&mut self, mut ends: Vec<Affine>, sign: i64, stride: &Stride, context: &[Piece]) -> Answer<Vec<Affine>> {
        for end in ends.iter_mut().filter(|_| stride.step > 1) {
            let gap = residue(&(stride.offset.clone() - end.clone()), sign, stride.step).modulo(stride.step);
            let fixed = self.range(context, &gap)?.and_then(|range| range.lower.filter(|_| range.lower == range.upper));
            *end = end.clone() + fixed.map_or(gap, Affine::constant) * sign;
        }
        checked(ends)
    }
}

/// The values `offset + step * k`.
struct Stride {
    step: i64,
    offset: Affine,
}

impl Stride {
    /// What the equalities of a piece that have a name under a floor say of its remainder.
    fn of(piece: &[Condition], name: &str) -> Answer<Self> {
        let (mut step, mut offset) = (1_i64, Affine::default());
        for affine in piece.iter().filter(|condition| condition.is_equality()).map(Condition::affine) {
            let modulus = affine.map(0, |term, coefficient| if term.buries(name) { coefficient } else { 0 }).content();
            if modulus < 2 {
                continue;
            }
            // With the stride so far in place of the name, `modulus` divides `slope * k + rest`.
            let multiple = affine.map(affine.constant_term(), |term, own| if term.buries(name) { 0 } else { own });
            let slope = multiple.coefficient(name).checked_mul(step).ok_or(Undecided)? % modulus;
            let common = slope.gcd(&modulus);
            let (rest, period) = (multiple.substitute(name, &offset).floor_div(common), modulus / common);
            offset = offset + residue(&rest, -inverse(slope / common, period).ok_or(Undecided)?, period) * step;
            step = step.checked_mul(period).ok_or(Undecided)?;
        }
        Ok(Self { step, offset })
    }

    fn condition(&self, name: &str) -> Condition {
        Condition::divides(self.step, Affine::variable(name) - self.offset.clone())
    }
}

/// Solves limits for a name, giving its lower and its upper bounds, the simplest first.
fn ends(limits: &[Condition], name: &str, intervals: &Intervals) -> [Vec<Affine>; 2] {
    let [mut lower, mut upper] = [Vec::new(), Vec::new()];
    for limit in limits.iter().map(Condition::affine) {
        let (slope, rest) = (limit.coefficient(name), limit.substitute(name, &Affine::default()));
        match slope {
            1.. => lower.push(intervals.simplify(&(-rest).ceil_div(slope))),
            _ => upper.push(intervals.simplify(&rest.floor_div(-slope))),
        }
    }
    [lower, upper].map(|mut ends| {
        ends.sort_by_key(Affine::size);
        ends
    })
}

fn checked(ends: Vec<Affine>) -> Answer<Vec<Affine>> {
    if ends.iter().any(Affine::is_poisoned) { Err(Undecided) } else { Ok(ends) }
}
