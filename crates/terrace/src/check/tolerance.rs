//! When two runs may round differently, and by how much.

use terrace_dialects::arith::FastMath;
use terrace_dialects::linalg::{GenericOp, IteratorType, LinalgOp, ReduceOp, SoftmaxOp};
use terrace_dialects::vector::{ContractionOp, FmaOp, OuterProductOp};
use terrace_host::Element;
use terrace_ir::declare::AttributeClass;
use terrace_ir::{Ir, Operation};

/// The operations on floats, of `math` and `complex`, that have one right answer.
const EXACT: &str =
    "absf add bitcast ceil clampf conj constant copysign create floor fma im neg re round roundeven sqrt sub trunc";

/// The operations of `stablehlo` and `chlo` that may sum in any order, or are only approximated.
const INEXACT: &str = "_asin_acos_kernel acos acosh asin asinh atan atan2 atanh batch_norm_grad batch_norm_inference \
    batch_norm_training bessel_i1e cbrt cholesky convolution cosh cosine custom_call digamma dot dot_general dynamic_conv einsum erf \
    erf_inv erfc exponential exponential_minus_one fft lgamma log log_plus_one logistic polygamma power ragged_dot reduce \
    reduce_window rsqrt scatter select_and_scatter sine sinh tan tanh triangular_solve unary_einsum zeta";

/// Whether the program lets floats be reordered or fused, or has a function that is only approximated.
pub fn permits_rounding(ir: &Ir, module: Operation) -> bool {
    module.preorder(ir).any(|op| {
        let is_inexact = |value: terrace_ir::Value| {
            let element = value.ty(ir).element(ir);
            element.complex_part(ir).unwrap_or(element).is_float(ir)
        };
        let is_listed = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
        let is_function = match op.name(ir).split_once('.') {
            Some(("math" | "complex", name)) => !is_listed(EXACT, name),
            Some(("stablehlo" | "chlo", name)) => is_listed(INEXACT, name.trim_start_matches("broadcast_")),
            _ => false,
        };
        let is_named = !op.is::<GenericOp>(ir) && !op.is::<ReduceOp>(ir);
        let is_contraction =
            is_named && LinalgOp::of(ir, op).is_some_and(|op| op.iterator_types(ir).contains(&IteratorType::Reduction));
        let is_product = op.is::<ContractionOp>(ir) || op.is::<OuterProductOp>(ir) || op.is::<FmaOp>(ir);
        let flags = op.attribute(ir, "fastmath").and_then(|flags| FastMath::get(ir, flags));
        (is_function
            || is_contraction
            || is_product
            || op.is::<SoftmaxOp>(ir)
            || flags.is_some_and(|flags| flags != FastMath(0)))
            && (op.results(ir).any(is_inexact) || is_contraction && op.operands(ir).iter().copied().any(is_inexact))
    })
}

/// Whether two floats differ by a small part of `scale`, the size of the largest number among their neighbours.
/// That lets a sum that cancels keep the error of its terms.
pub fn is_close(ty: Element, old: f64, new: f64, scale: f64) -> bool {
    let tolerance = match ty {
        Element::BF16 => 5e-2,
        Element::F16 => 1e-2,
        Element::F32 => 1e-4,
        _ => 1e-10,
    };
    (old - new).abs() <= tolerance * scale
}
