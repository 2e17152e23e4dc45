//! A program's text as it is being generated.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

/// The value of the `%n` of `@main`, which passes cannot know.
pub const SIZE: i64 = 24;

/// A value's name, and its type.
pub type Typed = (String, String);

/// It is shared, so that the operands of a line can be generated in the middle of writing that line.
#[derive(Default)]
pub struct Program {
    pub text: RefCell<String>,
    /// Whether it was given a chance of undefined behaviour, which must stop every engine alike.
    pub may_stop: Cell<bool>,
    seed: Cell<u64>,
    names: Cell<usize>,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        Self { seed: seed.into(), ..Self::default() }
    }

    pub fn random(&self) -> fastrand::Rng {
        let mut random = fastrand::Rng::with_seed(self.seed.get());
        self.seed.set(random.u64(..));
        random
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.random().usize(..choices.len())].clone()
    }

    /// One of some words that have spaces between them.
    pub fn word<'a>(&self, words: &'a str) -> &'a str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// True once in so many times.
    pub fn one_in(&self, times: u32) -> bool {
        self.random().u32(..times) == 0
    }

    /// Like [`Program::one_in`], for a choice that may stop the run.
    pub fn risks(&self, times: u32) -> bool {
        let is_taken = self.one_in(times);
        self.may_stop.set(self.may_stop.get() || is_taken);
        is_taken
    }

    pub fn permutation(&self, length: usize) -> Vec<usize> {
        let mut order: Vec<_> = (0..length).collect();
        self.random().shuffle(&mut order);
        order
    }

    /// A shape of a rank from 1 to 3.
    pub fn sizes(&self) -> Vec<i64> {
        let (rank, largest) = self.pick(&[(1, 4), (1, 17), (2, 4), (2, 5), (3, 3)]);
        (0..rank).map(|_| self.random().i64(1..=largest)).collect()
    }

    pub fn line(&self, line: impl AsRef<str>) {
        self.text.borrow_mut().extend([line.as_ref(), "\n"]);
    }

    pub fn name(&self) -> String {
        format!("%v{}", self.names.replace(self.names.get() + 1))
    }

    /// Adds an operation that has one result, and returns its name.
    pub fn value(&self, operation: impl AsRef<str>) -> String {
        self.values(1, operation).remove(0)
    }

    pub fn values(&self, count: usize, operation: impl AsRef<str>) -> Vec<String> {
        let names: Vec<_> = (0..count).map(|_| self.name()).collect();
        self.line(format!("{}{}{}", list(&names), if count == 0 { "" } else { " = " }, operation.as_ref()));
        names
    }

    pub fn constant(&self, value: impl Display, ty: &str) -> String {
        self.value(format!("arith.constant {value} : {ty}"))
    }

    /// A scalar if it has no sizes, and otherwise a `vector` or a `tensor`.
    pub fn dense(&self, kind: &str, sizes: &[i64], element: &str, item: impl Fn() -> String) -> String {
        let mut items: Vec<_> = (0..count(sizes)).map(|_| item()).collect();
        for &size in sizes.iter().rev() {
            items = items.chunks(size as usize).map(|row| format!("[{}]", list(row))).collect();
        }
        match sizes {
            [] => self.constant(&items[0], element),
            _ => self.constant(format!("dense<{}>", items[0]), &shaped(kind, sizes, element)),
        }
    }

    /// An index, which half of the time is only known at run time.
    pub fn index(&self, value: i64) -> String {
        if self.one_in(2) {
            return self.constant(value, "index");
        }
        self.value(format!("arith.addi %n, {} : index", self.constant(value - SIZE, "index")))
    }

    pub fn indices(&self, values: &[i64]) -> String {
        list(values.iter().map(|&value| self.index(value)))
    }

    /// A number, or now and then an index, where either may stand.
    pub fn mixed(&self, values: &[i64]) -> String {
        list(values.iter().map(|&value| if self.one_in(3) { self.index(value) } else { value.to_string() }))
    }

    pub fn condition(&self) -> String {
        self.value(format!("arith.cmpi eq, {}, {} : index", self.index(self.pick(&[0, 1])), self.index(0)))
    }

    /// The same value, which half of the time has gone through memory so that it is not folded.
    pub fn hide(&self, value: String, ty: &str) -> String {
        if self.one_in(2) {
            return value;
        }
        let [cell, copy] = [(); 2].map(|()| self.value(format!("memref.alloc() : memref<{ty}>")));
        self.line(format!("memref.store {value}, {cell}[] : memref<{ty}>"));
        self.line(format!("memref.copy {cell}, {copy} : memref<{ty}> to memref<{ty}>"));
        self.value(format!("memref.load {copy}[] : memref<{ty}>"))
    }

    /// A scalar or a vector, as a host can take it.
    pub fn result(&self, value: &str, sizes: &[i64], element: &str) -> Typed {
        if sizes.is_empty() {
            return (value.into(), element.into());
        }
        let (ty, zero) = (shaped("memref", sizes, element), self.constant(0, "index"));
        let buffer = self.value(format!("memref.alloc() : {ty}"));
        self.line(format!(
            "vector.store {value}, {buffer}[{}] : {ty}, {}",
            list(vec![zero; sizes.len()]),
            vector(sizes, element)
        ));
        (buffer, ty)
    }

    /// Adds a function ahead of what is being written, and returns the types of what its `body` gives.
    pub fn function(&self, header: &str, body: impl FnOnce() -> Vec<Typed>) -> Vec<String> {
        let outer = self.text.take();
        let (names, types): (Vec<_>, Vec<_>) = body().into_iter().unzip();
        self.line(format!("return {} : {}\n}}", list(names), list(&types)));
        let inner = self.text.take();
        let ((inner_functions, inner), (outer_functions, outer)) = (split(&inner), split(&outer));
        let function = format!("func.func {header} -> ({}) {{\n{inner}{END}", list(&types));
        self.text.replace([outer_functions, inner_functions, &function, outer].concat());
        types
    }
}

/// What follows each finished function.
const END: &str = "\n// ---\n";

/// The finished functions, and the rest.
fn split(text: &str) -> (&str, &str) {
    text.split_at(text.rfind(END).map_or(0, |start| start + END.len()))
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn count(sizes: &[i64]) -> i64 {
    sizes.iter().product()
}

/// The sizes at some of the dimensions.
pub fn at(sizes: &[i64], dimensions: &[usize]) -> Vec<i64> {
    dimensions.iter().map(|&dimension| sizes[dimension]).collect()
}

pub fn shaped<T: Display>(kind: &str, sizes: impl IntoIterator<Item = T>, element: &str) -> String {
    format!("{kind}<{}{element}>", sizes.into_iter().map(|size| format!("{size}x")).collect::<String>())
}

/// A scalar if it has no sizes.
pub fn vector(sizes: &[i64], element: &str) -> String {
    if sizes.is_empty() { element.into() } else { shaped("vector", sizes, element) }
}

/// The map that keeps some of `rank` dimensions.
pub fn projection(rank: usize, kept: &[usize]) -> String {
    let name = |&dimension: &usize| if dimension < rank { format!("d{dimension}") } else { "0".into() };
    format!("affine_map<({}) -> ({})>", list((0..rank).map(|own| name(&own))), list(kept.iter().map(name)))
}

pub fn is_float(element: &str) -> bool {
    !element.starts_with('i')
}

/// A whole number, as a literal of a type.
pub fn whole(value: i64, element: &str) -> String {
    if is_float(element) { format!("{value}.0") } else { value.to_string() }
}
