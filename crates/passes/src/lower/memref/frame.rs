//! Makes an entry point take its arguments from the host's [frame](terrace_host::layout), and leave its results there.

use terrace_dialects::arith::ArithBuilder;
use terrace_dialects::func::{FuncOp, ReturnOp};
use terrace_dialects::machine::MemoryBuilder;
use terrace_host::layout::{FRAME, STACK_BYTES, STACK_END, STACK_TOP};
use terrace_ir::prelude::*;

use super::Lowering;
use super::descriptor::{Descriptor, sizes};

impl Lowering {
    /// `entry` has been converted already, and `signature` is what it had before.
    pub fn read_frame(&mut self, ir: &mut Ir, entry: FuncOp, (inputs, results): (&[Type], &[Type]), needs_stack: bool) {
        let b = &mut Builder::rewriting(ir, entry);
        let Some((block, exit)) = entry.body(b).entry(b).and_then(|block| Some((block, block.terminator(b)?))) else {
            return;
        };
        b.point = InsertionPoint::at_start(b, block);
        let (context, mut slots, mut arguments) = (self.context(b), (FRAME..).step_by(8), Values::new());
        let mut next_slot = || slots.next().unwrap_or_default();
        for &ty in inputs {
            let first = b.load_at(context, next_slot(), if ty.is_memref(b) { self.address } else { ty });
            if ty.is_memref(b) {
                let slots: Vec<_> =
                    ty.shape(b).iter().map(|&size| (size, next_slot())).filter(|&(size, _)| size == DYNAMIC).collect();
                let dynamic: Values =
                    slots.into_iter().map(|(_, slot)| b.load_at(context, slot, Type::INDEX)).collect();
                let sizes = sizes(b, ty, dynamic);
                arguments.extend(Descriptor::fresh(b, ty, first, sizes).into_parts());
            } else {
                arguments.push(first);
            }
        }
        Values::from(block.arguments(b)).into_iter().zip(arguments).for_each(|(old, new)| b.replace_uses(old, new));
        b.retain_arguments(block, |_| false);
        if needs_stack {
            let size = b.integer(Type::I64, STACK_BYTES as i64);
            let start = self.allocate(b, size);
            let end = b.addi(start, size);
            b.store_at(start, context, STACK_TOP);
            b.store_at(end, context, STACK_END);
        }
        b.point = InsertionPoint::before(exit);
        let mut returned = Values::from(exit.operands(b)).into_iter();
        for &ty in results {
            let count = if ty.is_memref(b) { Descriptor::types(self.address, ty.rank(b)).len() } else { 1 };
            let mut fields: Values = returned.by_ref().take(count).collect();
            if ty.is_memref(b) {
                fields = [b.resize(fields[0], Type::I64, false)]
                    .into_iter()
                    .chain(Descriptor::sizes_among(&fields).iter().copied())
                    .collect();
            }
            fields.into_iter().for_each(|field| b.store_at(field, context, next_slot()));
        }
        ReturnOp::build(b, &[]).finish();
        b.erase(exit);
        let ty = b.function_type(&[], &[]);
        b.set_attribute(entry, "function_type", ty);
    }
}
