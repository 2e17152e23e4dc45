//! A transfer as a description that can be changed, cut into rows and built again.

use terrace_dialects::affine::AffineBuilder;
use terrace_dialects::arith::{ArithBuilder, IntegerPredicate};
use terrace_dialects::scf::ScfBuilder;
use terrace_dialects::shaped::ShapeBuilder;
use terrace_dialects::vector::*;
use terrace_ir::prelude::*;

/// Which way the elements go.
#[derive(Clone, Copy)]
pub enum Direction {
    Read { padding: Value },
    Write { value: Value },
}

#[derive(Clone)]
pub struct Access {
    pub direction: Direction,
    pub base: Value,
    pub indices: Values,
    pub mask: Option<Value>,
    /// The type of the vector's elements.
    pub element: Type,
    pub dimensions: Dimensions,
    /// The dimension of the base that each of the vector's runs along, unless it repeats one element.
    pub along: Vec<Option<usize>>,
    pub in_bounds: Vec<bool>,
}

impl Access {
    pub fn of(ir: &Ir, op: Operation) -> Option<Self> {
        let (transfer, direction) = match op.cast::<TransferReadOp>(ir) {
            Some(read) => (read.transfer(ir), Direction::Read { padding: read.padding(ir) }),
            None => {
                op.cast(ir).map(|op: TransferWriteOp| (op.transfer(ir), Direction::Write { value: op.value(ir) }))?
            }
        };
        let Transfer { base, indices, vector, mask, permutation_map, in_bounds, .. } = transfer;
        let (element, dimensions) = (vector.ty(ir).element(ir), dimensions(ir, vector.ty(ir)));
        let along = permutation_map.results.iter().map(AffineExpr::as_dim).collect();
        Some(Self { direction, base, indices: indices.into(), mask, element, dimensions, along, in_bounds })
    }

    /// The type of the vector.
    pub fn ty(&self, ctx: &Context) -> Type {
        vector_of(ctx, &self.dimensions, self.element)
    }

    /// Builds the transfer, and returns its results.
    pub fn build(&self, b: &mut Builder) -> Values {
        let results = self.along.iter().map(|along| along.map_or(0.into(), AffineExpr::dim));
        let (map, in_bounds) =
            (AffineMap::new(self.indices.len(), 0, results), in_bounds_attribute(b, &self.in_bounds));
        let ty = self.ty(b);
        let op = match self.direction {
            Direction::Read { padding } => {
                let read = TransferReadOp::build(b, self.base, &self.indices, padding, self.mask).returning(&[ty]);
                *read.with("permutation_map", map).with("in_bounds", in_bounds).finish()
            }
            Direction::Write { value } => {
                let write = TransferWriteOp::build(b, value, self.base, &self.indices, self.mask);
                *write.with("permutation_map", map).with("in_bounds", in_bounds).finish()
            }
        };
        op.results(b).to_values()
    }

    /// The same access with only these of the vector's dimensions, in this order.
    pub fn picking(&self, picks: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            dimensions: picks.clone().map(|place| self.dimensions[place]).collect(),
            along: picks.clone().map(|place| self.along[place]).collect(),
            in_bounds: picks.map(|place| self.in_bounds[place]).collect(),
            ..self.clone()
        }
    }

    /// What a read gives for a part that is all padding, and lacks the first `depth` dimensions.
    pub fn padded(&self, b: &mut Builder, depth: usize) -> Option<Value> {
        let Direction::Read { padding } = self.direction else { return None };
        let padded = b.broadcast(padding, vector_of(b, &self.dimensions[depth..], self.element));
        Some(b.folded(padded))
    }

    /// The tensor that a write changes, which loops and branches around it have to pass on.
    pub fn carried(&self, ir: &Ir) -> Values {
        let is_carried = matches!(self.direction, Direction::Write { .. }) && self.base.ty(ir).is_tensor(ir);
        is_carried.then_some(self.base).into_iter().collect()
    }

    /// The access to one row, in the tensor that is `carried` if there is one. It is for the caller to give it its
    /// part of the value, and of the mask if that [has rows](Self::has_mask_rows).
    pub fn row(&self, b: &mut Builder, row: Value, carried: &[Value]) -> Self {
        let mut access = self.picking(1..self.dimensions.len());
        access.base = carried.first().copied().unwrap_or(self.base);
        if let Some(along) = self.along[0] {
            access.indices[along] = self.index(b, along, row);
            access.mask = None;
        }
        access
    }

    /// Whether each row has its own part of the mask, and not all of it or one bit of it.
    pub fn has_mask_rows(&self, ir: &Ir) -> bool {
        self.along[0].is_some() && self.mask.is_some_and(|mask| mask.ty(ir).rank(ir) > 1)
    }

    /// Builds `inside` for when a row is in bounds and not masked off, and `outside` for when it is not.
    pub fn if_present(
        &self,
        b: &mut Builder,
        row: Value,
        inside: impl FnOnce(&mut Builder) -> Values,
        outside: impl FnOnce(&mut Builder) -> Values,
    ) -> Values {
        let is_inside = self.along[0].filter(|_| !self.in_bounds[0]).map(|along| {
            let (size, index) = (b.dim(self.base, along), self.index(b, along, row));
            b.cmpi(IntegerPredicate::Sgt, size, index)
        });
        let bits = self.mask.filter(|_| self.along[0].is_some() && !self.has_mask_rows(b));
        let is_set = bits.map(|bits| b.extract_row(bits, row));
        match is_inside.into_iter().chain(is_set).reduce(|is_inside, is_set| b.andi(is_inside, is_set)) {
            Some(condition) => b.if_else(condition, inside, outside).results(b).to_values(),
            None => inside(b),
        }
    }

    fn index(&self, b: &mut Builder, along: usize, row: Value) -> Value {
        let sum = AffineMap::new(2, 0, [AffineExpr::Dim(0) + AffineExpr::Dim(1)]);
        let index = b.apply(&sum, &[self.indices[along].into(), row.into()]);
        b.index_of(index)
    }
}
