//! Where buffers come from: the heap, the stack, and the module's data.

use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::func::FuncBuilder;
use terrace_dialects::machine::{AddressOp, CheckBuilder, ContextOp, DataOp, MemoryBuilder, bytes_of, size_of};
use terrace_dialects::memref::{AllocOp, AllocaOp, AllocaScopeOp, DeallocOp, GetGlobalOp, GlobalOp, ReallocOp};
use terrace_dialects::scf::{ExecuteRegionOp, ScfBuilder, YieldOp};
use terrace_dialects::ub::PoisonOp;
use terrace_host::faults;
use terrace_host::layout::{ALIGNMENT, MAX_BUFFER_BYTES, STACK_END, STACK_TOP};
use terrace_ir::declare::Traits;
use terrace_ir::prelude::*;

use super::descriptor::{Descriptor, all, is_short_span, is_small_product, sizes};
use super::{Lowering, access, allocator};
use crate::conversion::{Conversion, Converted, Parts, nothing, one, unsupported};

impl Lowering {
    pub fn rewrite_allocation(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        if let Some(op) = op.cast::<AllocOp>(b) {
            one(self.on_heap(b, *op, parts.all(op.operands(b))).into_parts())
        } else if let Some(op) = op.cast::<AllocaOp>(b) {
            let buffer = self.unplaced(b, *op, parts.all(op.operands(b)));
            one(Descriptor { base: self.push(b, buffer.capacity), ..buffer }.into_parts())
        } else if let Some(op) = op.cast::<DeallocOp>(b) {
            let buffer = Descriptor::of(b, parts, op.memref(b));
            self.free(b, &buffer);
            nothing()
        } else if let Some(op) = op.cast::<ReallocOp>(b) {
            let (old, new) = (
                Descriptor::of(b, parts, op.source(b)),
                self.on_heap(b, *op, parts.all(op.dynamic_result_size(b).as_slice())),
            );
            let length = b.minsi(old.capacity, new.capacity);
            access::copy_bytes(b, &old, &new, length);
            self.free(b, &old);
            one(new.into_parts())
        } else if let Some(types) = op.cast::<PoisonOp>(b).and_then(|op| self.parts(b, op.result(b).ty(b))) {
            one(types.into_iter().map(|ty| b.splat(ty, 0)))
        } else if let Some(op) = op.cast::<GetGlobalOp>(b) {
            let (symbol, ty) = (b.symbol_attribute(op.symbol(b)), op.result(b).ty(b));
            let (base, sizes) =
                (AddressOp::build(b).with("symbol", symbol).returning(&[self.address]).value(), sizes(b, ty, []));
            one(Descriptor::fresh(b, ty, base, sizes).into_parts())
        } else {
            op.cast::<GlobalOp>(b).map_or(Ok(None), |op| data(b, op, &mut self.data_bytes))
        }
    }

    /// Makes each scope that has a stack allocation give back what it took, and each `memref.alloca_scope` a plain region.
    pub fn scope_stack(&self, ir: &mut Ir, module: Operation, allocas: &[AllocaOp]) {
        let mut seen = HashSet::default();
        let scopes =
            allocas.iter().filter_map(|alloca| alloca.ancestors(ir).find(|op| op.has(ir, Traits::ALLOCATION_SCOPE)));
        for scope in scopes.filter(|&scope| seen.insert(scope)).collect::<Vec<_>>() {
            let (region, b) = (scope.regions(ir)[0], &mut Builder::rewriting(ir, scope));
            let Some(entry) = region.entry(b) else { continue };
            b.point = InsertionPoint::at_start(b, entry);
            let context = self.context(b);
            let top = b.load_at(context, STACK_TOP, Type::I64);
            for exit in region
                .blocks(b)
                .filter_map(|block| block.last(b))
                .filter(|last| last.successors(b).is_empty())
                .collect::<Vec<_>>()
            {
                b.at(InsertionPoint::before(exit)).store_at(top, context, STACK_TOP);
            }
        }
        for scope in module.find_all::<AllocaScopeOp>(ir) {
            let (region, types, b) = (scope.regions(ir)[0], scope.result_types(ir), &mut Builder::rewriting(ir, scope));
            if let Some(exit) = region.entry(b).and_then(|block| block.last(b)) {
                let values = Values::from(exit.operands(b));
                YieldOp::build(&mut b.at(InsertionPoint::before(exit)), &values).finish();
                b.erase(exit);
            }
            let results =
                ExecuteRegionOp::build(b).returning(&types).region_from(region).finish().results(b).to_values();
            b.replace(scope, &results);
        }
    }

    pub fn context(&self, b: &mut Builder) -> Value {
        ContextOp::build(b).returning(&[self.address]).value()
    }

    /// Takes `bytes`, an `i64`, from the heap, or stops the run.
    pub fn allocate(&mut self, b: &mut Builder, bytes: Value) -> Value {
        self.uses_heap = true;
        let (address, zero) = (b.call(allocator::ALLOCATE, &[bytes], &[Type::I64])[0], b.integer(Type::I64, 0));
        let succeeded = b.cmpi(IntegerPredicate::Ne, address, zero);
        b.check(succeeded, faults::ALLOCATION_FAILED, &[]);
        address
    }

    /// The result of `op` with no address yet, once its size is known to be sound.
    /// `dynamic` has the sizes that its type leaves open, and then the symbols of its layout.
    fn unplaced(&self, b: &mut Builder, op: Operation, dynamic: Values) -> Descriptor {
        let ty = op.result(b).ty(b);
        let (nowhere, sizes) = (b.integer(self.address, 0), sizes(b, ty, dynamic.clone()));
        let (mut buffer, zero, limit) =
            (Descriptor::fresh(b, ty, nowhere, sizes), b.index(0), b.index(MAX_BUFFER_BYTES as i64));
        if let Some(layout) = ty.layout(b).and_then(|_| ty.layout_map(b)).filter(|layout| layout.results.len() == 1) {
            let symbols = &dynamic[ty.dynamic_size_count(b)..];
            buffer = buffer.with_layout(b, &layout, symbols);
        }
        let mut conditions =
            vec![b.cmpi(IntegerPredicate::Ule, buffer.capacity, limit), is_small_product(b, &buffer.sizes)];
        conditions.extend(
            buffer
                .sizes
                .iter()
                .chain(&buffer.strides)
                .chain([&buffer.offset])
                .map(|&number| b.cmpi(IntegerPredicate::Sge, number, zero)),
        );
        if ty.layout(b).is_some() {
            conditions.extend(
                buffer.sizes.iter().zip(&buffer.strides).map(|(&size, &stride)| is_short_span(b, size, stride)),
            );
            conditions.push(b.cmpi(IntegerPredicate::Ule, buffer.offset, limit));
        }
        let is_sound = all(b, conditions);
        b.check(is_sound, faults::ALLOCATION_FAILED, &[]);
        buffer
    }

    fn on_heap(&mut self, b: &mut Builder, op: Operation, dynamic: Values) -> Descriptor {
        let buffer = self.unplaced(b, op, dynamic);
        // Even an empty buffer has a base, which `memref.extract_strided_metadata` shows as one element.
        let least = b.index(buffer.element_size);
        let bytes = b.maxsi(buffer.capacity, least);
        let bytes = b.resize(bytes, Type::I64, true);
        let address = self.allocate(b, bytes);
        Descriptor { base: b.resize(address, self.address, false), is_on_heap: b.integer(Type::I1, 1), ..buffer }
    }

    /// Freeing a buffer of the host's, of the stack or of the module does nothing.
    fn free(&mut self, b: &mut Builder, buffer: &Descriptor) {
        self.uses_heap = true;
        b.if_then(buffer.is_on_heap, |b| {
            let was_live = b.call(allocator::FREE, &[buffer.base], &[Type::I1])[0];
            b.check(was_live, faults::DOUBLE_FREE, &[]);
        });
    }

    fn push(&self, b: &mut Builder, bytes: Value) -> Value {
        let (context, bytes) = (self.context(b), b.resize(bytes, Type::I64, true));
        let (top, end) = (b.load_at(context, STACK_TOP, Type::I64), b.load_at(context, STACK_END, Type::I64));
        let (padding, mask) = (b.integer(Type::I64, ALIGNMENT as i64 - 1), b.integer(Type::I64, -(ALIGNMENT as i64)));
        let padded = b.addi(bytes, padding);
        let padded = b.andi(padded, mask);
        let next = b.addi(top, padded);
        let fits = b.cmpi(IntegerPredicate::Ule, next, end);
        b.check(fits, faults::ALLOCATION_FAILED, &[]);
        b.store_at(next, context, STACK_TOP);
        b.resize(top, self.address, false)
    }
}

fn data(b: &mut Builder, op: GlobalOp, total: &mut u64) -> Converted {
    ensure!(b, op, !op.is_external(b) || !op.is_public(b), "is defined elsewhere, so nothing can run that uses it");
    let ty = op.ty(b);
    let size = ty.element_count(b).zip(size_of(b, ty.element(b))).and_then(|(count, size)| count.checked_mul(size));
    let size = size
        .filter(|&size| ty.layout(b).is_none() && size as u64 <= MAX_BUFFER_BYTES)
        .ok_or_else(|| unsupported(b, *op, ty))?;
    *total += size as u64;
    ensure!(b, op, *total <= MAX_BUFFER_BYTES, "takes the globals past the limit of {MAX_BUFFER_BYTES} bytes");
    let elements = op.initial_value(b).filter(|&value| value != Attribute::UNIT && value.splat_bits(b) != Some(0));
    let bytes = elements
        .map(|elements| {
            bytes_of(b, elements)
                .ok_or_else(|| op.error(b, "cannot be run: its elements are missing, or are not numbers"))
        })
        .transpose()?;
    let (name, contents) =
        (op.sym_name(b), bytes.map(|bytes| b.attribute(AttributeKind::String { bytes: bytes.into(), ty: Type::NONE })));
    DataOp::build(b).with("sym_name", name).with("size", size).with_some("contents", contents).finish();
    nothing()
}
