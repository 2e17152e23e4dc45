//! What native code calls for `machine.gemm`.

macro_rules! gemm {
    ($name:ident, $element:ty) => {
        /// # Safety
        /// Every element of the three matrices must be in the kernel's memory. Strides are in bytes.
        #[expect(unsafe_code, reason = "generated code gives it raw addresses")]
        pub unsafe extern "C" fn $name(
            rows: usize,
            terms: usize,
            columns: usize,
            a: *const $element,
            a_down: isize,
            a_across: isize,
            b: *const $element,
            b_down: isize,
            b_across: isize,
            c: *mut $element,
            c_down: isize,
            c_across: isize,
        ) {
            let [a_down, a_across, b_down, b_across, c_down, c_across] =
                [a_down, a_across, b_down, b_across, c_down, c_across]
                    .map(|bytes| bytes / size_of::<$element>() as isize);
            // SAFETY: the caller's promise is what the library asks for.
            unsafe {
                matrixmultiply::$name(
                    rows, terms, columns, 1.0, a, a_down, a_across, b, b_down, b_across, 1.0, c, c_down, c_across,
                )
            }
        }
    };
}

gemm!(sgemm, f32);
gemm!(dgemm, f64);
