//! Matrix products that a library computes.

use terrace_ir::declare::prelude::*;

operations! {
    /// Promises that the three loops around it, over rows, columns and terms, add the product of two matrices to a third
    /// that overlaps neither, and that the terms may be summed in any order. The optimiser leaves such a nest as it is.
    ProductOp = "machine.product"() {
        effects: [(Write, "")],
        format: "$attributes",
        example: "machine.product",
    }

    /// Adds the product of two matrices to a third, natively. It takes the numbers of rows, terms and columns, and then
    /// for each matrix its address and the bytes from one row to the next and from one column to the next.
    GemmOp = "machine.gemm"(numbers: many(INT64)) attributes(bits: required(I32)) {
        effects: [(Read, ""), (Write, "")],
        format: " $numbers bits $bits$attributes",
        example: "machine.gemm %m, %k, %n, %a, %k4, %c4, %b, %n4, %c4, %c, %n4, %c4 bits 32",
        verify: |ir, op: GemmOp| {
            ensure!(ir, op, op.numbers(ir).len() == 12, "takes three sizes, and three numbers for each matrix");
            ensure!(ir, op, matches!(op.bits(ir), 32 | 64), "multiplies floats of 32 or 64 bits");
            Ok(())
        },
    }
}
