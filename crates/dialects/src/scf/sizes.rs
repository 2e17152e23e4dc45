//! Sizes, offsets and strides, each of which is a number or is only known at run time.

use terrace_ir::prelude::*;

/// A list whose entries are `index` constants or values.
pub type Mixed = SmallVec<[FoldResult; 4]>;

/// Such a list as an operation stores it.
#[derive(Clone, Copy, Debug)]
pub struct MixedList<'a> {
    /// Every entry, with [`DYNAMIC`] standing for the next value.
    pub numbers: &'a [i64],
    /// The entries that are values.
    pub values: &'a [Value],
}

impl<'a> MixedList<'a> {
    /// The list of `numbers` with one of `values` in place of each [`DYNAMIC`].
    pub fn new(numbers: &'a [i64], values: &'a [Value]) -> Self {
        Self { numbers, values }
    }

    /// The entries, in order.
    pub fn entries(self, ctx: &Context) -> Mixed {
        let mut values = self.values.iter();
        let entry = |&number| match number {
            DYNAMIC => FoldResult::Value(*values.next().expect("the verifier checks that each `?` has a value")),
            _ => FoldResult::Constant(ctx.integer_attribute(Type::INDEX, number)),
        };
        self.numbers.iter().map(entry).collect()
    }

    /// Checks that there are `length` entries, each called a `noun`, and a value for each that needs one.
    pub(crate) fn verify(self, ir: &Ir, op: Operation, noun: &str, length: usize) -> Result {
        let (given, values) = (self.numbers.len(), self.values.len());
        ensure!(ir, op, given == length, "needs {}, but has {given}", counted(length, noun));
        let dynamic = self.numbers.iter().filter(|&&number| number == DYNAMIC).count();
        ensure!(ir, op, values == dynamic, "leaves {} to operands, but has {values} for that", counted(dynamic, noun));
        Ok(())
    }
}
