//! `plan-buffers`: gives the temporary buffers of an entry point their places in one workspace. Two that are never
//! live together may have the same place, and no loop allocates.
//!
//! ```mlir
//! %a = memref.alloc() : memref<16xf32>        %all = memref.alloc() : memref<64xi8>
//! memref.dealloc %a                      =>   %a = memref.view %all[0][] : memref<64xi8> to memref<16xf32>
//! %b = memref.alloc() : memref<8xf64>         %b = memref.view %all[0][] : memref<64xi8> to memref<8xf64>
//! memref.dealloc %b                           memref.dealloc %all
//! ```
//!
//! The buffers of which each thread has a copy get a second workspace. One whose size is only known at run time stays as it is.

use terrace_dialects::arith::{ArithBuilder, SelectOp};
use terrace_dialects::func::FuncOp;
use terrace_dialects::machine::{ThreadOp, ThreadsOp, size_of};
use terrace_dialects::memref::{AllocOp, CopyOp, DeallocOp, DimOp, LoadOp, StoreOp, ViewOp, viewed};
use terrace_dialects::scf::{ForOp, IfOp, WhileOp};
use terrace_dialects::vector;
use terrace_host::layout::ALIGNMENT;
use terrace_ir::pass::prelude::*;

use super::buffers::{is_check, scratch};

/// The pass.
pub static PLAN_BUFFERS: Pass = Pass {
    name: "plan-buffers",
    summary: "Places the temporary buffers of an entry point in one workspace.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run: |pass, module| {
        let mut entries = module.find_all::<FuncOp>(pass);
        entries.retain(|&function| !pass.is_referenced(*function));
        entries.into_iter().for_each(|entry| _ = plan(pass, entry));
        Ok(())
    },
};

/// A workspace is held throughout a call, whichever branches run, so it grows no larger than this.
const MAX_BYTES: i64 = 64 << 20;
/// A place is searched for among the buffers that are live, so there are at most this many.
const MAX_LIVE: usize = 1024;

#[derive(Default)]
struct Workspace {
    bytes: i64,
    /// Each allocation, what frees it, and its first byte.
    places: Vec<(AllocOp, Operation, i64)>,
    /// The start and end of each live buffer and what frees it, by address.
    live: Vec<(i64, i64, Operation)>,
}

fn plan(ir: &mut Ir, function: FuncOp) -> Option<()> {
    let body = function.body(ir).entry(ir).filter(|_| function.body(ir).blocks(ir).count() == 1)?;
    let mut workspaces = [Workspace::default(), Workspace::default()];
    for op in function.preorder(ir) {
        if op.is::<DeallocOp>(ir) {
            workspaces.iter_mut().for_each(|own| own.live.retain(|&(_, _, release)| release != op));
        } else if let Some(allocation) = op.cast::<AllocOp>(ir)
            && let Some((bytes, release)) = bytes(ir, allocation).zip(release(ir, allocation, function))
        {
            workspaces[op.operands(ir).len()].place(allocation, release, bytes);
        }
    }
    let (start, end) = (InsertionPoint::at_start(ir, body), InsertionPoint::before(body.terminator(ir)?));
    for (workspace, is_per_thread) in workspaces.into_iter().zip([false, true]).filter(|(own, _)| own.bytes > 0) {
        let mut b = Builder::rewriting(ir, function);
        workspace.build(&mut b.at(start), is_per_thread, end);
    }
    Some(())
}

impl Workspace {
    /// Takes the first gap that is large enough.
    fn place(&mut self, allocation: AllocOp, release: Operation, bytes: i64) {
        let end_before = |position: usize| position.checked_sub(1).map_or(0, |earlier| self.live[earlier].1);
        let gap = (0..self.live.len()).find(|&position| self.live[position].0 - end_before(position) >= bytes);
        let position = gap.unwrap_or(self.live.len());
        let start = end_before(position);
        if start + bytes <= MAX_BYTES && self.live.len() < MAX_LIVE {
            self.live.insert(position, (start, start + bytes, release));
            self.places.push((allocation, release, start));
            self.bytes = self.bytes.max(start + bytes);
        }
    }

    fn build(self, b: &mut Builder, is_per_thread: bool, end: InsertionPoint) {
        let threads = is_per_thread.then(|| ThreadsOp::build(b).returning(&[Type::INDEX]).value());
        let scaled = |b: &mut Builder, bytes: i64| {
            let bytes = b.index(bytes);
            threads.map_or(bytes, |threads| b.muli(threads, bytes))
        };
        let size = scaled(b, self.bytes);
        let all = scratch(b, &[FoldResult::of(b, size)], Type::I8, end);
        let view = |&(allocation, _, start): &(AllocOp, Operation, i64)| {
            let b = &mut b.standing_for(allocation);
            let (shift, ty) = (scaled(b, start), allocation.result(b).ty(b));
            ViewOp::build(b, all, shift, threads.as_slice()).returning(&[ty]).value()
        };
        let views: Values = self.places.iter().map(view).collect();
        for ((allocation, release, _), view) in self.places.into_iter().zip(views) {
            b.erase(release);
            b.replace(allocation, &[view]);
        }
    }
}

/// The room that a buffer needs, for each thread if its first size is their number.
fn bytes(ir: &Ir, allocation: AllocOp) -> Option<i64> {
    let ty = allocation.result(ir).ty(ir);
    let is_threads = |count: Value| count.defined_by::<ThreadsOp>(ir).is_some();
    let is_threads_or_one =
        |op: SelectOp| is_threads(op.true_value(ir)) && op.false_value(ir).constant_integer(ir) == Some(1);
    let sizes = match (allocation.operands(ir), ty.shape(ir)) {
        ([], all) => all,
        (&[count], [DYNAMIC, rest @ ..])
            if is_threads(count) || count.defined_by(ir).is_some_and(is_threads_or_one) =>
        {
            rest
        }
        _ => return None,
    };
    (ty == ir.memref_type_with(ty.shape(ir), ty.element(ir), None, None)).then_some(())?;
    let bytes = sizes.iter().try_fold(size_of(ir, ty.element(ir))?, |bytes, &size| bytes.checked_mul(size))?;
    (1..=MAX_BYTES).contains(&bytes).then(|| (bytes as u64).next_multiple_of(ALIGNMENT) as i64)
}

/// What frees a buffer, if that is in the block that allocates it and the buffer goes nowhere else.
fn release(ir: &Ir, allocation: AllocOp, function: FuncOp) -> Option<Operation> {
    let is_serial = |op: Operation| match op.is::<ForOp>(ir) {
        true => !op.children(ir).any(|own| own.is::<ThreadOp>(ir)),
        false => op.is::<IfOp>(ir) || op.is::<WhileOp>(ir),
    };
    allocation.ancestors(ir).take_while(|&op| op != *function).all(is_serial).then_some(())?;
    let (buffer, mut release) = (allocation.result(ir), None);
    let mut names = vec![buffer];
    while let Some(name) = names.pop() {
        for user in name.users(ir) {
            if user.is::<DeallocOp>(ir) && name == buffer && user.parent_block(ir) == allocation.parent_block(ir) {
                release.replace(user).is_none().then_some(())?;
            } else if user.results(ir).len() == 1 && viewed(ir, user.result(ir)) == buffer {
                names.push(user.result(ir));
            } else if !only_accesses(ir, user) {
                return None;
            }
        }
    }
    release
}

fn only_accesses(ir: &Ir, op: Operation) -> bool {
    let stores_number = op.cast::<StoreOp>(ir).is_some_and(|op| !op.value(ir).ty(ir).is_memref(ir));
    let is_vector = op.is::<vector::LoadOp>(ir) || op.is::<vector::StoreOp>(ir);
    stores_number || is_vector || op.is::<LoadOp>(ir) || op.is::<CopyOp>(ir) || op.is::<DimOp>(ir) || is_check(ir, op)
}
