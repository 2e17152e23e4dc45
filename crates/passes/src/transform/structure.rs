//! Describes an operation as a list of numbers, so that two which do the same can be found by hashing.

use terrace_ir::prelude::*;

/// What an operation does: all of it but its locations and the identities of the values that it defines.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Structure(Vec<usize>);

impl Structure {
    /// The structure of `op`, as if it used the values that `mapping` gives for those from outside.
    pub fn of(ir: &Ir, op: Operation, mapping: &Mapping) -> Self {
        let (mut values, mut blocks) = (HashMap::default(), HashMap::default());
        let regions = op.preorder(ir).flat_map(|inner| inner.regions(ir));
        for block in regions.flat_map(|region| region.blocks(ir)) {
            blocks.insert(block, blocks.len());
            for value in block.arguments(ir).iter().copied().chain(block.operations(ir).flat_map(|op| op.results(ir))) {
                values.insert(value, END - 1 - values.len());
            }
        }
        let mut words = Vec::new();
        for inner in op.preorder(ir) {
            let number = |value: &Value| values.get(value).copied().unwrap_or_else(|| mapping.value(*value).index());
            let operands = inner.operands(ir).iter().map(number);
            let mut list = |items: &mut dyn Iterator<Item = usize>| words.extend(items.chain([END]));
            list(&mut [std::ptr::from_ref(inner.info(ir)).addr(), inner.regions(ir).len()].into_iter().chain(operands));
            list(&mut inner.results(ir).map(|result| result.ty(ir).index()));
            list(&mut inner.successors(ir).iter().filter_map(|block| blocks.get(block).copied()));
            // A function is the same under any name.
            let attributes = inner.attributes(ir).into_iter().filter(|&(name, _)| inner != op || name != "sym_name");
            list(&mut attributes.flat_map(|(name, value)| [ir.identifier(name).index(), value.index()]));
            for region in inner.regions(ir) {
                list(&mut region.blocks(ir).map(|block| block.operations(ir).count()));
                region.blocks(ir).for_each(|block| list(&mut block.argument_types(ir).into_iter().map(Type::index)));
            }
        }
        Self(words)
    }
}

/// Ends each list. The values defined inside are numbered downwards from just below it, and so
/// differ from those outside.
const END: usize = usize::MAX;
