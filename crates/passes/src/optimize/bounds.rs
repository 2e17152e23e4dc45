//! `prove-bounds`: erases the bounds checks that cannot fail, and replaces those in a loop nest by
//! one test before it.
//!
//! ```mlir
//! scf.for %i = %c0 to %n step %c1 {         scf.if (%n is at most the size of %m) {
//!   machine.check_access %m[%i]        =>     scf.for … { memref.store %x, %m[%i] }
//!   memref.store %x, %m[%i]                 } else {
//! }                                           scf.for … { machine.check_access …; memref.store … }
//!                                           }
//! ```
//!
//! The test only has to be sufficient. When it fails the checked copy runs, so a run stops at the
//! same access, after the same effects, as it would have without this pass. Where a function has
//! checked that a size equals some value, as TVM and Loopy kernels do, that value stands for the size.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::machine::CheckAccessOp;
use terrace_dialects::memref::DimOp;
use terrace_dialects::scf::{ForOp, ScfBuilder};
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;
use terrace_polyhedra::{Budget, Linear};

use super::loops::move_into_first_arm;
use crate::analysis::{Domain, Polynomial, SMALL, Stated};

/// The pass.
pub static PROVE_BOUNDS: Pass = Pass {
    name: "prove-bounds",
    summary: "Proves bounds checks away, or hoists them out of their loops.",
    options: &[],
    scope: Scope::Local,
    run,
};

/// Each level of loops that gets a test of its own adds a copy of what is inside it.
const MAX_VERSIONS: usize = 3;

/// Holds if any of these is negative.
type Clause = Vec<Polynomial>;

/// One dimension of an access.
struct Limit {
    index: Value,
    /// How many elements from there on are reached.
    width: i64,
    size: Value,
}

/// The size of each dimension of a memref that has been asked for.
type Sizes = HashMap<(Value, usize), Value>;

/// What has to hold before a nest for some of its checks to pass.
#[derive(Default)]
struct Precondition {
    small: Vec<Value>,
    clauses: Vec<Clause>,
}

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let stated = Stated::within(pass, root);
    for check in root.find_all::<CheckAccessOp>(pass) {
        let mut sizes = Sizes::from_iter(stated.before(pass, *check));
        let Some(limits) = limits(pass, check, *check, &mut sizes) else { continue };
        let mut domain = stated.domain(pass, *check);
        if !violations(&mut domain, &limits).into_iter().any(|violation| domain.allows(violation)) {
            pass.erase(check);
        }
    }
    version_nests(pass, root, &stated, MAX_VERSIONS);
    for check in root.find_all::<CheckAccessOp>(pass) {
        if check.enclosing::<ForOp>(pass).is_some() && !is_in_fallback(pass, *check) {
            pass.remark(
                check,
                "this access is checked in every iteration, because its indices could not be bounded before the loop",
            );
        }
    }
    Ok(())
}

fn is_in_fallback(ir: &Ir, check: Operation) -> bool {
    check.origin(ir).is_some_and(|origin| origin.is::<CheckAccessOp>(ir))
}

fn version_nests(ir: &mut Ir, parent: Operation, stated: &Stated, versions: usize) {
    for op in parent.children(ir).filter(|op| !op.regions(ir).is_empty()).collect::<Vec<_>>() {
        let is_versioned = op.is::<ForOp>(ir) && versions > 0 && version(ir, op, stated);
        version_nests(ir, op, stated, versions - usize::from(is_versioned));
    }
}

fn version(ir: &mut Ir, nest: Operation, stated: &Stated) -> bool {
    let (mut precondition, mut sizes) = (Precondition::default(), Sizes::from_iter(stated.before(ir, nest)));
    let mut covered = nest.find_all::<CheckAccessOp>(ir);
    covered.retain(|&check| {
        limits(ir, check, nest, &mut sizes).and_then(|limits| precondition.cover(ir, nest, check, &limits)).is_some()
    });
    if covered.is_empty() {
        return false;
    }
    let b = &mut Builder::rewriting(ir, nest);
    let is_safe = precondition.build(b);
    let fallback = |b: &mut Builder| b.copy(nest, &mut Mapping::default()).results(b).collect();
    let branch = b.if_else(is_safe, |b| nest.results(b).collect(), fallback);
    move_into_first_arm(b, nest, branch);
    covered.into_iter().for_each(|check| b.erase(check));
    true
}

/// Each size is a value defined before `point`. A vector only has to be within the buffer, so this asks more than its check.
fn limits(ir: &mut Ir, check: CheckAccessOp, point: Operation, sizes: &mut Sizes) -> Option<Vec<Limit>> {
    let (memref, indices) = (check.memref(ir), Values::from(check.indices(ir)));
    let widths = check.vector(ir).map(<[i64]>::to_vec).unwrap_or_default();
    let b = &mut Builder::rewriting(ir, point);
    let limit = |(dimension, &index): (usize, &Value)| {
        let size = match memref.ty(b).shape(b)[dimension] {
            DYNAMIC if memref.is_defined_inside(b, point) => return None,
            DYNAMIC => *sizes.entry((memref, dimension)).or_insert_with(|| {
                let dimension = b.index(dimension as i64);
                DimOp::build(b, memref, dimension).folded()
            }),
            size => b.index(size),
        };
        let width = (dimension + widths.len()).checked_sub(indices.len()).map_or(1, |own| widths[own]);
        Some(Limit { index, width, size })
    };
    indices.iter().enumerate().map(limit).collect()
}

/// Forms of which one is at least zero when an access is out of bounds.
fn violations(domain: &mut Domain, limits: &[Limit]) -> Vec<Linear> {
    let both_ends = |&Limit { index, width, size }: &Limit| {
        let (size, index) = (domain.form(size), domain.form(index));
        [&index - size + (width - 1), -index - 1]
    };
    limits.iter().flat_map(both_ends).collect()
}

impl Precondition {
    /// Adds what keeps `check` from failing, if that can be said before `nest`.
    fn cover(&mut self, ir: &Ir, nest: Operation, check: CheckAccessOp, limits: &[Limit]) -> Option<()> {
        let mut domain = Domain::assuming_small(ir, nest);
        domain.enter(nest);
        let outer = domain.clone();
        domain.enter(*check);
        let violations = violations(&mut domain, limits);
        let outside: HashMap<_, _> =
            domain.values.iter().copied().filter(|(_, value)| !value.is_defined_inside(ir, nest)).collect();
        let kept: Vec<_> = domain
            .values
            .iter()
            .map(|&(variable, _)| variable)
            .filter(|variable| outside.contains_key(variable))
            .collect();
        let reached = domain.polyhedron.shadow(&kept, &mut Budget::default()).ok()?;
        let mut clauses = Vec::new();
        for violation in violations.into_iter().filter(|violation| domain.allows(violation.clone())) {
            let mut failing = domain.polyhedron.clone();
            failing.add_inequality(violation);
            let shadow = failing.shadow(&kept, &mut Budget::default()).ok()?;
            let sides = |constraint: terrace_polyhedra::Constraint| {
                [constraint.is_equality.then(|| -constraint.form.clone()), Some(constraint.form)]
            };
            let mut forms: Vec<_> = shadow.constraints().flat_map(sides).flatten().collect();
            // If the access may fail whenever it is reached at all, the test would never pass.
            let mut probe = outer.clone();
            probe.polyhedron = reached.clone();
            forms.iter().any(|form| probe.allows(-form.clone() - 1)).then_some(())?;
            forms.retain(|form| {
                form.terms().any(|(variable, _)| variable.index() >= outer.polyhedron.variable_count())
                    || outer.allows(-form.clone() - 1)
            });
            forms.iter().all(|form| domain.fits(form, Type::INDEX)).then_some(())?;
            let polynomial = |form: &Linear| {
                let mut polynomial = Polynomial { terms: Vec::new(), constant: form.constant_term() };
                form.terms().for_each(|(variable, coefficient)| {
                    polynomial.add_term(smallvec![outside[&variable]], coefficient)
                });
                polynomial
            };
            clauses.push(forms.iter().map(polynomial).collect());
        }
        for value in domain.assumed {
            self.small.extend((!self.small.contains(&value)).then_some(value));
        }
        for clause in clauses {
            self.clauses.extend((!self.clauses.contains(&clause)).then_some(clause));
        }
        Some(())
    }

    fn build(self, b: &mut Builder) -> Value {
        let (mut all, zero) = (b.integer(Type::I1, 1), b.index(0));
        for value in self.small {
            for (predicate, limit) in [(IntegerPredicate::Sge, *SMALL.start()), (IntegerPredicate::Sle, *SMALL.end())] {
                let limit = b.integer(value.ty(b), limit as i64);
                let holds = b.cmpi(predicate, value, limit);
                all = b.andi(all, holds);
            }
        }
        let small = all;
        all = b.integer(Type::I1, 1);
        for clause in self.clauses {
            let any = clause.iter().fold(b.integer(Type::I1, 0), |any, polynomial| {
                let value = polynomial.build(b, Type::INDEX);
                let holds = b.cmpi(IntegerPredicate::Slt, value, zero);
                b.ori(any, holds)
            });
            all = b.andi(all, any);
        }
        b.andi(small, all)
    }
}
