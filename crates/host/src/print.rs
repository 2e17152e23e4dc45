//! Printing and the time, which are all that a kernel asks of its host.

use crate::Manifest;

/// The import that takes nothing and returns the seconds since 1970 as an `f64`.
pub const CLOCK: &str = "rtclock";

/// A function that a kernel may import to print. Each takes one 64-bit integer and returns nothing.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Import {
    /// Prints the text of the site with this number.
    Text,
    /// Prints a signed integer.
    Signed,
    /// Prints an unsigned integer.
    Unsigned,
    /// Prints the `f64` with these bits.
    Float,
}

impl Import {
    /// Every import.
    pub const ALL: [Self; 4] = [Self::Text, Self::Signed, Self::Unsigned, Self::Float];
    /// The WebAssembly module that they are imported from.
    pub const MODULE: &str = "terrace";

    /// Its name.
    pub fn name(self) -> &'static str {
        ["terrace_print_text", "terrace_print_signed", "terrace_print_unsigned", "terrace_print_float"][self as usize]
    }

    /// The import called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|import| import.name() == name)
    }

    /// What a call with this argument prints.
    pub fn text(self, argument: i64, manifest: &Manifest) -> String {
        match self {
            Self::Text => manifest.sites.get(argument as usize).map(|site| site.text(&[])).unwrap_or_default(),
            Self::Signed => argument.to_string(),
            Self::Unsigned => (argument as u64).to_string(),
            Self::Float => format_float(f64::from_bits(argument as u64)),
        }
    }
}

/// A float as C's `%g` writes it, which is how `mlir-runner` prints.
pub fn format_float(value: f64) -> String {
    if !value.is_finite() {
        return value.to_string().to_ascii_lowercase();
    }
    let trim = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_string()
    };
    let scientific = format!("{value:.5e}");
    let (digits, exponent) = scientific.split_once('e').expect("scientific notation has an exponent");
    match exponent.parse::<i32>().expect("an exponent is an integer") {
        exponent @ -4..6 => trim(&format!("{value:.*}", (5 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(digits)),
    }
}

#[test]
fn floats_print_as_in_c() {
    let values = [0.0, -0.0, 100.0, 0.1, 1234567.0, 999999.5, 0.0001, 0.00001234, -f64::INFINITY, f64::NAN];
    let expected = ["0", "-0", "100", "0.1", "1.23457e+06", "1e+06", "0.0001", "1.234e-05", "-inf", "nan"];
    assert_eq!(values.map(format_float), expected);
}
