//! The rules of operations in which several processes take part.

use terrace_ir::Signedness;
use terrace_ir::declare::prelude::*;

use super::reduce::accumulated;
use super::*;
use crate::stablehlo::types::{FUTURE_NAME, future_type};
use crate::stablehlo::*;

pub fn process_id(ir: &Ir, _: Operation) -> Checked<Types> {
    Ok(smallvec![ir.tensor_type(&[], ir.ty(TypeKind::Integer { width: 32, signedness: Signedness::Unsigned }))])
}

/// Checks the table with a row for each group, and gives the length of a row, or [`DYNAMIC`] if no
/// table is given. Where groups may differ in size, -1 fills the shorter rows.
fn group_size(ir: &Ir, op: Operation, may_differ: bool) -> Checked<i64> {
    let is_global = op.attribute(ir, "use_global_device_ids").is_some();
    let channel = op.attribute(ir, "channel_handle").and_then(|channel| ChannelHandle::get(ir, channel));
    need!(
        !is_global || channel.is_some_and(|channel| channel.handle > 0),
        "needs a channel to use global device numbers"
    );
    let Some(groups) = op.attribute(ir, "replica_groups").filter(|groups| groups.parameters(ir, MESH_GROUPS).is_none())
    else {
        return Ok(DYNAMIC);
    };
    let table =
        IntegerTable::get(ir, groups).and_then(|table| table.as_dense(ir)).filter(|table| table.ty.rank(ir) == 2);
    let table = table.ok_or("needs its `replica_groups` to be a matrix of `i64`")?;
    // A splat of any length shows all that is wrong with it in its first two numbers.
    let numbers = table.iter(ir).take(if table.is_splat() { 2 } else { usize::MAX }).map(|bits| bits as i64);
    let mut members: Vec<_> = numbers.filter(|&member| !may_differ || member != -1).collect();
    members.sort_unstable();
    need!(members.iter().copied().eq(0..members.len() as i64), "needs its groups to hold each number from 0 once");
    need!(!is_global || !members.is_empty(), "needs groups to use global device numbers");
    Ok(if members.is_empty() { DYNAMIC } else { table.ty.shape(ir)[1] })
}

pub fn all_gather(ir: &Ir, op: AllGatherOp) -> Checked<Types> {
    group_size(ir, *op, false)?;
    need!(op.inputs(ir).len() == op.results(ir).len(), "needs a result for each operand");
    let gathered = |(&input, result): (&Value, Value)| {
        let mut sizes = Shape::from(shape(ir, input));
        let at = dimension("all_gather_dim", op.all_gather_dim(ir), sizes.len())?;
        let (part, whole) = (std::mem::replace(&mut sizes[at], DYNAMIC), shape(ir, result).get(at).copied());
        need!(divides(part, whole.unwrap_or(DYNAMIC)), "needs its result to hold a whole number of operands");
        Ok(shaped_like(ir, input, &sizes)?[0])
    };
    op.inputs(ir).iter().zip(op.results(ir)).map(gathered).collect()
}

fn divides(part: i64, whole: i64) -> bool {
    part != 0 && (part == DYNAMIC || whole == DYNAMIC || whole % part == 0)
}

pub fn all_reduce(ir: &Ir, op: AllReduceOp) -> Checked<Types> {
    group_size(ir, *op, true)?;
    op.inputs(ir)
        .iter()
        .map(|&input| Ok(accumulated(ir, op.computation(ir), &[input], &[], shape(ir, input))?[0]))
        .collect()
}

pub fn reduce_scatter(ir: &Ir, op: ReduceScatterOp) -> Checked<Types> {
    group_size(ir, *op, false)?;
    let mut sizes = Shape::from(shape(ir, op.operand(ir)));
    let at = dimension("scatter_dimension", op.scatter_dimension(ir), sizes.len())?;
    let (whole, part) = (std::mem::replace(&mut sizes[at], DYNAMIC), shape(ir, op.result(ir)).get(at).copied());
    need!(whole != 0 && divides(part.unwrap_or(DYNAMIC), whole), "needs its operand to hold a whole number of results");
    accumulated(ir, op.computation(ir), &[op.operand(ir)], &[], &sizes)
}

pub fn all_to_all(ir: &Ir, op: AllToAllOp) -> Checked<Types> {
    let count = op.split_count(ir);
    need!(count > 0 && agree(count, group_size(ir, *op, false)?), "needs its `split_count` to be the size of a group");
    let exchanged = |&input: &Value| {
        let mut sizes = Shape::from(shape(ir, input));
        let split = dimension("split_dimension", op.split_dimension(ir), sizes.len())?;
        let joined = dimension("concat_dimension", op.concat_dimension(ir), sizes.len())?;
        need!(divides(count, sizes[split]), "cannot split a size of {} into {count} equal parts", sizes[split]);
        sizes[split] = computed(sizes[split], |size| size / i128::from(count))?;
        sizes[joined] = computed(sizes[joined], |size| size * i128::from(count))?;
        Ok(shaped_like(ir, input, &sizes)?[0])
    };
    op.inputs(ir).iter().map(exchanged).collect()
}

pub fn collective_broadcast(ir: &Ir, op: CollectiveBroadcastOp) -> Checked<Types> {
    if op.replica_groups(ir).parameters(ir, MESH_GROUPS).is_none() {
        let table = IntegerTable::get(ir, op.replica_groups(ir)).and_then(|table| table.as_dense(ir));
        let table =
            table.filter(|table| table.ty.rank(ir) == 2).ok_or("needs its `replica_groups` to be a matrix of `i64`")?;
        distinct_processes(table.iter(ir).map(|bits| bits as i64))?;
    }
    one_type(ir, *op)
}

pub fn collective_permute(ir: &Ir, op: CollectivePermuteOp) -> Checked<Types> {
    let pairs = op.source_target_pairs(ir);
    (0..2).try_for_each(|side| distinct_processes(pairs.iter().map(|pair| pair[side])))?;
    one_type(ir, *op)
}

fn distinct_processes(processes: impl Iterator<Item = i64>) -> Checked {
    let mut seen = HashSet::default();
    for process in processes {
        need!(process >= 0, "cannot name the process {process}");
        need!(seen.insert(process), "names the process {process} twice in one role");
    }
    Ok(())
}

pub fn async_start(ir: &Ir, op: AsyncStartOp) -> Checked<Types> {
    let started = op.body(ir).entry(ir).map(|block| block.body(ir)).unwrap_or_default();
    let kinds = [
        AllGatherOp::DECLARATION,
        AllReduceOp::DECLARATION,
        AllToAllOp::DECLARATION,
        CollectiveBroadcastOp::DECLARATION,
        CollectivePermuteOp::DECLARATION,
        ReduceScatterOp::DECLARATION,
        SliceOp::DECLARATION,
        DynamicSliceOp::DECLARATION,
        DynamicUpdateSliceOp::DECLARATION,
    ];
    let is_allowed = matches!(started[..], [only] if kinds.iter().any(|kind| kind.name == only.name(ir)));
    need!(is_allowed, "needs its region to hold one collective or slicing operation");
    need!(ir.types_of(op.body(ir).arguments(ir)) == op.operand_types(ir), "needs its region to take its operands");
    Ok(smallvec![future_type(ir, &returned_types(ir, op.body(ir)))])
}

pub fn async_done(ir: &Ir, op: AsyncDoneOp) -> Checked<Types> {
    let promised = op.operand(ir).ty(ir).parameters(ir, FUTURE_NAME).unwrap_or_default();
    Ok(promised.iter().filter_map(|ty| ty.as_type(ir)).collect())
}
