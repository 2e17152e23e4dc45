//! `inline-producers`: computes an element of a temporary buffer where it is read, so that the buffer is never made.
//! That fuses elementwise work, broadcasts, slices and transposes into whatever uses them.
//!
//! ```mlir
//! scf.for %i = … { %t[%i] = %a[%i] * 2 }
//! scf.for %j = … { %b[%j] = %t[%j + 1] + 1 }   =>   scf.for %j = … { %b[%j] = %a[%j + 1] * 2 + 1 }
//! ```

use terrace_dialects::memref::{AllocOp, DeallocOp};
use terrace_dialects::scf::ForOp;
use terrace_ir::declare::Traits;
use terrace_ir::pass::{Pass, PassContext, Scope};
use terrace_ir::prelude::*;

use crate::analysis::{Access, Aliases, Band, Polynomial, Temporary, typical_trips, weight, work};
use crate::optimize::buffers::preserves;
use crate::optimize::loops::outer_loops;

/// The pass.
pub static INLINE_PRODUCERS: Pass = Pass {
    name: "inline-producers",
    summary: "Computes the elements of a temporary buffer where they are read, unless that would repeat much work.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// A producer whose loads and arithmetic weigh no more than this may be computed a few times over.
const CHEAP: u64 = 3;
const MAX_REPEATS: u64 = 3;
/// The most places at which even a plain copy is inlined, and the most operations that it is moved past.
const MAX_PLACES: usize = 32;
const MAX_DISTANCE: usize = 2000;
/// A nest grows by no more producers once it has this many accesses, which would no longer fit the registers.
const MAX_ACCESSES: usize = 48;

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let aliases = Aliases::around(pass, module);
    // From the last to the first, each operation is copied only once. What a producer costs is known after that.
    for may_repeat in [false, true] {
        for allocation in module.find_all::<AllocOp>(pass).into_iter().rev() {
            inline(pass, &aliases, *allocation, may_repeat);
        }
    }
    Ok(())
}

fn inline(ir: &mut Ir, aliases: &Aliases, allocation: Operation, may_repeat: bool) -> Option<()> {
    let buffer = Temporary::of(ir, allocation)?;
    let (stores, loads): (Vec<_>, Vec<_>) = buffer.accesses.iter().partition(|access| access.stored.is_some());
    let [store] = stores[..] else { return None };
    let home = allocation.parent_block(ir)?;
    let in_home =
        |op: Operation| [op].into_iter().chain(op.ancestors(ir)).find(|own| own.parent_block(ir) == Some(home));
    let band = Band::of(ir, in_home(store.op)?.cast(ir)?)?;
    let (nest, dimensions) = (*band.loops[0], dimensions(ir, &buffer, &band)?);
    let places = places(ir, &loads)?;
    is_worthwhile(ir, &band, &places, may_repeat).then_some(())?;

    let mut last = nest;
    for place in &places {
        let consumer = in_home(place[0].op).filter(|&consumer| nest.is_before(ir, consumer))?;
        last = if last.is_before(ir, consumer) { consumer } else { last };
    }
    let inputs: Values = band.accesses.iter().filter(|own| own.stored.is_none()).map(|own| own.memref).collect();
    let mut releases = Vec::new();
    let passed = std::iter::successors(Some(nest), |&op| op.next(ir).filter(|_| op != last)).skip(1);
    for (distance, op) in passed.enumerate() {
        (distance < MAX_DISTANCE).then_some(())?;
        if !preserves(ir, aliases, op, &inputs) {
            releases.push(op.cast::<DeallocOp>(ir)?);
        }
    }

    for release in releases {
        ir.move_to(release, InsertionPoint::after(ir, last));
    }
    let operations = band.operations(ir);
    for place in places {
        let (b, mut mapping) = (&mut Builder::rewriting(ir, place[0].op), Mapping::default());
        for (repeated, &dimension) in band.loops.iter().zip(&dimensions) {
            mapping.insert(repeated.induction_variable(b), place[0].op.operands(b)[1 + dimension]);
        }
        operations.iter().filter(|&&op| op != store.op).for_each(|&op| _ = b.copy(op, &mut mapping));
        let element = mapping.value(store.value(b));
        place.iter().for_each(|load| b.replace(load.op, &[element]));
    }
    ir.erase(nest);
    buffer.erase(ir);
    Some(())
}

/// The dimension that each loop runs over, if the band does nothing but store each element of the buffer once.
fn dimensions(ir: &Ir, buffer: &Temporary, band: &Band) -> Option<Vec<usize>> {
    let store = band.store().filter(|store| store.op.parent_op(ir) == Some(*band.innermost()))?;
    let dimension = |repeated: &ForOp| {
        let dimension = store.indices.iter().position(|&index| index == repeated.induction_variable(ir))?;
        let covers = FoldResult::of(ir, repeated.upper_bound(ir)) == buffer.size(ir, dimension);
        (covers && repeated.lower_bound(ir).constant_integer(ir) == Some(0)).then_some(dimension)
    };
    let dimensions: Vec<_> = band.loops.iter().map(dimension).collect::<Option<_>>()?;
    let is_covered = |(dimension, &size): (usize, &i64)| size == 1 || dimensions.contains(&dimension);
    let is_whole = buffer.memref.ty(ir).shape(ir).iter().enumerate().all(is_covered);
    (is_whole && outer_loops(ir, *band.innermost()).is_empty()).then_some(dimensions)
}

/// The loads, with those together that read one element in one block. The first of each comes first there.
fn places<'a>(ir: &Ir, loads: &[&'a Access]) -> Option<Vec<Vec<&'a Access>>> {
    let mut places: Vec<Vec<&Access>> = Vec::new();
    for &load in loads {
        let is_equal = |(&a, &b): (&Value, &Value)| a == b || Polynomial::of(ir, a) == Polynomial::of(ir, b);
        let is_alike = |place: &&mut Vec<&Access>| {
            place[0].op.parent_block(ir) == load.op.parent_block(ir)
                && place[0].indices.iter().zip(&load.indices).all(is_equal)
        };
        match places.iter_mut().find(is_alike) {
            Some(place) => place.insert(usize::from(place[0].op.is_before(ir, load.op)), load),
            None => places.push(vec![load]),
        }
        (places.len() <= MAX_PLACES).then_some(())?;
    }
    Some(places)
}

fn is_worthwhile(ir: &Ir, band: &Band, places: &[Vec<&Access>], may_repeat: bool) -> bool {
    let runs = |op: Operation| {
        let loops = op
            .ancestors(ir)
            .take_while(|outer| !outer.contains(ir, *band.loops[0]))
            .filter(|op| op.has(ir, Traits::LOOP));
        loops.fold(1_u64, |runs, op| runs.saturating_mul(op.cast(ir).map_or(u64::MAX, |own| typical_trips(ir, own))))
    };
    let computed = band.loops.iter().fold(1_u64, |count, &own| count.saturating_mul(typical_trips(ir, own)));
    let needed = places.iter().fold(0_u64, |count, place| count.saturating_add(runs(place[0].op)));
    let cost = band.innermost().children(ir).fold(0_u64, |sum, op| sum.saturating_add(work(ir, op))) - 1;
    let is_copy =
        cost <= 1 && band.operations(ir).iter().all(|&op| weight(ir, op) == 0 || Access::of(ir, op).is_some());
    let is_crowded = |place: &Vec<&Access>| {
        let neighbours = place[0].op.parent_block(ir).into_iter().flat_map(|block| block.operations(ir));
        band.accesses.len() > 2 && neighbours.filter(|&op| Access::of(ir, op).is_some()).nth(MAX_ACCESSES).is_some()
    };
    let is_cheap = may_repeat && cost <= CHEAP && places.len() as u64 <= MAX_REPEATS;
    is_copy
        || !places.iter().any(is_crowded)
            && (places.len() == 1 && needed <= computed || is_cheap && needed <= computed.saturating_mul(MAX_REPEATS))
}
