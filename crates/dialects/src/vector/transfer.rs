//! Reads and writes that may reorder dimensions and run past the end of a memref or a tensor.
//!
//! A transfer's `permutation_map` says, for each dimension of the vector, which dimension of the
//! base it runs along; a 0 there repeats one element. If the base's elements are themselves
//! vectors, they supply the last dimensions, and the map leaves those out.

use terrace_ir::declare::prelude::*;

use super::Maskable;
use super::canonical::transfer::*;
use super::memory::RANKED_BASE;
use super::shape::{Dimension, Dimensions, MASK, dimensions, row_bits, vector_of, verify_type};
use crate::shaped::verify_indices;

operations! {
    /// Reads a vector from a memref or a tensor, with a padding value for what is masked off or out of bounds.
    TransferReadOp = "vector.transfer_read"(base: one(RANKED_BASE), indices: many(INDEX), padding: one(ANY), mask: optional(MASK))
        -> (vector: one(VECTOR)) attributes(permutation_map: required(Map), in_bounds: required(ArrayOf<Bool>))
    {
        types: [Derived("padding", "base", element_of)],
        effects: [(Read, "base")],
        parse: parse_read,
        print: print_read,
        example: "%0 = vector.transfer_read %m[%i, %j], %padding : memref<?x?xf32>, vector<2x4xf32>",
        verify: verify_read,
        is_speculatable: |ir, op: TransferReadOp| op.base(ir).ty(ir).is_tensor(ir),
        interfaces: [&Maskable(|ir, op| TransferReadOp(op).transfer(ir).mask_dimensions(ir))],
        fold: fold_read,
        canonicalize: [pattern!(read_after_write_to_broadcast)],
    }

    /// Writes a vector to a memref or to a copy of a tensor, skipping what is masked off or out of bounds.
    TransferWriteOp = "vector.transfer_write"(value: one(VECTOR), base: one(RANKED_BASE), indices: many(INDEX), mask: optional(MASK))
        -> (result: optional(RANKED_TENSOR)) attributes(permutation_map: required(Map), in_bounds: required(ArrayOf<Bool>))
    {
        effects: [(Write, "base")],
        parse: parse_write,
        print: print_write,
        example: "vector.transfer_write %v, %m[%i, %j] {in_bounds = [true, false]} : vector<2x4xf32>, memref<?x?xf32>",
        infer: |ir, state| Some(written_types(ir, state.operands.get(1)?.ty(ir))),
        verify: verify_write,
        is_speculatable: |ir, op: TransferWriteOp| op.base(ir).ty(ir).is_tensor(ir),
        interfaces: [&Maskable(|ir, op| TransferWriteOp(op).transfer(ir).mask_dimensions(ir))],
        fold: fold_write,
        canonicalize: [pattern!(skip_overwritten), pattern!(write_into_slice)],
    }
}

/// What a read and a write have in common.
pub struct Transfer<'a> {
    /// The read or the write.
    pub op: Operation,
    /// The memref or tensor.
    pub base: Value,
    /// Where in it the vector starts.
    pub indices: &'a [Value],
    /// The vector that is read or written.
    pub vector: Value,
    /// Which elements take part, with its dimensions in the order of the base's.
    pub mask: Option<Value>,
    /// The dimension of the base that each dimension of the vector runs along.
    pub permutation_map: &'a AffineMap,
    /// For each result of the map, whether the access is promised to stay in bounds.
    pub in_bounds: Vec<bool>,
}

macro_rules! transfer {
    ($view:ident, $vector:ident) => {
        impl $view {
            /// Its parts that reads and writes share.
            pub fn transfer<'a>(self, ir: &'a Ir) -> Transfer<'a> {
                Transfer {
                    op: *self,
                    base: self.base(ir),
                    indices: self.indices(ir),
                    vector: self.$vector(ir),
                    mask: self.mask(ir),
                    permutation_map: self.permutation_map(ir),
                    in_bounds: self.in_bounds(ir),
                }
            }
        }
    };
}

transfer!(TransferReadOp, vector);
transfer!(TransferWriteOp, value);

/// The map that a transfer has when none is written: it runs along the last dimensions of the base.
pub fn default_permutation_map(ctx: &Context, base: Type, vector: Type) -> Option<AffineMap> {
    let first = base.rank(ctx).checked_sub(mapped_rank(ctx, base, vector)?)?;
    Some(AffineMap::new(base.rank(ctx), 0, (first as u32..base.rank(ctx) as u32).map(AffineExpr::Dim)))
}

/// The `in_bounds` attribute with these flags.
pub fn in_bounds_attribute(ctx: &Context, flags: &[bool]) -> Attribute {
    ctx.array_attribute(flags.iter().map(|flag| flag.into_attribute(ctx)))
}

/// How many dimensions of the vector do not come from the elements of the base.
fn mapped_rank(ctx: &Context, base: Type, vector: Type) -> Option<usize> {
    vector.rank(ctx).checked_sub(base.element(ctx).rank(ctx))
}

/// The dimensions of the vector that do not repeat, in the order of the base's; or else a single 1.
fn mask_dimensions(ctx: &Context, map: &AffineMap, vector: Type) -> Dimensions {
    let along = |(result, dimension): (&AffineExpr, Dimension)| Some((result.as_dim()?, dimension));
    let mut mapped: Vec<_> = map.results.iter().zip(dimensions(ctx, vector)).filter_map(along).collect();
    sort_by_key(&mut mapped, |&(position, _)| position);
    match mapped.is_empty() {
        true => smallvec![Dimension::UNIT],
        false => mapped.into_iter().map(|(_, dimension)| dimension).collect(),
    }
}

fn written_types(ctx: &Context, base: Type) -> Types {
    base.is_tensor(ctx).then_some(base).into_iter().collect()
}

fn parse_read<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (base, indices) = (p.operand()?, p.list("[", "]", Parser::operand)?);
    p.expect(",")?;
    let padding = p.operand()?;
    let tail = Tail::parse(p, state, |[base, vector]| [base, vector])?;
    p.add_operands_of(state, &[base], tail.base)?;
    p.add_operands_of(state, &indices, Type::INDEX)?;
    p.add_operands_of(state, &[padding], tail.base.element(p.ir.ctx))?;
    state.result_types.push(tail.vector);
    tail.add_mask(p, state)
}

fn parse_write<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let value = p.operand()?;
    p.expect(",")?;
    let (base, indices) = (p.operand()?, p.list("[", "]", Parser::operand)?);
    let tail = Tail::parse(p, state, |[vector, base]| [base, vector])?;
    p.add_operands_of(state, &[value], tail.vector)?;
    p.add_operands_of(state, &[base], tail.base)?;
    p.add_operands_of(state, &indices, Type::INDEX)?;
    state.result_types = written_types(p, tail.base);
    tail.add_mask(p, state)
}

/// The end of a transfer's text: `, %mask {attributes} : type, type`.
struct Tail {
    mask: Option<Operand>,
    base: Type,
    vector: Type,
    map: AffineMap,
    types_location: Location,
}

impl Tail {
    /// Also sets the attributes that the text leaves out. `base_first` puts the two types in that order.
    fn parse(p: &mut Parser, state: &mut OperationState, base_first: fn([Type; 2]) -> [Type; 2]) -> Result<Self> {
        let mask = p.eat(",").then(|| p.operand()).transpose()?;
        p.attributes(state)?;
        let (ctx, types_location) = (p.ir.ctx, p.here());
        p.expect(":")?;
        let types = p.types()?;
        let error = |message: &str| p.error_at(types_location, message);
        let [base, vector] = base_first(types[..].try_into().map_err(|_| error("a transfer has two types"))?);
        for (ty, constraint) in [(base, RANKED_BASE), (vector, VECTOR)] {
            if !(constraint.accepts)(ctx, ty) {
                return Err(error(&format!("expected {}, found `{}`", constraint.summary, ty.display(ctx))));
            }
        }
        let map = match state.get(ctx, "permutation_map") {
            Some(map) => {
                map.as_affine_map(ctx).cloned().ok_or_else(|| error("`permutation_map` must be an affine map"))
            }
            None => default_permutation_map(ctx, base, vector)
                .ok_or_else(|| error("with these ranks a transfer needs a `permutation_map`")),
        }?;
        if state.get(ctx, "in_bounds").is_none() {
            state.set(ctx, "in_bounds", in_bounds_attribute(ctx, &vec![false; map.results.len()]));
        }
        state.set(ctx, "permutation_map", map.clone());
        Ok(Self { mask, base, vector, map, types_location })
    }

    fn add_mask(self, p: &mut Parser, state: &mut OperationState) -> Result {
        let Some(mask) = self.mask else { return p.add_operands(state, &[], &[]) };
        if self.base.element(p).is_vector(p) {
            return Err(
                p.error_at(mask.location, "a transfer cannot have a mask if the elements of its base are vectors")
            );
        }
        if self.map.results.len() != self.vector.rank(p) {
            return Err(
                p.error_at(self.types_location, "`permutation_map` needs a result for each dimension of the vector")
            );
        }
        let ty = vector_of(p, &mask_dimensions(p, &self.map, self.vector), Type::I1);
        p.add_operands_of(state, &[mask], ty)
    }
}

fn print_read(p: &mut Printer, op: TransferReadOp) {
    let (ir, transfer) = (p.ir, op.transfer(p.ir));
    p.text(" ").value(transfer.base).text("[").values(transfer.indices).text("], ").value(op.padding(ir));
    transfer.print_tail(p, [transfer.base, transfer.vector]);
}

fn print_write(p: &mut Printer, op: TransferWriteOp) {
    let transfer = op.transfer(p.ir);
    p.text(" ").values(&[transfer.vector, transfer.base]).text("[").values(transfer.indices).text("]");
    transfer.print_tail(p, [transfer.vector, transfer.base]);
}

fn verify_read(ir: &Ir, op: TransferReadOp) -> Result {
    let padding = op.padding(ir).ty(ir);
    let is_supported = padding.is_vector(ir) || padding.width(ir).is_some();
    ensure!(ir, op, is_supported, "reads integers, indices, floats or vectors, not `{}`", padding.display(ir));
    op.transfer(ir).verify(ir)
}

fn verify_write(ir: &Ir, op: TransferWriteOp) -> Result {
    let map = op.permutation_map(ir);
    let repeats = map.results.iter().any(|result| result.as_constant().is_some());
    ensure!(ir, op, !repeats, "cannot write many elements to one place, so `{map}` cannot have a constant");
    op.transfer(ir).verify(ir)?;
    let fits = op.result_types(ir) == written_types(ir, op.base(ir).ty(ir));
    ensure!(ir, op, fits, "has a result of the type of its base if that is a tensor, and otherwise none");
    Ok(())
}

impl Transfer<'_> {
    /// The dimensions that a mask for it has.
    pub fn mask_dimensions(&self, ir: &Ir) -> Dimensions {
        mask_dimensions(ir, self.permutation_map, self.vector.ty(ir))
    }

    /// Whether it runs along the last dimensions of the base, in their order.
    pub fn has_default_map(&self, ir: &Ir) -> bool {
        default_permutation_map(ir, self.base.ty(ir), self.vector.ty(ir)).as_ref() == Some(self.permutation_map)
    }

    /// Whether each element of its vector is one element of the base.
    pub fn is_plain(&self, ir: &Ir) -> bool {
        self.vector.ty(ir).element(ir) == self.base.ty(ir).element(ir)
    }

    fn print_tail(&self, p: &mut Printer, typed: [Value; 2]) {
        let map = self.has_default_map(p).then_some("permutation_map");
        let in_bounds = (!self.in_bounds.contains(&true)).then_some("in_bounds");
        let implied: SmallVec<[_; 2]> = map.into_iter().chain(in_bounds).collect();
        p.text_if(self.mask.is_some(), ", ").values(self.mask.as_slice());
        p.attributes(self.op, &implied).text(" : ").types_of(&typed);
    }

    fn verify(&self, ir: &Ir) -> Result {
        let (op, element, vector) = (self.op, self.base.ty(ir).element(ir), self.vector.ty(ir));
        verify_indices(ir, op, self.base, self.indices)?;
        ensure!(
            ir,
            op,
            op.attribute(ir, "masked").is_none(),
            "has `masked`, an older attribute: write the opposite as `in_bounds`"
        );
        let is_whole =
            row_bits(ir, vector).zip(row_bits(ir, element)).is_some_and(|(row, unit)| row.is_multiple_of(unit));
        ensure!(
            ir,
            op,
            is_whole,
            "needs the last dimension of `{}` to hold a whole number of `{}`",
            vector.display(ir),
            element.display(ir)
        );
        self.verify_map(ir)?;
        let Some(mask) = self.mask else { return Ok(()) };
        ensure!(ir, op, !element.is_vector(ir), "cannot have a mask, because the elements of its base are vectors");
        verify_type(ir, op, "mask", mask, vector_of(ir, &self.mask_dimensions(ir), Type::I1))
    }

    fn verify_map(&self, ir: &Ir) -> Result {
        let (op, map, base) = (self.op, self.permutation_map, self.base.ty(ir));
        let Some(rank) = mapped_rank(ir, base, self.vector.ty(ir)) else {
            return Err(op.error(ir, "needs its vector to have at least the rank of the elements of its base"));
        };
        ensure!(ir, op, map.results.len() == rank, "needs `{map}` to have {}", counted(rank, "result"));
        ensure!(ir, op, map.symbols == 0, "cannot have symbols in `{map}`");
        ensure!(
            ir,
            op,
            map.dims == base.rank(ir),
            "needs `{map}` to have as many dimensions as `{}`",
            base.display(ir)
        );
        ensure!(
            ir,
            op,
            self.in_bounds.len() == rank,
            "needs {} in `in_bounds`, but has {}",
            counted(rank, "flag"),
            self.in_bounds.len()
        );
        let mut seen = HashSet::default();
        for result in &map.results {
            let fits = result.as_constant() == Some(0) || result.as_dim().is_some_and(|position| seen.insert(position));
            ensure!(ir, op, fits, "needs each result of `{map}` to be 0 or a dimension that no other is");
        }
        Ok(())
    }
}
