//! Enumerations, which are written `#stablehlo<kind WORD>` in full and `WORD` in a custom form.

use terrace_ir::declare::prelude::*;

enumeration! {
    /// What a comparison asks.
    ComparisonDirection in "stablehlo.comparison_direction" { Eq = "EQ", Ne = "NE", Ge = "GE", Gt = "GT", Le = "LE", Lt = "LT" }
}

enumeration! {
    /// How a comparison reads its operands.
    ComparisonType in "stablehlo.comparison_type" {
        NoType = "NOTYPE", Float = "FLOAT", TotalOrder = "TOTALORDER", Signed = "SIGNED", Unsigned = "UNSIGNED",
    }
}

enumeration! {
    /// How much accuracy an accelerator may give up for speed in a product.
    Precision in "stablehlo.precision" { Default = "DEFAULT", High = "HIGH", Highest = "HIGHEST" }
}

enumeration! {
    /// The direction of a Fourier transform, and whether its signal is real.
    FftType in "stablehlo.fft_type" { Fft = "FFT", Ifft = "IFFT", Rfft = "RFFT", Irfft = "IRFFT" }
}

enumeration! {
    /// What is done to a triangular matrix before a system is solved with it.
    Transpose in "stablehlo.transpose" {
        Invalid = "TRANSPOSE_INVALID", NoTranspose = "NO_TRANSPOSE", Transpose = "TRANSPOSE", Adjoint = "ADJOINT",
    }
}

enumeration! {
    /// The distribution of random numbers.
    RngDistribution in "stablehlo.rng_distribution" { Uniform = "UNIFORM", Normal = "NORMAL" }
}

enumeration! {
    /// The generator of random bits.
    RngAlgorithm in "stablehlo.rng_algorithm" { Default = "DEFAULT", ThreeFry = "THREE_FRY", Philox = "PHILOX" }
}

enumeration! {
    /// Which implementation of a function is asked for.
    ResultAccuracyMode in "stablehlo.result_accuracy_mode" { Default = "DEFAULT", Highest = "HIGHEST", Tolerance = "TOLERANCE" }
}

impl ComparisonDirection {
    /// Whether it holds of operands that are in this order.
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ge => order.is_ge(),
            Self::Gt => order.is_gt(),
            Self::Le => order.is_le(),
            Self::Lt => order.is_lt(),
        }
    }

    /// The direction that asks the same of the operands in the other order.
    pub fn swapped(self) -> Self {
        match self {
            Self::Ge => Self::Le,
            Self::Gt => Self::Lt,
            Self::Le => Self::Ge,
            Self::Lt => Self::Gt,
            symmetric => symmetric,
        }
    }
}

/// The class of an enumeration whose short form is the bare word.
pub struct Word<E>(std::marker::PhantomData<E>);

impl<E: Enumeration> AttributeClass for Word<E> {
    type Value<'c> = E;
    const SUMMARY: &'static str = <E as Enumeration>::SUMMARY;

    fn get(ctx: &Context, attribute: Attribute) -> Option<E> {
        <E as AttributeClass>::get(ctx, attribute)
    }

    fn parse(p: &mut Parser) -> Result<Attribute> {
        if p.token_kind() == TokenKind::Hash { p.attribute() } else { Ok(E::parse_words(p)?.attribute(p)) }
    }

    fn print(p: &mut Printer, attribute: Attribute) {
        p.text(Self::get(p.ir.ctx, attribute).map_or("", E::word));
    }
}

/// The syntax of `E` with a space before its word, in place of the angle brackets of `usual`.
pub const fn spaced<E: Enumeration>(usual: Syntax<Attribute>, example: &'static str) -> Syntax<Attribute> {
    let print = |p: &mut Printer, parameters: &[Attribute]| {
        let case = parameters[0].as_integer(p).and_then(E::from_code);
        p.text(" ").text(case.map_or("", E::word));
    };
    Syntax { parse: |p| Ok(E::parse_words(p)?.attribute(p)), print, example, ..usual }
}
