//! The text of quantized types.
//!
//! ```mlir
//! !quant.any<i8<-8:7>:f32>
//! !quant.calibrated<f32<-1.0:1.0>>
//! !quant.uniform<u8:f32, 0.5:128>                     // a scale and a zero point
//! !quant.uniform<i8:f32:1, {0.5, 0.25:3}>             // one for each position in dimension 1
//! !quant.uniform<i8:f32:{0:2, 1:4}, {{0.5}, {0.25}}>  // one for each block of 2 by 4
//! ```

use terrace_ir::declare::prelude::*;
use terrace_ir::sign_extend;

use super::types::{self, Grid, QuantizedType, Scheme, StorageType};

pub(super) const TYPES: [Syntax<Type>; 3] = [
    Syntax::new(types::ANY, |p| parse(p, any), print)
        .described("Integers that stand for floats in a way that is left open.", "!quant.any<i8<-8:7>:f32>"),
    Syntax::new(types::CALIBRATED, |p| parse(p, calibrated), print).described(
        "Floats that were seen to lie in a range, and are yet to be quantized.",
        "!quant.calibrated<f32<-1.0:1.0>>",
    ),
    Syntax::new(types::UNIFORM, |p| parse(p, uniform), print).described(
        "Integers `q` that stand for `(q - zero_point) * scale`. The pair is given once, for each position in one \
         dimension (`f32:1, {0.5, 0.25}`), or for each block (`f32:{0:2}, {0.5, 0.25}`).",
        "!quant.uniform<u8:f32, 0.5:128>",
    ),
];

fn parse(p: &mut Parser, body: fn(&mut Parser) -> Result<QuantizedType>) -> Result<Type> {
    let (location, quantized) = (p.here(), p.between("<", ">", body)?);
    quantized.to_type(p).map_err(|message| p.error_at(location, message))
}

fn any(p: &mut Parser) -> Result<QuantizedType> {
    let storage = Some(storage_type(p)?);
    let expressed = if p.eat(":") { Some(p.type_of(FLOAT)?) } else { None };
    Ok(QuantizedType { storage, expressed, scheme: Scheme::Any })
}

fn calibrated(p: &mut Parser) -> Result<QuantizedType> {
    let expressed = Some(p.type_of(FLOAT)?);
    let (min, max) = p.between("<", ">", |p| pair(p, float, float))?;
    Ok(QuantizedType { storage: None, expressed, scheme: Scheme::Calibrated { min, max } })
}

fn uniform(p: &mut Parser) -> Result<QuantizedType> {
    let (storage, expressed) = pair(p, storage_type, |p| p.type_of(FLOAT))?;
    let format = expressed.float_kind(p).expect("the constraint admits only floats");
    let scheme = if !p.eat(":") {
        p.expect(",")?;
        Scheme::Uniform(grid(p, format)?)
    } else if p.is("{") {
        let blocks = p.list("{", "}", |p| pair(p, dimension, |p| p.integer()))?.into_vec();
        p.expect(",")?;
        let mut grids = Vec::new();
        let shape = nested_grids(p, format, &mut grids)?;
        // These are elements of the expressed and the storage type, where the others have 64 bits.
        for grid in &mut grids {
            grid.scale = format.decode(format.encode(grid.scale));
            grid.zero_point = sign_extend(grid.zero_point as u128, storage.width) as i64;
        }
        Scheme::SubChannel { blocks, shape, grids }
    } else {
        let dimension = dimension(p)?;
        p.expect(",")?;
        Scheme::PerAxis { dimension, grids: p.between("{", "}", |p| p.separated(|p| grid(p, format)))?.into_vec() }
    };
    Ok(QuantizedType { storage: Some(storage), expressed: Some(expressed), scheme })
}

fn storage_type(p: &mut Parser) -> Result<StorageType> {
    let prefixes = [("i", true), ("si", true), ("ui", false), ("u", false)];
    let read = |&(prefix, is_signed)| Some((is_signed, p.token_text().strip_prefix(prefix)?.parse::<u64>().ok()?));
    let (is_signed, width) =
        prefixes.iter().find_map(read).ok_or_else(|| p.unexpected("a storage type such as `i8` or `u8`"))?;
    let full = width.try_into().ok().and_then(|width| StorageType::full(is_signed, width));
    let full = full.ok_or_else(|| p.error(StorageType::width_rule()))?;
    p.advance();
    if !p.is("<") {
        return Ok(full);
    }
    let (min, max) = p.between("<", ">", |p| pair(p, |p| p.integer(), |p| p.integer()))?;
    Ok(StorageType { min, max, ..full })
}

/// Reads `first:second`.
fn pair<A, B>(
    p: &mut Parser,
    first: fn(&mut Parser) -> Result<A>,
    second: fn(&mut Parser) -> Result<B>,
) -> Result<(A, B)> {
    Ok((first(p)?, p.expect(":").and_then(|()| second(p))?))
}

fn float(p: &mut Parser) -> Result<f64> {
    Ok(FloatKind::F64.decode(p.number(Type::F64)?))
}

fn dimension(p: &mut Parser) -> Result<usize> {
    let (location, number) = (p.here(), p.integer()?);
    match (0..=i32::MAX.into()).contains(&number) {
        true => Ok(number as usize),
        false => Err(p.error_at(location, format_args!("no tensor has a dimension {number}"))),
    }
}

fn grid(p: &mut Parser, expressed: FloatKind) -> Result<Grid> {
    let location = p.here();
    let grid = Grid { scale: float(p)?, zero_point: if p.eat(":") { p.integer()? } else { 0 } };
    grid.check(expressed).map(|()| grid).map_err(|message| p.error_at(location, message))
}

/// Reads grids in nested braces into `grids`, and returns their shape.
fn nested_grids(p: &mut Parser, expressed: FloatKind, grids: &mut Vec<Grid>) -> Result<Vec<i64>> {
    let row = |p: &mut Parser| match p.is("{") {
        true => p.nested(|p| nested_grids(p, expressed, grids)),
        false => grid(p, expressed).map(|grid| grids.push(grid)).map(|()| Vec::new()),
    };
    p.expect("{")?;
    let rows = p.separated(row)?;
    if rows.iter().any(|row| *row != rows[0]) {
        return Err(p.error("the rows of these scales differ in shape"));
    }
    p.expect("}")?;
    Ok([rows.len() as i64].iter().chain(&rows[0]).copied().collect())
}

fn print(p: &mut Printer, parameters: &[Attribute]) {
    let Some(QuantizedType { storage, expressed, scheme }) = QuantizedType::from_parameters(p, parameters) else {
        return;
    };
    p.text("<");
    if let Some(storage) = storage {
        p.text(if storage.is_signed { "i" } else { "u" }).integer(storage.width);
        if storage.is_narrowed() {
            p.text("<").integer(storage.min).text(":").integer(storage.max).text(">");
        }
    }
    if let Some(expressed) = expressed {
        p.text_if(storage.is_some(), ":").ty(expressed);
    }
    match scheme {
        Scheme::Any => {}
        Scheme::Calibrated { min, max } => {
            p.text("<")
                .text(&float_text(FloatKind::F64, min))
                .text(":")
                .text(&float_text(FloatKind::F64, max))
                .text(">");
        }
        Scheme::Uniform(grid) => print_grid(p.text(", "), FloatKind::F64, grid),
        Scheme::PerAxis { dimension, grids } => {
            p.text(":").integer(dimension).text(", {");
            for (index, &grid) in grids.iter().enumerate() {
                print_grid(p.text_if(index > 0, ","), FloatKind::F64, grid);
            }
            p.text("}");
        }
        Scheme::SubChannel { blocks, shape, grids } => {
            let format = expressed.and_then(|ty| ty.float_kind(p)).unwrap_or(FloatKind::F64);
            p.text(":{").list(blocks, |p, (dimension, size)| p.integer(dimension).text(":").integer(size)).text("}, ");
            print_grids(p, format, &shape, &grids);
        }
    }
    p.text(">");
}

fn print_grids(p: &mut Printer, format: FloatKind, shape: &[i64], grids: &[Grid]) {
    let [rows, inner @ ..] = shape else { return print_grid(p, format, grids[0]) };
    p.text("{");
    for (index, row) in grids.chunks(grids.len() / *rows as usize).enumerate() {
        print_grids(p.text_if(index > 0, ", "), format, inner, row);
    }
    p.text("}");
}

fn print_grid(p: &mut Printer, format: FloatKind, Grid { scale, zero_point }: Grid) {
    p.text(&float_text(format, scale));
    if zero_point != 0 {
        p.text(":").integer(zero_point);
    }
}

/// Hexadecimal is read back as an `f64`, whatever the format.
fn float_text(format: FloatKind, value: f64) -> String {
    let text = format.text(format.encode(value));
    if text.starts_with("0x") { FloatKind::F64.text(value.to_bits().into()) } else { text }
}
