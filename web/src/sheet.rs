//! An array made ready to be looked at: as text, as a table and as a heat map, each of a bounded size.
//!
//! The last dimension runs across, and all the others run down.

use serde::{Deserialize, Serialize};
use terrace::host::{Array, format_float};

/// The most rows, and the most columns, of a table.
const TABLE: usize = 24;
/// The same for a heat map, which samples a larger array evenly.
const HEAT: usize = 256;
/// How many elements of a one-dimensional array go in a row of its table.
const WRAP: usize = 5;
/// From the least value to the greatest. It gets lighter all the way, so it reads without colour vision too.
pub const RAMP: [[u8; 3]; 5] = [[38, 24, 84], [44, 88, 148], [28, 156, 140], [140, 208, 92], [252, 238, 140]];
/// For NaN and the infinities.
const UNORDERED: [u8; 3] = [220, 60, 90];

/// A result or an argument.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Sheet {
    /// Which one it is.
    pub name: String,
    /// Its type.
    pub type_name: String,
    /// Its elements, exactly, or its corners if it is large.
    pub text: String,
    /// Its first rows and columns. A scalar has none.
    pub rows: Vec<Row>,
    /// Whether those are all.
    pub is_whole: bool,
    /// Its heat map, unless it is a scalar or empty.
    pub heat: Option<Heat>,
}

/// A row of a table.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Its leading indices, or the index that it starts at.
    pub label: String,
    /// Its elements.
    pub cells: Vec<Cell>,
}

/// An element in a table.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Its exact value.
    pub text: String,
    /// That in fewer digits, if it is a long float.
    pub short: Option<String>,
    /// How high it is among all, in percent.
    pub height: u8,
}

/// A picture with a pixel for each element.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Heat {
    /// How many pixels a row has.
    pub width: usize,
    /// Red, green, blue and opacity for each.
    #[serde(with = "serde_bytes")]
    pub pixels: Vec<u8>,
    /// The least and the greatest finite value. A complex number counts by its magnitude.
    pub range: [f64; 2],
}

impl Sheet {
    /// Lays out an array.
    pub fn new(name: &str, array: &Array) -> Self {
        let (name, type_name, text) = (name.into(), array.type_name(), array.to_string());
        let (count, Some((&columns, leading))) =
            (array.count(), array.shape.split_last().filter(|_| array.count() > 0))
        else {
            return Self { name, type_name, text, rows: Vec::new(), is_whole: true, heat: None };
        };
        let finite = (0..count).map(|position| number(array, position)).filter(|number| number.is_finite());
        let range =
            finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], number| [low.min(number), high.max(number)]);
        let height = |position| {
            let number = Some(number(array, position)).filter(|number| number.is_finite())?;
            // Halved, the difference of two finite numbers is finite.
            Some(if range[0] < range[1] {
                (number / 2.0 - range[0] / 2.0) / (range[1] / 2.0 - range[0] / 2.0)
            } else {
                0.0
            })
        };

        let cell = |position| {
            let text = array.text(position);
            let short = text.parse().ok().filter(|_| array.element.is_float() && text.len() > 7).map(format_float);
            Cell { text, short, height: (100.0 * height(position).unwrap_or(0.0)) as u8 }
        };
        let across = if leading.is_empty() { WRAP } else { columns };
        let row = |start: usize| Row {
            label: if leading.is_empty() { start.to_string() } else { subscripts(leading, start / across) },
            cells: (start..count).take(across.min(TABLE)).map(cell).collect(),
        };
        let rows = (0..count).step_by(across).take(TABLE).map(row).collect();

        let samples = |size: usize| {
            (0..size.min(HEAT)).map(move |index| (index as u64 * size as u64 / size.min(HEAT) as u64) as usize)
        };
        let positions =
            samples(count / columns).flat_map(|row| samples(columns).map(move |column| row * columns + column));
        let pixels = positions.flat_map(|position| height(position).map_or(UNORDERED, colour).into_iter().chain([255]));
        let heat = Some(Heat { width: columns.min(HEAT), pixels: pixels.collect(), range });
        Self { name, type_name, text, rows, is_whole: across <= TABLE && count <= across * TABLE, heat }
    }
}

/// A scalar, or the first few elements of an array.
pub fn glimpse(array: &Array) -> String {
    const MOST: usize = 16;
    let elements: Vec<_> = (0..array.count().min(MOST)).map(|position| array.text(position)).collect();
    elements.join(", ") + if array.count() > MOST { ", …" } else { "" }
}

fn number(array: &Array, position: usize) -> f64 {
    let (part, unused) = (array.element.part(), 64 - 8 * array.element.part().size());
    let real = |bits: u64| match part.decode(bits) {
        Some(float) => float,
        None if part.is_signed() => ((bits << unused) as i64 >> unused) as f64,
        None => bits as f64,
    };
    match array.element.parts() {
        1 => real(array.bits(position)),
        _ => real(array.bits(2 * position)).hypot(real(array.bits(2 * position + 1))),
    }
}

fn colour(height: f64) -> [u8; 3] {
    let place = height * (RAMP.len() - 1) as f64;
    let below = (place as usize).min(RAMP.len() - 2);
    std::array::from_fn(|channel| {
        let [low, high] = [below, below + 1].map(|stop| f64::from(RAMP[stop][channel]));
        (low + (high - low) * (place - below as f64)) as u8
    })
}

fn subscripts(shape: &[usize], position: usize) -> String {
    let index = |dimension: usize| position / shape[dimension + 1..].iter().product::<usize>() % shape[dimension];
    (0..shape.len()).map(|dimension| index(dimension).to_string()).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use terrace::host::Element;

    use super::*;

    fn sheet(text: &str, element: Element) -> Sheet {
        Sheet::new("x", &Array::parse(text, element).unwrap())
    }

    #[test]
    fn leading_dimensions_run_down() {
        let sheet = sheet("[[[-4, 0]], [[2, 4]]]", Element::I8);
        let rows: Vec<_> = sheet
            .rows
            .iter()
            .map(|row| (row.label.as_str(), row.cells[0].text.as_str(), row.cells[0].height))
            .collect();
        assert_eq!(rows, [("0, 0", "-4", 0), ("1, 0", "2", 75)]);
        let heat = sheet.heat.unwrap();
        assert_eq!(
            (heat.width, heat.range, &heat.pixels[..3], &heat.pixels[12..15]),
            (2, [-4.0, 4.0], &RAMP[0][..], &RAMP[4][..])
        );
    }

    #[test]
    fn unordered_values_stand_out_and_leave_the_range_alone() {
        let heat = sheet("[nan, -1e308, 1e308, inf]", Element::F64).heat.unwrap();
        let colours: Vec<_> = heat.pixels.chunks(4).map(|pixel| &pixel[..3]).collect();
        assert_eq!(colours, [UNORDERED, RAMP[0], RAMP[4], UNORDERED]);
    }

    #[test]
    fn a_large_array_gives_a_small_sheet() {
        let sheet = Sheet::new("x", &Array::from_bits(Element::U8, vec![300, 1000], 0..300_000));
        assert_eq!((sheet.rows.len(), sheet.rows[0].cells.len(), sheet.is_whole), (TABLE, TABLE, false));
        assert_eq!(sheet.heat.unwrap().pixels.len(), 4 * HEAT * HEAT);
    }

    #[test]
    fn a_scalar_and_an_empty_array_are_only_text() {
        assert!(sheet("3", Element::I8).heat.is_none() && sheet("[[], []]", Element::I8).rows.is_empty());
    }
}
