//! `scf-parallel-loop-fusion`: joins parallel loops that follow one another over the same points.
//!
//! ```mlir
//! scf.parallel (%i) = … { memref.store %x, %a[%i] }        scf.parallel (%i) = … {
//! scf.parallel (%j) = … { memref.load %a[%j] … }      =>     memref.store %x, %a[%i]
//!                                                            memref.load %a[%i] …
//!                                                          }
//! ```

use terrace_dialects::scf::ParallelOp;
use terrace_ir::declare::Wrap;
use terrace_ir::pass::prelude::*;

use crate::analysis::{Access, Aliases};
use crate::transform::Structure;

/// Accesses are compared in pairs, so a loop with more than this takes in no other.
const MAX_ACCESSES: usize = 256;

/// The pass.
pub static SCF_PARALLEL_LOOP_FUSION: Pass = Pass {
    name: "scf-parallel-loop-fusion",
    summary: "Joins adjacent `scf.parallel` loops with the same bounds, if each run of one only needs the same run of the other.",
    options: &[],
    scope: Scope::Local,
    run,
};

type Refusal = &'static str;

fn run(pass: &mut PassContext, root: Operation) -> Result {
    let mut previous = HashMap::<Operation, Loop>::default();
    for op in root.postorder(pass).into_iter().filter_map(|op| op.cast::<ParallelOp>(pass)).collect::<Vec<_>>() {
        let mut before = std::iter::successors(op.previous(pass), |other| other.previous(pass));
        let neighbour = before.find(|other| other.is::<ParallelOp>(pass) || !other.has_no_effects(pass));
        let mut first = neighbour.and_then(|neighbour| previous.remove(&neighbour));
        if let Some(Err(reason)) = first.as_mut().map(|first| first.absorb(pass, op)) {
            pass.remark(op, format_args!("this loop is not fused with the one before it: {reason}"));
            first = None;
        }
        previous.extend(first.or_else(|| Loop::new(pass, op).ok()).map(|current| (*current.op, current)));
    }
    Ok(())
}

/// A loop that others are fused into.
struct Loop {
    op: ParallelOp,
    /// Its accesses, with each index replaced by the first value that is computed in the same way.
    accesses: Vec<Access>,
    first_of_kind: HashMap<Structure, Value>,
    /// The counters that each value depends on, as bits.
    counters: HashMap<Value, u64>,
}

impl Loop {
    fn new(ir: &Ir, op: ParallelOp) -> Result<Self, Refusal> {
        let counters = op.induction_variables(ir).iter().zip(0..u64::BITS).map(|(&counter, bit)| (counter, 1 << bit));
        let mut new =
            Self { op, accesses: Vec::new(), first_of_kind: HashMap::default(), counters: counters.collect() };
        new.accesses = new.accesses_of(ir, op)?;
        Ok(new)
    }

    /// The accesses that `op` would make if its body were a part of this loop's.
    fn accesses_of(&mut self, ir: &Ir, op: ParallelOp) -> Result<Vec<Access>, Refusal> {
        let (mut accesses, mut same) = (Vec::new(), Mapping::default());
        same.extend(op.induction_variables(ir), self.op.induction_variables(ir));
        for inner in op.preorder(ir).skip(1) {
            if let Some(access) = Access::of(ir, inner) {
                require(!access.memref.is_defined_inside(ir, op), "it makes a memref of its own")?;
                accesses.push(Access { indices: same.values(&access.indices), ..access });
                continue;
            }
            require(!inner.is::<ParallelOp>(ir), "it holds another parallel loop")?;
            require(inner.effects(ir).is_some_and(|effects| effects.is_empty()), "it does more than load and store")?;
            if inner.regions(ir).is_empty() && inner.results(ir).len() == 1 {
                let first = *self.first_of_kind.entry(Structure::of(ir, inner, &same)).or_insert(inner.result(ir));
                self.counters.insert(first, self.counters_in(&same.values(inner.operands(ir))));
                same.insert(inner.result(ir), first);
            }
        }
        Ok(accesses)
    }

    fn counters_in(&self, values: &[Value]) -> u64 {
        values.iter().filter_map(|value| self.counters.get(value)).fold(0, |all, bits| all | bits)
    }

    fn absorb(&mut self, ir: &mut Ir, second: ParallelOp) -> Result<(), Refusal> {
        require(self.op.bounds(ir) == second.bounds(ir), "their bounds differ")?;
        let is_early = |user: Operation| {
            let mut around = [user].into_iter().chain(user.ancestors(ir));
            around.any(|other| other.parent_block(ir) == second.parent_block(ir) && !second.is_before(ir, other))
        };
        let is_needed = self.op.results(ir).flat_map(|result| result.users(ir)).any(is_early);
        require(!is_needed, "a result of that one is needed too soon")?;
        let accesses = self.accesses_of(ir, second)?;
        require(self.accesses.len() + accesses.len() <= MAX_ACCESSES, "they have too many accesses")?;
        let is_safe =
            self.accesses.iter().all(|ours| accesses.iter().all(|theirs| self.stays_in_one_run(ir, ours, theirs)));
        require(is_safe, "different runs of the two may reach the same element")?;
        self.accesses.extend(accesses);
        self.op = join(&mut Builder::rewriting(ir, second), self.op, second);
        Ok(())
    }

    /// Whether two accesses, if they conflict at all, do so only at the same point of their loops.
    /// A store that every run makes reaches a different element in each, or its loop would have a race.
    fn stays_in_one_run(&self, ir: &Ir, ours: &Access, theirs: &Access) -> bool {
        let counters = self.op.induction_variables(ir);
        let is_sure = |access: &Access| {
            access.stored.is_some() && access.op.parent_op(ir).is_some_and(|parent| parent.is::<ParallelOp>(ir))
        };
        let is_own = counters.iter().all(|counter| ours.indices.contains(counter))
            || (is_sure(ours) || is_sure(theirs))
                && self.counters_in(&ours.indices).count_ones() as usize == counters.len();
        ours.stored.or(theirs.stored).is_none()
            || !Aliases::default().may_alias(ir, ours.memref, theirs.memref)
            || ours.is_same_element(ir, theirs) && is_own && Aliases::is_injective(ir, ours.memref)
    }
}

fn require(holds: bool, otherwise: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Makes one loop, where `second` stands, with the bodies and the reductions of both.
fn join(b: &mut Builder, first: ParallelOp, second: ParallelOp) -> ParallelOp {
    let (ends, counters) = ([first.reduce(b), second.reduce(b)], Values::from(first.induction_variables(b)));
    let (body, initial) = (second.body(b), [first.initial(b), second.initial(b)].concat());
    b.inline_block(body, InsertionPoint::before(ends[0]), &counters);
    let operands = ends.iter().flat_map(|end| end.values(b)).copied().collect();
    let regions: Vec<_> = ends.iter().flat_map(|end| end.regions(b)).copied().collect();
    let regions = regions.into_iter().map(|region| b.take_region(region)).collect();
    let state = OperationState { operands, regions, ..ends[0].state(b) };
    Builder::rewriting(b, ends[0]).insert(&state);
    ends.into_iter().for_each(|end| b.erase(end));
    b.set_operand_group(first, "initial", &initial);
    let state = OperationState { result_types: b.types_of(&initial), ..first.state(b) };
    let joined = b.rebuild(*first, state);
    let (results, count) = (joined.results(b).to_values(), first.results(b).len());
    b.replace(first, &results[..count]);
    b.replace(second, &results[count..]);
    ParallelOp::wrap(joined)
}
