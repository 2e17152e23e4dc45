//! What each operation will do with the buffer of each tensor operand.

use terrace_dialects::linalg::{IteratorType, LinalgOp};
use terrace_dialects::{arith, bufferization, linalg, scf, tensor, vector};
use terrace_ir::Use;
use terrace_ir::pass::prelude::*;

use super::options::Options;
use super::summary::Summaries;
use crate::bufferize::passing::{is_call, operand_uses, passed};

/// The part that one operand plays, if it is given the buffer that its tensor is in.
#[derive(Clone, Copy, Default)]
pub struct Role {
    /// Whether the elements matter, to the operation or to whatever reads its alias.
    pub reads: bool,
    /// Whether the operation changes them.
    pub writes: bool,
    /// The result or block argument that may be in the same buffer.
    pub alias: Option<Value>,
    /// Whether that has all the same elements, and is not just a part.
    pub is_whole: bool,
    /// Whether the operation would lose its point if it were given a copy.
    pub is_fixed: bool,
}

/// The role of every tensor operand in a function.
#[derive(Default)]
pub struct Roles {
    roles: HashMap<Use, Role>,
    read: HashSet<Value>,
}

impl Roles {
    /// Goes backwards, since whether an operand is read may depend on what becomes of a result.
    pub fn new(ir: &Ir, postorder: &[Operation], options: &Options, summaries: &Summaries) -> Self {
        let receivers: HashMap<_, _> = postorder.iter().flat_map(|&op| passed(ir, op)).collect();
        let mut roles = Self::default();
        let mut loops = Vec::new();
        for &op in postorder.iter().rev() {
            // A loop waits for its body, which comes next.
            while let Some(done) = loops.pop_if(|open: &mut Operation| !open.contains(ir, op)) {
                roles.add(ir, done, &receivers, options, summaries);
            }
            match op.is::<scf::ForOp>(ir) {
                true => loops.push(op),
                false => roles.add(ir, op, &receivers, options, summaries),
            }
        }
        loops.into_iter().rev().for_each(|op| roles.add(ir, op, &receivers, options, summaries));
        roles
    }

    /// The role of an operand, which is none unless it is a tensor.
    pub fn of(&self, operand: Use) -> Role {
        self.roles.get(&operand).copied().unwrap_or_default()
    }

    /// Whether anything needs the elements of a tensor.
    pub fn is_read(&self, tensor: Value) -> bool {
        self.read.contains(&tensor)
    }

    fn add(
        &mut self,
        ir: &Ir,
        op: Operation,
        receivers: &HashMap<Use, Value>,
        options: &Options,
        summaries: &Summaries,
    ) {
        let operands = tensor_operands(ir, op);
        let is_converted = !operands.is_empty() && options.converts(ir, op);
        for operand in operands {
            let mut role = match receivers.get(&operand) {
                // It may write, which matters if there is a copy to be had.
                _ if !is_converted => Role { writes: !operand.value(ir).ty(ir).is_unranked(ir), ..READ },
                _ if is_call(ir, op) => summaries.role(ir, operand),
                Some(&receiver) => self.passing_role(ir, operand, receiver),
                None => own_role(ir, operand),
            };
            role.reads |= !role.writes && role.alias.is_some_and(|alias| self.is_read(alias));
            self.read.extend(role.reads.then(|| operand.value(ir)));
            self.roles.insert(operand, role);
        }
    }

    /// A loop's body is analysed apart from its surroundings, to which the loop is one long write.
    fn passing_role(&self, ir: &Ir, operand: Use, receiver: Value) -> Role {
        let op = operand.owner(ir);
        if op.has(ir, Traits::LOOP) {
            let position = receiver.position(ir);
            let runs = op.cast::<scf::ForOp>(ir).filter(|op| op.trip_count(ir).is_some_and(|count| count > 0));
            let reads = runs.is_none_or(|op| self.is_read(op.carried(ir)[position]));
            let alias = op.results(ir).nth(position).filter(|result| result.ty(ir).is_tensor(ir));
            return Role { reads, alias, ..UPDATE };
        }
        let is_branch = !op.successors(ir).is_empty();
        let ends_iteration = !is_branch && op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::LOOP));
        Role { alias: (!ends_iteration).then_some(receiver), is_whole: true, is_fixed: !is_branch, ..READ }
    }
}

/// The operands of `op` that are tensors.
pub fn tensor_operands(ir: &Ir, op: Operation) -> Vec<Use> {
    operand_uses(ir, op).into_iter().filter(|operand| operand.value(ir).ty(ir).is_tensor(ir)).collect()
}

/// Whether `op` only gives another view of its first operand.
pub fn is_view(ir: &Ir, op: Operation) -> bool {
    op.is::<tensor::ExtractSliceOp>(ir)
        || op.is::<tensor::CastOp>(ir)
        || op.is::<tensor::ExpandShapeOp>(ir)
        || op.is::<tensor::CollapseShapeOp>(ir)
        || op.is::<tensor::ReshapeOp>(ir)
        || op.is::<arith::IndexCastOp>(ir)
}

/// The operands that an operation in destination-passing style writes, one for each result.
pub fn destinations(ir: &Ir, op: Operation) -> Vec<Use> {
    let is_written = op.is::<tensor::InsertOp>(ir)
        || op.is::<tensor::InsertSliceOp>(ir)
        || op.is::<tensor::ParallelInsertSliceOp>(ir)
        || op.is::<bufferization::MaterializeInDestinationOp>(ir)
        || op.is::<vector::TransferWriteOp>(ir)
        || op.is::<vector::ScatterOp>(ir)
        || op.is::<linalg::SoftmaxOp>(ir)
        || op.is::<scf::ForallOp>(ir);
    let named = op
        .declaration(ir)
        .operands
        .iter()
        .position(|field| matches!(field.name, "dest" | "base" | "output" | "outputs"));
    let group = if LinalgOp::of(ir, op).is_some() { Some(1) } else { named.filter(|_| is_written) };
    let operands =
        group.into_iter().flat_map(|group| op.operand_range(ir, group)).map(|position| op.operand_use(ir, position));
    operands.filter(|operand| operand.value(ir).ty(ir).is_tensor(ir)).collect()
}

const READ: Role = Role { reads: true, writes: false, alias: None, is_whole: false, is_fixed: false };
const UPDATE: Role = Role { writes: true, ..READ };

fn own_role(ir: &Ir, operand: Use) -> Role {
    let (op, position) = (operand.owner(ir), operand.position(ir));
    if let Some(index) = destinations(ir, op).iter().position(|&written| written == operand) {
        let is_fixed =
            op.is::<tensor::ParallelInsertSliceOp>(ir) || op.is::<bufferization::MaterializeInDestinationOp>(ir);
        let alias = op.results(ir).nth(index);
        return Role { reads: !is_overwritten(ir, operand), writes: true, alias, is_whole: true, is_fixed };
    }
    if is_view(ir, op) && position == 0 || op.is::<arith::SelectOp>(ir) {
        // A collapse has to copy a source that has gaps.
        let (reads, is_whole) = (op.is::<tensor::CollapseShapeOp>(ir), !op.is::<tensor::ExtractSliceOp>(ir));
        return Role { reads, alias: Some(op.result(ir)), is_whole, ..READ };
    }
    let reads = match LinalgOp::of(ir, op) {
        Some(structured) => !structured.body(ir).arguments(ir)[position].is_unused(ir),
        None => {
            !(op.is::<tensor::DimOp>(ir) || op.is::<tensor::RankOp>(ir) || op.is::<bufferization::DeallocTensorOp>(ir))
        }
    };
    Role { reads, writes: op.cast::<bufferization::ToBufferOp>(ir).is_some_and(|op| !op.read_only(ir)), ..READ }
}

/// Whether a destination has every element replaced, and none looked at.
fn is_overwritten(ir: &Ir, operand: Use) -> bool {
    let (op, position, ty) = (operand.owner(ir), operand.position(ir), operand.value(ir).ty(ir));
    if let Some(structured) = LinalgOp::of(ir, op) {
        let map = &structured.indexing_maps(ir)[position];
        let runs = |(dimension, &trips): (usize, &i64)| trips > 0 || map.result_position(dimension).is_some();
        let is_spanned = |(subscript, &size): (&AffineExpr, &i64)| subscript.as_dim().is_some() || size == 1;
        return structured.body(ir).arguments(ir)[position].is_unused(ir)
            && map.is_projected_permutation_with_zeros()
            && map.results.iter().zip(ty.shape(ir)).all(is_spanned)
            && structured.static_loop_ranges(ir).iter().enumerate().all(runs);
    }
    if let Some(insert) = op.cast::<tensor::InsertSliceOp>(ir) {
        return insert.mixed_slice(ir).is_whole(ir, ty);
    }
    if let Some(write) = op.cast::<vector::TransferWriteOp>(ir) {
        let covers = |(&lanes, &size): (&i64, &i64)| size != DYNAMIC && lanes >= size;
        return write.mask(ir).is_none()
            && op.parent_op(ir).is_none_or(|parent| !parent.is::<vector::MaskOp>(ir))
            && write.permutation_map(ir).is_identity()
            && write.indices(ir).iter().all(|index| index.constant_integer(ir) == Some(0))
            && write.value(ir).ty(ir).shape(ir).iter().zip(ty.shape(ir)).all(covers);
    }
    op.is::<linalg::SoftmaxOp>(ir) || op.is::<bufferization::MaterializeInDestinationOp>(ir)
}

/// Whether one operation reads each element of `read` just before it writes that element of `written`.
pub fn is_elementwise(ir: &Ir, read: Use, written: Use) -> bool {
    LinalgOp::of(ir, read.owner(ir)).is_some_and(|op| {
        let maps = op.indexing_maps(ir);
        !op.iterator_types(ir).contains(&IteratorType::Reduction)
            && [read, written].iter().all(|operand| maps[operand.position(ir)].is_identity())
    })
}
