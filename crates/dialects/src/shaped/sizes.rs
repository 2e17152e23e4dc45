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

/// The values and the numbers in which an operation stores a list.
pub fn split_mixed(ctx: &Context, entries: &[FoldResult]) -> (Values, SmallVec<[i64; 4]>) {
    let mut values = Values::new();
    let number = |&entry| match entry {
        FoldResult::Constant(constant) => constant.as_integer(ctx).expect("a size is an integer"),
        FoldResult::Value(value) => {
            values.push(value);
            DYNAMIC
        }
    };
    let numbers = entries.iter().map(number).collect();
    (values, numbers)
}

/// The numbers of a list, with [`DYNAMIC`] for each value.
pub fn static_numbers(ctx: &Context, entries: &[FoldResult]) -> SmallVec<[i64; 4]> {
    split_mixed(ctx, entries).1
}

/// Whether every entry is `number`, or is defined as it.
pub fn are_all(ir: &Ir, entries: &[FoldResult], number: i64) -> bool {
    entries.iter().all(|entry| entry.as_integer(ir) == Some(number))
}

/// Puts its number in place of each value that is defined as a constant, if a list may hold that number.
pub fn inline_constants(ir: &Ir, entries: &mut [FoldResult], is_allowed: fn(i64) -> bool) {
    for entry in entries {
        if let Some(number) = entry.as_integer(ir).filter(|&number| number != DYNAMIC && is_allowed(number)) {
            *entry = FoldResult::index(ir, number);
        }
    }
}

/// `a + b`, which is [`DYNAMIC`] if either is or if it does not fit.
pub fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// `a * b`, likewise, except that 0 times anything is 0.
pub fn product(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// Whether the two could be equal at run time.
pub fn could_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether `specific` has every number that `general` knows.
pub fn refines(specific: &[i64], general: &[i64]) -> bool {
    specific.iter().zip(general).all(|(&specific, &general)| general == DYNAMIC || specific == general)
}

/// `[4, ?]`, for a message.
pub(crate) fn display_sizes(sizes: &[i64]) -> String {
    let text = |&size: &i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
    format!("[{}]", sizes.iter().map(text).collect::<Vec<_>>().join(", "))
}

/// Checks that `sizes` has a value for each `?` in the shape of the operation's result.
pub(crate) fn verify_dynamic_sizes(ir: &Ir, op: Operation, sizes: &[Value]) -> Result {
    let (ty, given) = (op.result(ir).ty(ir), sizes.len());
    let needed = ty.dynamic_size_count(ir);
    ensure!(
        ir,
        op,
        given == needed,
        "needs {}, one for each `?` in the shape of `{}`, but has {given}",
        counted(needed, "size operand"),
        ty.display(ir)
    );
    Ok(())
}
