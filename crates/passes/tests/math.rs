//! Runs each operation on the interpreter before and after `expand-math`, and compares the results.
//!
//! The distances allowed here are between two rounded results, one of them `libm`'s.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, PI, SQRT_2};

use fastrand::Rng;
use terrace_host::{Array, Element};
use terrace_ir::parse::{Source, parse_module};
use terrace_ir::pass::{PassManager, Pipeline};
use terrace_ir::print::{PrintOptions, print};
use terrace_ir::{Result, SymbolTables};
use terrace_passes::interface::{public_functions, signature};

/// How many random cases each operation gets in each type.
const SAMPLES: usize = 160;

/// These are tried with both signs, in every combination.
const SPECIAL: [f64; 7] = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN];

/// Where a formula changes, or a result leaves the range of a format.
#[rustfmt::skip]
const EDGES: [f64; 29] = [
    0.5, FRAC_1_SQRT_2, 0.9, 1.0, SQRT_2, FRAC_PI_2, 2.5, PI, 3.9, 5.9, 10.05, 27.2, 88.722_84, 89.415_99,
    103.972_08, 128.0, 150.0, 709.782_712_893_384, 710.475_860_073_944, 745.133_219_101_941_1, 1024.0, 1075.0,
    8192.0, 1_048_576.0, 8_388_607.5, 1e18,
    // An `f32` below 8192 that is very near a multiple of π/2.
    252.898_208_618_164_06,
    // The `f32` and the `f64` that are nearest to a multiple of π/2.
    7.729_178_919_452_903e28, 5.319_372_648_326_541e255,
];

#[test]
fn exponentials() {
    unary(&["exp", "exp2", "expm1"], 1);
}

/// The interpreter does not fuse, like an engine that cannot.
#[test]
fn the_exponential_that_may_be_fused() {
    for format in FORMATS {
        format.compare("%r = math.exp %x0 fastmath<contract> : T", &format.singles(), 1);
    }
}

#[test]
fn logarithms() {
    unary(&["log", "log2", "log10", "log1p"], 1);
}

#[test]
fn trigonometry() {
    unary(&["tan"], 1);
    for (format, allowed) in [(SINGLE, 2), (DOUBLE, 1)] {
        format.unary(&["sin", "cos"], allowed);
        for result in 0..2 {
            let body = format!("%s:2 = math.sincos %x0 : T\n%r = arith.addf %s#{result}, %s#{result} : T");
            format.compare(&body, &format.singles(), allowed);
        }
    }
}

#[test]
fn angles() {
    for (format, allowed) in [(SINGLE, 1), (DOUBLE, 2)] {
        format.unary(&["asin", "acos", "atan"], allowed);
        format.compare("%r = math.atan2 %x0, %x1 : T", &format.pairs(), allowed);
    }
}

#[test]
fn hyperbolic_functions() {
    unary(&["tanh"], 3);
    for (format, allowed) in [(SINGLE, 1), (DOUBLE, 2)] {
        format.unary(&["sinh", "cosh", "asinh", "acosh", "atanh"], allowed);
    }
}

#[test]
fn error_functions() {
    SINGLE.unary(&["erf"], 3);
    SINGLE.unary(&["erfc"], 5);
    DOUBLE.unary(&["erf", "erfc"], 2);
}

#[test]
fn saturating_functions_reach_one_and_never_pass_it() {
    for format in FORMATS {
        let cases: Vec<_> = (0..400).map(|step| [3.0 + f64::from(step) / 20.0]).collect();
        for name in ["tanh", "erf"] {
            let results = format.run(&format!("%r = math.{name} %x0 : T"), &cases, true).unwrap();
            assert_eq!(results.last(), Some(&format.encode(1.0)), "{name}");
            assert!(results.into_iter().all(|bits| format.decode(bits) <= 1.0), "{name}");
        }
    }
}

#[test]
fn powers() {
    unary(&["cbrt"], 1);
    for format in FORMATS {
        let (mut cases, rng) = (format.pairs(), &mut Rng::with_seed(1));
        // These results are spread over the whole range, where the logarithm's error counts most.
        cases.extend((0..SAMPLES).map(|_| {
            let base = format.random(rng).abs();
            [base, (rng.f64() * 2.2 - 1.1) * format.largest.log2() / base.log2()]
        }));
        format.compare("%r = math.powf %x0, %x1 : T", &cases, 1);
        // An exponent that an `i64` cannot hold would be poison.
        let whole: Vec<_> =
            format.pairs().into_iter().filter(|[_, exponent]| exponent.abs() < 2_f64.powi(63)).collect();
        format.compare("%n = arith.fptosi %x1 : T to i64\n%r = math.fpowi %x0, %n : T, i64", &whole, 1);
    }
}

#[test]
fn results_that_can_be_held_are_exact() {
    for format in FORMATS {
        let powers: Vec<_> =
            [-3.0, 2.0, 5.0, 10.0].into_iter().flat_map(|x| (0..9).map(move |n| [x, n.into()])).collect();
        format.compare("%r = math.powf %x0, %x1 : T", &powers, 0);
        let whole = |function: fn(i32) -> f64| (0..11).map(|n| [function(n)]).collect::<Vec<_>>();
        format.compare("%r = math.exp2 %x0 : T", &whole(|n| f64::from(n * 25 - 140)), 0);
        format.compare("%r = math.log2 %x0 : T", &whole(|n| f64::from(1 << (3 * n))), 0);
        format.compare("%r = math.log10 %x0 : T", &whole(|n| 10_u64.pow(n as u32) as f64), 0);
        format.compare("%r = math.cbrt %x0 : T", &whole(|n| f64::from(n * n * n)), 0);
    }
}

#[test]
fn exact_operations() {
    unary(&["round", "rsqrt"], 0);
    for format in FORMATS {
        format.compare("%r = arith.remf %x0, %x1 : T", &format.pairs(), 0);
        format.compare("%top = math.absf %x1 : T\n%r = math.clampf %x0 to [%x1, %top] : T", &format.pairs(), 0);
        for class in ["isnan", "isinf", "isfinite", "isnormal"] {
            format.compare(
                &format!("%is = math.{class} %x0 : T\n%r = arith.uitofp %is : i1 to T"),
                &format.singles(),
                0,
            );
        }
    }
}

#[test]
fn fused_multiply_add_rounds_once() {
    for format in FORMATS {
        let (mut cases, rng) = (Vec::new(), &mut Rng::with_seed(2));
        for [a, b] in format.pairs() {
            cases.push([a, b, [-a * b, format.random(rng), *rng.choice(&format.special()).unwrap()][rng.usize(..3)]]);
        }
        // Products that are halfway between two floats, or nearly, both normal and subnormal.
        let (up, down, tiny) = (1.0 + format.epsilon, 1.0 - format.epsilon, format.smallest * format.epsilon);
        for sign in [1.0, -1.0] {
            cases.push([up, 1.5, sign * tiny]);
            cases.push([sign * format.smallest * up, format.epsilon * down / 2.0, format.smallest / 2.0 + tiny]);
            cases.push([sign * format.largest, 2.0, -format.largest]);
        }
        format.compare("%r = math.fma %x0, %x1, %x2 : T", &cases, 0);
    }
}

#[test]
fn integer_powers() {
    let power = |ty: &str| {
        format!(
            "%x = arith.fptosi %x0 : T to {ty}\n%n = arith.fptosi %x1 : T to {ty}
             %power = math.ipowi %x, %n : {ty}\n%r = arith.sitofp %power : {ty} to T"
        )
    };
    let all = (-3..4).flat_map(|x| [-128, -3, -2, 0, 1, 2, 5, 39, 127].map(|n| [f64::from(x), f64::from(n)]));
    let cases: Vec<_> = all.filter(|&[x, n]| x != 0.0 || n >= 0.0).collect();
    ["i8", "i32", "i64"].into_iter().for_each(|ty| DOUBLE.compare(&power(ty), &cases, 0));
}

#[test]
fn each_lane_is_what_the_scalar_gives() {
    let operations = ["exp", "log", "tanh", "erf", "sin", "cos", "log2", "powf %v,", "fma %v, %v,"];
    for (format, lanes) in [(SINGLE, 4), (SINGLE, 9), (DOUBLE, 2), (DOUBLE, 3)] {
        let cases: Vec<_> = format.pairs().into_iter().step_by(30).collect();
        for operation in operations {
            let scalar = format!("%r = math.{} %x0 : T", operation.replace("%v", "%x0"));
            let scalars = format.run(&scalar, &cases, true).unwrap();
            let in_loop = format!(
                "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n%two = arith.constant 2 : index
                 %all = scf.for %i = %zero to %two step %one iter_args(%last = %v) -> V {{
                   %next = math.{operation} %v : V\nscf.yield %next : V\n}}"
            );
            for all in [format!("%all = math.{operation} %v : V"), in_loop] {
                let body = format!(
                    "%others = vector.broadcast %x1 : T to V\n%v = vector.insert %x0, %others[{0}] : T into V
                     {all}\n%r = vector.extract %all[{0}] : T from V",
                    lanes - 1
                );
                let vectors = format.run(&body.replace('V', &format!("vector<{lanes}xT>")), &cases, true).unwrap();
                assert!(scalars.iter().zip(vectors).all(|(&a, b)| format.distance(a, b) == 0), "{all}");
            }
        }
    }
}

/// Checks functions of one float.
fn unary(names: &[&str], allowed: u64) {
    FORMATS.into_iter().for_each(|format| format.unary(names, allowed));
}

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    element: Element,
    epsilon: f64,
    /// The smallest normal number.
    smallest: f64,
    largest: f64,
}

const SINGLE: Format = Format {
    name: "f32",
    element: Element::F32,
    epsilon: f32::EPSILON as f64,
    smallest: f32::MIN_POSITIVE as f64,
    largest: f32::MAX as f64,
};
const DOUBLE: Format = Format {
    name: "f64",
    element: Element::F64,
    epsilon: f64::EPSILON,
    smallest: f64::MIN_POSITIVE,
    largest: f64::MAX,
};
const FORMATS: [Format; 2] = [SINGLE, DOUBLE];

impl Format {
    fn unary(self, names: &[&str], allowed: u64) {
        names.iter().for_each(|name| self.compare(&format!("%r = math.{name} %x0 : T"), &self.singles(), allowed));
    }

    /// Checks a body that computes `%r` of type `T` from `%x0`, `%x1` and so on.
    fn compare<const N: usize>(self, body: &str, cases: &[[f64; N]], allowed: u64) {
        let [expected, actual] = [false, true].map(|expands| self.run(body, cases, expands).unwrap());
        for ((case, expected), actual) in cases.iter().zip(expected).zip(actual) {
            assert!(
                self.distance(expected, actual) <= allowed,
                "`{body}` on {} {case:?} gives {:e}, not {:e}",
                self.name,
                self.decode(actual),
                self.decode(expected),
            );
        }
    }

    /// The bits of each case's result.
    fn run<const N: usize>(self, body: &str, cases: &[[f64; N]], expands: bool) -> Result<Vec<u64>> {
        let parameters: Vec<_> = (0..N).map(|position| format!("%x{position}: T")).collect();
        let text = format!("func.func @main({}) -> T {{\n{body}\nreturn %r : T\n}}", parameters.join(", "));
        let (ctx, text) = (terrace_dialects::context(), text.replace('T', self.name));
        let (mut ir, module) = parse_module(&ctx, Source::new("math.mlir", &text)).expect("the text is valid");
        if expands {
            let pipeline = Pipeline::parse("expand-math, simplify", &terrace_passes::REGISTRY)?;
            PassManager::default().run(&mut ir, module, &pipeline)?;
            assert!(print(&ir, module, &PrintOptions::default()).lines().all(is_expanded), "`{body}` is left");
        }
        let main = public_functions(&ir, module)[0];
        let signature = signature(&ir, main, &mut SymbolTables::default())?;
        let result = |case: &[f64; N]| {
            let inputs = case.map(|value| Array::from_bits(self.element, Vec::new(), [self.encode(value)]));
            Ok(terrace_interpreter::run(&ir, main, &signature, &inputs, &mut |_| {})?.results[0].bits(0))
        };
        cases.iter().map(result).collect()
    }

    /// How many floats apart two results are. Signs, infinities and being NaN must agree exactly.
    fn distance(self, a: u64, b: u64) -> u64 {
        match [a, b].map(|bits| self.decode(bits)) {
            [x, y] if x.is_nan() && y.is_nan() => 0,
            [x, y] if a == b || x.is_finite() && y.is_finite() => a.abs_diff(b),
            _ => u64::MAX,
        }
    }

    fn special(self) -> Vec<f64> {
        let extremes = [self.smallest * self.epsilon, self.smallest, self.largest];
        SPECIAL.into_iter().chain(extremes).flat_map(|value| [value, -value]).collect()
    }

    fn singles(self) -> Vec<[f64; 1]> {
        let rng = &mut Rng::with_seed(3);
        let around = |edge: f64| [edge * (1.0 - self.epsilon), edge, edge * (1.0 + self.epsilon), -edge];
        let random = (0..SAMPLES).map(|_| self.random(rng));
        self.special().into_iter().chain(EDGES.into_iter().flat_map(around)).chain(random).map(|x| [x]).collect()
    }

    fn pairs(self) -> Vec<[f64; 2]> {
        let (special, rng) = (self.special(), &mut Rng::with_seed(4));
        let random = (0..SAMPLES).map(|_| [self.random(rng), self.random(rng)]);
        special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y])).chain(random).collect()
    }

    /// Any bits at all, or a number of ordinary size.
    fn random(self, rng: &mut Rng) -> f64 {
        let ordinary = (rng.f64() * 2.0 - 1.0) * [1.0, 4.0, 30.0, 800.0][rng.usize(..4)];
        self.decode(if rng.u8(..3) == 0 { rng.u64(..) } else { self.encode(ordinary) })
    }

    fn encode(self, value: f64) -> u64 {
        if self.is_single() { (value as f32).to_bits().into() } else { value.to_bits() }
    }

    fn decode(self, bits: u64) -> f64 {
        if self.is_single() { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    fn is_single(self) -> bool {
        self.element == Element::F32
    }
}

/// Whether a line holds none of the operations that the pass removes.
fn is_expanded(line: &str) -> bool {
    let is_instruction =
        ["absf", "sqrt", "trunc", "roundeven"].iter().any(|name| line.contains(&format!("math.{name} ")));
    (is_instruction || !line.contains("math.")) && !line.contains("arith.remf")
}
