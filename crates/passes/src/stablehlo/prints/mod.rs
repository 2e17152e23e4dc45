//! `stablehlo-expand-prints`: spells out the custom call that `jax.debug.print` becomes, so that every engine runs the
//! same code for it. There is a function for each format and type.
//!
//! ```mlir
//! %after = stablehlo.custom_call @terrace.print(%before, %x)   =>   vector.print str "loss "
//!            {texts = ["loss ", "\n"], formats = [":.2f"], …}       call @"print {:.2f} of tensor<f32>"(%x)
//!                                                                   vector.print str "\n"
//! ```
//!
//! A format is what follows the name in a field of Python's `str.format`: nothing, `!s`, `!r`, or `:` and a specification.

mod array;
mod decimal;
mod numeral;
mod scalar;

use terrace_dialects::func::FuncBuilder;
use terrace_dialects::stablehlo::{CustomCallOp, ElementKind, ElementwiseBuilder, is_token};
use terrace_ir::pass::prelude::*;

use self::scalar::Specification;
use crate::term::{self, Term};

/// The pass.
pub static STABLEHLO_EXPAND_PRINTS: Pass = Pass {
    name: "stablehlo-expand-prints",
    summary: "Replaces the custom call of `jax.debug.print` by loops that print arrays as NumPy does.",
    options: &[],
    scope: Scope::On("builtin.module"),
    run,
};

/// The name of the custom call.
pub(super) const TARGET: &str = "terrace.print";

/// An array that is ready to print.
#[derive(Clone, Copy)]
struct Printable<'a, 'p> {
    kind: ElementKind,
    /// The format of its floats, or of their parts.
    float: FloatKind,
    /// Its elements as `i64` or `f64`, and then any imaginary parts.
    parts: &'p [Term<'a>],
}

fn run(pass: &mut PassContext, module: Operation) -> Result {
    let mut names: HashSet<String> =
        module.children(pass).filter_map(|op| op.symbol_name(pass)).map(String::from).collect();
    for op in module.find_all::<CustomCallOp>(pass) {
        if op.call_target_name(pass) == TARGET {
            expand(&mut Builder::rewriting(pass, op), op, module, &mut names)?;
        }
    }
    Ok(())
}

fn expand(b: &mut Builder, op: CustomCallOp, module: Operation, names: &mut HashSet<String>) -> Result {
    let ctx = b.ctx;
    let strings =
        |name| op.attribute(b, name)?.as_array(ctx)?.iter().map(|item| item.as_str(ctx)).collect::<Option<Vec<_>>>();
    let (texts, formats, inputs) =
        (strings("texts").unwrap_or_default(), strings("formats").unwrap_or_default(), Values::from(op.inputs(b)));
    let has_tokens =
        inputs.first().is_some_and(|token| is_token(b, token.ty(b)) && op.result_types(b)[..] == [token.ty(b)]);
    ensure!(b, op, has_tokens, "needs a token as its first operand and as its result");
    ensure!(
        b,
        op,
        texts.len() == inputs.len() && formats.len() + 1 == inputs.len(),
        "needs `formats` for its arrays, and `texts` around them"
    );
    say(b, texts[0]);
    for ((&array, format), text) in inputs[1..].iter().zip(formats).zip(&texts[1..]) {
        let (ty, mut outcome) = (array.ty(b), Some(()));
        let name = format!("print {{{format}}} of {}", ty.display(b));
        if names.insert(name.clone()) {
            let b = &mut b.at(InsertionPoint::at_end(module.regions(b)[0].entry(b).expect("a module has a block")));
            let function = b.function(&name, &[ty], &[], |b, arguments| {
                outcome = print(b, arguments[0], format);
                Values::new()
            });
            b.set_attribute(function, "sym_visibility", "private");
        }
        let refusal = || op.error(b, format_args!("cannot print {} as `{{{format}}}`", ty.display(b)));
        outcome.ok_or_else(|| refusal().hint("an array takes `!s` or `!r`, and a real scalar also `:[[fill]align][sign][0][width][.precision][d|f|e|g|%]`".to_string()))?;
        b.call(&name, &[array], &[]);
        say(b, text);
    }
    b.replace(op, &inputs[..1]);
    Ok(())
}

fn print(b: &mut Builder, array: Value, format: &str) -> Option<()> {
    let (ty, element) = (array.ty(b), array.ty(b).element(b));
    let (kind, rank) = (ElementKind::of(b, ty)?, ty.ranked_shape(b).filter(|_| ty.is_tensor(b))?.len());
    let float = element.complex_part(b).unwrap_or(element).float_kind(b);
    let (dtype, wide) = (dtype(b, kind, element)?, if float.is_some() { Type::F64 } else { Type::I64 });
    let specification = match format {
        "" | "!s" | "!r" => None,
        _ => Some(Specification::read(format.strip_prefix(':')?, kind).filter(|_| rank == 0)?),
    };
    let parts = if kind == ElementKind::Complex { vec![b.real(array), b.imag(array)] } else { vec![array] };
    let parts: Values = parts.into_iter().map(|part| b.convert(part, wide)).collect();
    term::build(b, &parts, |parts| {
        let array = Printable { kind, float: float.unwrap_or(FloatKind::F64), parts };
        match (format, rank) {
            ("!r", _) => array.write_representation(&dtype),
            (_, 1..) => array.write_array(false),
            // `format` makes a Python float of a scalar first, and so shows more digits than `str`.
            ("!s", 0) => array.write_scalar(None),
            _ => Printable { float: FloatKind::F64, ..array }.write_scalar(specification.as_ref()),
        }
        Vec::new()
    });
    Some(())
}

/// What NumPy calls a type.
fn dtype(ctx: &Context, kind: ElementKind, element: Type) -> Option<String> {
    let width = element.complex_part(ctx).unwrap_or(element).width(ctx).filter(|&width| width <= 64)?;
    Some(match kind {
        ElementKind::Boolean => "bool".into(),
        ElementKind::Signed => format!("int{width}"),
        ElementKind::Unsigned => format!("uint{width}"),
        ElementKind::Complex => format!("complex{}", 2 * width),
        _ => element.float_kind(ctx)?.name().replacen('f', "float", 1).replacen('E', "_e", 1).to_lowercase(),
    })
}

fn say(b: &mut Builder, text: &str) {
    if !text.is_empty() {
        crate::lower::runtime::text(b, text);
    }
}

/// Output, for terms. Conditions and counts decide how much of it there is.
impl Term<'_> {
    fn say(self, text: &str) {
        self.with_builder(|b| say(b, text));
    }

    fn when(self, work: impl FnOnce()) {
        self.then(&[], || (work(), Vec::new()).1);
    }

    fn either(self, yes: impl FnOnce(), no: impl FnOnce()) {
        self.when(yes);
        (!self).when(no);
    }

    /// Says a text this many times, if that is above zero.
    fn repeat(self, text: &str) {
        self.to(Type::INDEX).times(&[], |_, _| (self.say(text), Vec::new()).1);
    }

    fn long(self, value: i64) -> Self {
        self.index(0).integer(Type::I64, value)
    }

    fn flag(self, value: bool) -> Self {
        self.index(0).integer(Type::I1, value.into())
    }

    /// 1 if this condition holds, and otherwise 0.
    fn tally(self) -> Self {
        self.select(self.long(1), self.long(0))
    }
}
