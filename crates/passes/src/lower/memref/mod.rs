//! `lower-memrefs`: replaces each memref by the numbers that describe it, and each access by
//! arithmetic on an address.
//!
//! ```mlir
//! %0 = memref.load %m[%i, %j] : memref<?x8xf32>   =>   %0 = machine.load (%base + (%i * 8 + %j) * 4) : f32
//! ```

mod access;
mod allocate;
mod allocator;
mod descriptor;
mod frame;
mod unranked;
mod view;

use terrace_dialects::func::FuncOp;
use terrace_dialects::machine::size_of;
use terrace_dialects::memref::AllocaOp;
use terrace_ir::pass::{OptionKind, Pass, PassContext, PassOption, Scope};
use terrace_ir::prelude::*;

use self::descriptor::Descriptor;
pub use self::unranked::MAX_RESHAPED_RANK;
use crate::conversion::{Conversion, Converted, Parts, convert, unsupported};
use crate::interface::{self, ENTRY};

/// The pass.
pub static LOWER_MEMREFS: Pass = Pass {
    name: "lower-memrefs",
    summary: "Turns memrefs into addresses, sizes and strides, and allocates them in flat memory.",
    options: &[ADDRESS_BITS],
    scope: Scope::On("builtin.module"),
    run,
};

pub(super) const ADDRESS_BITS: PassOption = PassOption {
    name: "address-bits",
    summary: "The width of an address.",
    kind: OptionKind::Choice(&["32", "64"]),
    default: "32",
};

pub(super) fn address_type(pass: &PassContext) -> Type {
    if pass.option(ADDRESS_BITS.name) == "32" { Type::I32 } else { Type::I64 }
}

/// The state of the pass.
struct Lowering {
    address: Type,
    /// Whether anything calls the allocator.
    uses_heap: bool,
    /// The highest rank that an unranked memref may have.
    most_dimensions: usize,
    /// The bytes of all the globals so far.
    data_bytes: u64,
}

fn run(pass: &mut PassContext, module: Operation) -> Result {
    pass.share_constants();
    let address = address_type(pass);
    let entries =
        module.children(pass).filter(|op| op.attribute(pass, ENTRY).is_some()).filter_map(|op| op.cast::<FuncOp>(pass));
    let entries: Vec<_> = entries.map(|entry| (entry, entry.signature(pass))).collect();
    let allocas = module.find_all::<AllocaOp>(pass);
    let mut lowering = Lowering {
        address,
        uses_heap: !allocas.is_empty(),
        most_dimensions: unranked::highest_rank(pass, module),
        data_bytes: 0,
    };
    lowering.scope_stack(pass, module, &allocas);
    convert(pass, module, &mut lowering)?;
    entries.into_iter().for_each(|(entry, signature)| lowering.read_frame(pass, entry, signature, !allocas.is_empty()));
    if lowering.uses_heap {
        let end = InsertionPoint::at_end(module.regions(pass)[0].entry(pass).expect("a module has a block"));
        allocator::define(&mut Builder::new(pass, end, Location::UNKNOWN), address);
    }
    let bits = pass.integer(ADDRESS_BITS.name);
    pass.set_attribute(module, interface::ADDRESS_BITS, bits);
    Ok(())
}

impl Conversion for Lowering {
    fn parts(&self, ctx: &Context, ty: Type) -> Option<Types> {
        let mut types = is_lowerable(ctx, ty)
            .then(|| Descriptor::types(self.address, ty.ranked_shape(ctx).map_or(self.most_dimensions, <[_]>::len)))?;
        types.extend(ty.is_unranked(ctx).then_some(Type::INDEX));
        Some(types)
    }

    fn rewrite(&mut self, b: &mut Builder, parts: &Parts, op: Operation) -> Converted {
        let mut types = op.operands(b).iter().copied().chain(op.results(b)).map(|value| value.ty(b));
        if let Some(ty) = types.find(|&ty| ty.is_memref(b) && !is_lowerable(b, ty)) {
            return Err(unsupported(b, op, ty));
        }
        let results = unranked::rewrite(b, parts, op, self.most_dimensions);
        match results.or_else(|| access::rewrite(b, parts, op)).or_else(|| view::rewrite(b, parts, op)) {
            Some(results) => Ok(Some(results)),
            None => self.rewrite_allocation(b, parts, op),
        }
    }
}

fn is_lowerable(ctx: &Context, ty: Type) -> bool {
    (ty.strides_and_offset(ctx).is_some() || ty.is_memref(ctx) && ty.is_unranked(ctx))
        && size_of(ctx, ty.element(ctx)).is_some()
}
