//! The text of the encoding.
//!
//! ```mlir
//! #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), posWidth = 32 }>
//! ```
//!
//! A map may also name its levels, to spell out its inverse: `{l} (i = l) -> (l = i : dense)`.

use terrace_ir::declare::prelude::*;

use super::encoding::{ENCODING, SLICE};
use super::{Encoding, LevelType, Slice};

pub(super) const ATTRIBUTES: [Syntax<Attribute>; 2] = [
    Syntax { alias: Some("sparse"), ..Syntax::new(ENCODING, parse_encoding, print_encoding) }.described(
        "Maps a tensor's dimensions to levels, each `dense`, `batch`, `compressed`, `loose_compressed`, `singleton` \
         or `structured[n, m]`.",
        "#sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), posWidth = 32 }>",
    ),
    Syntax::new(SLICE, parse_slice, print_slice).described(
        "The offset, size and stride of a view along one dimension of an encoding.",
        "#sparse_tensor<slice(1, ?, 2)>",
    ),
];

/// What the names in a map stand for.
#[derive(Default)]
struct Names<'a>(HashMap<&'a str, Variable>);

#[derive(Clone, Copy, PartialEq)]
enum Variable {
    Symbol(u32),
    Level(u32),
    Dimension(u32),
}

fn parse_encoding(p: &mut Parser) -> Result<Attribute> {
    let location = p.here();
    let (mut encoding, mut inverse) = (Encoding::default(), Vec::new());
    p.expect_all(&["<", "{"])?;
    while !p.is("}") {
        let key = ["map", "posWidth", "crdWidth", "explicitVal", "implicitVal"].into_iter().find(|key| p.eat(key));
        let key = key.ok_or_else(|| p.unexpected("`map`, `posWidth`, `crdWidth`, `explicitVal` or `implicitVal`"))?;
        p.expect("=")?;
        let width = |p: &mut Parser| {
            p.attribute()?.as_integer(p).ok_or_else(|| p.error_at(location, format_args!("`{key}` must be an integer")))
        };
        match key {
            "map" => inverse = parse_map(p, &mut encoding)?,
            "posWidth" => encoding.position_width = width(p)?,
            "crdWidth" => encoding.coordinate_width = width(p)?,
            "explicitVal" => encoding.explicit_value = Some(p.attribute()?),
            _ => encoding.implicit_value = Some(p.attribute()?),
        }
        if !p.eat(",") {
            break;
        }
    }
    p.expect_all(&["}", ">"])?;
    let attribute = encoding.to_attribute(p).map_err(|message| p.error_at(location, message))?;
    match inverse.is_empty() || encoding.level_to_dim().is_some_and(|map| map.results == inverse) {
        true => Ok(attribute),
        false => Err(p.error_at(location, "the expressions given for the dimensions do not undo those of the levels")),
    }
}

/// Reads `[symbols] {levels} (dimensions) -> (levels)`, and returns the expressions given for the dimensions.
fn parse_map(p: &mut Parser, encoding: &mut Encoding) -> Result<Vec<AffineExpr>> {
    let mut names = Names::default();
    let symbols = names.declare_all(p, "[", "]", Variable::Symbol)?;
    let named_levels = names.declare_all(p, "{", "}", Variable::Level)?;
    let (mut inverse, mut slices) = (Vec::new(), Vec::new());
    p.list("(", ")", |p| {
        names.declare(p, Variable::Dimension(slices.len() as u32))?;
        if p.eat("=") {
            inverse.push(names.expr(p, true)?);
        }
        slices.push(if p.eat(":") { Some(slice_attribute(p)?) } else { None });
        Ok(())
    })?;
    p.expect("->")?;
    let mut results = Vec::new();
    let levels = p.list("(", ")", |p| {
        if named_levels > 0 {
            if names.0.get(p.token_text()) != Some(&Variable::Level(results.len() as u32)) {
                return Err(p.unexpected("the next of the names that were declared for the levels"));
            }
            p.advance();
            p.expect("=")?;
        }
        results.push(names.expr(p, false)?);
        p.expect(":").and_then(|()| LevelType::parse(p))
    });
    encoding.levels = levels?.into_vec();
    if named_levels > results.len() {
        return Err(p.missing(format_args!("{}, one for each name", counted(named_levels, "level"))));
    }
    encoding.dim_to_level = AffineMap::new(slices.len(), symbols, results);
    let is_sliced = slices.iter().any(Option::is_some);
    encoding.slices = slices.iter().filter(|_| is_sliced).map(|slice| slice.unwrap_or(Slice::WHOLE)).collect();
    Ok(inverse)
}

impl<'a> Names<'a> {
    /// Reads a list of new names if one comes next, and returns their number.
    fn declare_all(
        &mut self,
        p: &mut Parser<'a, '_>,
        open: &str,
        close: &str,
        variable: fn(u32) -> Variable,
    ) -> Result<usize> {
        let first = self.0.len();
        if p.is(open) {
            p.list(open, close, |p| self.declare(p, variable((self.0.len() - first) as u32)))?;
        }
        Ok(self.0.len() - first)
    }

    fn declare(&mut self, p: &mut Parser<'a, '_>, variable: Variable) -> Result {
        let (location, name) = (p.here(), p.word()?);
        match self.0.insert(name, variable) {
            Some(_) => Err(p.error_at(location, format_args!("`{name}` is declared twice"))),
            None => Ok(()),
        }
    }

    /// Reads an expression over the symbols, and either the levels or the dimensions.
    fn expr(&self, p: &mut Parser, is_over_levels: bool) -> Result<AffineExpr> {
        p.affine_expr(&mut |p| {
            let leaf = match (self.0.get(p.token_text()), is_over_levels) {
                (Some(&Variable::Symbol(position)), _) => AffineExpr::Symbol(position),
                (Some(&Variable::Level(position)), true) | (Some(&Variable::Dimension(position)), false) => {
                    AffineExpr::Dim(position)
                }
                (_, true) => return Err(p.unexpected("a declared level or symbol")),
                (_, false) => return Err(p.unexpected("a declared dimension or symbol")),
            };
            p.advance();
            Ok(Some(leaf))
        })
    }
}

fn slice_attribute(p: &mut Parser) -> Result<Slice> {
    let (location, attribute) = (p.here(), p.attribute()?);
    Slice::of(p, attribute)
        .ok_or_else(|| p.error_at(location, "expected `#sparse_tensor<slice(offset, size, stride)>`"))
}

fn parse_slice(p: &mut Parser) -> Result<Attribute> {
    let location = p.here();
    let [offset, size, stride] = p.list("(", ")", |p| p.integer_or_dynamic())?[..] else {
        return Err(p.error_at(location, "a slice has an offset, a size and a stride"));
    };
    Slice { offset, size, stride }.to_attribute(p).map_err(|message| p.error_at(location, message))
}

fn print_slice(p: &mut Printer, parameters: &[Attribute]) {
    let numbers = parameters.first().and_then(|numbers| numbers.as_dense_array(p.ir, Type::I64)).unwrap_or_default();
    p.text("(").list(numbers, |p, &number| p.integer_or_dynamic(number)).text(")");
}

fn print_encoding(p: &mut Printer, parameters: &[Attribute]) {
    let Some(encoding) = Encoding::from_parameters(p, parameters) else { return };
    let map = &encoding.dim_to_level;
    p.text("<{ map = ").text_if(map.symbols > 0, "[");
    p.list(0..map.symbols, |p, symbol| p.text("s").integer(symbol)).text_if(map.symbols > 0, "]");
    p.text("(").list(0..map.dims, |p, dimension| {
        let slice = encoding.slices.get(dimension).and_then(|slice| slice.to_attribute(p).ok());
        slice.into_iter().fold(p.text("d").integer(dimension), |p, slice| p.text(" : ").attribute(slice))
    });
    p.text(") -> (")
        .list(map.results.iter().zip(&encoding.levels), |p, (expr, level)| level.print(p.display(expr).text(" : ")))
        .text(")");
    for (key, width) in [("posWidth", encoding.position_width), ("crdWidth", encoding.coordinate_width)] {
        if width != 0 {
            p.text(", ").text(key).text(" = ").integer(width);
        }
    }
    for (key, value) in [("explicitVal", encoding.explicit_value), ("implicitVal", encoding.implicit_value)] {
        if let Some(value) = value {
            p.text(", ").text(key).text(" = ").attribute(value);
        }
    }
    p.text(" }>");
}
