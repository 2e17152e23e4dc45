//! Copies that go on in the background. An element of a third buffer, the tag, tracks each one.

use terrace_ir::declare::prelude::*;

use crate::shaped::verify_indices;

operations! {
    /// Starts copying a number of elements from one buffer to another, without waiting for the end.
    DmaStartOp = "memref.dma_start"(arguments: many(ANY)) {
        parse: parse_start,
        print: print_start,
        example: "memref.dma_start %from[%i], %to[%j], %count, %tag[%k] : memref<64xf32>, memref<64xf32, 1>, memref<1xi32>",
        verify: |ir, op: DmaStartOp| op.transfer(ir).map(drop),
        fold: super::fold_casts,
    }

    /// Waits for the end of the copy that a tag tracks.
    DmaWaitOp = "memref.dma_wait"(tag: one(RANKED_MEMREF), tag_indices: many(INDEX), num_elements: one(INDEX)) {
        format: " $tag[$tag_indices], $num_elements$attributes : $type(tag)",
        example: "memref.dma_wait %tag[%k], %count : memref<1xi32>",
        verify: |ir, op: DmaWaitOp| verify_indices(ir, *op, op.tag(ir), op.tag_indices(ir)),
        fold: super::fold_casts,
    }
}

/// The operands of `memref.dma_start`, which only the ranks of its buffers tell apart.
pub struct Transfer<'a> {
    /// The first element that is read.
    pub source: DmaEnd<'a>,
    /// The first element that is written.
    pub target: DmaEnd<'a>,
    /// How many elements are copied.
    pub count: Value,
    /// The element that tracks the copy.
    pub tag: DmaEnd<'a>,
    /// Nothing, or a stride and the number of elements that are copied at each step.
    pub stride: &'a [Value],
}

/// One element of a buffer.
#[derive(Clone, Copy)]
pub struct DmaEnd<'a> {
    /// The buffer.
    pub memref: Value,
    /// An index for each of its dimensions.
    pub indices: &'a [Value],
}

impl DmaStartOp {
    /// Its operands, by their roles.
    ///
    /// # Errors
    /// If they do not fit those roles, which cannot happen once it is verified.
    pub fn transfer<'a>(self, ir: &'a Ir) -> Result<Transfer<'a>> {
        let mut reader = OperandReader { ir, op: *self, rest: self.arguments(ir) };
        let (source, target) = (reader.element("source")?, reader.element("target")?);
        let count = reader.take(1, INDEX, "number of elements")?[0];
        let tag = reader.element("tag")?;
        let extra = reader.rest.len();
        ensure!(ir, self, extra == 0 || extra == 2, "needs a stride and a number of elements per stride, or neither");
        Ok(Transfer { source, target, count, tag, stride: reader.take(extra, INDEX, "stride")? })
    }
}

struct OperandReader<'a, 'c> {
    ir: &'a Ir<'c>,
    op: Operation,
    rest: &'a [Value],
}

impl<'a> OperandReader<'a, '_> {
    fn take(&mut self, count: usize, constraint: TypeConstraint, role: &str) -> Result<&'a [Value]> {
        let (ir, op) = (self.ir, self.op);
        let missing = || op.error(ir, format_args!("has too few operands: they run out at its {role}"));
        let taken = self.rest.split_off(..count).ok_or_else(missing)?;
        for ty in ir.types_of(taken) {
            let fits = (constraint.accepts)(ir, ty);
            ensure!(ir, op, fits, "needs {} for its {role}, not `{}`", constraint.summary, ty.display(ir));
        }
        Ok(taken)
    }

    fn element(&mut self, role: &str) -> Result<DmaEnd<'a>> {
        let memref = self.take(1, RANKED_MEMREF, role)?[0];
        Ok(DmaEnd { memref, indices: self.take(memref.ty(self.ir).rank(self.ir), INDEX, &format!("{role} indices"))? })
    }
}

fn parse_start<'c>(p: &mut Parser<'_, 'c>, state: &mut OperationState<'c>) -> Result {
    let (mut operands, mut buffers) = (Operands::new(), Vec::new());
    let mut element = |p: &mut Parser, operands: &mut Operands| -> Result {
        buffers.push(operands.len());
        operands.push(p.operand()?);
        operands.extend(p.between("[", "]", Parser::operands)?);
        Ok(())
    };
    for _ in ["source", "target"] {
        element(p, &mut operands)?;
        p.expect(",")?;
    }
    operands.push(p.operand()?);
    p.expect(",")?;
    element(p, &mut operands)?;
    while p.eat(",") {
        operands.push(p.operand()?);
    }
    p.attributes(state)?;
    p.expect(":")?;
    let written = p.types()?;
    if written.len() != buffers.len() {
        return Err(
            p.error_at(state.location, "`memref.dma_start` needs 3 types: of its source, its target and its tag")
        );
    }
    let mut types = Types::from_elem(Type::INDEX, operands.len());
    buffers.into_iter().zip(written).for_each(|(position, ty)| types[position] = ty);
    p.add_operands(state, &operands, &types)
}

fn print_start(p: &mut Printer, op: DmaStartOp) {
    let Ok(Transfer { source, target, count, tag, stride }) = op.transfer(p.ir) else { return };
    let element = |p: &mut Printer, end: DmaEnd| _ = p.value(end.memref).text("[").values(end.indices).text("]");
    element(p.text(" "), source);
    element(p.text(", "), target);
    element(p.text(", ").value(count).text(", "), tag);
    p.text_if(!stride.is_empty(), ", ").values(stride).attributes(op, &[]);
    p.text(" : ").types_of(&[source.memref, target.memref, tag.memref]);
}
