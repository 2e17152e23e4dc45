//! Upstream's cost model: the deepest slice wins, unless it adds too many runs of operations.

use terrace_dialects::affine::{ForOp, IfOp};
use terrace_ir::prelude::*;

use super::Fusion;
use super::slice::Slice;
use crate::affine::polyhedral::{Access, Verdict, constant_trip_count, distinct_pairs, element_bytes, may_depend};

impl Fusion<'_> {
    /// What `accept` makes of the deepest slice that can be `cut` and is worth its cost, from the
    /// depth `limit` outward. `shared` are the accesses of the source that the slices are cut for.
    pub(super) fn deepest<T>(
        &self,
        ir: &Ir,
        nodes: [usize; 2],
        (shared, limit): (&[&Access], usize),
        cut: &dyn Fn(usize) -> Verdict<Slice>,
        accept: &dyn Fn(Slice) -> Verdict<T>,
    ) -> Verdict<T> {
        let [ours, theirs] = nodes.map(|node| &self.graph.nodes[node].accesses[..]);
        let tolerance = if self.has_cycle(ir, ours) { Some(0.0) } else { self.tolerance };
        let compares_depths = shared.len() == 1 && self.tolerance.is_some();
        if compares_depths && !is_measurable(ir, shared[0], ours.iter().chain(theirs)) {
            return Err("the memory that it would save is not known".into());
        }
        let mut verdict = Err("no loop of the other holds all that it would serve".into());
        for depth in (1..=limit).rev() {
            verdict = match cut(depth).map(|slice| (check_work(ir, &slice, [ours, theirs], tolerance), slice)) {
                Ok((Ok(()), slice)) => accept(slice),
                Ok((Err(reason), _)) if !compares_depths => return Err(reason),
                Ok((Err(reason), _)) | Err(reason) => Err(reason),
            };
            if verdict.is_ok() {
                break;
            }
        }
        verdict
    }

    /// Whether some affine access of a nest depends on itself, directly or through others.
    fn has_cycle(&self, ir: &Ir, accesses: &[Access]) -> bool {
        let affine: Vec<_> = accesses.iter().filter(|access| access.subscripts.is_some()).collect();
        let depends = |a: &Access, b: &Access| {
            a.memref == b.memref && (a.is_write || b.is_write) && may_depend(ir, a, b, self.graph.block)
        };
        if distinct_pairs(ir, [&affine; 2], &depends).iter().all(|&(.., is_forward)| is_forward) {
            return false;
        }
        let pairs = affine.iter().flat_map(|a| affine.iter().map(move |b| (a, b)));
        let mut edges: Vec<_> = pairs.filter(|(a, b)| depends(a, b)).map(|(a, b)| (a.op, b.op)).collect();
        loop {
            let (count, reached): (_, HashSet<_>) = (edges.len(), edges.iter().map(|&(_, to)| to).collect());
            edges.retain(|(from, _)| reached.contains(from));
            if edges.len() == count {
                return count > 0;
            }
        }
    }
}

/// Whether the model can tell how many bytes `shared` and the affine ones of `accesses` reach.
fn is_measurable<'a>(ir: &Ir, shared: &Access, accesses: impl Iterator<Item = &'a Access>) -> bool {
    let mut memrefs = accesses.filter(|access| access.subscripts.is_some()).filter_map(|access| access.memref);
    memrefs.all(|memref| element_bytes(ir, memref).is_some())
        && shared.memref.is_some_and(|memref| memref.ty(ir).layout(ir).is_none())
}

fn check_work(ir: &Ir, slice: &Slice, [ours, theirs]: [&[Access]; 2], tolerance: Option<f64>) -> Verdict {
    let Some(tolerance) = tolerance else { return Ok(()) };
    let extra =
        extra_work(ir, slice, ours, theirs).ok_or("a trip count is not a constant, so the cost is not known")?;
    // Rounding must not reject a fraction that equals the tolerance.
    let is_tolerated = extra <= tolerance * (1.0 + f64::from(f32::EPSILON));
    is_tolerated.then_some(()).ok_or_else(|| format!("that would add {:.0}% to the work", extra * 100.0))
}

/// The fraction by which fusing `slice` adds to the work of the two nests.
fn extra_work(ir: &Ir, slice: &Slice, ours: &[Access], theirs: &[Access]) -> Option<f64> {
    let whole = |repeated| constant_trip_count(ir, repeated);
    let (host, merged) = slice.merged.map_or((slice.host, None), |(merged, host)| (host, Some(merged)));
    let sliced = |repeated| match slice.ranges.iter().find(|range| range.repeated == repeated) {
        Some(range) => range.trip_count(ir),
        None if merged == Some(repeated) => Some(1),
        None => whole(repeated),
    };
    let slice_work = work(ir, slice.source, &sliced, &|_| 0.0)?;
    // What a single iteration stores can be forwarded, so its loads in inner loops are expected to go.
    let is_single = slice.ranges.iter().all(|range| range.trip_count(ir) == Some(1));
    let is_forwarded = |load: &&Access| {
        is_single
            && !load.is_write
            && host.contains(ir, load.op)
            && ours.iter().any(|store| store.is_write && store.memref == load.memref)
    };
    let saved = |repeated: ForOp| {
        theirs.iter().filter(|load| load.op.parent_op(ir) == Some(*repeated)).filter(is_forwarded).count()
    };
    let change = |repeated| if repeated == host { slice_work } else { -(saved(repeated) as f64) };
    let before = work(ir, slice.source, &whole, &|_| 0.0)? + work(ir, slice.target, &whole, &|_| 0.0)?;
    Some(work(ir, slice.target, &whole, &change)? / before.max(1.0) - 1.0)
}

/// How many operations a nest runs, if each loop runs `trips` times and has `change` more in its body.
fn work(ir: &Ir, repeated: ForOp, trips: &dyn Fn(ForOp) -> Option<i64>, change: &dyn Fn(ForOp) -> f64) -> Option<f64> {
    let own = |op: Operation| match op.cast(ir) {
        Some(inner) => work(ir, inner, trips, change),
        None => op.find_all::<ForOp>(ir).is_empty().then_some(if op.is::<IfOp>(ir) { 0.0 } else { 1.0 }),
    };
    let body: Option<f64> = repeated.body(ir).body(ir).into_iter().map(own).sum();
    Some(trips(repeated)? as f64 * (body? + change(repeated)))
}
