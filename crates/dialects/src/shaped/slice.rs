//! Slices: an offset, a size and a stride in each dimension. The type of a slice may leave out
//! dimensions of size 1, which is called rank reduction.

use terrace_ir::prelude::*;

use super::{MixedList, display_sizes, verify_same_element};

/// The three lists that describe a slice.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a> {
    /// Where it starts.
    pub offsets: MixedList<'a>,
    /// How many elements it takes.
    pub sizes: MixedList<'a>,
    /// The distance from each to the next.
    pub strides: MixedList<'a>,
}

pub(crate) const SLICE_FORMAT: &str = " $source$mixed(offsets, static_offsets) $mixed(sizes, static_sizes) \
                                       $mixed(strides, static_strides)$attributes : $type(source) to $type(result)";

/// Gives `slice` and the `mixed_…` accessors to views that declare `offsets`, `static_offsets` and so on.
macro_rules! slice_accessors {
    ($($view:ident),*) => {$(
        impl $view {
            /// Its offsets, sizes and strides, as they are stored.
            pub fn slice<'a>(self, ir: &'a Ir) -> $crate::shaped::Slice<'a> {
                $crate::shaped::Slice {
                    offsets: $crate::shaped::MixedList::new(self.static_offsets(ir), self.offsets(ir)),
                    sizes: $crate::shaped::MixedList::new(self.static_sizes(ir), self.sizes(ir)),
                    strides: $crate::shaped::MixedList::new(self.static_strides(ir), self.strides(ir)),
                }
            }

            /// The same, as constants and values.
            pub fn mixed_slice(self, ir: &Ir) -> $crate::shaped::MixedSlice {
                let (offsets, sizes, strides) = (self.mixed_offsets(ir), self.mixed_sizes(ir), self.mixed_strides(ir));
                $crate::shaped::MixedSlice { offsets, sizes, strides }
            }

            /// Each offset, as a constant or a value.
            pub fn mixed_offsets(self, ir: &Ir) -> $crate::shaped::Mixed {
                self.slice(ir).offsets.entries(ir)
            }

            /// Each size, as a constant or a value.
            pub fn mixed_sizes(self, ir: &Ir) -> $crate::shaped::Mixed {
                self.slice(ir).sizes.entries(ir)
            }

            /// Each stride, as a constant or a value.
            pub fn mixed_strides(self, ir: &Ir) -> $crate::shaped::Mixed {
                self.slice(ir).strides.entries(ir)
            }
        }
    )*};
}
pub(crate) use slice_accessors;

impl Slice<'_> {
    /// Checks that there are `offsets` offsets and `rank` sizes and strides, and that only strides are negative.
    pub(crate) fn verify_lists(self, ir: &Ir, op: Operation, offsets: usize, rank: usize) -> Result {
        self.offsets.verify(ir, op, "offset", offsets)?;
        self.sizes.verify(ir, op, "size", rank)?;
        self.strides.verify(ir, op, "stride", rank)?;
        for (noun, list) in [("offset", self.offsets), ("size", self.sizes)] {
            for &number in list.numbers {
                ensure!(ir, op, number >= 0 || number == DYNAMIC, "cannot have the negative {noun} {number}");
            }
        }
        Ok(())
    }

    /// Checks that this is a slice of `whole`, and that `part` is a type for it.
    pub(crate) fn verify_part(self, ir: &Ir, op: Operation, whole: Type, part: Type) -> Result {
        self.verify_lists(ir, op, whole.rank(ir), whole.rank(ir))?;
        ensure!(
            ir,
            op,
            dropped_dimensions(self.sizes.numbers, part.shape(ir)).is_some(),
            "has the sizes {}, which do not give `{}`: only sizes of 1 may be left out",
            display_sizes(self.sizes.numbers),
            part.display(ir)
        );
        verify_same_element(ir, op, whole, part)?;
        let Some((dimension, furthest)) = self.overreach(whole.shape(ir)) else { return Ok(()) };
        let (extent, whole) = (whole.shape(ir)[dimension], whole.display(ir));
        let complaint =
            format!("reaches position {furthest} in dimension {dimension} of `{whole}`, whose size is {extent}");
        Err(op.error(ir, complaint))
    }

    /// A dimension and a position in it at which the numbers show that this leaves `shape`.
    pub(super) fn overreach(self, shape: &[i64]) -> Option<(usize, i128)> {
        shape.iter().enumerate().find_map(|(dimension, &extent)| {
            let [first, size, stride] = [self.offsets, self.sizes, self.strides].map(|list| list.numbers[dimension]);
            let is_known = size != DYNAMIC && stride != DYNAMIC;
            let span = if is_known { i128::from(size - 1) * i128::from(stride) } else { 0 };
            let furthest = i128::from(first) + span.max(0);
            (extent != DYNAMIC && first != DYNAMIC && furthest >= i128::from(extent)).then_some((dimension, furthest))
        })
    }
}

/// Which of `sizes` are left out to give `reduced`, if leaving out 1s can give it. Where there is
/// a choice, the earlier dimensions are kept.
pub fn dropped_dimensions(sizes: &[i64], reduced: &[i64]) -> Option<Vec<bool>> {
    let mut kept = reduced.iter().copied().peekable();
    let is_dropped = |&size| if kept.next_if_eq(&size).is_some() { Some(false) } else { (size == 1).then_some(true) };
    let dropped = sizes.iter().map(is_dropped).collect::<Option<_>>()?;
    kept.next().is_none().then_some(dropped)
}
